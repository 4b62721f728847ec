//! Rules without a window, a keyboard or a clock.

use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
pub enum Input {
    Jump,
}

#[derive(Clone, Default, Serialize)]
pub struct Hero {
    pub height: f64,
    speed: f64,
}

impl Hero {
    pub fn press(&mut self, input: &Input) {
        match input {
            Input::Jump if self.height == 0.0 => self.speed = 600.0,
            Input::Jump => {}
        }
    }

    pub fn advance(&mut self, seconds: f64) {
        const GRAVITY: f64 = 1200.0;
        self.height += (self.speed - GRAVITY * seconds / 2.0) * seconds;
        self.speed -= GRAVITY * seconds;
        if self.height < 0.0 {
            *self = Hero::default();
        }
    }
}
