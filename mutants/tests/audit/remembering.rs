//! The cache of verdicts: it saves work, and never changes a result.

use std::collections::{BTreeSet, HashMap};
use std::fs;

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::repository::LIBRARY;
use crate::support::{Project, Ran};

/// Each part of a project, strong and weak. A weak part leaves the tests passing, and lets loose a
/// mutant in a function that it does not touch.
const PARTS: [(&str, [&str; 2]); 9] = [
    ("CODE", ["a(x)", "x"]),
    ("UNIT", ["#[test]\nfn unit() { assert_eq!(b(5), 5); }", ""]),
    ("ASSERTION", ["assert_eq!(c(5), 5);", "c(5);"]),
    ("HELPER", ["5", "0"]),
    ("LEVEL", ["5", "0"]),
    ("NOTES", ["5", "0"]),
    ("OUTSIDE", ["5", "0"]),
    ("FEATURE", ["\"deep\"", ""]),
    ("VARIABLE", ["5", "0"]),
];

const FILES: [(&str, &str); 7] = [
    (
        "Cargo.toml",
        "[package]\nname = 'game'\nedition = '2024'\n[lib]\ndoctest = false\n[dependencies]\nengine.path = '../engine'\n[features]\ndefault = [FEATURE]\ndeep = []\n",
    ),
    (
        "Cargo.lock",
        "version = 4\n[[package]]\nname = \"engine\"\nversion = \"0.0.0\"\n[[package]]\nname = \"game\"\nversion = \"0.0.0\"\ndependencies = [\"engine\"]\n",
    ),
    ("../engine/Cargo.toml", "[package]\nname = 'engine'\nedition = '2024'\n"),
    ("../engine/src/lib.rs", "pub const SIZE: u8 = OUTSIDE;"),
    ("levels/one.txt", "LEVEL"),
    ("docs/notes.md", "NOTES"),
    (
        "src/lib.rs",
        r#"
        fn via(x: u8) -> u8 { CODE }
        fn helper() -> u8 { HELPER }
        #[test]
        fn checks() {
            let read = |path| std::fs::read_to_string(path).unwrap().parse().unwrap();
            let variable = std::env::var("CI_DEPTH").unwrap().parse().unwrap();
            let deep = if cfg!(feature = "deep") { 5 } else { 0 };
            let (level, notes) = (read("levels/one.txt"), read("docs/notes.md"));
            let given = [5, helper(), level, notes, engine::SIZE, deep, variable];
            assert!([via, d, e, f, g, h, i].iter().zip(given).all(|(it, x)| it(x) == x));
        }
        #[test]
        fn asserts() { ASSERTION }
        UNIT
    "#,
    ),
];

/// Gives each part in turn its other form, in a random order, `rounds` times over.
fn warm_equals_cold(seed: u64, rounds: usize) {
    let mut runner =
        TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() });
    let round = Just(Vec::from_iter(0..PARTS.len())).prop_shuffle();
    let plan = (any::<[bool; PARTS.len()]>(), prop::collection::vec(round, rounds));
    let (mut is_weak, order) = plan.new_tree(&mut runner).unwrap().current();
    let project = Project::with_library("");
    let functions =
        String::from_iter(('a'..='i').map(|name| format!("fn {name}(x: u8) -> u8 {{ x }}\n")));
    let (mut colds, mut remembered) = (HashMap::new(), 0);
    // The last edit is undone again, so that an earlier state comes back.
    let edits = order.concat().into_iter().chain(order[rounds - 1].last().copied());
    for edit in [None].into_iter().chain(edits.map(Some)) {
        edit.iter().for_each(|&part| is_weak[part] ^= true);
        let filled = |text: &str| {
            let parts = PARTS.iter().zip(is_weak);
            parts.fold(text.to_owned(), |text, ((mark, forms), is_weak)| {
                text.replace(mark, forms[usize::from(is_weak)])
            })
        };
        FILES.iter().for_each(|(path, text)| project.write(path, filled(text)));
        project.write("src/lib.rs", functions.clone() + &project.read("src/lib.rs"));
        let audit = |more: &[&str]| {
            let mut command =
                project.command(&[&["audit", "-F", "replace [a-i] -> u8 with 0"], more].concat());
            (Ran::of(command.env("CI_DEPTH", filled("VARIABLE"))).code, project.verdicts())
        };
        let warm = audit(&[]);
        remembered += project.remembered();
        let cold = colds.entry(is_weak).or_insert_with(|| audit(&["--no-cache"]));
        assert_eq!(
            warm,
            *cold,
            "seed {seed}, after an edit to {:?}",
            edit.map(|part| PARTS[part].0)
        );
        assert_eq!(Vec::from_iter(warm.1.iter().map(|it| it.ends_with("survived"))), is_weak);
    }
    assert!(remembered >= 9, "a cache that is never used proves nothing");
    assert_eq!(BTreeSet::from_iter(colds.values()).len(), colds.len());
}

