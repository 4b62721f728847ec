//! The command line. On the web, the page turns its address into one.

use std::num::NonZeroUsize;

use clap::Parser;
use playproof_reports::script::Start;

use crate::games::Title;

/// Plays Playproof's reference games.
#[derive(Clone, Debug, Default, Parser)]
#[command(name = "playproof-arcade", version)]
pub struct Options {
    /// The game to start with [default: the menu]
    pub game: Option<Title>,

    /// The level to start that game on, from 1 [default: 1]
    #[arg(long, requires = "game")]
    pub level: Option<NonZeroUsize>,

    /// Decides the order of falling blocks and the shades of the puzzle's floor [default: a new
    /// one for each game]
    #[arg(long)]
    pub seed: Option<u64>,

    /// Runs the maze as a computer would that draws this many frames a second [default: as this
    /// one does]
    #[arg(long, value_parser = clap::value_parser!(u32).range(1..=1000))]
    pub fps: Option<u32>,

    /// Shows the maze's wrong rules beside the shipped ones. Needs a build with `controls`
    #[arg(long)]
    pub compare: bool,

    /// Watches a replay of that game, such as a suite's shrunk failure
    #[cfg(not(target_arch = "wasm32"))]
    #[arg(long, value_name = "FILE", requires = "game", conflicts_with_all = ["level", "seed"])]
    pub replay: Option<std::path::PathBuf>,

    /// Plays the replay at once, without a window, and prints the state that it ends in as JSON
    #[cfg(not(target_arch = "wasm32"))]
    #[arg(long, requires = "replay")]
    pub no_window: bool,
}

impl Options {
    /// What a new game of `title` is built from.
    pub fn start(&self, title: Title) -> Start {
        let mut start = Start::default();
        start.seed = self.seed.unwrap_or_else(|| (macroquad::miniquad::date::now() * 1e3) as u64);
        start.level = self.level.filter(|_| self.game == Some(title)).map_or(0, |it| it.get() - 1);
        start
    }
}
