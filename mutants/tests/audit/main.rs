//! `audit`, `accept` and `merge`, run as a user would on tiny projects.

mod accepting;
mod contract;
mod gate;
mod remembering;
mod repository;
mod shards;
mod since;
#[path = "../support/mod.rs"]
mod support;
