//! Sokoban and the switch puzzle as the search sees them. Every rule here is a call into the game.

use std::marker::PhantomData;

use playproof::search::Rules;
use playproof_core::puzzle::switches::{Rules as _, Shipped};
use playproof_core::puzzle::{Direction, Position, Room, sokoban, switches};

/// A level of either game.
pub trait Puzzle: Sync {
    /// Its floor and start.
    fn room(&self) -> &Room;

    /// The position after a step, or `None` if the game refuses it.
    fn step<P: Position>(&self, position: &P, direction: Direction) -> Option<P>;

    /// Whether the level is won.
    fn is_won(&self, position: &impl Position) -> bool;

    /// Whether the step from `was` to `now` is known to lose the level.
    fn is_deadlock<P: Position>(&self, _was: &P, _now: &P) -> bool {
        false
    }
}

impl Puzzle for sokoban::Level {
    fn room(&self) -> &Room {
        self.room()
    }

    #[inline(always)]
    fn step<P: Position>(&self, position: &P, direction: Direction) -> Option<P> {
        self.room().push(position, direction)
    }

    #[inline(always)]
    fn is_won(&self, position: &impl Position) -> bool {
        self.is_won(position)
    }

    #[inline(always)]
    fn is_deadlock<P: Position>(&self, was: &P, now: &P) -> bool {
        self.is_deadlock(was, now)
    }
}

impl Puzzle for switches::Level {
    fn room(&self) -> &Room {
        self.room()
    }

    #[inline(always)]
    fn step<P: Position>(&self, position: &P, direction: Direction) -> Option<P> {
        Shipped.step(self, position, direction)
    }

    #[inline(always)]
    fn is_won(&self, position: &impl Position) -> bool {
        self.is_won(position)
    }
}

/// A level whose positions are held as `P`.
pub struct Searched<L, P>(L, PhantomData<P>);

impl<L: Puzzle, P: Position> Searched<L, P> {
    /// The level and its start, or `None` if its positions do not fit in a `P`.
    pub fn new(level: L) -> Option<(Self, P)> {
        let start = level.room().start_as()?;
        Some((Searched(level, PhantomData), start))
    }
}

impl<L: Puzzle, P: Position> Rules for Searched<L, P> {
    type State = P;
    type Input = Direction;

    #[inline(always)]
    fn moves(&self, position: &P, mut play: impl FnMut(Direction, P)) {
        for direction in Direction::ALL {
            if let Some(next) = self.0.step(position, direction) {
                play(direction, next);
            }
        }
    }

    #[inline(always)]
    fn is_won(&self, position: &P) -> bool {
        self.0.is_won(position)
    }

    #[inline(always)]
    fn is_hopeless(&self, was: &P, now: &P) -> bool {
        self.0.is_deadlock(was, now)
    }
}
