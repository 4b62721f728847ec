//! Searches a game through [`Game`] alone, by playing each state's script again.

use std::borrow::Cow;
use std::hash::{Hash, Hasher};
use std::sync::{Arc, Mutex};

use super::Rules;
use super::rules::{State, hashed_bytes};
use crate::game::{Game, Input, Start, Step, View};
use crate::play::{AnyGame, Cloner, Factory, Snapshot, lock};

/// How a search plays a game and reads its view.
pub(crate) struct Driver<I, V, S> {
    pub inputs: Arc<[I]>,
    pub state_of: Arc<dyn Fn(&V) -> S + Send + Sync>,
    pub is_won: Arc<dyn Fn(&V) -> bool + Send + Sync>,
    pub frame_seconds: Option<f64>,
}

impl<I, V, S> Clone for Driver<I, V, S> {
    fn clone(&self) -> Self {
        let (state_of, is_won) = (Arc::clone(&self.state_of), Arc::clone(&self.is_won));
        Driver { inputs: Arc::clone(&self.inputs), state_of, is_won, ..*self }
    }
}

impl<I: Input, V: View, S> Driver<I, V, S> {
    pub fn new(
        inputs: impl IntoIterator<Item = I>,
        state_of: impl Fn(&V) -> S + Send + Sync + 'static,
        is_won: impl Fn(&V) -> bool + Send + Sync + 'static,
    ) -> Self {
        Driver {
            inputs: inputs.into_iter().collect(),
            state_of: Arc::new(state_of),
            is_won: Arc::new(is_won),
            frame_seconds: None,
        }
    }

    /// The steps of one move.
    pub fn steps(&self, input: I) -> impl Iterator<Item = Step<I>> {
        std::iter::once(Step::Input(input)).chain(self.frame_seconds.map(Step::Frame))
    }

    /// Makes a move and returns the view after it.
    pub fn play(&self, game: &mut AnyGame<I, V>, input: &I) -> V {
        self.play_unseen(game, input);
        game.view()
    }

    #[inline(always)]
    fn play_unseen(&self, game: &mut AnyGame<I, V>, input: &I) {
        game.input(input);
        if let Some(seconds) = self.frame_seconds {
            game.tick(seconds);
        }
    }
}

/// [`Rules`] for a game that need be neither `Clone` nor `Send`. To try a move, it builds a fresh
/// game and plays the script that leads to the state.
pub struct Replay<'a, I, V, S> {
    pub(crate) factory: Factory<I, V>,
    pub(crate) start: Cow<'a, Start>,
    pub(crate) driver: Driver<I, V, S>,
}

/// A state of a [`Replay`], and the way to it. Only the state is compared.
pub struct Replayed<I, V, S> {
    /// What `state_of` made of the view.
    pub state: S,
    is_won: bool,
    /// Places in the list of inputs.
    script: Box<[u32]>,
    /// The game itself, if it can be cloned, until the state has been expanded.
    game: Mutex<Option<Box<dyn Snapshot<I, V>>>>,
}

impl<I, V, S: Clone> Clone for Replayed<I, V, S> {
    fn clone(&self) -> Self {
        let (state, script) = (self.state.clone(), self.script.clone());
        Replayed { state, script, is_won: self.is_won, game: Mutex::default() }
    }
}

impl<I, V, S: Eq> PartialEq for Replayed<I, V, S> {
    fn eq(&self, other: &Self) -> bool {
        self.state == other.state && self.is_won == other.is_won
    }
}

impl<I, V, S: Eq> Eq for Replayed<I, V, S> {}

impl<I, V, S: Hash> Hash for Replayed<I, V, S> {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.state.hash(hasher);
    }
}

impl<I: Input, V: View, S: State> Replay<'_, I, V, S> {
    /// Rules that try each of `inputs` on games from `build`. `state_of` must give everything that
    /// decides what can happen next, and nothing else.
    pub fn new<G: Game<Input = I, View = V> + 'static>(
        build: impl Fn() -> G + Send + Sync + 'static,
        inputs: impl IntoIterator<Item = I>,
        state_of: impl Fn(&V) -> S + Send + Sync + 'static,
        is_won: impl Fn(&V) -> bool + Send + Sync + 'static,
    ) -> Self {
        let (factory, start) = (Factory::new(move |_| build()), Cow::default());
        Replay { factory, start, driver: Driver::new(inputs, state_of, is_won) }
    }

    /// Clones the game, whose type is `G`, instead of replaying it. Default: it is replayed.
    ///
    /// # Panics
    /// If the game is of another type.
    #[must_use]
    pub fn clones<G: Game<Input = I, View = V> + Clone + Send + 'static>(mut self) -> Self {
        self.factory.cloner = Some(Cloner::of::<G>());
        self.factory.check_cloner().unwrap_or_else(|error| panic!("{error}"));
        self
    }

    /// The state of a fresh game.
    pub fn start(&self) -> Replayed<I, V, S> {
        self.seen(&self.factory.build(&self.start).view())
    }

    fn seen(&self, view: &V) -> Replayed<I, V, S> {
        let (state, is_won) = ((self.driver.state_of)(view), (self.driver.is_won)(view));
        Replayed { state, is_won, script: Box::default(), game: Mutex::default() }
    }

    fn replay(&self, wanted: &Replayed<I, V, S>) -> AnyGame<I, V> {
        let mut game = self.factory.build(&self.start);
        for &input in &wanted.script {
            self.driver.play_unseen(&mut game, &self.driver.inputs[input as usize]);
        }
        assert!(
            self.seen(&game.view()) == *wanted,
            "the game is not deterministic: the same script led to another state"
        );
        game
    }
}

impl<I: Input, V: View, S: State> Rules for Replay<'_, I, V, S> {
    type State = Replayed<I, V, S>;
    type Input = I;

    fn moves(&self, from: &Self::State, mut play: impl FnMut(I, Self::State)) {
        let mut kept = lock(&from.game).take();
        let (cloner, mut unmoved) = (self.factory.cloner.as_deref(), None);
        for (index, input) in (0..).zip(&*self.driver.inputs) {
            let mut game = unmoved.take().unwrap_or_else(|| {
                let is_last = index as usize + 1 == self.driver.inputs.len();
                let own = kept.take_if(|_| is_last).map(|kept| kept.into_game());
                own.or_else(|| Some(kept.as_ref()?.copy())).unwrap_or_else(|| self.replay(from))
            });
            let mut next = self.seen(&self.driver.play(&mut game, input));
            if next == *from {
                unmoved = Some(game);
            } else {
                next.script = [&from.script[..], &[index]].concat().into();
                next.game = Mutex::new(cloner.and_then(|cloner| (cloner.take)(game)));
                play(input.clone(), next);
            }
        }
    }

    fn is_won(&self, state: &Self::State) -> bool {
        state.is_won
    }

    fn heap_bytes(&self, state: &Self::State) -> usize {
        hashed_bytes(&state.state) + size_of_val(&*state.script)
    }
}
