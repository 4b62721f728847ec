//! Negative controls.

use playproof::{CheckResult, Suite};

use crate::toy::*;

/// The result of a control with these rules, beside a real game that passes.
fn control(trips: &str, rules: fn(&mut i32, &i32)) -> CheckResult {
    let suite = Suite::new("hero", toy(3, |lives, hit: &i32| *lives = (*lives - hit).max(0)));
    let mut results = (suite.inputs([1]).turn_based().runs(10))
        .always("never_negative", |lives| *lives >= 0)
        .sometimes("dies", |lives| *lives == 0)
        .scenario("loses_a_life", |play| assert!(play.input(1) == 2, "no life was lost"))
        .control("wrong", trips, toy(3, rules))
        .results();
    let control = results.pop().unwrap();
    results.iter().for_each(|result| _ = pass(result));
    control
}

#[test]
fn a_control_passes_when_the_check_that_it_names_fails_on_it() {
    let result = control("never_negative", |lives, hit| *lives -= hit);
    assert_eq!(pass(&result), "never_negative broke in run 1 of 10 (4 steps)");
    assert_eq!((&*result.name, &*result.kind), ("hero::control::wrong", "control"));
    assert_eq!(result.trips.as_deref(), Some("hero::never_negative"));
}

#[test]
fn a_control_can_trip_a_sometimes_or_a_scenario() {
    assert_eq!(
        pass(&control("dies", |_, _| {})),
        "dies never came up in 10 runs, 1652 steps, at least 1 distinct state, 200 steps deep"
    );
    assert!(pass(&control("loses_a_life", |_, _| {})).starts_with("loses_a_life failed: no life"));
}

#[test]
fn a_control_fails_if_its_check_stays_green_though_others_would_trip() {
    assert_eq!(
        failure(&control("never_negative", |_, _| {})),
        "never_negative stayed green on the control wrong (10 runs, 1652 steps, at least 1 \
         distinct state, 200 steps deep), so it cannot see this bug"
    );
}

#[test]
fn a_control_that_only_panics_proves_nothing() {
    assert_eq!(
        unplaced(&control("never_negative", |_, _| panic!("oops"))),
        "never_negative could not be carried out on the control wrong:\n\
         the game panicked in run 1 of 10 (1 step): oops (at controls.rs)\n  1. 1"
    );
}

#[test]
fn a_control_that_names_no_check_lists_those_that_there_are() {
    assert_eq!(
        failure(&control("never_negativ", |lives, hit| *lives -= hit)),
        "the control wrong must trip never_negativ, but the suite's checks are: never_negative, \
         dies, loses_a_life"
    );
}
