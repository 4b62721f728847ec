//! Our verdicts are cargo-mutants', on projects made of what breaks a runner that compiles once.
//!
//! Each `testdata/*.txt` lists a run's undetected mutants. The ignored test shows that
//! cargo-mutants itself agrees with those lists.

mod support;

use std::process::Command;

use support::{Project, Ran, files};

/// A fixture, the folder of its workspace, the arguments, and the list of what goes undetected.
struct Case(&'static str, &'static str, &'static [&'static str], &'static str);

const SYNTAX: Case = Case("syntax", ".", &[], include_str!("../testdata/syntax.txt"));
const BEHAVIOUR: Case = Case(
    "behaviour",
    ".",
    &["--minimum-test-timeout=8"],
    include_str!("../testdata/behaviour.txt"),
);
const PACKAGES: Case = Case("packages", "inside", &[], include_str!("../testdata/packages.txt"));
const ALL_TESTS: Case = Case(
    "packages",
    "inside",
    &["--test-workspace=true"],
    include_str!("../testdata/packages-all-tests.txt"),
);
const NEXTEST: Case =
    Case("packages", "inside", &["--test-workspace=true", "--test-tool=nextest"], ALL_TESTS.3);

fn undetected(project: &Project, lists: &[&str]) -> Vec<String> {
    let named = |list: &&str| {
        project.list(list).into_iter().map(|name| format!("{list}\t{name}")).collect::<Vec<_>>()
    };
    sorted(lists.iter().flat_map(named))
}

fn sorted(lines: impl Iterator<Item = String>) -> Vec<String> {
    let mut lines: Vec<_> = lines.collect();
    lines.sort();
    lines
}

fn judge(project: &Project, &Case(_, dir, arguments, expected): &Case) {
    let before = files(&project.root);
    let ran = project.run(&[&["mutants", "-d", dir, "--memory-limit=1024"], arguments].concat());
    let ran = ran.exits(if expected.contains("missed") { 2 } else { 0 });
    assert_eq!(
        undetected(project, &["missed", "unviable", "not_built"]),
        sorted(expected.lines().map(str::to_owned))
    );
    assert!(!ran.stdout.contains("with the switches in"), "{}", ran.stdout);
    assert!(files(&project.root) == before, "the project was modified");
}

