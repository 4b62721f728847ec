//! How long a sweep is, and what it is made of.

use std::ops::Range;

use super::Source;
use crate::shrink::Hint;

/// How a suite's sweep is generated.
pub(crate) struct Settings<I, V> {
    pub runs: usize,
    /// `None` unless the user has set it.
    pub steps_max: Option<usize>,
    pub seed: u64,
    pub levels: usize,
    pub sources: Vec<Source<I, V>>,
    pub frame_seconds: Option<Range<f64>>,
    pub hint: Option<Hint<V>>,
}

impl<I, V> Default for Settings<I, V> {
    fn default() -> Self {
        Settings {
            runs: 2000,
            steps_max: None,
            seed: 0,
            levels: 1,
            sources: Vec::new(),
            frame_seconds: Some(1.0 / 144.0..0.1),
            hint: None,
        }
    }
}

impl<I, V> Settings<I, V> {
    /// The sweep's budget of steps, for each run.
    pub fn mean_steps(&self) -> usize {
        // No longer script would fit in memory, and sums of lengths must not overflow.
        self.steps_max.unwrap_or(200).min(1 << 28)
    }

    /// Why a sweep of `runs` runs with these settings would not show what it claims.
    pub fn fault(&self, runs: usize) -> Option<String> {
        let is_empty =
            |source: &Source<I, V>| matches!(source, Source::List(all) if all.is_empty());
        match &self.frame_seconds {
            _ if runs == 0 || self.mean_steps() == 0 => {
                Some(format!("a sweep of {runs} runs of {} steps tests nothing", self.mean_steps()))
            }
            _ if self.levels == 0 => Some("a sweep of 0 levels tests nothing".to_owned()),
            _ if runs < self.levels => Some(format!(
                "too few runs: a sweep of {levels} levels needs at least {levels} to play them \
                 all, and has {runs}",
                levels = self.levels
            )),
            _ if self.sources.iter().any(is_empty) => Some("a list of inputs is empty".to_owned()),
            Some(range)
                if !(0.0 <= range.start && range.start <= range.end && range.end.is_finite()) =>
            {
                Some(format!("frames cannot last {range:?} seconds"))
            }
            _ => None,
        }
    }
}
