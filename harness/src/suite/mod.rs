//! The builder in which a user describes a game and its checks.

mod checks;
mod sweep;

use std::sync::Arc;

use crate::checks::Definition;
use crate::game::{Game, Input, Start, View};
use crate::play::exit::Forbidden;
use crate::play::{Cloner, Factory};

/// A game and everything that must be true of it. Each check becomes a test named `suite::check`.
///
/// `I` and `V` are the game's [`Game::Input`] and [`Game::View`].
#[must_use = "a suite does nothing until `run` is called"]
pub struct Suite<I, V> {
    pub(crate) definition: Definition<I, V>,
    /// Not part of the definition, which a thread that hangs keeps for ever.
    pub(crate) no_exit: Forbidden,
}

impl<I: Input, V: View> Suite<I, V> {
    /// A suite whose runs each play a fresh game from `build`.
    pub fn new<G>(name: &str, build: impl Fn(&Start) -> G + Send + Sync + 'static) -> Self
    where
        G: Game<Input = I, View = V> + 'static,
    {
        let definition = Definition {
            name: name.to_owned(),
            factory: Factory::new(build),
            step_seconds_max: 10.0,
            draw: None,
            rules: Vec::new(),
            sweep: Arc::default(),
            checks: Vec::new(),
        };
        Suite { definition, no_exit: Forbidden::in_suite(name) }
    }

    /// How long, by the wall clock, the game may take over one step before it is taken to hang.
    /// Default: 10 seconds.
    pub fn step_seconds_max(mut self, seconds: f64) -> Self {
        self.definition.step_seconds_max = seconds;
        self
    }

    /// Draws a view as lines of text. A failure then ends with its last picture, and the report of
    /// `cargo playproof` steps through each failure and each level's solution. Default: nothing is drawn.
    pub fn draw(mut self, picture: impl Fn(&V) -> String + Send + Sync + 'static) -> Self {
        self.definition.draw = Some(Arc::new(picture));
        self
    }

    /// Lets the sweep and every [`level`](Self::level) return to a state by
    /// cloning the game. The suite fails if the game is not a `G`. A negative control of another
    /// type, and the two games of a check such as [`deterministic`](Self::deterministic), are still
    /// replayed. Default: the steps that led to the state are replayed.
    pub fn clones<G>(mut self) -> Self
    where
        G: Game<Input = I, View = V> + Clone + Send + 'static,
    {
        self.definition.factory.cloner = Some(Cloner::of::<G>());
        self
    }

    /// Lets [`deterministic`](Self::deterministic) and [`survives_saving`](Self::survives_saving)
    /// compare views with `==`, which is far quicker for a large view, and sees what serde hides.
    /// A field that `==` ignores is then not compared. Two views that each hold a NaN are never
    /// `==`, so serde compares those. Default: every view is compared through serde.
    pub fn compares_with_eq(mut self) -> Self
    where
        V: PartialEq,
    {
        self.definition.factory.eq = Some(V::eq);
        self
    }
}
