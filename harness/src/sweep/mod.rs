//! Sweeps: thousands of generated runs, with every rule tested after every step.

mod examples;
mod generator;
mod guide;
mod habits;
mod inputs;
mod planner;
mod run;
mod schedule;
mod settings;

use std::sync::Arc;
use std::time::Duration;

use playproof_reports::check::Coverage;
use rustc_hash::FxHashMap;

use crate::game::{Input, View};
use crate::options::Mode;
use crate::play::{Failure, Judge, RuleId};
use crate::shrink::{Space, Stock};
pub(crate) use examples::Example;
pub(crate) use inputs::Source;
pub(crate) use settings::Settings;

/// The most steps that shrinking one failure plays: as many as 25 default sweeps.
const SHRINK_STEPS_MAX: usize = 10_000_000;

pub(crate) struct Sweep<I, V> {
    /// The game and the rules to test. A pair of games has no rules.
    pub judge: Arc<Judge<I, V>>,
    pub settings: Arc<Settings<I, V>>,
    /// These two replace those of the settings, since the environment may override them.
    pub runs: usize,
    pub seed: u64,
    /// It goes on past its runs until it has taken this long.
    pub time: Option<Duration>,
    /// Scripts of the user's, to start from and to mix into runs.
    pub examples: Vec<Example<I>>,
    pub mode: Mode,
    /// Whether the suite has a rule that keeps a sweep going to its end.
    pub has_invariant: bool,
}

/// The result of a sweep.
pub(crate) struct Swept<I> {
    /// The first failure of each rule that failed.
    pub broken: Vec<(Failure<I>, Lineage)>,
    /// The panic, hang or difference within a pair that ended the sweep.
    pub crash: Option<(Failure<I>, Lineage)>,
    /// The number of runs in which each `sometimes` came up.
    pub hits: FxHashMap<RuleId, usize>,
    pub coverage: Coverage,
    pub has_input: bool,
    /// Whether a rule's failure ended the sweep, because only the first failure is wanted.
    pub is_interrupted: bool,
    /// Whether it ran to its end.
    pub is_whole: bool,
}

/// The runs that generated a script.
pub(crate) struct Lineage {
    pub run: usize,
    /// It and those that it carried on from, each with how many of its steps are in the script.
    parts: Vec<(usize, usize)>,
}

impl<I: Input, V: View> Sweep<I, V> {
    pub fn is_pair(&self) -> bool {
        self.judge.rules.is_empty()
    }

    /// Only what this sweep could have played, since a failure on anything else might be no bug.
    pub fn shrink_space(&self, lineage: &Lineage) -> Space<I, V> {
        let (settings, seed, mut stocks) = (&self.settings, self.seed, Vec::new());
        for (index, source) in settings.sources.iter().enumerate() {
            match source {
                Source::List(all) => stocks.push(Stock::List(all.clone())),
                Source::Strategy(strategy) => {
                    stocks.extend(lineage.parts.iter().map(|&(run, count)| {
                        let strategy = Arc::clone(strategy);
                        let open = Box::new(move || strategy.draws(seed, run, index));
                        Stock::Drawn { open, count }
                    }));
                }
                Source::View(_) => {}
            }
        }
        Space {
            frame_seconds: settings.frame_seconds.clone(),
            stocks,
            may_reset_start: true,
            hint: settings.hint.clone(),
            steps_max: SHRINK_STEPS_MAX,
        }
    }
}
