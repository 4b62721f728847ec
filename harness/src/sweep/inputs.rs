//! Where a sweep's inputs come from.

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::dice::Dice;
use crate::game::{Input, View};
use crate::suite::Suite;

/// The most simplifications of one value that are tried.
const SIMPLIFICATIONS_MAX: usize = 512;

pub(super) type Chooser<I, V> = Box<dyn Fn(&V, &mut Dice) -> Option<I> + Send + Sync>;

/// Starts a run's draws on that run's thread, since a boxed strategy is not `Send`.
pub(super) struct Opener<I>(Box<dyn Fn(TestRunner) -> Box<dyn Draws<I>> + Send + Sync>);

pub(super) enum Source<I, V> {
    List(Vec<I>),
    View(Chooser<I, V>),
    Strategy(Opener<I>),
}

impl<I> Opener<I> {
    /// What the strategy draws in `run`, as the sweep's `index`th source. The shrinker draws the
    /// same again to simplify a value, so that no run has to keep its trees.
    pub fn draws(&self, seed: u64, run: usize, index: usize) -> Box<dyn Draws<I>> {
        let mut dice = Dice::stream(Dice::stream(!seed, run as u64).bits(), index as u64);
        let seed = [dice.bits().to_le_bytes(), dice.bits().to_le_bytes()].concat();
        let config = Config { failure_persistence: None, ..Config::default() };
        let random = TestRng::from_seed(RngAlgorithm::XorShift, &seed);
        self.0(TestRunner::new_with_rng(config, random))
    }
}

/// The values of a strategy, one after another.
pub(super) trait Draws<I> {
    fn value(&mut self) -> I;

    /// Offers simpler and simpler forms of the next value, steered by whether each `still_fails`.
    fn simplify_next(&mut self, still_fails: &mut dyn FnMut(I) -> bool);
}

struct Drawing<S>(S, TestRunner);

impl<S: Strategy> Drawing<S> {
    #[inline(always)]
    fn next(&mut self) -> S::Tree {
        match self.0.new_tree(&mut self.1) {
            Ok(tree) => tree,
            Err(reason) => panic!("the strategy gave no input: {reason}"),
        }
    }
}

impl<S: Strategy + 'static> Draws<S::Value> for Drawing<S> {
    fn value(&mut self) -> S::Value {
        self.next().current()
    }

    fn simplify_next(&mut self, still_fails: &mut dyn FnMut(S::Value) -> bool) {
        let (mut tree, mut has_failed) = (self.next(), true);
        for _ in 0..SIMPLIFICATIONS_MAX {
            let has_moved = if has_failed { tree.simplify() } else { tree.complicate() };
            if !has_moved {
                return;
            }
            has_failed = still_fails(tree.current());
        }
    }
}

impl<I: Input, V: View> Suite<I, V> {
    /// Sweeps with inputs from a list, the simplest first: shrinking prefers the earlier ones.
    /// Several sources of inputs may be added, and each run mixes them in its own way.
    pub fn inputs(mut self, inputs: impl IntoIterator<Item = I>) -> Self {
        self.sweep.sources.push(Source::List(inputs.into_iter().collect()));
        self
    }

    /// Sweeps with inputs chosen from the current view, such as an aimed shot or a legal move.
    /// Return `None` when there is nothing to do.
    pub fn inputs_from_view(
        mut self,
        choose: impl Fn(&V, &mut Dice) -> Option<I> + Send + Sync + 'static,
    ) -> Self {
        self.sweep.sources.push(Source::View(Box::new(choose)));
        self
    }

    /// Sweeps with inputs from any proptest strategy, which also simplifies them in a failure.
    pub fn inputs_from_strategy<S>(
        mut self,
        strategy: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self
    where
        S: Strategy<Value = I> + 'static,
    {
        let open = Opener(Box::new(move |runner| Box::new(Drawing(strategy(), runner))));
        self.sweep.sources.push(Source::Strategy(open));
        self
    }
}
