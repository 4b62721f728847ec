//! What a real test target prints, saves and replays, run as cargo and nextest run it.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use playproof::{CheckResult, Outcome};
use tempfile::TempDir;

const FOLDER: &str = "tests/replays/arena";
const CARGO_TEST: &str = "cargo test -p game --test sweeps_demo --";
const MUTATING: (&str, &str) = ("PLAYPROOF_MUTATING", "1");

/// A package whose test target is `src/sweeps/demo.rs`.
struct Package(TempDir);

/// What a command printed, and whether it passed.
struct Ran {
    text: String,
    passed: bool,
}

impl Package {
    fn new() -> Self {
        Package(TempDir::new().unwrap())
    }

    fn run(&self, demo: &str, arguments: &str) -> Ran {
        self.run_with(demo, arguments, &[])
    }

    fn run_with(&self, demo: &str, arguments: &str, variables: &[(&str, &str)]) -> Ran {
        let mut command = Command::new(env!("CARGO_BIN_EXE_sweeps_demo"));
        for (name, _) in std::env::vars_os() {
            // These two switch a mutant of the harness on in the child.
            let is_kept = name == "PLAYPROOF_SWITCH" || name == "PLAYPROOF_LOG";
            if name == "CI" || (name.to_string_lossy().starts_with("PLAYPROOF_") && !is_kept) {
                command.env_remove(name);
            }
        }
        let output = (command.args(arguments.split_whitespace()).current_dir(&self.0))
            .envs([("DEMO", demo), ("CARGO_PKG_NAME", "game")])
            .env("CARGO_MANIFEST_DIR", self.0.path())
            .envs(variables.iter().copied())
            .output()
            .unwrap();
        assert!(matches!(output.status.code(), Some(0 | 101)), "{output:?}");
        let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
        Ran { text, passed: output.status.success() }
    }

    fn write(&self, name: &str, text: &str) {
        fs::create_dir_all(self.0.path().join(FOLDER)).unwrap();
        fs::write(self.0.path().join(FOLDER).join(name), text).unwrap();
    }

    fn files(&self, folder: &str) -> Vec<PathBuf> {
        let entries = fs::read_dir(self.0.path().join(folder)).into_iter().flatten();
        entries.map(|entry| entry.unwrap().path()).collect()
    }
}

impl Ran {
    /// The whole message of a failed test.
    #[track_caller]
    fn failure(&self, test: &str) -> &str {
        assert!(!self.passed, "{}", self.text);
        let (_, rest) = self.text.split_once(&format!("---- {test} ----\n")).expect(&self.text);
        rest.split("\n\n").next().unwrap()
    }

    /// The rest of the first line that begins with `label`.
    #[track_caller]
    fn after(&self, label: &str) -> &str {
        self.text.lines().find_map(|line| line.strip_prefix(label)).expect(&self.text)
    }

    /// The arguments of the command that steps through the failure.
    #[track_caller]
    fn replay_arguments(&self) -> &str {
        self.after(&format!("replay: {CARGO_TEST} "))
    }
}

const STEPS: &str = "  1. frame of 0.1 s
  2. frame of 0.1 s
  3. frame of 0.1 s    enemies: 0 -> 1
  4. Pause             is_paused: false -> true
  5. frame of 0.1 s    enemies: 1 -> 2";

const SCRIPT: &str =
    "start {\"seed\":0,\"level\":0}\nframe 0.1 x3\ninput \"Pause\"\nframe 0.1\nend\n";

#[test]
fn a_failure_is_saved_and_ends_with_the_commands_that_replay_and_rerun_it() {
    let package = Package::new();
    let ran = package.run("", "");
    let file = ran.after("saved: ");
    let headline = "pause_holds broke in run 1 of 100 (shrunk from 142 steps to 5)";
    assert_eq!(
        ran.failure("arena::pause_holds"),
        format!(
            "{headline}\n{STEPS}\nsaved: {file}\n\
             replay: {CARGO_TEST} --exact arena::pause_holds --replay {file}\n\
             again: {CARGO_TEST} --exact arena::pause_holds"
        )
    );
    assert!(file.starts_with("tests/replays/arena/pause_holds.") && file.ends_with(".replay"));
    assert_eq!(package.files(FOLDER).len(), 1);
    assert_eq!(
        fs::read_to_string(package.0.path().join(file)).unwrap(),
        format!(
            "playproof replay 1\n# {headline}\n\
             # This script now runs before every sweep. Commit it.\n{SCRIPT}"
        )
    );
}

