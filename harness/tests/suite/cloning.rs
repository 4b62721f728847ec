//! `clones`: who inherits it, and what a wrong type gets.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use playproof::search::{Level, Replay};
use playproof::{Game, Start, Suite};

use crate::toy::*;

type Counter = Toy<i32, i32>;

/// Adds twice its input.
#[derive(Clone)]
struct Doubler(i32);

impl Game for Doubler {
    type Input = i32;
    type View = i32;

    fn input(&mut self, more: &i32) {
        self.0 += 2 * more;
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> i32 {
        self.0
    }
}

const WRONG_TYPE: &str =
    "`.clones()` names `suite::cloning::Doubler`, but the game is a `suite::toy::Toy<i32, i32>`";

fn up_to_100() -> Level<i32, i32, i32> {
    Level::new([1], |sum| *sum, |sum| *sum >= 100).par(100)
}

#[test]
fn a_level_inherits_the_suites_cloning() {
    let games_built = |set_up: fn(Suite<i32, i32>) -> Suite<i32, i32>| {
        let built = Arc::new(AtomicUsize::new(0));
        let counted = Arc::clone(&built);
        pass(&only(set_up(Suite::new("toy", move |start| {
            counted.fetch_add(1, Relaxed);
            toy(0, |sum, more| *sum += more)(start)
        }))));
        built.load(Relaxed)
    };
    let by_level = games_built(|suite| suite.level("far", up_to_100().clones::<Counter>()));
    assert_eq!(games_built(|suite| suite.level("far", up_to_100()).clones::<Counter>()), by_level);
    // By replay, each of the states after the first costs a game.
    assert_eq!(games_built(|suite| suite.level("far", up_to_100())), by_level + 99);
}

#[test]
fn cloning_for_a_level_needs_no_hint_for_the_sweep() {
    let suite = adder().inputs([1]).runs(1).clones::<Counter>().always("holds", |_| true);
    let results = suite.level("far", up_to_100()).results();
    assert_eq!(pass(&results[0]), "1 run, 200 steps, at least 4 distinct states, 200 steps deep");
}

#[test]
fn a_suite_or_a_level_that_names_the_wrong_type_fails() {
    let suite = adder().inputs([1]).explore(|sum| *sum).clones::<Doubler>();
    assert_eq!(
        failure(&only(suite.always("holds", |_| true))),
        format!("the suite toy cannot clone its game: {WRONG_TYPE}")
    );
    assert_eq!(
        failure(&only(adder().level("far", up_to_100().clones::<Doubler>()))),
        format!("far cannot clone its game: {WRONG_TYPE}")
    );
}

#[test]
fn a_search_by_replay_that_names_the_wrong_type_panics() {
    let build = || toy(0, |sum, more: &i32| *sum += more)(&Start::default());
    let cloning = || _ = Replay::new(build, [1], |sum| *sum, |_| false).clones::<Doubler>();
    let panic = std::panic::catch_unwind(cloning).unwrap_err();
    assert_eq!(panic.downcast_ref::<String>().unwrap(), WRONG_TYPE);
}

#[test]
fn a_control_of_another_type_is_replayed() {
    let suite = adder().clones::<Counter>().level("far", up_to_100());
    let results = suite.control("doubles", "far", |_| Doubler(0)).results();
    assert_eq!(pass(&results[1]), "far has a shortcut: 50 moves, where its par is 100");
}
