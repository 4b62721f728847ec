//! Smoothing and stepping that go wrong on frames that are long, short or empty.

use super::{Version, runs_by_itself};

/// Where both cameras are going, from 0.
pub const TARGET: f64 = 100.0;

/// The share of the way that is covered in `seconds`, whatever frames they are cut into.
fn eased(rate: f64, seconds: f64) -> f64 {
    1.0 - (-rate * seconds).exp()
}

/// A camera that eases towards its target by a share each frame. The view is its position.
pub struct PerFrameCamera {
    version: Version,
    x: f64,
}

impl PerFrameCamera {
    /// At 0.
    pub fn new(version: Version) -> Self {
        PerFrameCamera { version, x: 0.0 }
    }

    fn step(&mut self, seconds: f64) {
        let share = match self.version {
            // It always gets there, but sooner the more frames there are.
            Version::Broken => 0.1,
            Version::Fixed => eased(6.3, seconds),
        };
        self.x += (TARGET - self.x) * share;
    }
}
runs_by_itself!(PerFrameCamera, x: f64);

/// A camera that eases by a share in proportion to the frame. The view is its position.
pub struct LerpCamera {
    version: Version,
    x: f64,
}

impl LerpCamera {
    /// At 0.
    pub fn new(version: Version) -> Self {
        LerpCamera { version, x: 0.0 }
    }

    fn step(&mut self, seconds: f64) {
        let share = match self.version {
            // It overshoots once a frame is over 0.2 s.
            Version::Broken => 5.0 * seconds,
            Version::Fixed => eased(5.0, seconds),
        };
        self.x += (TARGET - self.x) * share;
    }
}
runs_by_itself!(LerpCamera, x: f64);

/// A speedometer that averages the distance moved over the time taken. The view is its reading.
pub struct Speedometer {
    version: Version,
    reading: f64,
}

impl Speedometer {
    /// At 0.
    pub fn new(version: Version) -> Self {
        Speedometer { version, reading: 0.0 }
    }

    fn step(&mut self, seconds: f64) {
        let moved = 3.0 * seconds;
        // 0 / 0 is NaN, and an average never recovers from one.
        if self.version == Version::Broken || seconds > 0.0 {
            self.reading = (self.reading + moved / seconds) / 2.0;
        }
    }
}
runs_by_itself!(Speedometer, reading: f64);

/// A walker whose moves under 0.01 are ignored as jitter. The view is how far it has come.
pub struct Creeper {
    version: Version,
    x: f64,
    pending: f64,
}

impl Creeper {
    /// At 0.
    pub fn new(version: Version) -> Self {
        Creeper { version, x: 0.0, pending: 0.0 }
    }

    fn step(&mut self, seconds: f64) {
        match self.version {
            // On a fast computer every move is that small.
            Version::Broken => self.pending = 2.2 * seconds,
            Version::Fixed => self.pending += 2.2 * seconds,
        }
        if self.pending >= 0.01 {
            self.x += std::mem::take(&mut self.pending);
        }
    }
}
runs_by_itself!(Creeper, x: f64);
