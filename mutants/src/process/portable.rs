//! Children on Windows, where Ctrl-C reaches them by itself.

use std::io;
use std::process::{Child, Command, ExitStatus, Stdio};

/// A child and its descendants.
pub struct Group(u32);

impl Group {
    pub fn spawn(command: &mut Command, _stack_bytes: Option<u64>) -> io::Result<(Child, Group)> {
        let child = command.spawn()?;
        let group = Group(child.id());
        Ok((child, group))
    }

    pub fn ask_to_stop(&self) {
        let mut command = Command::new("taskkill");
        command.args(["/T", "/F", "/PID", &self.0.to_string()]);
        let _ = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
    }
}

/// An exception's status has its top bit set.
pub fn is_crash(status: ExitStatus) -> bool {
    status.code().is_none_or(|code| code < 0)
}

pub fn guard() {}
