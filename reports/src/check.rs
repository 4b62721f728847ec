//! The result of one named check.

use serde::{Deserialize, Serialize};

use crate::level::LevelProof;
use crate::matrix::Matrix;
use crate::script::Script;

/// Whether a check passed. Doubt is a failure.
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
}

impl CheckResult {
    /// The suite that the check belongs to: its name up to the first `::`.
    pub fn suite(&self) -> &str {
        self.name.split_once("::").map_or("", |(suite, _)| suite)
    }
}
