//! The switch puzzle: push boxes onto switches, which open the doors to the exit.
//!
//! ```
//! use playproof_core::puzzle::Direction;
//! use playproof_core::puzzle::switches::{Input, Puzzle};
//!
//! let mut puzzle = Puzzle::new();
//! assert!(puzzle.apply(Input::Step(Direction::Right)));
//! assert!(!puzzle.apply(Input::Step(Direction::Up)), "a wall");
//! assert_eq!(puzzle.moves(), 1);
//! puzzle.apply(Input::Undo);
//! assert_eq!(puzzle.moves(), 0);
//! ```

mod file;
mod game;
mod level;
mod rules;

pub use file::{Drawing, built_in_levels, drawings};
pub use game::{Input, OBJECTS, Phase, Puzzle};
pub use level::{Colour, Colours, Level, Tile};
pub use rules::{Rules, Shipped, UNDO_MAX};
