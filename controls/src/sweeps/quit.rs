//! A Quit key that ends the process, and with it every test.

use std::{process, thread};

use playproof::Game;
use serde::{Deserialize, Serialize};

use super::Version;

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
    version: Version,
    wants_to_quit: bool,
}

impl Menu {
    /// A menu that is open.
    pub fn new(version: Version) -> Self {
        Menu { version, wants_to_quit: false }
    }
}

impl Game for Menu {
    type Input = Key;
    type View = bool;

    fn input(&mut self, key: &Key) {
        match (key, self.version) {
            (Key::Wait, _) => {}
            (_, Version::Fixed) => self.wants_to_quit = true,
            (Key::Quit(code), Version::Broken) => process::exit(*code),
            (Key::SaveAndQuit, Version::Broken) => _ = thread::spawn(|| process::exit(0)).join(),
        }
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> bool {
        self.wants_to_quit
    }
}
