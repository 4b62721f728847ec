//! Stackup: drop a swinging block onto a tower, and keep only what lands on the block below.

mod block;
#[cfg(feature = "controls")]
pub mod controls;
mod rules;
mod swing;
mod tower;

pub use block::Block;
pub use rules::{Rules, Shipped};
pub use swing::Swing;
pub use tower::{Landing, Tap, Tower};
