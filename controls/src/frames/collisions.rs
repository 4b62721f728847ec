//! Things that pass through what should stop them.

use std::ops::RangeInclusive;

use super::{Version, runs_by_itself};

/// Where the bullet's wall is.
pub const WALL: RangeInclusive<f64> = 10.1..=10.6;

/// A bullet flying at a thin wall, 20 a second. The view is its position.
pub struct Bullet {
    version: Version,
    x: f64,
}

impl Bullet {
    /// Fired from 0.
    pub fn new(version: Version) -> Self {
        Bullet { version, x: 0.0 }
    }

    fn step(&mut self, seconds: f64) {
        let to = self.x + 20.0 * seconds;
        let has_hit = match self.version {
            // It tests where the frame ends, not the way there.
            Version::Broken => WALL.contains(&self.x) || WALL.contains(&to),
            Version::Fixed => self.x <= *WALL.end() && to >= *WALL.start(),
        };
        self.x = if has_hit { *WALL.start() } else { to };
    }
}
runs_by_itself!(Bullet, x: f64);

/// An item resting on a floor that is 1 thick. The view is its height above the floor.
pub struct Item {
    version: Version,
    y: f64,
    speed: f64,
}

impl Item {
    /// At rest.
    pub fn new(version: Version) -> Self {
        Item { version, y: 0.0, speed: 0.0 }
    }

    fn step(&mut self, seconds: f64) {
        let was_above = self.y >= 0.0;
        self.speed -= 10.0 * seconds;
        self.y += self.speed * seconds;
        let is_held = match self.version {
            // It sinks a little every frame and is pushed back, unless it sinks right through.
            Version::Broken => (-1.0..0.0).contains(&self.y),
            Version::Fixed => was_above && self.y < 0.0,
        };
        if is_held {
            (self.y, self.speed) = (0.0, 0.0);
        }
    }
}
runs_by_itself!(Item, y: f64);
