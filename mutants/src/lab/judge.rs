//! Judges one woven mutant.

use std::collections::{BTreeSet, HashMap};
use std::sync::Mutex;
use std::time::Duration;

use anyhow::Result;
use playproof_reports::mutant::Verdict;

use super::Judgement;
use super::baseline::{Baseline, Witness};
use super::pace::Pace;
use super::trial::{Desk, Purpose, Trial, Tried};
use crate::mutant::Mutant;
use crate::switch::{On, Switch};

/// The share of a program's time that may go on its tests one by one, before it is run whole.
/// A survivor must be run whole anyway.
const SINGLES_SHARE: f64 = 0.25;

/// A mutant waits for a crowd only if at most one in this many of a program's tests reach it.
const CROWD_TESTS_MIN: usize = 8;

/// How each witness has fared against the mutants of each file.
#[derive(Default)]
pub struct Record(Mutex<HashMap<(usize, String), Tally>>);

#[derive(Clone, Copy, Default)]
struct Tally {
    tries: u32,
    kills: u32,
}

pub struct Case<'a> {
    pub desk: &'a Desk,
    pub baseline: &'a Baseline,
    pub record: &'a Record,
    pub pace: &'a Pace,
    pub mutant: &'a Mutant,
    pub on: On,
    /// Whether whole programs may be left to a crowd.
    pub may_wait: bool,
}

/// A judgement, and the witness that it rests on.
#[derive(Clone)]
pub struct Ruling {
    pub judgement: Judgement,
    pub killer: Option<usize>,
    /// The whole programs that a survivor has yet to pass.
    pub unconfirmed: Vec<usize>,
}

impl Ruling {
    pub fn new(judgement: Judgement, killer: Option<usize>) -> Self {
        Ruling { judgement, killer, unconfirmed: Vec::new() }
    }
}

