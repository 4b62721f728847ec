//! A deck builder: a card is lost when a boss is beaten with a full hand.

use playproof::{Dice, Game};
use serde::{Deserialize, Serialize};

use super::{DeepGame, Version};

const HAND_MAX: usize = 7;
const BOSS_FLOOR: u32 = 12;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Turn {
    Play(usize),
    Draw,
    Rest,
}

/// A climb through floors with one enemy each. A card is the damage that it does.
#[derive(Clone, Serialize)]
pub struct Deck {
    turn: u32,
    floor: u32,
    health: i32,
    enemy: i32,
    hand: Vec<i32>,
    pile: Vec<i32>,
    log: String,
    #[serde(skip)]
    dice: Dice,
    #[serde(skip)]
    version: Version,
}

impl Deck {
    fn win(&mut self) {
        let overflows = self.floor == BOSS_FLOOR && self.hand.len() + 1 == HAND_MAX;
        if overflows && self.version == Version::Broken {
            self.pile.pop();
        }
        self.floor += 1;
        (self.enemy, self.health) = (6 + self.floor as i32, (self.health + 4).min(30));
    }
}

impl Game for Deck {
    type Input = Turn;
    type View = Deck;

    fn input(&mut self, turn: &Turn) {
        match *turn {
            _ if self.health <= 0 => return,
            Turn::Play(slot) if slot < self.hand.len() => {
                self.enemy -= *self.pile.push_mut(self.hand.remove(slot));
                if self.enemy <= 0 {
                    self.win();
                }
            }
            Turn::Draw if self.hand.len() < HAND_MAX => {
                self.hand.push(self.pile.swap_remove(self.dice.below(self.pile.len())));
            }
            Turn::Rest => self.health -= 2,
            _ => return,
        }
        self.turn += 1;
        let damage = self.dice.below(2) as i32;
        self.health -= damage;
        self.log = format!("turn {}: took {damage}", self.turn);
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Deck {
        self.clone()
    }
}

impl DeepGame for Deck {
    const NAME: &str = "deck";
    const IS_TURN_BASED: bool = true;

    fn new(version: Version, seed: u64) -> Self {
        let (hand, pile, log, dice) =
            (vec![], Vec::from_iter(1..=12), String::new(), Dice::new(seed));
        Deck { turn: 0, floor: 1, health: 30, enemy: 7, hand, pile, log, dice, version }
    }

    fn inputs() -> Vec<Turn> {
        (0..HAND_MAX).map(Turn::Play).chain([Turn::Draw, Turn::Rest]).collect()
    }

    fn holds(_: &Deck, now: &Deck) -> bool {
        now.hand.len() + now.pile.len() == 12
    }

    fn expert(&self) -> Option<Turn> {
        let best = (0..self.hand.len()).max_by_key(|&slot| self.hand[slot]);
        let wanted = if self.floor == BOSS_FLOOR { HAND_MAX } else { 2 };
        best.filter(|_| self.hand.len() >= wanted).map(Turn::Play).or(Some(Turn::Draw))
    }
}
