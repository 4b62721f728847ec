//! Pushes after which a level is certainly lost. A solver may skip them; the game allows them.

use super::Level;
use crate::puzzle::{Cell, CellSet, Direction, Position, Room};

/// The cells to which a box can be pulled from a goal.
pub(super) fn live_cells(room: &Room, goals: Vec<Cell>) -> CellSet {
    let mut live = CellSet::from_iter(goals.iter().copied());
    let mut open = goals;
    while let Some(cell) = open.pop() {
        for direction in Direction::ALL {
            if let Some(pulled) = room.neighbour(cell, direction)
                && room.neighbour(pulled, direction).is_some()
                && live.insert(pulled)
            {
                open.push(pulled);
            }
        }
    }
    live
}

impl Level {
    /// Whether the step from `was` to `now` pushed a box onto a dead square, from which it can
    /// reach no goal, or froze boxes of which one is off its goal.
    #[inline(always)]
    pub fn is_deadlock<P: Position>(&self, was: &P, now: &P) -> bool {
        was.has_box(now.player()) && self.is_fatal_push(was, now)
    }

    fn is_fatal_push<P: Position>(&self, was: &P, now: &P) -> bool {
        let Some(pushed) = now.boxes().find(|&cell| !was.has_box(cell)) else { return false };
        if !self.live.contains(pushed) {
            return true;
        }
        if self.can_move(pushed, |cell| now.has_box(cell)) {
            return false;
        }
        // Take away each box that could move until only those are left that hold each other fast.
        let mut frozen: Vec<Cell> = now.boxes().collect();
        let is_free = |frozen: &[Cell], cell| self.can_move(cell, |other| frozen.contains(&other));
        while let Some(free) = frozen.iter().position(|&cell| is_free(&frozen, cell)) {
            frozen.swap_remove(free);
        }
        frozen.iter().any(|&cell| !self.goals.contains(cell))
    }

    /// Whether the box on `cell` has room on both sides along some axis, and a live cell on one.
    fn can_move(&self, cell: Cell, is_blocked: impl Fn(Cell) -> bool) -> bool {
        let side = |direction| self.room.neighbour(cell, direction).filter(|&at| !is_blocked(at));
        [Direction::Left, Direction::Up].into_iter().any(|direction| {
            let sides = side(direction).zip(side(direction.opposite()));
            sides.is_some_and(|(a, b)| self.live.contains(a) || self.live.contains(b))
        })
    }
}
