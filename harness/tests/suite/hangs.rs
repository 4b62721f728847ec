//! Games that never return from a step.

use std::thread;
use std::time::Duration;

use playproof::Suite;

use crate::toy::*;

/// Never returns, and leaves the processor to the other tests.
fn hang() -> ! {
    loop {
        thread::park();
    }
}

fn hangs_at(limit: i32) -> Suite<i32, (i32, i32)> {
    let game = toy((0, limit), |(sum, limit), more| {
        *sum += more;
        if sum == limit {
            hang()
        }
    });
    Suite::new("toy", game).turn_based().step_seconds_max(0.5)
}

#[test]
fn a_hang_fails_with_its_script_and_the_other_checks_still_report() {
    let results = (hangs_at(3).inputs([1]))
        .always("positive", |now| now.0 >= 0)
        .always("under_2", |now| now.0 < 2)
        .scenario("jumps_in", |play| _ = (play.input(1), play.input(2)))
        .scenario("jumps_over", |play| assert_eq!(play.input(4).0, 4))
        .results();
    assert_eq!(
        failure(&results[0]),
        "the game did not return from step 3 within 0.5 s in run 1 of 2000 (3 steps, not shrunk)
  from {\"level\":0,\"seed\":2558736989570252433}
  1. 1    [0]: 0 -> 1
  2. 1    [0]: 1 -> 2
  3. 1"
    );
    assert_eq!(inputs::<i32>(&results[1]), [1, 1]);
    assert_eq!(
        failure(&results[2]),
        "the game did not return from step 2 within 0.5 s in jumps_in
  1. 1    [0]: 0 -> 1
  2. 2"
    );
    assert_eq!(inputs::<i32>(&results[2]), [1, 2]);
    pass(&results[3]);
}

#[test]
fn a_late_hang_is_the_same_for_any_number_of_threads() {
    let suite = || hangs_at(450).inputs([-1, 1, 2]).explore(|now| now.0).always("holds", |_| true);
    let alone = on_threads(1, || only(suite()));
    assert_eq!(inputs::<i32>(&alone).iter().sum::<i32>(), 450);
    assert_eq!(on_threads(4, || only(suite())), alone);
}

#[test]
fn a_game_that_never_starts_is_a_hang() {
    let suite = Suite::new("toy", |_| -> Toy<(), ()> { hang() }).step_seconds_max(0.5);
    assert_eq!(
        failure(&only(suite.always("holds", |()| true))),
        "the game did not start within 0.5 s in run 1 of 2000 (0 steps, not shrunk)
  from {\"level\":0,\"seed\":2558736989570252433}"
    );
}

#[test]
fn a_shorter_script_that_hangs_does_not_lose_the_failure() {
    let game = toy(0, |next, key: &i32| if key == next { *next += 1 } else { hang() });
    let suite = Suite::new("toy", game).turn_based().step_seconds_max(0.5);
    let result =
        only(suite.inputs_from_view(|next, _| Some(*next)).always("few", |next| *next < 2));
    assert_eq!(
        failure(&result),
        "few broke in run 1 of 2000 (shrunk from 2 steps to 2, stopping when a shorter script hung the game)
  1. 0    0 -> 1
  2. 1    1 -> 2"
    );
}

#[test]
fn a_control_that_hangs_proves_nothing() {
    let suite = hangs_at(-1).inputs([1]).runs(5).always("positive", |now| now.0 >= 0);
    let results = suite.control("stuck", "positive", toy((0, 0), |_, _| hang())).results();
    assert!(failure(&results[1]).starts_with(
        "positive could not be carried out on the control stuck:\nthe game did not return"
    ));
}

#[test]
fn a_check_that_is_slow_as_a_whole_is_no_hang() {
    let game = toy((), |(), (): &()| thread::sleep(Duration::from_millis(20)));
    let suite = Suite::new("toy", game).inputs([()]).turn_based().step_seconds_max(0.5);
    let suite = suite.runs(40).steps_max(1).always("holds", |()| true).scenario("thinks", |play| {
        play.input(());
        thread::sleep(Duration::from_millis(800));
    });
    on_threads(1, || suite.results().iter().for_each(|result| _ = pass(result)));
}

#[test]
fn results_still_notice_a_hang_while_a_mutant_is_judged() {
    let mut command = std::process::Command::new(std::env::current_exe().unwrap());
    command.args(["--exact", "hangs::a_game_that_never_starts_is_a_hang"]);
    let output = command.env("PLAYPROOF_MUTATING", "1").output().unwrap();
    assert!(String::from_utf8(output.stdout).unwrap().contains("1 passed"));
}
