//! The user's side of exploring: the hint, and cloning.

use std::hash::{BuildHasher, Hash};
use std::sync::Mutex;

use rustc_hash::FxBuildHasher;

use crate::cloning::{self, Kept};
use crate::game::{AnyGame, Game, Input, View};
use crate::suite::Suite;

/// Sums up a view as a hash. Two states that collide are explored as one, which harms no verdict.
pub(super) type Hint<V> = Box<dyn Fn(&V) -> u64 + Send + Sync>;

/// A game as it once was, of which any thread may take a copy.
pub(super) type Snapshot<I, V> = Mutex<Kept<I, V>>;

pub(super) type Cloner<I, V> = fn(&AnyGame<I, V>) -> Option<Kept<I, V>>;

impl<I: Input, V: View> Suite<I, V> {
    /// Gives the sweep a hint of where the player is, such as the room, the tile and the keys
    /// held. Three runs in four then carry on from a state that few runs have seen, which finds
    /// bugs that lie hundreds of steps deep. Default: no hint, and every run starts afresh.
    ///
    /// A good hint takes some hundreds or thousands of values: round positions, and leave out the
    /// clock. The sweep still plays at most `runs * steps_max` steps, and those that it replays to
    /// return to a state count among them.
    pub fn explore<K: Hash>(mut self, hint: impl Fn(&V) -> K + Send + Sync + 'static) -> Self {
        self.sweep.hint = Some(Box::new(move |view| FxBuildHasher.hash_one(hint(view))));
        self
    }

    /// Lets [`explore`](Self::explore) return to a state by cloning the game, whose type is `G`.
    /// Default: it replays the steps that led there.
    pub fn clones<G>(mut self) -> Self
    where
        G: Game<Input = I, View = V> + Clone + Send + 'static,
    {
        self.sweep.cloner = Some(cloning::keep_copy::<G>);
        self
    }
}
