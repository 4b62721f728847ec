//! Each game's picture, buttons and taps.

mod blocks;
mod maze;
mod puzzle;
mod stackup;

use std::fmt;

use anyhow::Result;
use clap::ValueEnum;
use macroquad::prelude::Vec2;
use playproof_core::keys::Keys;
use playproof_reports::script::Start;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Value;

pub use self::blocks::Blocks;
pub use self::maze::Maze;
pub use self::puzzle::Puzzle;
pub use self::stackup::Stackup;
use crate::button::Button;
use crate::options::Options;
use crate::session::{AnySession, Session};

/// A game, by the name of its suite.
#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Title {
    Stackup,
    Maze,
    #[value(alias = "puzzle")]
    Switches,
    Blocks,
}

impl Title {
    /// A new game, or the start of the replay with this text.
    pub fn session(self, options: &Options, replay: Option<&str>) -> Result<Box<dyn AnySession>> {
        match self {
            Title::Stackup => Session::<Stackup>::open(options, replay),
            Title::Maze => Session::<Maze>::open(options, replay),
            Title::Switches => Session::<Puzzle>::open(options, replay),
            Title::Blocks => Session::<Blocks>::open(options, replay),
        }
    }
}

impl fmt::Display for Title {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(&format!("{self:?}").to_lowercase())
    }
}

/// One of the core's games, and what it takes to show it.
pub trait Cabinet: Sized + 'static {
    /// The same type as its suite's, so that each can play the other's replays.
    type Input: Copy + Serialize + DeserializeOwned;

    const TITLE: Title;
    const NAME: &str;
    /// A few short lines for the menu.
    const BLURB: &str;
    /// Its own keys, for the foot of the screen.
    const HELP: &str;
    const KEYS: Keys<Self::Input>;
    /// The time between the repeats of a held key.
    const REPEAT_SECONDS: f64 = 0.06;
    /// Whether the player chooses its frame rate.
    const PICKS_COMPUTER: bool = false;

    /// The game that its suite builds from this start. `None` if there is no such level.
    fn new(start: &Start) -> Option<Self>;

    fn on_level(level: usize) -> Option<Self> {
        let mut start = Start::default();
        start.level = level;
        Self::new(&start)
    }

    /// A game under way, for the menu.
    fn posed() -> Self;

    fn input(&mut self, input: Self::Input);

    fn tick(&mut self, seconds: f64);

    /// Whether a frame would change anything. Those that would not are left out of a recording.
    fn is_running(&self) -> bool;

    /// A headline and a line under it, once only a restart can follow.
    fn ending(&self) -> Option<(&'static str, String)>;

    /// Moves what is only for show. It must not touch the game.
    fn animate(&mut self, seconds: f32);

    fn buttons(&self, _options: &Options) -> Vec<Button<Self::Input>> {
        Vec::new()
    }

    /// What a tap beside every button means.
    fn tap(&self, _at: Vec2, _options: &Options) -> Option<Self::Input> {
        None
    }

    fn draw_board(&self, options: &Options);

    /// Draws the score and the like, and prompts if the player `is_in_control`.
    fn draw_figures(&self, options: &Options, is_in_control: bool);

    /// What a player sees, as JSON.
    fn describe(&self) -> Value;

    /// Every field of the core's game. Debug prints a float with enough digits to tell it from
    /// any other, so equal texts mean equal bits.
    fn exact(&self) -> String;
}
