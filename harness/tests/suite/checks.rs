//! Each kind of check, passing and failing, with its whole message.

use std::borrow::Borrow;
use std::marker::PhantomData;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use playproof::matrix::Expect;
use playproof::search::Level;
use playproof::{CheckResult, Game, Outcome, Suite};
use serde::{Deserialize, Serialize};

use crate::toy::*;

#[derive(Clone, Debug, Serialize, Deserialize)]
struct Tower {
    height: u32,
    width: f64,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Tap {
    Look,
    Drop,
}

/// Regrows on its second drop.
fn tower() -> Suite<Tap, Tower> {
    let game = toy(Tower { height: 0, width: 96.0 }, |tower, tap| {
        if let Tap::Drop = tap {
            tower.height += 1;
            tower.width += f64::from(tower.height == 2);
        }
    });
    Suite::new("tower", game).inputs([Tap::Look, Tap::Drop])
}

#[test]
fn a_sweep_is_2000_runs_and_up_to_400000_steps_and_says_what_it_covered() {
    let dial = Suite::new("dial", toy(0, |at, turn: &i32| *at = (*at + turn).rem_euclid(12)));
    let result = only(dial.inputs([1, -1]).always("on_the_dial", |at| (0..12).contains(at)));
    assert_eq!((&*result.name, &*result.kind), ("dial::on_the_dial", "always"));
    assert_eq!(
        pass(&result),
        "2000 runs, 394314 steps, at least 12 distinct states, 4000 steps deep"
    );
}

#[test]
fn a_broken_step_rule_shows_its_shortest_script_and_what_changed() {
    assert_eq!(
        failure(&only(tower().each_step("never_grows", |was, now| now.width <= was.width))),
        "never_grows broke in run 1 of 2000 (shrunk from 16 steps to 2)
  1. Drop    height: 0 -> 1
  2. Drop    height: 1 -> 2, width: 96.0 -> 97.0"
    );
}

#[test]
fn an_always_is_tested_on_the_fresh_game() {
    assert_eq!(
        failure(&only(tower().always("has_a_floor", |now| now.height > 0))),
        "has_a_floor broke in run 1 of 2000 (0 steps)\n  at the start: {\"height\":0,\"width\":96.0}"
    );
}

#[test]
fn a_rule_is_tested_after_the_last_step_of_a_run() {
    let suite = adder().inputs([1]).runs(1).steps_max(5);
    let results =
        suite.always("under_5", |sum| *sum < 5).always("under_6", |sum| *sum < 6).results();
    assert_eq!(inputs::<i32>(&results[0]), [1; 5]);
    assert_eq!(pass(&results[1]), "1 run, 5 steps, at least 1 distinct state, 5 steps deep");
}

#[test]
fn a_sometimes_counts_the_runs_in_which_it_came_up() {
    let suite = Suite::new("toy", |start| toy(start.level, |_, (): &()| {})(start));
    let suite = suite.inputs([()]).sweep_levels(4).steps_max(3);
    let results = suite.sometimes("any", |_| true).sometimes("last", |level| *level == 3).results();
    assert_eq!(pass(&results[0]), "came up in 2000 of 2000 runs");
    assert_eq!(pass(&results[1]), "came up in 500 of 2000 runs");
}

#[test]
fn a_sometimes_fails_if_the_sweep_never_gets_there() {
    assert_eq!(
        failure(&only(adder().inputs([0]).runs(10).sometimes("wins", |sum| *sum > 0))),
        "wins never came up in 10 runs, 1804 steps, at least 1 distinct state, 200 steps deep\n\
         if it lies deep in the game, put the progress in the view, or give the sweep a scenario that \
         gets near it or a hint with `.explore(..)`"
    );
}

#[test]
fn a_scenario_passes_or_shows_the_steps_that_it_played() {
    let results = tower()
        .scenario("one_drop", |play| assert_eq!(play.input(Tap::Drop).width, 96.0))
        .scenario("two_drops", |play| {
            play.input(Tap::Drop);
            play.frame(0.5);
            assert!(play.input(Tap::Drop).width == 96.0, "it grew");
        })
        .results();
    pass(&results[0]);
    assert_eq!(
        unplaced(&results[1]),
        "two_drops failed: it grew (at checks.rs)
  1. Drop              height: 0 -> 1
  2. frame of 0.5 s
  3. Drop              height: 1 -> 2, width: 96.0 -> 97.0"
    );
}

#[test]
fn a_scenario_waits_at_60_fps_and_ends_on_time() {
    let frames = timed(Vec::new(), |_, (): &()| {}, |frames, seconds| frames.push(seconds));
    pass(&only(Suite::new("toy", frames).scenario("waits", |play| {
        let frame = 1.0 / 60.0;
        assert_eq!(play.wait(0.04), [frame, frame, 0.04 - 2.0 * frame]);
        play.restart();
        assert_eq!(play.wait(frame), [frame]);
    })));
}

#[test]
fn a_matrix_measures_a_flag_as_0_or_1() {
    let outcome = |expected: u8| {
        let suite = Suite::new("toy", toy(false, |is_on, (): &()| *is_on = !*is_on));
        only(suite.frame_rates("is_off", |plan| {
            let plan = plan.input(()).wait(0.5).input(()).wait(0.5);
            plan.at_end("is_on", |is_on| *is_on, Expect::value(expected))
        }))
        .outcome
    };
    assert_eq!([outcome(0), outcome(1)], [Outcome::Passed, Outcome::Failed]);
}

#[test]
fn each_check_is_reported_with_its_kind() {
    let suite = adder().inputs([1]).runs(1).steps_max(1).deterministic("a").scenario("b", |_| {});
    let level = Level::new([1], |sum: &i32| *sum, |sum| *sum == 1);
    let kinds = Vec::from_iter(suite.level("c", level).results().into_iter().map(|it| it.kind));
    assert_eq!(kinds, ["determinism", "scenario", "level"]);
}

fn fragile() -> Suite<i32, i32> {
    let game = toy(0, |sum, more| {
        *sum += more;
        assert!(*sum < 3, "{sum} is too much");
    });
    Suite::new("toy", game).inputs([0, 1])
}

#[test]
fn a_panic_in_the_game_is_shrunk_and_fails_every_rule_that_was_still_open() {
    let results = fragile()
        .always("sane", |sum| *sum >= 0)
        .sometimes("never", |sum| *sum < 0)
        .always("under_2", |sum| *sum < 2)
        .scenario("unharmed", |play| assert_eq!(play.input(1), 1))
        .results();
    assert_eq!(unplaced(&results[0]), "the game panicked in run 1 of 2000 (shrunk from 18 steps to 3): 3 is too much (at checks.rs)
  1. 1    0 -> 1
  2. 1    1 -> 2
  3. 1");
    assert_eq!(failure(&results[1]), failure(&results[0]));
    assert_eq!(inputs::<i32>(&results[2]), [1, 1]);
    pass(&results[3]);
}

#[test]
fn a_panic_fails_a_suite_that_has_only_a_sometimes() {
    assert_eq!(inputs::<i32>(&only(fragile().sometimes("begins", |_| true))), [1, 1, 1]);
}

#[test]
fn a_panic_while_the_game_is_built_is_a_failure() {
    let suite = Suite::new("toy", |_| -> Toy<(), ()> { panic!("no level") });
    assert_eq!(
        unplaced(&only(suite.always("sane", |()| true))),
        "the game panicked in run 1 of 2000 (0 steps): no level (at checks.rs)"
    );
}

#[test]
fn a_panic_in_a_rule_fails_that_rule_alone() {
    let results = (adder().inputs([1]).runs(4))
        .always("looks_up", |sum| [true, true][*sum as usize])
        .always("positive", |sum| *sum >= 0)
        .results();
    assert_eq!(
        unplaced(&results[0]),
        "looks_up panicked in run 1 of 4 (2 steps): index out of bounds: the len is 2 but the \
         index is 2 (at checks.rs)\n  1. 1    0 -> 1\n  2. 1    1 -> 2"
    );
    assert!(pass(&results[1]).starts_with("4 runs, 800 steps, "));
}

#[test]
fn many_rules_share_one_sweep() {
    let built = Arc::new(AtomicUsize::new(0));
    let counter = Arc::clone(&built);
    let suite = Suite::new("toy", move |start| {
        counter.fetch_add(1, Ordering::Relaxed);
        toy((), |(), (): &()| {})(start)
    });
    let suite =
        (0..10).fold(suite.runs(50), |suite, rule| suite.always(&rule.to_string(), |()| true));
    for result in suite.results() {
        assert_eq!(
            pass(&result),
            "50 runs, 9175 steps, at least 1 distinct state, 200 steps deep, no inputs"
        );
    }
    assert_eq!(built.load(Ordering::Relaxed), 50);
}

fn walk(seed: u64) -> Suite<i32, i32> {
    adder().inputs([-3, -1, 1, 2]).runs(300).seed(seed)
}

type AddRule = fn(Suite<i32, i32>) -> Suite<i32, i32>;

fn rules() -> [AddRule; 4] {
    [
        |suite| suite.always("rare", |sum| *sum > -450),
        |suite| suite.each_step("early", |was, now| (*was, *now) != (5, 2)),
        |suite| suite.always("holds", |sum| *sum <= 400),
        |suite| suite.sometimes("far", |sum| *sum > 50),
    ]
}

#[test]
fn one_seed_decides_everything_whatever_the_number_of_threads() {
    let results = |seed| rules().iter().fold(walk(seed), |suite, rule| rule(suite)).results();
    let alone = on_threads(1, || results(1));
    assert_eq!(inputs::<i32>(&alone[0]), [-3; 150]);
    for threads in [2, 7] {
        assert_eq!(on_threads(threads, || results(1)), alone);
    }
    assert_ne!(results(2), alone);
}

#[test]
fn a_result_does_not_depend_on_the_rules_beside_it() {
    let setups: [fn() -> _; 2] = [|| walk(1), || walk(1).explore(|sum| *sum)];
    for setup in setups {
        let together = rules().iter().fold(setup(), |suite, rule| rule(suite)).results();
        assert_eq!(Vec::from(rules().map(|rule| only(rule(setup())))), together);
    }
}

#[test]
fn a_game_need_be_neither_clone_nor_send() {
    struct Local(std::rc::Rc<std::cell::Cell<f64>>);
    impl Game for Local {
        type Input = ();
        type View = f64;
        fn input(&mut self, (): &()) {}
        fn tick(&mut self, seconds: f64) {
            self.0.set(self.0.get() + seconds);
        }
        fn view(&mut self) -> f64 {
            self.0.get()
        }
    }
    let suite = Suite::new("toy", |_| Local(Default::default())).runs(40);
    pass(&only(suite.explore(|time| *time as u32).sometimes("waits_long", |time| *time > 25.0)));
}

#[test]
fn a_sweep_that_would_test_nothing_fails_and_says_why() {
    for (suite, why) in [
        (adder().inputs([1]).runs(0), "a sweep of 0 runs of 200 steps tests nothing"),
        (adder().inputs([1]).steps_max(0), "a sweep of 2000 runs of 0 steps tests nothing"),
        (adder().inputs([1]).sweep_levels(0), "a sweep of 0 levels tests nothing"),
        (adder().inputs([]), "a list of inputs is empty"),
        (adder(), "the sweep had no input or frame to play"),
        (adder().frame_seconds(-0.1..0.1), "frames cannot last -0.1..0.1 seconds"),
        (adder().frame_seconds(0.0..f64::NAN), "frames cannot last 0.0..NaN seconds"),
        (
            adder().frame_seconds(0.1..0.1).inputs_from_view(|_, _| None).runs(5),
            "the sweep played only frames: no input was ever chosen",
        ),
        (adder().step_seconds_max(0.0), "the suite toy cannot give a step 0 seconds"),
        (adder().always("holds", |_| true), "the suite toy has two tests named holds"),
    ] {
        assert_eq!(failure(&only(suite.always("holds", |_| true))), why);
    }
    assert_eq!(failure(&only(adder())), "the suite toy has no checks, so it would test nothing");
}

#[test]
fn plain_views_which_are_tested_in_stretches_give_what_views_that_own_something_give() {
    fn results<V: Data + From<i32> + Borrow<i32>>(limit: i32) -> Vec<CheckResult> {
        struct Sum<V>(i32, i32, PhantomData<V>);
        impl<V: Data + From<i32>> Game for Sum<V> {
            type Input = i32;
            type View = V;
            fn input(&mut self, more: &i32) {
                self.0 += more;
                assert!(self.0 < self.1);
            }
            fn tick(&mut self, seconds: f64) {
                self.0 -= i32::from(seconds > 0.09);
            }
            fn view(&mut self) -> V {
                self.0.into()
            }
        }
        Suite::new("toy", move |_| Sum(0, limit, PhantomData))
            .inputs([-1, 1, 2])
            .runs(200)
            .always("holds", |_| true)
            .always("panics", |sum: &V| *sum.borrow() < 90 || panic!("too far"))
            .each_step("breaks", |was, now| *was.borrow() < 70 || now.borrow() <= was.borrow())
            .sometimes("far", |sum| *sum.borrow() > 50)
            .results()
    }
    for limit in [150, i32::MAX] {
        let plain = results::<i32>(limit);
        assert_eq!(plain[0].evidence.script.is_some(), limit == 150);
        assert!(failure(&plain[1]).starts_with("panics panicked"), "{}", plain[1].message);
        assert!(failure(&plain[2]).starts_with("breaks broke"), "{}", plain[2].message);
        assert_eq!(plain, results::<Box<i32>>(limit));
    }
}
