//! Decides, from the time that the first mutants take, whether optimising more would pay.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::Duration;

/// The share of its time that optimised code is taken to save.
const SAVING: f64 = 0.6;

/// What starting a test costs, however fast its code is.
const START_TIME: Duration = Duration::from_millis(2);

/// The share of its programs' time that a mutant is expected to take: most die at once, and a few
/// survive and take all of it.
const EXPECTED_SHARE: f64 = 0.2;

/// Fewer mutants than this say too little about the rest.
const SAMPLE_MIN: usize = 16;

#[derive(Default)]
pub struct Pace {
    mutants: usize,
    workers: usize,
    /// What the optimised build would cost. `None` if there is to be none.
    price: Option<Duration>,
    begun: AtomicUsize,
    slow_microseconds: AtomicU64,
    has_stopped: AtomicBool,
}

impl Pace {
    pub fn new(mutants: usize, workers: usize, price: Option<Duration>) -> Self {
        Pace { mutants, workers, price, ..Pace::default() }
    }

    /// Whether the gain is plain before any mutant has run, from the time that the unoptimised
    /// tests would take if every mutant survived.
    pub fn foresees_gain(whole_runs: Duration, price: Option<Duration>) -> bool {
        price.is_some_and(|price| whole_runs.mul_f64(EXPECTED_SHARE * SAVING) > price)
    }

    /// Notes a run of unoptimised tests.
    pub fn charge(&self, time: Duration) {
        self.slow_microseconds
            .fetch_add(time.saturating_sub(START_TIME).as_micros() as u64, Relaxed);
    }

    /// Called before each mutant. Returns whether to judge it with this build.
    pub fn goes_on(&self) -> bool {
        let begun = self.begun.fetch_add(1, Relaxed);
        let spent =
            Duration::from_micros(self.slow_microseconds.load(Relaxed) / self.workers as u64);
        let saved =
            || spent.mul_f64(SAVING * self.mutants.saturating_sub(begun) as f64 / begun as f64);
        if begun >= SAMPLE_MIN
            && self.price.is_some_and(|price| spent > price / 4 && saved() > price)
        {
            self.has_stopped.store(true, Relaxed);
        }
        !self.has_stopped()
    }

    pub fn has_stopped(&self) -> bool {
        self.has_stopped.load(Relaxed)
    }
}
