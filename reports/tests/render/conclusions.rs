//! When a report is clean, and what it tells the user to run.

use playproof_reports::check::Outcome;
use playproof_reports::mutant::{Expectation, Verdict};
use playproof_reports::report::Report;

use crate::sample;

fn clean() -> Report {
    let mut report = sample::report("");
    report.checks[0].outcome = Outcome::Passed;
    report.named_mutants[1].expected = Expectation::Survives;
    report.mutants.retain(|mutant| mutant.verdict != Verdict::Survived);
    report
}

#[test]
fn any_one_problem_keeps_a_report_from_being_clean() {
    let conclusion =
        |report: Report| report.to_text().trim_end().lines().last().unwrap().to_owned();
    assert!(clean().is_clean());
    assert_eq!(
        conclusion(clean()),
        "Clean: 5 tests passed, 2 named mutants as declared, 3 of 6 generated mutants detected, 0 survived."
    );
    let spoil = |problem: fn(&mut Report), words: &str| {
        let mut report = clean();
        problem(&mut report);
        assert!(!report.is_clean(), "{words}");
        let said = conclusion(report);
        assert!(said.contains(words) && !said.starts_with("Clean"), "{said}");
    };
    spoil(|it| it.error = Some("the disk is full".into()), "this run proves nothing");
    spoil(|it| it.checks[2].outcome = Outcome::Failed, "4 tests passed, 1 failed");
    spoil(|it| it.mutants[0].verdict = Verdict::Survived, "2 of 6 generated mutants detected, 1 s");
    spoil(|it| it.mutants[5].was_detected = true, "1 no longer built");
    spoil(|it| it.named_mutants[0].verdict = Verdict::Unviable, "1 not as declared");
    spoil(|it| it.named_mutants[1].verdict = Verdict::Caught, "1 not as declared");
}

#[test]
fn the_command_for_a_survivor_keeps_each_flag_one_word() {
    let mut report = sample::report("");
    report.flags = ["--features", "a b", "", "it's"].map(String::from).into();
    report.mutants[0].name = "a.rs:1:1: replace f -> &'a str".into();
    let command = r"again: cargo playproof mutants --operators game --features 'a b' '' 'it'\''s' -F '^a\.rs:1:1: replace f -> &\x27a str$'";
    let annotations = report.to_github_annotations();
    assert!(annotations.contains(command), "{annotations}");
}

#[test]
fn junit_fails_the_checks_that_failed_and_says_why_a_mutant_is_skipped() {
    let junit = sample::report("").to_junit();
    let case = |name: &str| junit.split("<testcase").find(|case| case.contains(name)).unwrap();
    assert!(case("zone").contains("<failure") && !case("first").contains("<failure"));
    assert!(case("unseen").contains("<failure") && !case("no-bonus").contains("<failure"));
    assert!(case("with &amp; in").contains("Only the sound depends on it"));
}
