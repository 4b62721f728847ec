//! Games whose bugs lie tens or hundreds of steps deep. Most have views full of noise: clocks, logs,
//! particles and things that wander. `tests/deep.rs` and the sweeps' benchmark play them.

mod crafting;
mod deck;
mod freighter;
mod heist;
mod manor;
mod rally;
mod snake;
mod towers;
mod vault;

use playproof::{Game, Step, Suite};

pub use self::{
    crafting::Crafting, deck::Deck, freighter::Freighter, heist::Heist, manor::Manor, rally::Rally,
    snake::Snake, towers::Towers, vault::Vault,
};
use super::Version;

/// The longest frame of a default sweep.
const FRAME_SECONDS: f64 = 0.1;

/// A game with one rule, which its broken version breaks.
pub trait DeepGame: Game + Sized + 'static {
    /// What tables call it.
    const NAME: &str;
    /// Whether no time passes in it.
    const IS_TURN_BASED: bool;

    /// A fresh game.
    fn new(version: Version, seed: u64) -> Self;

    /// Everything that the player can do.
    fn inputs() -> Vec<Self::Input>;

    /// The rule, for the views before and after a step.
    fn holds(was: &Self::View, now: &Self::View) -> bool;

    /// What someone who knows the bug would do next, to show it soon. `None` waits for a frame.
    fn expert(&self) -> Option<Self::Input>;

    /// A suite with the rule, and nothing that helps to find the bug.
    fn suite(version: Version) -> Suite<Self::Input, Self::View> {
        let suite = Suite::new(Self::NAME, move |start| Self::new(version, start.seed));
        let suite = suite.inputs(Self::inputs()).each_step("holds", Self::holds);
        if Self::IS_TURN_BASED { suite.turn_based() } else { suite }
    }

    /// The steps in which the expert breaks the rule, if that takes at most `steps_max`.
    fn expert_script(
        version: Version,
        seed: u64,
        steps_max: usize,
    ) -> Option<Vec<Step<Self::Input>>> {
        let (mut game, mut steps) = (Self::new(version, seed), Vec::new());
        while steps.len() < steps_max {
            let was = game.view();
            match steps.push_mut(game.expert().map_or(Step::Frame(FRAME_SECONDS), Step::Input)) {
                Step::Input(input) => game.input(input),
                Step::Frame(seconds) => game.tick(*seconds),
            }
            if !Self::holds(&was, &game.view()) {
                return Some(steps);
            }
        }
        None
    }
}
