//! A field that saving forgets. It is in no view, so only what happens next gives it away.

use playproof::Game;
use serde::{Deserialize, Serialize};

use super::Version;

const COOLDOWN_SECONDS: f64 = 0.5;

/// What the player can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Key {
    /// Takes a step.
    Walk,
    /// Shoots, unless the gun is still cooling down.
    Fire,
}

/// What the checks see, and all that the broken game saves.
#[derive(Clone, Copy, Debug, Default, Serialize)]
pub struct Hud {
    /// The steps walked.
    pub x: u32,
    /// The shots fired.
    pub shots: u32,
}

/// A player whose gun cools down between shots.
pub struct Gunner {
    version: Version,
    hud: Hud,
    cooldown_seconds: f64,
}

impl Gunner {
    /// A player who may fire at once.
    pub fn new(version: Version) -> Self {
        Gunner { version, hud: Hud::default(), cooldown_seconds: 0.0 }
    }
}

impl Game for Gunner {
    type Input = Key;
    type View = Hud;

    fn input(&mut self, key: &Key) {
        match key {
            Key::Walk => self.hud.x += 1,
            Key::Fire if self.cooldown_seconds > 0.0 => {}
            Key::Fire => {
                (self.hud.shots, self.cooldown_seconds) = (self.hud.shots + 1, COOLDOWN_SECONDS)
            }
        }
    }

    fn tick(&mut self, seconds: f64) {
        self.cooldown_seconds -= seconds;
    }

    fn view(&mut self) -> Hud {
        self.hud
    }

    fn save_and_load(&mut self) {
        let fresh = Gunner::new(self.version);
        *self = match self.version {
            Version::Broken => Gunner { hud: self.hud, ..fresh },
            Version::Fixed => {
                Gunner { hud: self.hud, cooldown_seconds: self.cooldown_seconds, ..fresh }
            }
        };
    }
}
