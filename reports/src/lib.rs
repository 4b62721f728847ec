//! The data that Playproof's harness and subcommand share: scripts and results.
//!
//! One set of types feeds every table and file. Renderers sit behind features, so that the
//! harness pays for none of them.

pub mod check;
#[cfg(feature = "ci")]
pub mod ci;
pub mod film;
#[cfg(feature = "html")]
mod html;
pub mod level;
pub mod matrix;
pub mod mutant;
#[cfg(any(feature = "ci", feature = "html", feature = "tables"))]
mod problem;
pub mod protocol;
pub mod replay;
pub mod report;
pub mod script;
#[cfg(feature = "tables")]
mod tables;

#[cfg(feature = "tables")]
pub use tables::MARK as TABLE_MARK;
