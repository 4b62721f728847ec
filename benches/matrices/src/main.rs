//! Times the maze's corridor matrix, four rows at one seed a cell, beside a bare loop on one thread.
//!
//! The loop gets every advantage: its frames are worked out beforehand, the game and the checks are
//! inlined into it, and it reports nothing. Run without `--release` for the time under `cargo test`.

#[allow(dead_code, reason = "the suite uses the rest")]
#[path = "../../../games/suites/tests/maze/adapter.rs"]
mod adapter;

use std::hint::black_box;
use std::process::ExitCode;
use std::sync::Mutex;
use std::time::Instant;

use adapter::{CORRIDOR, Chase, Scene};
use playproof::matrix::{Outcome, Plan};
use playproof::{Game, Start, Suite};
use playproof_core::maze::controls::Zone;
use playproof_core::maze::{Direction, Rules, Shipped};

const RATIO_MAX: f64 = 1.5;
const ROUNDS: usize = if cfg!(debug_assertions) { 5 } else { 101 };

/// How many cells were ok, stalled and broke.
type Tally = [usize; 3];

fn plan(plan: Plan<Direction, Scene>) -> Plan<Direction, Scene> {
    adapter::corridor(plan).seeds_per_cell(1)
}

fn matrix() -> Tally {
    // The suite's rules bring a sweep with them. One run is the least, and it counts against us.
    let suite = adapter::suite(Shipped).runs(1).frame_rates("corridor", plan);
    let results = suite.control("zone", "corridor", |start| Chase::new(start, Zone)).results();
    let rows = results.into_iter().filter_map(|result| result.evidence.matrix).flat_map(|m| m.rows);
    tally(rows.flat_map(|row| row.cells).map(|cell| cell.outcome))
}

fn bare(runs: &[Vec<f64>]) -> Tally {
    let zone = runs.iter().map(|frames| bare_run(Zone, frames));
    tally(zone.chain(runs.iter().map(|frames| bare_run(Shipped, frames))))
}

fn bare_run(rules: impl Rules, frames: &[f64]) -> Outcome {
    let mut start = Start::default();
    start.level = CORRIDOR;
    let mut game = Chase::new(&start, rules);
    game.input(&Direction::Right);
    let mut has_moved = false;
    for &seconds in frames {
        game.tick(seconds);
        let now = game.view();
        if now.is_anyone_in_a_wall || now.has_anyone_skipped_a_middle {
            return Outcome::Broke;
        }
        has_moved = has_moved || now.squares() >= 1.0;
    }
    if has_moved { Outcome::Ok } else { Outcome::Stalled }
}

fn tally(outcomes: impl Iterator<Item = Outcome>) -> Tally {
    let mut tally = Tally::default();
    outcomes.for_each(|outcome| tally[outcome as usize] += 1);
    tally
}

static RECORDED: Mutex<Vec<Vec<f64>>> = Mutex::new(Vec::new());

/// Notes the frames that the matrix plays, for the bare loop.
struct Recorder(Chase<Shipped>, Vec<f64>);

impl Game for Recorder {
    type Input = Direction;
    type View = Scene;

    fn input(&mut self, direction: &Direction) {
        self.0.input(direction);
    }

    fn tick(&mut self, seconds: f64) {
        self.0.tick(seconds);
        self.1.push(seconds);
    }

    fn view(&mut self) -> Scene {
        self.0.view()
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        if !self.1.is_empty() {
            RECORDED.lock().unwrap().push(std::mem::take(&mut self.1));
        }
    }
}

fn milliseconds(work: impl FnOnce() -> Tally) -> f64 {
    let began = Instant::now();
    black_box(work());
    began.elapsed().as_secs_f64() * 1e3
}

fn median(mut times: Vec<f64>) -> f64 {
    times.sort_by(f64::total_cmp);
    times[times.len() / 2]
}

fn main() -> ExitCode {
    let recorder = |start: &Start| Recorder(Chase::new(start, Shipped), Vec::new());
    Suite::new("frames", recorder).frame_rates("corridor", plan).results();
    let runs = RECORDED.lock().unwrap();
    let [ok, stalled, broke] = matrix();
    assert_eq!(bare(&runs), [ok, stalled, broke], "both must find the same");

    let round = |_| (milliseconds(matrix), milliseconds(|| bare(black_box(&runs))));
    let (ours, theirs) = (0..ROUNDS).map(round).unzip();
    let (ours, theirs) = (median(ours), median(theirs));
    let frames: usize = runs.iter().map(Vec::len).sum();
    println!("{ok} cells ok, {stalled} stalled, {broke} broke; {frames} frames for each game");
    println!("matrix     {ours:8.2} ms   (median of {ROUNDS})");
    println!("bare loop  {theirs:8.2} ms");
    println!("ratio      {:8.2}      (at most {RATIO_MAX} in release)", ours / theirs);
    ExitCode::from(u8::from(!cfg!(debug_assertions) && ours > RATIO_MAX * theirs))
}
