//! The states that a search found.

use super::engine::Store;
use super::{Answer, GaveUp, Limit, Rules};

/// Every state that can be reached in a level.
pub struct Visited<'a, R: Rules> {
    pub(crate) rules: &'a R,
    pub(crate) store: Store<R::State>,
}

impl<R: Rules> Visited<'_, R> {
    /// Whether the level can be won, and how. It is never [`Answer::GaveUp`].
    pub fn answer(&self) -> Answer<R::Input> {
        let states = self.state_count();
        match self.store.wins.first() {
            Some(&win) => Answer::Solved { shortest: self.script_to(win), states },
            None => Answer::Unsolvable { states },
        }
    }

    /// How many states there are, counting the start and those that are won.
    pub fn state_count(&self) -> usize {
        self.store.states.len()
    }

    /// The states, nearest to the start first.
    pub fn states(&self) -> impl Iterator<Item = &R::State> {
        self.store.states.iter()
    }

    /// A shortest script to a state for which `is_wanted` holds, or `None` if there is no such
    /// state. With a broken invariant as the condition, this is its shortest counterexample.
    pub fn way_to(&self, is_wanted: impl FnMut(&R::State) -> bool) -> Option<Vec<R::Input>> {
        self.states().position(is_wanted).map(|id| self.script_to(id as u32))
    }

    pub(crate) fn script_to(&self, id: u32) -> Vec<R::Input> {
        self.script_along(&self.store.parents.route_to(id))
    }

    /// Inputs are not stored: asking the rules again along one route costs far less.
    pub(crate) fn script_along(&self, route: &[u32]) -> Vec<R::Input> {
        let input_between = |&[from, to]: &[u32; 2]| {
            let (from, to) = (self.store.states.get(from), self.store.states.get(to));
            let mut first = None;
            self.rules.moves(from, |input, next| {
                if first.is_none() && next == *to {
                    first = Some(input);
                }
            });
            first.expect("the game is not deterministic: one state gave different moves twice")
        };
        route.array_windows().map(input_between).collect()
    }

    pub(crate) fn gave_up(&self, limit: Limit) -> GaveUp {
        GaveUp { limit, states: self.state_count(), depth: self.store.depth }
    }

    pub(super) fn depth_of(&self, id: u32) -> usize {
        self.store.parents.route_to(id).len() - 1
    }
}
