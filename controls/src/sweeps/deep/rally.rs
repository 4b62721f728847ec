//! A race: reversing over the line on the last lap counts as finishing it.

use playproof::Game;
use serde::{Deserialize, Serialize};

use super::{DeepGame, Version};

const TRACK: f64 = 120.0;
const LAPS: u32 = 4;

/// Every so far there is a barrier, which leaves one of the three lanes open.
const BARRIER_GAP: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Pedal {
    Throttle(i8),
    Lane(u8),
}

/// A car on a circuit with barriers, and rivals that touch nothing.
#[derive(Clone, Serialize)]
pub struct Rally {
    seconds: f64,
    lap: u32,
    distance: f64,
    lane: u8,
    speed: f64,
    crashes: u32,
    rivals: [f64; 3],
    has_finished: bool,
    #[serde(skip)]
    throttle: i8,
    #[serde(skip)]
    version: Version,
}

fn open_lane(barrier: f64) -> u8 {
    [1, 0, 2, 1, 2, 0][(barrier / BARRIER_GAP) as usize % 6]
}

impl Game for Rally {
    type Input = Pedal;
    type View = Rally;

    fn input(&mut self, pedal: &Pedal) {
        match *pedal {
            Pedal::Throttle(throttle) => self.throttle = throttle,
            Pedal::Lane(lane) => self.lane = lane,
        }
    }

    fn tick(&mut self, seconds: f64) {
        self.seconds += seconds;
        self.rivals = [17.0, 19.0, 23.0].map(|speed| speed * self.seconds % TRACK);
        self.speed = (self.speed + f64::from(self.throttle) * 40.0 * seconds).clamp(-8.0, 24.0);
        let barrier = (self.distance / BARRIER_GAP).floor() * BARRIER_GAP + BARRIER_GAP;
        self.distance += self.speed * seconds;
        if self.distance >= barrier && self.lane != open_lane(barrier) {
            (self.distance, self.speed, self.crashes) = (barrier - 15.0, 0.0, self.crashes + 1);
        } else if self.distance >= TRACK {
            (self.distance, self.lap) = (self.distance - TRACK, self.lap + 1);
            self.has_finished |= self.lap > LAPS;
        } else if self.distance < 0.0 {
            self.has_finished |= self.lap == LAPS && self.version == Version::Broken;
            (self.distance, self.speed) = (0.0, 0.0);
        }
    }

    fn view(&mut self) -> Rally {
        self.clone()
    }
}

impl DeepGame for Rally {
    const NAME: &str = "rally";
    const IS_TURN_BASED: bool = false;

    fn new(version: Version, _seed: u64) -> Self {
        let (seconds, distance, speed, crashes, rivals, has_finished, throttle) =
            Default::default();
        Rally {
            seconds,
            lap: 1,
            distance,
            lane: 1,
            speed,
            crashes,
            rivals,
            has_finished,
            throttle,
            version,
        }
    }

    fn inputs() -> Vec<Pedal> {
        (-1..=1).map(Pedal::Throttle).chain((0..3).map(Pedal::Lane)).collect()
    }

    fn holds(_: &Rally, now: &Rally) -> bool {
        !now.has_finished || now.lap > LAPS
    }

    fn expert(&self) -> Option<Pedal> {
        let throttle = if self.lap == LAPS { -1 } else { 1 };
        let lane = open_lane(self.distance + BARRIER_GAP);
        let steer = (lane != self.lane).then_some(Pedal::Lane(lane));
        (throttle != self.throttle).then_some(Pedal::Throttle(throttle)).or(steer)
    }
}
