//! The playable game: a run through the levels, with counted moves and undo.

use std::collections::VecDeque;
use std::mem;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Colour, Level, Rules, Shipped, Tile, built_in_levels};
use crate::puzzle::{AnyPosition, Direction, Position};
use crate::tile_map::{TileMap, TilePos};

/// The name of the layer of [`Puzzle::map`] that holds the player and the boxes.
pub const OBJECTS: &str = "objects";

/// Something that the player does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    /// Steps towards a tile; see [`Direction::towards`].
    Tap(TilePos),
    /// Takes back the last move, even the one that won the level.
    Undo,
    /// Begins the level again or, after the last level, the game.
    Restart,
    /// Goes on from a won level or, after the last level, begins the game again.
    Next,
    /// Walks one tile.
    #[serde(untagged)]
    Step(Direction),
}

/// How far the game has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Phase {
    /// The player is on the way to the exit.
    Playing,
    /// The player stands on the exit, and [`Input::Next`] goes on.
    LevelWon,
    /// The player has gone on from the last level: show [`Puzzle::total_moves`].
    Finished,
}

/// A game of the switch puzzle.
#[derive(Clone, Debug)]
pub struct Puzzle<R = Shipped> {
    rules: R,
    levels: Arc<[Level]>,
    level_index: usize,
    position: AnyPosition,
    /// The positions before the latest moves, oldest first.
    history: VecDeque<AnyPosition>,
    moves: u32,
    /// The moves of the levels before this one.
    earlier_moves: u32,
    is_finished: bool,
}

impl Default for Puzzle {
    fn default() -> Self {
        Self::new()
    }
}

impl Puzzle {
    /// The built-in levels, from the first.
    pub fn new() -> Self {
        Self::on_levels(built_in_levels(), 0).expect("there are built-in levels")
    }

    /// A game of `levels` that begins on the one at `level_index`, or `None` if there is none.
    pub fn on_levels(levels: Arc<[Level]>, level_index: usize) -> Option<Self> {
        Puzzle::with_rules(Shipped, levels, level_index)
    }
}

impl<R: Rules> Puzzle<R> {
    /// Like [`on_levels`](Puzzle::on_levels), under other rules.
    pub fn with_rules(rules: R, levels: Arc<[Level]>, level_index: usize) -> Option<Self> {
        Some(Puzzle {
            rules,
            position: levels.get(level_index)?.room().start().clone(),
            levels,
            level_index,
            history: VecDeque::new(),
            moves: 0,
            earlier_moves: 0,
            is_finished: false,
        })
    }

    /// Applies an input. Returns false if it was refused, which changes nothing.
    pub fn apply(&mut self, input: Input) -> bool {
        match (self.phase(), input) {
            (Phase::Playing, Input::Step(direction)) => return self.step(direction),
            (Phase::Playing, Input::Tap(tile)) => {
                return Direction::towards(self.player(), tile).is_some_and(|way| self.step(way));
            }
            (Phase::Finished, Input::Next | Input::Restart) => {
                (self.earlier_moves, self.is_finished) = (0, false);
                self.begin(0);
            }
            (Phase::Playing | Phase::LevelWon, Input::Undo) => return self.undo(),
            (_, Input::Restart) => self.begin(self.level_index),
            (Phase::LevelWon, Input::Next) if self.level_index + 1 < self.levels.len() => {
                self.earlier_moves += self.moves;
                self.begin(self.level_index + 1);
            }
            (Phase::LevelWon, Input::Next) => {
                self.is_finished = true;
                self.history.clear();
            }
            _ => return false,
        }
        true
    }

    fn step(&mut self, direction: Direction) -> bool {
        let Some(next) = self.rules.step(self.level(), &self.position, direction) else {
            return false;
        };
        if self.history.len() == self.rules.undo_max() {
            self.history.pop_front();
        }
        self.history.push_back(mem::replace(&mut self.position, next));
        self.moves += 1;
        true
    }

    fn undo(&mut self) -> bool {
        let Some(before) = self.history.pop_back() else { return false };
        self.position = before;
        self.moves = self.rules.moves_after_undo(self.moves);
        true
    }

    fn begin(&mut self, level_index: usize) {
        self.level_index = level_index;
        self.position = self.level().room().start().clone();
        self.history.clear();
        self.moves = 0;
    }

    /// How far the game has come.
    pub fn phase(&self) -> Phase {
        match self.level().is_won(&self.position) {
            false => Phase::Playing,
            true if self.is_finished => Phase::Finished,
            true => Phase::LevelWon,
        }
    }

    /// All its levels.
    pub fn levels(&self) -> &[Level] {
        &self.levels
    }

    /// The level being played.
    pub fn level(&self) -> &Level {
        &self.levels[self.level_index]
    }

    /// The place of that level among [`levels`](Self::levels), from 0.
    pub fn level_index(&self) -> usize {
        self.level_index
    }

    /// The moves made in this level, less those taken back.
    pub fn moves(&self) -> u32 {
        self.moves
    }

    /// The moves of this level and of those won before it.
    pub fn total_moves(&self) -> u32 {
        self.earlier_moves + self.moves
    }

    /// How many moves can be taken back.
    pub fn undos_left(&self) -> usize {
        self.history.len()
    }

    /// Where the player and the boxes are, as cells of the level's room.
    pub fn position(&self) -> &AnyPosition {
        &self.position
    }

    /// The player's tile.
    pub fn player(&self) -> TilePos {
        self.level().room().tiles()[self.position.player() as usize]
    }

    /// The boxes' tiles, row by row.
    pub fn boxes(&self) -> impl Iterator<Item = TilePos> {
        self.position.boxes().map(|cell| self.level().room().tiles()[cell as usize])
    }

    /// Whether a switch of this colour is pressed, so that its doors are open.
    pub fn is_open(&self, colour: Colour) -> bool {
        self.level().pressed(&self.position).contains(colour)
    }

    /// The board to draw: the level's ground, and the player and the boxes in the layer [`OBJECTS`].
    pub fn map(&self) -> TileMap<Tile> {
        let mut map = self.level().map().clone();
        let objects = map.add_layer(OBJECTS, Tile::Void).expect("a level has only its ground");
        self.boxes().for_each(|tile| objects[tile] = Tile::Box);
        objects[self.player()] = Tile::Player;
        map
    }
}
