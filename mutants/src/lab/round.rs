//! One pass over some of the woven mutants of a build.

use std::time::Instant;

use anyhow::Result;
use playproof_reports::mutant::Verdict;

use super::baseline::Baseline;
use super::evidence::Case;
use super::judge::{Ruling, Standing};
use super::order::Record;
use super::pace::Pace;
use super::session::Session;
use super::trial::Desk;
use super::{Judgement, crowd, pool};
use crate::switch::On;

pub struct Round<'a, 'w> {
    pub session: &'a Session<'a, 'w>,
    pub baseline: &'a Baseline,
    pub record: &'a Record,
    pub pace: &'a Pace,
    /// Whether a suspected hang gets the whole clock.
    pub plays_out: bool,
}

impl Round<'_, '_> {
    /// Leaves out the mutants that it did not come to, because the pace stopped the round.
    pub fn rule_on_all(&self, desks: &mut [Desk], queue: &[On]) -> Result<Vec<(On, Standing)>> {
        let standings = pool::map(desks, queue, |desk, &on| {
            let standing = self.pace.goes_on().then(|| self.rule_on(on, desk, false));
            Ok(standing.transpose()?.map(|standing| (on, standing)))
        })?;
        let standings = Vec::from_iter(standings.into_iter().flatten());
        let waiting = standings.iter().filter_map(|(on, standing)| match standing {
            Standing::Ruled(ruling) => Some((*on, &ruling.to_pass[..])),
            _ => None,
        });
        let passed = crowd::confirm(self.baseline, desks, &Vec::from_iter(waiting))?;
        let mut standings = pool::map(desks, &standings, |desk, (on, standing)| match standing {
            Standing::Ruled(Ruling { to_pass, .. }) if !to_pass.is_empty() => {
                let left =
                    Vec::from_iter(to_pass.iter().copied().filter(|it| !passed.contains(it)));
                let (started, case) = (Instant::now(), self.case(*on, desk, false));
                Ok((*on, self.keep(*on, case.try_in_turn(&left, Vec::new())?, started)?))
            }
            _ => Ok((*on, standing.clone())),
        })?;
        for (on, standing) in &mut standings {
            if matches!(standing, Standing::NeedsQuiet) {
                *standing = self.rule_on(*on, &desks[0], true)?;
            }
        }
        Ok(standings)
    }

    fn case<'a>(&'a self, on: On, desk: &'a Desk, is_alone: bool) -> Case<'a> {
        let Round { session, baseline, record, pace, plays_out, .. } = *self;
        let (lab, unsteady) = (session.lab, &session.findings.unsteady);
        Case {
            desk,
            baseline,
            record,
            pace,
            unsteady,
            nextest: lab.nextest,
            mutant: &lab.mutants[on.mutant],
            on,
            last_killer: lab.last_killers.get(on.mutant).and_then(Option::as_deref),
            // Tests that are flaky, or share files, are no company for each other.
            may_wait: !is_alone && !session.is_serial && unsteady.names().is_empty(),
            is_alone,
            plays_out,
        }
    }

    fn rule_on(&self, on: On, desk: &Desk, is_alone: bool) -> Result<Standing> {
        let started = Instant::now();
        let standing = match self.resumed(on) {
            Some(ruling) => Standing::Ruled(ruling),
            None => self.case(on, desk, is_alone).judge()?,
        };
        match &standing {
            Standing::Ruled(ruling) if !ruling.to_pass.is_empty() => Ok(standing),
            _ => self.keep(on, standing, started),
        }
    }

    /// The ruling of an interrupted run, whose kills have yet to be repeated.
    fn resumed(&self, on: On) -> Option<Ruling> {
        let judgement = self.session.journal.earlier(on.mutant, &self.session.findings.unsteady)?;
        let to_repeat = match &judgement.grounds {
            Some(grounds) => {
                let (singles, wholes) = self.baseline.reaching(on.site);
                let mut reaching = singles.into_iter().chain(wholes);
                Some(reaching.find(|&witness| self.baseline.name(witness) == grounds.witness)?)
            }
            None => None,
        };
        Some(Ruling { to_repeat, ..Ruling::settled(judgement) })
    }

    /// Notes a finished ruling, unless a real build could still differ.
    fn keep(&self, on: On, standing: Standing, started: Instant) -> Result<Standing> {
        let lab = self.session.lab;
        let Standing::Ruled(Ruling { judgement, .. }) = &standing else { return Ok(standing) };
        let Judgement { verdict, failed, is_woven, .. } = judgement;
        if *verdict == Verdict::Survived && *is_woven && lab.may_notice_moved_lines(on.mutant) {
            return Ok(Standing::NeedsRebuild);
        }
        lab.progress.trace(|| {
            let (seconds, name) = (started.elapsed().as_secs_f64(), &lab.mutants[on.mutant].name);
            format!("Judged in {seconds:.3} s: {name}: {verdict} {failed:?}")
        });
        lab.progress.advance();
        self.session.journal.add(on.mutant, judgement)?;
        Ok(standing)
    }
}
