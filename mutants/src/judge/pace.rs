//! Decides, from the time that mutants have taken so far, which test programs are worth rebuilding
//! with optimisation.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Mutex;
use std::time::Duration;

use crate::build::shim::{Launch, Optimised};

/// The share of its run time that optimising is assumed to save.
const SAVING: f64 = 0.6;

/// What starting a test costs, however fast its code is.
const START_TIME: Duration = Duration::from_millis(2);

/// An optimised build is assumed to take as long as this many unoptimised, or incremental, builds.
const BUILD_FACTOR: u32 = 4;
const INCREMENTAL_BUILD_FACTOR: u32 = 12;

/// What any further build costs, in starting cargo and running the unmutated tests again.
const BUILD_TIME_MIN: Duration = Duration::from_secs(2);

/// Fewer mutants than this say too little about the rest.
pub const SAMPLE: usize = 16;

pub struct Pace {
    mutants: usize,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    begun: usize,
    /// The unoptimised programs, by crate name.
    costs: BTreeMap<String, Cost>,
    slow: BTreeSet<String>,
}

struct Cost {
    build_time: Duration,
    spent: Duration,
}

impl Pace {
    pub fn new(mutants: usize, launches: &[Launch], optimised: &Optimised) -> Self {
        let factor =
            if optimised.packages.is_empty() { INCREMENTAL_BUILD_FACTOR } else { BUILD_FACTOR };
        let open = |launch: &Launch| {
            let cost =
                Cost { build_time: launch.plain_build_time? * factor, spent: Duration::ZERO };
            Some((launch.crate_name(), cost)).filter(|(name, _)| !optimised.tests.contains(name))
        };
        let costs = launches.iter().filter_map(open).collect();
        Pace { mutants, state: Mutex::new(State { costs, ..State::default() }) }
    }

    fn state(&self) -> std::sync::MutexGuard<'_, State> {
        self.state.lock().expect("no worker panics while it holds the state")
    }

    /// Adds a trial's time to its program's total.
    pub fn charge(&self, launch: &Launch, time: Duration) {
        if let Some(cost) = self.state().costs.get_mut(&launch.crate_name()) {
            cost.spent += time.saturating_sub(START_TIME);
        }
    }

    /// Called before each mutant. Returns whether to judge it with this build.
    pub fn goes_on(&self) -> bool {
        let mut state = self.state();
        state.begun += 1;
        if state.slow.is_empty() {
            let share = SAVING * self.mutants.saturating_sub(state.begun) as f64
                / state.begun.max(SAMPLE) as f64;
            // One slow mutant may be an outlier, so a program must already have used a quarter of
            // the time that optimising it would take.
            let gain = |Cost { build_time, spent }: &Cost| {
                spent.mul_f64(share).checked_sub(*build_time).filter(|_| *spent > *build_time / 4)
            };
            let gains =
                state.costs.iter().filter_map(|(name, cost)| Some((name.clone(), gain(cost)?)));
            let (slow, gains): (BTreeSet<_>, Vec<_>) = gains.unzip();
            if gains.into_iter().sum::<Duration>() > BUILD_TIME_MIN {
                state.slow = slow;
            }
        }
        state.slow.is_empty()
    }

    /// The programs that made [`Self::goes_on`] return `false`.
    pub fn slow_programs(&self) -> BTreeSet<String> {
        self.state().slow.clone()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn launch(name: &str, build_seconds: u64) -> Launch {
        let (program, plain_build_time) =
            (format!("{name}-0123").into(), Some(Duration::from_secs(build_seconds)));
        Launch { program, plain_build_time, ..Launch::default() }
    }

    /// Each mutant costs 50 ms in each program.
    fn slow_after(mutants: usize, optimised: &Optimised) -> Vec<String> {
        let launches = [launch("small", 1), launch("huge", 100)];
        let pace = Pace::new(mutants, &launches, optimised);
        for _ in (0..mutants).take_while(|_| pace.goes_on()) {
            launches.iter().for_each(|launch| pace.charge(launch, Duration::from_millis(50)));
        }
        Vec::from_iter(pace.slow_programs())
    }

    #[test]
    fn a_program_is_optimised_once_and_only_if_the_mutants_left_pay_for_it() {
        let mut optimised = Optimised { packages: ["game".into()].into(), tests: [].into() };
        assert_eq!(slow_after(100, &optimised), [""; 0]);
        assert_eq!(slow_after(1000, &optimised), ["small"]);
        optimised.tests.insert("small".into());
        assert_eq!(slow_after(1000, &optimised), [""; 0]);
    }
}
