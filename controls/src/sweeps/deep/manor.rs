//! A text adventure: the last of a chain of keys can be taken twice.

use playproof::{Dice, Game};
use serde::{Deserialize, Serialize};

use super::{DeepGame, Version};

/// A corridor of rooms. Each key opens the chest that holds the next.
const ROOMS: [&str; 10] =
    ["porch", "hall", "study", "pantry", "gallery", "chapel", "attic", "cellar", "crypt", "tower"];
const KEYS: [(&str, usize); 7] =
    [("tin", 3), ("iron", 9), ("brass", 1), ("bone", 8), ("glass", 0), ("jade", 6), ("gold", 2)];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Verb {
    Forward,
    Back,
    Search,
    Look,
    Drop,
}

/// A visitor, and a cat that roams.
#[derive(Clone, Serialize)]
pub struct Manor {
    moves: u32,
    room: &'static str,
    keys: Vec<&'static str>,
    cat: &'static str,
    said: String,
    #[serde(skip)]
    place: usize,
    #[serde(skip)]
    dice: Dice,
    #[serde(skip)]
    version: Version,
}

impl Manor {
    /// The key that a search could find next, and its room.
    fn next_key(&self) -> Option<(&'static str, usize)> {
        let again = KEYS.last().filter(|_| self.version == Version::Broken);
        KEYS.get(self.keys.len()).or(again).copied()
    }
}

impl Game for Manor {
    type Input = Verb;
    type View = Manor;

    fn input(&mut self, verb: &Verb) {
        match verb {
            Verb::Forward => self.place = (self.place + 1).min(ROOMS.len() - 1),
            Verb::Back => self.place = self.place.saturating_sub(1),
            Verb::Search => {
                self.keys.extend(self.next_key().filter(|it| it.1 == self.place).map(|it| it.0))
            }
            Verb::Look => {}
            // They are all on one ring.
            Verb::Drop => self.keys.clear(),
        }
        (self.moves, self.room) = (self.moves + 1, ROOMS[self.place]);
        self.cat = ROOMS[self.dice.below(ROOMS.len())];
        self.said =
            format!("{verb:?} in the {}. A cat mews somewhere in the {}.", self.room, self.cat);
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Manor {
        self.clone()
    }
}

impl DeepGame for Manor {
    const NAME: &str = "manor";
    const IS_TURN_BASED: bool = true;

    fn new(version: Version, seed: u64) -> Self {
        let (keys, said, dice) = (vec![], String::new(), Dice::new(seed));
        Manor { moves: 0, room: ROOMS[0], keys, cat: ROOMS[4], said, place: 0, dice, version }
    }

    fn inputs() -> Vec<Verb> {
        vec![Verb::Forward, Verb::Back, Verb::Search, Verb::Look, Verb::Drop]
    }

    fn holds(_: &Manor, now: &Manor) -> bool {
        now.keys.len() <= KEYS.len()
    }

    fn expert(&self) -> Option<Verb> {
        Some(match self.next_key().map_or(self.place, |it| it.1) {
            room if room > self.place => Verb::Forward,
            room if room < self.place => Verb::Back,
            _ => Verb::Search,
        })
    }
}
