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
use crate::build::process::{self, Ending, Limits, Stack};
use crate::build::shim::Launch;
use crate::build::switch::{Log, Switch};

/// Stacks for a test's threads and for its main thread, which usually have 2 and 8 MiB.
pub const ROOMY_STACK: Stack = Stack { thread_bytes: 32 << 20, main_bytes: 64 << 20 };
pub const TIGHT_STACK: Stack = Stack { thread_bytes: 64 << 10, main_bytes: 256 << 10 };

/// The resources of one worker thread.
pub struct Worker<'a> {
    /// Its own temporary folder, so that tests with fixed file names do not collide.
    folder: Utf8PathBuf,
    log: Utf8PathBuf,
    pub limits: Limits,
    /// Undoes what a trial wrote into the workspace, which would change the result of the next.
    pub restore: Option<Box<dyn Fn() -> Result<()> + Send + Sync + 'a>>,
}

#[derive(Clone, Copy)]
pub struct Trial<'a> {
    pub launch: &'a Launch,
    /// One test of the program, or all of them.
    pub test: Option<&'a str>,
    pub switch: Switch<'a>,
    pub purpose: Purpose<'a>,
    /// Overrides the worker's time limit.
    pub time: Option<Duration>,
    pub stack: Option<Stack>,
}

#[derive(Clone, Copy)]
pub enum Purpose<'a> {
    /// Run as the user would, controls too, with the checks' results written into this folder.
    Results(&'a Utf8Path),
    /// Learn which tests pass and fail.
    Names,
    /// Learn only whether anything fails, other than these tests.
    Verdict { flaky: &'a BTreeSet<String> },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outcome {
    Passed,
    Failed,
    Crashed,
    OutOfMemory,
    /// Its state was seen to repeat, so it would never have ended.
    Endless,
    /// It, or a child of it, used up its step budget.
    OverBudget,
    TimedOut,
    Stalled,
}

/// How a trial went.
pub struct TrialResult {
    pub outcome: Outcome,
    pub transcript: Transcript,
    pub log: Log,
    pub time: Duration,
}

impl TrialResult {
    pub fn has_passed(&self) -> bool {
        self.outcome == Outcome::Passed
    }

    /// The verdict, if the test failed for a reason other than a time limit or step budget.
    pub fn kill(&self) -> Option<Verdict> {
        match self.outcome {
            Outcome::Failed => Some(Verdict::Caught),
            Outcome::Crashed | Outcome::OutOfMemory => Some(Verdict::Crashed),
            Outcome::Endless => Some(Verdict::Hung),
            Outcome::Passed | Outcome::OverBudget | Outcome::TimedOut | Outcome::Stalled => None,
        }
    }
}

impl Worker<'_> {
    pub fn new(folder: Utf8PathBuf, limits: Limits) -> Result<Self> {
        let log = folder.with_extension("log");
        // An interrupted run may have left one.
        Log::take(&log)?;
        Ok(Worker { folder, log, limits, restore: None })
    }

    pub fn run(
        &self,
        Trial { launch, test, switch, purpose, time, stack }: Trial<'_>,
    ) -> Result<TrialResult> {
        let mut command = launch.command();
        match test {
            Some(name) => command.args(["--exact", name, "--include-ignored"]),
            None => command.args(&launch.arguments),
        };
        // With one thread, libtest waits without a timeout, which the proof of an infinite loop
        // requires.
        let is_one_test = test.is_some() || launch.arguments.iter().any(|it| it == "--exact");
        command.envs(is_one_test.then_some(("RUST_TEST_THREADS", "1")));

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

        let mut transcript = Transcript::default();
        let mut read = |line: &str| match (transcript.read(line), flaky) {
            // Stop at the first failure, unless a second `running N tests` line shows that a test
            // is printing a nested runner's output.
            (Some(name), Some(flaky)) if !flaky.contains(name) && transcript.runs == 1 => {
                ControlFlow::Break(())
            }
            _ => ControlFlow::Continue(()),
        };
        let needs_names = flaky.is_none() || test.is_none();
        let limits = Limits { time: time.or(self.limits.time), ..self.limits };
        let started = Instant::now();
        let (id, ending) =
            process::run_with_stack(command, limits, stack, needs_names.then_some(&mut read))?;
        let (time, log) = (started.elapsed(), Log::take(&self.log)?);

        let must_fail = launch.doctest_succeeded == Some(false);
        let outcome = match ending {
            _ if log.endless == Some(id) => Outcome::Endless,
            // A test may well start a child that never ends, and pass.
            _ if log.is_over_budget || log.endless.is_some() => Outcome::OverBudget,
            Ending::TimedOut => Outcome::TimedOut,
            Ending::Stalled => Outcome::Stalled,
            Ending::OutOfMemory => Outcome::OutOfMemory,
            _ if (ending == Ending::Succeeded) != must_fail => Outcome::Passed,
            Ending::Crashed => Outcome::Crashed,
            Ending::Succeeded | Ending::Failed => Outcome::Failed,
        };
        // A test that failed may not have cleaned up after itself.
        if outcome != Outcome::Passed && self.folder.read_dir()?.next().is_some() {
            fs::remove_dir_all(&self.folder).and_then(|()| fs::create_dir(&self.folder))?;
        }
        self.restore.as_ref().map_or(Ok(()), |restore| restore())?;
        Ok(TrialResult { outcome, transcript, log, time })
    }
}
