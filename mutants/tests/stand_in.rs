//! `mutants` takes what `cargo mutants` takes, and leaves what it leaves.

mod support;

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use regex::Regex;
use serde_json::{Value, json};
use support::{Project, Ran};

const LIBRARY: &str = "pub fn heal(health: u8) -> u8 {
    health + 2
}
pub struct Hero;
pub fn hero() -> Hero {
    Hero
}
#[test]
fn heals() {
    hero();
    assert_eq!(heal(2), 4);
}
";
const MISSED: &str = "src/lib.rs:2:12: replace + with * in heal";
const PAGE: &str = include_str!("../../docs/cargo-mutants.md");

/// What cargo-mutants takes, and leaves out of its `--help`.
const UNLISTED: [&str; 5] =
    ["--no-copy-target", "--regex=a", "--examine-re=a", "--examine-regex=a", "--exclude-regex=a"];

/// The real cargo-mutants, which a first listing installs if it is not on `PATH`.
fn theirs(project: &Project, arguments: &[&str]) -> Ran {
    project.run(&["mutants", "--list-files"]).exits(0);
    let installed =
        dirs::cache_dir().unwrap().join("playproof/cargo-mutants-27.1.0/bin/cargo-mutants");
    let is_installed = installed.with_extension(std::env::consts::EXE_EXTENSION).exists();
    let mut command =
        Command::new(if is_installed { installed } else { PathBuf::from("cargo-mutants") });
    command.current_dir(&project.root).env("CARGO_TERM_COLOR", "never");
    Ran::of(command.arg("mutants").args(arguments))
}

fn found(pattern: &str, text: &str) -> BTreeSet<String> {
    Regex::new(pattern).unwrap().captures_iter(text).map(|it| it[1].to_owned()).collect()
}

fn names_in(folder: &Path) -> Vec<String> {
    support::files(folder).keys().map(|path| path.to_str().unwrap().replace('\\', "/")).collect()
}

#[test]
fn every_flag_and_variable_of_cargo_mutants_is_known_and_documented() {
    let project = Project::with_library(LIBRARY);
    let help = theirs(&project, &["--help"]).exits(0).stdout;
    let mut flags = found(r"(?m)^ {2}(?:-\w,| {3}) (--[\w-]+)", &help);
    flags.extend(found(r"(?m)^ {2}(-\w),", &help));
    flags.extend(found(r"\[aliases: ([\w-]+)", &help).iter().map(|it| format!("--{it}")));
    assert!(flags.len() > 70 && flags.contains("--copy_git"), "{flags:?}");
    for flag in flags.iter().map(String::as_str).chain(UNLISTED) {
        // A flag that lacks its value is refused as that, and an unknown one as unexpected.
        let said = project.run(&["mutants", "-o", "out", "--version", flag]).stderr;
        assert!(!said.contains("unexpected argument"), "{said}");
        let name = flag.split('=').next().unwrap();
        assert!(PAGE.contains(&format!("`{name}`")), "{name} is not documented");
    }
    project.run(&["mutants", "--version", "--jobz"]).exits(1).says("unexpected argument");

    let variables = found(r"\[env: (\w+)=", &help);
    assert!(variables.len() > 4, "{variables:?}");
    variables
        .iter()
        .for_each(|it| assert!(PAGE.contains(&format!("`{it}`")), "{it} is not documented"));
}

