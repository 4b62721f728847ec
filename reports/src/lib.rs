//! The data that Playproof's harness and subcommand share: scripts and results.
//!
//! One set of types feeds every table and file. Renderers sit behind features, so that the
//! harness pays for none of them.

pub mod check;
pub mod level;
pub mod matrix;
pub mod mutant;
pub mod protocol;
pub mod replay;
pub mod report;
pub mod script;
#[cfg(feature = "tables")]
mod tables;
