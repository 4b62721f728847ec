//! A crafting chain: the last recipe does not use up one of its ingredients.

use std::collections::HashMap;

use playproof::{Dice, Game};
use serde::{Deserialize, Serialize};

use super::{DeepGame, Version};

/// Each item is made of two of the item before it. The last also takes wood.
const ITEMS: [&str; 6] = ["wood", "plank", "beam", "frame", "hull", "ship"];

/// The most of one item that can be held.
const STOCK_MAX: u32 = 4;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Chore {
    Make(usize),
    Drop(usize),
    Sleep,
}

/// A shipwright, who tires.
#[derive(Clone, Serialize)]
pub struct Crafting {
    day: u32,
    weather: &'static str,
    energy: u32,
    stock: HashMap<&'static str, u32>,
    gulls: Vec<(i8, i8)>,
    #[serde(skip)]
    dice: Dice,
    #[serde(skip)]
    version: Version,
}

impl Crafting {
    fn count(&self, item: usize) -> u32 {
        self.stock.get(ITEMS[item]).copied().unwrap_or(0)
    }

    fn add(&mut self, item: usize, change: i32) {
        self.stock.insert(ITEMS[item], self.count(item).saturating_add_signed(change));
    }

    fn can_make(&self, item: usize) -> bool {
        let has_parts = item == 0 || self.count(item - 1) >= 2;
        has_parts && self.count(item) < STOCK_MAX && (item < 5 || self.count(0) > 0)
    }
}

impl Game for Crafting {
    type Input = Chore;
    type View = Crafting;

    fn input(&mut self, chore: &Chore) {
        match *chore {
            Chore::Make(item) if self.energy > 0 && self.can_make(item) => {
                self.energy -= 1;
                self.add(item, 1);
                self.add(item.saturating_sub(1), if item > 0 { -2 } else { 0 });
                self.add(0, if item == 5 && self.version == Version::Fixed { -1 } else { 0 });
            }
            Chore::Make(_) => {}
            Chore::Drop(item) => self.add(item, -1),
            Chore::Sleep => {
                (self.day, self.energy) = (self.day + 1, 10);
                self.weather = ["sun", "rain", "fog", "wind"][self.dice.below(4)];
            }
        }
        let mut drift = |at: i8| (at + self.dice.below(3) as i8 - 1).clamp(0, 40);
        self.gulls.iter_mut().for_each(|gull| *gull = (drift(gull.0), drift(gull.1)));
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Crafting {
        self.clone()
    }
}

impl DeepGame for Crafting {
    const NAME: &str = "crafting";
    const IS_TURN_BASED: bool = true;

    fn new(version: Version, seed: u64) -> Self {
        let (stock, gulls, dice) = (HashMap::new(), vec![(20, 20); 2], Dice::new(seed));
        Crafting { day: 1, weather: "sun", energy: 10, stock, gulls, dice, version }
    }

    fn inputs() -> Vec<Chore> {
        (0..6).map(Chore::Make).chain((0..6).map(Chore::Drop)).chain([Chore::Sleep]).collect()
    }

    fn holds(was: &Crafting, now: &Crafting) -> bool {
        now.count(5) <= was.count(5) || now.count(0) < was.count(0)
    }

    fn expert(&self) -> Option<Chore> {
        let best = (0..6).rfind(|&item| self.can_make(item)).filter(|_| self.energy > 0);
        Some(best.map_or(Chore::Sleep, Chore::Make))
    }
}
