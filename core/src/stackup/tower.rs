//! A run of Stackup.

use serde::{Deserialize, Serialize};

use super::{Block, Rules, Shipped, Swing};

/// A drop is perfect within this share of the block's width. A fixed tolerance would forgive
/// every drop on a narrow block, and the run would never end.
const PERFECT_SHARE: f64 = 0.04;
const PERFECT_TOLERANCE_MAX: f64 = 2.0;
const PERFECT_BONUS: u32 = 3;

/// Something that the player does.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Tap {
    /// Drops the block from where it swings.
    Drop,
    /// Drops it this far to the right of the top block, as a player with perfect timing could.
    DropAt(f64),
}

/// What one drop did.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Landing {
    /// The block as it came down, after any snap.
    pub dropped: Block,
    /// What joined the tower. `None` is a miss.
    pub kept: Option<Block>,
    /// The width that fell away.
    pub sliced: f64,
    /// Whether it was within the tolerance.
    pub is_perfect: bool,
}

/// The tower, the block above it and the score.
#[derive(Clone, Debug)]
pub struct Tower<R = Shipped> {
    rules: R,
    top: Block,
    height: u32,
    swing: Swing,
    score: u32,
    streak: u32,
    is_over: bool,
}

impl Tower {
    /// The block that a run starts on.
    pub const BASE: Block = Block { left: -50.0, right: 50.0 };

    /// The base that a replay's `level` means: 0 is [`BASE`](Self::BASE), and 1 has edges and a
    /// width that binary cannot hold. `None` past those.
    pub fn numbered_base(level: usize) -> Option<Block> {
        let awkward = Block { left: 1.0 / 3.0, right: 1.0 / 3.0 + 127.9 };
        [Self::BASE, awkward].get(level).copied()
    }

    /// A fresh run.
    pub fn new() -> Self {
        Tower::with_rules(Shipped, Self::BASE)
    }
}

impl Default for Tower {
    fn default() -> Self {
        Tower::new()
    }
}

impl<R: Rules> Tower<R> {
    /// A fresh run on any base, under any rules.
    pub fn with_rules(rules: R, base: Block) -> Self {
        Tower {
            rules,
            top: base,
            height: 0,
            swing: Swing::above(0),
            score: 0,
            streak: 0,
            is_over: false,
        }
    }

    /// Lets a frame pass.
    pub fn advance(&mut self, seconds: f64) {
        if !self.is_over {
            self.rules.advance(&mut self.swing, seconds);
        }
    }

    /// Drops the block. `None` once the run is over.
    pub fn apply(&mut self, tap: Tap) -> Option<Landing> {
        self.drop_at(match tap {
            Tap::Drop => self.offset(),
            Tap::DropAt(offset) => offset,
        })
    }

    /// Drops the block `offset` to the right of the top one. `None` once the run is over.
    pub fn drop_at(&mut self, offset: f64) -> Option<Landing> {
        if self.is_over {
            return None;
        }
        let is_perfect = offset.abs() <= self.tolerance();
        let mut dropped = self.top.shifted(offset);
        if is_perfect {
            dropped = self.rules.snap(dropped, self.top);
        }
        self.streak = if is_perfect { self.streak + 1 } else { 0 };
        let kept = self.rules.keep(dropped, self.top, self.streak);
        match kept {
            Some(block) => self.land(block, is_perfect),
            None => self.is_over = self.rules.miss_ends_run(),
        }
        let sliced = dropped.width() - kept.map_or(0.0, Block::width);
        Some(Landing { dropped, kept, sliced, is_perfect })
    }

    fn land(&mut self, block: Block, is_perfect: bool) {
        self.top = block;
        self.height += 1;
        self.score += 1;
        if is_perfect {
            self.score += PERFECT_BONUS;
        }
        self.swing = self.rules.next_swing(self.swing, self.height);
    }

    /// How far off a drop may be and still be perfect.
    pub fn tolerance(&self) -> f64 {
        (self.top.width() * PERFECT_SHARE).min(PERFECT_TOLERANCE_MAX)
    }

    /// The block that the next one must land on.
    pub fn top(&self) -> Block {
        self.top
    }

    /// How far right of the top block the moving one is.
    pub fn offset(&self) -> f64 {
        self.rules.offset(self.swing)
    }

    /// The moving block's speed, in units a second.
    pub fn speed(&self) -> f64 {
        self.swing.speed
    }

    /// How many blocks have landed.
    pub fn height(&self) -> u32 {
        self.height
    }

    /// A point for each block, and a bonus for each perfect one.
    pub fn score(&self) -> u32 {
        self.score
    }

    /// How many of the latest drops were perfect.
    pub fn streak(&self) -> u32 {
        self.streak
    }

    /// Whether a drop has missed.
    pub fn is_over(&self) -> bool {
        self.is_over
    }
}
