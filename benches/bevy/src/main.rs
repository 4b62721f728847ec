//! Frames through the adapter, each followed by a view, beside a bare loop of `app.update()`.
//! The bare loop has Bevy's best settings for this: one thread, a fixed frame time, and no view.

#[expect(dead_code, reason = "the bugs are not timed")]
#[path = "../../../harness/bevy/examples/platformer/game.rs"]
mod game;

use std::hint::black_box;
use std::time::{Duration, Instant};

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::InputPlugin;
use bevy_input::keyboard::KeyCode;
use bevy_time::{Time, TimePlugin, TimeUpdateStrategy};
use playproof::{Game, Outcome, Start, Suite};
use playproof_bevy::{Headless, Input, Running};

const FRAME_SECONDS: f64 = 1.0 / 60.0;
const ROUNDS: usize = 201;
/// Where an app lies in memory changes its speed by a few percent, so each side has several.
const COPIES: usize = 8;
const ROUND_TIME: Duration = Duration::from_millis(4);

#[derive(Resource, Default)]
struct Score(u32);

#[derive(Component)]
struct Position(f32);

type Build = fn(&mut App);

fn platformer(app: &mut App) {
    app.add_plugins(game::Platformer(None));
}

/// The worst case for the check on each system.
fn tiny_systems(app: &mut App) {
    for _ in 0..200 {
        app.add_systems(Update, |mut score: ResMut<Score>| score.0 = score.0.wrapping_add(1));
    }
}

/// The same, for systems that could have a `Single`.
fn tiny_queries(app: &mut App) {
    app.world_mut().spawn(Position(0.0));
    for _ in 0..200 {
        app.add_systems(Update, |mut position: Single<&mut Position>| position.0 += 1.0);
    }
}

fn crowd(app: &mut App) {
    app.world_mut().spawn_batch((0..10_000).map(|_| Position(0.0)));
    app.add_systems(Update, |time: Res<Time>, mut all: Query<&mut Position>| {
        all.iter_mut().for_each(|mut position| position.0 += time.delta_secs());
    });
}

fn app(build: Build) -> App {
    let mut app = App::new();
    build(app.add_plugins((TimePlugin, InputPlugin)).init_resource::<Score>());
    app
}

fn bare(build: Build) -> App {
    let mut app = app(build);
    app.insert_resource(TimeUpdateStrategy::ManualDuration(Duration::from_secs_f64(FRAME_SECONDS)));
    app.finish();
    app.cleanup();
    app.update();
    app
}

fn adapted(build: Build, start: &Start) -> Running<u32> {
    Headless::new(app(build), start).view(|score: Res<Score>| score.0)
}

fn microseconds_each(mut work: impl FnMut()) -> f64 {
    let (began, mut count) = (Instant::now(), 0.0);
    while began.elapsed() < ROUND_TIME {
        (0..10).for_each(|_| work());
        count += 10.0;
    }
    began.elapsed().as_secs_f64() * 1e6 / count
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}

fn main() {
    println!("| App | Bare, µs a frame | Adapter | Ratio |\n|---|---|---|---|");
    let cases: [(&str, Build); _] = [
        ("No systems of its own", |_| {}),
        ("The platformer", platformer),
        ("200 tiny systems", tiny_systems),
        ("200 tiny systems with a `Single`", tiny_queries),
        ("10,000 entities", crowd),
    ];
    for (name, build) in cases {
        let mut pairs = [(); COPIES].map(|()| (bare(build), adapted(build, &Start::default())));
        let rounds = Vec::from_iter((0..ROUNDS).map(|round| {
            let (app, game) = &mut pairs[round % COPIES];
            let frame = || {
                game.tick(FRAME_SECONDS);
                black_box(game.view());
            };
            (microseconds_each(|| app.update()), microseconds_each(frame))
        }));
        let bare = median(rounds.iter().map(|(bare, _)| *bare));
        let ours = median(rounds.iter().map(|(_, ours)| *ours));
        println!("| {name} | {bare:.2} | {ours:.2} | {:.3} |", ours / bare);
    }

    let began = Instant::now();
    let results = Suite::new("platformer", |start| adapted(platformer, start))
        .inputs([Input::Press(KeyCode::ArrowRight), Input::Tap(KeyCode::Space)])
        .always("scores_nothing", |score| *score == 0)
        .results();
    assert_eq!(results[0].outcome, Outcome::Passed);
    println!("\nA default sweep of the platformer: {:.2?}", began.elapsed());
}
