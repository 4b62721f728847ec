//! The exact scripts that failures shrink to, from many seeds.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use playproof::proptest::prelude::*;
use playproof::{Dice, Game, Step, Suite};
use serde::{Deserialize, Serialize};

use crate::toy::*;

#[track_caller]
fn shrinks_to<I: Data + PartialEq, V: Data>(expected: &[Step<I>], suite: impl Fn() -> Suite<I, V>) {
    for seed in 0..20 {
        let result = only(suite().seed(seed));
        assert_eq!(steps::<I>(&result), expected, "seed {seed}: {}", result.message);
    }
}

fn moves<I>(inputs: impl IntoIterator<Item = I>) -> Vec<Step<I>> {
    inputs.into_iter().map(Step::Input).collect()
}

#[test]
fn many_small_inputs_become_a_few_large_ones() {
    shrinks_to(&moves([10; 4]), || adder().inputs([-1, 1, 5, 10]).always("low", |sum| *sum < 40));
}

#[test]
fn a_listed_input_becomes_the_earliest_that_fails() {
    shrinks_to(&moves([637]), || {
        adder().inputs(0..1000).each_step("small", |was, now| now - was < 637)
    });
}

#[test]
fn a_strategy_simplifies_its_values_and_never_beyond_its_range() {
    let suite = || adder().inputs_from_strategy(|| 100..100_000);
    shrinks_to(&moves([637]), || suite().each_step("small", |was, now| now - was < 637));
    shrinks_to(&moves([100]), || suite().always("still", |sum| *sum == 0));
}

#[test]
fn a_filtered_strategy_keeps_to_its_filter() {
    let suite = adder().inputs_from_strategy(|| (0..1000).prop_filter("odd", |n| n % 2 == 1));
    let shrunk = inputs::<i32>(&only(suite.each_step("small", |was, now| now - was < 500)));
    std::assert_matches!(shrunk[..], [value] if value > 500 && value % 2 == 1);
}

#[test]
fn a_wait_becomes_the_fewest_frames() {
    shrinks_to(&[Step::Frame(0.1), Step::Frame(0.1), Step::Frame(0.1), Step::Input(())], || {
        let game = timed((0.0, false), |now, ()| now.1 = now.0 > 0.295, |now, time| now.0 += time);
        Suite::new("toy", game).inputs([()]).always("in_time", |now| !now.1)
    });
}

#[test]
fn a_frame_gets_the_roundest_time_that_still_fails() {
    shrinks_to::<(), _>(&[Step::Frame(0.037)], || {
        let suite = Suite::new("toy", timed(0.0, |_, ()| {}, |last, time| *last = time));
        suite.always("no_bad_frame", |last| !(0.0363..0.0377).contains(last))
    });
}

#[test]
fn detours_go_even_when_the_view_counts_the_moves() {
    let room = toy((0, 0, 0), |(x, y, moves), (right, down): &(i32, i32)| {
        (*x, *y, *moves) = ((*x + right).clamp(0, 10), (*y + down).clamp(0, 10), *moves + 1);
    });
    for seed in 0..20 {
        let suite = Suite::new("room", room.clone()).inputs([(0, -1), (-1, 0), (0, 1), (1, 0)]);
        let result = only(suite.seed(seed).always("no_pit", |&(x, y, _)| (x, y) != (7, 5)));
        assert_eq!(steps::<(i32, i32)>(&result).len(), 12, "{}", result.message);
    }
}

/// Shows nothing of its state until it breaks.
struct Hidden(u64);

impl Hidden {
    fn is_broken_by(keys: &[u8]) -> bool {
        let mut game = Hidden(0);
        keys.iter().any(|key| (game.input(key), game.view()).1)
    }
}

impl Game for Hidden {
    type Input = u8;
    type View = bool;

    fn input(&mut self, key: &u8) {
        self.0 =
            (self.0 + Dice::new(self.0 << 8 | u64::from(*key)).below(7) as u64).saturating_sub(2);
    }

    fn tick(&mut self, _: f64) {}

    fn view(&mut self) -> bool {
        self.0 > 40
    }
}

#[test]
fn no_step_can_be_removed_from_a_shrunk_script_whatever_the_view_hides() {
    for seed in 0..20 {
        let suite = Suite::new("toy", |_| Hidden(0)).inputs(0..5).seed(seed);
        let keys = inputs::<u8>(&only(suite.always("whole", |is_broken| !is_broken)));
        assert!(Hidden::is_broken_by(&keys));
        for at in 0..keys.len() {
            assert!(!Hidden::is_broken_by(&[&keys[..at], &keys[at + 1..]].concat()));
        }
    }
}

#[test]
fn shrinking_keeps_to_the_rule_that_broke() {
    let suite = adder().inputs([1]).always("under_2", |sum| *sum < 2);
    let results = suite.always("under_4", |sum| *sum < 4).results();
    assert_eq!((inputs(&results[0]), inputs(&results[1])), (vec![1; 2], vec![1; 4]));
}

