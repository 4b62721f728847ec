use std::time::Duration;

use bevy_time::prelude::*;
use playproof::matrix::{Expect, Frames};
use playproof_bevy::FRAME_CAP_SECONDS;

use super::*;

#[test]
fn the_first_frame_of_a_script_has_its_whole_length() {
    let note = |time: Res<Time>, mut log: ResMut<Log>| log.0.push(time.delta_secs().to_string());
    let mut game = headless(|app| app.add_systems(Update, note)).view(log);
    [0.125, 0.0, 0.0625].into_iter().for_each(|seconds| game.tick(seconds));
    assert_eq!(game.view(), "0 0.125 0 0.0625");
}

#[test]
fn frames_that_no_duration_can_hold_still_add_up() {
    for fps in [7, 60, 144, 1024] {
        let mut game = headless(|app| app)
            .view(|time: Res<Time<Fixed>>, real: Res<Time<Real>>| (time.elapsed(), real.elapsed()));
        (0..fps).for_each(|_| game.tick(1.0 / f64::from(fps)));
        assert_eq!(game.view(), (Duration::from_secs(1), Duration::from_secs(1)), "{fps} fps");
    }
}

#[test]
fn a_long_frame_is_clamped_as_in_the_real_game() {
    let deltas =
        |time: Res<Time>, real: Res<Time<Real>>| (time.delta_secs_f64(), real.delta_secs_f64());
    let mut game = headless(|app| app).view(deltas);
    game.tick(5.0);
    assert_eq!(game.view(), (FRAME_CAP_SECONDS, 5.0));

    let own_cap = Time::<Virtual>::from_max_delta(Duration::from_secs(2));
    let mut game = headless(|app| app.insert_resource(own_cap)).view(deltas);
    game.tick(5.0);
    assert_eq!(game.view(), (2.0, 5.0));
}

#[test]
fn an_old_clock_is_old_everywhere_and_owes_no_fixed_steps() {
    let note = |time: Res<Time>, mut log: ResMut<Log>| {
        log.0.push(format!("{}+{}", time.elapsed_secs_f64(), time.delta_secs()));
    };
    let app = app(|app| {
        app.add_systems(Startup, note).add_systems(FixedUpdate, note).add_systems(Update, note)
    });
    let mut game = Headless::new(app, &Start::default().with_clock_seconds(86_400.0)).view(log);
    game.tick(1.0 / 64.0);
    assert_eq!(game.view(), "86400+0 86400+0 86400.015625+0.015625 86400.015625+0.015625");
    assert_eq!(game.app().world().resource::<Time<Real>>().elapsed_secs_f64(), 86_400.015625);
}

#[test]
fn a_matrix_finds_a_stopwatch_that_uses_the_f32_clock() {
    let outcome = |read: fn(&Time) -> f64| {
        let suite = Suite::new("stopwatch", move |start| {
            Headless::new(App::new(), start).view(
                move |time: Res<Time>, mut began: Local<Option<f64>>| {
                    read(&time) - *began.get_or_insert(read(&time))
                },
            )
        });
        let suite = suite.frame_rates("counts", |plan| {
            plan.only([Frames::OldClock]).wait(0.1).at_end(
                "seconds",
                |now| *now,
                Expect::value(0.1).within(0.001),
            )
        });
        suite.results()[0].outcome
    };
    assert_eq!(outcome(|time| time.elapsed_secs().into()), Outcome::Failed);
    assert_eq!(outcome(Time::elapsed_secs_f64), Outcome::Passed);
}
