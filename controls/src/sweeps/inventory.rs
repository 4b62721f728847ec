//! A bag of stacks that loses what overflows a stack, beside a model that only counts.

use playproof::Game;
use serde::{Deserialize, Serialize};

use super::Version;

const STACK_MAX: u32 = 20;

/// What the player can do.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Action {
    /// Shoots an arrow, if there is one.
    Shoot,
    /// Picks up some arrows, at most a stack.
    PickUp(u32),
}

/// Arrows in stacks of up to 20.
pub struct Bag {
    version: Version,
    stacks: Vec<u32>,
}

impl Bag {
    /// An empty bag.
    pub fn new(version: Version) -> Self {
        Bag { version, stacks: Vec::new() }
    }
}

impl Game for Bag {
    type Input = Action;
    type View = Vec<u32>;

    fn input(&mut self, action: &Action) {
        let top = self.stacks.pop().unwrap_or(0);
        let stacks = match *action {
            Action::Shoot => [top.saturating_sub(1), 0],
            Action::PickUp(more) if top == STACK_MAX => [top, more],
            Action::PickUp(more) => {
                let spilt = (top + more).saturating_sub(STACK_MAX);
                [top + more - spilt, if self.version == Version::Fixed { spilt } else { 0 }]
            }
        };
        self.stacks.extend(stacks.into_iter().filter(|&stack| stack > 0));
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Vec<u32> {
        self.stacks.clone()
    }
}

/// The model: a number of arrows.
#[derive(Default)]
pub struct Count(u32);

impl Game for Count {
    type Input = Action;
    type View = u32;

    fn input(&mut self, action: &Action) {
        self.0 = match action {
            Action::Shoot => self.0.saturating_sub(1),
            Action::PickUp(more) => self.0 + more,
        };
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> u32 {
        self.0
    }
}
