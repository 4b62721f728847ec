//! Judges the mutants that one set of packages tests: weave, build, run, and rebuild the rest.

use std::collections::{BTreeMap, BTreeSet};
use std::time::{Duration, Instant};

use anyhow::Result;
use playproof_reports::mutant::Verdict;

use super::baseline::Baseline;
use super::judge::{Case, Record};
use super::pace::Pace;
use super::rebuild::Lane;
use super::trial::{Desk, Purpose, Trial};
use super::{Findings, Judgement, Lab, baseline_failed, pool};
use crate::cli::TestTool;
use crate::process::Limits;
use crate::scratch;
use crate::switch::{Log, Site, Switch};
use crate::weave::{Placement, Weaver};

/// An optimised build is taken to cost this many unoptimised ones.
const OPTIMISED_BUILD_FACTOR: f64 = 3.0;

/// How long a test that has killed is run again with no mutant on, to see whether it is flaky.
const RECHECK_TIME: Duration = Duration::from_millis(20);

/// A woven build whose tests pass.
struct Ready {
    baseline: Baseline,
    sites: Vec<Option<Site>>,
    desks: Vec<Desk>,
    /// What building again would cost. `None` if the build is optimised already.
    build_time: Option<Duration>,
}

pub struct Session<'a, 'w> {
    pub lab: &'a Lab<'a>,
    pub packages: &'a [String],
    /// The indices of the mutants that these packages' tests judge.
    pub mutants: &'a [usize],
    pub weaver: &'a mut Weaver<'w>,
    pub findings: &'a mut Findings,
}

impl Session<'_, '_> {
    pub fn run(mut self) -> Result<()> {
        let mut optimises = false;
        let mut is_serial = self.lab.shares_resources;
        while let Some(ready) = self.prepare(optimises, &mut is_serial)? {
            if self.judge_woven(ready)? {
                break;
            }
            optimises = true;
        }
        let left = self.unjudged();
        let judgements = self.rebuild(&left, "Rebuilding", is_serial)?;
        left.into_iter()
            .zip(judgements)
            .for_each(|(index, judgement)| self.findings.judgements[index] = Some(judgement));
        self.verify(is_serial)
    }

    fn unjudged(&self) -> Vec<usize> {
        self.mutants
            .iter()
            .copied()
            .filter(|&index| self.findings.judgements[index].is_none())
            .collect()
    }

    fn settle(&mut self, index: usize, judgement: Judgement) {
        if self.mutants.binary_search(&index).is_ok() && self.findings.judgements[index].is_none() {
            self.findings.judgements[index] = Some(judgement);
            self.lab.progress.advance();
        }
    }

