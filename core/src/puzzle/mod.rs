//! Two games about pushing boxes, on one pushing rule: the [switch puzzle](switches) and
//! [Sokoban](sokoban).
//!
//! A level is split into what never changes, around a [`Room`], and a [`Position`] of the player
//! and the boxes. Positions come in several sizes, so that a search holds a small level's in eight
//! bytes while running the same code as the playable game.

mod cell_set;
#[cfg(feature = "controls")]
pub mod controls;
mod direction;
mod fault;
mod position;
mod room;
pub mod sokoban;
pub mod switches;

pub use cell_set::CellSet;
pub use direction::Direction;
pub use fault::{BadLevel, Fault};
pub use position::{AnyPosition, Listed, Packed, Position};
pub use room::{Cell, Room, SIDE_MAX};
