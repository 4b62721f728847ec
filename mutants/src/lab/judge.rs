//! Judges one woven mutant: which tests to try, and what to do when none of them settles it.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use playproof_reports::mutant::Verdict;

use super::Judgement;
use super::baseline::Witness;
use super::evidence::{Case, Evidence, Patience};
use super::trial::{Outcome, Purpose};

/// A mutant waits for a crowd only if at most one in this many of a program's tests reach it.
const CROWD_TESTS_MIN: usize = 8;

/// The share of the clock that may go on looking for a test that fails, to spare playing out a hang.
const SEARCH_SHARE: f64 = 0.1;

/// Where a mutant stands after a round.
#[derive(Clone)]
pub enum Standing {
    Ruled(Ruling),
    /// It may hang, and must be played out. If it was busy, this is the program's index.
    Suspect {
        busy_in: Option<usize>,
    },
    /// It must be judged again while nothing else runs.
    NeedsQuiet,
    NeedsRebuild,
}

#[derive(Clone)]
pub struct Ruling {
    pub judgement: Judgement,
    /// The witness of a kill that has yet to be seen again.
    pub to_repeat: Option<usize>,
    /// The whole programs that a survivor has yet to pass.
    pub to_pass: Vec<usize>,
}

impl Ruling {
    pub fn settled(judgement: Judgement) -> Self {
        Ruling { judgement, to_repeat: None, to_pass: Vec::new() }
    }
}

/// What the tests that were tried have left open.
#[derive(Default)]
struct Open {
    passed: Vec<usize>,
    suspicions: Vec<Suspicion>,
    needs_quiet: bool,
    needs_rebuild: bool,
}

#[derive(Clone, Copy)]
struct Suspicion {
    witness: usize,
    was_busy: bool,
    after: Duration,
}