#[test]
fn every_key_of_its_configuration_is_known_and_documented() {
    let project = Project::with_library(LIBRARY);
    let schema = project.run(&["mutants", "--emit-schema=config"]).exits(0).stdout;
    let schema: Value = serde_json::from_str(&schema).unwrap();
    let keys = schema["properties"].as_object().unwrap();
    assert!(keys.len() > 20, "{schema}");
    let line = |(key, about): (&String, &Value)| {
        assert!(PAGE.contains(&format!("`{key}`")), "{key} is not documented");
        let value = match (key.as_str(), about["type"].get(0).unwrap_or(&about["type"]).as_str()) {
            ("sharding", _) => "'slice'",
            ("test_tool", _) => "'cargo'",
            (_, Some("array")) => "[]",
            (_, Some("boolean")) => "true",
            (_, Some("number")) => "2.5",
            _ => "'dev'",
        };
        format!("{key} = {value}\n")
    };
    project.write(".cargo/mutants.toml", String::from_iter(keys.iter().map(line)));
    project.run(&["mutants", "--list"]).exits(0).says(MISSED);
    for (line, cause) in [
        ("timeout = 3", "unknown field `timeout`"),
        ("timeout_multiplier = -1", "timeout_multiplier: it must be above 0"),
    ] {
        project.write(".cargo/mutants.toml", line);
        project.run(&["mutants", "--list"]).exits(1).says("mutants.toml").says(cause);
    }
}

#[test]
fn lists_are_those_of_cargo_mutants() {
    let project = Project::with_library(
        "pub fn f(a: u8) -> Result<u8, u8> {\n    g(a + 1);\n    Vec::<u8>::with_capacity(2 * 3);\n    Ok(a)\n}\n",
    );
    let read = |ran: Ran| {
        let text = ran.exits(0).stdout;
        assert!(text.contains("lib.rs"), "{text}");
        serde_json::from_str(&text).unwrap_or(Value::String(text))
    };
    for arguments in [
        "--list --json",
        "--list --diff --line-col=false",
        "--list-files",
        "--list-files --json --manifest-path ./Cargo.toml",
        "--list --error 7 --skip-calls h,g --skip-calls-defaults false",
        "--list --shard 1/3 --sharding round-robin",
        "--list --shard 1/2",
        "--Zmutate-file src/lib.rs",
    ] {
        let arguments = Vec::from_iter(arguments.split(' '));
        let mut ours = project.command(&[&["mutants"], &arguments[..]].concat());
        let ours =
            Ran::of(ours.env("CARGO_MUTANTS_TRACE_LEVEL", "trace").env("CLICOLOR_FORCE", "1"));
        assert_eq!(read(ours), read(theirs(&project, &arguments)), "{arguments:?}");
    }
}

#[test]
fn the_output_folder_has_cargo_mutants_shapes_and_nothing_stale() {
    let project = Project::with_library(LIBRARY);
    let out = project.beside("out");
    theirs(&project, &["-o", out.to_str().unwrap()]).exits(2);
    let [list, was] =
        ["mutants", "outcomes"].map(|it| project.json(&format!("mutants.out/{it}.json")));
    let ran =
        project.run(&["mutants", "-vV", "--in-place", "--no-shuffle", "--baseline=skip"]).exits(2);
    ran.says("caught   src/lib.rs:2:12: replace + with - in heal\n")
        .says("unviable src/lib.rs:6:5: replace hero -> Hero with Default::default()\n")
        .says("the time limit for tests is 300 s");
    assert_eq!(
        names_in(&out.join("mutants.out")).join(" "),
        "caught.txt missed.txt mutants.json not_built.txt outcomes.json report.json timeout.txt unviable.txt"
    );
    assert!(out.join("mutants.out.old/log/baseline.log").exists());
    assert_eq!(project.json("mutants.out/mutants.json"), list);

    let now = project.json("mutants.out/outcomes.json");
    for (key, value) in was.as_object().unwrap() {
        match key.as_str() {
            "outcomes" => {}
            "start_time" | "end_time" => assert!(now[key].as_str() > value.as_str(), "{key}"),
            _ => assert_eq!(&now[key], value, "{key}"),
        }
    }
    let gist = |all: &Value| {
        let outcomes = all["outcomes"].as_array().unwrap().iter();
        Vec::from_iter(outcomes.map(|it| json!([it["scenario"], it["summary"]])))
    };
    assert_eq!(gist(&now), gist(&was));

    project.write("src/lib.rs", LIBRARY.replace(", 4)", ", 5)"));
    project.run(&["mutants", "--baseline=skip"]).exits(4);
    assert_eq!(gist(&project.json("mutants.out/outcomes.json")), [json!(["Baseline", "Failure"])]);
    project.run(&["mutants", "-F", "("]).exits(1);
    assert!(!out.join("mutants.out/outcomes.json").exists());
}

