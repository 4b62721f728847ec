//! The platformer's checks, one for each of its bugs.

use bevy_app::App;
use bevy_ecs::prelude::*;
use bevy_input::keyboard::KeyCode::{ArrowLeft, ArrowRight, KeyX, Space};
use playproof::matrix::Expect;
use playproof::{Start, Suite};
use playproof_bevy::Input::{Press, Release, Tap};
use playproof_bevy::{FRAME_CAP_SECONDS, Headless, Input, Running};
use serde::Serialize;

use crate::game::{Bug, Camera, Hero, JUMP_HEIGHT, Platformer};

/// Each bug, and the check that finds it.
pub const FINDERS: [(Bug, &str); 3] = [
    (Bug::PressReadInFixedUpdate, "each_press_throws_once"),
    (Bug::JumpDependsOnFrameRate, "jumps_as_designed"),
    (Bug::UnorderedCamera, "camera_is_on_the_hero"),
];

/// Few, since Bevy is not optimised here. 64 fps is the rate of the fixed step.
const RATES: [u32; 5] = [20, 30, 60, 64, 144];

#[derive(Serialize)]
pub struct View {
    x: f32,
    y: f32,
    camera_x: f32,
    stones_thrown: u32,
}

pub fn view(hero: Single<&Hero>, camera: Single<&Camera>) -> View {
    View { x: hero.x, y: hero.y, camera_x: camera.x, stones_thrown: hero.stones_thrown }
}

pub fn play(bug: Option<Bug>, start: &Start) -> Running<View> {
    let mut app = App::new();
    app.add_plugins(Platformer(bug));
    Headless::new(app, start).view(view)
}

pub fn suite(bug: Option<Bug>) -> Suite<Input, View> {
    Suite::new("platformer", move |start| play(bug, start))
        .inputs([Press(ArrowRight), Release(ArrowRight), Press(ArrowLeft), Release(ArrowLeft)])
        .inputs([Tap(Space), Tap(KeyX)])
        .runs(30)
        .steps_max(60)
        .always("camera_is_on_the_hero", |now| now.camera_x == now.x)
        .sometimes("jumps_on_the_run", |now| now.y > 1.0 && now.x != 0.0)
        .deterministic("plays_the_same_twice")
        .frame_rates("each_press_throws_once", |plan| {
            plan.rates(RATES)
                .seeds_per_cell(1)
                .frame_cap(FRAME_CAP_SECONDS)
                .repeat(3, |plan| plan.input(Tap(KeyX)).wait(0.3))
                .at_end("stones", |now| now.stones_thrown, Expect::value(3))
        })
        .frame_rates("jumps_as_designed", |plan| {
            plan.rates(RATES)
                .seeds_per_cell(1)
                .frame_cap(FRAME_CAP_SECONDS)
                .input(Tap(Space))
                .wait(0.7)
                .highest("height", |now| now.y, Expect::value(JUMP_HEIGHT).within(0.05))
        })
}
