//! A Quit key that ends the process, and with it every test.

use std::{process, thread};

use playproof::Game;
use serde::{Deserialize, Serialize};

use super::Twin;

/// What the player can do.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Key {
    /// Nothing.
    Wait,
    /// Quits with this exit code.
    Quit(i32),
    /// Has another thread save the game and quit.
    SaveAndQuit,
}

/// The broken menu exits by itself. The fixed one leaves that to whoever runs it.
#[derive(Clone)]
pub struct Menu {
    twin: Twin,
    wants_to_quit: bool,
}

impl Menu {
    /// A menu that is open.
    pub fn new(twin: Twin) -> Self {
        Menu { twin, wants_to_quit: false }
    }
}

impl Game for Menu {
    type Input = Key;
    type View = bool;

    fn input(&mut self, key: &Key) {
        match (key, self.twin) {
            (Key::Wait, _) => {}
            (_, Twin::Fixed) => self.wants_to_quit = true,
            (Key::Quit(code), Twin::Broken) => process::exit(*code),
            (Key::SaveAndQuit, Twin::Broken) => _ = thread::spawn(|| process::exit(0)).join(),
        }
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> bool {
        self.wants_to_quit
    }
}
