//! The maze as a [`Game`], its invariants, and the corridor matrix. The benchmark shares this file.

use playproof::matrix::{Frames, Plan};
use playproof::{Game, Start, Suite};
use playproof_core::maze::{Direction, Level, Maze, Phase, Rules, Walker};
use serde::Serialize;

pub const CLASSIC: usize = 0;
pub const CORRIDOR: usize = 1;
pub const SIDE_PASSAGE: usize = 2;
pub const TUNNEL: usize = 3;
pub const DEAD_END: usize = 4;

pub const CORRIDOR_SQUARES: usize = 40;

/// Less than one square in this time is a stall.
pub const CORRIDOR_SECONDS: f64 = 30.0;

fn level(index: usize) -> Level {
    let text = match index {
        CLASSIC => return Level::classic(),
        CORRIDOR => return Level::corridor(CORRIDOR_SQUARES),
        SIDE_PASSAGE => "########\n#P.....#\n###.####\n#...####\n########",
        TUNNEL => "########\n..P#.#..\n########",
        DEAD_END => "########\n#.G...P#\n########",
        _ => panic!("there is no level {index}"),
    };
    Level::parse(text).expect("the suite's levels are valid")
}

pub struct Chase<R>(Maze<R>);

impl<R: Rules> Chase<R> {
    pub fn new(start: &Start, rules: R) -> Self {
        Chase(Maze::with_rules(level(start.level), rules))
    }
}

#[derive(Serialize)]
pub struct Scene {
    pub player: Walker,
    pub ghost: Option<Walker>,
    pub is_anyone_in_a_wall: bool,
    pub phase: Phase,
    pub lives: u32,
    pub score: u32,
    pub pellets: usize,
}

impl Scene {
    /// How far the player has come along the corridor.
    pub fn squares(&self) -> f64 {
        self.player.position().0 - 1.0
    }

    pub fn has_decided_at_every_middle(&self) -> bool {
        let has_decided = |walker: &Walker| walker.decided_at == walker.square;
        has_decided(&self.player) && self.ghost.as_ref().is_none_or(has_decided)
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

    fn view(&mut self) -> Scene {
        let (maze, level) = (&self.0, self.0.level());
        let (player, ghost) = (*maze.player(), maze.ghost().copied());
        let is_ghost_in_a_wall = matches!(&ghost, Some(ghost) if level.is_wall(ghost.square));
        Scene {
            player,
            ghost,
            is_anyone_in_a_wall: level.is_wall(player.square) || is_ghost_in_a_wall,
            phase: maze.phase(),
            lives: maze.lives(),
            score: maze.score(),
            pellets: level.pellets(),
        }
    }
}

/// A suite with the rules of movement, which every matrix then tests on every frame.
pub fn suite<R: Rules + Copy + Send + Sync + 'static>(rules: R) -> Suite<Direction, Scene> {
    Suite::new("maze", move |start| Chase::new(start, rules))
        .inputs(Direction::ALL)
        .always("never_in_a_wall", |now| !now.is_anyone_in_a_wall)
        .always("decides_at_every_middle", Scene::has_decided_at_every_middle)
}

/// Down a straight corridor, at every rate from 10 to 144, steady and wobbling.
pub fn corridor(plan: Plan<Direction, Scene>) -> Plan<Direction, Scene> {
    plan.levels([CORRIDOR])
        .input(Direction::Right)
        .wait(CORRIDOR_SECONDS)
        .progress("squares", Scene::squares, 1.0)
        .only([Frames::Steady, Frames::Wobble])
}