fn rebuilt(project: &Project) -> Vec<String> {
    let report = project.json("mutants.out/report.json");
    let rebuilt =
        report["mutants"].as_array().unwrap().iter().filter(|mutant| mutant["rebuilt"] == true);
    rebuilt.map(|mutant| mutant["name"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn awkward_syntax_with_windows_line_ends_is_judged_as_it_would_be_rebuilt() {
    let project = Project::copied(SYNTAX.0);
    for (path, bytes) in files(&project.root) {
        project.write(
            path,
            String::from_utf8(bytes).unwrap().replace("\r\n", "\n").replace('\n', "\r\n"),
        );
    }
    judge(&project, &SYNTAX);
    let rebuilt = rebuilt(&project).join("\n");
    let constants = ["constants.rs:8:", "constants.rs:48:"];
    for woven in
        [&["half", "lanes", "refill", "empty_bag", "toll", "deal"][..], &constants].concat()
    {
        assert!(!rebuilt.contains(woven), "{woven} needs no rebuild:\n{rebuilt}");
    }
    let tables = rebuilt.lines().filter_map(|name| name.strip_prefix("src/tables.rs:"));
    let lines = Vec::from_iter(tables.filter_map(|place| place.split(':').next()));
    assert_eq!(lines, ["18", "21"], "only the tables that change or point at themselves");
}

#[test]
fn hangs_crashes_doctests_and_children_are_judged_as_they_would_be_rebuilt() {
    let project = Project::copied(BEHAVIOUR.0);
    judge(&project, &BEHAVIOUR);
    assert!(project.list("timeout").iter().any(|name| name.ends_with("replace announce with ()")));
    assert!(
        project.list("caught").iter().any(|name| name.ends_with("replace >> with << in descend"))
    );
}

#[test]
fn a_package_is_judged_by_its_own_tests_unless_told_otherwise() {
    let project = Project::copied(PACKAGES.0);
    judge(&project, &PACKAGES);
    judge(&project, &ALL_TESTS);

    project.run(&["mutants", "-d=inside", "-p=game", "--test-package=bare"]).exits(2);
    assert_eq!(project.list("missed"), ["game/src/lib.rs:2:5: replace land with ()"]);
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_gives_the_same_verdicts() {
    let project = Project::copied(NEXTEST.0);
    judge(&project, &NEXTEST);
    assert!(!rebuilt(&project).iter().any(|name| name.starts_with("bare/")));
}

#[test]
#[ignore = "slow: needs cargo-mutants on PATH"]
fn cargo_mutants_agrees_with_the_lists() {
    for Case(name, dir, arguments, expected) in [SYNTAX, BEHAVIOUR, PACKAGES, ALL_TESTS] {
        let project = Project::copied(name);
        let mut command = Command::new("sh");
        command.args([
            "-c",
            "ulimit -v 4000000; exec \"$@\"",
            "sh",
            "cargo",
            "mutants",
            "--cap-lints=true",
            "--in-place",
            "-d",
            dir,
        ]);
        Ran::of(
            command.args(arguments).arg("-o").arg(project.beside("out")).current_dir(&project.root),
        );
        let expected = expected.lines().map(|line| line.replace("not_built", "missed"));
        assert_eq!(undetected(&project, &["missed", "unviable"]), sorted(expected), "{name}");
    }
}

#[test]
fn tables_blocks_and_open_integers_in_a_function_are_woven_at_the_first_try() {
    let project = Project::with_library(
        "#[inline(always)]
        pub fn kick(is_left: bool, to: &mut &'static [i8]) {
            *to = match is_left { true => &[-1, -2][..], false => &[0] };
        }
        pub fn cost(is_dear: bool, sum: &mut i8) { *sum = if is_dear { 9 } else { 2 } - 1; }
        pub fn rows(all: &mut Vec<usize>) {
            for band in 0..2 {
                for row in band * 3..band * 3 + 3 { all.push((row * 9) as usize) }
            }
        }
        #[test] fn all() {
            let (mut to, mut sum, mut all) = (&[][..], 0, Vec::new());
            (kick(true, &mut to), cost(true, &mut sum), rows(&mut all));
            assert_eq!((to[0], sum, all.len()), (-1, 8, 6));
        }",
    );
    let mut command = project.command(&["mutants", "--verify=99"]);
    let ran = Ran::of(command.env("PLAYPROOF_TRACE", "1")).exits(2).says("all agree");
    assert_eq!(ran.stderr.matches("] Building").count(), 1, "{}", ran.stderr);
    assert_eq!(rebuilt(&project), [""; 0]);
}

#[test]
fn game_operators_are_judged_woven_as_they_are_rebuilt() {
    let project = Project::with_library(
        "pub fn step(x: &mut f32, clock: &mut f32, dt: f32) {
            *x = dt.min(0.5);
            while *clock >= 1.0 { *clock = clock.fract() }
            clock.clone_from(&clock.abs());
        }
        #[test] fn steps() {
            let (mut x, mut clock) = (0.0, 1.0);
            step(&mut x, &mut clock, 0.75);
            assert_eq!((x, clock), (0.5, 0.0));
        }",
    );
    assert_eq!(project.run(&["mutants", "--list"]).exits(0).stdout.lines().count(), 2);
    project
        .run(&["mutants", "--operators=game", "--verify=99", "-E", "replace 1.0"])
        .exits(2)
        .says("10 woven verdicts were checked");
    let missed = [
        "src/lib.rs:3:13: replace while with if in step",
        "src/lib.rs:4:13: delete statement clock.clone_from(&clock.abs()) in step",
    ];
    assert_eq!(project.list("missed"), missed);

    assert_eq!(project.list("unviable"), ["src/lib.rs:4:36: drop abs in step"]);

    let shard = |shard| {
        project.run(&["mutants", "--list", "--operators=game", "--shard", shard]).exits(0).stdout
    };
    let whole = project.run(&["mutants", "--list", "--operators=game"]).stdout;
    assert_eq!(
        sorted((shard("0/2") + &shard("1/2")).lines().map(str::to_owned)),
        sorted(whole.lines().map(str::to_owned))
    );
    project.write(
        "a.diff",
        "--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -1,0 +2 @@\n+            *x = dt.min(0.5);\n",
    );
    let changed =
        project.run(&["mutants", "--list", "--operators=game", "--in-diff=a.diff"]).exits(0).stdout;
    assert_eq!(changed.lines().filter(|name| name.starts_with("src/lib.rs:2:")).count(), 4);
    assert_eq!(changed.lines().count(), 4);
}

#[test]
fn what_only_the_real_edit_would_tell_the_compiler_is_not_lost() {
    let project = Project::with_library(
        "use std::time::Duration;
        #[derive(Default)] pub struct Cell(pub Option<u8>);
        pub type Spot = Cell;
        impl Cell {
            pub const ZERO: i8 = -1;
            pub const fn empty() -> Self { Cell(None) }
            pub const fn full() -> Self { Cell(Some(u8::MAX)) }
        }
        pub static HOME: Spot = Spot::empty();
        const STEPS: [i8; 1] = [-1];
        pub fn steps() -> impl Iterator<Item = &'static i8> { STEPS.iter() }
        pub fn sorted(cell: Cell, count: &mut usize) {
            let mut cells = Vec::new();
            cells.push(cell);
            cells.sort_by_key(|cell| cell.0);
            *count = cells.len();
        }
        pub fn wave(time: f32, height: &mut f32) { *height = (2.0 * time).sin(); }
        pub const TAU: f32 = 6.2831855;
        #[cfg(test)] mod tests {
            use super::*;
            use std::f32::consts::TAU;
            #[test] fn all() {
                assert_eq!((super::TAU, Cell::ZERO, Cell::full().0), (TAU, -1, Some(255)));
                assert!(steps().eq(&[-1]) && Duration::ZERO.is_zero());
                sorted(Cell::empty(), &mut 0);
                wave(0.0, &mut 0.0);
            }
        }",
    );
    project.write("Cargo.toml", "[package]\nname = 'game'\nedition = '2024'\n[lib]\ndoctest = false\n[lints.rust]\ndeprecated = 'forbid'\n");
    project.run(&["mutants", "--operators=game", "--verify=99"]).exits(2).says("all agree");
    assert_eq!(project.list("not_built"), [""; 0]);
    let rebuilt = rebuilt(&project);
    assert!(
        rebuilt.iter().all(|name| name.ends_with("in TAU") || name.contains("Cell::empty")),
        "{rebuilt:?}"
    );
}

