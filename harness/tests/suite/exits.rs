//! `Suite::results` on a game that exits. Each test runs itself again, as the process that ends.

use std::process::{self, Command};
use std::sync::{Barrier, LazyLock};
use std::{env, thread};

use playproof::Suite;

use crate::toy::*;

const IS_CHILD: &str = "EXITS_IS_CHILD";

/// The exit code of a process that runs `work` as the current test, and the first error it prints.
fn ending(work: impl FnOnce()) -> (Option<i32>, Option<String>) {
    if env::var_os(IS_CHILD).is_some() {
        work();
        process::exit(7);
    }
    let mut command = Command::new(env::current_exe().unwrap());
    command.args(["--exact", thread::current().name().unwrap()]);
    let output = command.env(IS_CHILD, "1").output().unwrap();
    let errors = String::from_utf8(output.stderr).unwrap();
    let error = errors.lines().find_map(|line| line.strip_prefix("error: "));
    (output.status.code(), error.map(str::to_owned))
}

#[test]
fn an_exit_fails_the_ordinary_test_that_asked_for_results() {
    let suite = || Suite::new("toy", toy((), |(), (): &()| process::exit(0))).inputs([()]);
    assert_eq!(
        ending(|| _ = suite().always("holds", |()| true).results()),
        (Some(101), Some("the game ended the process in toy::holds".to_owned()))
    );
}

#[test]
fn a_game_that_was_given_up_as_hung_may_not_exit_later() {
    static WAKING: LazyLock<Barrier> = LazyLock::new(|| Barrier::new(2));
    let error = "the game ended the process in a step that had been given up as a hang";
    let work = || {
        let game = toy((), |(), (): &()| {
            WAKING.wait();
            process::exit(0)
        });
        let suite = Suite::new("toy", game).step_seconds_max(0.5);
        failure(&only(suite.scenario("sleeps", |play| play.input(()))));
        WAKING.wait();
        loop {
            thread::park();
        }
    };
    assert_eq!(ending(work), (Some(101), Some(error.to_owned())));
}

#[test]
fn the_process_may_exit_once_its_suites_have_run_or_been_dropped() {
    let work = || {
        drop(adder());
        let game = toy((), |(), (): &()| {
            loop {
                thread::park();
            }
        });
        let suite = Suite::new("toy", game).step_seconds_max(0.5);
        failure(&only(suite.scenario("hangs", |play| play.input(()))));
    };
    assert_eq!(ending(work), (Some(7), None));
}
