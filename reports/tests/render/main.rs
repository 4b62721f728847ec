//! What each renderer makes of a report. The page itself is tested in a browser, by `.ci/page`.

mod conclusions;
mod pages;
mod sample;
mod sarif;

use std::fs;
use std::path::Path;

use playproof_reports::ci::without_commands;
use playproof_reports::mutant::Verdict;
use playproof_reports::report::Report;
use sample::MARKUP;
use serde_json::Value;

fn parsed(text: &str) -> Value {
    serde_json::from_str(text).unwrap()
}

#[test]
fn annotations_name_each_problem_and_its_place() {
    assert_eq!(
        sample::report("").to_github_annotations().lines().collect::<Vec<_>>(),
        [
            "::error title=The control zone does not trip maze%3A%3Acorridor::The control zone does not trip maze::corridor%0Acorridor stayed green",
            "::error file=my game/src/score.rs,line=3,endLine=3,title=The named mutant unseen must be detected%2C but its verdict is survived::The named mutant unseen must be detected, but its verdict is survived%0ANo bonus is paid",
            r"::error file=my game/src/score.rs,line=3,endLine=3,col=20,endColumn=21,title=Survived%3A replace + with - in bonus::Survived: replace + with - in bonus%0Amaze::lands runs this code and does not notice the change.%0Aagain: cargo playproof mutants --operators game -F '^src/score\.rs:3:20: replace \+ with - in bonus$'",
            r"::error file=my game/src/sound.rs,line=3,endLine=3,col=20,endColumn=21,title=Survived%3A replace + with | in bonus::Survived: replace + with | in bonus%0ANo test runs this code.%0Aagain: cargo playproof mutants --operators game -F '^src/sound\.rs:3:20: replace \+ with \| in bonus$'",
        ]
    );
}

#[test]
fn a_users_text_makes_no_workflow_command() {
    let report = sample::report(MARKUP);
    let annotations = report.to_github_annotations();
    assert_eq!(annotations.lines().count(), 4);
    assert!(annotations.contains("%250A%0A::error::"));
    assert_eq!(
        without_commands("a::b\n  ::error::x\r::y ##[z]"),
        "a::b\n|   ::error::x\r| ::y ## [z]"
    );
}

#[test]
fn a_users_text_makes_no_markdown() {
    let report = sample::report(MARKUP);
    let tables = report.stable_tables().into_iter().map(|(_, table)| table);
    for page in tables.chain([report.to_markdown(), report.to_summary()]) {
        let outside_fences = String::from_iter(page.split("\n```").step_by(2));
        assert!(outside_fences.contains(r"\<img"), "{page}");
        for markup in [">< img", "t><img", "[b](c)", " | `a`", "\u{1b}"] {
            assert!(!outside_fences.contains(markup), "{markup} in {page}");
        }
    }
}

#[test]
fn junit_fails_a_case_for_each_problem() {
    let mut report = sample::report("");
    let counts = |report: &Report| report.to_junit().lines().nth(1).unwrap().to_owned();
    assert!(counts(&report).contains(r#"tests="16""#), "{}", counts(&report));
    assert!(counts(&report).contains(r#"failures="4" errors="0""#), "{}", counts(&report));
    assert_eq!(report.to_junit().matches("<skipped").count(), 3);
    report.error = Some("the disk is full".into());
    assert!(counts(&report).contains(r#"errors="1""#));
}

#[test]
fn each_verdict_has_its_status_among_the_elements() {
    let files = &parsed(&sample::report("").to_mutation_testing_json())["files"];
    let statuses =
        |file: &str| Vec::from_iter((0..4).map(|at| &files[file]["mutants"][at]["status"]));
    assert_eq!(statuses("src/score.rs"), ["Survived", "Killed", "Timeout", "Killed"]);
    assert_eq!(statuses("src/sound.rs"), ["NoCoverage", "Ignored", "CompileError", "Ignored"]);
}

#[test]
fn committed_tables_ignore_what_may_differ_between_runs() {
    let (report, mut other) = (sample::report(""), sample::report(""));
    other.mutants[1].verdict = Verdict::Hung;
    other.mutants[1].failed_checks.clear();
    other.mutants[0].name = other.mutants[0].name.replace(":3:", ":9:");
    other.checks[4].message = "5 runs".into();
    assert_eq!(report.stable_tables(), other.stable_tables());
    other.mutants[1].verdict = Verdict::Survived;
    assert_ne!(report.stable_tables(), other.stable_tables());
}

#[test]
fn github_gets_no_more_than_it_takes_and_is_told_of_the_rest() {
    let report = sample::large(4000);
    let (summary, annotations) = (report.to_summary(), report.to_github_annotations());
    assert!(
        summary.len() < 1 << 20 && summary.ends_with("And 1902 more, which index.html lists.\n")
    );
    assert_eq!(
        annotations.lines().nth(9),
        Some("::error title=Playproof::And 1993 more: see the summary.")
    );
}

#[test]
#[ignore = "it writes the samples for `.ci/page`"]
fn write_samples() {
    let folder = std::env::var_os("PLAYPROOF_SAMPLES").expect("`.ci/page` names the folder");
    let stopped = Report { error: Some(MARKUP.into()), ..Report::default() };
    let (plain, markup, large) =
        (sample::report(""), sample::report(MARKUP), sample::large(20_000));
    for (name, report) in
        [("plain", plain), ("markup", markup), ("large", large), ("stopped", stopped)]
    {
        let write =
            |ending, text| fs::write(Path::new(&folder).join(name).with_extension(ending), text);
        write("html", report.to_html()).unwrap();
        write("xml", report.to_junit()).unwrap();
        write("json", report.to_mutation_testing_json()).unwrap();
    }
}

#[test]
fn a_terminal_gets_every_survivor_but_only_the_first_hundred_accepted() {
    let mut report = sample::large(1000);
    let survivors = report.mutants.iter_mut().filter(|it| it.verdict == Verdict::Survived);
    for mutant in survivors.take(250) {
        (mutant.verdict, mutant.reason) = (Verdict::Accepted, Some("Harmless".into()));
    }
    let (text, markdown) = (report.problems_to_text(), report.to_markdown());
    assert_eq!(text.matches("Harmless").count(), 100);
    assert_eq!(markdown.matches("Harmless").count(), 250);
    assert_eq!(report.mutants_to_text().matches("Harmless").count(), 250);
    assert!(text.contains("And 150 more, which index.html lists."));
    assert!(report.with_verdict(Verdict::Survived).all(|it| text.contains(&it.name)));
}