#[test]
fn generic_constants_and_iterators_with_closures_need_no_rebuild() {
    let project = Project::with_library(
        "pub struct Row<const BITS: u8>;
        impl<const BITS: u8> Row<BITS> {
            const TOP: u8 = BITS - 1;
            const FULL: u8 = 255 >> Self::TOP;
            pub fn is_full(row: u8, out: &mut bool) { *out = row as u8 >= Self::FULL; }
        }
        pub fn odd(limit: u8) -> impl Iterator<Item = u8> {
            let mut next = 1;
            (0..limit).map(move |_| { next += 2; next })
        }
        #[test] fn all() {
            let mut is_full = false;
            Row::<7>::is_full(3, &mut is_full);
            assert!(is_full && odd(2).eq([3, 5]));
        }",
    );
    // Without overflow checks, an overflow in a constant still fails to build.
    project.write("Cargo.toml", "[package]\nname = 'game'\nedition = '2024'\n[lib]\ndoctest = false\n[profile.test]\noverflow-checks = false\n");
    project.run(&["mutants", "--operators=game", "--verify=99"]).exits(2).says("all agree");
    assert_eq!(rebuilt(&project), [""; 0]);
    let unviable = project.list("unviable").join("\n");
    assert!(unviable.contains("3:34: replace - with +"), "{unviable}");
    assert!(unviable.contains("replace >= with <"), "{unviable}");
}

#[test]
fn a_module_without_the_prelude_is_rebuilt_and_the_rest_is_not() {
    let project = Project::with_library(
        "mod bare;
        const WIND: i8 = -3;
        pub fn fall(height: i8, out: &mut i8) { *out = -height; }
        #[test] fn all() {
            let mut out = 0;
            fall(1, &mut out);
            bare::blow(&mut out);
            assert_eq!(out, -4);
        }",
    );
    project.write(
        "src/bare.rs",
        "#![no_implicit_prelude]\npub fn blow(x: &mut i8) { *x += crate::WIND; }",
    );
    project.run(&["mutants"]).exits(0);
    assert_eq!(project.list("caught").len(), 6);
    assert_eq!(rebuilt(&project).iter().filter(|name| !name.contains("fall")).count(), 4);
    assert_eq!(rebuilt(&project).len(), 4);
}

#[test]
#[ignore = "slow: it waits for the clock on a build"]
fn a_mutant_whose_constant_never_ends_has_hung_and_holds_up_no_other() {
    let project = Project::with_library(
        "pub fn three(out: &mut u8) {
            const THREE: u8 = { let mut n = 0; while n < 3 { n += 1; } n };
            *out = THREE;
        }
        #[test] fn is_three() { let mut n = 0; three(&mut n); assert_eq!(n, 3); }",
    );
    project.run(&["mutants"]).exits(0);
    assert_eq!(project.list("timeout"), ["src/lib.rs:2:64: replace += with *= in three"]);
    assert_eq!((project.list("caught").len(), rebuilt(&project).len()), (4, 1));
}

