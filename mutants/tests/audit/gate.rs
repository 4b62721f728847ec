//! What an audit says, and how it ends.

use std::fs;

use crate::repository::{LIBRARY, committed};
use crate::support::{Project, Ran};

const SINCE: [&str; 3] = ["audit", "--since", "main"];

#[test]
fn a_weakened_test_fails_the_audit_which_says_where() {
    let project = Project::with_library(LIBRARY);
    project.write("playproof.toml", "catalogs = ['bugs.toml']");
    let bug = "id = 'adds-one'\ndescription = 'Healing gives one more'\nfile = 'src/lib.rs'";
    project
        .write("bugs.toml", format!("[[mutant]]\n{bug}\nfind = '+ gain'\nreplace = '+ gain + 1'"));
    let Some(project) = committed(project) else { return };
    project.run(&SINCE).exits(0).says("Scope: 9 of 9 mutants, compared with main.");

    project.edit("src/lib.rs", "assert_eq!(heal(3, 4), 7)", "assert!(heal(3, 4) > 6)");
    let ran = Ran::of(project.command(&SINCE).env_remove("GITHUB_ACTIONS")).exits(2);
    assert_eq!(ran.stdout, include_str!("weakened.txt").replace("\r\n", "\n"));
    for file in [
        "index.html",
        "report.md",
        "summary.md",
        "junit.xml",
        "playproof.sarif",
        "mutation-testing.json",
    ] {
        assert!(project.output(file).contains("replace + with "), "{file}");
    }

    let pattern = ran.stdout.split('\'').nth(1).unwrap();
    let listed = project.run(&["mutants", "--operators", "game", "-F", pattern, "--list"]).stdout;
    assert_eq!(listed, "src/lib.rs:2:12: replace + with * in heal\n");

    let summary = project.beside("summary");
    let mut on_github = project.command(&SINCE);
    on_github.env("GITHUB_ACTIONS", "true").env("GITHUB_STEP_SUMMARY", &summary);
    Ran::of(&mut on_github).exits(2).says("\n::error file=src/lib.rs,line=2,endLine=2,col=12,");
    assert_eq!(fs::read_to_string(summary).unwrap(), project.output("summary.md"));
}

#[test]
fn a_failing_test_fails_an_audit_and_commands_no_workflow() {
    let Some(project) = committed(Project::with_library(LIBRARY)) else { return };
    project.write("tests/new.rs", "#[test]\nfn broken() { panic!(\"no\\n::stop-commands::x\") }");
    let ran = Ran::of(
        project.command(&SINCE).env("GITHUB_ACTIONS", "true").env_remove("GITHUB_STEP_SUMMARY"),
    );
    let ran = ran.exits(4).says("Scope: 8 of 8").says("| ::stop-commands::x");
    assert!(!(ran.stdout + &ran.stderr).contains("\n::stop"));
    assert!(project.output("index.html").contains("this run proves nothing"));
}

#[test]
fn a_revision_that_cannot_be_used_gets_its_cause_and_its_cure() {
    let Some(project) = committed(Project::with_library(LIBRARY)) else { return };
    let error = |since: &str| project.run(&["audit", &format!("--since={since}")]).exits(6).stderr;
    assert_eq!(
        error("mian"),
        "error: cannot audit since mian: git knows no such revision. Check the spelling or \
         `git fetch` it; in CI a branch is usually there only as origin/NAME\n"
    );
    assert!(error("--all").contains("no such revision"));

    project.git(&["checkout", "--quiet", "--orphan", "other"]);
    project.write("new.txt", "");
    project.commit();
    assert!(error("main").contains("it shares no history with HEAD"));

    project.commit();
    project.git(&[
        "clone",
        "--quiet",
        "--no-local",
        "--depth=1",
        "--no-single-branch",
        ".",
        "../shallow",
    ]);
    fs::remove_dir_all(&project.root).unwrap();
    fs::rename(project.beside("shallow"), &project.root).unwrap();
    let cure =
        "this clone is shallow. Run `git fetch --unshallow`, or check out with `fetch-depth: 0`";
    assert!(error("HEAD~1").contains(cure) && error("origin/main").contains(cure));

    fs::rename(project.root.join(".git"), project.beside(".git")).unwrap();
    fs::write(project.beside(".gitignore"), "/project").unwrap();
    assert!(error("HEAD").contains("so it sees no change there"));
}

#[test]
fn a_mistyped_key_is_named_with_the_right_ones() {
    let project = Project::with_library(LIBRARY);
    project.write("playproof.toml", "format = 1\ncatalog = ['bugs.toml']\n");
    let expected =
        "unknown field `catalog`, expected one of `format`, `catalogs`, `unread`, `accept`";
    project.run(&["audit"]).exits(1).says("playproof.toml").says("line 2").says(expected);
}
