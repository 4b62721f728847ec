//! A timer that is paused on the frame in which it finishes, and then fires for ever.

use playproof::Game;
use serde::{Deserialize, Serialize};

use super::Version;

/// How often an enemy appears.
const PERIOD_SECONDS: f64 = 0.25;

/// What the player can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Key {
    /// Has nothing to do with the timer.
    Jump,
    /// Pauses the game, or resumes it.
    Pause,
}

/// What the checks see.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Arena {
    /// The enemies that have appeared.
    pub enemies: u32,
    /// Whether the game is paused.
    pub is_paused: bool,
}

/// Adds an enemy in each frame in which its timer has just finished.
pub struct Spawner {
    version: Version,
    arena: Arena,
    elapsed_seconds: f64,
    just_finished: bool,
}

impl Spawner {
    /// An empty arena.
    pub fn new(version: Version) -> Self {
        Spawner { version, arena: Arena::default(), elapsed_seconds: 0.0, just_finished: false }
    }

    fn tick_timer(&mut self, seconds: f64) {
        if self.arena.is_paused {
            if self.version == Version::Fixed {
                self.just_finished = false;
            }
            return;
        }
        self.elapsed_seconds += seconds;
        self.just_finished = self.elapsed_seconds >= PERIOD_SECONDS;
        self.elapsed_seconds %= PERIOD_SECONDS;
    }
}

impl Game for Spawner {
    type Input = Key;
    type View = Arena;

    fn input(&mut self, key: &Key) {
        self.arena.is_paused ^= *key == Key::Pause;
    }

    fn tick(&mut self, seconds: f64) {
        self.tick_timer(seconds);
        self.arena.enemies += u32::from(self.just_finished);
    }

    fn view(&mut self) -> Arena {
        self.arena
    }
}
