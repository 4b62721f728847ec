//! A deep bug: spikes at the far end of a level take a hero's health below zero.

use std::sync::Arc;

use playproof::Game;
use serde::Serialize;

use super::Version;
use super::level::{Level, Move, Tile};

const SPIKE_DAMAGE: i32 = 150;

/// What the checks see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Hero {
    /// The column.
    pub x: usize,
    /// The row.
    pub y: usize,
    /// Whether the door will open.
    pub has_key: bool,
    /// From 100, and never below 0.
    pub health: i32,
}

/// A hero in a level.
#[derive(Clone, Debug)]
pub struct Dungeon {
    version: Version,
    level: Arc<Level>,
    hero: Hero,
}

impl Dungeon {
    /// A hero at the level's entrance.
    pub fn new(version: Version, level: &Arc<Level>) -> Self {
        let (x, y) = level.entrance();
        Dungeon {
            version,
            level: Arc::clone(level),
            hero: Hero { x, y, has_key: false, health: 100 },
        }
    }
}

impl Game for Dungeon {
    type Input = Move;
    type View = Hero;

    fn input(&mut self, step: &Move) {
        let hero = &mut self.hero;
        let Some(mut to) = self.level.beyond((hero.x, hero.y), *step) else { return };
        match self.level.tile(to) {
            Tile::Door if !hero.has_key => return,
            Tile::Key => hero.has_key = true,
            Tile::Pit => to = self.level.entrance(),
            Tile::Spikes if self.version == Version::Broken => hero.health -= SPIKE_DAMAGE,
            Tile::Spikes => hero.health = (hero.health - SPIKE_DAMAGE).max(0),
            Tile::Floor | Tile::Door => {}
        }
        (hero.x, hero.y) = to;
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Hero {
        self.hero
    }
}
