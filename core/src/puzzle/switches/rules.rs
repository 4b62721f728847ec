//! The rules that a negative control may replace.

use super::Level;
use crate::puzzle::{Direction, Position};

/// How many moves can be taken back in a row.
pub const UNDO_MAX: usize = 50;

/// The rules of the switch puzzle. Each method's default is the real rule.
pub trait Rules {
    /// The position after a step, or `None` if the step is refused.
    #[inline(always)]
    fn step<P: Position>(&self, level: &Level, position: &P, direction: Direction) -> Option<P> {
        let next = self.push(level, position, direction)?;
        self.doors_allow(level, position, &next).then_some(next)
    }

    /// The position after a step, doors aside.
    #[inline(always)]
    fn push<P: Position>(&self, level: &Level, position: &P, direction: Direction) -> Option<P> {
        level.room().push(position, direction)
    }

    /// Whether the doors allow the step from `_was` to `now`. Looking at `now` is enough: no step
    /// both presses a switch and enters a doorway that was shut.
    #[inline(always)]
    fn doors_allow<P: Position>(&self, level: &Level, _was: &P, now: &P) -> bool {
        level.doors_hold(now)
    }

    /// The move count after taking a move back.
    fn moves_after_undo(&self, moves: u32) -> u32 {
        moves - 1
    }

    /// How many moves can be taken back in a row.
    fn undo_max(&self) -> usize {
        UNDO_MAX
    }
}

/// The real rules.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shipped;

impl Rules for Shipped {}
