//! Sweeps that carry on from the states that they have seen.

use std::sync::atomic::{AtomicUsize, Ordering};

use playproof::{Dice, Suite};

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
fn a_hint_opens_a_lock_that_fresh_runs_cannot() {
    pass(&only(lock(100)));
    let code: Vec<_> = (0..100).map(digit).collect();
    assert_eq!(inputs::<usize>(&only(lock(100).explore(|at| *at))), code);
    let cloning = lock(100).explore(|at| *at).clones::<Toy<usize, usize>>();
    assert_eq!(inputs::<usize>(&only(cloning)), code);
}

#[test]
fn exploring_gives_one_result_for_any_number_of_threads() {
    let results = || {
        let suite = || lock(30).explore(|at| *at).runs(400).sometimes("ten", |at| *at == 10);
        (suite().results(), suite().clones::<Toy<usize, usize>>().results())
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
        let suite = Suite::new("toy", game).inputs([1]).turn_based().runs(100).steps_max(10);
        suite.explore(|sum| *sum).always("holds", |_| true)
    };
    let by_replay = only(suite()).evidence.coverage.unwrap();
    assert_eq!(by_replay.steps, PLAYED.swap(0, Ordering::Relaxed));
    assert!(by_replay.runs < 100 && (900..=1000).contains(&by_replay.steps), "{by_replay}");

    let by_clone = only(suite().clones::<Toy<i32, i32>>()).evidence.coverage.unwrap();
    assert_eq!((by_clone.runs, by_clone.steps, PLAYED.load(Ordering::Relaxed)), (100, 1000, 1000));
    assert!(by_clone.states > by_replay.states);
}

#[test]
fn an_endless_game_is_explored_only_fifty_runs_deep() {
    let suite = adder().inputs([1]).steps_max(2).explore(|sum| *sum).clones::<Toy<i32, i32>>();
    assert_eq!(
        pass(&only(suite.always("holds", |_| true))),
        "2000 runs, 4000 steps, 101 distinct states"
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
