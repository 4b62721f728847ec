//! The trait that connects a turn-based game to the search.

use std::hash::{Hash, Hasher};

/// A turn-based game as a search sees it: states, and the moves between them.
///
/// Implement it by calling the game's own rules. The same state must always give the same moves.
pub trait Rules: Sync {
    /// Everything that decides what can happen next, and nothing else: no move counter, no undo
    /// history. A cloned game will do. A small `Copy` type is the fastest.
    type State: State;
    /// Something that the player does.
    type Input;

    /// Calls `play` with each move from `state` and the state that it leads to. Among equally
    /// short scripts, the search returns the one that comes first in this order.
    fn moves(&self, state: &Self::State, play: impl FnMut(Self::Input, Self::State));

    /// Whether the level is won. A won state is counted and not expanded. Default: never, for a
    /// search that only lists states.
    fn is_won(&self, _state: &Self::State) -> bool {
        false
    }

    /// Whether the move from `was` to `now` makes winning impossible, so that
    /// [`solve`](super::Search::solve) need not follow it. The search takes this on trust, and
    /// ignores it whenever it counts states. Default: never.
    fn is_hopeless(&self, _was: &Self::State, _now: &Self::State) -> bool {
        false
    }

    /// The bytes that `state` owns on the heap, for the limit on memory. Default: as many as it
    /// hashes, unless its type owns nothing.
    fn heap_bytes(&self, state: &Self::State) -> usize {
        hashed_bytes(state)
    }
}

/// The bounds of [`Rules::State`], under one name.
pub trait State: Clone + Eq + Hash + Send + Sync {}
impl<S: Clone + Eq + Hash + Send + Sync> State for S {}

/// An estimate of what `value` owns on the heap.
pub(super) fn hashed_bytes<T: Hash>(value: &T) -> usize {
    struct Counter(usize);

    impl Hasher for Counter {
        fn write(&mut self, bytes: &[u8]) {
            self.0 += bytes.len();
        }

        fn finish(&self) -> u64 {
            self.0 as u64
        }
    }

    let mut counter = Counter(0);
    if std::mem::needs_drop::<T>() {
        value.hash(&mut counter);
    }
    counter.0
}