impl Case<'_> {
    pub fn judge(&self) -> Result<Standing> {
        let (singles, wholes) = self.baseline.reaching(self.on.site);
        let file = &self.mutant.source.path;
        let mut order = self.record.order(self.baseline, file, singles.clone(), wholes.clone());
        let mut reaching = singles.iter().chain(&wholes).copied();
        let remembered =
            self.last_killer.and_then(|name| reaching.find(|&it| self.baseline.name(it) == name));
        if let Some(killer) = remembered {
            order.retain(|&witness| witness != killer);
            order.insert(0, killer);
        }
        let (to_pass, first): (Vec<_>, Vec<_>) =
            order.iter().partition(|&&witness| self.can_wait(witness, &order));
        let mut standing = self.try_in_turn(&first, to_pass)?;
        if let Standing::Ruled(Ruling { judgement, .. }) = &mut standing
            && judgement.verdict.is_detected()
            && self.mutant.runs_every_test
        {
            self.add_other_failures(judgement, &singles, &wholes)?;
        }
        Ok(standing)
    }

    /// Tries the witnesses up to the first that kills. A survivor must still pass `to_pass`.
    pub fn try_in_turn(&self, witnesses: &[usize], mut to_pass: Vec<usize>) -> Result<Standing> {
        let mut open = Open::default();
        let launch = |witness: usize| self.baseline.witnesses[witness].launch;
        let is_whole = |witness: usize| self.baseline.witnesses[witness].test.is_none();
        for &witness in witnesses {
            let would_hang = is_whole(witness)
                && open.suspicions.iter().any(|it| launch(it.witness) == launch(witness));
            if !would_hang && let Some(kill) = self.hear(witness, Patience::Budget, &mut open)? {
                return Ok(kill);
            }
        }
        if !open.suspicions.is_empty() {
            let wholes = witnesses.iter().copied().filter(|&witness| is_whole(witness));
            let wholes = Vec::from_iter(wholes.chain(std::mem::take(&mut to_pass)));
            if let Some(standing) = self.settle_suspicion(witnesses, &wholes, &mut open)? {
                return Ok(standing);
            }
        }
        Ok(match open {
            Open { needs_quiet: true, .. } => Standing::NeedsQuiet,
            Open { needs_rebuild: true, .. } => Standing::NeedsRebuild,
            _ => Standing::Ruled(Ruling { to_pass, ..Ruling::settled(self.survival()) }),
        })
    }

    /// Runs one witness. Returns a kill, and notes anything less.
    fn hear(
        &self,
        witness: usize,
        patience: Patience,
        open: &mut Open,
    ) -> Result<Option<Standing>> {
        let evidence = self.weigh(witness, patience)?;
        let has_killed = matches!(evidence, Evidence::Kill(_));
        self.record.note(witness, &self.mutant.source.path, has_killed);
        match evidence {
            Evidence::Kill(ruling) => return Ok(Some(Standing::Ruled(ruling))),
            Evidence::Pass => open.passed.push(witness),
            Evidence::Suspicion { was_busy, after } => {
                open.suspicions.push(Suspicion { witness, was_busy, after });
            }
            Evidence::NeedsQuiet => open.needs_quiet = true,
            Evidence::NeedsRebuild => open.needs_rebuild = true,
        }
        Ok(None)
    }

    /// Looks for another test that fails, and else plays on. `None` if nothing hung after all.
    fn settle_suspicion(
        &self,
        tried: &[usize],
        wholes: &[usize],
        open: &mut Open,
    ) -> Result<Option<Standing>> {
        let (started, clock) = (Instant::now(), self.desk.limits.time.unwrap_or_default());
        let mut others = self.baseline.reaching(self.on.site).0;
        others.retain(|single| !tried.contains(single));
        others.sort_by_key(|&single| self.baseline.witnesses[single].time);
        let goes_on =
            |_: &usize| !self.plays_out && started.elapsed() < clock.mul_f64(SEARCH_SHARE);
        for single in others.into_iter().take_while(goes_on) {
            if let Some(kill) = self.hear(single, Patience::Budget, open)? {
                return Ok(Some(kill));
            }
        }

        let first = open.suspicions[0];
        let patience = match self.plays_out {
            true => Patience::Clock { suspected_after: first.after },
            false => Patience::Brief,
        };
        for witness in [first.witness].into_iter().chain(wholes.iter().copied()) {
            if open.passed.contains(&witness) {
                continue;
            }
            open.suspicions.clear();
            if let Some(kill) = self.hear(witness, patience, open)? {
                return Ok(Some(kill));
            }
            if let Some(Suspicion { was_busy, .. }) = open.suspicions.pop() {
                let busy_in = was_busy.then_some(self.baseline.witnesses[witness].launch);
                return Ok(Some(Standing::Suspect { busy_in }));
            }
            if !open.passed.contains(&witness) {
                break;
            }
        }
        Ok(None)
    }

    fn survival(&self) -> Judgement {
        let (singles, wholes) = self.baseline.reaching(self.on.site);
        let launch = |witness: &usize| self.baseline.witnesses[*witness].launch;
        let divided = BTreeSet::from_iter(singles.iter().map(launch));
        let undivided = wholes.iter().filter(|whole| !divided.contains(&launch(whole)));
        let names = singles.iter().chain(undivided).map(|&witness| self.baseline.name(witness));
        Judgement { reached_by: Some(names.collect()), ..Judgement::woven(Verdict::Survived) }
    }

    /// Whether this is a whole program, of whose tests few reach the mutant and are all tried alone.
    fn can_wait(&self, witness: usize, order: &[usize]) -> bool {
        let Witness { launch, test, .. } = &self.baseline.witnesses[witness];
        if !self.may_wait || self.mutant.runs_every_test || test.is_some() {
            return false;
        }
        let singles = self.baseline.singles_in(*launch, self.on.site);
        (1..=self.baseline.tests_apart(*launch) / CROWD_TESTS_MIN).contains(&singles.len())
            && singles.iter().all(|single| order.contains(single))
    }

    /// Runs every test on a mutant that is already detected, and goes on past crashes and hangs.
    fn add_other_failures(
        &self,
        judgement: &mut Judgement,
        singles: &[usize],
        wholes: &[usize],
    ) -> Result<()> {
        let witnesses = &self.baseline.witnesses;
        for &whole in wholes {
            let mut tried = vec![(whole, self.try_with(whole, Patience::Brief, Purpose::Names)?)];
            if !matches!(tried[0].1.outcome, Outcome::Passed | Outcome::Failed) {
                let inside =
                    |single: &&usize| witnesses[**single].launch == witnesses[whole].launch;
                for &single in singles.iter().filter(inside) {
                    tried.push((single, self.try_with(single, Patience::Brief, Purpose::Names)?));
                }
            }
            let has_singles = tried[1..].iter().any(|(_, single)| single.kill().is_some());
            for (witness, tried) in &tried {
                let mut failed = match tried.kill().is_none() || (has_singles && *witness == whole)
                {
                    true => tried.transcript.failed(),
                    false => self.baseline.blamed(*witness, tried),
                };
                failed.retain(|test| !self.unsteady.contains(test));
                if !failed.is_empty() && tried.outcome == Outcome::Failed {
                    judgement.verdict = Verdict::Caught;
                }
                judgement.failed.extend(failed);
            }
        }
        Ok(())
    }
}
