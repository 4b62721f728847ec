//! What a user is told, and the exit code, when a run cannot go ahead or finds something.

mod support;

use support::Project;

const LIBRARY: &str = "pub fn heal(health: u8) -> u8 {
    health + 2
}
#[test]
fn heals() {
    assert_eq!(heal(2), 4);
}
#[test]
fn never_hurts() {
    assert!(heal(2) >= 2);
}
";

fn with_catalog(entries: &str) -> Project {
    let project = Project::with_library(LIBRARY);
    project.write("playproof.toml", "format = 1\ncatalogs = ['bugs.toml']\n");
    project.write("bugs.toml", entries);
    project
}

fn named(id: &str, find: &str, replace: &str) -> String {
    format!(
        "[[mutant]]\nid = '{id}'\nfile = 'src/lib.rs'\nfind = '{find}'\nreplace = '{replace}'\n"
    )
}

#[test]
fn a_survivor_fails_the_run_until_it_is_accepted() {
    let project = Project::with_library(LIBRARY);
    project
        .run(&["mutants"])
        .exits(2)
        .says("src/lib.rs:2:12: replace + with * in heal\n-   health + 2\n+   health * 2\n");
    let entry = "[[accept]]\nfile = '.\\src\\lib.rs'\nmutant = 'replace + with * in heal'\nreason = 'Health is always 2.'\n";
    project.write("playproof.toml", format!("\u{feff}{entry}").replace('\n', "\r\n"));
    project.run(&["mutants"]).exits(0).says("Health is always 2.");
    assert_eq!(project.list("missed"), ["src/lib.rs:2:12: replace + with * in heal"]);
}

#[test]
fn named_mutants_get_a_table_with_their_failed_checks_counted() {
    let harmless = named("same", "health + 2", "2 + health") + "expect = 'survives'\n";
    let project = with_catalog(
        &[named("hurts", "+ 2", "- 2"), named("weak", "+ 2", "+ 1"), harmless].concat(),
    );
    project.run(&["report", "-E", r"with \*"]).exits(0);
    let report = project.json("report.json");
    let row = |index: usize| {
        ["id", "verdict", "failed_checks"]
            .map(|key| report["named_mutants"][index][key].to_string())
            .join(" ")
    };
    assert_eq!(
        [0, 1, 2].map(row),
        [
            r#""hurts" "caught" ["heals","never_hurts"]"#,
            r#""weak" "caught" ["heals"]"#,
            r#""same" "survived" []"#
        ]
    );
    assert_eq!(
        [&report["checks"][0]["name"], &report["checks"][0]["outcome"]],
        ["heals", "passed"]
    );

    project.write("bugs.toml", named("same", "health + 2", "2 + health"));
    project.run(&["report", "-E", r"with \*"]).exits(2).says("BUT MUST BE DETECTED");
}

#[test]
fn a_named_mutant_must_match_exactly_once() {
    with_catalog(&named("gone", "health + 3", "health")).run(&["report"]).exits(1).says(
        "error: in bugs.toml: the named mutant gone is stale: its `find` must match src/lib.rs exactly once, and matches nowhere\n",
    );
    with_catalog("").run(&["report"]).exits(1).says("in bugs.toml: the catalog has no [[mutant]]");
    with_catalog(&named("twice", "heal(2)", "2"))
        .run(&["report"])
        .exits(1)
        .says("and matches 2 times (lines 6, 10)\n");
}

#[test]
fn a_bad_setting_is_named_with_its_file_and_line() {
    let project = Project::with_library(LIBRARY);
    project.write("playproof.toml", "format = 1\ncatalog = []\n");
    project
        .run(&["report"])
        .exits(1)
        .says("playproof.toml")
        .says("line 2")
        .says("unknown field `catalog`");
    project.write("playproof.toml", "format = 2\n");
    project.run(&["report"]).exits(1).says("reads format 1, not 2");
    project
        .run(&["mutants", "--test-package=nobody"])
        .exits(1)
        .says("the test package nobody is not in the workspace");
    project.run(&["mutants", "--no-such-flag"]).exits(1);
}

#[test]
fn tests_that_fail_or_do_not_build_unmutated_stop_the_run() {
    let project = Project::with_library(&LIBRARY.replace(", 4)", ", 5)"));
    project.run(&["report"]).exits(4).says("the tests fail with no mutant on").says("heals");
    let report = project.json("report.json");
    assert_eq!(report["checks"][0]["outcome"], "failed");
    assert_eq!(report["mutants"], serde_json::json!([]));

    project.write("src/lib.rs", LIBRARY.replace("health + 2", "health + two"));
    project
        .run(&["mutants"])
        .exits(4)
        .says("the tests do not build")
        .says("cannot find value `two`");
}

#[test]
fn nothing_to_test_is_an_error_but_an_empty_diff_or_shard_passes() {
    let project = Project::with_library(LIBRARY);
    project.run(&["mutants", "-f", "other.rs"]).exits(1).says("no mutants were found");
    project.run(&["mutants", "--shard=99/100"]).exits(0).says("This diff or shard has no mutants");
    project.write("a.diff", "");
    project
        .run(&["mutants", "--in-diff=a.diff"])
        .exits(0)
        .says("This diff or shard has no mutants");
    assert_eq!(project.list("caught"), [""; 0]);

    project.write("a.diff", "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -2 +2 @@\n-a\n+b\n");
    project.run(&["mutants", "--in-diff=a.diff"]).exits(5);
    project.run(&["mutants", "--in-diff=missing.diff"]).exits(6);

    project.write("src/lib.rs", "pub fn heal(health: u8) -> u8 { health + 2 }");
    project.run(&["mutants"]).exits(1).says("no tests ran in game");
}

#[test]
#[cfg(target_os = "linux")]
fn a_failed_install_of_cargo_mutants_is_explained() {
    let project = Project::with_library(LIBRARY);
    let toolchain = std::path::Path::new(env!("CARGO")).parent().unwrap();
    let mut command = project.command(&["mutants"]);
    command.env("PATH", toolchain).env("XDG_CACHE_HOME", project.beside("cache"));
    command.env("CARGO_HOME", project.beside("cargo")).env("CARGO_NET_OFFLINE", "true");
    support::Ran::of(&mut command)
        .exits(1)
        .says("Installing it into")
        .says("cargo install --locked cargo-mutants@27.1.0");
}
