//! Judges mutants the slow, sure way: make the real edit, then run `cargo test`.

use std::collections::BTreeSet;
use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use cargo_metadata::camino::Utf8Path;

use playproof_reports::mutant::Verdict;
use playproof_reports::protocol;

use super::transcript::Transcript;
use super::{Judgement, Lab};
use crate::cargo::{Bench, Build, is_slow_constant};
use crate::mutant::Mutant;
use crate::process::{Ending, Limits};
use crate::scratch;
use crate::switch::Switch;

/// A real copy of the workspace, for one worker.
pub struct Lane<'a> {
    lab: &'a Lab<'a>,
    packages: &'a [String],
    bench: Bench,
    /// Known once the unmutated tests have passed here.
    limits: Option<Limits>,
    /// Known once the unmutated workspace has been built here.
    build_timeout: Option<Duration>,
}

/// A mutant can make a constant or a macro loop for ever. Its build is suspect after this many times
/// the first one's time, which had more to do, and no sooner than this.
const BUILD_TIME_FACTOR: u32 = 5;
const BUILD_TIME_MIN: Duration = Duration::from_secs(20);

/// Unless rustc warns of a slow constant, a suspect build gets this many times as long again.
const BUILD_PATIENCE: u32 = 6;

/// What `cargo test` did.
pub struct Tested {
    pub build: Build,
    pub transcript: Transcript,
    verdict: Verdict,
}

impl<'a> Lane<'a> {
    pub fn new(lab: &'a Lab<'a>, packages: &'a [String], number: usize) -> Self {
        Lane {
            lab,
            packages,
            bench: lab.toolchain.bench(&format!("real-{number}")),
            limits: None,
            build_timeout: None,
        }
    }

    /// Builds and tests the unmutated workspace, with the checks' results written into `results`.
    pub fn run_unmutated(
        &mut self,
        results: Option<&Utf8Path>,
        stops_early: bool,
    ) -> Result<Tested> {
        self.borrow_dependencies()
            .with_context(|| format!("cannot prepare {}", self.bench.target))?;
        let started = Instant::now();
        let (build, _) = self.build(None)?;
        self.build_timeout = Some((started.elapsed() * BUILD_TIME_FACTOR).max(BUILD_TIME_MIN));
        if !build.has_succeeded {
            return Ok(Tested {
                build,
                transcript: Transcript::default(),
                verdict: Verdict::Unviable,
            });
        }
        let project = self.lab.project;
        let limits = project.baseline_limits();
        let started = Instant::now();
        let tested = self.test(limits, results, stops_early)?;
        self.limits = Some(project.mutant_limits(started.elapsed()));
        Ok(tested)
    }

    pub fn judge(&mut self, mutant: &Mutant, flaky: &BTreeSet<String>) -> Result<Judgement> {
        if self.limits.is_none() {
            let unmutated = self.run_unmutated(None, flaky.is_empty())?;
            if !unmutated.build.has_succeeded && !unmutated.transcript.blames_only(flaky) {
                return Err(super::baseline_failed(&unmutated));
            }
        }
        let rebuilt =
            |verdict, failed| Judgement { verdict, failed, is_woven: false, reached_by: None };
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
                    build.account()
                );
            }
            return Ok(rebuilt(Verdict::Unviable, BTreeSet::new()));
        }
        let stops_early = !mutant.runs_every_test && flaky.is_empty();
        let Tested { transcript, verdict, .. } =
            self.test(self.limits.unwrap_or_default(), None, stops_early)?;
        let is_flake = verdict == Verdict::Caught && transcript.blames_only(flaky);
        Ok(rebuilt(
            if is_flake { Verdict::Survived } else { verdict },
            &transcript.failed() - flaky,
        ))
    }

    /// Also returns whether the build hung.
    fn build(&self, mutant: Option<&Mutant>) -> Result<(Build, bool)> {
        let text = mutant.map(Mutant::apply);
        let edited =
            mutant.zip(text.as_deref()).map(|(mutant, text)| (mutant.source.path.as_path(), text));
        self.lab.scratch.copy_into(&self.bench.tree, edited)?;
        let attempt = |time| {
            let command = self.lab.toolchain.test(&self.bench, self.packages, &["--no-run"])?;
            let limits = Limits { time, ..Limits::default() };
            let (build, ending) = Build::run(command, limits, |_| (), |_| false)?;
            anyhow::Ok((build, ending == Ending::TimedOut))
        };
        let timeout = mutant.and(self.build_timeout);
        let (build, has_timed_out) = attempt(timeout)?;
        let has_slow_constant = build.diagnostics.iter().any(is_slow_constant);
        match has_timed_out && !has_slow_constant {
            true => attempt(timeout.map(|timeout| timeout * BUILD_PATIENCE)),
            false => Ok((build, has_timed_out)),
        }
    }

    fn test(
        &self,
        limits: Limits,
        results: Option<&Utf8Path>,
        stops_early: bool,
    ) -> Result<Tested> {
        let ours: &[_] = if stops_early { &[] } else { &["--no-fail-fast"] };
        let mut command = self.lab.toolchain.test(&self.bench, self.packages, ours)?;
        Switch::Off.set(&mut command);
        let temporary = self.bench.target.with_file_name("tmp");
        scratch::remove(&temporary)
            .and_then(|()| fs::create_dir_all(&temporary))
            .with_context(|| format!("cannot create {temporary}"))?;
        command.envs(["TMPDIR", "TMP", "TEMP"].map(|variable| (variable, &temporary)));
        match results {
            Some(folder) => command.env(protocol::RESULTS_DIR, folder),
            None => command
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
        let verdict = match ending {
            Ending::Succeeded => Verdict::Survived,
            Ending::Crashed => bail!("cargo was killed:\n{}", build.account()),
            Ending::TimedOut => Verdict::Hung,
            Ending::Failed if has_crashed && transcript.failed().is_empty() => Verdict::Crashed,
            Ending::Failed => Verdict::Caught,
        };
        Ok(Tested { build, transcript, verdict })
    }

    /// Starts a new lane from the woven build, so that dependencies are compiled only once.
    fn borrow_dependencies(&self) -> Result<()> {
        let (from, to) = (self.lab.bench.target.clone(), &self.bench.target);
        if to.exists() || !from.exists() {
            return Ok(());
        }
        let members: Vec<_> = self
            .lab
            .project
            .metadata
            .packages
            .iter()
            .map(|package| package.name.to_string())
            .collect();
        let enters = move |path: &Utf8Path| {
            let package = path
                .file_name()
                .and_then(|name| name.rsplit_once('-'))
                .map(|(package, _hash)| package);
            let is_fingerprint =
                path.parent().is_some_and(|parent| parent.ends_with(".fingerprint"));
            !(is_fingerprint && members.iter().any(|member| Some(member.as_str()) == package))
        };
        let unfinished = to.with_extension("unfinished");
        scratch::remove(&unfinished)?;
        fs::create_dir_all(&unfinished)?;
        for (path, kind) in scratch::walk(&from, false, enters)? {
            let (from, to) = (from.join(&path), unfinished.join(&path));
            if kind.is_dir() {
                fs::create_dir(to)?;
            // rustc replaces a library and never writes into one, so a link is as good as a copy.
            } else if kind.is_file()
                && !(path.extension() == Some("rlib") && fs::hard_link(&from, &to).is_ok())
            {
                fs::copy(&from, &to)?;
                fs::File::options()
                    .append(true)
                    .open(&to)
                    .or_else(|_| fs::File::open(&to))?
                    .set_modified(from.metadata()?.modified()?)?;
            }
        }
        Ok(fs::rename(unfinished, to)?)
    }
}
