//! Repeats kills, to find out which of the killing tests are flaky or disturb one another.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;

use super::baseline::Baseline;
use super::pool;
use super::trial::{Outcome, Purpose, Worker};
use crate::build::switch::{On, Switch};

/// Each kill is repeated once, and more often if its test has fewer kills than this.
const REPEATS_MIN: usize = 4;

/// A test that takes longer than this has each kill repeated just once.
const QUICK_TIME: Duration = Duration::from_millis(100);

/// How often a program that has killed is run with no mutant on, if there is time.
const UNMUTATED_RUNS_MAX: usize = 24;

/// A kill: the mutant, its set, and the tests that failed.
pub struct Kill<'a> {
    pub on: On,
    pub set: usize,
    pub tests: &'a BTreeSet<String>,
}

/// Returns the tests that did not fail again, or that failed with no mutant on. Runs of whole
/// programs may take `spare_time` in all.
pub fn find_flaky(
    baseline: &Baseline,
    workers: &mut [Worker],
    kills: &[Kill<'_>],
    known: &BTreeSet<String>,
    spare_time: Duration,
) -> Result<BTreeSet<String>> {
    let purpose = Purpose::Verdict { flaky: known };
    let run_unmutated = |worker: &Worker, set| {
        let tried = worker.run(baseline.trial(set, Switch::Off, purpose))?;
        let has_passed = tried.outcome == Outcome::Passed;
        anyhow::Ok(if has_passed { BTreeSet::new() } else { baseline.blamed(set, &tried) })
    };

    // One worker repeats all the kills of a test, so that the test never runs beside itself.
    let mut by_set = BTreeMap::<_, Vec<_>>::new();
    kills.iter().for_each(|kill| by_set.entry(kill.set).or_default().push(kill));
    let mut groups = Vec::from_iter(by_set);
    let time_of = |set: usize| baseline.sets[set].time;
    groups.sort_by_key(|(set, kills)| std::cmp::Reverse(time_of(*set) * kills.len() as u32));
    let mut found = pool::map(workers, &groups, |worker, (set, kills)| {
        let repeats = if time_of(*set) < QUICK_TIME { REPEATS_MIN } else { 1 };
        let (mut found, unmutated) = (BTreeSet::new(), baseline.sets[*set].steps);
        for kill in kills.iter().cycle().take(kills.len().max(repeats)) {
            let switch = Switch::On { mutants: &[kill.on], unmutated, ignores_budget: true };
            let again = worker.run(baseline.trial(*set, switch, purpose))?;
            if again.kill().is_none() || baseline.blamed(*set, &again).is_subset(known) {
                found.extend(kill.tests.iter().cloned());
            }
        }
        found.extend(run_unmutated(worker, *set)?);
        Ok(found)
    })?;

    // These run in parallel, to reproduce the load under which the mutants were judged.
    let wholes = BTreeSet::from_iter(groups.iter().map(|(set, _)| baseline.whole_of(*set)));
    let round_time: Duration = wholes.iter().map(|&whole| time_of(whole)).sum();
    let rounds = (spare_time.div_duration_f64(round_time) as usize).min(UNMUTATED_RUNS_MAX);
    let runs = wholes.iter().flat_map(|&whole| std::iter::repeat_n(whole, rounds));
    found.extend(pool::map(workers, &Vec::from_iter(runs), |worker, &whole| {
        run_unmutated(worker, whole)
    })?);
    Ok(found.into_iter().flatten().collect())
}
