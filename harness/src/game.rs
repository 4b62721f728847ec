//! The trait that connects a game to the harness.

use std::any::Any;

use playproof_reports::script::{Start, Step};
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::watch::Watched;

/// A game's logic, without drawing, clock or input devices.
///
/// It need be neither `Clone` nor `Send`: every run builds its own game on its own thread.
pub trait Game {
    /// Something that the player does.
    type Input: Clone + Serialize + DeserializeOwned + Send + Sync + 'static;
    /// What the checks look at. Serde lets the harness compare views and say what changed.
    type View: Serialize + 'static;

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

/// The bounds of [`Game::Input`], under one name.
pub trait Input: Clone + Serialize + DeserializeOwned + Send + Sync + 'static {}
impl<I: Clone + Serialize + DeserializeOwned + Send + Sync + 'static> Input for I {}

/// The bounds of [`Game::View`], under one name.
pub trait View: Serialize + 'static {}
impl<V: Serialize + 'static> View for V {}

/// A game behind a pointer. Its type can be asked for again, to clone it.
pub(crate) trait Erased: Game + Any {
    /// A step and the view after it, in one dynamic call.
    fn play(&mut self, step: &Step<Self::Input>) -> Self::View {
        step_and_view(self, step)
    }

    /// Many steps, with the view after each added to `views`, in one dynamic call.
    fn play_all(&mut self, steps: &[Step<Self::Input>], views: &mut Vec<Self::View>) {
        views.extend(steps.iter().map(|step| self.play(step)));
    }
}

/// Every step of every script goes through here.
#[inline(always)]
pub(crate) fn step_and_view<G: Game + ?Sized>(game: &mut G, step: &Step<G::Input>) -> G::View {
    match step {
        Step::Input(input) => game.input(input),
        Step::Frame(seconds) => game.tick(*seconds),
    }
    game.view()
}

/// A game of any type. Erasing the type lets a control swap in other rules under the same checks.
pub(crate) type AnyGame<I, V> = Box<dyn Erased<Input = I, View = V>>;

/// Builds a fresh game.
pub(crate) type Factory<I, V> = Box<dyn Fn(&Start) -> AnyGame<I, V> + Send + Sync>;

pub(crate) fn factory<G: Game + 'static>(
    build: impl Fn(&Start) -> G + Send + Sync + 'static,
) -> Factory<G::Input, G::View> {
    Box::new(move |start| Box::new(Watched::build(|| build(start))))
}

/// Plays one step and returns the view after it.
#[inline(always)]
pub(crate) fn play_step<I: Input, V: View>(game: &mut AnyGame<I, V>, step: &Step<I>) -> V {
    game.play(step)
}
