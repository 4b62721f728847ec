//! Moving through the maze, from middle to middle.

use serde::Serialize;

use super::level::{Direction, Level, Square};

/// What a walker is doing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Gait {
    /// In a middle, about to choose a way.
    Choosing,
    /// On the way to the next middle.
    Walking,
    /// In a middle, with a wall ahead.
    Stopped,
}

/// The player or the ghost.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
#[non_exhaustive]
pub struct Walker {
    /// The square whose middle it reached last.
    pub square: Square,
    /// The way that it faces.
    pub heading: Direction,
    /// How far it is past that middle, in squares, from 0 up to 1.
    pub along: f64,
    /// Whether it is moving.
    pub gait: Gait,
    /// Where it last decided whether to turn, go on or stop.
    pub decided_at: Square,
    /// How often it has decided. When this changes, draw a ring at `decided_at`.
    pub decisions: u32,
}

impl Walker {
    pub(super) fn new(square: Square) -> Self {
        let (heading, gait) = (Direction::Right, Gait::Choosing);
        Walker { square, heading, along: 0.0, gait, decided_at: square, decisions: 0 }
    }

    /// Its centre in squares, where the middle of the top left square is `(0, 0)`. In a tunnel it
    /// is up to a square beyond the edge.
    pub fn position(&self) -> (f64, f64) {
        let (x, y) = (self.square.x as f64, self.square.y as f64);
        match self.heading {
            Direction::Up => (x, y - self.along),
            Direction::Left => (x - self.along, y),
            Direction::Down => (x, y + self.along),
            Direction::Right => (x + self.along, y),
        }
    }

    /// Turns the way that `choose` asks if it is open, and stops if there is a wall ahead.
    pub(super) fn decide(&mut self, level: &mut Level, choose: &mut impl Choose) {
        let wanted = choose(level, self);
        if level.is_open(self.square, wanted) {
            self.heading = wanted;
        }
        self.gait = Gait::Walking;
        if !level.is_open(self.square, self.heading) {
            // The rest of the frame's distance is thrown away.
            (self.gait, self.along) = (Gait::Stopped, 0.0);
        }
        self.decided_at = self.square;
        self.decisions += 1;
    }

    /// Counts the next middle as reached if it has been, and says so.
    pub(super) fn reach_next_middle(&mut self, level: &Level) -> bool {
        let has_reached = self.along >= 1.0;
        if has_reached {
            self.along -= 1.0;
            self.square = level.next(self.square, self.heading);
        }
        has_reached
    }
}

/// What a walker does in a middle: it may eat, and it says which way it wants to go.
pub trait Choose: FnMut(&mut Level, &Walker) -> Direction {}
impl<F: FnMut(&mut Level, &Walker) -> Direction> Choose for F {}

/// How a distance becomes movement and decisions.
pub trait Rules {
    /// Moves a walker, who is [`Gait::Walking`], by `squares`.
    fn travel(
        &self,
        walker: &mut Walker,
        squares: f64,
        level: &mut Level,
        choose: &mut impl Choose,
    );
}

/// The real rules: decide at every middle passed, however long or short the frame.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shipped;

impl Rules for Shipped {
    fn travel(
        &self,
        walker: &mut Walker,
        squares: f64,
        level: &mut Level,
        choose: &mut impl Choose,
    ) {
        walker.along += squares;
        while walker.reach_next_middle(level) {
            walker.decide(level, choose);
        }
    }
}
