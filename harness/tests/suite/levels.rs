use std::sync::{Arc, Mutex};

use playproof::Suite;

use crate::toy::*;

/// The level, and the steps taken in it.
type View = (usize, u32);

type Walker = Suite<u32, View>;

const LEVELS: usize = 48;

/// Plain, exploring by replay, and exploring by cloning.
const WAYS: [fn(Walker) -> Walker; 3] = [
    |suite| suite,
    |suite| suite.explore(|view| view.1),
    |suite| suite.explore(|view| view.1).clones::<Toy<u32, View>>(),
];

fn walker(began: impl Fn(usize) + Send + Sync + 'static) -> Walker {
    let build = move |start: &playproof::Start| {
        began(start.level);
        toy((start.level, 0), |view, far: &u32| view.1 += far)(start)
    };
    Suite::new("toy", build).inputs([1]).turn_based().steps_max(5).sweep_levels(LEVELS)
}

#[test]
fn as_many_runs_as_levels_find_a_bug_in_any_one_level() {
    for way in WAYS {
        let suite = (0..=LEVELS).fold(way(walker(|_| {})).runs(LEVELS), |suite, level| {
            suite.always(&format!("not_{level}"), move |view| *view != (level, 5))
        });
        let results = suite.results();
        results[..LEVELS].iter().for_each(|result| _ = failure(result));
        pass(&results[LEVELS]);
    }
}

#[test]
fn a_pair_of_games_plays_every_level_and_later_runs_go_round_them_all() {
    for way in WAYS {
        for (runs, games_min) in [(LEVELS, 2), (80 * LEVELS, 4)] {
            let games = Arc::new(Mutex::new([0; LEVELS]));
            let counted = Arc::clone(&games);
            let suite = way(walker(move |level| counted.lock().unwrap()[level] += 1));
            pass(&only(suite.runs(runs).deterministic("repeats")));
            let games = games.lock().unwrap();
            assert!(games.iter().all(|&count| count >= games_min), "{games:?}");
        }
    }
}

#[test]
fn fewer_runs_than_levels_fail_every_check_that_sweeps() {
    let suite = walker(|_| {}).runs(LEVELS - 1).deterministic("repeats");
    let results = suite.always("holds", |_| true).sometimes("starts", |_| true).results();
    assert_eq!(
        Vec::from_iter(results.iter().map(failure)),
        ["too few runs: a sweep of 48 levels needs at least 48 to play them all, and has 47"; 3]
    );
}
