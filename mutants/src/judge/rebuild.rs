//! Judges a mutant without weaving: makes the real edit, then runs `cargo test`.

use std::collections::BTreeSet;
use std::fs;
use std::sync::{PoisonError, RwLock};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use cargo_metadata::camino::Utf8Path;

use playproof_reports::mutant::Verdict;
use playproof_reports::protocol;

use super::baseline::ATTEMPTS;
use super::flaky::FlakyTests;
use super::transcript::Transcript;
use super::{Judge, Judgement};
use crate::build::cargo::{Build, BuildDir, is_slow_constant};
use crate::build::process::{Ending, Limits};
use crate::build::switch::Switch;
use crate::files;
use crate::source::Mutant;

/// Builds and tests mutants in its own unwoven copy of the workspace.
pub struct Rebuilder<'a> {
    judge: &'a Judge<'a>,
    packages: &'a [String],
    build_dir: BuildDir,
    /// Known once the unmutated tests have passed here.
    limits: Option<Limits>,
    /// The longest that the unmutated workspace has taken to build here.
    build_time: Duration,
    /// The tests that gave two results here.
    flaky: BTreeSet<String>,
    has_killed: bool,
}

/// A mutant can make a constant or a macro loop for ever. Its build times out after this many times
/// the unmutated build, which had more to compile, but no sooner than `BUILD_TIME_MIN`.
const BUILD_TIME_FACTOR: u32 = 5;
const BUILD_TIME_MIN: Duration = Duration::from_secs(20);

/// A build that timed out is retried with this many times the limit, unless rustc warned of a slow
/// constant.
const BUILD_RETRY_FACTOR: u32 = 6;

/// How many failures in a row make a kill: the upper bound within `QUICK_TIME`, else the lower.
const KILLING_RUNS: std::ops::RangeInclusive<u32> = 3..=6;
const QUICK_TIME: Duration = Duration::from_millis(400);

/// What `cargo test` did.
pub struct Tested {
    pub build: Build,
    pub transcript: Transcript,
    ending: Ending,
}

#[derive(Clone, Copy)]
enum Mode<'a> {
    /// As the user would, with the checks' results written into this folder.
    Plain(Option<&'a Utf8Path>),
    /// Tells the harness that a mutant is on, so that it skips controls and shrinking.
    Mutating { stops_early: bool },
}

impl<'a> Rebuilder<'a> {
    pub fn new(judge: &'a Judge<'a>, packages: &'a [String], number: usize) -> Self {
        Rebuilder {
            judge,
            packages,
            build_dir: judge.toolchain.build_dir(&format!("real-{number}")),
            limits: None,
            build_time: Duration::ZERO,
            flaky: BTreeSet::new(),
            has_killed: false,
        }
    }

    /// Builds and tests the unmutated workspace, with the checks' results written into `results`.
    pub fn run_unmutated(&mut self, results: Option<&Utf8Path>) -> Result<Tested> {
        let build = self.build_unmutated()?;
        if !build.has_succeeded {
            return Ok(Tested { build, transcript: Transcript::default(), ending: Ending::Failed });
        }
        let project = self.judge.project;
        for attempts_left in (0..ATTEMPTS).rev() {
            let started = Instant::now();
            let tested = self.test(project.baseline_limits(), Mode::Plain(results))?;
            if tested.build.has_succeeded || attempts_left == 0 {
                self.limits = Some(project.mutant_limits(started.elapsed()));
                return Ok(tested);
            }
            self.flaky.extend(tested.transcript.failed());
        }
        unreachable!("the last attempt returns")
    }

    /// The limits that cargo-mutants would set. Fails if the unmutated tests do.
    pub fn real_limits(&mut self) -> Result<Limits> {
        if self.limits.is_none() {
            let unmutated = self.run_unmutated(None)?;
            if !unmutated.build.has_succeeded {
                return Err(super::baseline_failed(&unmutated));
            }
        }
        Ok(self.limits.unwrap_or_default())
    }

