//! Judges one woven mutant: which tests to try, and what to do when none of them settles it.

use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use anyhow::Result;
use playproof_reports::mutant::Verdict;

use super::Judgement;
use super::baseline::TestSet;
use super::evidence::{Evidence, MutantJudge, TimeLimit};
use super::trial::{Outcome, Purpose};

/// A mutant waits for a batch only if at most one in this many of a program's tests reach it.
const BATCH_TESTS_MIN: usize = 8;

/// The share of the time limit that may be spent looking for a failing test, to avoid playing out a
/// hang.
const SEARCH_SHARE: f64 = 0.1;

/// Where a mutant stands after a round.
#[derive(Clone)]
pub enum Status {
    Decided(Decision),
    /// It may hang, and must be played out. `busy_in` is the program's index if it was using the
    /// CPU, and `None` if it was blocked.
    Suspect {
        busy_in: Option<usize>,
    },
    /// It must be judged again while nothing else runs.
    NeedsIsolation,
    NeedsRebuild,
}

#[derive(Clone)]
pub struct Decision {
    pub judgement: Judgement,
    /// The test set that killed it, if that kill must still be repeated.
    pub to_repeat: Option<usize>,
    /// The whole programs that a survivor has yet to pass.
    pub to_pass: Vec<usize>,
}

impl Decision {
    pub fn settled(judgement: Judgement) -> Self {
        Decision { judgement, to_repeat: None, to_pass: Vec::new() }
    }
}

/// What remains undecided after the tests tried so far.
#[derive(Default)]
struct Open {
    passed: Vec<usize>,
    suspicions: Vec<Suspicion>,
    needs_isolation: bool,
    needs_rebuild: bool,
}

#[derive(Clone, Copy)]
struct Suspicion {
    set: usize,
    was_busy: bool,
    after: Duration,
}

