//! A game written as people write one: structs, `Vec`s and a `HashMap`, with a clone for its view.

use std::collections::HashMap;

use playproof::Game;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Key {
    Left,
    Right,
    Up,
    Down,
    Dig,
}

pub const KEYS: [Key; 5] = [Key::Left, Key::Right, Key::Up, Key::Down, Key::Dig];

#[derive(Clone, PartialEq, Serialize)]
pub struct Bat {
    pub x: f32,
    speed: f32,
}

#[derive(Clone, PartialEq, Serialize)]
pub struct Cave {
    pub side: usize,
    pub miner: (usize, usize),
    pub ore: Vec<u8>,
    pub bats: Vec<Bat>,
    pub bag: HashMap<String, u32>,
    pub seconds: f64,
}

impl Cave {
    /// A square of tiles, with a bat for every four.
    pub fn new(side: usize) -> Self {
        let bat = |number| Bat { x: (number % side) as f32, speed: 1.0 + number as f32 / 64.0 };
        Cave {
            side,
            miner: (0, 0),
            ore: (0..side * side).map(|tile| (tile * 7 % 4) as u8).collect(),
            bats: (0..side * side / 4).map(bat).collect(),
            bag: HashMap::new(),
            seconds: 0.0,
        }
    }

    pub fn carried(&self) -> u32 {
        self.bag.values().sum()
    }
}

impl Game for Cave {
    type Input = Key;
    type View = Cave;

    fn input(&mut self, key: &Key) {
        let ((x, y), last) = (&mut self.miner, self.side - 1);
        match key {
            Key::Left => *x = x.saturating_sub(1),
            Key::Right => *x = last.min(*x + 1),
            Key::Up => *y = y.saturating_sub(1),
            Key::Down => *y = last.min(*y + 1),
            Key::Dig => match std::mem::take(&mut self.ore[*y * self.side + *x]) {
                0 => {}
                kind => *self.bag.entry(format!("ore {kind}")).or_default() += 1,
            },
        }
    }

    fn tick(&mut self, seconds: f64) {
        self.seconds += seconds;
        for bat in &mut self.bats {
            bat.x = (bat.x + bat.speed * seconds as f32) % self.side as f32;
        }
    }

    fn view(&mut self) -> Cave {
        self.clone()
    }

    fn save_and_load(&mut self) {
        *self = self.clone();
    }
}
