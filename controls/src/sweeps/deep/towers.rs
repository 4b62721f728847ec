//! Tower defence: a tower at the top level sells for more than was spent on it.

use playproof::{Dice, Game};
use serde::{Deserialize, Serialize};

use super::{DeepGame, Version};

const LEVEL_MAX: u32 = 6;
const ROAD: f64 = 20.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Command {
    Upgrade(usize),
    Sell(usize),
    CallWave,
}

/// Three plots beside a road.
#[derive(Clone, Serialize)]
pub struct Towers {
    seconds: f64,
    wave: u32,
    lives: u32,
    gold: u32,
    levels: [u32; 3],
    /// How far each creep has come, and its health.
    creeps: Vec<(f64, f64)>,
    sparks: Vec<f32>,
    #[serde(skip)]
    dice: Dice,
    #[serde(skip)]
    version: Version,
}

/// What a tower has cost by the time that it has this level.
fn worth(level: u32) -> u32 {
    10 * level * level
}

impl Game for Towers {
    type Input = Command;
    type View = Towers;

    fn input(&mut self, command: &Command) {
        match *command {
            _ if self.lives == 0 => {}
            Command::Upgrade(plot) => {
                let level = self.levels[plot];
                let price = worth(level + 1) - worth(level);
                if level < LEVEL_MAX && self.gold >= price {
                    (self.gold, self.levels[plot]) = (self.gold - price, level + 1);
                }
            }
            Command::Sell(plot) => {
                let level = std::mem::take(&mut self.levels[plot]);
                let is_overpaid = level == LEVEL_MAX && self.version == Version::Broken;
                self.gold += if is_overpaid { worth(level + 1) } else { worth(level) / 2 };
            }
            Command::CallWave if self.creeps.is_empty() => {
                self.wave += 1;
                let health = f64::from(2 + self.wave);
                self.creeps = Vec::from_fn(5, |place| (-(place as f64), health));
            }
            Command::CallWave => {}
        }
    }

    fn tick(&mut self, seconds: f64) {
        self.seconds += seconds;
        self.sparks.iter_mut().for_each(|life| *life -= seconds as f32);
        self.sparks.retain(|life| *life > 0.0);
        self.creeps.iter_mut().for_each(|creep| creep.0 += 4.0 * seconds);
        let Some(first) = self.creeps.first_mut().filter(|_| self.lives > 0) else { return };
        first.1 -= 5.0 * f64::from(self.levels.iter().sum::<u32>()) * seconds;
        if first.1 <= 0.0 {
            self.gold += 8;
            self.sparks.extend([(); 3].map(|()| self.dice.between(0.2..0.8) as f32));
        } else if first.0 >= ROAD {
            self.lives -= 1;
        } else {
            return;
        }
        self.creeps.remove(0);
    }

    fn view(&mut self) -> Towers {
        self.clone()
    }
}

impl DeepGame for Towers {
    const NAME: &str = "towers";
    const IS_TURN_BASED: bool = false;

    fn new(version: Version, seed: u64) -> Self {
        let (seconds, wave, levels, creeps, sparks) = Default::default();
        let dice = Dice::new(seed);
        Towers { seconds, wave, lives: 10, gold: 40, levels, creeps, sparks, dice, version }
    }

    fn inputs() -> Vec<Command> {
        let upgrades = (0..3).map(Command::Upgrade);
        upgrades.chain((0..3).map(Command::Sell)).chain([Command::CallWave]).collect()
    }

    /// Only creeps bring wealth.
    fn holds(was: &Towers, now: &Towers) -> bool {
        let wealth = |it: &Towers| it.gold + it.levels.map(worth).iter().sum::<u32>();
        wealth(now) <= wealth(was) || now.creeps.len() < was.creeps.len()
    }

    fn expert(&self) -> Option<Command> {
        match self.levels[0] {
            LEVEL_MAX => Some(Command::Sell(0)),
            level if self.gold + worth(level) >= worth(level + 1) => Some(Command::Upgrade(0)),
            _ => self.creeps.is_empty().then_some(Command::CallWave),
        }
    }
}
