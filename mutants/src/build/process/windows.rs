//! Child processes on Windows. Each runs in a job object, which also holds its descendants.

use std::any::Any;
use std::io;
use std::process::{Command, ExitStatus};

use process_wrap::std::{
    ChildWrapper, CommandWrap, JobObject, JobObjectChild, JobObjectHandle, KillOnDrop,
};

/// A child and its descendants. Dropping it kills them, and so does the end of this process.
pub struct Group(JobObjectHandle);

pub struct Child(Box<dyn ChildWrapper>);

impl Group {
    pub fn spawn(command: Command, _stack_bytes: Option<u64>) -> io::Result<(Child, Group)> {
        let child = CommandWrap::from(command).wrap(KillOnDrop).wrap(JobObject).spawn()?;
        let job = (&*child as &dyn Any).downcast_ref::<JobObjectChild>();
        let group = Group(job.expect("the job is the outermost wrapper").job_handle().clone());
        Ok((Child(child), group))
    }

    pub fn ask_to_stop(&self) {
        let _ = self.0.terminate(1);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        self.ask_to_stop();
    }
}

impl Child {
    pub fn id(&self) -> u32 {
        self.0.id()
    }

    /// Waits for the child alone. The job's own `wait` would also wait for its descendants.
    pub fn wait(&mut self) -> io::Result<ExitStatus> {
        self.0.inner_mut().wait()
    }
}

/// An exception's status has its top bit set.
pub fn is_crash(status: ExitStatus) -> bool {
    status.code().is_none_or(|code| code < 0)
}

/// Job objects need no guard.
pub fn guard() {}
