//! Bugs that sweeps find, and one that only a search can. `tests/sweeps.rs` has the checks.

pub mod deep;
pub mod dungeon;
pub mod inventory;
pub mod level;
pub mod pause;
pub mod quit;
pub mod saving;
pub mod soft_lock;
pub mod ties;

pub use crate::frames::Version;
