//! One run of one woven test program.

use std::collections::BTreeSet;
use std::fs;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use playproof_reports::mutant::Verdict;
use playproof_reports::protocol;

use super::transcript::Transcript;
use crate::process::{self, Ending, Limits};
use crate::shim::Launch;
use crate::switch::{Log, Switch};

/// The stack of a test thread when a crash is tried again: many times libtest's own.
const ROOMY_STACK_BYTES: usize = 32 << 20;

/// What a worker has to itself.
pub struct Desk {
    /// Its temporary folder, so that tests with fixed file names do not meet.
    folder: Utf8PathBuf,
    log: Utf8PathBuf,
    pub limits: Limits,
}

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub launch: &'a Launch,
    /// One test of the program, or all of them.
    pub test: Option<&'a str>,
    pub switch: Switch<'a>,
    pub purpose: Purpose<'a>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Run as the user would, controls too, with the checks' results written into this folder.
    Results(&'a Utf8Path),
    /// Learn which tests pass and fail.
    Names,
    /// Learn only whether anything fails, other than these flaky tests.
    Verdict { flaky: &'a BTreeSet<String> },
    /// Learn whether a crash is for want of stack alone.
    RoomyStack,
}

/// How a trial went.
pub struct Tried {
    /// `Survived` if the tests passed.
    pub verdict: Verdict,
    pub transcript: Transcript,
    pub log: Log,
    pub time: Duration,
}

impl Tried {
    pub fn has_passed(&self) -> bool {
        self.verdict == Verdict::Survived
    }
}

impl Desk {
    pub fn new(folder: Utf8PathBuf, limits: Limits) -> Result<Desk> {
        let log = folder.with_extension("log");
        // An interrupted run may have left one.
        Log::take(&log)?;
        Ok(Desk { folder, log, limits })
    }

    pub fn run(&self, Trial { launch, test, switch, purpose }: Trial<'_>) -> Result<Tried> {
        let mut command = launch.command();
        match test {
            Some(name) => command.args(["--exact", name, "--include-ignored"]),
            None => command.args(&launch.arguments),
        };

        switch.set(&mut command);
        Log::send_to(&self.log, &mut command);
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|variable| (variable, &self.folder)));
        match purpose {
            Purpose::Results(folder) => command.env(protocol::RESULTS_DIR, folder),
            _ => command.env(protocol::MUTATING, "1"),
        };
        let flaky = match purpose {
            Purpose::Verdict { flaky } => Some(flaky),
            _ => None,
        };
        command.envs(flaky.is_some_and(BTreeSet::is_empty).then_some((protocol::FAIL_FAST, "1")));
        command.envs(
            matches!(purpose, Purpose::RoomyStack)
                .then(|| ("RUST_MIN_STACK", ROOMY_STACK_BYTES.to_string())),
        );

        let mut transcript = Transcript::default();
        let mut read = |line: &str| match (transcript.read(line), flaky) {
            // A test may print another runner's lines, but then it announces them too.
            (Some(name), Some(flaky)) if !flaky.contains(name) && transcript.runs == 1 => {
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        };
        let needs_names = flaky.is_none() || test.is_none();
        let started = Instant::now();
        let ending = process::run(command, self.limits, needs_names.then_some(&mut read))?;
        let (time, log) = (started.elapsed(), Log::take(&self.log)?);

        let must_fail = launch.doctest_succeeded == Some(false);
        let verdict = match ending {
            _ if log.has_hung => Verdict::Hung,
            Ending::TimedOut => Verdict::Hung,
            _ if (ending == Ending::Succeeded) != must_fail => Verdict::Survived,
            Ending::Crashed => Verdict::Crashed,
            Ending::Failed if flaky.is_some_and(|flaky| transcript.blames_only(flaky)) => {
                Verdict::Survived
            }
            _ => Verdict::Caught,
        };
        // A test that failed may not have cleaned up after itself.
        if verdict != Verdict::Survived && self.folder.read_dir()?.next().is_some() {
            fs::remove_dir_all(&self.folder).and_then(|()| fs::create_dir(&self.folder))?;
        }
        Ok(Tried { verdict, transcript, log, time })
    }
}
