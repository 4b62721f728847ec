//! Scripts: a start, then inputs and frame times.

use serde::{Deserialize, Serialize};

/// What a game is built from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Start {
    /// The seed for the game's own randomness.
    pub seed: u64,
    /// The level to start on, counted from 0.
    pub level: usize,
}

/// One thing that happens to a game.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Step<I> {
    /// The player does something.
    Input(I),
    /// One frame of this many seconds passes.
    Frame(f64),
}

/// Everything needed to play a run again.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Script<I> {
    /// What the game is built from.
    pub start: Start,
    /// What happens to it, in order.
    pub steps: Vec<Step<I>>,
}

impl<I> Script<I> {
    /// A script in which nothing has happened yet.
    pub fn new(start: Start) -> Self {
        Script { start, steps: Vec::new() }
    }
}

impl<I: Serialize> Script<I> {
    /// The same script with its inputs as JSON, for code that does not know their type.
    pub fn to_json(&self) -> serde_json::Result<Script<serde_json::Value>> {
        serde_json::from_value(serde_json::to_value(self)?)
    }
}
