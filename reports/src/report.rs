//! Everything that one run found: the contents of `report.json`.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::check::{CheckResult, Outcome};
use crate::matrix::{self, Matrix};
use crate::mutant::{MutantResult, NamedResult, Verdict};

/// The version of `report.json` that this crate writes.
pub const FORMAT: u32 = 1;

/// The results of a run.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Report {
    /// The version of the file.
    pub format: u32,
    /// The name of the workspace's folder.
    #[serde(default)]
    pub project: String,
    /// The way from the repository's root to the workspace's: empty, or ending in `/`.
    #[serde(default)]
    pub folder: String,
    /// The options that another run needs to build and test as this one did.
    #[serde(default)]
    pub flags: Vec<String>,
    /// Why the run stopped before it was through. The lists are then incomplete.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
    /// What was judged, if the run is an audit.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<Scope>,
    /// Which part this is, if the run is one of several.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub shard: Option<Shard>,
    /// What the user should know, though it fails nothing.
    pub notices: Vec<String>,
    /// The unmutated tests: the harness's checks and controls, and plain tests.
    pub checks: Vec<CheckResult>,
    /// In their catalogs' order.
    pub named_mutants: Vec<NamedResult>,
    /// In cargo-mutants' order.
    pub mutants: Vec<MutantResult>,
    /// The frame-rate matrices, each with its controls' rows.
    pub matrices: Vec<Matrix>,
    /// Whether every test was run on every generated mutant, so that `failed_checks` is complete.
    #[serde(default)]
    pub has_check_matrix: bool,
    /// The text of each file that has generated mutants, with `\n` line ends.
    #[serde(default)]
    pub sources: BTreeMap<String, String>,
}

/// What an audit judged, and why the change fails it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Scope {
    /// The revision that the project is compared with, if any.
    pub since: Option<String>,
    /// Why mutants count against the change, in order.
    pub causes: Vec<Cause>,
    /// How many mutants, named and generated, the project has.
    pub listed: usize,
    /// How many of them are judged.
    pub chosen: usize,
    /// How many of their verdicts were remembered from an earlier run.
    pub remembered: usize,
}

/// One reason why some mutants of a file count against a change.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cause {
    /// From the workspace root, with forward slashes.
    pub file: String,
    /// What has happened to them.
    pub change: String,
    /// How many they are.
    pub mutants: usize,
}

impl Scope {
    /// Adds a cause, or more mutants to one that is there.
    pub fn add(&mut self, cause: Cause) {
        let order = |it: &Cause| (&it.file, &it.change).cmp(&(&cause.file, &cause.change));
        match self.causes.binary_search_by(order) {
            Ok(at) => self.causes[at].mutants += cause.mutants,
            Err(at) => self.causes.insert(at, cause),
        }
    }
}

/// One part of a run that is spread over several machines.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Shard {
    /// Counted from 0.
    pub index: usize,
    /// How many parts there are.
    pub count: usize,
    /// Whether the mutants were dealt out in turn, and not in slices.
    pub is_round_robin: bool,
    /// The same in all parts of one run: a digest of its files, options and mutants.
    pub run: String,
}

impl Default for Report {
    fn default() -> Self {
        Report {
            format: FORMAT,
            project: String::new(),
            folder: String::new(),
            flags: Vec::new(),
            error: None,
            scope: None,
            shard: None,
            notices: Vec::new(),
            checks: Vec::new(),
            named_mutants: Vec::new(),
            mutants: Vec::new(),
            matrices: Vec::new(),
            has_check_matrix: false,
            sources: BTreeMap::new(),
        }
    }
}

impl Report {
    /// Takes the checks, and gathers their cells into [`Report::matrices`].
    pub fn set_checks(&mut self, checks: impl IntoIterator<Item = CheckResult>) {
        self.checks = checks.into_iter().collect();
        self.matrices =
            matrix::merge(self.checks.iter_mut().filter_map(|check| check.evidence.matrix.take()));
    }

    /// The generated mutants with this verdict.
    pub fn with_verdict(&self, verdict: Verdict) -> impl Iterator<Item = &MutantResult> {
        self.mutants.iter().filter(move |mutant| mutant.verdict == verdict)
    }

    /// The generated mutants that fail the run.
    pub fn needing_attention(&self) -> impl Iterator<Item = &MutantResult> {
        self.mutants.iter().filter(|mutant| mutant.needs_attention())
    }

    /// Whether the run went through and nothing needs attention.
    pub fn is_clean(&self) -> bool {
        self.error.is_none()
            && self.checks.iter().all(|check| check.outcome == Outcome::Passed)
            && self.needing_attention().next().is_none()
            && self.named_mutants.iter().all(NamedResult::is_as_declared)
    }
}
