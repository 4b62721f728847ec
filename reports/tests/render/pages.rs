//! Each page in full, against the copy in `expected/`.

use std::fs;
use std::path::Path;

use playproof_reports::check::Outcome;
use playproof_reports::matrix::Row;
use playproof_reports::report::{Cause, Report, Scope};

use crate::sample;

#[track_caller]
fn assert_is_expected(name: &str, text: &str) {
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/render/expected").join(name);
    if !fs::read_to_string(&file).is_ok_and(|expected| expected.lines().eq(text.lines())) {
        let actual = Path::new(env!("CARGO_TARGET_TMPDIR")).join(name);
        fs::write(&actual, text).unwrap();
        panic!("if the change is meant, copy {} to {}", actual.display(), file.display());
    }
}

/// The sample with few cells, and with a row that has no rates.
fn short() -> Report {
    let mut report = sample::report("");
    let rows = &mut report.matrices[0].rows;
    for row in &mut *rows {
        row.cells.retain(|cell| [10.0, 23.0, 60.0, 144.0].contains(&cell.fps.unwrap()));
    }
    let mut spike = rows[0].cells[1].clone();
    (spike.label, spike.fps, spike.runs) = ("5 s".into(), None, 3);
    rows.push(Row { name: "shipped spikes".into(), control: None, cells: vec![spike] });
    report
}

/// An audit in which a check fails and a control passes, and a survivor spans several lines. Another
/// survivor is old, and a mutant that was detected is no longer built.
fn audit() -> Report {
    let change = "survivors in new or changed code".into();
    let cause = Cause { file: "src/score.rs".into(), change, mutants: 1 };
    let since = Some("main".into());
    let scope = Scope { since, causes: vec![cause], listed: 8, chosen: 8, remembered: 1 };
    let mut report = Report { scope: Some(scope), has_check_matrix: false, ..short() };
    (report.checks[0].outcome, report.checks[3].outcome) = (Outcome::Passed, Outcome::Failed);
    report.matrices.clear();
    (report.mutants[4].is_old, report.mutants[7].was_detected) = (true, true);
    report.mutants.drain(5..7);
    report.mutants[0].change.as_mut().unwrap().before =
        "    if streak > 0 {\n        streak + 1\n    }".into();
    report
}

/// The page without its style and programs, which `.ci/page` tests in a browser.
fn markup(report: &Report) -> String {
    let page = report.to_html().replace(env!("CARGO_PKG_VERSION"), "VERSION");
    let body = &page[page.find("<body>").unwrap()..page.find("<script>").unwrap()];
    let blocks = ["<section", "<div", "<table", "<tr", "<figure", "<details", "<script"];
    blocks.iter().fold(body.to_owned(), |text, tag| text.replace(tag, &format!("\n{tag}")))
}

#[test]
fn the_terminal_shows_a_report_its_mutants_or_its_problems() {
    assert_is_expected("report.txt", &short().to_text());
    assert_is_expected("mutants.txt", &short().mutants_to_text());
    let audit = audit();
    let scope = audit.scope.as_ref().unwrap().to_text();
    assert_is_expected("audit.txt", &(scope + &audit.problems_to_text()));
}

#[test]
fn markdown_holds_an_audit_its_summary_and_the_totals() {
    assert_is_expected("audit.md", &audit().to_markdown());
    assert_is_expected("summary.md", &audit().to_summary());
    assert_is_expected("totals.md", &short().stable_tables().pop().unwrap().1);
}

#[test]
fn the_page_holds_every_part_of_a_report_and_of_an_audit() {
    assert_is_expected("report.html", &markup(&short()));
    assert_is_expected("audit.html", &markup(&audit()));
}
