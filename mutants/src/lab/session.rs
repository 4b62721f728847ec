//! Judges the mutants that one set of packages tests: weave, build, run, and rebuild the rest.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use playproof_reports::mutant::Verdict;

use super::baseline::Baseline;
use super::journal::Journal;
use super::judge::{Record, Ruling};
use super::pace::{Pace, SAMPLE};
use super::prepare::Ready;
use super::rebuild::Lane;
use super::round::Round;
use super::trial::{Desk, Purpose, Trial};
use super::{Findings, Judgement, Lab, pool};
use crate::scratch;
use crate::shim::Optimised;
use crate::switch::{On, Switch};
use crate::weave::{Placement, Weaver};

/// Fewer mutants seldom pay for any optimising.
const OPTIMISED_MUTANTS_MIN: usize = 40;

/// A further lane costs a whole build, which fewer mutants than this do not pay back.
const LANE_MUTANTS_MIN: usize = 8;

/// Under a test that takes longer than this, a hang takes seconds to use up its steps.
const DEAR_TIME: Duration = Duration::from_millis(20);

/// How long a test that has killed is run again with no mutant on, to see whether it is flaky.
const RECHECK_TIME: Duration = Duration::from_millis(20);

pub struct Session<'a, 'w> {
    pub lab: &'a Lab<'a>,
    pub packages: &'a [String],
    /// The indices of the mutants that these packages' tests judge.
    pub mutants: &'a [usize],
    pub weaver: &'a mut Weaver<'w>,
    pub journal: &'a Journal,
    pub findings: &'a mut Findings,
    /// Whether the tests use files or ports, so that two runs of them would disturb each other.
    pub is_serial: bool,
}

impl Session<'_, '_> {
    pub fn run(mut self) -> Result<()> {
        let mutated = self.lab.mutants.iter().map(|mutant| &mutant.package);
        let packages = BTreeSet::from_iter(mutated.chain(self.packages).cloned());
        let mut optimised = Optimised::default();
        if self.lab.mutants.len() >= OPTIMISED_MUTANTS_MIN {
            optimised.packages.clone_from(&packages);
        }
        while let Some(ready) = self.prepare(&optimised)? {
            let slow = self.judge_woven(ready, &optimised)?;
            if slow.is_empty() {
                break;
            }
            self.lab.progress.trace(|| format!("Optimising {slow:?}"));
            optimised.packages.clone_from(&packages);
            optimised.tests.extend(slow);
        }
        let left = self.unjudged();
        let judgements = self.rebuild(&left, "Rebuilding")?;
        left.into_iter()
            .zip(judgements)
            .for_each(|(index, judgement)| self.findings.judgements[index] = Some(judgement));
        self.verify()
    }

    fn unjudged(&self) -> Vec<usize> {
        self.mutants
            .iter()
            .copied()
            .filter(|&index| self.findings.judgements[index].is_none())
            .collect()
    }

    pub fn settle(&mut self, index: usize, judgement: Judgement) {
        if self.mutants.binary_search(&index).is_ok() && self.findings.judgements[index].is_none() {
            self.findings.judgements[index] = Some(judgement);
            self.lab.progress.advance();
        }
    }

    /// If it stops early, returns the test programs which, optimised, would be through sooner.
    fn judge_woven(&mut self, ready: Ready, optimised: &Optimised) -> Result<BTreeSet<String>> {
        let Ready { mut baseline, woven, mut desks } = ready;
        let mut queue = Vec::new();
        for index in self.unjudged() {
            match (self.weaver.placement(index), woven.sites[index]) {
                (Placement::Unviable, _) => self.settle(index, Judgement::woven(Verdict::Unviable)),
                (Placement::Near | Placement::Body, Some(site)) => {
                    queue.push(On { site, mutant: index })
                }
                _ => {}
            }
        }
        self.findings.flaky.extend(baseline.flaky.iter().cloned());
        baseline.run_singly(&mut desks, &Vec::from_iter(queue.iter().map(|on| on.site)))?;
        self.lab.progress.say("Judging");
        // In an order that says nothing of their cost, the first mutants foretell the rest.
        queue.sort_by_cached_key(|on| scratch::digest(&self.lab.mutants[on.mutant].name));
        // A hang lasts as its test does. Begun early, it leaves no worker idle at the end.
        let is_dear = |site| baseline.least_time_reaching(site) > DEAR_TIME;
        queue
            .get_mut(SAMPLE..)
            .unwrap_or_default()
            .sort_by_cached_key(|on| Reverse(is_dear(on.site)));
        let record = Record::default();
        while !queue.is_empty() {
            baseline.flaky.extend(self.findings.flaky.iter().cloned());
            let pace = Pace::new(queue.len(), &baseline.launches, optimised);
            let round = Round {
                session: self,
                baseline: &baseline,
                woven: &woven,
                record: &record,
                pace: &pace,
            };
            let rulings = round.rule_on_all(&mut desks, &queue)?;
            let killers: BTreeSet<_> =
                rulings.iter().flatten().filter_map(|ruling| ruling.killer).collect();
            let flaky = recheck(&baseline, &mut desks, &Vec::from_iter(killers))?;
            self.findings
                .flaky
                .extend(baseline.flaky.iter().chain(flaky.values().flatten()).cloned());
            for (on, ruling) in std::mem::take(&mut queue).into_iter().zip(rulings) {
                match ruling {
                    Some(Ruling { killer: Some(killer), .. }) if flaky.contains_key(&killer) => {
                        queue.push(on)
                    }
                    Some(ruling) => self.findings.judgements[on.mutant] = Some(ruling.judgement),
                    None => {}
                }
            }
            self.lab.progress.extend(queue.len());
            let slow = pace.slow_programs();
            if !slow.is_empty() {
                // Cargo does not know what we tell rustc, but builds again what is missing.
                let launches =
                    baseline.launches.iter().filter(|launch| slow.contains(&launch.crate_name()));
                launches.for_each(|launch| _ = std::fs::remove_file(&launch.program));
                return Ok(slow);
            }
        }
        Ok(BTreeSet::new())
    }

    fn rebuild(&self, mutants: &[usize], doing: &'static str) -> Result<Vec<Judgement>> {
        let lab = self.lab;
        lab.progress.say(doing);
        let lanes = (mutants.len() / LANE_MUTANTS_MIN)
            .clamp(1, if self.is_serial { 1 } else { lab.project.jobs });
        let mut lanes: Vec<_> =
            (0..lanes).map(|number| Lane::new(lab, self.packages, number)).collect();
        pool::map(&mut lanes, mutants, |lane, &index| {
            lab.progress.trace(|| format!("{doing} {}", lab.mutants[index].name));
            let flaky = &self.findings.flaky;
            let earlier =
                self.journal.earlier(index, flaky).filter(|judgement| !judgement.is_woven);
            let judgement = earlier.map_or_else(|| lane.judge(&lab.mutants[index], flaky), Ok)?;
            if self.findings.judgements[index].is_none() {
                self.journal.add(index, &judgement)?;
            }
            lab.progress.advance();
            Ok(judgement)
        })
    }

    /// Rebuilds this session's share of the sample that the user asked for, and compares.
    fn verify(&mut self) -> Result<()> {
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
        for (&index, real) in sample.iter().zip(self.rebuild(&sample, "Verifying")?) {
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
