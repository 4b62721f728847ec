//! Stackup's rules, wrong on purpose.

use super::{Block, Rules, Swing};

/// Slices nothing off a block that lands at all.
#[derive(Clone, Copy, Debug)]
pub struct KeepsWhole;

impl Rules for KeepsWhole {
    fn keep(&self, dropped: Block, below: Block, _streak: u32) -> Option<Block> {
        dropped.overlap(below).and(Some(dropped))
    }
}

/// Counts edges that only meet as a landing.
#[derive(Clone, Copy, Debug)]
pub struct TouchLands;

impl Rules for TouchLands {
    fn keep(&self, dropped: Block, below: Block, _streak: u32) -> Option<Block> {
        let shared =
            Block { left: dropped.left.max(below.left), right: dropped.right.min(below.right) };
        (shared.width() >= 0.0).then_some(shared)
    }
}

/// Calls a close drop perfect, and slices it all the same.
#[derive(Clone, Copy, Debug)]
pub struct PraisesOnly;

impl Rules for PraisesOnly {
    fn snap(&self, dropped: Block, _below: Block) -> Block {
        dropped
    }
}

/// Hands width back for a streak.
#[derive(Clone, Copy, Debug)]
pub struct Regrows;

impl Rules for Regrows {
    fn keep(&self, dropped: Block, below: Block, streak: u32) -> Option<Block> {
        let gift = if streak >= 2 { 1.0 } else { 0.0 };
        dropped.overlap(below).map(|kept| Block { right: kept.right + gift, ..kept })
    }
}

/// Keeps a block as a centre and a width, so that every drop rounds its edges.
#[derive(Clone, Copy, Debug)]
pub struct CentreAndWidth;

impl Rules for CentreAndWidth {
    fn keep(&self, dropped: Block, below: Block, _streak: u32) -> Option<Block> {
        let kept = dropped.overlap(below)?;
        let (centre, width) = ((kept.left + kept.right) / 2.0, kept.width());
        Some(Block { left: centre - width / 2.0, right: centre + width / 2.0 })
    }
}

/// Moves the block a little each frame, and turns it round once it is past the end.
#[derive(Clone, Copy, Debug, Default)]
pub struct Nudged {
    from_left_end: f64,
    is_returning: bool,
}

impl Rules for Nudged {
    fn next_swing(&mut self, _last: Swing, height: u32) -> Swing {
        *self = Nudged::default();
        Swing::above(height)
    }

    fn advance(&mut self, swing: &mut Swing, seconds: f64) {
        self.from_left_end += swing.speed * if self.is_returning { -seconds } else { seconds };
        if !(0.0..=2.0 * Swing::REACH).contains(&self.from_left_end) {
            self.is_returning = self.from_left_end > 0.0;
        }
    }

    fn offset(&self, _swing: Swing) -> f64 {
        self.from_left_end - Swing::REACH
    }
}

/// Lets the swing's clock run on after a landing.
#[derive(Clone, Copy, Debug)]
pub struct KeepsClock;

impl Rules for KeepsClock {
    fn next_swing(&mut self, last: Swing, height: u32) -> Swing {
        Swing { seconds: last.seconds, ..Swing::above(height) }
    }
}

/// Lets the run go on after a miss.
#[derive(Clone, Copy, Debug)]
pub struct PlaysOn;

impl Rules for PlaysOn {
    fn miss_ends_run(&self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::stackup::Tower;

    #[test]
    fn praise_without_a_snap_costs_twenty_units_over_fifty_drops() {
        let mut tower = Tower::with_rules(PraisesOnly, Tower::BASE);
        for offset in [0.4, -0.4].repeat(25) {
            assert!(tower.drop_at(offset).is_some_and(|landing| landing.is_perfect));
        }
        assert!((Tower::BASE.width() - tower.top().width() - 20.0).abs() < 1e-9);
    }
}
