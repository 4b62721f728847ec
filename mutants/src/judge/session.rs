//! Judges the mutants that one set of packages tests: weave, build, run, and rebuild the rest.

use std::collections::{BTreeSet, HashMap};
use std::sync::RwLock;
use std::time::Instant;

use anyhow::Result;
use playproof_reports::mutant::Verdict;

use super::journal::Journal;
use super::rebuild::Rebuilder;
use super::woven::Suspects;
use super::{Findings, Judge, Judgement, pool};
use crate::build::shim::Optimised;
use crate::files;
use crate::weave::Weaver;

/// With fewer mutants, optimising seldom saves as much time as it costs.
const OPTIMISED_MUTANTS_MIN: usize = 40;

/// Each extra rebuilder costs a full build, so it needs at least this many mutants.
const REBUILDER_MUTANTS_MIN: usize = 8;

const IN_DOUBT: &str = "the result may depend on the real build's speed, stack or line numbers";

pub struct Session<'a, 'w> {
    pub judge: &'a Judge<'a>,
    pub packages: &'a [String],
    /// The indices of the mutants that these packages' tests judge.
    pub mutants: &'a [usize],
    pub weaver: &'a mut Weaver<'w>,
    pub journal: &'a Journal,
    pub findings: &'a mut Findings,
    /// Whether the tests write into the workspace, so that two runs of them would disturb each other.
    pub is_serial: bool,
    pub optimised: Optimised,
    pub suspects: Suspects,
    /// The woven mutants that only a real build can judge.
    pub inconclusive: BTreeSet<usize>,
    /// Why each mutant that could not be woven needs a rebuild.
    pub reasons: HashMap<usize, String>,
    pub started: Instant,
}

impl<'a, 'w> Session<'a, 'w> {
    pub fn new(
        judge: &'a Judge<'a>,
        packages: &'a [String],
        mutants: &'a [usize],
        weaver: &'a mut Weaver<'w>,
        journal: &'a Journal,
        findings: &'a mut Findings,
    ) -> Self {
        let (optimised, suspects, inconclusive, reasons) = Default::default();
        let (is_serial, started) = (false, Instant::now());
        Session {
            judge,
            packages,
            mutants,
            weaver,
            journal,
            findings,
            is_serial,
            optimised,
            suspects,
            inconclusive,
            reasons,
            started,
        }
    }

    pub fn run(mut self) -> Result<()> {
        if self.judge.mutants.len() >= OPTIMISED_MUTANTS_MIN {
            self.optimised.packages = self.packages_to_optimise();
        }
        if let Some(ready) = self.judge_woven()?
            && !self.suspects.is_empty()
        {
            let (started, mut suspects) =
                (Instant::now(), Vec::from_iter(self.suspects.keys().copied()));
            self.findings.played_out += suspects.len();
            self.play_out(ready)?;
            suspects.retain(|&index| self.findings.judgements[index].is_none());
            self.settle_by_rebuilding(&suspects, "Playing out hangs, rebuilt")?;
            self.findings.playing_out_time += started.elapsed();
        }
        self.settle_by_rebuilding(&self.unjudged(), "Rebuilding")?;
        self.verify()
    }

    pub fn packages_to_optimise(&self) -> BTreeSet<String> {
        let mutated = self.judge.mutants.iter().map(|mutant| &mutant.package);
        mutated.chain(self.packages).cloned().collect()
    }

    fn settle_by_rebuilding(&mut self, mutants: &[usize], doing: &'static str) -> Result<()> {
        for (&index, judgement) in mutants.iter().zip(self.rebuild(mutants, doing)?) {
            self.findings.judgements[index] = Some(judgement);
            let reason = self.reasons.remove(&index).unwrap_or_else(|| IN_DOUBT.to_owned());
            *self.findings.rebuilt.entry(reason).or_default() += 1;
        }
        Ok(())
    }

    pub fn unjudged(&self) -> Vec<usize> {
        self.mutants
            .iter()
            .copied()
            .filter(|&index| self.findings.judgements[index].is_none())
            .collect()
    }

    pub fn settle(&mut self, index: usize, judgement: Judgement) {
        if self.mutants.binary_search(&index).is_ok() && self.findings.judgements[index].is_none() {
            self.findings.judgements[index] = Some(judgement);
            self.judge.progress.advance();
        }
    }

    fn rebuild(&mut self, mutants: &[usize], doing: &'static str) -> Result<Vec<Judgement>> {
        let (judge, findings, tests) = (self.judge, &*self.findings, RwLock::new(()));
        judge.progress.say(doing);
        let rebuilders = (mutants.len() / REBUILDER_MUTANTS_MIN)
            .clamp(1, if self.is_serial { 1 } else { judge.project.jobs });
        let mut rebuilders: Vec<_> =
            (0..rebuilders).map(|number| Rebuilder::new(judge, self.packages, number)).collect();
        let judgements = pool::map(&mut rebuilders, mutants, |rebuilder, &index| {
            judge.progress.trace(|| format!("{doing} {}", judge.mutants[index].name));
            let judgement = match self.journal.earlier(index, &findings.flaky) {
                Some(judgement) if !judgement.is_woven => judgement,
                _ => rebuilder.judge(&judge.mutants[index], &findings.flaky, &tests)?,
            };
            if findings.judgements[index].is_none() {
                self.journal.add(index, &judgement)?;
            }
            judge.progress.advance();
            Ok(judgement)
        })?;
        for rebuilder in rebuilders {
            self.findings.flaky.extend(rebuilder.finish()?);
        }
        Ok(judgements)
    }

    /// Rebuilds this session's share of the sample that the user asked for, and compares.
    fn verify(&mut self) -> Result<()> {
        let judged = |index: usize| {
            self.findings.judgements[index].as_ref().filter(|judgement| judgement.is_woven)
        };
        let mut sample: Vec<_> =
            self.mutants.iter().copied().filter(|&index| judged(index).is_some()).collect();
        sample.sort_by_cached_key(|&index| files::digest((index, &self.judge.mutants[index].name)));
        sample.truncate(
            self.judge
                .verify
                .saturating_mul(self.mutants.len())
                .div_ceil(self.judge.mutants.len().max(1)),
        );
        self.judge.progress.extend(sample.len());
        for (&index, real) in sample.iter().zip(self.rebuild(&sample, "Verifying")?) {
            let Some(woven) = self.findings.judgements[index].as_mut() else { continue };
            self.findings.verified += 1;
            let class = |verdict: Verdict| (verdict.is_detected(), verdict == Verdict::Unviable);
            if class(woven.verdict) != class(real.verdict) {
                let name = &self.judge.mutants[index].name;
                self.findings
                    .disagreements
                    .push(format!("{name}: {} woven, {} rebuilt", woven.verdict, real.verdict));
                *woven = real;
            }
        }
        Ok(())
    }
}
