//! Timers and clocks that lose time.

use playproof::Start;

use super::{Version, runs_by_itself};

/// A gun that fires ten times a second. The view is the number of shots.
pub struct Gun {
    version: Version,
    cooled_seconds: f64,
    shots: u32,
}

impl Gun {
    /// With the trigger held.
    pub fn new(version: Version) -> Self {
        Gun { version, cooled_seconds: 0.0, shots: 0 }
    }

    fn step(&mut self, seconds: f64) {
        self.cooled_seconds += seconds;
        while self.cooled_seconds >= 0.1 {
            self.shots += 1;
            match self.version {
                // The remainder should count towards the next shot.
                Version::Broken => self.cooled_seconds = 0.0,
                Version::Fixed => self.cooled_seconds -= 0.1,
            }
        }
    }
}
runs_by_itself!(Gun, shots: u32);

/// A round that lasts 300 s. The view is the milliseconds left.
pub struct Round {
    version: Version,
    left_ms: f64,
}

impl Round {
    /// With all its time left.
    pub fn new(version: Version) -> Self {
        Round { version, left_ms: 300_000.0 }
    }

    fn step(&mut self, seconds: f64) {
        self.left_ms -= match self.version {
            // Wrong at 60 fps too, where 16.67 ms count as 16.
            Version::Broken => (seconds * 1000.0).trunc(),
            Version::Fixed => seconds * 1000.0,
        };
    }
}
runs_by_itself!(Round, left_ms: f64);

/// A mine that pays a coin whenever its repeating timer of 0.25 s finishes. The view is the coins.
pub struct Mine {
    version: Version,
    elapsed_seconds: f64,
    coins: u32,
}

impl Mine {
    /// With no coins.
    pub fn new(version: Version) -> Self {
        Mine { version, elapsed_seconds: 0.0, coins: 0 }
    }

    fn step(&mut self, seconds: f64) {
        self.elapsed_seconds += seconds;
        let times_finished = (self.elapsed_seconds / 0.25) as u32;
        self.elapsed_seconds %= 0.25;
        self.coins += match self.version {
            // It asks whether the timer has just finished, not how often.
            Version::Broken => u32::from(times_finished > 0),
            Version::Fixed => times_finished,
        };
    }
}
runs_by_itself!(Mine, coins: u32);

/// A stopwatch that reads the program's clock. The view is the seconds since it was started.
pub struct Stopwatch {
    version: Version,
    started: f64,
    now: f64,
    shown: f64,
}

impl Stopwatch {
    /// Started when the program's clock is as old as `start` says.
    pub fn new(version: Version, start: &Start) -> Self {
        let now = start.clock_seconds();
        Stopwatch { version, started: now, now, shown: 0.0 }
    }

    fn step(&mut self, seconds: f64) {
        self.now = match self.version {
            // After a day an f32 counts in steps of 8 ms; after a week a frame rounds to nothing.
            Version::Broken => f64::from(self.now as f32 + seconds as f32),
            Version::Fixed => self.now + seconds,
        };
        self.shown = self.now - self.started;
    }
}
runs_by_itself!(Stopwatch, shown: f64);