    /// Returns the tests that gave two results. Fails if the tests no longer pass unmutated, since a
    /// mutant may have left something behind that failed them for the others.
    pub fn finish(mut self) -> Result<BTreeSet<String>> {
        if self.has_killed {
            self.limits = None;
            self.real_limits()?;
        }
        Ok(self.flaky)
    }

    /// `machine` is read-locked while testing, and write-locked to confirm a kill with no other
    /// test running.
    pub fn judge(
        &mut self,
        mutant: &Mutant,
        flaky: &FlakyTests,
        machine: &RwLock<()>,
    ) -> Result<Judgement> {
        let alone = || machine.write().unwrap_or_else(PoisonError::into_inner);
        let limits = match self.limits {
            Some(limits) => limits,
            None => {
                // Building is slow and disturbs no other test, so it happens before taking the
                // lock.
                self.build_unmutated()?;
                let _alone = alone();
                self.real_limits()?
            }
        };
        let rebuilt =
            |verdict, failed| Judgement { failed, is_woven: false, ..Judgement::woven(verdict) };
        let (build, has_hung) = self.build(Some(mutant))?;
        if has_hung {
            return Ok(rebuilt(Verdict::Hung, BTreeSet::new()));
        }
        if !build.has_succeeded {
            // An error with no place in the source, such as a linker's, may be the machine's fault.
            let is_own = build.errors().any(|error| !error.spans.is_empty());
            if !is_own
                && (!self.build(None)?.0.has_succeeded || self.build(Some(mutant))?.0.has_succeeded)
            {
                bail!(
                    "the build failed for a reason other than the mutant {}:\n{}",
                    mutant.name,
                    build.error_text()
                );
            }
            return Ok(rebuilt(Verdict::Unviable, BTreeSet::new()));
        }
        let is_reliable = flaky.names().is_empty() && self.flaky.is_empty();
        let mut mode = Mode::Mutating { stops_early: is_reliable && !mutant.runs_every_test };
        let test = |mode| self.write(Some(mutant)).and_then(|()| self.test(limits, mode));
        let mut tested = {
            let _shared = machine.read().unwrap_or_else(PoisonError::into_inner);
            self.test(limits, mode)?
        };
        // With a mutant on, the harness uses one thread, which alone could cause a timeout. A stall
        // could be the machine's. So both are retried alone, as `cargo test` would run them.
        let uses_harness = build.artifacts.iter().any(|it| it.target.name == "playproof");
        if tested.ending == Ending::Stalled || (tested.ending == Ending::TimedOut && uses_harness) {
            let _alone = alone();
            mode = Mode::Plain(None);
            tested = test(mode)?;
        }
        let mut failed = tested.transcript.failed();
        let verdict = match tested.ending {
            Ending::Succeeded => Verdict::Survived,
            Ending::TimedOut | Ending::Stalled => Verdict::Hung,
            Ending::Failed | Ending::Crashed | Ending::OutOfMemory => {
                let _alone = alone();
                match self.fails_every_time(&mut failed, flaky, || test(mode))? {
                    true if tested.ending == Ending::Failed => Verdict::Caught,
                    true => Verdict::Crashed,
                    false => {
                        self.flaky.append(&mut tested.transcript.failed());
                        Verdict::Survived
                    }
                }
            }
        };
        self.has_killed |= verdict.is_detected();
        Ok(rebuilt(verdict, if verdict.is_detected() { failed } else { BTreeSet::new() }))
    }

    /// Runs the tests again and again. `failed` keeps the tests that fail each time.
    fn fails_every_time(
        &self,
        failed: &mut BTreeSet<String>,
        flaky: &FlakyTests,
        test: impl Fn() -> Result<Tested>,
    ) -> Result<bool> {
        let (started, mut blamed) = (Instant::now(), failed.clone());
        for runs in 1.. {
            let is_reliable = |test: &String| !flaky.contains(test) && !self.flaky.contains(test);
            let needed = match failed.iter().any(is_reliable)
                || (blamed.is_empty() && flaky.names().is_empty())
            {
                true if started.elapsed() < QUICK_TIME => Some(*KILLING_RUNS.end()),
                true => Some(*KILLING_RUNS.start()),
                false => flaky.runs_as_measured(&blamed),
            };
            if needed.is_none_or(|needed| runs >= needed) {
                return Ok(needed.is_some());
            }
            let again = test()?;
            if again.build.has_succeeded {
                break;
            }
            let now = again.transcript.failed();
            failed.retain(|test| now.contains(test));
            blamed.extend(now);
        }
        Ok(false)
    }

