//! With continuous collision the wall stops every shot. The controls show what gets through.

use playproof::matrix::Expect;
use playproof::{Game, Suite};
use shooting_range::{FRAME_SECONDS_MAX, Range, WALL_X};

struct Play {
    range: Range,
    launch: fn(&mut Range, f32),
}

impl Game for Play {
    /// A speed, in metres a second.
    type Input = f32;
    /// Where the ball is.
    type View = f32;

    fn input(&mut self, speed: &f32) {
        (self.launch)(&mut self.range, *speed);
    }

    fn tick(&mut self, seconds: f64) {
        self.range.advance(seconds as f32);
    }

    fn view(&mut self) -> f32 {
        self.range.ball_x()
    }
}

fn main() -> std::process::ExitCode {
    let discrete = |_: &_| Play { range: Range::new(false), launch: Range::shoot };
    Suite::new("range", |_start| Play { range: Range::new(true), launch: Range::shoot })
        // Unoptimised, a step of rapier is slow enough to ask for fewer runs and rates.
        .runs(60)
        .inputs([2.0, 20.0, 200.0])
        .always("stays_in_front", |x| *x < WALL_X)
        .sometimes("hits_the_wall", |x| *x > WALL_X - 0.2)
        .deterministic("repeats")
        .frame_rates("shot_stops", |plan| {
            plan.rates((10..=144).step_by(2))
                .seeds_per_cell(1)
                .frame_cap(FRAME_SECONDS_MAX.into())
                .input(20.0)
                .wait(0.6)
                .at_end("x", |x| *x, Expect::value(4.85).within(0.05))
        })
        .scenario("rapid_fire_stops", |play| {
            for _ in 0..60 {
                play.input(200.0);
                assert!(play.frame(1.0 / 144.0) < WALL_X);
            }
        })
        .control("discrete", "stays_in_front", discrete)
        .control("discrete_by_rate", "shot_stops", discrete)
        // Continuous collision does not stop a ball that is pressed into the wall again and again.
        .control("pushed", "rapid_fire_stops", |_| Play {
            range: Range::new(true),
            launch: Range::push,
        })
        .run()
}
