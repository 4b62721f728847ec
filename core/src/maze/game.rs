//! The chase: steering, pellets, the ghost and lives.

use serde::Serialize;

use super::level::{Direction, Level, Square};
use super::travel::{Choose, Gait, Rules, Shipped, Walker};

/// Squares a second.
pub const PLAYER_SPEED: f64 = 5.2;

/// Squares a second. Slower than the player, who can therefore get away.
pub const GHOST_SPEED: f64 = 4.0;

/// The longest frame that counts in full. Below 20 fps the game runs in slow motion, which is
/// kinder than being caught during a hitch.
pub const FRAME_SECONDS_MAX: f64 = 0.05;

/// How often the player can be caught.
pub const LIVES: u32 = 3;

const PELLET_POINTS: u32 = 10;

/// Within this many squares the ghost has caught the player. In the longest frame they close in by
/// less, so they cannot pass through each other.
const CATCH_SQUARES: f64 = 0.5;

/// How far the game has come.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Phase {
    /// Nobody moves until the player steers: at the start, and after being caught.
    Ready,
    /// The chase is on.
    Playing,
    /// Every pellet is eaten.
    Won,
    /// No life is left.
    Lost,
}

/// One game, from the first pellet to the last or to the last life.
#[derive(Clone, Debug, PartialEq)]
pub struct Maze<R = Shipped> {
    rules: R,
    level: Level,
    player: Walker,
    ghost: Option<Walker>,
    /// The way last asked for. It is kept until a middle where that way is open.
    wanted: Direction,
    phase: Phase,
    lives: u32,
    score: u32,
}

impl Maze {
    /// A new game by the real rules.
    pub fn new(level: Level) -> Self {
        Maze::with_rules(level, Shipped)
    }
}

impl<R: Rules> Maze<R> {
    /// A new game in which everyone travels by `rules`.
    pub fn with_rules(level: Level, rules: R) -> Self {
        let (player, ghost) = walkers(&level);
        let (wanted, phase) = (player.heading, Phase::Ready);
        Maze { rules, level, player, ghost, wanted, phase, lives: LIVES, score: 0 }
    }

    /// Asks to go that way, from the next middle where it is open. It also starts the chase.
    pub fn steer(&mut self, direction: Direction) {
        self.wanted = direction;
        if self.phase == Phase::Ready {
            self.phase = Phase::Playing;
        }
        if self.player.gait == Gait::Stopped {
            self.player.gait = Gait::Choosing;
        }
    }

    /// Lets one frame pass. A time that is negative or not a number counts as none.
    pub fn advance(&mut self, seconds: f64) {
        if !matches!(self.phase, Phase::Playing) || seconds.is_nan() {
            return;
        }
        let seconds = seconds.clamp(0.0, FRAME_SECONDS_MAX);
        let Maze { rules, level, player, wanted, score, .. } = self;
        walk(rules, player, PLAYER_SPEED * seconds, level, |level: &mut Level, player: &Walker| {
            if level.eat(player.square) {
                *score += PELLET_POINTS;
            }
            *wanted
        });
        if level.pellets() == 0 {
            self.phase = Phase::Won;
        } else if let Some(ghost) = &mut self.ghost {
            walk(
                rules,
                ghost,
                GHOST_SPEED * seconds,
                level,
                |level: &mut Level, ghost: &Walker| chase(level, ghost, player.square),
            );
            if are_touching(level, player, ghost) {
                self.lose_a_life();
            }
        }
    }

    fn lose_a_life(&mut self) {
        self.lives -= 1;
        if self.lives == 0 {
            self.phase = Phase::Lost;
        } else {
            self.phase = Phase::Ready;
            (self.player, self.ghost) = walkers(&self.level);
        }
    }

    /// The walls, and the pellets that are left.
    pub fn level(&self) -> &Level {
        &self.level
    }

    /// The player.
    pub fn player(&self) -> &Walker {
        &self.player
    }

    /// The ghost, if the level has one.
    pub fn ghost(&self) -> Option<&Walker> {
        self.ghost.as_ref()
    }

    /// How far the game has come.
    pub fn phase(&self) -> Phase {
        self.phase
    }

    /// The lives left, counting the one being played.
    pub fn lives(&self) -> u32 {
        self.lives
    }

    /// Ten points a pellet.
    pub fn score(&self) -> u32 {
        self.score
    }
}

fn walkers(level: &Level) -> (Walker, Option<Walker>) {
    (Walker::new(level.player_start), level.ghost_start.map(Walker::new))
}

fn walk(
    rules: &impl Rules,
    walker: &mut Walker,
    squares: f64,
    level: &mut Level,
    mut choose: impl Choose,
) {
    if matches!(walker.gait, Gait::Choosing) {
        walker.decide(level, &mut choose);
    }
    if matches!(walker.gait, Gait::Walking) {
        rules.travel(walker, squares, level, &mut choose);
    }
}

/// The open way that leads nearest to `target` as the crow flies. The ghost turns back only at a
/// dead end, so it can be led round a block.
fn chase(level: &Level, ghost: &Walker, target: Square) -> Direction {
    let back = ghost.heading.opposite();
    let ways = Direction::ALL.into_iter().filter(|&way| way != back);
    let nearest = ways.filter(|&way| level.is_open(ghost.square, way)).min_by_key(|&way| {
        let next = level.next(ghost.square, way);
        next.x.abs_diff(target.x).pow(2) + next.y.abs_diff(target.y).pow(2)
    });
    nearest.unwrap_or(back)
}

pub(super) fn are_touching(level: &Level, player: &Walker, ghost: &Walker) -> bool {
    let (player, ghost) = (player.position(), ghost.position());
    // The shorter way may lead through a tunnel.
    let gap = |from: f64, to: f64, size: usize| {
        let gap = (from - to).abs();
        gap.min((size as f64 - gap).abs())
    };
    gap(player.0, ghost.0, level.width()) + gap(player.1, ghost.1, level.height()) < CATCH_SQUARES
}
