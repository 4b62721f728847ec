//! The games that every tester is given, and a wrapper that counts what a tester does with one.

use std::fmt::Debug;
use std::hash::Hash;
use std::sync::{Arc, Mutex};

use playproof::Game;
use playproof_controls::sweeps::dungeon::{Dungeon, Hero};
use playproof_controls::sweeps::level::Move;
use serde::Serialize;

/// A game of four moves with one rule. A clone of a fresh game is a fresh game.
pub trait Subject:
    Game<Input = Move, View: Hash + Copy> + Clone + Debug + Send + Sync + 'static
{
    fn holds(view: &Self::View) -> bool;
}

impl Subject for Dungeon {
    fn holds(hero: &Hero) -> bool {
        hero.health >= 0
    }
}

/// A game that costs almost nothing, and has no bug.
#[derive(Clone, Copy, Debug, Default, Hash, Serialize)]
pub struct Walker {
    x: i32,
    y: i32,
}

impl Game for Walker {
    type Input = Move;
    type View = Walker;

    fn input(&mut self, step: &Move) {
        self.x += [0, 1, 0, -1][*step as usize];
        self.y += [-1, 0, 1, 0][*step as usize];
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Walker {
        *self
    }
}

impl Subject for Walker {
    fn holds(at: &Walker) -> bool {
        at.x + at.y < 1_000_000
    }
}

/// Overflows at 20 coins. Right earns one and Left spends one, and the view shows neither, so a
/// shrinker can learn nothing from it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Purse(u32);

impl Game for Purse {
    type Input = Move;
    type View = bool;

    fn input(&mut self, step: &Move) {
        match step {
            Move::Right => self.0 += 1,
            Move::Left => self.0 = self.0.saturating_sub(1),
            Move::Up | Move::Down => {}
        }
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> bool {
        self.0 >= 20
    }
}

impl Subject for Purse {
    fn holds(has_overflowed: &bool) -> bool {
        !has_overflowed
    }
}

/// What a tester did, as the game saw it.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    /// The steps played up to the first failure, or in all.
    pub steps: usize,
    /// The games begun after the first failure.
    pub replays: usize,
    /// The fewest steps in which a game failed.
    pub shortest: Option<usize>,
}

/// A game whose clones all report to one tally.
#[derive(Clone, Debug)]
pub struct Counted<G> {
    game: G,
    steps: usize,
    tally: Arc<Mutex<Tally>>,
}

impl<G> Counted<G> {
    pub fn new(game: G) -> Self {
        Counted { game, steps: 0, tally: Arc::default() }
    }

    pub fn tally(&self) -> Tally {
        *self.tally.lock().unwrap()
    }
}

impl<G: Subject> Game for Counted<G> {
    type Input = Move;
    type View = G::View;

    fn input(&mut self, step: &Move) {
        self.game.input(step);
        self.steps += 1;
        let mut tally = self.tally.lock().unwrap();
        match tally.shortest {
            None => tally.steps += 1,
            Some(_) => tally.replays += usize::from(self.steps == 1),
        }
        if !G::holds(&self.game.view()) {
            tally.shortest = Some(tally.shortest.unwrap_or(usize::MAX).min(self.steps));
        }
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> G::View {
        self.game.view()
    }
}

impl<G: Subject> Subject for Counted<G> {
    fn holds(view: &G::View) -> bool {
        G::holds(view)
    }
}
