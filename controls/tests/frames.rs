//! For each kind of frame-rate bug, the matrix that finds it and passes the fixed version.

use playproof::matrix::{Expect, Frames, Plan};
use playproof::{CheckResult, Outcome, Script, Start, Step, Suite};
use playproof_controls::frames::Version;
use playproof_controls::frames::collisions::{Bullet, Item, WALL};
use playproof_controls::frames::fixed_step::{EagerWorld, Key, Reads, Trigger, World};
use playproof_controls::frames::jumps::{Climber, Jumper, Press, Puck};
use playproof_controls::frames::motion::{
    Creeper, LerpCamera, PerFrameCamera, Speedometer, TARGET,
};
use playproof_controls::frames::timers::{Gun, Mine, Round, Stopwatch};

/// The last check must pass on the fixed version, and say this of the broken one: its headline,
/// then what went wrong first.
#[track_caller]
fn assert_finds(results: impl Fn(Version) -> Vec<CheckResult>, expected: [&str; 2]) {
    let fixed = results(Version::Fixed).pop().unwrap();
    assert_eq!(fixed.outcome, Outcome::Passed, "{}", fixed.message);
    let broken = results(Version::Broken).pop().unwrap();
    assert_eq!(broken.outcome, Outcome::Failed);
    let headline = broken.message.lines().next().unwrap();
    let first = broken.message.lines().find(|line| line.starts_with('[')).unwrap();
    assert_eq!([headline, first], expected, "{}", broken.message);
}

#[test]
fn integration_error_changes_a_jump() {
    let results = |version| {
        Suite::new("jumper", move |_| Jumper::new(version))
            .frame_rates("jump", |plan| {
                plan.input(Press).wait(1.0).highest("height", |y| *y, Expect::same().within(2.5))
            })
            .results()
    };
    assert_finds(
        results,
        [
            "jump failed in 122 of 288 cells (steady: breaks at 10-39 and from 121 fps)",
            "[steady, 10 fps] height is 120, not 145 as in [steady, 60 fps], give or take 2.5",
        ],
    );
}

#[test]
fn a_kick_depends_on_its_frame() {
    let results = |version| {
        Suite::new("puck", move |_| Puck::new(version))
            .frame_rates("kick", |plan| {
                plan.input(Press).wait(1.0).at_end("slid", |x| *x, Expect::same().within_percent(1))
            })
            .results()
    };
    assert_finds(
        results,
        [
            "kick failed in 286 of 288 cells (steady: breaks at 10-59 and from 61 fps)",
            "[steady, 10 fps] slid is 60, not 10 as in [steady, 60 fps], give or take 0.1",
        ],
    );
}

#[test]
fn smoothing_by_the_frame_arrives_at_another_time() {
    let results = |version| {
        Suite::new("camera", move |_| PerFrameCamera::new(version))
            .frame_rates("follows", |plan| {
                plan.wait(5.0).time_until("arrival", |x| TARGET - x < 1.0, Expect::same())
            })
            .results()
    };
    assert_finds(
        results,
        [
            "follows failed in 283 of 288 cells (steady: breaks at 10-58 and from 62 fps)",
            "[steady, 10 fps] arrival is 4.4, not 0.7333 as in [steady, 60 fps]",
        ],
    );
}

#[test]
fn a_lerp_overshoots_on_a_long_frame() {
    let results = |version| {
        Suite::new("camera", move |_| LerpCamera::new(version))
            .runs(10)
            .always("never_passes_the_target", |x| *x <= TARGET)
            .frame_rates("follows", |plan| plan.wait(1.0))
            .results()
    };
    assert_finds(
        results,
        [
            "follows failed in 3 of 288 cells (spikes: breaks at 0.25 s, 1 s and 5 s)",
            "[spikes, 0.25 s] never_passes_the_target broke on frame 1 (0.25 s long, 0.25 s in)",
        ],
    );
}

