//! After random edits, `audit --since` ends just as two whole audits say that it must.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::repository::committed;
use crate::support::Project;

/// Each part of a project: its mark, its two forms, and the function that it lies in. The second
/// form mostly lets loose a mutant in a function that it does not touch.
const PARTS: [(&str, [&str; 2], &str); 16] = [
    ("CLAMP", ["by_code(x)", "by_code(x).max(5)"], ""),
    ("BODY", ["x", "{ let y = x; y }"], "by_body"),
    ("UNTESTED", ["x", "x.min(x)"], "by_nothing"),
    ("LAYOUT", ["x: u8", "\n    /* any */ x: u8,\n"], ""),
    ("UNIT", ["#[test] fn unit() { assert_eq!(Left.by_variant(5), 5); }", ""], ""),
    ("TRAIT", ["fn is_five(self) -> bool { self == 5 }", ""], ""),
    ("OPERATOR", ["self.0 == other.0", "other.0 == other.0"], ""),
    ("MACRO", ["assert_eq!($value, 5)", "_ = $value"], ""),
    ("FEATURE", ["'deep'", ""], ""),
    ("GATE", ["all()", "any()"], "by_gate"),
    ("DATA", ["5", "0"], ""),
    ("SETTING", ["5", "0"], ""),
    ("INCLUDED", ["5", "0"], ""),
    ("PROFILE", ["true", "false"], ""),
    (
        "ENTRY",
        [
            "",
            "[[accept]]\nfile = 'src/lib.rs'\nmutant = 'replace by_data -> u8 with 0'\nreason = 'Why'",
        ],
        "",
    ),
    ("BROKEN", ["", "#[test] fn broken() { panic!() }"], ""),
];

const FILES: [(&str, &str); 7] = [
    (
        "Cargo.toml",
        "[package]\nname = 'game'\nedition = '2024'\n[lib]\ndoctest = false\n[features]
        default = [FEATURE]\ndeep = []\n[profile.test]\ndebug-assertions = PROFILE",
    ),
    (".cargo/config.toml", "include = ['more.toml']\n[env]\nGIVEN = 'SETTING'"),
    (".cargo/more.toml", "[env]\nMORE = 'INCLUDED'"),
    ("playproof.toml", "ENTRY"),
    ("docs/notes.md", "DATA"),
    (
        "src/lib.rs",
        "pub enum Side { Left }
        impl Side { pub fn by_variant(self, x: u8) -> u8 { x } }
        pub fn by_nothing(LAYOUT) -> u8 { UNTESTED }
        pub fn by_body(x: u8) -> u8 { BODY }
        pub fn by_code(x: u8) -> u8 { x }
        pub fn via(x: u8) -> u8 { CLAMP }
        pub fn by_trait(x: u8) -> u8 { x }
        pub fn by_operator(x: u8) -> u8 { x }
        pub fn by_macro(x: u8) -> u8 { x }
        #[cfg(feature = \"deep\")] pub fn by_feature(x: u8) -> u8 { x }
        #[cfg(GATE)] pub fn by_gate(x: u8) -> u8 { x }
        pub fn by_data(x: u8) -> u8 { x }
        pub fn by_setting(x: u8) -> u8 { x }
        pub fn by_included(x: u8) -> u8 { x }
        pub fn by_profile(x: u8) -> u8 { x }
        pub trait Five: Sized { fn is_five(self) -> bool { true } }
        impl Five for u8 { TRAIT }
        pub struct Score(pub u8);
        impl PartialEq for Score { fn eq(&self, other: &Self) -> bool { OPERATOR } }
        #[macro_export] macro_rules! five { ($value:expr) => { MACRO } }
        #[cfg(test)] mod tests;",
    ),
    (
        "src/tests.rs",
        r#"use crate::{Side::*, *};
        #[test] fn checks() {
            assert!(via(5) == 5 && by_body(5) == 5 && by_trait(5).is_five());
            assert!(Score(by_operator(5)) == Score(5));
            five!(by_macro(5));
            #[cfg(feature = "deep")] assert_eq!(by_feature(5), 5);
            #[cfg(GATE)] assert_eq!(by_gate(5), 5);
            debug_assert_eq!(by_profile(5), 5);
            let notes = std::fs::read_to_string(["do", "cs/no", "tes.md"].concat()).unwrap();
            let given = [&notes, env!("GIVEN"), env!("MORE")].map(|it| it.parse().unwrap());
            assert!([by_data, by_setting, by_included].iter().zip(given).all(|(it, x)| it(x) == x));
        }
        UNIT
        BROKEN"#,
    ),
];

/// For each part, whether it has its second form.
type State = [bool; PARTS.len()];

/// Each function's verdict, or `None` if the tests fail.
type Verdicts = Option<BTreeMap<String, String>>;

