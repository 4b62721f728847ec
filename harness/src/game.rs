//! The trait that connects a game to the harness, and the scripts that are played on it.

pub use playproof_reports::script::{Script, Start, Step};
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A game's logic, without drawing, clock or input devices.
///
/// It need be neither `Clone` nor `Send`: every run builds its own game on its own thread.
pub trait Game {
    /// Something that the player does.
    type Input: Input;
    /// What the checks look at. Serde lets the harness compare views and say what changed.
    type View: View;

    /// Applies one input.
    fn input(&mut self, input: &Self::Input);

    /// Lets one frame of `seconds` pass. A turn-based game leaves this empty.
    fn tick(&mut self, seconds: f64);

    /// The game as it is now. Called after every step, so keep it cheap.
    fn view(&mut self) -> Self::View;

    /// Saves the game, then replaces it with what loads from that save. Only
    /// [`Suite::survives_saving`](crate::Suite::survives_saving) needs this.
    fn save_and_load(&mut self) {
        panic!("the game does not implement `Game::save_and_load`")
    }
}

/// What a game's input must be. Every type that meets the bounds implements it. Use it with
/// [`View`] to write checks that several games share:
///
/// ```
/// use playproof::{Input, Suite, View};
///
/// fn with_netcode_checks<I: Input, V: View>(suite: Suite<I, V>) -> Suite<I, V> {
///     suite.deterministic("repeats").survives_saving("rolls_back")
/// }
/// ```
pub trait Input: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}
impl<I: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Input for I {}

/// What a game's view must be. Every type that meets the bounds implements it.
pub trait View: Serialize + 'static {}
impl<V: Serialize + 'static> View for V {}
