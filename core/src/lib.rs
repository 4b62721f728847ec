//! The rules of Playproof's reference games. No I/O, no clock, no drawing.
//!
//! The feature `controls` adds rules that are wrong on purpose. It never selects them: a game
//! plays by them only when they are handed to its `with_rules`.

pub mod blocks;
pub mod keys;
pub mod maze;
pub mod puzzle;
pub mod stackup;
pub mod tile_map;
