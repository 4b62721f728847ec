//! Orders the tests for a mutant by expected time per kill, lowest first.

use std::collections::HashMap;
use std::sync::{Mutex, MutexGuard};
use std::time::Duration;

use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};

use super::baseline::{Baseline, TestSet};

/// The share of a program's time that may be spent on its single tests before it is run whole. It
/// is small because a survivor must pass the whole program anyway.
const SINGLES_SHARE: f64 = 0.25;

/// How often each test set has been tried on, and has killed, the mutants of each file.
#[derive(Default)]
pub struct KillRates(Mutex<HashMap<(usize, Utf8PathBuf), Tally>>);

#[derive(Clone, Copy, Default)]
struct Tally {
    tries: u32,
    kills: u32,
}

impl KillRates {
    fn tallies(&self) -> MutexGuard<'_, HashMap<(usize, Utf8PathBuf), Tally>> {
        self.0.lock().expect("no worker panics while it holds the record")
    }

    pub fn note(&self, set: usize, file: &Utf8Path, has_killed: bool) {
        let mut tallies = self.tallies();
        let tally = tallies.entry((set, file.to_owned())).or_default();
        tally.tries += 1;
        tally.kills += u32::from(has_killed);
    }

    /// The single tests that are worth trying on a mutant of this file, and all the whole programs.
    pub fn order(
        &self,
        baseline: &Baseline,
        file: &Utf8Path,
        mut singles: Vec<usize>,
        mut wholes: Vec<usize>,
    ) -> Vec<usize> {
        let (sets, tallies) = (&baseline.sets, self.tallies());
        let time_per_kill = |&set: &usize| {
            let Tally { tries, kills } =
                tallies.get(&(set, file.to_owned())).copied().unwrap_or_default();
            sets[set].time * (tries + 2) / (kills + 1)
        };
        singles.sort_by_cached_key(time_per_kill);
        let whole_times = wholes.iter().map(|&whole| (sets[whole].launch, sets[whole].time));
        let whole_times: HashMap<usize, Duration> = whole_times.collect();
        let mut spent: HashMap<usize, Duration> = HashMap::new();
        singles.retain(|single| {
            let TestSet { launch, time, .. } = &sets[*single];
            let (whole_time, spent) = (
                whole_times.get(launch).copied().unwrap_or_default(),
                spent.entry(*launch).or_default(),
            );
            // The first is always kept, since a hang is cheapest to find in a single test.
            let pays = spent.is_zero()
                || (time_per_kill(single) < whole_time
                    && *spent < whole_time.mul_f64(SINGLES_SHARE));
            *spent += if pays { *time } else { Duration::ZERO };
            pays
        });
        // A program none of whose tests is run alone is ordered among the single tests.
        let alone = wholes.extract_if(.., |whole| {
            !singles.iter().any(|&single| sets[single].launch == sets[*whole].launch)
        });
        let alone: Vec<_> = alone.collect();
        singles.extend(alone);
        singles.sort_by_cached_key(time_per_kill);
        wholes.sort_by_cached_key(time_per_kill);
        [singles, wholes].concat()
    }
}