#[test]
fn a_cooldown_drops_its_remainder() {
    let results = |version| {
        Suite::new("gun", move |_| Gun::new(version))
            .frame_rates("fires", |plan| plan.wait(3.0).at_end("shots", |n| *n, Expect::value(30)))
            .results()
    };
    assert_finds(
        results,
        [
            "fires failed in 272 of 288 cells (steady: breaks at 11-19, 21-29, 31-39, 41-49, 51-69, 71-89, 91-109, 111-129 fps and 2 more)",
            "[steady, 11 fps] shots is 16, not 30 by design",
        ],
    );
}

#[test]
fn whole_milliseconds_lengthen_a_round_even_at_60_fps() {
    let results = |version| {
        Suite::new("round", move |_| Round::new(version))
            .frame_rates("lasts", |plan| {
                let plan = plan.only([Frames::Steady]).rates([60, 144]).wait(360.0);
                plan.time_until("the end", |left| *left <= 0.0, Expect::value(300).within(0.001))
            })
            .results()
    };
    assert_finds(
        results,
        [
            "lasts failed in 2 of 2 cells (steady: breaks at every rate)",
            "[steady, 60 fps] the end is 312.5, not 300 by design, give or take 0.001",
        ],
    );
}

#[test]
fn a_timer_that_finishes_twice_in_a_frame_pays_once() {
    let results = |version| {
        Suite::new("mine", move |_| Mine::new(version))
            .frame_rates("pays", |plan| plan.wait(6.0).at_end("coins", |n| *n, Expect::value(24)))
            .results()
    };
    assert_finds(
        results,
        [
            "pays failed in 2 of 288 cells (spikes: breaks at 1 s and 5 s)",
            "[spikes, 1 s] coins is 20, not 24 by design",
        ],
    );
}

/// Ten presses of this length, each of which must fire exactly once.
fn presses(plan: Plan<Key, u32>, held_seconds: f64) -> Plan<Key, u32> {
    plan.repeat(10, |plan| plan.input(Key::Down).wait(held_seconds).input(Key::Up).wait(0.2))
        .at_end("shots", |shots| *shots, Expect::value(10))
}

#[test]
fn just_pressed_in_a_fixed_step_repeats_and_loses_presses() {
    let results = |version| {
        Suite::new("trigger", move |_| Trigger::new(version, Reads::JustPressed))
            .frame_rates("fires_once", |plan| presses(plan, 0.15))
            .results()
    };
    assert_finds(
        results,
        [
            "fires_once failed in 278 of 288 cells (steady: breaks at 10-41, 43-51, 54-57, 59-60 and from 65 fps)",
            "[steady, 10 fps] shots is 64, not 10 by design",
        ],
    );
}

#[test]
fn a_tap_between_two_steps_is_never_seen() {
    let results = |version| {
        Suite::new("trigger", move |_| Trigger::new(version, Reads::IsDown))
            .frame_rates("sees_taps", |plan| presses(plan, 0.008))
            .results()
    };
    assert_finds(
        results,
        [
            "sees_taps failed in 288 of 288 cells (steady: breaks at every rate)",
            "[steady, 10 fps] shots is 0, not 10 by design",
        ],
    );
}

#[test]
fn a_bullet_tunnels_through_a_thin_wall() {
    let results = |version| {
        Suite::new("bullet", move |_| Bullet::new(version))
            .runs(10)
            .each_step("never_crosses", |was, now| was > WALL.end() || now <= WALL.end())
            .frame_rates("flies", |plan| plan.wait(1.0))
            .results()
    };
    assert_finds(
        results,
        [
            "flies failed in 39 of 288 cells (steady: breaks at 10-16, 18, 20, 22, 24, 26, 28, 30 fps and 1 more)",
            "[steady, 10 fps] never_crosses broke on frame 6 (0.1 s long, 0.6 s in)",
        ],
    );
}

#[test]
fn one_long_frame_drops_an_item_through_the_floor() {
    let results = |version| {
        Suite::new("item", move |_| Item::new(version))
            .runs(10)
            .always("stays_on_the_floor", |y| *y >= 0.0)
            .frame_rates("rests", |plan| plan.wait(0.2))
            .results()
    };
    assert_finds(
        results,
        [
            "rests failed in 2 of 288 cells (spikes: breaks at 1 s and 5 s)",
            "[spikes, 1 s] stays_on_the_floor broke on frame 1 (1 s long, 1 s in)",
        ],
    );
}

