//! The readers of level files, and the program `playproof-levels`.

mod collections;
mod program;
mod published;
