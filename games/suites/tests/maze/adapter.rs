//! The maze as a [`Game`], its invariants, and the corridor matrix. The benchmark shares this file.

use playproof::matrix::{Frames, Plan};
use playproof::{Game, Start, Suite};
use playproof_core::maze::{Direction, Gait, Level, Maze, Phase, Rules, Square, Walker};
use serde::Serialize;

pub const CLASSIC: usize = 0;
pub const CORRIDOR: usize = 1;
pub const SIDE_PASSAGE: usize = 2;
pub const TUNNEL: usize = 3;
pub const DEAD_END: usize = 4;

/// Less than one square in this time is a stall.
pub const CORRIDOR_SECONDS: f64 = 30.0;

pub struct Chase<R>(Maze<R>);

impl<R: Rules> Chase<R> {
    pub fn new(start: &Start, rules: R) -> Self {
        Chase(Maze::with_rules(Level::numbered(start.level).expect("no such level"), rules))
    }
}

#[derive(Debug, PartialEq, Serialize)]
pub struct Scene {
    /// The player's column and row, in squares.
    pub player: (f64, f64),
    pub ghost: Option<(f64, f64)>,
    pub gait: Gait,
    pub decided_at: Square,
    pub decisions: u32,
    pub has_anyone_skipped_a_middle: bool,
    pub is_anyone_in_a_wall: bool,
    pub phase: Phase,
    pub lives: u32,
    pub score: u32,
    pub pellets: usize,
}

impl Scene {
    /// How far the player has come along the corridor.
    pub fn squares(&self) -> f64 {
        self.player.0 - 1.0
    }
}

impl<R: Rules> Game for Chase<R> {
    type Input = Direction;
    type View = Scene;

    fn input(&mut self, direction: &Direction) {
        self.0.steer(*direction);
    }

    fn tick(&mut self, seconds: f64) {
        self.0.advance(seconds);
    }

    #[inline(always)]
    fn view(&mut self) -> Scene {
        let (maze, level, player) = (&self.0, self.0.level(), self.0.player());
        let (mut has_skipped, mut is_in_a_wall) = faults(player, level);
        let ghost = maze.ghost().map(|ghost| {
            let faults = faults(ghost, level);
            (has_skipped, is_in_a_wall) = (has_skipped || faults.0, is_in_a_wall || faults.1);
            ghost.position()
        });
        Scene {
            player: player.position(),
            ghost,
            gait: player.gait,
            decided_at: player.decided_at,
            decisions: player.decisions,
            has_anyone_skipped_a_middle: has_skipped,
            is_anyone_in_a_wall: is_in_a_wall,
            phase: maze.phase(),
            lives: maze.lives(),
            score: maze.score(),
            pellets: level.pellets(),
        }
    }
}

/// Whether a walker has passed a middle without deciding, and whether it is in a wall.
fn faults(walker: &Walker, level: &Level) -> (bool, bool) {
    (walker.decided_at != walker.square, level.is_wall(walker.square))
}

/// A suite with the rules of movement, which every matrix then tests on every frame.
pub fn suite<R: Rules + Copy + Send + Sync + 'static>(rules: R) -> Suite<Direction, Scene> {
    Suite::new("maze", move |start| Chase::new(start, rules))
        .inputs(Direction::ALL)
        .always("never_in_a_wall", |now| !now.is_anyone_in_a_wall)
        .always("decides_at_every_middle", |now| !now.has_anyone_skipped_a_middle)
}

/// Down a straight corridor, at every rate from 10 to 144, steady and wobbling.
pub fn corridor(plan: Plan<Direction, Scene>) -> Plan<Direction, Scene> {
    plan.levels([CORRIDOR])
        .input(Direction::Right)
        .wait(CORRIDOR_SECONDS)
        .progress("squares", Scene::squares, 1.0)
        .only([Frames::Steady, Frames::Wobble])
}
