//! Hash order that breaks a tie, so that one seed gives two games.

use std::collections::HashSet;

use playproof::Game;
use serde::Serialize;

use super::Version;

/// Eight enemies in a ring, all as near as each other, and a turret that fires once it is armed.
pub struct Turret {
    version: Version,
    enemies: HashSet<u8>,
    is_armed: bool,
    last_hit: Option<u8>,
}

/// What the checks see.
#[derive(Clone, Copy, Debug, Serialize)]
pub struct Battle {
    /// The enemies that are left.
    pub enemies: usize,
    /// The one that was hit last.
    pub last_hit: Option<u8>,
}

impl Turret {
    /// A turret that is not yet armed.
    pub fn new(version: Version) -> Self {
        Turret { version, enemies: (0..8).collect(), is_armed: false, last_hit: None }
    }
}

impl Game for Turret {
    /// Arms the turret, or disarms it.
    type Input = bool;
    type View = Battle;

    fn input(&mut self, is_armed: &bool) {
        self.is_armed = *is_armed;
    }

    fn tick(&mut self, _seconds: f64) {
        let nearest = match self.version {
            Version::Broken => self.enemies.iter().next(),
            Version::Fixed => self.enemies.iter().min(),
        };
        if let Some(&enemy) = nearest.filter(|_| self.is_armed) {
            self.last_hit = self.enemies.take(&enemy);
        }
    }

    fn view(&mut self) -> Battle {
        Battle { enemies: self.enemies.len(), last_hit: self.last_hit }
    }
}