#[test]
fn a_constant_that_a_block_comments_doctest_reads_is_caught_by_it() {
    let project = Project::with_library(
        "/**\n```\nassert_eq!(game::WIND, -3);\n```\n*/\npub const WIND: i8 = -3;",
    );
    project.write("Cargo.toml", "[package]\nname = 'game'\nedition = '2021'\n");
    project.run(&["mutants"]).exits(0);
    assert_eq!(project.list("caught"), ["src/lib.rs:6:22: delete -"]);
}

#[test]
fn a_suite_that_mutants_spend_long_in_is_optimised_and_keeps_its_verdicts() {
    const SLOW: &str = "std::thread::sleep(std::time::Duration::from_millis(400));";
    let rules = (0..20)
        .map(|rule| format!("pub fn rule_{rule}(n: u64, out: &mut u64) {{ *out = n >> 1; }}\n"));
    let calls = String::from_iter((0..20).map(|rule| format!("rule_{rule}(n, &mut out);")));
    let test = format!(
        "#[test] fn plays() {{ let (n, mut out) = (8, 0); {calls} {SLOW} assert_eq!(out, 4); }}"
    );
    let project = Project::with_library(&(String::from_iter(rules) + &test));
    let ran = Ran::of(project.command(&["mutants"]).env("PLAYPROOF_TRACE", "1")).exits(2);
    assert!(ran.stderr.contains("Optimising {\"game\"}"), "{}", ran.stderr);
    assert_eq!((project.list("caught").len(), project.list("missed").len()), (1, 39));
}

/// 24 tests, each the only one to reach its function, whose two mutants pass it.
fn tests_apart(more: &str) -> Project {
    let rules = (0..24).map(|rule| {
        format!(
            "pub fn rule_{rule}(n: u8, _out: &mut u8) {{ *_out = n >> 1; }}
            #[test] fn plays_{rule}() {{ rule_{rule}(0, &mut 0); }}\n"
        )
    });
    Project::with_library(&(String::from_iter(rules) + more))
}

#[test]
fn survivors_that_share_no_test_are_confirmed_in_a_few_whole_runs() {
    let project = tests_apart(
        r#"#[test] fn counts() {
            let file = std::fs::File::options().append(true).create(true).open(env!("RUNS"));
            std::io::Write::write_all(&mut file.unwrap(), b".").unwrap();
        }"#,
    );
    let runs = project.beside("runs");
    Ran::of(project.command(&["mutants"]).env("RUNS", &runs)).exits(2);
    assert_eq!(project.list("missed").len(), 48);
    let runs = std::fs::read(runs).unwrap().len();
    assert!((10..30).contains(&runs), "{runs}");
}

#[test]
fn mutants_that_only_a_later_test_sees_are_caught_though_together_they_cancel() {
    let project = tests_apart(
        "use std::sync::atomic::{AtomicI8, Ordering::SeqCst};
        static OPEN: AtomicI8 = AtomicI8::new(0);
        pub fn open() { OPEN.fetch_add(1, SeqCst); }
        pub fn close() { OPEN.fetch_sub(1, SeqCst); }
        #[test] fn a_opens() { open(); }
        #[test] fn b_closes() { close(); }
        #[test] fn z_all_is_closed() { assert_eq!(OPEN.load(SeqCst), 0); }",
    );
    Ran::of(project.command(&["mutants"]).env("RUST_TEST_THREADS", "1")).exits(2);
    let caught = project.list("caught").join("\n");
    assert!(caught.contains("replace open with") && caught.contains("replace close with"));
    assert_eq!(project.list("missed").len(), 48);
}

#[test]
fn a_flaky_test_is_named_and_kills_nothing() {
    let project = Project::with_library(
        r#"pub fn roll(pips: &mut u8) { *pips = 4 >> 1; }
        #[test] fn steady() { roll(&mut 0); }
        #[test] fn every_other_time() {
            roll(&mut 0);
            let coin = std::env::var("COIN").unwrap();
            assert!(std::fs::remove_file(&coin).is_err() && std::fs::write(&coin, "").is_ok());
        }"#,
    );
    let ran = Ran::of(project.command(&["mutants", "-j1"]).env("COIN", project.beside("coin")));
    ran.exits(2).says("Note: every_other_time is flaky");
    assert_eq!(project.list("missed").len(), 2);
}

#[test]
fn code_that_a_test_sees_woven_is_rebuilt() {
    let project = Project::with_library(
        "pub fn column(at: &mut u32) {
            *at = column!() << 1;
        }
        #[test] fn knows_its_column() { let mut at = 0; column(&mut at); assert_eq!(at, 38); }",
    );
    project.run(&["mutants"]).exits(0).says(
        "2 mutants had to be built one by one, because knows_its_column fails with the switches in.",
    );
    assert_eq!(rebuilt(&project).len(), 2);
}
