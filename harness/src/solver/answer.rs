//! What a search answers.

use std::fmt;

use playproof_reports::level::{LevelProof, LevelVerdict, counted};

/// Whether a level can be won. `I` is the game's input.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub enum Answer<I> {
    /// It can.
    Solved {
        /// A shortest script that wins.
        shortest: Vec<I>,
        /// How many states were found.
        states: usize,
    },
    /// Every reachable state was visited, and none is won.
    Unsolvable {
        /// How many states there are, leaving out any that were skipped as hopeless.
        states: usize,
    },
    /// A limit ended the search first, so nothing is known.
    GaveUp(GaveUp),
}

impl<I> Answer<I> {
    /// The answer as data for a report.
    pub fn proof(&self) -> LevelProof {
        match self {
            Answer::Solved { shortest, states } => LevelProof {
                moves: Some(shortest.len()),
                ..LevelProof::new(LevelVerdict::Solved, *states)
            },
            Answer::Unsolvable { states } => LevelProof::new(LevelVerdict::Unsolvable, *states),
            Answer::GaveUp(gave_up) => LevelProof::new(LevelVerdict::GaveUp, gave_up.states),
        }
    }
}

/// A search that reached a limit with states still unvisited.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("gave up at {limit}, {} deep", counted(*.depth as u64, "move"))]
pub struct GaveUp {
    /// The limit that it reached.
    pub limit: Limit,
    /// How many states it had found.
    pub states: usize,
    /// How many moves lead to the farthest of them.
    pub depth: usize,
}

/// Something that a search can run out of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// The most states that it may hold.
    States(usize),
    /// The most bytes that it may hold.
    Bytes(u64),
    /// A graph holds fewer than 2³² moves.
    Moves,
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let amount = match *self {
            Limit::States(states) => counted(states as u64, "state"),
            Limit::Bytes(bytes) if bytes % (1 << 20) == 0 => format!("{} MiB", bytes >> 20),
            Limit::Bytes(bytes) => counted(bytes, "byte"),
            Limit::Moves => format!("{} moves in one graph", u32::MAX),
        };
        write!(out, "the limit of {amount}")
    }
}

/// How far a running search has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// How many states it has found.
    pub states: usize,
    /// How many moves lead to the farthest of them.
    pub depth: usize,
}
