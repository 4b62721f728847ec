//! What the reference games' suites share with the program `playproof-levels`: readers of level
//! files, and the two puzzles as the search sees them. The suites themselves are in `tests/`.

pub mod collection;
pub mod lurd;
pub mod puzzles;
mod run_length;
