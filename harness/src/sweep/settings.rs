//! How long a sweep is, and what it is made of.

use std::ops::Range;

use super::explore::{Cloner, Hint};
use super::inputs::Source;
use super::twin::{Equality, Twin};
use crate::game::{Input, View};
use crate::suite::Suite;

/// How a suite's sweep is generated.
pub(crate) struct Settings<I, V> {
    pub(super) runs: usize,
    pub(super) steps_max: usize,
    pub(super) seed: u64,
    pub(super) levels: usize,
    pub(super) sources: Vec<Source<I, V>>,
    pub(super) frame_seconds: Option<Range<f64>>,
    pub(super) hint: Option<Hint<V>>,
    pub(super) cloner: Option<Cloner<I, V>>,
    pub(super) eq: Equality<V>,
    pub twins: Vec<Twin<I, V>>,
}

impl<I, V> Default for Settings<I, V> {
    fn default() -> Self {
        Settings {
            runs: 2000,
            steps_max: 200,
            seed: 0,
            levels: 1,
            sources: Vec::new(),
            frame_seconds: Some(1.0 / 144.0..0.1),
            hint: None,
            cloner: None,
            eq: None,
            twins: Vec::new(),
        }
    }
}

impl<I, V> Settings<I, V> {
    /// Why a sweep of `runs` runs with these settings would not show what it claims.
    pub(super) fn fault(&self, runs: usize) -> Option<String> {
        let is_empty =
            |source: &Source<I, V>| matches!(source, Source::List(all) if all.is_empty());
        match &self.frame_seconds {
            _ if runs == 0 || self.steps_max == 0 => {
                Some(format!("a sweep of {runs} runs of {} steps tests nothing", self.steps_max))
            }
            _ if self.levels == 0 => Some("a sweep of 0 levels tests nothing".to_owned()),
            _ if runs < self.levels => Some(format!(
                "too few runs: a sweep of {levels} levels needs at least {levels} to play them \
                 all, and has {runs}",
                levels = self.levels
            )),
            _ if self.sources.iter().any(is_empty) => Some("a list of inputs is empty".to_owned()),
            _ if self.cloner.is_some() && self.hint.is_none() => {
                Some("`.clones()` does nothing without a hint from `.explore(..)`".to_owned())
            }
            Some(range)
                if !(0.0 <= range.start && range.start <= range.end && range.end.is_finite()) =>
            {
                Some(format!("frames cannot last {range:?} seconds"))
            }
            _ => None,
        }
    }
}

impl<I: Input, V: View> Suite<I, V> {
    /// The number of runs in the sweep, unless `PLAYPROOF_RUNS` is set. Default: 2,000.
    pub fn runs(mut self, runs: usize) -> Self {
        self.sweep.runs = runs;
        self
    }

    /// The most steps, inputs and frames together, that one run generates. Default: 200.
    pub fn steps_max(mut self, steps_max: usize) -> Self {
        self.sweep.steps_max = steps_max;
        self
    }

    /// The seed that decides every run, whatever the number of threads, unless `PLAYPROOF_SEED` is
    /// set. Default: 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.sweep.seed = seed;
        self
    }

    /// Plays the first `count` levels in turn, by [`Start::level`](crate::Start::level). A sweep
    /// with fewer runs than levels fails. Default: 1.
    pub fn sweep_levels(mut self, count: usize) -> Self {
        self.sweep.levels = count;
        self
    }

    /// How long the frames between inputs last, both ends included: give the same time twice for
    /// a fixed step. Default: from 1/144 s to 0.1 s.
    pub fn frame_seconds(mut self, range: Range<f64>) -> Self {
        self.sweep.frame_seconds = Some(range);
        self
    }

    /// Sweeps with inputs alone, for a game in which no time passes.
    pub fn turn_based(mut self) -> Self {
        self.sweep.frame_seconds = None;
        self
    }
}
