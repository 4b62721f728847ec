//! Mutants and their verdicts.

use std::fmt;

use serde::{Deserialize, Serialize};

/// What became of a mutant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    /// A test failed.
    Caught,
    /// A test process died.
    Crashed,
    /// A test would never have ended, or ran out of time.
    Hung,
    /// Every test passed.
    Survived,
    /// Every test passed, and `playproof.toml` gives a reason why that is right.
    Accepted,
    /// It does not compile.
    Unviable,
    /// It is in code that `cfg` leaves out of the build.
    NotBuilt,
}

impl Verdict {
    /// Every verdict, in the order in which tables show them.
    pub const ALL: [Verdict; 7] = [
        Self::Caught,
        Self::Crashed,
        Self::Hung,
        Self::Survived,
        Self::Accepted,
        Self::Unviable,
        Self::NotBuilt,
    ];

    /// Whether the tests noticed the mutant, in any way.
    pub fn is_detected(self) -> bool {
        matches!(self, Self::Caught | Self::Crashed | Self::Hung)
    }
}

impl fmt::Display for Verdict {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(out)
    }
}

/// The verdict that a named mutant declares.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Expectation {
    /// It is a bug, and the tests must notice it.
    #[default]
    #[serde(alias = "caught")]
    Detected,
    /// It changes nothing, and the tests must pass.
    #[serde(alias = "survived")]
    Survives,
}

/// A generated mutant and its verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct MutantResult {
    /// As cargo-mutants names it: `file:line:column: description`.
    pub name: String,
    /// What became of it.
    pub verdict: Verdict,
    /// From the workspace root, with forward slashes.
    pub file: String,
    /// Where the replaced text begins.
    pub start: Position,
    /// Just past where it ends.
    pub end: Position,
    /// What replaces it.
    pub replacement: String,
    /// For a survivor, the lines that the edit touches.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub change: Option<Change>,
    /// The first tests seen to fail, or all that do if the report has the check matrix.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub failed_checks: Vec<String>,
    /// For a survivor, the tests or test programs that run the mutated code, where that is known.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reached_by: Option<Vec<String>>,
    /// Whether it was judged by a build of its own.
    pub rebuilt: bool,
    /// Why it is accepted.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    /// After `audit --since`: it survived at that revision too, in the same code, and so passes.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_old: bool,
    /// After `audit --since`: it was detected at that revision, and is not now.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub was_detected: bool,
}

impl MutantResult {
    /// Whether it fails the run.
    pub fn needs_attention(&self) -> bool {
        match self.verdict {
            Verdict::Survived => !self.is_old,
            verdict => verdict == Verdict::NotBuilt && self.was_detected,
        }
    }

    /// The name without its place, which stays the same when lines move.
    pub fn description(&self) -> &str {
        self.name.split_once(": ").map_or(&self.name, |(_, description)| description)
    }
}

/// A place in a file with `\n` line ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Position {
    /// Counted from 1.
    pub line: usize,
    /// In characters, counted from 1.
    pub column: usize,
}

/// Whole lines of source, without and with an edit.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Change {
    /// The real source.
    pub before: String,
    /// The mutated source.
    pub after: String,
}

/// A named mutant and its verdict.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct NamedResult {
    /// Its id in the catalog.
    pub id: String,
    /// The game whose survival table it belongs to.
    pub game: String,
    /// The bug, in words.
    pub description: String,
    /// The file that it edits, from the workspace root, with forward slashes.
    #[serde(default)]
    pub file: String,
    /// The line on which the edit begins.
    #[serde(default)]
    pub line: usize,
    /// The verdict that it declares.
    pub expected: Expectation,
    /// What became of it.
    pub verdict: Verdict,
    /// Every test that failed on it. An audit stops at the first.
    pub failed_checks: Vec<String>,
}

impl NamedResult {
    /// Whether it got the verdict that it declares. One that was left out of the build passes.
    pub fn is_as_declared(&self) -> bool {
        self.verdict == Verdict::NotBuilt
            || match self.expected {
                Expectation::Detected => self.verdict.is_detected(),
                Expectation::Survives => self.verdict == Verdict::Survived,
            }
    }
}
