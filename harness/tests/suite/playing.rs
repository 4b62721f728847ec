//! What a sweep plays: its sources of inputs, its frames, and a player's habits.

use playproof::proptest::prelude::*;
use playproof::{Step, Suite};

use crate::toy::*;

/// A suite whose view is every step so far.
fn diary() -> Suite<u8, Vec<Step<u8>>> {
    let game = timed(
        Vec::new(),
        |steps, key| steps.push(Step::Input(*key)),
        |steps, seconds| steps.push(Step::Frame(seconds)),
    );
    Suite::new("diary", game).steps_max(60).runs(500)
}

fn keys(steps: &[Step<u8>]) -> Vec<u8> {
    steps
        .iter()
        .filter_map(|step| if let Step::Input(key) = step { Some(*key) } else { None })
        .collect()
}

fn all_pass<V: Data>(suite: Suite<u8, V>) {
    suite.results().iter().for_each(|result| _ = pass(result));
}

#[test]
fn runs_hold_tap_idle_and_favour_different_inputs() {
    let whole =
        |test: fn(&[Step<u8>]) -> bool| move |steps: &Vec<_>| steps.len() == 60 && test(steps);
    let suite = diary()
        .inputs(0..10)
        .sometimes(
            "holds_a_key_over_frames",
            whole(|steps| {
                let held = steps.chunks(2).take(15);
                held.into_iter().all(|pair| {
                    pair[0] == steps[0] && matches!(pair, [Step::Input(_), Step::Frame(_)])
                })
            }),
        )
        .sometimes(
            "taps_within_a_frame",
            whole(|steps| {
                use Step::{Frame, Input};
                steps
                    .windows(4)
                    .any(|four| matches!(four, [Frame(_), Input(3), Input(4), Frame(_)]))
            }),
        )
        .sometimes("idles", whole(|steps| keys(&steps[10..]).is_empty() && !keys(steps).is_empty()))
        .sometimes("uses_every_key", whole(|steps| (0..10).all(|key| keys(steps).contains(&key))))
        .sometimes(
            "alternates_two_keys",
            whole(|steps| {
                let mut keys = keys(steps);
                keys.dedup();
                keys.len() > 15 && keys.iter().all(|key| keys[..2].contains(key))
            }),
        );
    all_pass(suite);
}

#[test]
fn frames_stay_in_their_range_and_reach_both_ends() {
    let frame = |test: fn(f64) -> bool| move |steps: &Vec<Step<u8>>| matches!(steps.last(), Some(Step::Frame(time)) if test(*time));
    let is_outside = frame(|time| !(0.02..=0.05).contains(&time));
    let suite = (diary().frame_seconds(0.02..0.05).runs(50))
        .always("in_range", move |steps| !is_outside(steps))
        .sometimes("shortest", frame(|time| time == 0.02))
        .sometimes("between", frame(|time| 0.03 < time && time < 0.04))
        .sometimes("longest", frame(|time| time == 0.05));
    all_pass(suite);
}

#[test]
fn a_turn_based_sweep_has_no_frames() {
    let suite = diary().inputs([1]).turn_based().runs(20);
    all_pass(suite.always("no_frames", |steps| keys(steps).len() == steps.len()));
}

#[test]
fn a_list_a_boxed_strategy_and_the_view_all_supply_inputs_between_waits() {
    let suite = (diary().runs(50))
        .inputs([100])
        .inputs_from_strategy(|| prop_oneof![Just(200), 210..220u8].boxed())
        .inputs_from_view(|steps, _| Some(steps.len() as u8))
        .always("only_those", |steps| match steps.last() {
            Some(&Step::Input(key)) => {
                matches!(key, 100 | 200 | 210..220) || usize::from(key) + 1 == steps.len()
            }
            _ => true,
        })
        .sometimes("mixes_them", |steps| {
            let keys = keys(steps);
            let has = |test: fn(&u8) -> bool| keys.iter().any(test);
            has(|key| *key < 60)
                && has(|key| *key == 100)
                && has(|key| *key >= 210)
                && keys.len() < steps.len()
        });
    all_pass(suite);
}

#[test]
fn a_move_from_the_view_is_legal_even_when_held_and_a_run_ends_when_none_is_left() {
    let hand = toy(vec![1, 2, 3, 4, 5], |cards: &mut Vec<u8>, card| {
        cards.remove(cards.iter().position(|held| held == card).expect("it is in the hand"));
    });
    let suite = Suite::new("cards", hand).turn_based();
    let suite = suite.inputs_from_view(|cards, dice| dice.pick(cards).copied());
    let result = only(suite.each_step("plays_one", |was, now| was.len() == now.len() + 1));
    assert!(pass(&result).starts_with("2000 runs, 10000 steps, "));
}

#[test]
fn every_item_of_a_long_list_is_played() {
    let suite = Suite::new("toy", toy(0, |last, item: &u32| *last = *item)).inputs(0..1000);
    let result = only(suite.turn_based().explore(|last| *last).always("holds", |_| true));
    assert_eq!(result.evidence.coverage.unwrap().states, 1000);
}

#[test]
fn each_run_gives_the_game_a_seed_of_its_own() {
    let suite = Suite::new("toy", |start| toy(start.seed, |_, (): &()| {})(start)).steps_max(1);
    assert_eq!(only(suite.always("holds", |_| true)).evidence.coverage.unwrap().states, 2000);
}