#[test]
fn a_saved_failure_outlives_its_generator_until_the_bug_is_fixed() {
    let package = Package::new();
    assert!(package.run("no-pause-key", "").passed);
    let file = package.run("", "").after("saved: ").to_owned();
    let ran = package.run("no-pause-key", "");
    let expected = format!("pause_holds broke in the saved replay {file}\n{STEPS}\nreplay: ");
    assert!(ran.failure("arena::pause_holds").starts_with(&expected), "{}", ran.text);
    assert!(package.run("fixed", "").passed);
    assert_eq!(package.files(FOLDER).len(), 1);
}

#[test]
fn a_recording_under_any_name_is_played_for_every_rule() {
    let package = Package::new();
    package
        .write("Bug Report.REPLAY", &format!("playproof replay 1\n{SCRIPT}").replace('\n', "\r\n"));
    package.write("notes.txt", "not a replay");
    package.write("._Bug Report.replay", "nor this");
    let ran = package.run("no-pause-key", "");
    assert!(
        ran.text.contains("--replay \"tests/replays/arena/Bug Report.REPLAY\"\n"),
        "{}",
        ran.text
    );
    assert!(ran.text.contains("3 passed; 1 failed"));
}

#[test]
fn a_damaged_or_newer_file_fails_with_its_path_and_line() {
    for (text, error) in [
        (
            "playproof replay 1\n\nframe soon\nend",
            "3: a frame needs its seconds, such as 0.016, but has `soon`",
        ),
        (
            "playproof replay 9",
            "1: this replay has format 9, and this Playproof reads up to 1: upgrade it",
        ),
    ] {
        let package = Package::new();
        package.write("pause_holds.1.replay", text);
        let error = format!("{FOLDER}/pause_holds.1.replay:{error}\n");
        assert!(package.run("fixed", "").failure("arena::pause_holds").starts_with(&error));
        let stepped = package.run("fixed", &format!("--replay {FOLDER}/pause_holds.1.replay"));
        assert_eq!((stepped.passed, stepped.text), (false, format!("error: {error}")));
    }
}