#[test]
fn after_random_edits_to_code_tests_and_data_a_warm_audit_equals_a_cold_one() {
    warm_equals_cold(1, 1);
}

#[test]
#[ignore = "it takes minutes"]
fn after_many_random_edits_a_warm_audit_equals_a_cold_one() {
    (2..5).for_each(|seed| warm_equals_cold(seed, 3));
}

#[test]
fn unread_files_keep_verdicts_and_a_damaged_cache_is_rebuilt() {
    let project = Project::with_library(&LIBRARY.replace("heal(3, 4), 7", "heal(2, 2), 4"));
    let audit = |code, remembered| {
        let ran = project.run(&["audit", "--cache-dir", "cache"]).exits(code);
        assert_eq!(project.remembered(), remembered);
        ran
    };
    audit(2, 0);
    project.write("README.md", "A game.");
    project.write("playproof.toml", "unread = ['*.md', '*.rs']");
    audit(2, 8);

    let cache = project.root.join("cache/playproof.verdicts");
    fs::write(&cache, fs::read_to_string(&cache).unwrap().replace("survived", "caught")).unwrap();
    audit(2, 0)
        .says("playproof.verdicts is damaged, so no verdict was taken from it. It is rebuilt");

    project.edit(
        "src/lib.rs",
        "#[test]",
        "#[test]\n    fn more() { assert_eq!(heal(1, 0), 1); }\n\n    #[test]",
    );
    audit(0, 0);
}

#[test]
fn a_verdict_does_not_outlive_an_edit_to_a_file_outside_that_the_project_names() {
    let project = Project::with_library(
        r#"pub fn die(lives: &mut u8) { *lives = 0; }
        #[test] fn dies() {
            let level = std::fs::read_to_string(std::env::var("LEVEL").unwrap()).unwrap();
            let mut lives = level.parse::<u8>().unwrap() * env!("FACTOR").parse::<u8>().unwrap();
            die(&mut lives);
            assert_eq!(lives, 0);
        }"#,
    );
    project.write(".cargo/config.toml", "include = ['../../team.toml']");
    for (level, factor, code) in [(3, 1, 0), (0, 1, 2), (3, 0, 2), (3, 1, 0)] {
        project.write("../level", level.to_string());
        project.write("../team.toml", format!("env.FACTOR = '{factor}'"));
        let mut audit = project.command(&["audit", "--operators=standard"]);
        Ran::of(audit.env("LEVEL", project.beside("level"))).exits(code);
    }
    assert_eq!(project.remembered(), 1);
}

#[test]
fn a_verdict_does_not_outlive_a_change_to_a_folder_outside_that_the_project_names() {
    let project = Project::with_library(
        r#"pub fn die(lives: &mut u8) { *lives = 0; }
        #[test] fn dies() {
            for _level in std::fs::read_dir(std::env::var("LEVELS").unwrap()).unwrap() {
                let mut lives = 3;
                die(&mut lives);
                assert_eq!(lives, 0);
            }
        }"#,
    );
    let audit = || {
        let mut audit = project.command(&["audit", "--operators=standard"]);
        Ran::of(audit.env("LEVELS", project.beside("levels")))
    };
    project.write("../levels/first", "");
    audit().exits(0);
    audit().exits(0);
    assert_eq!(project.remembered(), 1);
    fs::remove_file(project.beside("levels/first")).unwrap();
    audit().exits(2);
}
