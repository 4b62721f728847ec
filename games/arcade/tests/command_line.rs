//! The real program, as far as it goes without a window.

use assert_cmd::Command;
use serde_json::Value;

fn arcade(command_line: &str) -> assert_cmd::assert::Assert {
    Command::new(env!("CARGO_BIN_EXE_playproof-arcade")).args(command_line.split(' ')).assert()
}

#[test]
fn a_solution_that_a_suite_recorded_wins_its_level() {
    let file = "../suites/tests/switches/solutions/airlock.replay";
    let played = arcade(&format!("switches --no-window --replay {file}")).success();
    let state: Value = serde_json::from_slice(&played.get_output().stdout).unwrap();
    assert_eq!((&state["game"]["level"], &state["game"]["phase"]), (&5.into(), &"LevelWon".into()));
}

#[test]
fn a_level_that_does_not_exist_is_refused_before_a_window_opens() {
    arcade("switches --level 7")
        .code(1)
        .stderr("error: there is no level 7: the levels of switches are 1 to 6\n");
}

#[test]
fn a_file_that_is_no_replay_is_refused_with_the_place() {
    arcade("maze --replay Cargo.toml").code(1).stderr(
        "error: cannot play Cargo.toml in maze: line 1: a replay must begin with \
         `playproof replay 1`\n",
    );
}

#[cfg(not(feature = "controls"))]
#[test]
fn comparing_needs_a_build_with_the_wrong_rules() {
    arcade("maze --compare").code(1).stderr(
        "error: this build has no wrong rules to compare with: build it with `--features controls`\n",
    );
}
