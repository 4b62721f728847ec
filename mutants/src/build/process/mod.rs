//! Runs a child under time and memory limits, and kills any descendants that it leaves behind.

mod meter;
#[cfg(unix)]
#[path = "unix.rs"]
mod system;
#[cfg(windows)]
#[path = "windows.rs"]
mod system;

use std::collections::VecDeque;
use std::io::{self, BufRead, BufReader, Read};
use std::ops::ControlFlow;
use std::process::{Command, ExitStatus, Stdio};
use std::sync::mpsc::{self, Receiver, SyncSender};
use std::thread;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use meter::Meter;
pub use meter::room_for;
pub use system::guard;

pub use crate::project::Limits;

/// Makes this program the guard, which kills our children if we are killed.
pub const GUARD_ARGUMENT: &str = "--as-guard";

/// A longer line is cut into pieces, so that a flood of output cannot fill our memory.
const LINE_BYTES_MAX: u64 = 16 << 20;

/// How long a process is given to pass a request to stop on to its children, as nextest must, and
/// how long output is awaited from one that has left its group.
const GRACE: Duration = Duration::from_millis(500);

/// How long output is read after the child has ended, should something else go on writing.
const LAST_OUTPUT_TIME: Duration = Duration::from_secs(20);

#[derive(Clone, Copy, Debug)]
pub struct Stack {
    /// For each thread that does not ask for a size of its own.
    pub thread_bytes: u64,
    /// Only Linux lets us set this.
    pub main_bytes: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Ending {
    Succeeded,
    /// It exited with an error, or the reader of its output had seen enough.
    Failed,
    Crashed,
    OutOfMemory,
    /// It was busy for all of its time.
    TimedOut,
    /// It was blocked for all of its time, which a hiccup of the machine could cause.
    Stalled,
}

/// Is given each line of stdout and stderr, and may end the child by breaking.
pub type Reader<'a> = &'a mut dyn FnMut(&str) -> ControlFlow<()>;

enum Event {
    Line(String),
    Exited(io::Result<ExitStatus>),
}

/// Runs the command to its end. Without a reader, its output is thrown away.
pub fn run(command: Command, limits: Limits, reader: Option<Reader<'_>>) -> Result<Ending> {
    Ok(run_with_stack(command, limits, None, reader)?.1)
}

/// As [`run`], and also returns the child's id.
pub fn run_with_stack(
    mut command: Command,
    limits: Limits,
    stack: Option<Stack>,
    mut reader: Option<Reader<'_>>,
) -> Result<(u32, Ending)> {
    command.envs(stack.map(|it| ("RUST_MIN_STACK", it.thread_bytes.to_string())));
    let (sender, events) = mpsc::sync_channel(8);
    command.stdin(Stdio::null()).stdout(Stdio::null()).stderr(Stdio::null());
    if reader.is_some() {
        let (output, input) = io::pipe()?;
        command.stdout(input.try_clone()?).stderr(input);
        let sender = sender.clone();
        thread::spawn(move || send_lines(output, &sender));
    }
    let program = command.get_program().to_owned();
    // This drops the command, whose copy of the pipe's input would keep the output from ending.
    let spawned = system::Group::spawn(command, stack.map(|it| it.main_bytes));
    let (mut child, group) =
        spawned.with_context(|| format!("cannot start {}", program.display()))?;
    let id = child.id();
    thread::spawn(move || sender.send(Event::Exited(child.wait())));

    let mut meter = Meter::new(id);
    let has_limits = limits.time.is_some() || limits.memory_bytes.is_some();
    let mut read =
        |line: &str| reader.as_mut().map_or(ControlFlow::Continue(()), |read| read(line));
    let cut_short = loop {
        match next(&events, has_limits.then(|| meter.next_look())) {
            None if let Some(ending) = meter.check(limits)? => break ending,
            None => {}
            Some(Event::Line(line)) if read(&line).is_break() => break Ending::Failed,
            Some(Event::Line(_)) => {}
            Some(Event::Exited(status)) => {
                drop(group);
                let deadline = Instant::now() + LAST_OUTPUT_TIME;
                while let Some(Event::Line(line)) =
                    next(&events, Some(deadline.min(Instant::now() + GRACE)))
                {
                    let _ = read(&line);
                }
                let ending = match status? {
                    status if status.success() => Ending::Succeeded,
                    status if system::is_crash(status) => Ending::Crashed,
                    _ => Ending::Failed,
                };
                return Ok((id, ending));
            }
        }
    };
    group.ask_to_stop();
    let deadline = Some(Instant::now() + GRACE);
    while let Some(Event::Line(_)) = next(&events, deadline) {}
    Ok((id, cut_short))
}

fn next(events: &Receiver<Event>, deadline: Option<Instant>) -> Option<Event> {
    match deadline {
        Some(deadline) => {
            events.recv_timeout(deadline.checked_duration_since(Instant::now())?).ok()
        }
        None => events.recv().ok(),
    }
}

fn send_lines(output: impl Read, sender: &SyncSender<Event>) {
    let (mut output, mut line) = (BufReader::new(output), Vec::new());
    while output
        .by_ref()
        .take(LINE_BYTES_MAX)
        .read_until(b'\n', &mut line)
        .is_ok_and(|read| read > 0)
    {
        let text = String::from_utf8_lossy(&line).trim_end().to_owned();
        if sender.send(Event::Line(text)).is_err() {
            return;
        }
        line.clear();
    }
}

/// The end of a child's output, kept for error messages.
#[derive(Debug, Default)]
pub struct Tail(VecDeque<String>);

impl Tail {
    const LINES_MAX: usize = 200;
    const LINE_CHARACTERS_MAX: usize = 1000;

    pub fn push(&mut self, line: &str) {
        if self.0.len() == Self::LINES_MAX {
            self.0.pop_front();
        }
        self.0.push_back(line.chars().take(Self::LINE_CHARACTERS_MAX).collect());
    }

    pub fn text(&self) -> String {
        Vec::from_iter(self.0.iter().map(String::as_str)).join("\n").trim().to_owned()
    }
}
