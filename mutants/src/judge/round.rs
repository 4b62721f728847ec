//! One pass over some of the woven mutants of a build.

use std::time::Instant;

use anyhow::Result;
use playproof_reports::mutant::Verdict;

use super::baseline::Baseline;
use super::decide::{Decision, Status};
use super::evidence::MutantJudge;
use super::order::KillRates;
use super::pace::Pace;
use super::session::Session;
use super::trial::Worker;
use super::{Judgement, batch, pool};
use crate::build::switch::On;

pub struct Round<'a, 'w> {
    pub session: &'a Session<'a, 'w>,
    pub baseline: &'a Baseline,
    pub rates: &'a KillRates,
    pub pace: &'a Pace,
    /// Whether a suspected hang gets the full time limit.
    pub plays_out: bool,
}

impl Round<'_, '_> {
    /// If [`Pace`] stops the round early, the mutants not yet judged are left out of the result.
    pub fn decide_all(&self, workers: &mut [Worker], queue: &[On]) -> Result<Vec<(On, Status)>> {
        let statuses = pool::map(workers, queue, |worker, &on| {
            let status = self.pace.goes_on().then(|| self.decide(on, worker, false));
            Ok(status.transpose()?.map(|status| (on, status)))
        })?;
        let statuses = Vec::from_iter(statuses.into_iter().flatten());
        let waiting = statuses.iter().filter_map(|(on, status)| match status {
            Status::Decided(decision) => Some((*on, &decision.to_pass[..])),
            _ => None,
        });
        let passed = batch::confirm(self.baseline, workers, &Vec::from_iter(waiting))?;
        let mut statuses = pool::map(workers, &statuses, |worker, (on, status)| match status {
            Status::Decided(Decision { to_pass, .. }) if !to_pass.is_empty() => {
                let left =
                    Vec::from_iter(to_pass.iter().copied().filter(|it| !passed.contains(it)));
                let (started, mutant_judge) =
                    (Instant::now(), self.mutant_judge(*on, worker, false));
                Ok((*on, self.keep(*on, mutant_judge.try_in_turn(&left, Vec::new())?, started)?))
            }
            _ => Ok((*on, status.clone())),
        })?;
        for (on, status) in &mut statuses {
            if matches!(status, Status::NeedsIsolation) {
                *status = self.decide(*on, &workers[0], true)?;
            }
        }
        Ok(statuses)
    }

    fn mutant_judge<'a>(&'a self, on: On, worker: &'a Worker, is_alone: bool) -> MutantJudge<'a> {
        let Round { session, baseline, rates, pace, plays_out, .. } = *self;
        let (judge, flaky) = (session.judge, &session.findings.flaky);
        MutantJudge {
            worker,
            baseline,
            rates,
            pace,
            flaky,
            nextest: judge.nextest,
            mutant: &judge.mutants[on.mutant],
            on,
            last_killer: judge.last_killers.get(on.mutant).and_then(Option::as_deref),
            // No batches if tests are flaky or write shared files, since they could affect each
            // other's results.
            may_wait: !is_alone && !session.is_serial && flaky.names().is_empty(),
            is_alone,
            plays_out,
        }
    }

    fn decide(&self, on: On, worker: &Worker, is_alone: bool) -> Result<Status> {
        let started = Instant::now();
        let status = match self.resumed(on) {
            Some(decision) => Status::Decided(decision),
            None => self.mutant_judge(on, worker, is_alone).judge()?,
        };
        match &status {
            Status::Decided(decision) if !decision.to_pass.is_empty() => Ok(status),
            _ => self.keep(on, status, started),
        }
    }

    /// The decision of an interrupted run, whose kills have yet to be repeated.
    fn resumed(&self, on: On) -> Option<Decision> {
        let judgement = self.session.journal.earlier(on.mutant, &self.session.findings.flaky)?;
        let to_repeat = match &judgement.killer {
            Some(killer) => {
                let (singles, wholes) = self.baseline.reaching(on.site);
                let mut reaching = singles.into_iter().chain(wholes);
                Some(reaching.find(|&set| self.baseline.name(set) == killer.set)?)
            }
            None => None,
        };
        Some(Decision { to_repeat, ..Decision::settled(judgement) })
    }

    /// Writes a final decision to the journal, unless a real build could give another verdict.
    fn keep(&self, on: On, status: Status, started: Instant) -> Result<Status> {
        let judge = self.session.judge;
        let Status::Decided(Decision { judgement, .. }) = &status else { return Ok(status) };
        let Judgement { verdict, failed, is_woven, .. } = judgement;
        if *verdict == Verdict::Survived && *is_woven && judge.may_notice_moved_lines(on.mutant) {
            return Ok(Status::NeedsRebuild);
        }
        judge.progress.trace(|| {
            let (seconds, name) = (started.elapsed().as_secs_f64(), &judge.mutants[on.mutant].name);
            format!("Judged in {seconds:.3} s: {name}: {verdict} {failed:?}")
        });
        judge.progress.advance();
        self.session.journal.add(on.mutant, judgement)?;
        Ok(status)
    }
}
