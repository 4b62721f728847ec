//! JUnit XML: a test case for each check and each mutant.

use std::collections::BTreeMap;

use quick_junit::{NonSuccessKind, TestCase, TestCaseStatus, TestSuite};

use crate::check::Outcome;
use crate::mutant::Verdict;
use crate::problem::{self, Kind, Problem};
use crate::report::Report;

impl Report {
    /// JUnit XML, in which a case fails for each reason why the run does.
    pub fn to_junit(&self) -> String {
        let mut suites = BTreeMap::<String, Vec<TestCase>>::new();
        let mut add = |suite: String, name: &str, status| {
            let mut case = TestCase::new(name, status);
            case.set_classname(&suite);
            suites.entry(suite).or_default().push(case);
        };
        // Without this case, a run with no mutants would look like a missing report.
        let stopped = self.problems().next().filter(|problem| problem.kind == Kind::Stopped);
        add("playproof".into(), "the run goes through", status(stopped));
        for check in &self.checks {
            let failure = (check.outcome == Outcome::Failed).then(|| problem::failure(check));
            let suite = if check.kind == "test" { "tests" } else { check.suite() };
            add(suite.to_owned(), &check.name, status(failure));
        }
        for named in &self.named_mutants {
            let surprise = (!named.is_as_declared()).then(|| problem::surprise(named));
            let status = match named.verdict {
                Verdict::NotBuilt => skipped(&named.verdict.to_string()),
                _ => status(surprise),
            };
            add(format!("named mutants of {}", named.game), &named.id, status);
        }
        for mutant in &self.mutants {
            let status = match mutant.verdict {
                _ if mutant.needs_attention() => status(Some(self.survivor(mutant))),
                Verdict::Survived => skipped("it survived before the change too"),
                verdict if verdict.is_detected() => status(None),
                verdict => skipped(mutant.reason.as_ref().unwrap_or(&verdict.to_string())),
            };
            add(format!("mutants of {}", mutant.file), &mutant.name, status);
        }
        let mut report = quick_junit::Report::new("Playproof");
        for (name, cases) in suites {
            let mut suite = TestSuite::new(name);
            suite.add_test_cases(cases);
            report.add_test_suite(suite);
        }
        let xml = report.to_string().expect("a string takes all that is written to it");
        // XML cannot hold these two, even escaped.
        xml.replace(['\u{fffe}', '\u{ffff}'], "\u{fffd}")
    }
}

fn status(problem: Option<Problem<'_>>) -> TestCaseStatus {
    let Some(problem) = problem else { return TestCaseStatus::success() };
    let is_error = problem.kind == Kind::Stopped;
    let kind = if is_error { NonSuccessKind::Error } else { NonSuccessKind::Failure };
    let mut status = TestCaseStatus::non_success(kind);
    status.set_message(&problem.title).set_description(problem.message());
    status
}

fn skipped(reason: &str) -> TestCaseStatus {
    let mut status = TestCaseStatus::skipped();
    status.set_message(reason);
    status
}
