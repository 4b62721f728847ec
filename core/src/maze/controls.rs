//! Ways to travel that are wrong on purpose. Both look fine at first.

use super::level::Level;
use super::travel::{Choose, Rules, Walker};

/// How near a middle counts as in it, in squares.
pub const ZONE_SQUARES: f64 = 0.08;

/// Decides only when a frame happens to end near a middle. A long frame jumps over the zone, and
/// into a wall; a short one never leaves it, and is snapped back for ever.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Zone;

impl Rules for Zone {
    fn travel(
        &self,
        walker: &mut Walker,
        squares: f64,
        level: &mut Level,
        choose: &mut impl Choose,
    ) {
        walker.along += squares;
        if walker.along > 1.0 - ZONE_SQUARES {
            walker.along = walker.along.max(1.0);
        }
        while walker.reach_next_middle(level) {}
        if walker.along < ZONE_SQUARES {
            walker.along = 0.0;
            walker.decide(level, choose);
        }
    }
}

/// Moves freely and is pushed back out of walls. It never enters one, but it fits into a side
/// passage only when exactly lined up, so it misses turns.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bump;

impl Rules for Bump {
    fn travel(
        &self,
        walker: &mut Walker,
        squares: f64,
        level: &mut Level,
        choose: &mut impl Choose,
    ) {
        walker.along += squares;
        while walker.reach_next_middle(level) {
            if !level.is_open(walker.square, walker.heading) {
                walker.along = 0.0;
            }
            walker.decide(level, &mut |level: &mut Level, walker: &Walker| {
                let wanted = choose(level, walker);
                if walker.along == 0.0 { wanted } else { walker.heading }
            });
        }
    }
}
