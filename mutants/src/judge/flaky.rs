//! Tracks flaky tests: those that fail by chance, or because another test runs beside them.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use anyhow::Result;

/// How often, and for how long, such a test is run alone and unmutated to see how flaky it is.
const MEASURED_RUNS: std::ops::RangeInclusive<u32> = 3..=12;
const MEASURED_TIME: Duration = Duration::from_secs(10);

/// A kill is repeated until the chance of so many failures in a row is below this.
const FALSE_KILL_CHANCE: f64 = 1e-5;

/// A test that would need more runs than this kills nothing.
const CONFIRMING_RUNS_MAX: u32 = 30;

#[derive(Debug, Default)]
pub struct FlakyTests {
    names: BTreeSet<String>,
    alone: Mutex<BTreeMap<String, Tally>>,
}

/// A test's runs alone, with no mutant on.
#[derive(Clone, Copy, Debug, Default)]
struct Tally {
    runs: u32,
    failures: u32,
}

impl Tally {
    const EVEN: Tally = Tally { runs: 2, failures: 1 };

    fn runs_to_confirm(self) -> Option<u32> {
        // Laplace's rule of succession, so that a test with no failures yet has a chance above
        // zero.
        let chance = f64::from(self.failures + 1) / f64::from(self.runs + 2);
        let runs = FALSE_KILL_CHANCE.log(chance).ceil() as u32;
        (self.failures < self.runs && runs <= CONFIRMING_RUNS_MAX).then_some(runs)
    }
}

impl FlakyTests {
    pub fn names(&self) -> &BTreeSet<String> {
        &self.names
    }

    pub fn contains(&self, test: &str) -> bool {
        self.names.contains(test)
    }

    pub fn extend(&mut self, tests: impl IntoIterator<Item = String>) {
        self.names.extend(tests);
    }

    /// Adds tests that have both passed and failed alone, with no mutant on.
    pub fn extend_seen_alone(&mut self, tests: impl IntoIterator<Item = String>) {
        for test in tests {
            self.alone().entry(test.clone()).or_insert(Tally::EVEN);
            self.names.insert(test);
        }
    }

    fn alone(&self) -> MutexGuard<'_, BTreeMap<String, Tally>> {
        self.alone.lock().expect("no worker panics while it holds the tallies")
    }

    /// How many failures in a row make a kill by these tests, or `None` if none would.
    /// `run_unmutated` runs them alone, and returns those that fail.
    pub fn runs_to_confirm(
        &self,
        tests: &BTreeSet<String>,
        mut run_unmutated: impl FnMut() -> Result<BTreeSet<String>>,
    ) -> Result<Option<u32>> {
        let (mut alone, started) = (self.alone(), Instant::now());
        let is_new =
            |test: &&String| alone.get(*test).is_none_or(|it| it.runs < *MEASURED_RUNS.start());
        let new = Vec::from_iter(tests.iter().filter(is_new));
        let goes_on = |run: &u32| run < MEASURED_RUNS.start() || started.elapsed() < MEASURED_TIME;
        for _ in (0..*MEASURED_RUNS.end()).filter(|_| !new.is_empty()).take_while(goes_on) {
            let failed = run_unmutated()?;
            for &test in &new {
                let tally = alone.entry(test.clone()).or_default();
                tally.runs += 1;
                tally.failures += u32::from(failed.contains(test));
            }
        }
        drop(alone);
        Ok(self.runs_as_measured(tests))
    }

    /// As [`Self::runs_to_confirm`], but runs nothing. An unmeasured test is assumed to fail half
    /// the time.
    pub fn runs_as_measured(&self, tests: &BTreeSet<String>) -> Option<u32> {
        let alone = self.alone();
        let mut tallies = tests.iter().map(|test| alone.get(test).copied().unwrap_or(Tally::EVEN));
        let least = if tests.is_empty() { Tally::EVEN.runs_to_confirm()? } else { 1 };
        tallies.try_fold(least, |most, tally| Some(most.max(tally.runs_to_confirm()?)))
    }

    pub fn notices(&self) -> impl Iterator<Item = String> {
        self.names.iter().map(|test| {
            let what = match self.alone().get(test) {
                Some(tally) if tally.failures > 0 => {
                    "is flaky: it both passed and failed with no mutant on"
                }
                _ => "is flaky or disturbed by other tests: it both passed and failed on the same code",
            };
            format!("{test} {what}. It killed only where it failed many times in a row, alone.")
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn runs_for(fails: impl Fn(u32) -> bool) -> Option<u32> {
        let (tests, mut run) = (BTreeSet::from(["a".to_owned()]), 0);
        let unmutated = || {
            run += 1;
            Ok(if fails(run) { tests.clone() } else { BTreeSet::new() })
        };
        FlakyTests::default().runs_to_confirm(&tests, unmutated).unwrap()
    }

    #[test]
    fn the_flakier_a_test_the_more_often_it_must_fail_and_the_flakiest_kills_nothing() {
        assert_eq!(runs_for(|_| false), Some(5));
        assert_eq!(runs_for(|run| run % 2 == 0), Some(17));
        assert_eq!(runs_for(|run| run > 1), None);
    }
}
