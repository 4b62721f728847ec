//! The passes that swap inputs for others. An input that is in no [`Stock`] stays as it is.

use rustc_hash::FxHashMap;

use super::{Id, Shrinker};
use crate::game::{Input, Step, View};
use crate::play::guarded;

/// Up to this many earlier items of a list are tried in turn. More are bisected.
const ITEMS_TRIED_IN_TURN_MAX: usize = 8;

/// The most swaps that are tried in the hope of a shorter script.
const TRADES_MAX: usize = 64;

/// Inputs that may replace others.
pub(crate) enum Stock<I> {
    /// The simplest first.
    List(Vec<I>),
    /// The first `count` values of a sequence, which `open` starts from its beginning.
    Drawn { open: Box<dyn Fn() -> Box<dyn Draws<I>> + Send>, count: usize },
}

/// The values of a strategy, one after another.
pub(crate) trait Draws<I> {
    fn value(&mut self) -> I;

    /// Offers simpler and simpler forms of the next value, steered by whether each `still_fails`.
    fn simplify_next(&mut self, still_fails: &mut dyn FnMut(I) -> bool);
}

/// The inputs of the stocks, by id.
#[derive(Default)]
pub(super) struct Supply {
    /// For each stock, its items if it is a list.
    lists: Vec<Vec<Id>>,
    /// The first stock that has an input, and its place there.
    places: FxHashMap<Id, (usize, usize)>,
}

impl Supply {
    pub fn new<I: Input, V: View>(shrinker: &mut Shrinker<'_, I, V>) -> Self {
        let mut supply = Supply::default();
        for (index, stock) in shrinker.space.stocks.iter().enumerate() {
            let mut note = |(place, input): (usize, I)| {
                let id = shrinker.id(Step::Input(input));
                supply.places.entry(id).or_insert((index, place));
                id
            };
            supply.lists.push(match stock {
                Stock::List(all) => all.iter().cloned().enumerate().map(note).collect(),
                Stock::Drawn { open, count } => {
                    // This draws further than the run did, where the strategy may yet panic.
                    _ = guarded(|| {
                        let mut draws = open();
                        (0..*count).for_each(|place| _ = note((place, draws.value())));
                    });
                    Vec::new()
                }
            });
        }
        supply
    }
}

impl<I: Input, V: View> Shrinker<'_, I, V> {
    /// Swaps one input for another throughout, where that ends the script sooner: ten small hits
    /// become two large ones.
    pub(super) fn trade_inputs(&mut self, supply: &Supply) {
        let mut present = self.distinct_steps();
        present.retain(|id| supply.places.contains_key(id));
        let listed = supply.lists.iter().flat_map(|list| list.iter().rev());
        let offers = present.iter().chain(listed.filter(|id| !present.contains(id)));
        let trades = offers.flat_map(|&new| present.iter().map(move |&old| (old, new)));
        for (old, new) in trades.filter(|(old, new)| old != new).take(TRADES_MAX) {
            let shorter = self.steps.len().saturating_sub(1);
            self.attempt_within(self.replacing(new, |_, id| id == old), shorter);
        }
    }

    /// Makes inputs simpler: all equal ones together, then one by one.
    pub(super) fn simplify_inputs(&mut self, supply: &Supply) {
        for same in self.distinct_steps() {
            let places: Vec<_> = self.steps.iter().map(|&id| id == same).collect();
            self.simplify(supply, same, |at| places[at]);
        }
        for place in 0..self.steps.len() {
            let Some(&input) = self.steps.get(place) else { break };
            self.simplify(supply, input, |at| at == place);
        }
    }

    fn simplify(&mut self, supply: &Supply, input: Id, is_replaced: impl Fn(usize) -> bool) {
        let swap = |this: &mut Self, new: Id| {
            let steps = this.replacing(new, |at, _| is_replaced(at));
            steps == this.steps || this.attempt(steps)
        };
        let Some(&(stock, place)) = supply.places.get(&input) else { return };
        match &self.space.stocks[stock] {
            Stock::List(_) => {
                let earlier = &supply.lists[stock][..place];
                let (first, rest) = earlier.split_at(place.min(ITEMS_TRIED_IN_TURN_MAX));
                if !first.iter().any(|&new| swap(self, new)) {
                    _ = rest.partition_point(|&new| !swap(self, new));
                }
            }
            Stock::Drawn { open, .. } => {
                // A filtered strategy panics when it cannot find its way back to a legal value.
                _ = guarded(|| {
                    let mut draws = open();
                    (0..place).for_each(|_| _ = draws.value());
                    draws.simplify_next(&mut |simpler| {
                        let simpler = self.id(Step::Input(simpler));
                        swap(self, simpler)
                    });
                });
            }
        }
    }
}
