//! `audit`, `accept` and `merge`, run as a user would on tiny projects.

mod accepting;
mod gate;
mod remembering;
mod repository;
mod scope;
mod shards;
#[path = "../support/mod.rs"]
mod support;
