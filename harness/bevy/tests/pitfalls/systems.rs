use std::collections::{BTreeSet, HashSet};
use std::thread;

use bevy_ecs::error::{ErrorContext, ErrorHandler, ignore, match_severity, panic};
use bevy_input::prelude::*;

use super::*;

#[derive(Component)]
struct Hero;

fn says<const MARK: char>(mut log: ResMut<Log>) {
    log.0.push(MARK.into());
}

fn two_ordered_and_one_not(app: &mut App) -> &mut App {
    app.add_systems(Update, ((says::<'a'>, says::<'b'>).chain(), says::<'x'>))
}

#[test]
fn seeds_try_every_order_that_the_game_allows_and_no_other() {
    let order = |seed| {
        let mut start = Start::default();
        start.seed = seed;
        Headless::new(app(two_ordered_and_one_not), &start)
    };
    let orders = Vec::from_iter((0..30).map(|seed| order(seed).view(log).view()));
    assert_eq!(Vec::from_iter(BTreeSet::from_iter(&orders)), ["a b x", "a x b", "x a b"]);
    assert_eq!(orders, Vec::from_iter((0..30).map(|seed| order(seed).view(log).view())));

    let unshuffled = (0..30).map(|seed| order(seed).shuffle(None).view(log).view());
    assert_eq!(BTreeSet::from_iter(unshuffled).len(), 1);
}

#[test]
fn a_second_game_in_another_order_finds_unordered_systems_without_a_rule() {
    let outcome = |build: fn(&mut App) -> &mut App| {
        Suite::new("app", move |start| Headless::new(app(build), start).view(log))
            .inputs([Input::LoseFocus])
            .runs(8)
            .steps_max(5)
            .matches_model(
                "in_any_order",
                move |start| Headless::new(app(build), start).shuffle(Some(!start.seed)).view(log),
                String::clone,
            )
            .results()[0]
            .outcome
    };
    assert_eq!(outcome(two_ordered_and_one_not), Outcome::Failed);
    assert_eq!(
        outcome(|app| app.add_systems(Update, (says::<'a'>, says::<'b'>).chain())),
        Outcome::Passed
    );
}

#[test]
fn a_game_that_goes_by_hash_order_is_not_deterministic() {
    let outcome = |order: fn() -> Vec<u8>| {
        let note = move |mut log: ResMut<Log>| log.0 = vec![format!("{:?}", order())];
        let suite =
            Suite::new("app", move |_| headless(|app| app.add_systems(Update, note)).view(log));
        suite.inputs([Input::LoseFocus]).runs(4).steps_max(5).deterministic("twice").results()[0]
            .outcome
    };
    assert_eq!(outcome(|| Vec::from_iter(HashSet::<u8>::from_iter(0..16))), Outcome::Failed);
    assert_eq!(outcome(|| Vec::from_iter(0..16)), Outcome::Passed);
}

#[test]
fn systems_run_on_the_thread_of_the_test() {
    let note = |mut log: ResMut<Log>| log.0 = vec![format!("{:?}", thread::current().id())];
    let mut game = headless(|app| app.add_systems(Update, note)).view(log);
    for _ in 0..20 {
        game.tick(0.01);
        assert_eq!(game.view(), format!("{:?}", thread::current().id()));
    }
}

#[test]
fn commands_are_still_applied_between_ordered_systems() {
    let spawn = |mut commands: Commands| _ = commands.spawn(Hero);
    let count =
        |heroes: Query<&Hero>, mut log: ResMut<Log>| log.0.push(heroes.iter().len().to_string());
    let systems = (spawn, count, spawn, ApplyDeferred, count).chain();
    assert_eq!(headless(|app| app.add_systems(Update, systems)).view(log).view(), "1 2");
}

fn spawn_on_space(keys: Res<ButtonInput<KeyCode>>, mut commands: Commands) {
    if keys.just_pressed(KeyCode::Space) {
        commands.spawn(Hero);
    }
}

fn steer(_: Single<&Hero>) {}

#[test]
fn a_single_with_two_matches_fails_and_one_with_none_does_not() {
    let game = || headless(|app| app.add_systems(Update, (spawn_on_space, steer).chain()));
    let message = failure(move |_| game().view(log)).unwrap();
    let cause =
        "the system pitfalls::systems::steer was skipped: several entities match its Single<";
    assert!(message.contains(cause) && message.contains("steps to 4)"), "{message}");

    assert_eq!(failure(move |_| game().allow_crowded_singles().view(log)), None);
    assert_eq!(failure(|_| headless(|app| app.add_systems(Update, steer)).view(log)), None);
}

#[test]
fn a_view_that_cannot_run_fails() {
    let message = failure(|_| headless(|app| app).view(|_: Single<&Hero>| 0)).unwrap();
    assert!(
        message.contains("cannot run") && message.contains("No matching entities"),
        "{message}"
    );
}

#[test]
fn panics_and_errors_fail_and_shrink_even_if_the_game_would_ignore_them() {
    fn panics(keys: Res<ButtonInput<KeyCode>>) {
        assert!(!keys.just_pressed(KeyCode::Space), "no room to jump");
    }
    fn errs(keys: Res<ButtonInput<KeyCode>>) -> Result {
        if keys.just_pressed(KeyCode::Space) { Err("no room to jump".into()) } else { Ok(()) }
    }
    let messages = [
        failure(|_| {
            headless(|app| app.set_error_handler(ignore).add_systems(Update, panics)).view(log)
        }),
        failure(|_| {
            headless(|app| app.set_error_handler(ignore).add_systems(Update, errs)).view(log)
        }),
    ];
    for message in messages.map(Option::unwrap) {
        assert!(
            message.contains("no room to jump") && message.contains("steps to 2)"),
            "{message}"
        );
    }
}

#[test]
fn a_handler_that_is_stricter_than_bevys_is_kept() {
    fn warns(keys: Res<ButtonInput<KeyCode>>) -> Result {
        if keys.just_pressed(KeyCode::Space) { Err(BevyError::warning("no sound")) } else { Ok(()) }
    }
    fn own(error: BevyError, _: ErrorContext) {
        panic!("our own rule: {error}");
    }
    let played = |handler: ErrorHandler| {
        failure(move |_| {
            headless(|app| app.set_error_handler(handler).add_systems(Update, warns)).view(log)
        })
    };
    assert!(played(panic).unwrap().contains("no sound"));
    assert!(played(own).unwrap().contains("our own rule: no sound"));
    assert_eq!(played(match_severity), None);
    assert_eq!(failure(|_| headless(|app| app.add_systems(Update, warns)).view(log)), None);
}
