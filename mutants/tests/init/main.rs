//! `cargo playproof init`, run on small projects.

#[path = "../support/mod.rs"]
mod support;

mod gitignore;
mod manifests;
mod origins;
mod terminal;

use std::fs;
use std::path::Path;
use std::process::Command;

use support::{Project, Ran, files};

const PROGRAM: &str = env!("CARGO_BIN_EXE_cargo-playproof");
const URL: &str = "https://example.invalid/playproof";
const PACKAGE: &str = "[package]\nname = \"game\"\nedition = \"2024\"\n";

fn checkout() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap()
}

fn project(manifest: &str) -> Project {
    let project = Project::with_library("");
    project.write("Cargo.toml", manifest);
    project
}

fn add_member(project: &Project, name: &str, rest: &str) {
    project.write(format!("{name}/Cargo.toml"), format!("[package]\nname = \"{name}\"\n{rest}"));
    project.write(format!("{name}/src/lib.rs"), "");
}

fn init_with(program: &Path, project: &Project, arguments: &[&str]) -> Ran {
    Ran::of(
        Command::new(program)
            .current_dir(&project.root)
            .args(["playproof", "init"])
            .args(arguments),
    )
}

fn init(project: &Project, arguments: &[&str]) -> Ran {
    init_with(PROGRAM.as_ref(), project, arguments)
}

fn read(project: &Project, path: &str) -> String {
    fs::read_to_string(project.root.join(path)).unwrap()
}

#[track_caller]
fn refuses(project: &Project, arguments: &[&str], message: &str) {
    let before = files(&project.root);
    init(project, arguments).exits(1).says(message);
    assert_eq!(files(&project.root), before);
}

#[test]
#[ignore = "builds the harness afresh"]
fn the_suite_passes_in_every_edition_and_fails_as_its_comment_says() {
    let project = project("[workspace]\nresolver = \"2\"\nmembers = [\"e20*\"]\n");
    project.write("Cargo.lock", fs::read(checkout().join("Cargo.lock")).unwrap());
    let editions = ["2015", "2018", "2021", "2024"];
    for edition in editions {
        add_member(&project, &format!("e{edition}"), &format!("edition = \"{edition}\"\n"));
    }
    project.write("e2015/tests/older.rs", "#[test] fn is_still_found() {}");
    for edition in editions {
        init(&project, &["-d", &format!("e{edition}/src")]).exits(0);
    }
    let test = |arguments: &[&str]| {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.current_dir(&project.root).args(["test", "--offline", "--tests"]).args(arguments);
        cargo.env("CARGO_TARGET_DIR", Path::new(env!("CARGO_TARGET_TMPDIR")).join("init"));
        Ran::of(cargo.env("CARGO_PROFILE_DEV_DEBUG", "false").env("CARGO_INCREMENTAL", "0"))
    };
    let ran = test(&[]).exits(0).says("is_still_found ... ok");
    assert_eq!(ran.stdout.matches("ok. 3 passed").count(), editions.len(), "{}", ran.stdout);
    assert!(!ran.stderr.contains("(test \"playproof\") generated"), "{}", ran.stderr);

    let path = "e2024/tests/playproof.rs";
    project.write(path, read(&project, path).replace(").min(100.0)", ")"));
    test(&[]).exits(101).says("health_in_range broke").says("1. Drink");
}

#[test]
fn it_says_what_it_did_and_a_second_run_changes_nothing() {
    let project = project(PACKAGE);
    let first = init(&project, &["--git", URL, "--ci"]).exits(0);
    assert_eq!(
        first.stdout,
        format!(
            "Added the dev-dependency playproof, from {URL}\nWrote tests/playproof.rs\n\
             Added playproof.out to .gitignore\nWrote .github/workflows/playproof.yml\n\
             Edited Cargo.toml\n\n\
             Next:\n  cargo test --test playproof\n  cargo playproof report\n"
        )
    );
    project.write("tests/playproof.rs", "fn main() {}");
    project.write(".github/workflows/playproof.yml", "mine");
    let before = files(&project.root);
    init(&project, &["--ci"]).exits(0).says("Kept tests/playproof.rs\nKept .github");
    init(&project, &["--git", URL]).exits(0);
    assert_eq!(files(&project.root), before);
    refuses(&project, &["--git", "file:///other"], &format!("already takes playproof from {URL}"));
}

#[test]
fn a_test_of_the_same_name_is_left_alone() {
    for path in ["tests/playproof.rs", "tests/playproof/main.rs"] {
        let project = project(PACKAGE);
        project.write(path, "#[test] fn mine() {}");
        refuses(&project, &[], &format!("{path} is already there"));
        init(&project, &["--name", "rules"]).exits(0).says("cargo test --test rules");
        assert_eq!(read(&project, path), "#[test] fn mine() {}");
    }
}

#[test]
fn an_interrupted_run_can_be_finished() {
    let project = project(PACKAGE);
    init(&project, &[]).exits(0);
    let finished = files(&project.root);
    project.write("Cargo.toml", PACKAGE);
    init(&project, &[]).exits(0);
    assert_eq!(files(&project.root), finished);
}

#[test]
fn a_package_that_tests_cannot_import_is_told_what_to_do() {
    let program = project(&PACKAGE.replace("game", "my-game"));
    fs::rename(program.root.join("src/lib.rs"), program.root.join("src/main.rs")).unwrap();
    init(&program, &[]).exits(0).says("Create src/lib.rs").says("`use my_game::...`");

    let plugin = project(&format!("{PACKAGE}[lib]\ncrate-type = [\"cdylib\"]\n"));
    init(&plugin, &[]).exits(0).says("Add \"rlib\" to its `crate-type`");
}

#[test]
fn bad_requests_change_nothing() {
    let game = project(PACKAGE);
    refuses(&game, &["--path", "src"], "src holds no copy of Playproof");
    refuses(&game, &["--git", "git@host:playproof"], "cargo needs a whole URL");
    refuses(&game, &["--name", "../up"], "start with a letter");
    refuses(&game, &["-p", "other"], "other is not in the workspace, which has: game");
    refuses(&game, &["-d", "nowhere"], "nowhere is not a folder");
    refuses(&project("[package\n"), &[], "Cargo.toml:1:9");
}

#[test]
fn the_workflow_goes_to_the_top_of_the_repository_and_installs_the_same_playproof() {
    let workflow = |arguments: &[&str]| {
        let project = project(PACKAGE);
        fs::create_dir(project.beside(".git")).unwrap();
        init(&project, arguments).exits(0);
        let said = init(&project, &["--ci"]).exits(0).stdout;
        (read(&project, "../.github/workflows/playproof.yml"), said.contains("GitHub cannot reach"))
    };
    let (text, warns) = workflow(&["--git", URL, "--rev", "abc"]);
    assert!(text.contains(&format!("FROM: \"{URL}\"\n          AT: \"abc\"")), "{text}");
    assert!(text.contains("FOLDER: \"project\"") && !warns, "{text}");

    let (text, warns) = workflow(&["--git", "https://github.com/owner/copy.git", "--rev", "abc"]);
    assert!(text.contains("- uses: \"owner/copy@abc\"") && !warns, "{text}");

    let (text, warns) = workflow(&[]);
    assert!(text.contains("--path \"$FROM\"") && text.contains("/mutants\"") && warns, "{text}");
}