impl Case<'_> {
    /// `None` if only a real build can tell.
    pub fn judge(&self) -> Result<Option<Ruling>> {
        let (singles, wholes) = self.baseline.reaching(self.on.site);
        let mut ruling = match self.mutant.runs_every_test {
            true => self.count_failures(&singles, &wholes)?,
            false => self.find_a_failure(&singles, &wholes)?,
        };
        if let Some(Ruling { judgement, killer: None, .. }) = &mut ruling {
            let witnesses = &self.baseline.witnesses;
            let undivided = wholes.iter().filter(|&&whole| {
                singles.iter().all(|&single| witnesses[single].launch != witnesses[whole].launch)
            });
            judgement.reached_by = Some(
                singles
                    .iter()
                    .chain(undivided)
                    .map(|&witness| self.baseline.name(witness))
                    .collect(),
            );
        }
        Ok(ruling)
    }

    fn find_a_failure(&self, singles: &[usize], wholes: &[usize]) -> Result<Option<Ruling>> {
        let order = self.order(singles.to_vec(), wholes.to_vec());
        let (unconfirmed, order): (Vec<_>, Vec<_>) =
            order.iter().partition(|&&witness| self.can_wait(witness, &order));
        let judgement = Judgement::woven(Verdict::Survived);
        self.try_in_turn(&order, Ruling { judgement, killer: None, unconfirmed })
    }

    /// The ruling of the first witness that fails, or else `survival`.
    pub fn try_in_turn(&self, witnesses: &[usize], survival: Ruling) -> Result<Option<Ruling>> {
        for &witness in witnesses {
            let tried = self.try_with(witness, Purpose::Verdict { flaky: &self.baseline.flaky })?;
            self.note(witness, &tried);
            if self.is_in_doubt(witness, &tried)? {
                return Ok(None);
            }
            if !tried.has_passed() {
                let judgement = Judgement {
                    failed: self.failures(witness, &tried),
                    ..Judgement::woven(tried.verdict)
                };
                return Ok(Some(Ruling::new(judgement, Some(witness))));
            }
        }
        Ok(Some(survival))
    }

    /// Whether this is a whole program, of whose tests few reach the mutant and are all tried alone.
    fn can_wait(&self, witness: usize, order: &[usize]) -> bool {
        let Witness { launch, test, .. } = &self.baseline.witnesses[witness];
        if !self.may_wait || test.is_some() {
            return false;
        }
        let singles = self.baseline.singles_in(*launch, self.on.site);
        (1..=self.baseline.tests_apart(*launch) / CROWD_TESTS_MIN).contains(&singles.len())
            && singles.iter().all(|single| order.contains(single))
    }

    /// The likeliest kill for the time comes first.
    fn order(&self, mut singles: Vec<usize>, mut wholes: Vec<usize>) -> Vec<usize> {
        let witnesses = &self.baseline.witnesses;
        let record = self.record.0.lock().expect("no worker panics while it reads the record");
        let time_per_kill = |&witness: &usize| {
            let Tally { tries, kills } = record
                .get(&(witness, self.mutant.source.path.to_string()))
                .copied()
                .unwrap_or_default();
            witnesses[witness].time * (tries + 2) / (kills + 1)
        };
        singles.sort_by_cached_key(time_per_kill);
        let whole_times =
            wholes.iter().map(|&whole| (witnesses[whole].launch, witnesses[whole].time));
        let whole_times: HashMap<usize, Duration> = whole_times.collect();
        let mut spent: HashMap<usize, Duration> = HashMap::new();
        singles.retain(|single| {
            let Witness { launch, time, .. } = &witnesses[*single];
            let (whole_time, spent) = (
                whole_times.get(launch).copied().unwrap_or_default(),
                spent.entry(*launch).or_default(),
            );
            // The first always goes, since a hang costs it the least.
            let pays = spent.is_zero()
                || (time_per_kill(single) < whole_time
                    && *spent < whole_time.mul_f64(SINGLES_SHARE));
            *spent += if pays { *time } else { Duration::ZERO };
            pays
        });
        // A program with no singles to go first takes its turn among them.
        let alone = wholes.extract_if(.., |whole| {
            !singles.iter().any(|&single| witnesses[single].launch == witnesses[*whole].launch)
        });
        let alone: Vec<_> = alone.collect();
        singles.extend(alone);
        singles.sort_by_cached_key(time_per_kill);
        wholes.sort_by_cached_key(time_per_kill);
        [singles, wholes].concat()
    }

    fn note(&self, witness: usize, tried: &Tried) {
        let mut record = self.record.0.lock().expect("no worker panics while it writes the record");
        let tally = record.entry((witness, self.mutant.source.path.to_string())).or_default();
        tally.tries += 1;
        tally.kills += u32::from(!tried.has_passed());
    }

    /// Runs every test, and goes on past failures, crashes and hangs.
    fn count_failures(&self, singles: &[usize], wholes: &[usize]) -> Result<Option<Ruling>> {
        let witnesses = &self.baseline.witnesses;
        let (mut judgement, mut killer) = (Judgement::woven(Verdict::Survived), None);
        for &whole in wholes {
            let mut tried = vec![(whole, self.try_with(whole, Purpose::Names)?)];
            if matches!(tried[0].1.verdict, Verdict::Crashed | Verdict::Hung) {
                for &single in singles
                    .iter()
                    .filter(|&&single| witnesses[single].launch == witnesses[whole].launch)
                {
                    tried.push((single, self.try_with(single, Purpose::Names)?));
                }
            }
            let has_singles = tried[1..].iter().any(|(_, single)| !single.has_passed());
            for (witness, tried) in tried.iter().filter(|(_, tried)| !tried.has_passed()) {
                if self.is_in_doubt(*witness, tried)? {
                    return Ok(None);
                }
                let failed = if has_singles && *witness == whole {
                    tried.transcript.failed()
                } else {
                    self.failures(*witness, tried)
                };
                let failed = &failed - &self.baseline.flaky;
                if !failed.is_empty() && judgement.verdict != Verdict::Caught {
                    (judgement.verdict, killer) = (tried.verdict, Some(*witness));
                }
                judgement.failed.extend(failed);
            }
        }
        Ok(Some(Ruling::new(judgement, killer)))
    }

    fn failures(&self, witness: usize, tried: &Tried) -> BTreeSet<String> {
        let failed = tried.transcript.failed();
        if failed.is_empty() { [self.baseline.name(witness)].into() } else { failed }
    }

    /// Woven frames are larger than real ones, so a crash that more stack cures proves nothing.
    fn is_in_doubt(&self, witness: usize, tried: &Tried) -> Result<bool> {
        Ok(tried.log.is_in_doubt
            || (tried.verdict == Verdict::Crashed
                && self.try_with(witness, Purpose::RoomyStack)?.has_passed()))
    }

    fn try_with(&self, witness: usize, purpose: Purpose<'_>) -> Result<Tried> {
        let witness = &self.baseline.witnesses[witness];
        let switch = Switch::On { mutants: &[self.on], unmutated: witness.steps };
        let launch = &self.baseline.launches[witness.launch];
        let tried =
            self.desk.run(Trial { launch, test: witness.test.as_deref(), switch, purpose })?;
        // No optimisation shortens a wait for the clock.
        if self.desk.limits.time.is_none_or(|limit| tried.time < limit) {
            self.pace.charge(launch, tried.time);
        }
        Ok(tried)
    }
}
