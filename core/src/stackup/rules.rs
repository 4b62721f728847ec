//! The decisions that a negative control can replace.

use super::{Block, Swing};

/// The rules of Stackup. Every method's default is the shipped rule.
pub trait Rules {
    /// Where a perfect drop comes to rest: square on the block below, so that it costs nothing.
    fn snap(&self, _dropped: Block, below: Block) -> Block {
        below
    }

    /// What is left of a dropped block, given the streak of perfect drops that it makes.
    fn keep(&self, dropped: Block, below: Block, _streak: u32) -> Option<Block> {
        dropped.overlap(below)
    }

    /// Whether a drop that keeps nothing ends the run.
    fn miss_ends_run(&self) -> bool {
        true
    }

    /// The swing after a landing. Its clock starts afresh: the new speed times the old time would
    /// throw the block to an unrelated place.
    fn next_swing(&mut self, _last: Swing, height: u32) -> Swing {
        Swing::above(height)
    }

    /// Lets a frame pass.
    fn advance(&mut self, swing: &mut Swing, seconds: f64) {
        swing.seconds += seconds;
    }

    /// How far right of the tower's top block the moving one is.
    fn offset(&self, swing: Swing) -> f64 {
        swing.offset()
    }
}

/// The rules that players get.
#[derive(Clone, Copy, Debug, Default)]
pub struct Shipped;

impl Rules for Shipped {}
