//! The cells of one grid, and how much it is worth to carry on from one of them.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

/// How much the latest run counts in a grid's ease.
const EASE_WEIGHT: f64 = 1.0 / 32.0;

/// A grid is given up as noise at this size, if this share of runs still add to it.
const NOISE_CELLS_MIN: usize = 512;
const NOISE_EASE: f64 = 0.5;

/// What the cells of a grid tell apart.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum GridKind {
    /// The values of the user's hint.
    Hint,
    /// Those of one number.
    Single,
    /// Those of two progress numbers.
    Pair,
    Position,
    Progress,
    PositionAndProgress,
    /// The position and one progress number.
    PositionAndOne,
    PositionAndSteered,
    SteeredAndProgress,
}

impl GridKind {
    fn is_trusted(self) -> bool {
        matches!(self, GridKind::Hint | GridKind::Position | GridKind::PositionAndProgress)
    }
}

#[derive(Clone, Copy)]
pub(super) struct GridId {
    pub kind: GridKind,
    pub hash: u64,
}

impl GridId {
    /// `fields` is a hash of the numbers that set it apart from others of its kind.
    #[inline(always)]
    pub fn of(kind: GridKind, fields: u64) -> GridId {
        GridId { kind, hash: fields.wrapping_add(kind as u64).wrapping_mul(0x9e37_79b9_7f4a_7c15) }
    }
}

pub(super) struct Grid {
    pub kind: GridKind,
    pub size: usize,
    /// Whether it still takes cells and visits.
    pub is_open: bool,
    /// The share of recent runs that added a cell, as of the last that did, and that run's number.
    ease: (f64, usize),
    /// Each cell's penalty and index: the lowest penalty first, and of those the newest. A penalty in
    /// here may be too low, and a cell may be in here more than once.
    pub queue: BinaryHeap<(Reverse<usize>, usize)>,
}

impl Grid {
    pub fn new(kind: GridKind) -> Self {
        Grid { kind, size: 0, is_open: true, ease: (0.0, 0), queue: BinaryHeap::new() }
    }

    /// Counts a new cell, found by the run with this number.
    pub fn grow(&mut self, run: usize) {
        self.size += 1;
        if self.ease.1 < run {
            self.ease = (self.ease_after(run) + EASE_WEIGHT, run);
        }
    }

    /// Whether it has grown large with no sign that new cells are getting rare.
    pub fn is_noise(&self) -> bool {
        self.size >= NOISE_CELLS_MIN && self.ease.0 > NOISE_EASE && !self.kind.is_trusted()
    }

    fn ease_after(&self, runs: usize) -> f64 {
        self.ease.0 * power(1.0 - EASE_WEIGHT, (runs - self.ease.1).min(1023))
    }

    /// How likely it is to be chosen, given the visits, the penalty and the cost in steps of its best cell.
    ///
    /// A grid to which nearly every run adds a cell is measuring noise, or needs no help. That keeps
    /// counters and scores from drowning the grids in which a new cell is hard to come by.
    pub fn weight(&self, runs: usize, visits: usize, penalty: usize, cost: usize) -> f64 {
        // How far the kind is trusted, and how much its ease counts against it.
        let (trust, ease_exponent) = match self.kind {
            GridKind::Hint => (128.0, 0),
            GridKind::PositionAndProgress => (32.0, 16),
            GridKind::Position => (8.0, 4),
            GridKind::PositionAndOne => (3.0, 8),
            // There are many of these, and most soon have no rare cell left.
            GridKind::Single => (1.0 / (1.0 + visits as f64 / 32.0), 16),
            GridKind::Pair => (0.1 / (1.0 + visits as f64 / 32.0), 16),
            _ => (1.0, 16),
        };
        // Square roots, unlike other powers, are the same on every platform.
        let rarity = (penalty as f64).sqrt().recip();
        let merit = rarity * (rarity / (self.size as f64).sqrt()).sqrt() / (cost + 100) as f64;
        trust * merit * power(1.02 - self.ease_after(runs), ease_exponent)
    }
}

/// `powi` may round differently on another platform, which would change what a seed plays.
fn power(mut base: f64, mut exponent: usize) -> f64 {
    let mut result = 1.0;
    while exponent > 0 {
        result *= if exponent % 2 == 1 { base } else { 1.0 };
        (base, exponent) = (base * base, exponent / 2);
    }
    result
}