    /// Weaves and builds until the tests pass. `None` if they pass only on the real source.
    fn prepare(&mut self, optimises: bool, is_serial: &mut bool) -> Result<Option<Ready>> {
        let Lab { project, scratch, toolchain, bench, progress, .. } = self.lab;
        let mut is_real_sound = false;
        loop {
            progress.say(if optimises { "Building, optimised" } else { "Building" });
            let woven = self.weaver.weave();
            scratch.copy_into(&bench.tree, woven.files())?;
            let started = Instant::now();
            let (build, launches) = toolchain.capture(
                bench,
                self.packages,
                optimises,
                &scratch.fresh_folder("launches")?,
            )?;
            let build_time = (!build.is_optimised && !optimises).then(|| started.elapsed());
            let has_moved = self.weaver.blame(&woven, &bench.tree, &build.diagnostics);
            if has_moved && !build.has_compiled {
                progress.trace(|| build.account());
                continue;
            }

            let mut suspects = Vec::new();
            if build.has_succeeded && !launches.is_empty() {
                progress.say("Testing with no mutant on");
                let limits = Limits {
                    time: project.baseline_timeout(),
                    memory_bytes: Some(project.memory_bytes),
                };
                let desk = |number| {
                    Ok(Desk { folder: scratch.fresh_folder(&format!("desk-{number}"))?, limits })
                };
                let mut desks = (0..project.jobs).map(desk).collect::<Result<Vec<_>>>()?;
                desks
                    .iter()
                    .try_for_each(|desk| Log::take(&desk.folder.with_extension("log")).map(drop))?;
                let results = scratch.fresh_folder("results")?;
                let changes = || {
                    (
                        scratch::last_change(&bench.tree),
                        scratch::last_change(&bench.target.join("tmp")),
                    )
                };
                let before = changes();
                let are_independent = project.tool == TestTool::Nextest && !*is_serial;
                let mut baseline =
                    Baseline::run_whole(launches, &mut desks, are_independent, &results)?;
                *is_serial |= changes() != before;
                match baseline.failure.take() {
                    Some(sites) => suspects = sites,
                    None => {
                        desks.truncate(if *is_serial { 1 } else { project.jobs });
                        baseline.run_singly(&mut desks)?;
                        desks.iter_mut().for_each(|desk| {
                            desk.limits.time = Some(project.timeout(baseline.time()))
                        });
                        self.findings.add_checks(&results, &baseline.tests)?;
                        self.findings.has_tests |= baseline.has_tests;
                        self.unweave_at(&woven.sites, &Log::read(&toolchain.stray_log())?.sites);
                        for index in woven.not_built(&bench.tree, &build.diagnostics) {
                            self.settle(index, Judgement::woven(Verdict::NotBuilt));
                        }
                        return Ok(Some(Ready { baseline, sites: woven.sites, desks, build_time }));
                    }
                }
            }

            progress.trace(|| build.account());
            if !std::mem::replace(&mut is_real_sound, true) {
                self.test_real_source()?;
            }
            if !self.unweave_at(&woven.sites, &suspects) && !self.weaver.restore_const_functions() {
                self.findings
                    .notices
                    .insert("The tests do not pass woven, so every mutant was rebuilt.".into());
                return Ok(None);
            }
        }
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
        self.findings.has_tests |=
            !tested.transcript.tests.is_empty() || tested.transcript.runs == 0;
        if tested.build.has_succeeded { Ok(()) } else { Err(baseline_failed(&tested)) }
    }

    /// Returns false if it stopped because an optimised build would be through sooner.
    fn judge_woven(
        &mut self,
        Ready { mut baseline, sites, mut desks, mut build_time }: Ready,
    ) -> Result<bool> {
        let lab = self.lab;
        lab.progress.say("Judging");
        let mut queue = Vec::new();
        for index in self.unjudged() {
            match (self.weaver.placement(index), sites[index]) {
                (Placement::Unviable, _) => self.settle(index, Judgement::woven(Verdict::Unviable)),
                (Placement::Near | Placement::Body, Some(site)) => queue.push((index, site)),
                _ => {}
            }
        }
        // In an order that says nothing of their cost, the first mutants foretell the rest.
        queue.sort_by_cached_key(|(index, _)| scratch::digest(&lab.mutants[*index].name));
        let record = Record::default();
        while !queue.is_empty() {
            baseline.flaky.extend(self.findings.flaky.iter().cloned());
            let pace = Pace::new(
                queue.len(),
                build_time
                    .take()
                    .map(|time| time.mul_f64(OPTIMISED_BUILD_FACTOR) + baseline.time() * 2),
            );
            let rulings = pool::map(&mut desks, &queue, |desk, &(index, site)| {
                if !pace.goes_on() {
                    return Ok(None);
                }
                let started = Instant::now();
                let ruling = Case {
                    desk,
                    baseline: &baseline,
                    record: &record,
                    index,
                    mutant: &lab.mutants[index],
                    site,
                }
                .judge()?;
                lab.progress.trace(|| {
                    let verdict = ruling
                        .as_ref()
                        .map(|ruling| (ruling.judgement.verdict, &ruling.judgement.failed));
                    format!(
                        "Judged in {:.3} s: {} {verdict:?}",
                        started.elapsed().as_secs_f64(),
                        lab.mutants[index].name
                    )
                });
                let is_sure = |judgement: &Judgement| {
                    judgement.verdict != Verdict::Survived || !lab.may_notice_moved_lines(index)
                };
                let ruling = ruling.filter(|ruling| is_sure(&ruling.judgement));
                ruling.iter().for_each(|_| lab.progress.advance());
                Ok(ruling)
            })?;
            let killers: BTreeSet<_> =
                rulings.iter().flatten().filter_map(|ruling| ruling.killer).collect();
            let flaky = recheck(&baseline, &mut desks, &Vec::from_iter(killers))?;
            self.findings
                .flaky
                .extend(baseline.flaky.iter().chain(flaky.values().flatten()).cloned());
            let mut again = Vec::new();
            for (&(index, site), ruling) in queue.iter().zip(rulings) {
                match ruling {
                    Some(ruling)
                        if ruling.killer.is_some_and(|killer| flaky.contains_key(&killer)) =>
                    {
                        again.push((index, site))
                    }
                    Some(ruling) => self.findings.judgements[index] = Some(ruling.judgement),
                    None => {}
                }
            }
            if pace.has_stopped() {
                return Ok(false);
            }
            queue = again;
        }
        self.findings.flaky.extend(baseline.flaky);
        Ok(true)
    }

