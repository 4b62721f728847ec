//! Clones a game whose type has been erased, for sweeps that explore and for the level search.

use std::any::Any;

use crate::game::{AnyGame, Game};
use crate::watch::Watched;

/// A game that can be cloned, and sent to the thread that goes on from it.
pub(crate) type Kept<I, V> = Box<dyn Cloneable<I, V>>;

pub(crate) trait Cloneable<I, V>: Send {
    fn copy(&self) -> AnyGame<I, V>;
    fn into_game(self: Box<Self>) -> AnyGame<I, V>;
}

impl<G: Game + Clone + Send + 'static> Cloneable<G::Input, G::View> for Watched<G> {
    fn copy(&self) -> AnyGame<G::Input, G::View> {
        Box::new(self.clone()).into_game()
    }

    fn into_game(mut self: Box<Self>) -> AnyGame<G::Input, G::View> {
        self.move_here();
        self
    }
}

/// Keeps a game if it is a `G`. A control or a pair of twins may not be, and is then replayed.
pub(crate) fn keep<G: Game + Clone + Send + 'static>(
    game: AnyGame<G::Input, G::View>,
) -> Option<Kept<G::Input, G::View>> {
    Some((game as Box<dyn Any>).downcast::<Watched<G>>().ok()?)
}

/// Like [`keep`], for a game that is still being played.
pub(crate) fn keep_copy<G: Game + Clone + Send + 'static>(
    game: &AnyGame<G::Input, G::View>,
) -> Option<Kept<G::Input, G::View>> {
    let game: &dyn Any = &**game;
    Some(Box::new(game.downcast_ref::<Watched<G>>()?.clone()))
}