#[test]
fn a_frame_of_no_length_leaves_a_nan() {
    let results = |version| {
        Suite::new("speedometer", move |_| Speedometer::new(version))
            .runs(10)
            .always("is_finite", |reading| reading.is_finite())
            .frame_rates("reads", |plan| plan.wait(1.0))
            .results()
    };
    assert_finds(
        results,
        [
            "reads failed in 3 of 288 cells (zero length: breaks at the first frame, every tenth and every other)",
            "[zero length, the first frame] is_finite broke on frame 1 (0 s long, 0 s in)",
        ],
    );
}

#[test]
fn tiny_steps_are_cancelled_on_a_fast_computer() {
    let results = |version| {
        Suite::new("creeper", move |_| Creeper::new(version))
            .frame_rates("walks", |plan| plan.wait(1.0).progress("distance", |x| *x, 1.0))
            .results()
    };
    assert_finds(
        results,
        [
            "walks failed in 7 of 288 cells (fast: stalls from 240 fps)",
            "[fast, 240 fps] distance reached 0 of 1 in 1 s",
        ],
    );
}

#[test]
fn an_f32_clock_drifts_and_then_stops() {
    let results = |version| {
        Suite::new("stopwatch", move |start| Stopwatch::new(version, start))
            .frame_rates("keeps_time", |plan| {
                plan.wait(2.0).at_end("shown", |shown| *shown, Expect::value(2).within(0.01))
            })
            .results()
    };
    assert_finds(
        results,
        [
            "keeps_time failed in 3 of 291 cells (old clock: breaks at 1 day, 7 days and 50 days)",
            "[old clock, 1 day] shown is 1.875, not 2 by design, give or take 0.01",
        ],
    );
}

#[test]
fn a_catch_up_loop_never_catches_up() {
    let results = |version| {
        Suite::new("world", move |_| World::new(version))
            .runs(10)
            .each_step("a_burst_never_grows", |was, now| {
                *was <= World::CHEAP_STEPS_MAX || now < was
            })
            .frame_rates("recovers", |plan| plan.wait(8.0).except([Frames::Fast]).rates([10, 60]))
            .results()
    };
    assert_finds(
        results,
        [
            "recovers failed in 3 of 13 cells (spikes: breaks at 0.25 s, 1 s and 5 s)",
            "[spikes, 0.25 s] a_burst_never_grows broke on frame 2 (0.01667 s long, 0.2667 s in)",
        ],
    );
}

#[test]
fn a_catch_up_loop_that_never_returns_is_stopped_with_its_script() {
    let result = |version, step_seconds_max| {
        let suite = Suite::new("world", move |_| EagerWorld::new(version))
            .frame_rates("recovers", |plan| {
                plan.only([Frames::Spikes]).wait(1.0).ends("is_calm", |steps| *steps <= 8)
            });
        suite.step_seconds_max(step_seconds_max).results().remove(0)
    };
    assert_eq!(result(Version::Fixed, 60.0).outcome, Outcome::Passed);
    let broken = result(Version::Broken, 0.5);
    assert!(broken.message.starts_with("the game did not return"), "{}", broken.message);
    assert_eq!(broken.evidence.script.unwrap().steps, [Step::Frame(0.25)]);
}

#[test]
fn a_solution_recorded_at_60_fps_misses_the_ledge_at_165() {
    let results = |version| {
        let mut solution = Script::new(Start::default());
        solution.steps.push(Step::Input(Press));
        solution.steps.extend(vec![Step::Frame(1.0 / 60.0); 45]);
        Suite::new("climber", move |_| Climber::new(version))
            .frame_rates("solution", |plan| plan.script(solution).ends("on_the_ledge", |on| *on))
            .results()
    };
    assert_finds(
        results,
        [
            "solution failed in 58 of 288 cells (steady: breaks from 121 fps)",
            "[steady, 121 fps] on_the_ledge does not hold at the end",
        ],
    );
}