    fn rebuild(
        &self,
        mutants: &[usize],
        doing: &'static str,
        is_serial: bool,
    ) -> Result<Vec<Judgement>> {
        let lab = self.lab;
        lab.progress.say(doing);
        // A lane costs a whole build, which few mutants do not pay back.
        let lanes = if is_serial { 1 } else { lab.project.jobs.min(mutants.len().div_ceil(2)) };
        let mut lanes: Vec<_> =
            (0..lanes).map(|number| Lane::new(lab, self.packages, number)).collect();
        pool::map(&mut lanes, mutants, |lane, &index| {
            lab.progress.trace(|| format!("{doing} {}", lab.mutants[index].name));
            let judgement = lane.judge(&lab.mutants[index], &self.findings.flaky)?;
            lab.progress.advance();
            Ok(judgement)
        })
    }

    /// Rebuilds this session's share of the sample that the user asked for, and compares.
    fn verify(&mut self, is_serial: bool) -> Result<()> {
        let judged = |index: usize| {
            self.findings.judgements[index].as_ref().filter(|judgement| judgement.is_woven)
        };
        let mut sample: Vec<_> =
            self.mutants.iter().copied().filter(|&index| judged(index).is_some()).collect();
        sample.sort_by_cached_key(|&index| scratch::digest((index, &self.lab.mutants[index].name)));
        sample.truncate(
            self.lab
                .verify
                .saturating_mul(self.mutants.len())
                .div_ceil(self.lab.mutants.len().max(1)),
        );
        self.lab.progress.extend(sample.len());
        for (&index, real) in sample.iter().zip(self.rebuild(&sample, "Verifying", is_serial)?) {
            let Some(woven) = self.findings.judgements[index].as_mut() else { continue };
            self.findings.verified += 1;
            let class = |verdict: Verdict| (verdict.is_detected(), verdict == Verdict::Unviable);
            if class(woven.verdict) != class(real.verdict) {
                let name = &self.lab.mutants[index].name;
                self.findings
                    .disagreements
                    .push(format!("{name}: {} woven, {} rebuilt", woven.verdict, real.verdict));
                *woven = real;
            }
        }
        Ok(())
    }
}

/// Runs the killers with no mutant on. Returns those that failed, each with its failing tests.
fn recheck(
    baseline: &Baseline,
    desks: &mut [Desk],
    killers: &[usize],
) -> Result<BTreeMap<usize, BTreeSet<String>>> {
    let flaky = pool::map(desks, killers, |desk, &killer| {
        let witness = &baseline.witnesses[killer];
        let (launch, test) = (&baseline.launches[witness.launch], witness.test.as_deref());
        for _ in 0..(RECHECK_TIME.div_duration_f64(witness.time) as usize).clamp(1, 8) {
            let tried = desk.run(Trial {
                launch,
                test,
                switch: Switch::Off,
                purpose: Purpose::Verdict { flaky: &baseline.flaky },
            })?;
            if !tried.has_passed() {
                let failed = &tried.transcript.failed() - &baseline.flaky;
                return Ok(Some((
                    killer,
                    if failed.is_empty() { [baseline.name(killer)].into() } else { failed },
                )));
            }
        }
        Ok(None)
    })?;
    Ok(flaky.into_iter().flatten().collect())
}
