//! Games that step at 64 Hz whatever the frames do, and still go wrong between frames and steps.

use playproof::Game;
use serde::{Deserialize, Serialize};

use super::{Version, runs_by_itself};

const STEP_SECONDS: f64 = 1.0 / 64.0;

/// Turns frames of any length into steps of one length.
pub struct Accumulator {
    step_seconds: f64,
    owed_seconds: f64,
}

impl Accumulator {
    /// With no time owed.
    pub fn new(step_seconds: f64) -> Self {
        Accumulator { step_seconds, owed_seconds: 0.0 }
    }

    /// How many steps are due after a frame of `seconds`.
    pub fn due(&mut self, seconds: f64) -> u32 {
        self.owed_seconds += seconds;
        let steps = (self.owed_seconds / self.step_seconds).floor();
        self.owed_seconds -= steps * self.step_seconds;
        steps as u32
    }
}

/// The fire key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Key {
    /// It is pressed.
    Down,
    /// It is let go.
    Up,
}

/// How a [`Trigger`]'s step learns of a press.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reads {
    /// A flag that lasts one frame. A frame with no step loses it, and one with two fires twice.
    JustPressed,
    /// Whether the key is down now. A tap between two steps is never seen.
    IsDown,
    /// A queue of presses, which is the fix for both.
    Queue,
}

/// A trigger that should fire once for each press. The view is the number of shots.
pub struct Trigger {
    reads: Reads,
    steps: Accumulator,
    presses: u32,
    is_down: bool,
    was_down: bool,
    shots: u32,
}

impl Trigger {
    /// The trigger with the bug `broken`, or its fixed version.
    pub fn new(version: Version, broken: Reads) -> Self {
        let reads = if version == Version::Broken { broken } else { Reads::Queue };
        let steps = Accumulator::new(STEP_SECONDS);
        Trigger { reads, steps, presses: 0, is_down: false, was_down: false, shots: 0 }
    }
}

impl Game for Trigger {
    type Input = Key;
    type View = u32;

    fn input(&mut self, key: &Key) {
        self.is_down = *key == Key::Down;
        self.presses += u32::from(self.is_down);
    }

    fn tick(&mut self, seconds: f64) {
        for _ in 0..self.steps.due(seconds) {
            self.shots += match self.reads {
                Reads::JustPressed => u32::from(self.presses > 0),
                Reads::IsDown => u32::from(self.is_down && !self.was_down),
                Reads::Queue => std::mem::take(&mut self.presses),
            };
            self.was_down = self.is_down;
        }
        if self.reads == Reads::JustPressed {
            self.presses = 0;
        }
    }

    fn view(&mut self) -> u32 {
        self.shots
    }
}

/// A world that catches up on its steps after a long frame. The view is the steps in this frame.
///
/// A burst of steps outgrows the cache, and each then costs more time than it simulates. That time
/// lengthens the next frame, which therefore owes more steps still.
pub struct World {
    version: Version,
    accumulator: Accumulator,
    steps: u32,
}

impl World {
    /// The longest burst that is cheap.
    pub const CHEAP_STEPS_MAX: u32 = 8;

    /// With no steps owed.
    pub fn new(version: Version) -> Self {
        World { version, accumulator: Accumulator::new(STEP_SECONDS), steps: 0 }
    }

    fn step(&mut self, seconds: f64) {
        let step_cost = if self.steps > Self::CHEAP_STEPS_MAX { 1.25 } else { 0.25 };
        let busy_seconds = f64::from(self.steps) * step_cost * STEP_SECONDS;
        let due = self.accumulator.due(seconds.max(busy_seconds));
        self.steps = match self.version {
            Version::Broken => due,
            Version::Fixed => due.min(Self::CHEAP_STEPS_MAX),
        };
    }
}
runs_by_itself!(World, steps: u32);

/// The same trouble in a loop that looks at the clock again after every step, so that one frame
/// never ends. The view is the steps in this frame.
pub struct EagerWorld {
    version: Version,
    owed_seconds: f64,
    steps: u32,
}

impl EagerWorld {
    /// With no steps owed.
    pub fn new(version: Version) -> Self {
        EagerWorld { version, owed_seconds: 0.0, steps: 0 }
    }

    fn step(&mut self, seconds: f64) {
        self.owed_seconds += seconds;
        self.steps = 0;
        while self.owed_seconds >= STEP_SECONDS {
            self.owed_seconds -= STEP_SECONDS;
            self.steps += 1;
            match self.version {
                _ if self.steps < World::CHEAP_STEPS_MAX => {}
                Version::Broken => {
                    let cost_seconds = 1.25 * STEP_SECONDS;
                    std::thread::sleep(std::time::Duration::from_secs_f64(cost_seconds));
                    self.owed_seconds += cost_seconds;
                }
                Version::Fixed => self.owed_seconds = 0.0,
            }
        }
    }
}
runs_by_itself!(EagerWorld, steps: u32);
