//! Sweeps that carry on from the states that they have seen.

use std::sync::atomic::{AtomicUsize, Ordering};

use playproof::{Dice, Play, Start, Suite};
use serde::{Deserialize, Serialize};

use crate::toy::*;

fn digit(at: usize) -> usize {
    Dice::new(at as u64).below(3)
}

/// A lock of many digits that starts again at a wrong one.
fn dial(at: &mut usize, key: &usize) {
    *at = if *key == digit(*at) { *at + 1 } else { 0 };
}

fn lock(digits: usize) -> Suite<usize, usize> {
    let suite = Suite::new("lock", toy(0, dial)).inputs(0..3).turn_based();
    suite.always("stays_shut", move |at| *at < digits)
}

#[test]
fn a_lock_of_a_hundred_digits_is_opened_with_a_hint_or_without() {
    let code: Vec<_> = (0..100).map(digit).collect();
    assert_eq!(inputs::<usize>(&only(lock(100))), code);
    assert_eq!(inputs::<usize>(&only(lock(100).explore(|at| *at))), code);
    assert_eq!(inputs::<usize>(&only(lock(100).clones::<Toy<usize, usize>>())), code);
}

/// A lock whose view hides how far it has got from serde, but not from a rule or a hint.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
struct Hidden(#[serde(skip)] usize, bool);

fn hidden_lock(digits: usize) -> Suite<usize, Hidden> {
    let game = toy(Hidden::default(), |now, key| dial(&mut now.0, key));
    Suite::new("lock", game)
        .inputs(0..3)
        .turn_based()
        .always("stays_shut", move |now| now.0 < digits)
}

#[test]
fn a_hint_helps_where_the_view_shows_no_progress() {
    pass(&only(hidden_lock(40)));
    assert_eq!(inputs::<usize>(&only(hidden_lock(40).explore(|now| now.0))).len(), 40);
}

#[test]
fn without_a_hint_no_script_is_longer_than_the_steps_max_that_was_set() {
    let counting = || adder().inputs([1]).runs(300).steps_max(70);
    let coverage = only(counting().always("holds", |sum| *sum <= 70)).evidence.coverage.unwrap();
    assert_eq!((coverage.runs, coverage.steps, coverage.depth), (300, 21_000, 70));
    failure(&only(counting().explore(|sum| *sum).always("holds", |sum| *sum <= 70)));
}

#[test]
fn a_pair_of_games_goes_as_deep_as_a_rule() {
    let model = toy(0, |at, key: &usize| {
        dial(at, key);
        *at %= 60;
    });
    let suite = Suite::new("lock", toy(0, dial)).inputs(0..3).turn_based();
    assert_eq!(inputs::<usize>(&only(suite.matches_model("agrees", model, |at| *at))).len(), 60);
}

#[test]
fn a_sweep_carries_on_from_a_scenario() {
    let dials = |play: &mut Play<_, _>| (0..39).for_each(|at| _ = play.input(digit(at)));
    let results = hidden_lock(40).scenario("dials", dials).results();
    assert_eq!(inputs::<usize>(&results[0]).len(), 40);
}

#[test]
fn a_scenario_is_played_in_the_middle_of_other_runs_too() {
    // Key 3 arms the lock, which the scenario never does.
    let game = toy(Hidden::default(), |now, key: &usize| {
        now.1 |= *key == 3;
        dial(&mut now.0, key);
    });
    let suite = Suite::new("lock", game).inputs(0..4).turn_based();
    let suite = suite.always("stays_shut", |now| !now.1 || now.0 < 20);
    let results =
        suite.scenario("dials", |play| (0..20).for_each(|at| _ = play.input(digit(at)))).results();
    assert_eq!(inputs::<usize>(&results[0]).len(), 21);
}

#[test]
fn a_sweep_does_not_use_a_scenarios_cheat_or_its_long_frames() {
    let game = timed(
        0.0,
        |most: &mut f64, cheat: &f64| *most = most.max(*cheat),
        |most, seconds| {
            *most = most.max(seconds);
        },
    );
    let suite = Suite::new("toy", game).inputs([0.0]).always("is_fair", |most| *most <= 0.1);
    let results =
        suite.scenario("cheats", |play| _ = (play.frame(5.0), play.input(99.0))).results();
    pass(&results[0]);
}

#[test]
fn a_sweep_does_not_start_from_a_scenarios_situation() {
    let build = |start: &Start| toy(start.situation("sum").unwrap_or(0.0), |_, (): &()| {})(start);
    let suite = Suite::new("toy", build).inputs([()]).runs(50).always("is_small", |sum| *sum < 9.0);
    let suite = suite.scenario("rich", |play| {
        play.restart_from(Start::default().with_situation("sum", 999.0));
        play.input(());
    });
    pass(&suite.results()[0]);
}

#[test]
fn a_game_that_ends_may_have_no_limit_on_its_steps() {
    let suite =
        adder().inputs_from_view(|sum, _| (*sum < 30).then_some(1)).runs(100).steps_max(usize::MAX);
    let result = only(suite.sometimes("ends", |sum| *sum == 30));
    assert_eq!(pass(&result), "came up in 100 of 100 runs");
}

#[test]
fn a_hints_values_are_counted_from_the_first_run() {
    let suite = adder().inputs([1]).runs(2).steps_max(5).explore(|sum| *sum);
    assert_eq!(
        pass(&only(suite.always("holds", |_| true))),
        "2 runs, 10 steps, 6 distinct states, 5 steps deep"
    );
}

#[test]
fn the_coverage_names_the_fields_that_never_changed() {
    #[derive(Clone, Debug, Default, Serialize, Deserialize)]
    struct View {
        lives: u8,
        blinks: bool,
        tiles: [u8; 20],
        walls: [u8; 20],
    }
    let fresh = View { tiles: std::array::from_fn(|at| at as u8), ..View::default() };
    let game = toy(fresh, |now, (): &()| {
        now.blinks ^= true;
        now.tiles.rotate_left(1);
        now.tiles.swap(0, 2);
    });
    let result = only(Suite::new("toy", game).inputs([()]).always("holds", |_| true));
    assert!(
        pass(&result).ends_with(" deep; never seen to change: lives, walls"),
        "{}",
        result.message
    );
}

#[test]
fn exploring_gives_one_result_for_any_number_of_threads() {
    let results = || {
        let suite = || lock(30).explore(|at| *at).runs(400).sometimes("ten", |at| *at == 10);
        (suite().results(), suite().clones::<Toy<usize, usize>>().results(), lock(60).results())
    };
    let alone = on_threads(1, results);
    failure(&alone.0[0]);
    for threads in [2, 7] {
        assert_eq!(on_threads(threads, results), alone);
    }
}

#[test]
fn replayed_steps_count_against_the_budget_and_clones_need_none() {
    static PLAYED: AtomicUsize = AtomicUsize::new(0);
    let suite = || {
        let game = toy(0, |sum, more: &i32| {
            PLAYED.fetch_add(1, Ordering::Relaxed);
            *sum += more;
        });
        let suite = Suite::new("toy", game).inputs([1]).turn_based().runs(1000).steps_max(10);
        suite.explore(|sum| *sum).always("holds", |_| true)
    };
    let by_replay = only(suite()).evidence.coverage.unwrap();
    assert_eq!(by_replay.steps, PLAYED.swap(0, Ordering::Relaxed));
    assert!(by_replay.runs == 1000 && (9000..=10_000).contains(&by_replay.steps), "{by_replay}");

    let by_clone = only(suite().clones::<Toy<i32, i32>>()).evidence.coverage.unwrap();
    assert_eq!((by_clone.runs, by_clone.steps), (1000, PLAYED.load(Ordering::Relaxed)));
    assert!(by_clone.states > by_replay.states);
}

#[test]
fn an_endless_game_is_explored_only_fifty_runs_deep() {
    let suite = adder().inputs([1]).steps_max(2).explore(|sum| *sum).clones::<Toy<i32, i32>>();
    assert_eq!(
        pass(&only(suite.always("holds", |_| true))),
        "2000 runs, 3984 steps, 101 distinct states, 100 steps deep"
    );
}

#[test]
fn a_run_that_carries_on_keeps_the_seed_of_the_run_before() {
    let suite = Suite::new("toy", |start| {
        toy((start.seed % 5, 0), |(_, at), key: &usize| {
            dial(at, key);
            *at %= 21;
        })(start)
    });
    let suite = suite.inputs(0..3).turn_based().explore(|now| *now);
    let result = only(suite.always("stays_shut", |now| *now != (3, 20)));
    assert_eq!(inputs::<usize>(&result).len(), 20);
    assert_eq!(result.evidence.script.unwrap().start.seed % 5, 3);
}