#[test]
fn iterating_judges_only_what_was_not_caught_until_nothing_is_left() {
    let project = Project::with_library(LIBRARY);
    project.run(&["mutants", "--iterate"]).exits(2);
    assert_eq!(project.run(&["mutants", "--iterate", "--list"]).stdout, format!("{MISSED}\n"));
    project
        .write("src/lib.rs", format!("{LIBRARY}#[test] fn more() {{ assert_eq!(heal(3), 5); }}"));
    project.run(&["mutants", "--iterate"]).exits(0).says("--iterate leaves out 4 mutants");
    assert_eq!(project.list("caught"), [MISSED]);
    project.run(&["mutants", "--iterate"]).exits(0).says("--iterate leaves out 5 mutants");
    assert_eq!(project.list("previously_caught").len(), 5);
}

#[test]
fn in_place_shows_the_tests_the_whole_folder_and_changes_none_of_it() {
    let test = "#[test] fn sees() { std::fs::write(\"save\", std::fs::read(\".git/HEAD\").unwrap()).unwrap(); }";
    let project = Project::with_library(&format!("{LIBRARY}{test}"));
    project.write(".git/HEAD", "ref: refs/heads/main\n");
    project.write("save", "mine");
    let before = support::files(&project.root);
    project.run(&["mutants", "-F", "with 0"]).exits(4);
    project.run(&["mutants", "-F", "with 0", "--in-place"]).exits(0);
    project.run(&["mutants", "-F", "with 0", "--copy-vcs=true"]).exits(0);
    assert_eq!(support::files(&project.root), before);
}

#[test]
fn what_cannot_be_obeyed_is_refused_or_noted_by_name() {
    let project = Project::with_library(LIBRARY);
    for flag in ["--check", "--all-logs"] {
        project.run(&["mutants", flag]).exits(1).says(&format!("{flag} is not supported"));
    }
    let idle =
        ["--cap-lints=false", "--jobserver-tasks=2", "--leak-dirs", "--level=debug", "--json"];
    let ran = project.run(&[&["mutants", "--shard=98/99"], &idle[..]].concat()).exits(0);
    for flag in idle {
        assert!(
            ran.stdout.contains(&format!("Note: {}", flag.split('=').next().unwrap())),
            "{}",
            ran.stdout
        );
    }
    project.run(&["mutants", "--manifest-path=src"]).exits(1).says("src is not a Cargo.toml file");
}

#[test]
fn variables_and_annotations_are_obeyed() {
    let project = Project::with_library(LIBRARY);
    let run = |arguments: &[&str], variables: &[(&str, &str)]| {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-playproof"));
        command.current_dir(&project.root).args(["mutants", "-F", r"with \*"]).args(arguments);
        command
            .env_remove("GITHUB_ACTIONS")
            .env_remove("GITHUB_ACTION")
            .env_remove("GITHUB_STEP_SUMMARY");
        command.env("PLAYPROOF_WORK_DIR", project.beside("work"));
        Ran::of(
            command
                .env("CARGO_MUTANTS_OUTPUT", project.beside("out"))
                .envs(variables.iter().copied()),
        )
    };
    let annotates = |ran: Ran| ran.exits(2).stdout.contains("::error file=src/lib.rs,line=2");
    assert!(!annotates(run(&[], &[("CARGO_MUTANTS_MINIMUM_TEST_TIMEOUT", "77")])));
    assert_eq!(
        project.json("mutants.out/report.json")["flags"],
        json!(["--minimum-test-timeout=77"])
    );
    assert!(annotates(run(&["--annotations=github"], &[])));
    assert!(annotates(run(&[], &[("GITHUB_ACTION", "run")])));
    assert!(!annotates(run(&["--annotations=none"], &[("GITHUB_ACTIONS", "true")])));
    run(&[], &[("CARGO_MUTANTS_JOBS", "many")]).exits(1).says("'many' for '--jobs");
    assert!(!fs::exists(project.root.join("mutants.out")).unwrap());
}
