//! The builder's methods that shape the sweep.

use std::hash::{BuildHasher, Hash};
use std::ops::Range;
use std::sync::Arc;

use proptest::strategy::Strategy;
use rustc_hash::FxBuildHasher;

use super::Suite;
use crate::dice::Dice;
use crate::game::{Input, View};
use crate::sweep::{Settings, Source};

/// How the sweep plays.
impl<I: Input, V: View> Suite<I, V> {
    /// Sweeps with inputs from a list, the simplest first: shrinking prefers the earlier ones.
    /// Several sources of inputs may be added, and each run mixes them in its own way.
    pub fn inputs(self, inputs: impl IntoIterator<Item = I>) -> Self {
        self.with_sweep(|sweep| sweep.sources.push(Source::List(inputs.into_iter().collect())))
    }

    /// Sweeps with inputs chosen from the current view, such as an aimed shot or a legal move.
    /// Return `None` when there is nothing to do.
    pub fn inputs_from_view(
        self,
        choose: impl Fn(&V, &mut Dice) -> Option<I> + Send + Sync + 'static,
    ) -> Self {
        self.with_sweep(|sweep| sweep.sources.push(Source::View(Box::new(choose))))
    }

    /// Sweeps with inputs from any proptest strategy, which also simplifies them in a failure.
    pub fn inputs_from_strategy<S>(self, strategy: impl Fn() -> S + Send + Sync + 'static) -> Self
    where
        S: Strategy<Value = I> + 'static,
    {
        self.with_sweep(|sweep| sweep.sources.push(Source::strategy(strategy)))
    }

    /// The number of runs in the sweep, unless `PLAYPROOF_RUNS` is set. Default: 2,000.
    pub fn runs(self, runs: usize) -> Self {
        self.with_sweep(|sweep| sweep.runs = runs)
    }

    /// The most steps, inputs and frames together, that one run generates. Without a hint, no script
    /// is longer. The sweep plays at most `runs * steps_max` steps, replayed ones included.
    ///
    /// Default: the sweep plays 200 steps for each run, in runs of a few steps to thousands.
    pub fn steps_max(self, steps_max: usize) -> Self {
        self.with_sweep(|sweep| sweep.steps_max = Some(steps_max))
    }

    /// The seed that decides every run, whatever the number of threads, unless `PLAYPROOF_SEED` is
    /// set. Default: 0.
    pub fn seed(self, seed: u64) -> Self {
        self.with_sweep(|sweep| sweep.seed = seed)
    }

    /// Plays the first `count` levels in turn, by [`Start::level`](crate::Start::level). A sweep
    /// with fewer runs than levels fails. Default: 1.
    pub fn sweep_levels(self, count: usize) -> Self {
        self.with_sweep(|sweep| sweep.levels = count)
    }

    /// How long the frames between inputs last, both ends included: give the same time twice for
    /// a fixed step. Default: from 1/144 s to 0.1 s.
    pub fn frame_seconds(self, range: Range<f64>) -> Self {
        self.with_sweep(|sweep| sweep.frame_seconds = Some(range))
    }

    /// Sweeps with inputs alone, for a game in which no time passes.
    pub fn turn_based(self) -> Self {
        self.with_sweep(|sweep| sweep.frame_seconds = None)
    }

    /// Gives the sweep a hint of where the player is, such as the room, the tile and the keys
    /// held. The sweep then prefers to carry on from the hint's rarest values. Default: it works out
    /// from the view which states are new, which is enough for most games.
    ///
    /// A good hint takes some hundreds or thousands of values: round positions, and leave out the
    /// clock.
    pub fn explore<K: Hash>(self, hint: impl Fn(&V) -> K + Send + Sync + 'static) -> Self {
        self.with_sweep(|sweep| {
            sweep.hint = Some(Arc::new(move |view| FxBuildHasher.hash_one(hint(view))))
        })
    }

    fn with_sweep(mut self, change: impl FnOnce(&mut Settings<I, V>)) -> Self {
        change(Arc::get_mut(&mut self.definition.sweep).expect("no sweep has begun"));
        self
    }
}