#[test]
fn shrinking_does_not_slip_into_another_panic() {
    shrinks_to(&moves(['l', 'f']), || {
        let game = toy(false, |is_loaded, key| match key {
            'l' => *is_loaded = true,
            _ if *is_loaded => panic!("the bug"),
            _ => panic!("an illegal move"),
        });
        let legal = |is_loaded: &bool, dice: &mut Dice| {
            dice.pick(&['l', 'f'][..1 + *is_loaded as usize]).copied()
        };
        Suite::new("toy", game).inputs_from_view(legal).always("holds", |_| true)
    });
}

#[test]
fn a_start_is_shown_only_if_the_failure_needs_it() {
    let suite = Suite::new("toy", |start| toy(start.level, |_, (): &()| {})(start));
    assert_eq!(
        failure(&only(suite.sweep_levels(3).always("not_last", |level| *level < 2))),
        "not_last broke in run 3 of 2000 (0 steps)
  from {\"level\":2,\"seed\":0}
  at the start: 2"
    );
}

#[test]
fn a_failure_that_does_not_repeat_says_so() {
    let built = Arc::new(AtomicUsize::new(0));
    let suite = Suite::new("toy", move |start| {
        let is_first = built.fetch_add(1, Ordering::Relaxed) == 0;
        toy(i32::from(is_first), |sum, times: &i32| *sum *= times)(start)
    });
    assert_eq!(
        failure(&only(suite.inputs([2]).turn_based().always("under_4", |sum| *sum < 4))),
        "under_4 broke in run 1 of 2000 (2 steps, not shrunk)
  from {\"level\":0,\"seed\":2558736989570252433}
  1. 2
  2. 2
this failure does not always repeat on a fresh game, so it was not saved: look for a \
         clock, a static, hash order or unseeded randomness"
    );
}

#[test]
fn a_failure_that_repeats_only_now_and_then_says_so() {
    let built = Arc::new(AtomicUsize::new(0));
    let suite = Suite::new("toy", move |start| {
        let is_unlucky = built.fetch_add(1, Ordering::Relaxed) % 3 < 2;
        toy(i32::from(is_unlucky), |sum, times: &i32| *sum *= times)(start)
    });
    let result = only(suite.inputs([2]).turn_based().always("under_4", |sum| *sum < 4));
    assert!(failure(&result).contains("\nthis failure does not always repeat"));
}

#[test]
fn inputs_that_a_file_would_not_hold_are_pointed_out() {
    #[derive(Clone, Debug, Serialize, Deserialize)]
    struct Shot {
        #[serde(skip)]
        power: i32,
    }
    let advice = "this script was not saved, since its inputs do not survive a trip through JSON";
    let suite = Suite::new("toy", toy(0, |sum, shot: &Shot| *sum += shot.power));
    let suite = suite.inputs([Shot { power: 0 }, Shot { power: 1 }]);
    assert!(failure(&only(suite.always("under_3", |sum| *sum < 3))).contains(advice));

    let suite = Suite::new("toy", toy(0, |sum, map: &BTreeMap<(u8, u8), u8>| *sum += map.len()));
    let suite = suite.inputs([BTreeMap::from([((1, 2), 3)])]);
    assert!(failure(&only(suite.always("empty", |sum| *sum == 0))).contains(advice));
}

#[test]
fn a_long_script_shows_every_input_and_folds_its_frames() {
    let game = timed(
        (0, 0),
        |(sum, _), more: &i32| *sum += more,
        |(sum, frames), _| {
            *frames += i32::from(*sum >= 45);
        },
    );
    let suite =
        Suite::new("toy", game).inputs([1]).draw(|now| format!("sum {}\nframes {}", now.0, now.1));
    let result = only(suite.always("is_quick", |now| now.1 < 300));
    let lines: Vec<_> = failure(&result).lines().collect();
    assert_eq!(lines[1], "  1. 1                      [0]: 0 -> 1");
    assert_eq!(
        lines[45..],
        [
            " 45. 1                      [0]: 44 -> 45",
            " 46. 299 frames of 0.1 s    [1]: 0 -> 299",
            "345. frame of 0.1 s         [1]: 299 -> 300",
            "after step 345:",
            "  sum 45",
            "  frames 300",
        ]
    );
}

#[test]
fn a_step_shows_what_a_list_gained_and_lost() {
    let game = toy(vec![1, 2, 3, 4, 5, 6, 7], |list, (): &()| {
        list.retain(|item| *item > 5);
        list.push(0);
    });
    let result =
        only(Suite::new("toy", game).inputs([()]).always("is_long", |list| list.len() > 3));
    assert_eq!(
        failure(&result).lines().last().unwrap(),
        "  1. null    removed [1, 2, 3, 4, and 1 more] and added [0]"
    );
}
