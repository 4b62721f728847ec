//! Scripts: a start, then inputs and frame times.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

/// What a game is built from.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
#[non_exhaustive]
pub struct Start {
    /// The seed for the game's own randomness.
    pub seed: u64,
    /// The level to start on, counted from 0.
    pub level: usize,
    // Read through methods, so that a matrix can tell when a game ignores them.
    #[serde(skip_serializing_if = "is_zero")]
    clock_seconds: f64,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    situation: BTreeMap<String, Value>,
}

fn is_zero(seconds: &f64) -> bool {
    *seconds == 0.0
}

impl Start {
    /// How long the program has been running when the game begins. Start the game's own clock
    /// here, and a matrix will try it days old. Default: 0.
    pub fn clock_seconds(&self) -> f64 {
        Asked::note(|asked| asked.clock = true);
        self.clock_seconds
    }

    /// The value that a matrix chose on the axis `name`, or `None` where there is no such axis, as
    /// in a sweep.
    ///
    /// # Panics
    /// If the value is not a `T`.
    #[track_caller]
    pub fn situation<T: DeserializeOwned>(&self, name: &str) -> Option<T> {
        Asked::note(|asked| _ = asked.situations.insert(name.to_owned()));
        let value = self.situation.get(name)?;
        match T::deserialize(value) {
            Ok(value) => Some(value),
            Err(error) => panic!("cannot read the situation {name}={value}: {error}"),
        }
    }

    /// The same start on a clock that is `seconds` old.
    #[must_use]
    pub fn with_clock_seconds(self, seconds: f64) -> Self {
        Start { clock_seconds: seconds, ..self }
    }

    /// The same start with `value` on the axis `name`.
    #[must_use]
    pub fn with_situation(mut self, name: &str, value: impl Into<Value>) -> Self {
        self.situation.insert(name.to_owned(), value.into());
        self
    }
}

/// What a game asked its [`Start`]. Varying something that it never asks for would test nothing.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Asked {
    /// Whether it read [`Start::clock_seconds`].
    pub clock: bool,
    /// The names that it gave to [`Start::situation`].
    pub situations: BTreeSet<String>,
}

thread_local! {
    static ASKED: RefCell<Option<Asked>> = const { RefCell::new(None) };
}

impl Asked {
    /// What `build` asks of any start, on this thread.
    pub fn during(build: impl FnOnce()) -> Self {
        ASKED.set(Some(Asked::default()));
        build();
        ASKED.take().unwrap_or_default()
    }

    fn note(question: impl FnOnce(&mut Asked)) {
        ASKED.with_borrow_mut(|asked| asked.as_mut().map(question));
    }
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
