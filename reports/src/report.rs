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
    /// Why the run stopped before it was through. The lists are then incomplete.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub error: Option<String>,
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

impl Default for Report {
    fn default() -> Self {
        let (notices, checks, named_mutants, mutants, matrices, sources) = Default::default();
        Report {
            format: FORMAT,
            error: None,
            notices,
            checks,
            named_mutants,
            mutants,
            matrices,
            has_check_matrix: false,
            sources,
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

    /// Whether the run went through and nothing needs attention.
    pub fn is_clean(&self) -> bool {
        self.error.is_none()
            && self.checks.iter().all(|check| check.outcome == Outcome::Passed)
            && self.with_verdict(Verdict::Survived).next().is_none()
            && self.named_mutants.iter().all(NamedResult::is_as_declared)
    }
}
