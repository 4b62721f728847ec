//! The result of one named check.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use crate::film::Film;
use crate::level::{LevelProof, counted};
use crate::matrix::Matrix;
use crate::script::Script;

/// Whether a check passed. An inconclusive check fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// The check ran and held.
    Passed,
    /// The check broke, or could not be carried out.
    Failed,
}

/// What one check or negative control found.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct CheckResult {
    /// The test's name, such as `stackup::never_grows`.
    pub name: String,
    /// The kind of check, in a word or two: `always`, `scenario`, `control`.
    pub kind: String,
    /// Whether it passed.
    pub outcome: Outcome,
    /// After a pass, one line on what was covered. After a failure, the whole message.
    pub message: String,
    /// For a negative control, the name of the check that it must trip.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub trips: Option<String>,
    /// What it found beyond passing or failing.
    #[serde(flatten)]
    pub evidence: Evidence,
}

/// The data behind a check's outcome.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Evidence {
    /// The script that shows the failure.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub script: Option<Script<serde_json::Value>>,
    /// The cells, if the check is a matrix. Parts with one name form one matrix in a report.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub matrix: Option<Matrix>,
    /// The proof, if the check searched a level.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub level: Option<LevelProof>,
    /// What was played, if the check is part of a sweep that ran to its end.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub coverage: Option<Coverage>,
    /// The replay file that holds `script`, from the package's folder unless it is absolute.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replay: Option<PathBuf>,
    /// The failure, or else the level's solution, as the game draws it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub film: Option<Film>,
}

/// How much of a game a sweep saw.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Coverage {
    /// The runs played.
    pub runs: usize,
    /// The inputs and frames played, with those replayed to return to a state.
    pub steps: usize,
    /// The distinct values of the sweep's hint or, without one, of a sample of its views.
    pub states: usize,
    /// Whether `states` counts them all, and is not a lower bound.
    pub is_every_state: bool,
    /// For a `sometimes`, the number of runs in which it came up.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub came_up: Option<usize>,
    /// The steps in the longest script. It is 0 if that is not known.
    #[serde(default, skip_serializing_if = "is_zero")]
    pub depth: usize,
    /// The outermost fields of the view that were not seen to change.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub unchanged: Vec<String>,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl fmt::Display for Coverage {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let counted = |count: usize, noun: &str| counted(count as u64, noun);
        let (runs, steps) = (counted(self.runs, "run"), counted(self.steps, "step"));
        let bound = if self.is_every_state { "" } else { "at least " };
        write!(out, "{runs}, {steps}, {bound}{}", counted(self.states, "distinct state"))?;
        if self.depth > 0 {
            write!(out, ", {} deep", counted(self.depth, "step"))?;
        }
        if !self.unchanged.is_empty() {
            write!(out, "; never seen to change: {}", self.unchanged.join(", "))?;
        }
        Ok(())
    }
}

impl CheckResult {
    /// The suite that the check belongs to: its name up to the first `::`.
    pub fn suite(&self) -> &str {
        self.name.split_once("::").map_or("", |(suite, _)| suite)
    }
}
