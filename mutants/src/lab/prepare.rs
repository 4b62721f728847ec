//! Weaves and builds until there is a build whose tests pass with no mutant on.

use std::collections::BTreeSet;

use anyhow::Result;
use cargo_metadata::Package;
use playproof_reports::mutant::Verdict;

use super::baseline::Baseline;
use super::rebuild::Lane;
use super::session::Session;
use super::trial::Desk;
use super::{Judgement, Lab, baseline_failed};
use crate::cargo::Build;
use crate::cli::TestTool;
use crate::scratch;
use crate::shim::Launch;
use crate::switch::{Log, Site};
use crate::weave::Woven;

/// A woven build whose tests pass.
pub struct Ready {
    pub baseline: Baseline,
    pub woven: Woven,
    pub desks: Vec<Desk>,
}

impl Session<'_, '_> {
    /// `None` if they pass only on the real source.
    pub fn prepare(&mut self) -> Result<Option<Ready>> {
        let optimised = &self.optimised.clone();
        let Lab { scratch, toolchain, bench, progress, .. } = self.lab;

        let mut is_real_sound = false;
        loop {
            progress.say(if optimised.tests.is_empty() {
                "Building"
            } else {
                "Building, optimised"
            });
            let woven = self.weaver.weave();
            if toolchain.stray_log().exists() {
                // Macros and build scripts must run again, to log what they reach of this weave.
                scratch::remove(&bench.tree)
                    .and_then(|()| scratch::remove(&toolchain.stray_log()))?;
            }
            scratch.copy_into(&bench.tree, woven.files())?;
            let records = scratch.fresh_folder("launches")?;
            let may_not_end = |said: &_| woven.slow_to_compile(&bench.tree, said).is_some();
            let (build, launches) =
                toolchain.capture(bench, self.packages, optimised, &records, may_not_end)?;
            if !build.has_succeeded {
                progress.trace(|| build.account());
            }
            if self.weaver.blame(&woven, &bench.tree, &build.diagnostics) && !build.has_compiled {
                continue;
            }

            let mut suspects = Vec::new();
            if build.has_succeeded && !launches.is_empty() {
                let (mut baseline, mut desks) = self.run_baseline(launches)?;
                if let Some(sites) = baseline.failure.take() {
                    suspects = sites;
                } else {
                    self.unweave_at(&woven.sites, &Log::read(&toolchain.stray_log())?.sites);
                    self.settle_not_built(&woven, &build);
                    let ours = build
                        .artifacts
                        .iter()
                        .filter(|it| it.manifest_path.starts_with(&bench.tree));
                    let plain = Vec::from_iter(ours.map(|it| it.profile.opt_level == "0"));
                    baseline.is_profile_plain = !plain.contains(&false);
                    baseline.is_sped_up = plain.contains(&true) && !optimised.packages.is_empty();
                    let limits = self.lab.project.mutant_limits(baseline.time());
                    desks.iter_mut().for_each(|desk| desk.limits = limits);
                    return Ok(Some(Ready { baseline, woven, desks }));
                }
            }

            if !std::mem::replace(&mut is_real_sound, true) {
                self.test_real_source()?;
            }
            if !self.unweave_at(&woven.sites, &suspects) && !self.weaver.retreat() {
                let packages = self.packages.join(", ");
                self.findings.notices.insert(format!(
                    "The tests of {packages} do not pass woven, so each mutant was rebuilt."
                ));
                return Ok(None);
            }
        }
    }

    /// A package that the tests do not even depend on is untested, and its mutants survive.
    fn settle_not_built(&mut self, woven: &Woven, build: &Build) {
        let Lab { project, bench, mutants, .. } = self.lab;
        let is_built = |package: &&Package| {
            let manifest = package.manifest_path.strip_prefix(&project.root);
            let manifest = manifest.map(|manifest| bench.tree.join(manifest));
            manifest
                .is_ok_and(|manifest| build.artifacts.iter().any(|it| it.manifest_path == manifest))
        };
        let built: Vec<_> = project
            .metadata
            .packages
            .iter()
            .filter(is_built)
            .map(|package| package.name.as_str())
            .collect();
        for index in woven.not_built(&bench.tree, &build.diagnostics) {
            if built.contains(&mutants[index].package.as_str()) {
                self.settle(index, Judgement::woven(Verdict::NotBuilt));
            }
        }
    }

    fn run_baseline(&mut self, launches: Vec<Launch>) -> Result<(Baseline, Vec<Desk>)> {
        let Lab { project, scratch, bench, progress, .. } = self.lab;
        progress.say("Testing with no mutant on");
        let desk = |number| {
            Desk::new(scratch.fresh_folder(&format!("desk-{number}"))?, project.baseline_limits())
        };
        let mut desks = (0..project.jobs).map(desk).collect::<Result<Vec<_>>>()?;
        let results = scratch.fresh_folder("results")?;
        let changes =
            || [&bench.tree, &bench.target.join("tmp")].map(|folder| scratch::last_change(folder));
        let before = changes();
        let are_independent = project.tool == TestTool::Nextest && !self.is_serial;
        let unsteady = &mut self.findings.unsteady;
        let baseline =
            Baseline::run_whole(launches, &mut desks, are_independent, &results, unsteady)?;
        self.is_serial |= changes() != before;
        if self.is_serial && desks.len() > 1 {
            desks.truncate(1);
            let packages = self.packages.join(", ");
            self.findings.notices.insert(format!("The tests of {packages} write into the workspace, so mutants were judged one at a time."));
        }
        if baseline.failure.is_none() {
            self.findings.add_checks(&results, &baseline.tests)?;
            self.findings.has_tests |= baseline.has_tests;
        }
        Ok((baseline, desks))
    }

    fn unweave_at(&mut self, sites: &[Option<Site>], suspects: &[Site]) -> bool {
        let suspects: BTreeSet<_> = suspects.iter().collect();
        let mutants = (0..sites.len())
            .filter(|&index| sites[index].is_some_and(|site| suspects.contains(&site)));
        mutants.filter(|&index| self.weaver.unweave(index)).count() > 0
    }

    /// Fails if the user's own tests do.
    fn test_real_source(&mut self) -> Result<()> {
        self.lab.progress.say("Testing the real source");
        let results = self.lab.scratch.fresh_folder("results")?;
        let tested = Lane::new(self.lab, self.packages, 0).run_unmutated(Some(&results))?;
        self.findings.add_checks(&results, &tested.transcript.tests)?;
        self.findings.has_tests |= tested.transcript.shows_tests();
        if tested.build.has_succeeded { Ok(()) } else { Err(baseline_failed(&tested)) }
    }
}
