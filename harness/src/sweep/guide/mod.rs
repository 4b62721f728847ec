//! Works out from the views which states of a game are new, so that a sweep can carry on from them.
//!
//! 1. The first runs are *sampled* to see how each number in the view behaves (`sample.rs`).
//! 2. Each number then gets a *role*: position, steered, progress or noise (`fields.rs`).
//! 3. Later runs are *tracked*. Each view falls into several *cells*: one for each number alone, and
//!    one for each of some combinations of roles. All cells of one such kind form a *grid*
//!    (`tracker.rs`).
//! 4. The *archive* keeps the shortest script to each cell, and picks the next to carry on from
//!    (`archive.rs`, `grid.rs`, `paths.rs`).
//!
//! The archive is that of Go-Explore (Ecoffet and others, 2019). Several small grids in place of one
//! large one is the idea of iterated width (Lipovetzky and Geffner, 2012).

mod archive;
mod fields;
mod grid;
mod paths;
mod sample;
mod table;
mod tracker;

pub(super) use archive::{Archive, Reach, Sightings};
pub(super) use fields::Fields;
pub(super) use paths::{Place, Segment};
pub(super) use sample::Sample;
pub(super) use tracker::Tracker;
