//! Weaves and builds until there is a build whose tests pass with no mutant on.

use std::collections::BTreeSet;

use anyhow::Result;
use playproof_reports::mutant::Verdict;

use super::baseline::Baseline;
use super::left_out::{Reason, Targets};
use super::rebuild::Rebuilder;
use super::session::Session;
use super::trial::Worker;
use super::{Judge, Judgement, baseline_failed};
use crate::build::cargo::Build;
use crate::build::scratch;
use crate::build::shim::Launch;
use crate::build::switch::{Log, Site};
use crate::files;
use crate::project::options::TestTool;
use crate::weave::{Placement, Woven};

/// Why mutants get a build of their own. Each completes "because …".
const NO_PLACE: &str = "no switch can go there, as in data or a constant that the compiler needs";
const NOT_COMPILED: &str = "they do not compile behind a switch";
const OUT_OF_REACH: &str =
    "a macro, a build script or a child with a cleared environment runs them";
const NOT_SEEN: &str = "the compiler did not show that it had built them";

/// A woven build whose tests pass.
pub struct Ready<'a> {
    pub baseline: Baseline,
    pub sites: Vec<Option<Site>>,
    pub workers: Vec<Worker<'a>>,
}

impl<'a> Session<'a, '_> {
    /// `None` if nothing can be woven, so that every mutant must be rebuilt.
    pub fn prepare(&mut self) -> Result<Option<Ready<'a>>> {
        let optimised = &self.optimised.clone();
        let Judge { scratch, toolchain, build_dir, progress, .. } = self.judge;

        if let Some(reason) = toolchain.why_not_woven() {
            self.test_real_source()?;
            return Ok(self.give_up(&reason));
        }

        let mut is_real_sound = false;
        loop {
            progress.say(if optimised.tests.is_empty() {
                "Building"
            } else {
                "Building, optimised"
            });
            let woven = self.weaver.weave();
            self.note_unwoven(NO_PLACE);
            if toolchain.stray_log().exists() {
                // Force macros and build scripts to run again, so that they log the sites they
                // reach in this weave.
                files::remove(&build_dir.tree)
                    .and_then(|()| files::remove(&toolchain.stray_log()))?;
            }
            scratch.copy_into(&build_dir.tree, woven.files())?;
            let records = scratch.fresh_folder("launches")?;
            let may_not_end = |said: &_| woven.slow_to_compile(&build_dir.tree, said).is_some();
            let (build, launches) =
                toolchain.capture(build_dir, self.packages, optimised, &records, may_not_end)?;
            if !build.has_succeeded {
                progress.trace(|| build.error_text());
            }
            let has_moved = self.weaver.blame(&woven, &build_dir.tree, &build.diagnostics);
            self.note_unwoven(NOT_COMPILED);
            if has_moved && !build.has_compiled {
                continue;
            }

            let (mut suspects, mut trouble) = (Vec::new(), trouble_with(&build));
            if build.has_succeeded && !launches.is_empty() {
                let (mut baseline, mut workers) = self.run_baseline(launches)?;
                if let Some(sites) = baseline.failure.take() {
                    let failed = baseline.tests.iter().find(|(_, has_passed)| !**has_passed);
                    let failed = failed.map_or("a test program", |(name, _)| name);
                    (suspects, trouble) = (sites, format!("{failed} fails with the switches in"));
                } else {
                    self.unweave_at(&woven.sites, &Log::read(&toolchain.stray_log())?.sites);
                    self.note_unwoven(OUT_OF_REACH);
                    self.settle_unseen(&woven, &build, &baseline);
                    let ours = build
                        .artifacts
                        .iter()
                        .filter(|it| it.manifest_path.starts_with(&build_dir.tree));
                    let plain = Vec::from_iter(ours.map(|it| it.profile.opt_level == "0"));
                    baseline.is_profile_plain = !plain.contains(&false);
                    baseline.is_sped_up = plain.contains(&true) && !optimised.packages.is_empty();
                    let limits = self.judge.project.mutant_limits(baseline.time());
                    workers.iter_mut().for_each(|worker| worker.limits = limits);
                    let sites = woven.sites.clone();
                    if self.is_serial {
                        let restore = move || scratch.copy_into(&build_dir.tree, woven.files());
                        restore()?;
                        workers[0].restore = Some(Box::new(restore));
                    }
                    return Ok(Some(Ready { baseline, sites, workers }));
                }
            }

            if !std::mem::replace(&mut is_real_sound, true) {
                self.test_real_source()?;
            }
            if !self.unweave_at(&woven.sites, &suspects) && !self.weaver.undo_nonlocal_weaving() {
                return Ok(self.give_up(&trouble));
            }
            self.note_unwoven(&trouble);
        }
    }

    fn give_up(&mut self, reason: &str) -> Option<Ready<'a>> {
        self.unjudged()
            .into_iter()
            .for_each(|index| _ = self.reasons.insert(index, reason.to_owned()));
        None
    }

    /// Records this reason for each mutant that needs a rebuild and has no reason yet.
    fn note_unwoven(&mut self, reason: &str) {
        for &index in self.mutants {
            if self.weaver.placement(index) == Placement::Rebuild {
                self.reasons.entry(index).or_insert_with(|| reason.to_owned());
            }
        }
    }

    /// Handles the mutants whose markers were not compiled. Those in a target that no test builds
    /// are left to survive, since they are untested.
    fn settle_unseen(&mut self, woven: &Woven, build: &Build, baseline: &Baseline) {
        let Judge { project, build_dir, mutants, .. } = self.judge;
        let mut unseen = woven.unseen(&build_dir.tree, &build.diagnostics);
        unseen.retain(|index| self.mutants.binary_search(index).is_ok());
        if unseen.is_empty() {
            return;
        }
        let roots = BTreeSet::from_iter(build.artifacts.iter().map(|it| &it.target.src_path));
        let targets = Targets::of(project, |root| roots.contains(&build_dir.tree.join(root)));
        for index in unseen {
            let is_reached =
                woven.sites[index].is_some_and(|it| !baseline.reaching(it).1.is_empty());
            match targets.why_not_seen(&project.root, &mutants[index]) {
                _ if is_reached => {}
                Reason::Cfg => self.settle(index, Judgement::woven(Verdict::NotBuilt)),
                Reason::TargetNotBuilt => {}
                Reason::Unknown => _ = self.weaver.unweave(index),
            }
        }
        self.note_unwoven(NOT_SEEN);
    }

    fn run_baseline(&mut self, launches: Vec<Launch>) -> Result<(Baseline, Vec<Worker<'a>>)> {
        let Judge { project, scratch, build_dir, progress, .. } = self.judge;
        progress.say("Testing with no mutant on");
        let worker = |number| {
            Worker::new(
                scratch.fresh_folder(&format!("worker-{number}"))?,
                project.baseline_limits(),
            )
        };
        let mut workers = (0..project.jobs).map(worker).collect::<Result<Vec<_>>>()?;
        let results = scratch.fresh_folder("results")?;
        let changes = || {
            [&build_dir.tree, &build_dir.target.join("tmp")]
                .map(|folder| scratch::last_change(folder))
        };
        let before = changes();
        let are_independent = project.tool == TestTool::Nextest && !self.is_serial;
        let flaky = &mut self.findings.flaky;
        let baseline =
            Baseline::run_whole(launches, &mut workers, are_independent, &results, flaky)?;
        self.is_serial |= changes() != before;
        if self.is_serial && workers.len() > 1 {
            workers.truncate(1);
            let packages = self.packages.join(", ");
            self.findings.notices.insert(format!("The tests of {packages} write into the workspace, so mutants were judged one at a time."));
        }
        if baseline.failure.is_none() {
            self.findings.add_checks(&results, &baseline.tests)?;
            self.findings.has_tests |= baseline.has_tests;
        }
        Ok((baseline, workers))
    }

    fn unweave_at(&mut self, sites: &[Option<Site>], suspects: &[Site]) -> bool {
        let suspects: BTreeSet<_> = suspects.iter().collect();
        let mutants = (0..sites.len())
            .filter(|&index| sites[index].is_some_and(|site| suspects.contains(&site)));
        mutants.filter(|&index| self.weaver.unweave(index)).count() > 0
    }

    /// Runs the tests on the unwoven source, and fails if they do.
    fn test_real_source(&mut self) -> Result<()> {
        self.judge.progress.say("Testing the real source");
        let results = self.judge.scratch.fresh_folder("results")?;
        let tested = Rebuilder::new(self.judge, self.packages, 0).run_unmutated(Some(&results))?;
        self.findings.add_checks(&results, &tested.transcript.tests)?;
        self.findings.has_tests |= tested.transcript.shows_tests();
        if tested.build.has_succeeded { Ok(()) } else { Err(baseline_failed(&tested)) }
    }
}

/// What is wrong with a woven build that gave no tests to run.
fn trouble_with(build: &Build) -> String {
    match build.errors().next() {
        Some(error) => {
            format!("the code does not compile with the switches in ({})", error.message)
        }
        None if build.has_succeeded => "cargo started no test program".to_owned(),
        None if build.has_compiled => "a doctest fails with the switches in".to_owned(),
        None => "the build fails with the switches in".to_owned(),
    }
}
