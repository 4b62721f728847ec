//! Jumps and pushes whose reach depends on the frame.

use playproof::Game;
use serde::{Deserialize, Serialize};

use super::Version;
use super::fixed_step::Accumulator;

const JUMP_SPEED: f64 = 600.0;
const GRAVITY: f64 = 1200.0;

/// The only button.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Press;

/// A jump designed to be 150 high. The view is the height.
pub struct Jumper {
    version: Version,
    y: f64,
    speed: f64,
}

impl Jumper {
    /// On the ground.
    pub fn new(version: Version) -> Self {
        Jumper { version, y: 0.0, speed: 0.0 }
    }
}

impl Game for Jumper {
    type Input = Press;
    type View = f64;

    fn input(&mut self, _: &Press) {
        self.speed = JUMP_SPEED;
    }

    fn tick(&mut self, seconds: f64) {
        let speed_before = self.speed;
        self.speed -= GRAVITY * seconds;
        let speed = match self.version {
            // It uses the speed at the frame's end for the whole frame, so long frames lose height.
            Version::Broken => self.speed,
            Version::Fixed => (speed_before + self.speed) / 2.0,
        };
        self.y = (self.y + speed * seconds).max(0.0);
    }

    fn view(&mut self) -> f64 {
        self.y
    }
}

/// A puck that one kick sends sliding at 10 a second. The view is how far it has come.
pub struct Puck {
    version: Version,
    x: f64,
    speed: f64,
    is_kicked: bool,
}

impl Puck {
    /// At rest.
    pub fn new(version: Version) -> Self {
        Puck { version, x: 0.0, speed: 0.0, is_kicked: false }
    }
}

impl Game for Puck {
    type Input = Press;
    type View = f64;

    fn input(&mut self, _: &Press) {
        self.is_kicked = true;
    }

    fn tick(&mut self, seconds: f64) {
        if std::mem::take(&mut self.is_kicked) {
            self.speed += match self.version {
                // A force for one frame, tuned until it felt right at 60 fps.
                Version::Broken => 600.0 * seconds,
                Version::Fixed => 10.0,
            };
        }
        self.x += self.speed * seconds;
    }

    fn view(&mut self) -> f64 {
        self.x
    }
}

/// A ledge placed just under the top of the jump as it is at 60 fps. The view is whether the
/// climber has grabbed it.
pub struct Climber {
    version: Version,
    steps: Accumulator,
    y: f64,
    speed: f64,
    is_on_ledge: bool,
}

impl Climber {
    const LEDGE: f64 = 152.5;
    const STEP_SECONDS: f64 = 1.0 / 60.0;

    /// Below the ledge.
    pub fn new(version: Version) -> Self {
        let steps = Accumulator::new(Self::STEP_SECONDS);
        Climber { version, steps, y: 0.0, speed: 0.0, is_on_ledge: false }
    }

    fn fly(&mut self, seconds: f64) {
        self.y = (self.y + self.speed * seconds).max(0.0);
        self.speed -= GRAVITY * seconds;
        self.is_on_ledge |= self.y >= Self::LEDGE;
    }
}

impl Game for Climber {
    type Input = Press;
    type View = bool;

    fn input(&mut self, _: &Press) {
        self.speed = JUMP_SPEED;
    }

    fn tick(&mut self, seconds: f64) {
        match self.version {
            // The level relies on the error of a 60 fps frame, which shorter frames lack.
            Version::Broken => self.fly(seconds),
            Version::Fixed => {
                (0..self.steps.due(seconds)).for_each(|_| self.fly(Self::STEP_SECONDS))
            }
        }
    }

    fn view(&mut self) -> bool {
        self.is_on_ledge
    }
}
