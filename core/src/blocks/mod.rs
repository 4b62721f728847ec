//! Falling blocks: fill rows with pieces of four cells, before the pile reaches the top.
//!
//! Every move, turn and drop proposes a new place for the piece, and one predicate,
//! [`Board::allows`], says whether it is kept.
//!
//! ```
//! use playproof_core::blocks::{Blocks, Input};
//!
//! let mut game = Blocks::new(7);
//! game.advance(2.0);
//! game.apply(Input::HardDrop);
//! assert_eq!((game.pieces_locked(), game.score()), (1, 17));
//! ```

mod bag;
mod board;
#[cfg(feature = "controls")]
pub mod controls;
mod game;
mod piece;
mod rules;
#[cfg(test)]
mod tests;

pub use board::{Board, HEIGHT, WIDTH};
pub use game::{Blocks, Input};
pub use piece::{Cells, Piece, Shape};
pub use rules::{Rules, Shipped};
