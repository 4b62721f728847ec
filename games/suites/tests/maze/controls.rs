//! Exactly how the two controls fail. The figures come from an independent model of the zone.

use playproof::matrix::{Expect, Frames, Outcome, Plan, Row};
use playproof::{Game, Start, Suite};
use playproof_core::maze::Direction::{self, Right};
use playproof_core::maze::controls::{Bump, Zone};

use crate::adapter::{self, CORRIDOR, Chase, Scene};

type MazePlan = Plan<Direction, Scene>;

pub fn add_to(suite: Suite<Direction, Scene>) -> Suite<Direction, Scene> {
    let facts: [(&str, fn()); 6] = [
        ("zone_on_steady_frames", zone_on_steady_frames),
        ("zone_on_wobbling_frames", zone_on_wobbling_frames),
        ("zone_crawls_before_it_stalls", zone_crawls_before_it_stalls),
        ("zone_checks_every_other_square", zone_checks_every_other_square),
        ("zone_walks_into_the_block", zone_walks_into_the_block),
        ("bump_never_enters_a_wall", bump_never_enters_a_wall),
    ];
    // Mutation runs skip `controls::`, so that no test of a wrong game counts as a kill.
    facts.into_iter().fold(suite, |suite, (name, fact)| {
        suite.scenario(&format!("controls::{name}"), move |_| fact())
    })
}

/// The one row that the zone plays by this plan.
fn zone_row(plan: impl FnOnce(MazePlan) -> MazePlan) -> Row {
    let mut results = adapter::suite(Zone).runs(1).frame_rates("matrix", plan).results();
    results.pop().unwrap().evidence.matrix.unwrap().rows.remove(0)
}

fn zone_on_steady_frames() {
    let row = zone_row(|plan| adapter::corridor(plan).only([Frames::Steady]));
    assert_eq!(row.summary(), "breaks at 23-24 fps; stalls from 66");
}

fn zone_on_wobbling_frames() {
    let wobbling = |plan| adapter::corridor(plan).only([Frames::Wobble]);
    for cell in zone_row(|plan| wobbling(plan).rates(16..=42).seeds_per_cell(20)).cells {
        let tries_broken = match cell.fps.unwrap() as u32 {
            21..=30 => 17..=20,
            20..=35 => 1..=20,
            19..=38 => 0..=20,
            _ => 0..=0,
        };
        assert!(tries_broken.contains(&cell.runs_failed), "{cell:?}");
    }
    let row = zone_row(|plan| wobbling(plan).rates(74..=82));
    assert_eq!(row.summary(), "stalls from 78 fps");
}

fn zone_crawls_before_it_stalls() {
    let row = zone_row(|plan| {
        let plan = plan.levels([CORRIDOR]).only([Frames::Wobble]).rates([50, 77]);
        let full_speed = Expect::value(26).within_percent(10);
        plan.input(Right).wait(5.0).at_end("squares", Scene::squares, full_speed)
    });
    assert_eq!([row.cells[0].outcome, row.cells[1].outcome], [Outcome::Ok, Outcome::Broke]);
    assert!((1.0..16.0).contains(&row.cells[1].measurements["squares"]), "{row:?}");
}

/// The zone's scenes while it holds Right at a steady 24 fps.
fn zone_at_24_fps(level: usize, frames: usize) -> impl Iterator<Item = Scene> {
    let mut start = Start::default();
    start.level = level;
    let mut game = Chase::new(&start, Zone);
    game.input(&Right);
    (0..frames).map(move |_| {
        game.tick(1.0 / 24.0);
        game.view()
    })
}

fn zone_checks_every_other_square() {
    let mut checked = Vec::from_iter(zone_at_24_fps(CORRIDOR, 240).map(|now| now.decided_at.x));
    checked.dedup();
    assert_eq!(checked, Vec::from_iter((1..=41).step_by(2)));
}

fn zone_walks_into_the_block() {
    let last = zone_at_24_fps(adapter::CLASSIC, 36).last().unwrap();
    assert_eq!((last.player, last.is_anyone_in_a_wall), ((7.0, 7.0), true));
}

fn bump_never_enters_a_wall() {
    let suite = adapter::suite(Bump).runs(100);
    for result in suite.frame_rates("block", |plan| plan.input(Right).wait(1.5)).results() {
        assert_eq!(result.outcome, playproof::Outcome::Passed, "{}", result.message);
    }
}
