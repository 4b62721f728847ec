//! One pass over the woven mutants of a build.

use std::time::Instant;

use anyhow::Result;
use playproof_reports::mutant::Verdict;

use super::baseline::Baseline;
use super::judge::{Case, Record, Ruling};
use super::pace::Pace;
use super::session::Session;
use super::trial::Desk;
use super::{Judgement, crowd, pool};
use crate::switch::On;
use crate::weave::Woven;

pub struct Round<'a, 'w> {
    pub session: &'a Session<'a, 'w>,
    pub baseline: &'a Baseline,
    pub woven: &'a Woven,
    pub record: &'a Record,
    pub pace: &'a Pace,
}

impl Round<'_, '_> {
    /// A mutant has no ruling if only a real build can tell, or if the pace stopped the round.
    pub fn rule_on_all(&self, desks: &mut [Desk], queue: &[On]) -> Result<Vec<Option<Ruling>>> {
        let rulings = pool::map(desks, queue, |desk, &on| match self.pace.goes_on() {
            true => self.rule_on(on, desk),
            false => Ok(None),
        })?;
        let ruled = Vec::from_iter(queue.iter().copied().zip(rulings));
        let waiting =
            ruled.iter().filter_map(|(on, it)| Some((*on, &it.as_ref()?.unconfirmed[..])));
        let passed = crowd::confirm(self.baseline, desks, &Vec::from_iter(waiting))?;
        pool::map(desks, &ruled, |desk, (on, ruling)| match ruling.clone() {
            Some(Ruling { judgement, mut unconfirmed, .. }) if !unconfirmed.is_empty() => {
                let (started, survival) = (Instant::now(), Ruling::new(judgement, None));
                unconfirmed.retain(|whole| !passed.contains(whole));
                let ruling = self.case(*on, desk).try_in_turn(&unconfirmed, survival)?;
                ruling.map_or(Ok(None), |ruling| self.keep(*on, ruling, started))
            }
            finished => Ok(finished),
        })
    }

    fn case<'a>(&'a self, on: On, desk: &'a Desk) -> Case<'a> {
        let Round { session, baseline, record, pace, .. } = *self;
        // Tests that are flaky, or share files, are no company for each other.
        let may_wait = !session.is_serial && baseline.flaky.is_empty();
        Case { desk, baseline, record, pace, mutant: &session.lab.mutants[on.mutant], on, may_wait }
    }

    fn rule_on(&self, on: On, desk: &Desk) -> Result<Option<Ruling>> {
        let Round { session, baseline, woven, .. } = *self;
        let (lab, started) = (session.lab, Instant::now());
        let ruling = match session.journal.earlier(on.mutant, &baseline.flaky) {
            Some(judgement) => {
                let (singles, wholes) = baseline.reaching(on.site);
                let killer = singles
                    .into_iter()
                    .chain(wholes)
                    .find(|&witness| judgement.failed.contains(&baseline.name(witness)));
                Some(Ruling::new(judgement, killer))
            }
            None => self.case(on, desk).judge()?,
        };
        if session.is_serial {
            // A failed test may have left files that would fail it for the next mutant.
            lab.scratch.copy_into(&lab.bench.tree, woven.files())?;
        }
        match ruling {
            Some(ruling) if ruling.unconfirmed.is_empty() => self.keep(on, ruling, started),
            waiting => Ok(waiting),
        }
    }

    /// Notes a finished ruling, unless a real build could still differ.
    fn keep(&self, on: On, ruling: Ruling, started: Instant) -> Result<Option<Ruling>> {
        let (lab, Judgement { verdict, failed, is_woven, .. }) =
            (self.session.lab, &ruling.judgement);
        if *verdict == Verdict::Survived && *is_woven && lab.may_notice_moved_lines(on.mutant) {
            return Ok(None);
        }
        lab.progress.trace(|| {
            let (seconds, name) = (started.elapsed().as_secs_f64(), &lab.mutants[on.mutant].name);
            format!("Judged in {seconds:.3} s: {name}: {verdict} {failed:?}")
        });
        lab.progress.advance();
        self.session.journal.add(on.mutant, &ruling.judgement)?;
        Ok(Some(ruling))
    }
}
