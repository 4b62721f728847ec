//! Where a sweep's inputs come from.

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{Config, RngAlgorithm, TestRng, TestRunner};

use crate::dice::Dice;
use crate::game::{Input, View};
use crate::suite::Suite;

/// Draws the inputs of one run. `None` means that nothing can be done now.
pub(super) type Drawer<I, V> = Box<dyn FnMut(&V, &mut Dice) -> Option<I>>;

/// Makes a drawer for each run, on that run's thread: a boxed strategy is not `Send`.
pub(super) type Source<I, V> = Box<dyn Fn(&mut Dice) -> Drawer<I, V> + Send + Sync>;

impl<I: Input, V: View> Suite<I, V> {
    /// Sweeps with inputs from a list. Several sources of inputs may be added; a run mixes them.
    pub fn inputs(self, inputs: impl IntoIterator<Item = I>) -> Self {
        let inputs: Vec<I> = inputs.into_iter().collect();
        self.inputs_from_view(move |_, dice| dice.pick(&inputs).cloned())
    }

    /// Sweeps with inputs chosen from the current view, such as an aimed shot or a legal move.
    /// Return `None` when there is nothing to do.
    pub fn inputs_from_view(
        mut self,
        choose: impl Fn(&V, &mut Dice) -> Option<I> + Send + Sync + 'static,
    ) -> Self {
        let choose = std::sync::Arc::new(choose);
        self.sweep.sources.push(Box::new(move |_| {
            let choose = choose.clone();
            Box::new(move |view, dice| choose(view, dice))
        }));
        self
    }

    /// Sweeps with inputs from any proptest strategy.
    pub fn inputs_from_strategy<S>(
        mut self,
        strategy: impl Fn() -> S + Send + Sync + 'static,
    ) -> Self
    where
        S: Strategy<Value = I> + 'static,
    {
        self.sweep.sources.push(Box::new(move |dice| {
            let seed = [dice.bits().to_le_bytes(), dice.bits().to_le_bytes()].concat();
            let random = TestRng::from_seed(RngAlgorithm::XorShift, &seed);
            let config = Config { failure_persistence: None, ..Config::default() };
            let (strategy, mut runner) = (strategy(), TestRunner::new_with_rng(config, random));
            Box::new(move |_, _| match strategy.new_tree(&mut runner) {
                Ok(tree) => Some(tree.current()),
                Err(reason) => panic!("the strategy gave no input: {reason}"),
            })
        }));
        self
    }
}
