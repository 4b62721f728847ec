//! Builds and clones games whose type is erased, so that a control can run under any check.

use std::any::{Any, TypeId, type_name};
use std::sync::Arc;

use super::Cause;
use super::heartbeat::Watched;
use crate::game::{Game, Input, Start, Step, View};

pub(crate) type AnyGame<I, V> = Box<dyn Erased<Input = I, View = V>>;

pub(crate) trait Erased: Game + Any {
    /// A step and the view after it, in one dynamic call.
    fn play(&mut self, step: &Step<Self::Input>) -> Self::View {
        step_and_view(self, step)
    }

    /// Many steps in one dynamic call. It adds the view after each to `views`, up to a failure.
    fn play_all(&mut self, steps: &[Step<Self::Input>], views: &mut Vec<Self::View>) {
        for step in steps {
            let view = self.play(step);
            let Ok(()) = self.verify() else { return };
            views.push(view);
        }
    }

    /// Plays steps that have been tested before. Each view is still taken, since a game may count on it.
    fn replay(&mut self, mut steps: &[Step<Self::Input>]) {
        while let [step, rest @ ..] = steps {
            self.play(step);
            steps = rest;
        }
    }

    /// Fails if this is a pair of games whose views have differed.
    fn verify(&self) -> Result<(), Cause> {
        Ok(())
    }
}

#[inline(always)]
pub(super) fn step_and_view<G: Game + ?Sized>(game: &mut G, step: &Step<G::Input>) -> G::View {
    match step {
        Step::Input(input) => game.input(input),
        Step::Frame(seconds) => game.tick(*seconds),
    }
    game.view()
}

type Build<I, V> = dyn Fn(&Start) -> AnyGame<I, V> + Send + Sync;

pub(crate) struct Factory<I, V> {
    build: Arc<Build<I, V>>,
    /// The type of the user's real game, and its name.
    game: (TypeId, &'static str),
    pub cloner: Option<Arc<Cloner<I, V>>>,
    /// The view's `==`, if pairs of games are to be compared with it.
    pub eq: Option<fn(&V, &V) -> bool>,
}

impl<I, V> Clone for Factory<I, V> {
    fn clone(&self) -> Self {
        Factory { build: Arc::clone(&self.build), cloner: self.cloner.clone(), ..*self }
    }
}

impl<I: Input, V: View> Factory<I, V> {
    pub fn new<G: Game<Input = I, View = V> + 'static>(
        build: impl Fn(&Start) -> G + Send + Sync + 'static,
    ) -> Self {
        let build: Arc<Build<I, V>> =
            Arc::new(move |start| Box::new(Watched::build(|| build(start))));
        Factory { build, game: (TypeId::of::<G>(), type_name::<G>()), cloner: None, eq: None }
    }

    pub fn build(&self, start: &Start) -> AnyGame<I, V> {
        (self.build)(start)
    }

    /// A factory of stand-ins for the real game, such as a control or a pair. They are cloned only
    /// if they have the real game's type.
    pub fn replaced(
        &self,
        build: impl Fn(&Start) -> AnyGame<I, V> + Send + Sync + 'static,
    ) -> Self {
        Factory { build: Arc::new(build), ..self.clone() }
    }

    /// Fails if the cloner is for another type than the real game's.
    pub fn check_cloner(&self) -> Result<(), String> {
        match self.cloner.as_deref() {
            Some(Cloner { game: (id, name), .. }) if *id != self.game.0 => {
                Err(format!("`.clones()` names `{name}`, but the game is a `{}`", self.game.1))
            }
            _ => Ok(()),
        }
    }
}

/// Makes snapshots of games of one type, and gives `None` for any other.
pub(crate) struct Cloner<I, V> {
    game: (TypeId, &'static str),
    /// Clones a game that is still in use.
    pub copy: fn(&AnyGame<I, V>) -> MaybeSnapshot<I, V>,
    /// Takes over a game that is no longer in use, without cloning it.
    pub take: fn(AnyGame<I, V>) -> MaybeSnapshot<I, V>,
}

impl<I: Input, V: View> Cloner<I, V> {
    pub fn of<G: Game<Input = I, View = V> + Clone + Send + 'static>() -> Arc<Self> {
        Arc::new(Cloner {
            game: (TypeId::of::<G>(), type_name::<G>()),
            copy: |game| Some(Box::new(<dyn Any>::downcast_ref::<Watched<G>>(&**game)?.clone())),
            take: |game| Some((game as Box<dyn Any>).downcast::<Watched<G>>().ok()?),
        })
    }
}

type MaybeSnapshot<I, V> = Option<Box<dyn Snapshot<I, V>>>;

/// A stored game, from which any thread can continue.
pub(crate) trait Snapshot<I, V>: Send {
    fn copy(&self) -> AnyGame<I, V>;
    fn into_game(self: Box<Self>) -> AnyGame<I, V>;
}

impl<G: Game + Clone + Send + 'static> Snapshot<G::Input, G::View> for Watched<G> {
    fn copy(&self) -> AnyGame<G::Input, G::View> {
        Box::new(self.clone()).into_game()
    }

    fn into_game(mut self: Box<Self>) -> AnyGame<G::Input, G::View> {
        self.move_here();
        self
    }
}
