//! The tables of one game: its checks, controls, matrices and named mutants.

use super::page::Page;
use crate::check::{CheckResult, Outcome};
use crate::mutant::{Expectation, NamedResult};
use crate::problem::{Game, covered, short};
use crate::report::Report;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Detail {
    Full,
    /// Only what does not depend on the machine or on a sweep's seed.
    Stable,
}

impl Report {
    pub(super) fn add_game(&self, page: &mut Page, name: &str, game: &Game<'_>, detail: Detail) {
        if !game.checks.is_empty() {
            page.heading(2, &format!("{name}: checks"));
        }
        let rows = game.checks.iter().map(|check| {
            let is_shown = detail == Detail::Full || check.evidence.level.is_some();
            let covered = if is_shown { covered(check) } else { String::new() };
            vec![short(&check.name).into(), check.kind.clone(), outcome(check, "passed"), covered]
        });
        let last = if detail == Detail::Full { "covered" } else { "proof" };
        page.table(&["check", "kind", "result", last], rows);

        if !game.controls.is_empty() {
            page.heading(2, &format!("{name}: negative controls"));
        }
        let rows = game.controls.iter().map(|control| {
            let trips = short(control.trips.as_deref().unwrap_or_default());
            vec![short(&control.name).into(), trips.into(), outcome(control, "tripped")]
        });
        page.table(&["control", "must trip", "result"], rows);

        let matrices = self.matrices.iter().filter(|it| it.name.split("::").next() == Some(name));
        matrices.for_each(|matrix| page.verbatim("text", &matrix.to_string()));

        if !game.named.is_empty() {
            page.heading(2, &format!("{name}: named mutants"));
        }
        let rows = game.named.iter().map(|named| {
            let failed = match self.counts_failed_checks() {
                true => named.failed_checks.len().to_string(),
                false => named.failed_checks.join(", "),
            };
            vec![named.id.clone(), named.description.clone(), verdict(named), failed]
        });
        let last = if self.counts_failed_checks() { "failed checks" } else { "first to fail" };
        page.table(&["mutant", "change", "verdict", last], rows);
    }
}

fn outcome(check: &CheckResult, passed: &str) -> String {
    if check.outcome == Outcome::Passed { passed } else { "FAILED" }.to_owned()
}

fn verdict(named: &NamedResult) -> String {
    match (named.is_as_declared(), named.expected) {
        (true, Expectation::Detected) => named.verdict.to_string(),
        (true, Expectation::Survives) => format!("{}, as it should", named.verdict),
        (false, Expectation::Detected) => format!("{}, BUT MUST BE DETECTED", named.verdict),
        (false, Expectation::Survives) => format!("{}, BUT MUST SURVIVE", named.verdict),
    }
}
