//! Process groups, and a guard that ends them if we are killed.

use std::collections::HashSet;
use std::io::{self, Write};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdin, Command, ExitStatus, Stdio};
use std::sync::LazyLock;

use rustix::process::{Pid, Signal, kill_process_group};

/// A child and its descendants. Dropping it kills them.
pub struct Group(Pid);

/// The guard's input. No signal handler sees `kill -9`, but the guard sees this pipe close.
static GUARD: LazyLock<io::Result<ChildStdin>> = LazyLock::new(|| {
    let mut command = Command::new(std::env::current_exe()?);
    command.arg(super::GUARD_ARGUMENT).process_group(0);
    let guard =
        command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null()).spawn()?;
    guard.stdin.ok_or_else(|| io::Error::other("the guard has no input"))
});

impl Group {
    pub fn spawn(mut command: Command, stack_bytes: Option<u64>) -> io::Result<(Child, Group)> {
        let mut guard = GUARD.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
        let child = command.process_group(0).spawn()?;
        let group = Group(Pid::from_child(&child));
        guard.write_all(format!("{}\n", child.id()).as_bytes())?;
        limit(group.0, stack_bytes);
        Ok((child, group))
    }

    pub fn ask_to_stop(&self) {
        let _ = kill_process_group(self.0, Signal::TERM);
    }
}

impl Drop for Group {
    fn drop(&mut self) {
        let _ = kill_process_group(self.0, Signal::KILL);
        if let Ok(mut guard) = GUARD.as_ref() {
            let _ = guard.write_all(format!("-{}\n", self.0.as_raw_nonzero()).as_bytes());
        }
    }
}

/// Set from outside, since a hook before `exec` would cost a full `fork` for every test.
#[cfg(target_os = "linux")]
fn limit(child: Pid, stack_bytes: Option<u64>) {
    use rustix::process::{Resource, Rlimit, getrlimit, prlimit};
    // These fail only if the child has already ended, or may not have so much.
    let _ = prlimit(Some(child), Resource::Core, Rlimit { current: Some(0), maximum: Some(0) });
    if stack_bytes.is_some() {
        let limit = Rlimit { current: stack_bytes, ..getrlimit(Resource::Stack) };
        let _ = prlimit(Some(child), Resource::Stack, limit);
    }
}

#[cfg(not(target_os = "linux"))]
fn limit(_child: Pid, _stack_bytes: Option<u64>) {}

pub fn is_crash(status: ExitStatus) -> bool {
    status.signal().is_some()
}

/// The guard process: tracks the live process groups, and kills those that remain when stdin
/// closes.
pub fn guard() {
    let mut groups = HashSet::new();
    for number in io::stdin().lines().map_while(|line| line.ok()?.parse::<i32>().ok()) {
        match number > 0 {
            true => groups.insert(number),
            false => groups.remove(&-number),
        };
    }
    let groups: Vec<_> = groups.into_iter().filter_map(Pid::from_raw).map(Group).collect();
    groups.iter().for_each(Group::ask_to_stop);
    if !groups.is_empty() {
        std::thread::sleep(super::GRACE);
    }
    for group in groups {
        let _ = kill_process_group(group.0, Signal::KILL);
        // Dropping it would start a guard for the guard.
        std::mem::forget(group);
    }
}
