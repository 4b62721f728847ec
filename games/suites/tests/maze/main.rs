//! The maze's suite: scenarios, a sweep of the classic level, and frame-rate matrices.

mod adapter;
mod controls;
mod scenarios;

use std::process::ExitCode;

use adapter::{CORRIDOR, Chase, DEAD_END, SIDE_PASSAGE, Scene, TUNNEL};
use playproof::matrix::Expect;
use playproof_core::maze::Direction::{Down, Left, Right, Up};
use playproof_core::maze::controls::{Bump, Zone};
use playproof_core::maze::{FRAME_SECONDS_MAX, Gait, Phase, Shipped};

fn has_stopped_at(now: &Scene, x: f64, y: f64) -> bool {
    now.player == (x, y) && now.gait == Gait::Stopped
}

fn main() -> ExitCode {
    let suite = adapter::suite(Shipped)
        .runs(500)
        .steps_max(300)
        .each_step("ten_points_a_pellet", |was, now| {
            now.score as usize + 10 * now.pellets == was.score as usize + 10 * was.pellets
        })
        .sometimes("is_caught", |now| now.lives < 3)
        .sometimes("crosses_the_tunnel", |now| now.player.0 < 0.0)
        .scenario("waits_for_the_first_steer", scenarios::waits_for_the_first_steer)
        .scenario("stops_before_the_block", scenarios::stops_before_the_block)
        .scenario("the_last_pellet_wins", scenarios::the_last_pellet_wins)
        .scenario("the_third_catch_loses", scenarios::the_third_catch_loses)
        .frame_rates("takes_the_turning", |plan| {
            let plan = plan.levels([SIDE_PASSAGE]).frame_cap(FRAME_SECONDS_MAX);
            plan.input(Down)
                .wait(1.0)
                .ends("in_the_side_passage", |now| has_stopped_at(now, 3.0, 3.0))
        })
        .frame_rates("tunnel", |plan| {
            let plan = plan.levels([TUNNEL]).frame_cap(FRAME_SECONDS_MAX);
            plan.input(Left).wait(1.0).ends("on_the_far_side", |now| has_stopped_at(now, 6.0, 1.0))
        })
        .frame_rates("covers_the_distance", |plan| {
            let plan = plan.levels([CORRIDOR]).frame_cap(FRAME_SECONDS_MAX);
            plan.input(Right).wait(2.0).at_end(
                "squares",
                Scene::squares,
                Expect::value(10.4).within(1e-9),
            )
        })
        .frame_rates("ghost_arrives_on_time", |plan| {
            // It has 3.5 squares to go, at 4 a second.
            let plan = plan.levels([DEAD_END]).frame_cap(FRAME_SECONDS_MAX).input(Up).wait(1.0);
            plan.time_until("caught", |now| now.lives < 3, Expect::value(0.875))
                .ends("waiting_again", |now| now.phase == Phase::Ready)
        })
        .frame_rates("corridor", adapter::corridor)
        .control("zone", "corridor", |start| Chase::new(start, Zone))
        .control("bump", "takes_the_turning", |start| Chase::new(start, Bump));
    controls::add_to(suite).run()
}
