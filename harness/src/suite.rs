//! The builder that holds a game's checks. Each kind of check adds its methods in its own module.

use std::sync::Arc;

use playproof_reports::script::Start;

use crate::check::Check;
use crate::control::Control;
use crate::draw::Draw;
use crate::exit::Forbidden;
use crate::game::{self, Factory, Game, Input, View};
use crate::rule::Rule;
use crate::sweep;

/// A game and everything that must be true of it. Each check becomes a test named `suite::check`.
///
/// `I` and `V` are the game's [`Game::Input`] and [`Game::View`].
#[must_use = "a suite does nothing until `run` is called"]
pub struct Suite<I, V> {
    pub(crate) name: String,
    pub(crate) factory: Arc<Factory<I, V>>,
    pub(crate) step_seconds_max: f64,
    pub(crate) draw: Option<Draw<V>>,
    pub(crate) rules: Vec<Rule<V>>,
    pub(crate) sweep: sweep::Settings<I, V>,
    pub(crate) checks: Vec<(String, Box<dyn Check<I, V>>)>,
    pub(crate) controls: Vec<Control<I, V>>,
    /// Taken when the suite is run, since a thread that hangs keeps the suite for ever.
    pub(crate) no_exit: Option<Forbidden>,
}

impl<I: Input, V: View> Suite<I, V> {
    /// A suite whose runs each play a fresh game from `build`.
    pub fn new<G>(name: &str, build: impl Fn(&Start) -> G + Send + Sync + 'static) -> Self
    where
        G: Game<Input = I, View = V> + 'static,
    {
        Suite {
            name: name.to_owned(),
            factory: Arc::new(game::factory(build)),
            step_seconds_max: 10.0,
            draw: None,
            rules: Vec::new(),
            sweep: sweep::Settings::default(),
            checks: Vec::new(),
            controls: Vec::new(),
            no_exit: Some(Forbidden::in_suite(name)),
        }
    }

    /// How long, by the wall clock, the game may take over one step before it is taken to hang.
    /// Default: 10 seconds.
    pub fn step_seconds_max(mut self, seconds: f64) -> Self {
        self.step_seconds_max = seconds;
        self
    }

    pub(crate) fn with_check(mut self, name: &str, check: impl Check<I, V> + 'static) -> Self {
        self.checks.push((name.to_owned(), Box::new(check)));
        self
    }

    /// The name of a check's test.
    pub(crate) fn test_name(&self, check: &str) -> String {
        format!("{}::{check}", self.name)
    }
}