#[test]
fn the_replay_command_shows_every_step_and_where_a_rule_breaks() {
    let package = Package::new();
    let failed = package.run("", "");
    let steps = format!(
        "arena plays {} from {{\"level\":0,\"seed\":0}}
  at the start: {{\"enemies\":0,\"is_paused\":false}}\n{STEPS}",
        failed.after("saved: ")
    );
    let ran = package.run("", failed.replay_arguments());
    assert!(!ran.passed);
    assert_eq!(
        ran.text,
        format!("{steps}\n     ^ pause_holds fails here\npause_holds broke at step 5\n")
    );
    let fixed = package.run("fixed", failed.replay_arguments());
    assert!(fixed.passed && fixed.text.contains("  5. frame of 0.1 s\nno rule broke"));
}

#[test]
fn the_replay_command_needs_one_suite_and_a_file() {
    let error = |arguments| {
        let ran = Package::new().run("gunner", arguments);
        assert!(!ran.passed);
        ran.text
    };
    assert_eq!(
        error("--replay x"),
        "error: --replay needs a filter that picks one suite: arena:: or gunner::\n"
    );
    assert_eq!(error("--replay"), "error: --replay needs a file\n");
    assert!(error("arena:: --replay=x").starts_with("error: cannot read x: "));
}

#[test]
fn a_difference_between_two_games_is_saved_and_replayed() {
    let package = Package::new();
    let failed = package.run("gunner", "gunner::");
    assert!(
        package.run("gunner", "gunner::").failure("gunner::saves").contains("in the saved replay")
    );
    assert_eq!(
        package.run("gunner", failed.replay_arguments()).after("saves broke: "),
        "after step 2, shots is 1 without saving but 2 with it"
    );
}

#[test]
fn a_failed_matrix_cell_can_be_stepped_through_and_is_not_kept() {
    let package = Package::new();
    let ran = package.run("matrix", package.run("matrix", "sleeper::").replay_arguments());
    assert!(ran.after("  3. frame of ").ends_with("2 -> 3"), "{}", ran.text);
    assert!(package.files("").is_empty());
}

#[test]
fn a_shrunk_matrix_cell_still_fails_when_it_is_replayed() {
    let package = Package::new();
    let failed = package.run("pausing-matrix", "pauses");
    assert_eq!(failed.after("  shrunk from "), "19 steps to 4");
    let replayed = package.run("pausing-matrix", failed.replay_arguments());
    assert!(!replayed.passed);
    assert_eq!(replayed.after("pause_holds broke "), "at step 4");
    let judged = package.run_with("pausing-matrix", "pauses", &[MUTATING]);
    assert!(!judged.passed && !judged.text.contains("shrunk"), "{}", judged.text);
}

#[test]
fn in_ci_nothing_is_written_beside_the_tests_but_the_failure_can_be_replayed() {
    let package = Package::new();
    let ran = package.run_with("", "", &[("CI", "true")]);
    assert!(package.files("").is_empty() && !ran.text.contains("saved: "));
    assert_eq!(package.run("", ran.replay_arguments()).after("pause_holds broke "), "at step 5");
}

#[test]
fn scripts_go_to_the_target_folder_when_cargo_builds_elsewhere() {
    let package = Package::new();
    let built_in = Path::new(env!("CARGO_BIN_EXE_sweeps_demo")).parent().unwrap();
    let profile = built_in.file_name().unwrap();
    let [native, target] = ["native", "target"].map(|it| package.0.path().join(it).join(profile));
    [&native, &target].into_iter().for_each(|folder| fs::create_dir_all(folder).unwrap());
    fs::write(target.join(".cargo-lock"), "").unwrap();
    let libraries = std::env::join_paths([&native, &target]).unwrap().into_string().unwrap();
    let variable = cfg_select! {
        windows => "PATH",
        target_os = "macos" => "DYLD_FALLBACK_LIBRARY_PATH",
        _ => "LD_LIBRARY_PATH",
    };
    package.run_with("", "", &[("CI", "true"), (variable, &libraries)]);
    assert_eq!(fs::read_dir(target.join("playproof-replays/arena")).unwrap().count(), 1);
}

#[test]
fn a_failure_that_cannot_be_saved_is_still_told() {
    let package = Package::new();
    let file = package.run("", "").after("saved: ").to_owned();
    let edited = "playproof replay 1\nend\n";
    fs::write(package.0.path().join(&file), edited).unwrap();
    let ran = package.run("", "");
    assert!(ran.failure("arena::pause_holds").contains(STEPS));
    assert!(ran.after("not saved: ").ends_with("holds another script"));
    assert_eq!(fs::read_to_string(package.0.path().join(&file)).unwrap(), edited);
}

#[test]
fn no_replay_is_offered_of_a_script_that_was_not_saved() {
    let package = Package::new();
    let ran = package.run("once", "once::");
    let ending = format!("unseeded randomness\nagain: {CARGO_TEST} --exact once::aged");
    assert!(ran.failure("once::aged").ends_with(&ending), "{}", ran.text);
    assert!(package.files("").is_empty());
}

#[test]
fn the_environment_cannot_leave_a_level_unplayed() {
    let run = |runs| Package::new().run_with("levels", "levels::", &[("PLAYPROOF_RUNS", runs)]);
    assert!(run("49").failure("levels::holds").starts_with("too few runs: "));
    assert!(run("50").passed);
}

const EXIT_ADVICE: &str = "no other check can report after that: let the game note that it wants \
                           to quit, and leave `process::exit` to its main loop";

#[test]
fn a_game_that_exits_fails_whichever_check_it_is_in() {
    let package = Package::new();
    for check in ["holds", "repeats", "quits", "cells", "control::built_quitting"] {
        for (demo, when) in [
            ("menu", "in"),
            ("menu code-3", "in"),
            ("menu thread", "from a thread of its own, during"),
        ] {
            let ran = package.run(demo, &format!("--exact menu::{check}"));
            let error = format!(
                "\nerror: the game ended the process {when} menu::{check}\n{EXIT_ADVICE}\n\
                 again: {CARGO_TEST} --exact menu::{check}\n"
            );
            assert!(!ran.passed && ran.text.ends_with(&error), "{}", ran.text);
        }
    }
    let fixed = package.run("menu fixed", "");
    assert!(fixed.passed && fixed.text.contains("6 passed"), "{}", fixed.text);
}

#[test]
fn a_game_that_exits_fails_before_the_checks_and_in_a_replay() {
    let package = Package::new();
    let early = package.run("menu early", "");
    assert!(!early.passed);
    assert_eq!(early.after("error: "), "the game ended the process outside the checks of menu");

    package.write("quit.replay", "playproof replay 1\ninput {\"Quit\":0}\nend\n");
    let replay = format!("--replay {FOLDER}/quit.replay");
    let ran = package.run("menu", &replay);
    assert!(!ran.passed && package.run("menu fixed", &replay).passed);
    assert_eq!(ran.after("error: "), "the game ended the process in the replay of menu");
}

#[test]
fn an_exit_under_mutation_is_handed_over_as_the_failure_of_its_check() {
    let package = Package::new();
    let folder = package.0.path().to_str().unwrap();
    let variables = [MUTATING, ("PLAYPROOF_FAIL_FAST", "1"), ("PLAYPROOF_RESULTS_DIR", folder)];
    assert!(!package.run_with("menu", "", &variables).passed);
    let [file] = package.files("").try_into().unwrap();
    let result: CheckResult = serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    assert_eq!((&*result.name, result.outcome), ("menu::quits", Outcome::Failed));
    assert!(result.message.starts_with("the game ended the process in menu::quits\n"));
}

#[test]
fn the_harness_is_not_blamed_for_its_own_exits() {
    let package = Package::new();
    let help = package.run("", "--help");
    assert!(help.passed && help.text.contains("--exact"), "{}", help.text);
    let fast = package.run_with("", "", &[MUTATING, ("PLAYPROOF_FAIL_FAST", "1")]);
    assert!(!fast.passed && !fast.text.contains("ended the process"), "{}", fast.text);
}

#[test]
fn a_passing_run_shows_what_was_covered_and_saves_no_control() {
    let package = Package::new();
    let ran = package.run("fixed control", "");
    assert!(ran.passed && ran.text.contains("5 passed") && package.files("").is_empty());
    assert_eq!(
        ran.text.rsplit("\n\n").nth(1).unwrap(),
        "arena: 100 runs, 19952 steps, at least 149 distinct states, 1376 steps deep
  arena::fills_up came up in 28 of 100 runs"
    );
}

#[test]
fn the_environment_sets_the_runs_and_the_seed() {
    let run = |demo, variable| Package::new().run_with(demo, "", &[variable]);
    assert!(run("fixed", ("PLAYPROOF_RUNS", "1_000")).after("arena: ").starts_with("1000 runs, "));
    let covered = |seed| run("fixed", ("PLAYPROOF_SEED", seed)).after("arena: ").to_owned();
    assert_eq!(covered(""), covered("0"));
    assert_ne!(covered("7"), covered("0"));
    assert!(run("", ("PLAYPROOF_SEED", "7")).text.contains(" of 100 with PLAYPROOF_SEED=7 ("));
    assert!(!run("fixed", ("PLAYPROOF_RUNS", "0")).passed);
    let bad = run("fixed", ("PLAYPROOF_RUNS", "1e6"));
    assert!(!bad.passed);
    assert_eq!(
        bad.text,
        "error: PLAYPROOF_RUNS must be a whole number of up to 19 digits, not `1e6`\n"
    );
}

#[test]
fn a_budget_of_steps_or_of_seconds_makes_a_sweep_longer_and_deeper() {
    let covered = |variable| {
        let ran = Package::new().run_with("fixed", "", &[variable]);
        let numbers = ran.after("arena: ").split([' ', ',']).filter_map(|it| it.parse().ok());
        let [runs, steps, _states, depth]: [usize; 4] = Vec::from_iter(numbers).try_into().unwrap();
        (runs, steps, depth)
    };
    let (usual, longer) =
        (covered(("PLAYPROOF_STEPS", "")), covered(("PLAYPROOF_STEPS", "400_000")));
    assert_eq!((usual.0, longer.0), (100, 2000));
    assert!(longer.1 <= 400_000 && longer.2 > usual.2, "{usual:?} {longer:?}");
    assert!(
        covered(("PLAYPROOF_SECONDS", "0")).0 == 100 && covered(("PLAYPROOF_SECONDS", "3")).0 > 100
    );
}

#[test]
fn a_sweep_carries_on_from_a_saved_replay_but_not_past_an_input_that_it_would_never_play() {
    let package = Package::new();
    package.write("long.replay", "playproof replay 1\nframe 0.01 x3000\nend\n");
    let depth = |ran: Ran| ran.after("arena: ").rsplit(' ').nth(2).unwrap().parse::<u32>().unwrap();
    assert!(
        depth(package.run("fixed", "")) > 3000 && depth(Package::new().run("fixed", "")) < 3000
    );
    let package = Package::new();
    package.write("paused.replay", "playproof replay 1\nframe 0.1 x3\ninput \"Pause\"\nend\n");
    assert!(package.run("no-pause-key", "").passed);
}

#[test]
fn a_hang_is_saved_and_the_process_still_reports_everything_and_ends() {
    let package = Package::new();
    let ran = package.run("fixed hanging", "");
    assert!(ran.text.contains("4 passed; 2 failed"), "{}", ran.text);
    assert!(
        ran.failure("sleeper::cells")
            .starts_with("the game did not return from step 2 within 0.5 s in cells\n  1. frame")
    );
    let file = ran.after("saved: ");
    assert!(file.starts_with("tests/replays/sleeper/hang."));
    let again = package.run("hanging", "--exact sleeper::counts");
    assert!(
        again.failure("sleeper::counts").contains(&format!("0.5 s in the saved replay {file}"))
    );
    let stepped = package.run("hanging", again.replay_arguments());
    assert!(!stepped.passed && stepped.text.ends_with("did not return from step 2 within 0.5 s\n"));
}

#[test]
fn under_mutation_nothing_is_shrunk_or_written_and_controls_are_left_out() {
    let package = Package::new();
    let ran = package.run_with("control", "", &[MUTATING]);
    let message = ran.failure("arena::pause_holds");
    assert!(
        message.ends_with(&format!("not shrunk)\nagain: {CARGO_TEST} --exact arena::pause_holds"))
    );
    assert!(ran.text.contains("3 passed; 1 failed") && package.files("").is_empty());
}

#[test]
fn under_mutation_saved_replays_run_and_a_slow_step_is_no_hang() {
    let package = Package::new();
    assert!(package.run_with("no-pause-key slow", "", &[MUTATING]).passed);
    package.run("", "");
    assert!(!package.run_with("no-pause-key", "", &[MUTATING]).passed);
}

#[test]
fn failing_fast_hands_over_the_check_that_broke_and_stops() {
    let package = Package::new();
    let folder = package.0.path().to_str().unwrap();
    let variables = [MUTATING, ("PLAYPROOF_FAIL_FAST", "1"), ("PLAYPROOF_RESULTS_DIR", folder)];
    assert!(!package.run_with("gunner", "", &variables).passed);
    let read = |file: PathBuf| serde_json::from_slice(&fs::read(file).unwrap()).unwrap();
    let mut results: Vec<CheckResult> = package.files("").into_iter().map(read).collect();
    results.retain(|result| result.outcome == Outcome::Failed);
    assert_eq!(Vec::from_iter(results.iter().map(|result| &result.name)), ["arena::pause_holds"]);
}

#[test]
fn a_process_for_each_test_as_nextest_runs_them_gives_the_same_results() {
    let package = Package::new();
    let run = |arguments: &str| package.run_with("control", arguments, &[("CI", "true")]);
    assert_eq!(run("--list --format terse --ignored").text, "");
    let listed = run("--list --format terse").text;
    let names: Vec<_> = listed.lines().map(|line| line.strip_suffix(": test").unwrap()).collect();
    let checks = ["fills_up", "pause_holds", "is_bounded", "starts_empty", "control::fires_on"];
    assert_eq!(names, checks.map(|check| format!("arena::{check}")));
    let together = run("");
    for name in names {
        let alone = run(&format!("--exact {name} --nocapture"));
        assert!(alone.text.starts_with("\nrunning 1 test\n"));
        match name {
            "arena::pause_holds" => assert_eq!(alone.failure(name), together.failure(name)),
            "arena::fills_up" => assert_eq!(alone.after("  arena::"), together.after("  arena::")),
            _ => assert!(alone.passed),
        }
    }
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_runs_each_check_and_control_as_a_test() {
    let output = Command::new(env!("CARGO"))
        .args([
            "nextest",
            "run",
            "--color",
            "never",
            "-p",
            "playproof-controls",
            "--test",
            "sweeps_suite",
        ])
        .output()
        .unwrap();
    let text = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success() && text.contains("7 tests run: 7 passed"), "{text}");
}

#[test]
fn several_filters_select_as_they_do_for_libtest() {
    let listed = |arguments: &str| Package::new().run("fixed", &format!("--list {arguments}")).text;
    assert_eq!(listed("fills empty"), "arena::fills_up: test\narena::starts_empty: test\n");
    assert_eq!(listed("fills --skip up --no-capture empty"), "arena::starts_empty: test\n");
    assert_eq!(listed("--exact fills arena::is_bounded"), "arena::is_bounded: test\n");
    let ran = Package::new().run("", "--test-threads 1 fills pause");
    assert!(ran.text.contains("1 passed; 1 failed; 0 ignored; 0 measured; 2 filtered out"));
    assert!(ran.failure("arena::pause_holds").starts_with("pause_holds broke"));
}
