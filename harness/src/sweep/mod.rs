//! Sweeps: thousands of generated runs, with every rule tested after every step.

mod inputs;
mod run;
mod shrink;

use std::ops::Range;

use crate::check::{Check, Finding, Status, Subject};
use crate::game::{Input, View};
use crate::rule::{Claim, Rule};
use crate::suite::Suite;
use crate::{mutation, story};
use inputs::Source;
pub(crate) use run::Swept;
use run::{Cause, Event};

/// How a suite's sweep is generated.
pub(crate) struct Settings<I, V> {
    runs: usize,
    steps_max: usize,
    seed: u64,
    sources: Vec<Source<I, V>>,
    frame_seconds: Option<Range<f64>>,
}

impl<I, V> Default for Settings<I, V> {
    fn default() -> Self {
        let frame_seconds = Some(1.0 / 144.0..0.1);
        Settings { runs: 2000, steps_max: 200, seed: 0, sources: Vec::new(), frame_seconds }
    }
}

impl<I, V> Settings<I, V> {
    /// Why a sweep with these settings would show nothing.
    fn fault(&self) -> Option<String> {
        match &self.frame_seconds {
            _ if self.runs == 0 || self.steps_max == 0 => Some(format!(
                "a sweep of {} runs of {} steps tests nothing",
                self.runs, self.steps_max
            )),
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
    /// A rule that must hold in every view of every run.
    pub fn always(self, name: &str, holds: impl Fn(&V) -> bool + Send + Sync + 'static) -> Self {
        self.with_rule(name, "always", Claim::Always(Box::new(holds)))
    }

    /// A rule that must hold between the views before and after every step.
    pub fn each_step(
        self,
        name: &str,
        holds: impl Fn(&V, &V) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.with_rule(name, "each step", Claim::EachStep(Box::new(holds)))
    }

    /// A situation that the sweep must get to at least once. It shows that the other rules were
    /// tested where it matters.
    pub fn sometimes(self, name: &str, holds: impl Fn(&V) -> bool + Send + Sync + 'static) -> Self {
        self.with_rule(name, "sometimes", Claim::Sometimes(Box::new(holds)))
    }

    /// The number of runs in the sweep. Default: 2,000.
    pub fn runs(mut self, runs: usize) -> Self {
        self.sweep.runs = runs;
        self
    }

    /// The most steps, inputs and frames together, in one run. Default: 200.
    pub fn steps_max(mut self, steps_max: usize) -> Self {
        self.sweep.steps_max = steps_max;
        self
    }

    /// The seed that decides every run, whatever the number of threads. Default: 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.sweep.seed = seed;
        self
    }

    /// How long the frames between inputs last. Default: from 1/144 s to 0.1 s.
    pub fn frame_seconds(mut self, range: Range<f64>) -> Self {
        self.sweep.frame_seconds = Some(range);
        self
    }

    /// Sweeps with inputs alone, for a game in which no time passes.
    pub fn turn_based(mut self) -> Self {
        self.sweep.frame_seconds = None;
        self
    }

    fn with_rule(mut self, name: &str, kind: &'static str, claim: Claim<V>) -> Self {
        let check = RuleCheck { kind, index: self.rules.len() };
        self.rules.push(Rule { name: name.to_owned(), claim });
        self.with_check(name, check)
    }
}

/// Reads one rule's result from the sweep that all rules share.
struct RuleCheck {
    kind: &'static str,
    index: usize,
}

impl<I: Input, V: View> Check<I, V> for RuleCheck {
    fn kind(&self) -> &'static str {
        self.kind
    }

    fn run(&self, subject: &Subject<'_, I, V>) -> Finding {
        if let Some(fault) = subject.suite.sweep.fault() {
            return Finding::new(Status::Undecided, fault);
        }
        let swept = subject.shared.sweep.get_or_init(|| run::sweep(subject));
        let rule = &subject.suite.rules[self.index];
        let covered = format!("{} runs, {} steps", swept.runs, swept.steps);
        match &swept.events[self.index] {
            Some(Event { cause: Cause::Rule, run, .. }) if !rule.is_invariant() => {
                Finding::new(Status::Held, format!("first in run {}", run + 1))
            }
            Some(event) => failure(subject, rule, event),
            None if swept.is_cut_short => {
                Finding::new(Status::Undecided, "another check failed first")
            }
            None if swept.steps == 0 => {
                Finding::new(Status::Undecided, "the sweep had no input or frame to play")
            }
            None if rule.is_invariant() => Finding::new(Status::Held, covered),
            None => {
                Finding::new(Status::Broke, format!("{} never came up in {covered}", rule.name))
            }
        }
    }
}

fn failure<I: Input, V: View>(
    subject: &Subject<'_, I, V>,
    rule: &Rule<V>,
    event: &Event<I>,
) -> Finding {
    let place = format!("in run {} of {}", event.run + 1, subject.suite.sweep.runs);
    let shrunk =
        if mutation::is_on() { None } else { shrink::shrink(subject.factory, rule, event) };
    let length = event.script.steps.len();
    let size = match &shrunk {
        Some(shrunk) => format!("shrunk from {length} steps to {}", shrunk.steps.len()),
        None => format!("{length} steps, not shrunk"),
    };
    let (status, headline) = match &event.cause {
        Cause::Rule => (Status::Broke, format!("{} broke {place} ({size})", rule.name)),
        Cause::Panic(panic) => (Status::Undecided, format!("a panic {place} ({size}): {panic}")),
    };
    story::finding(status, &headline, subject.factory, shrunk.as_ref().unwrap_or(&event.script))
}