const AUDIT: [&str; 4] = ["audit", "--operators=standard", "-F", "by_[a-z]* -> u8 with 0"];

fn lay_out(project: &Project, state: State) {
    for (path, text) in FILES {
        let parts = PARTS.iter().zip(state);
        let fill = |text: String, ((mark, forms, _), is_second): (&(_, [_; 2], _), bool)| {
            text.replace::<&str>(*mark, forms[usize::from(is_second)])
        };
        project.write(path, parts.fold(text.to_owned(), fill));
    }
}

/// The functions whose mutants are so.
fn functions(
    project: &Project,
    is_so: impl Fn(&serde_json::Value) -> bool,
) -> BTreeMap<String, String> {
    let report = project.json("report.json");
    let mutants = report["mutants"].as_array().unwrap().iter().filter(|it| is_so(it));
    let entry = |it: &serde_json::Value| {
        let function =
            it["name"].as_str().unwrap().split([' ', ':']).find(|it| it.starts_with("by_"));
        (function.unwrap().to_owned(), it["verdict"].as_str().unwrap().to_owned())
    };
    mutants.map(entry).collect()
}

/// The functions that the contract holds against a change.
fn counted(then: &Verdicts, now: &BTreeMap<String, String>, changed: &[&str]) -> BTreeSet<String> {
    let counts = |(function, verdict): &(&String, &String)| {
        let before = then.as_ref().map(|then| then[*function].as_str());
        match verdict.as_str() {
            "survived" => changed.contains(&function.as_str()) || before != Some("survived"),
            "not-built" => before == Some("caught"),
            _ => false,
        }
    };
    now.iter().filter(counts).map(|(function, _)| function.clone()).collect()
}

/// Each round starts from a random state, and edits each part once, one to three at a time.
fn agrees_with_two_whole_audits(seed: u64, rounds: usize) {
    let mut runner =
        TestRunner::new(Config { rng_seed: RngSeed::Fixed(seed), ..Config::default() });
    let order = Just(Vec::from_iter(0..PARTS.len())).prop_shuffle();
    let sizes = prop::collection::vec(1..4usize, PARTS.len());
    let round = (prop::array::uniform(prop::bool::weighted(0.5)), order, sizes);
    let (project, oracle) = (Project::with_library(""), Project::with_library(""));
    let Some(project) = committed(project) else { return };
    let mut wholes = HashMap::<State, Verdicts>::new();
    let mut whole = |state| {
        let audit = || {
            lay_out(&oracle, state);
            let code = oracle.run(&[&AUDIT[..], &["--no-cache"]].concat()).code;
            (code != Some(4)).then(|| functions(&oracle, |_| true))
        };
        wholes.entry(state).or_insert_with(audit).clone()
    };
    let mut codes = BTreeSet::new();
    for _ in 0..rounds {
        let (mut state, order, sizes): (State, _, _) =
            round.new_tree(&mut runner).unwrap().current();
        let mut order = order.into_iter();
        state[PARTS.len() - 1] = false;
        for size in sizes {
            let edits = Vec::from_iter(order.by_ref().take(size));
            if edits.is_empty() {
                break;
            }
            lay_out(&project, state);
            project.commit();
            let then = whole(state);
            // The next edit mends a broken test.
            state[PARTS.len() - 1] = false;
            edits.iter().for_each(|&part| state[part] ^= true);
            lay_out(&project, state);

            let ran = project.run(&[&AUDIT[..], &["--since=HEAD"]].concat());
            let marks = Vec::from_iter(edits.iter().map(|&part| PARTS[part].0));
            codes.extend(ran.code);
            let Some(now) = whole(state) else {
                ran.exits(4);
                continue;
            };
            let expected =
                counted(&then, &now, &Vec::from_iter(edits.iter().map(|&it| PARTS[it].2)));
            let is_counted = |it: &serde_json::Value| {
                (it["verdict"] == "survived" && it["is_old"] != true) || it["was_detected"] == true
            };
            let found = BTreeSet::from_iter(functions(&project, is_counted).into_keys());
            assert_eq!(found, expected, "seed {seed}, after edits to {marks:?}\n{}", ran.stdout);
            assert_eq!(functions(&project, |_| true), now, "seed {seed}, after edits to {marks:?}");
            ran.exits(if expected.is_empty() { 0 } else { 2 });
        }
    }
    assert!(codes.is_superset(&[0, 2].into()), "the edits must both pass and fail: {codes:?}");
}

#[test]
fn after_random_edits_an_audit_of_the_change_agrees_with_two_whole_audits() {
    agrees_with_two_whole_audits(1, 1);
}

#[test]
#[ignore = "it takes minutes"]
fn after_many_random_edits_an_audit_of_the_change_agrees_with_two_whole_audits() {
    agrees_with_two_whole_audits(2, 8);
}
