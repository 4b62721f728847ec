//! Where a sweep's inputs come from.

use std::sync::Arc;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::dice::Dice;
use crate::shrink::Draws;

/// The most simplifications of one value that are tried.
const SIMPLIFICATIONS_MAX: usize = 512;

pub(super) type Chooser<I, V> = Box<dyn Fn(&V, &mut Dice) -> Option<I> + Send + Sync>;

/// Starts a run's draws on that run's thread, since a boxed strategy is not `Send`.
pub(crate) struct Opener<I>(Box<dyn Fn(TestRunner) -> Box<dyn Draws<I>> + Send + Sync>);

pub(crate) enum Source<I, V> {
    List(Vec<I>),
    View(Chooser<I, V>),
    Strategy(Arc<Opener<I>>),
}

impl<I, V> Source<I, V> {
    pub fn strategy<S>(strategy: impl Fn() -> S + Send + Sync + 'static) -> Self
    where
        S: Strategy<Value = I> + 'static,
    {
        let open = Opener(Box::new(move |runner| Box::new(Drawing(strategy(), runner))));
        Source::Strategy(Arc::new(open))
    }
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
