//! Box-pushing puzzles.
