//! A run builds and tests as the user's cargo would, and touches none of their files.

mod copies;
mod paths;
mod settings;
#[path = "../support/mod.rs"]
mod support;
#[cfg(unix)]
mod tools;

use std::process::Command;

use support::{Project, Ran};

const CONFIG: &str = ".cargo/config.toml";
const PACKAGE: &str = "[package]\nname = 'game'\nedition = '2024'\n";

/// It has one mutant.
const OPEN: &str = "pub fn open(is_open: &mut bool) { *is_open = true; }\n";

/// A game whose test runs `prelude`, and catches the mutant only if `STRICT` is set.
fn game(prelude: &str) -> Project {
    Project::with_library(&format!(
        "{OPEN}#[test] fn opens() {{ {prelude}
            let mut is_open = false;
            open(&mut is_open);
            assert!(is_open || std::env::var_os(\"STRICT\").is_none());
        }}"
    ))
}

/// A run that checks each woven verdict against a real build.
fn verified(project: &Project, arguments: &[&str]) -> Command {
    project.command(&[&["mutants", "--verify=1"], arguments].concat())
}

/// Runs the command, and asserts that it catches the one mutant without a build of its own.
#[track_caller]
fn catches_woven(project: &Project, command: &mut Command) {
    let ran = Ran::of(command).exits(0);
    assert_eq!(project.list("caught").len(), 1);
    let mutant = &project.json("mutants.out/report.json")["mutants"][0];
    assert!(mutant.is_object() && mutant["rebuilt"] != true, "{}{}", ran.stdout, ran.stderr);
}

fn host() -> String {
    Ran::of(Command::new("rustc").arg("--print=host-tuple")).exits(0).stdout.trim().to_owned()
}