impl MutantJudge<'_> {
    pub fn judge(&self) -> Result<Status> {
        let (singles, wholes) = self.baseline.reaching(self.on.site);
        let file = &self.mutant.source.path;
        let mut order = self.rates.order(self.baseline, file, singles.clone(), wholes.clone());
        let mut reaching = singles.iter().chain(&wholes).copied();
        let remembered =
            self.last_killer.and_then(|name| reaching.find(|&it| self.baseline.name(it) == name));
        if let Some(killer) = remembered {
            order.retain(|&set| set != killer);
            order.insert(0, killer);
        }
        let (to_pass, first): (Vec<_>, Vec<_>) =
            order.iter().partition(|&&set| self.can_wait(set, &order));
        let mut status = self.try_in_turn(&first, to_pass)?;
        if let Status::Decided(Decision { judgement, .. }) = &mut status
            && judgement.verdict.is_detected()
            && self.mutant.runs_every_test
        {
            self.add_other_failures(judgement, &singles, &wholes)?;
        }
        Ok(status)
    }

    /// Tries the sets up to the first that kills. A survivor must still pass `to_pass`.
    pub fn try_in_turn(&self, sets: &[usize], mut to_pass: Vec<usize>) -> Result<Status> {
        let mut open = Open::default();
        let launch = |set: usize| self.baseline.sets[set].launch;
        let is_whole = |set: usize| self.baseline.sets[set].test.is_none();
        for &set in sets {
            let would_hang =
                is_whole(set) && open.suspicions.iter().any(|it| launch(it.set) == launch(set));
            if !would_hang && let Some(kill) = self.try_set(set, TimeLimit::Budget, &mut open)? {
                return Ok(kill);
            }
        }
        if !open.suspicions.is_empty() {
            let wholes = sets.iter().copied().filter(|&set| is_whole(set));
            let wholes = Vec::from_iter(wholes.chain(std::mem::take(&mut to_pass)));
            if let Some(status) = self.settle_suspicion(sets, &wholes, &mut open)? {
                return Ok(status);
            }
        }
        Ok(match open {
            Open { needs_isolation: true, .. } => Status::NeedsIsolation,
            Open { needs_rebuild: true, .. } => Status::NeedsRebuild,
            _ => Status::Decided(Decision { to_pass, ..Decision::settled(self.survival()) }),
        })
    }

    /// Runs one test set. Returns a kill, and records any other result in `open`.
    fn try_set(&self, set: usize, limit: TimeLimit, open: &mut Open) -> Result<Option<Status>> {
        let evidence = self.assess(set, limit)?;
        let has_killed = matches!(evidence, Evidence::Kill(_));
        self.rates.note(set, &self.mutant.source.path, has_killed);
        match evidence {
            Evidence::Kill(decision) => return Ok(Some(Status::Decided(decision))),
            Evidence::Pass => open.passed.push(set),
            Evidence::Suspicion { was_busy, after } => {
                open.suspicions.push(Suspicion { set, was_busy, after });
            }
            Evidence::NeedsIsolation => open.needs_isolation = true,
            Evidence::NeedsRebuild => open.needs_rebuild = true,
        }
        Ok(None)
    }

    /// Looks for another test that fails, or else reruns the suspected hang with a longer limit.
    /// `None` if nothing hung after all.
    fn settle_suspicion(
        &self,
        tried: &[usize],
        wholes: &[usize],
        open: &mut Open,
    ) -> Result<Option<Status>> {
        let (started, clock) = (Instant::now(), self.worker.limits.time.unwrap_or_default());
        let mut others = self.baseline.reaching(self.on.site).0;
        others.retain(|single| !tried.contains(single));
        others.sort_by_key(|&single| self.baseline.sets[single].time);
        let goes_on =
            |_: &usize| !self.plays_out && started.elapsed() < clock.mul_f64(SEARCH_SHARE);
        for single in others.into_iter().take_while(goes_on) {
            if let Some(kill) = self.try_set(single, TimeLimit::Budget, open)? {
                return Ok(Some(kill));
            }
        }

        let first = open.suspicions[0];
        let limit = match self.plays_out {
            true => TimeLimit::Full { suspected_after: first.after },
            false => TimeLimit::Brief,
        };
        for set in [first.set].into_iter().chain(wholes.iter().copied()) {
            if open.passed.contains(&set) {
                continue;
            }
            open.suspicions.clear();
            if let Some(kill) = self.try_set(set, limit, open)? {
                return Ok(Some(kill));
            }
            if let Some(Suspicion { was_busy, .. }) = open.suspicions.pop() {
                let busy_in = was_busy.then_some(self.baseline.sets[set].launch);
                return Ok(Some(Status::Suspect { busy_in }));
            }
            if !open.passed.contains(&set) {
                break;
            }
        }
        Ok(None)
    }

    fn survival(&self) -> Judgement {
        let (singles, wholes) = self.baseline.reaching(self.on.site);
        let launch = |set: &usize| self.baseline.sets[*set].launch;
        let divided = BTreeSet::from_iter(singles.iter().map(launch));
        let undivided = wholes.iter().filter(|whole| !divided.contains(&launch(whole)));
        let names = singles.iter().chain(undivided).map(|&set| self.baseline.name(set));
        Judgement { reached_by: Some(names.collect()), ..Judgement::woven(Verdict::Survived) }
    }

    /// Whether `set` can be left to a batch: it is a whole program, few of its tests reach the
    /// mutant, and each of those is tried alone.
    fn can_wait(&self, set: usize, order: &[usize]) -> bool {
        let TestSet { launch, test, .. } = &self.baseline.sets[set];
        if !self.may_wait || self.mutant.runs_every_test || test.is_some() {
            return false;
        }
        let singles = self.baseline.singles_in(*launch, self.on.site);
        (1..=self.baseline.tests_apart(*launch) / BATCH_TESTS_MIN).contains(&singles.len())
            && singles.iter().all(|single| order.contains(single))
    }

    /// Runs every test on a mutant that is already detected, and goes on past crashes and hangs.
    fn add_other_failures(
        &self,
        judgement: &mut Judgement,
        singles: &[usize],
        wholes: &[usize],
    ) -> Result<()> {
        let sets = &self.baseline.sets;
        for &whole in wholes {
            let mut tried = vec![(whole, self.try_with(whole, TimeLimit::Brief, Purpose::Names)?)];
            if !matches!(tried[0].1.outcome, Outcome::Passed | Outcome::Failed) {
                let inside = |single: &&usize| sets[**single].launch == sets[whole].launch;
                for &single in singles.iter().filter(inside) {
                    tried.push((single, self.try_with(single, TimeLimit::Brief, Purpose::Names)?));
                }
            }
            let has_singles = tried[1..].iter().any(|(_, single)| single.kill().is_some());
            for (set, tried) in &tried {
                let mut failed = match tried.kill().is_none() || (has_singles && *set == whole) {
                    true => tried.transcript.failed(),
                    false => self.baseline.blamed(*set, tried),
                };
                failed.retain(|test| !self.flaky.contains(test));
                if !failed.is_empty() && tried.outcome == Outcome::Failed {
                    judgement.verdict = Verdict::Caught;
                }
                judgement.failed.extend(failed);
            }
        }
        Ok(())
    }
}
