//! Confirms many survivors in one run of a whole program.
//!
//! A mutant that passes every test that reaches it can still fail another test through shared
//! state, so it must pass the whole program too. One run for each mutant would be slow, so mutants
//! that share no test are switched on together, as a batch. Two mutants could mask each other, so
//! each runs in two batches that have no other member in common. If any batch fails, every mutant
//! is judged alone.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;

use super::baseline::Baseline;
use super::pool;
use super::trial::{Purpose, Trial, Worker};
use crate::build::runtime::MUTANTS_ON_MAX;
use crate::build::switch::{On, Switch};

/// Batches must need at most this share of the runs that single mutants would.
const RUNS_SHARE_MAX: f64 = 0.7;

/// `waiting` pairs each mutant with the whole programs that it has yet to pass. Returns the
/// programs in which every batch passed.
pub fn confirm(
    baseline: &Baseline,
    workers: &mut [Worker],
    waiting: &[(On, &[usize])],
) -> Result<BTreeSet<usize>> {
    let mut by_program = BTreeMap::<usize, Vec<On>>::new();
    for &(on, wholes) in waiting {
        wholes.iter().for_each(|&whole| by_program.entry(whole).or_default().push(on));
    }
    let mut passed = BTreeSet::new();
    for (whole, mutants) in by_program {
        let set = &baseline.sets[whole];
        let tests_of = |on: &On| baseline.singles_in(set.launch, on.site);
        let Some(batches) = batches(&Vec::from_iter(mutants.iter().map(tests_of))) else {
            continue;
        };
        let all_pass = AtomicBool::new(true);
        pool::map(workers, &batches, |worker, batch| {
            if all_pass.load(Ordering::Relaxed) {
                let on = Vec::from_iter(batch.iter().map(|&at| mutants[at]));
                let switch =
                    Switch::On { mutants: &on, unmutated: set.steps, ignores_budget: false };
                let purpose = Purpose::Verdict { flaky: &BTreeSet::new() };
                let stack = baseline.tight_stack(whole, worker);
                let tried =
                    worker.run(Trial { stack, ..baseline.trial(whole, switch, purpose) })?;
                // A mutant that exits the process with success would skip the other mutants' tests.
                let ran_all = baseline.tests_apart(set.launch) == tried.transcript.tests.len();
                let has_passed = tried.has_passed() && ran_all && !tried.log.is_in_doubt;
                all_pass.fetch_and(has_passed, Ordering::Relaxed);
            }
            Ok(())
        })?;
        passed.extend(all_pass.into_inner().then_some(whole));
    }
    Ok(passed)
}

/// Takes the tests that reach each mutant, and puts each mutant's index in two batches. `None` if
/// that saves too little.
fn batches(tests: &[Vec<usize>]) -> Option<Vec<Vec<usize>>> {
    let size_max = tests.len().isqrt().min(MUTANTS_ON_MAX);
    let mut needs =
        Vec::from_iter(tests.iter().map(|it| Vec::from_iter(it.iter().copied().map(Need::Test))));
    let mut batches = pack(&needs, size_max);
    for (number, batch) in batches.iter().enumerate() {
        batch.iter().for_each(|&at| needs[at].push(Need::FirstBatch(number)));
    }
    batches.extend(pack(&needs, MUTANTS_ON_MAX));
    (batches.len() as f64 <= tests.len() as f64 * RUNS_SHARE_MAX).then_some(batches)
}

/// What no two mutants of a batch may share.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Need {
    Test(usize),
    FirstBatch(usize),
}

/// Puts each index into the first batch that has room for it.
fn pack(needs: &[Vec<Need>], size_max: usize) -> Vec<Vec<usize>> {
    let mut batches: Vec<(Vec<usize>, HashSet<Need>)> = Vec::new();
    for (at, needs) in needs.iter().enumerate() {
        let place = batches.iter().position(|(members, taken)| {
            members.len() < size_max && !needs.iter().any(|need| taken.contains(need))
        });
        let (members, taken) = match place {
            Some(place) => &mut batches[place],
            None => batches.push_mut(Default::default()),
        };
        members.push(at);
        taken.extend(needs);
    }
    batches.into_iter().map(|(members, _)| members).collect()
}

#[cfg(test)]
mod tests {
    use proptest::collection::vec;
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn mutants_with_tests_of_their_own_need_few_runs_and_others_are_not_batched() {
        let apart = |count: usize| Vec::from_iter((0..count).map(|test| vec![test]));
        assert_eq!(batches(&apart(100)).unwrap().len(), 20);
        assert_eq!(batches(&apart(4)), None);
        assert_eq!(batches(&vec![vec![7]; 100]), None);
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn each_goes_twice_and_companions_share_no_test_and_meet_once(
            tests in vec(vec(0..200usize, 1..3), 30..60)
        ) {
            let batches = batches(&tests).unwrap();
            let (mut turns, mut met) = (vec![0; tests.len()], HashSet::new());
            for batch in batches {
                for (place, &one) in batch.iter().enumerate() {
                    turns[one] += 1;
                    for &other in &batch[..place] {
                        prop_assert!(met.insert((one, other)));
                        prop_assert!(tests[one].iter().all(|test| !tests[other].contains(test)));
                    }
                }
            }
            prop_assert!(turns.iter().all(|&turns| turns == 2));
        }
    }
}
