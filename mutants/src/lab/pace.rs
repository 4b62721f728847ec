//! Decides, from the time that the first mutants take, whether an optimised build would pay.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};
use std::time::{Duration, Instant};

/// The share of the judging time that optimised code is taken to save.
const SAVING: f64 = 0.6;

/// The share of its programs' time that a mutant is expected to take: most die at once, and a few
/// survive and take all of it.
const EXPECTED_SHARE: f64 = 0.2;

/// Fewer mutants than this say too little about the rest.
const SAMPLE_MIN: usize = 16;

pub struct Pace {
    started: Instant,
    mutants: usize,
    begun: AtomicUsize,
    /// What the optimised build would cost. `None` if there is to be none.
    price: Option<Duration>,
    has_stopped: AtomicBool,
    excused_milliseconds: AtomicU64,
}

impl Pace {
    pub fn new(mutants: usize, price: Option<Duration>) -> Self {
        Pace {
            started: Instant::now(),
            mutants,
            begun: AtomicUsize::new(0),
            price,
            has_stopped: AtomicBool::new(false),
            excused_milliseconds: AtomicU64::new(0),
        }
    }

    /// Whether the gain is plain before any mutant has run, from the time that the tests would take
    /// if every mutant survived.
    pub fn foresees_gain(whole_runs: Duration, price: Option<Duration>) -> bool {
        price.is_some_and(|price| whole_runs.mul_f64(EXPECTED_SHARE * SAVING) > price)
    }

    /// Leaves out time spent waiting for the clock, which no optimisation shortens.
    pub fn excuse(&self, time: Duration) {
        self.excused_milliseconds.fetch_add(time.as_millis() as u64, Relaxed);
    }

    /// Called before each mutant. Returns whether to judge it with this build.
    pub fn goes_on(&self) -> bool {
        let excused = Duration::from_millis(self.excused_milliseconds.load(Relaxed));
        let (begun, spent) =
            (self.begun.fetch_add(1, Relaxed), self.started.elapsed().saturating_sub(excused));
        let saved =
            || spent.mul_f64(SAVING * self.mutants.saturating_sub(begun) as f64 / begun as f64);
        if begun >= SAMPLE_MIN
            && self.price.is_some_and(|price| spent > price / 8 && saved() > price)
        {
            self.has_stopped.store(true, Relaxed);
        }
        !self.has_stopped()
    }

    pub fn has_stopped(&self) -> bool {
        self.has_stopped.load(Relaxed)
    }
}
