//! For each kind of bug, the check that finds it and passes the fixed version.

use std::sync::Arc;

use playproof::proptest::strategy::Strategy;
use playproof::{CheckResult, Outcome, Suite, search};
use playproof_controls::sweeps::Version;
use playproof_controls::sweeps::dungeon::{Dungeon, Hero};
use playproof_controls::sweeps::inventory::{Action, Bag, Count};
use playproof_controls::sweeps::level::{Level, Move};
use playproof_controls::sweeps::soft_lock::{Manor, Player, Room};
use playproof_controls::sweeps::{pause, saving, ties};

/// The failure on the broken version, once the fixed version has passed.
#[track_caller]
fn found(results: impl Fn(Version) -> Vec<CheckResult>) -> CheckResult {
    let fixed = results(Version::Fixed).remove(0);
    assert_eq!(fixed.outcome, Outcome::Passed, "{}", fixed.message);
    let broken = results(Version::Broken).remove(0);
    assert_eq!(broken.outcome, Outcome::Failed, "{}", broken.message);
    broken
}

#[test]
fn a_pause_on_the_finishing_frame_makes_a_timer_fire_on() {
    let broken = found(|version| {
        Suite::new("arena", move |_| pause::Spawner::new(version))
            .inputs([pause::Key::Jump, pause::Key::Pause])
            .each_step("pause_holds", |was, now| !was.is_paused || now.enemies == was.enemies)
            .results()
    });
    assert_eq!(
        broken.message,
        "pause_holds broke in run 1 of 2000 (shrunk from 142 steps to 5)
  1. frame of 0.1 s
  2. frame of 0.1 s
  3. frame of 0.1 s    enemies: 0 -> 1
  4. Pause             is_paused: false -> true
  5. frame of 0.1 s    enemies: 1 -> 2"
    );
}

#[test]
fn hash_order_gives_one_seed_two_games() {
    let broken = found(|version| {
        let suite = Suite::new("turret", move |_| ties::Turret::new(version)).runs(200);
        suite.inputs([false, true]).deterministic("repeats").results()
    });
    // Which enemies were hit, and how soon the two games differed, depends on hash order.
    let (_, message) = broken.message.split_once("): ").unwrap();
    assert_eq!(
        message.replace(|letter: char| letter.is_ascii_digit(), "#"),
        "after step # (frame #), last_hit is # in one game but # in another
  #. true
  #. frame of #.# s    enemies: # -> #, last_hit: null -> #"
    );
    assert!(message.starts_with("after step 2 (frame 1)"));
}

#[test]
fn a_hatch_taken_without_the_key_is_a_soft_lock() {
    let broken = found(|version| {
        let rooms = [Room::Hall, Room::Store, Room::Cellar, Room::Garden];
        let level = search::Level::new(rooms, |now: &Player| *now, |now| now.room == Room::Garden);
        Suite::new("manor", move |_| Manor::new(version))
            .level("escape", level.never_stuck())
            .results()
    });
    assert_eq!(
        broken.message,
        "escape can no longer be won after 1 move (1 of 6 states are dead)
  1. Cellar    room: \"Hall\" -> \"Cellar\""
    );
}

#[test]
fn a_save_that_forgets_the_cooldown_lets_the_gun_fire_twice() {
    let broken = found(|version| {
        let suite = Suite::new("gunner", move |_| saving::Gunner::new(version)).runs(200);
        suite.inputs([saving::Key::Walk, saving::Key::Fire]).survives_saving("saves").results()
    });
    assert_eq!(broken.message, "saves broke in run 1 of 200 (shrunk from 16 steps to 2): after step 2, shots is 1 without \
         saving but 2 with it
  1. Fire    shots: 0 -> 1
  2. Fire");
}

#[test]
fn a_bag_that_loses_arrows_parts_from_a_plain_count() {
    let broken = found(|version| {
        Suite::new("bag", move |_| Bag::new(version))
            .inputs([Action::Shoot])
            .inputs_from_strategy(|| (1..=20u32).prop_map(Action::PickUp))
            .turn_based()
            .runs(200)
            .matches_model("keeps_count", |_| Count::default(), |stacks| stacks.iter().sum())
            .results()
    });
    assert_eq!(
        broken.message,
        "keeps_count broke in run 1 of 200 (shrunk from 6 steps to 2): after step 2, the view is \
         20 in the game but 21 in the model
  1. {\"PickUp\":3}     added [3]
  2. {\"PickUp\":18}    [0]: 3 -> 20"
    );
}

fn dungeon(version: Version, level: &Level) -> Suite<Move, Hero> {
    let level = Arc::new(level.clone());
    Suite::new("dungeon", move |_| Dungeon::new(version, &level))
        .inputs(Move::ALL)
        .always("health_is_never_negative", |hero| hero.health >= 0)
}

/// A sweep with no hint finds the spikes, the fixed version gets there too, and a search confirms how deep
/// they lie. Returns the length of the shrunk script.
#[track_caller]
fn deep_bug(
    level: &Level,
    depth: usize,
    setup: fn(Suite<Move, Hero>) -> Suite<Move, Hero>,
) -> usize {
    let broken = found(|version| {
        let suite = setup(dungeon(version, level));
        let results = suite.sometimes("steps_on_spikes", |hero| hero.health < 100).results();
        assert_eq!(results[1].outcome, Outcome::Passed, "{}", results[1].message);
        results
    });

    assert!(broken.message.contains("health: 100 -> -50"), "{}", broken.message);

    let whole_search = search::Level::new(Move::ALL, |hero: &Hero| *hero, |hero| hero.health < 0);
    let proof = dungeon(Version::Broken, level)
        .runs(1)
        .level("depth", whole_search.par(depth))
        .results()
        .remove(1);
    assert_eq!(proof.outcome, Outcome::Passed, "{}", proof.message);
    broken.evidence.script.unwrap().steps.len()
}

#[test]
fn a_sweep_reaches_a_bug_behind_a_key_a_door_and_a_corridor() {
    let length = deep_bug(&Level::key_and_door(), 134, Suite::turn_based);
    // Rooms have several ways through, and shrinking only tightens the one that was found.
    assert!((134..=150).contains(&length), "{length}");
}

#[test]
fn a_sweep_reaches_a_bug_at_the_end_of_a_winding_maze() {
    let length = deep_bug(&Level::winding_maze(1, 120), 120, Suite::turn_based);
    assert_eq!(length, 120);
}

#[test]
fn clones_reach_a_bug_past_pits_even_with_frames_between_the_moves() {
    let length = deep_bug(&Level::winding_maze(2, 120).with_pits(), 120, Suite::clones::<Dungeon>);
    assert_eq!(length, 120);
}