    fn build_unmutated(&mut self) -> Result<Build> {
        self.build_dir.copy_dependencies_from(&self.judge.build_dir)?;
        let started = Instant::now();
        let (build, _) = self.build(None)?;
        self.build_time = self.build_time.max(started.elapsed());
        Ok(build)
    }

    /// Makes the edit, and undoes whatever the tests have written into the workspace.
    fn write(&self, mutant: Option<&Mutant>) -> Result<()> {
        let text = mutant.map(Mutant::apply);
        let edited =
            mutant.zip(text.as_deref()).map(|(mutant, text)| (mutant.source.path.as_path(), text));
        self.judge.scratch.copy_into(&self.build_dir.tree, edited)
    }

    /// Also returns whether the build hung.
    fn build(&self, mutant: Option<&Mutant>) -> Result<(Build, bool)> {
        self.write(mutant)?;
        let attempt = |time| {
            let command =
                self.judge.toolchain.test(&self.build_dir, self.packages, &["--no-run"])?;
            let limits = Limits { time, ..Limits::default() };
            let (build, ending) = Build::run(command, limits, |_| (), |_| false)?;
            anyhow::Ok((build, matches!(ending, Ending::TimedOut | Ending::Stalled)))
        };
        let project = self.judge.project;
        let scaled = project
            .build_timeout_multiplier
            .map(|factor| self.build_time.mul_f64(factor).max(BUILD_TIME_MIN));
        if let Some(theirs) = project.build_timeout.or(scaled) {
            return attempt(mutant.and(Some(theirs)));
        }
        let timeout = mutant.and(Some((self.build_time * BUILD_TIME_FACTOR).max(BUILD_TIME_MIN)));
        let (build, has_timed_out) = attempt(timeout)?;
        let has_slow_constant = build.diagnostics.iter().any(is_slow_constant);
        match has_timed_out && !has_slow_constant {
            true => attempt(timeout.map(|timeout| timeout * BUILD_RETRY_FACTOR)),
            false => Ok((build, has_timed_out)),
        }
    }

    fn test(&self, limits: Limits, mode: Mode<'_>) -> Result<Tested> {
        let stops_early = matches!(mode, Mode::Mutating { stops_early: true });
        let ours: &[_] = if stops_early { &[] } else { &["--no-fail-fast"] };
        let mut command = self.judge.toolchain.test(&self.build_dir, self.packages, ours)?;
        Switch::Off.set(&mut command);
        let temporary = self.build_dir.target.with_file_name("tmp");
        files::remove(&temporary)
            .and_then(|()| fs::create_dir_all(&temporary))
            .with_context(|| format!("cannot create {temporary}"))?;
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|variable| (variable, &temporary)));
        match mode {
            Mode::Plain(results) => command.envs(results.map(|it| (protocol::RESULTS_DIR, it))),
            Mode::Mutating { .. } => command
                .env(protocol::MUTATING, "1")
                .envs(stops_early.then_some((protocol::FAIL_FAST, "1"))),
        };
        let (mut transcript, mut has_crashed) = (Transcript::default(), false);
        let read = |line: &str| {
            has_crashed |=
                line.contains("process didn't exit successfully") && line.contains("(signal: ");
            transcript.read(line);
        };
        let (build, ending) = Build::run(command, limits, read, |_| false)?;
        let ending = match ending {
            Ending::Crashed => bail!("cargo was killed:\n{}", build.error_text()),
            Ending::Failed if has_crashed && transcript.failed().is_empty() => Ending::Crashed,
            ending => ending,
        };
        Ok(Tested { build, transcript, ending })
    }
}
