//! Accepting survivors, one or all, and entries that go stale.

use crate::repository::LIBRARY;
use crate::support::Project;

const UNTESTED: &str = "pub fn total(a: u8, b: u8) -> u8 {\n    a ^ b ^ a\n}\n";
const AUDIT: [&str; 3] = ["audit", "-F", r"with \| in total"];

#[test]
fn a_project_adopts_the_audit_by_accepting_all_and_then_refuses_new_survivors() {
    let project = Project::with_library(&format!("{UNTESTED}{LIBRARY}"));
    project.write("playproof.toml", "\u{feff}# Ours.\r\nformat = 1 # for now\r\n");
    let all = ["accept", "--all", "--reason", "Before the audit"];
    project.run(&all).exits(1).says("Run `cargo playproof audit` first");
    project.run(&AUDIT).exits(2);
    assert_eq!(project.run(&all).exits(0).stdout, "playproof.toml: 2 survivors accepted.\n");
    // Users commit these seals, so they must never change.
    let entry = |seal| {
        format!(
            "\n[[accept]]\nfile = \"src/lib.rs\"\nmutant = \"replace ^ with | in total\"\n\
             code = \"a ^ b ^ a\"\nseal = \"{seal}\"\nreason = \"Before the audit\"\n"
        )
    };
    let entries = entry("b3ed2bb83c07955c") + &entry("61af1c3a7008edc0");
    let expected = format!("# Ours.\nformat = 1 # for now\n{entries}");
    assert_eq!(
        project.read("playproof.toml").trim_start_matches('\u{feff}'),
        expected.replace('\n', "\r\n")
    );
    project.run(&all).exits(0).says("0 survivors accepted, 2 already there");
    project.run(&AUDIT).exits(0);
    assert_eq!(project.remembered(), 2);

    project.edit("src/lib.rs", "a ^ b ^ a", "let c = a ^ 1;\n\n    a^b // mixed\n        ^ a");
    project.run(&AUDIT).exits(2);
    let verdict =
        |place, verdict| format!("src/lib.rs:{place}: replace ^ with | in total: {verdict}");
    assert_eq!(
        project.verdicts(),
        [verdict("2:15", "survived"), verdict("5:9", "accepted"), verdict("4:6", "accepted")]
    );
    project.edit("src/lib.rs", "a ^ 1", "b ^ 1");
    project.run(&all).exits(1).says("src/lib.rs has changed since the last run");
}

#[test]
fn an_entry_is_reported_when_it_goes_stale_and_can_be_pruned() {
    let project = Project::with_library(&format!("{UNTESTED}{LIBRARY}"));
    let accept = |name| project.run(&["accept", name, "--reason", "It's \"fine\""]);
    accept("src/lib.rs:9:9: replace + with * in heal")
        .exits(1)
        .says("These are like it:\n  src/lib.rs:5:12: replace + with *");
    project.run(&["accept", "src/lib.rs:5:12: replace + with * in heal"]).exits(1).says("--reason");
    project.run(&["accept", "x", "--reason", "..."]).exits(1).says("say it in words");
    accept("src/lib.rs:5:12: replace + with * in heal").exits(0);
    accept("src/lib.rs:2:5: replace total -> u8 with 1").exits(0);
    accept("src/lib.rs:2:7: replace ^ with & in total").exits(0);
    project.edit("src/lib.rs", "fn total", "fn sum");
    accept("src/lib.rs:2:5: replace sum -> u8 with 0").exits(0);

    let ran = project.run(&["audit"]).exits(2);
    let ran =
        ran.says("\"replace + with * in heal\" in src/lib.rs is stale: that mutant is detected.");
    ran.says("\"replace total -> u8 with 1\" in src/lib.rs is stale: there is no such mutant.");
    project.run(&["accept", "--prune"]).exits(0).says("playproof.toml: 3 stale removed.");
    let kept = project.read("playproof.toml");
    assert!(kept.matches("[[accept]]").count() == 1 && kept.contains("replace sum"), "{kept}");
}

#[test]
fn an_entry_does_not_pass_to_a_duplicate_when_a_filter_leaves_only_the_duplicate() {
    let project = Project::with_library(&format!("{UNTESTED}{LIBRARY}"));
    project.run(&["accept", "src/lib.rs:2:7: replace ^ with | in total", "--reason=Why"]).exits(0);
    project.run(&["mutants", "-F", r"2:11: replace \^ with \|"]).exits(2);
    project.run(&["mutants", "-F", r"2:7: replace \^ with \|"]).exits(0);
}
