//! The switch puzzle as a `Game`.

use std::sync::Arc;

use playproof::{Game, Start};
use playproof_core::puzzle::switches::{Input, Level, Phase, Puzzle, Rules, built_in_levels};
use playproof_core::puzzle::{Direction, Packed, Position};
use playproof_core::tile_map::TilePos;
use serde::Serialize;

pub const STEPS: [Input; 4] = [LEFT, UP, RIGHT, DOWN];
pub const INPUTS: [Input; 7] = [LEFT, UP, RIGHT, DOWN, Input::Undo, Input::Restart, Input::Next];
pub const LEFT: Input = Input::Step(Direction::Left);
pub const UP: Input = Input::Step(Direction::Up);
pub const RIGHT: Input = Input::Step(Direction::Right);
pub const DOWN: Input = Input::Step(Direction::Down);

/// Every built-in level fits in one word.
pub type State = Packed<1>;

pub struct Played<R>(Puzzle<R>);

#[derive(Debug, PartialEq, Serialize)]
pub struct Seen {
    pub level: usize,
    pub phase: Phase,
    pub player: TilePos,
    pub boxes: Vec<TilePos>,
    pub moves: u32,
    #[serde(skip)]
    pub total_moves: u32,
    #[serde(skip)]
    pub undos_left: usize,
    #[serde(skip)]
    pub has_pushed: bool,
    #[serde(skip)]
    pub state: State,
}

impl<R: Rules> Game for Played<R> {
    type Input = Input;
    type View = Seen;

    fn input(&mut self, input: &Input) {
        self.0.apply(*input);
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Seen {
        let puzzle = &self.0;
        Seen {
            level: puzzle.level_index(),
            phase: puzzle.phase(),
            player: puzzle.player(),
            boxes: puzzle.boxes().collect(),
            moves: puzzle.moves(),
            total_moves: puzzle.total_moves(),
            undos_left: puzzle.undos_left(),
            has_pushed: puzzle.position().boxes().ne(puzzle.level().room().start().boxes()),
            state: puzzle.position().convert(),
        }
    }
}

/// Read once, since a search by replay builds thousands of games.
pub fn levels() -> Arc<[Level]> {
    static LEVELS: std::sync::LazyLock<Arc<[Level]>> = std::sync::LazyLock::new(built_in_levels);
    Arc::clone(&LEVELS)
}

pub fn under<R: Rules + Copy>(rules: R) -> impl Fn(&Start) -> Played<R> {
    move |start| Played(Puzzle::with_rules(rules, levels(), start.level).expect("no such level"))
}
