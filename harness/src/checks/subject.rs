//! What a check is given: the game to test, and what the user said about it.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde::Deserialize;

use super::sweeping::Sweeping;
use super::{Check, Finding, Kind, Status, hangs};
use crate::game::{Input, Script, View};
use crate::options::Options;
use crate::play::{Factory, Judge, Player, RuleList, Watch};
use crate::shape::json;
use crate::sweep;
use crate::tell::film::{Draw, film};
use crate::tell::story;

/// Everything that a suite's builder was told.
pub(crate) struct Definition<I, V> {
    pub name: String,
    pub factory: Factory<I, V>,
    pub step_seconds_max: f64,
    pub draw: Option<Draw<V>>,
    pub rules: RuleList<V>,
    pub sweep: Arc<sweep::Settings<I, V>>,
    pub checks: Vec<(String, Box<dyn Check<I, V>>)>,
}

impl<I: Input, V: View> Definition<I, V> {
    pub fn test_name(&self, check: &str) -> String {
        format!("{}::{check}", self.name)
    }

    /// The names of the checks whose kind `is_wanted`.
    pub fn names(&self, is_wanted: impl Fn(Kind) -> bool) -> Vec<&str> {
        let wanted = self.checks.iter().filter(|(_, check)| is_wanted(check.kind()));
        wanted.map(|(name, _)| name.as_str()).collect()
    }

    /// Why this suite's results could not be trusted.
    pub fn fault(&self) -> Option<String> {
        let (seconds, mut seen) = (self.step_seconds_max, BTreeSet::new());
        let fault = if self.names(|kind| kind != Kind::Control).is_empty() {
            "has no checks, so it would test nothing".to_owned()
        } else if seconds.is_nan() || seconds <= 0.0 {
            format!("cannot give a step {seconds} seconds")
        } else if let Err(error) = self.factory.check_cloner() {
            format!("cannot clone its game: {error}")
        } else {
            let (repeated, _) = self.checks.iter().find(|(name, _)| !seen.insert(name))?;
            format!("has two tests named {repeated}")
        };
        Some(format!("the suite {} {fault}", self.name))
    }
}

/// One game under test. It owns all that it needs, since a thread that hangs keeps it for ever.
pub(crate) struct Subject<I, V> {
    pub suite: Arc<Definition<I, V>>,
    pub player: Arc<Player<I, V>>,
    /// The name of the negative control that is played, if it is not the real game.
    pub control: Option<String>,
    pub options: Options,
    /// One sweep serves all the rules, so that more rules do not mean more runs.
    pub(super) rule_sweep: Sweeping<I, V>,
}

impl<I: Input, V: View> Subject<I, V> {
    /// For games from `factory`. Only the checks that are `selected` by name may be run.
    pub fn new(
        suite: &Arc<Definition<I, V>>,
        factory: Factory<I, V>,
        options: Options,
        selected: impl Fn(&str) -> bool,
    ) -> Self {
        // While a mutant is judged, `cargo playproof` finds hangs itself.
        let is_on = !options.mode.is_verdict_only;
        let watch = Watch { step_seconds_max: suite.step_seconds_max, is_on };
        let player = Arc::new(Player { factory, watch });
        let rules = suite.rules.iter().filter(|rule| selected(&rule.name)).cloned().collect();
        let rule_sweep = Sweeping::new(Judge::new(&player, rules));
        Subject { suite: Arc::clone(suite), player, control: None, options, rule_sweep }
    }

    /// Runs the suite's `index`th check, and films its failure or else its solution.
    pub fn run(self: &Arc<Self>, index: usize) -> Finding {
        let mut found = match self.suite.checks[index].1.kind() {
            Kind::Control => return self.run_bare(index),
            kind if kind.sweeps() || !self.player.watch.is_on => self.run_bare(index),
            kind => hangs::run_watched(self, index, kind),
        };
        if let Some(draw) = self.draw()
            && let Some(script) = found.evidence.script.as_ref().or(found.solution.as_ref())
            && let Ok(script) = Script::<I>::deserialize(json(script))
        {
            // The last step of an undecided run may be one that never returns.
            let ends_badly = found.status == Status::Undecided && found.evidence.script.is_some();
            let steps = script.steps.len().checked_sub(usize::from(ends_badly));
            found.evidence.film = steps.and_then(|steps| film(&self.player, draw, &script, steps));
            if let Some(film) =
                found.evidence.film.as_ref().filter(|_| found.evidence.script.is_some())
                && let Some(last) = film.frames.last()
            {
                let step = film.steps_skipped + film.frames.len() - 1;
                found.message += &format!("\nafter step {step}:");
                found.message.extend(last.picture.lines().flat_map(|line| ["\n  ", line]));
            }
        }
        found
    }

    pub(super) fn run_bare(&self, index: usize) -> Finding {
        let (name, check) = &self.suite.checks[index];
        check.run(name, self)
    }

    pub(super) fn draw(&self) -> Option<Draw<V>> {
        self.suite.draw.clone().filter(|_| !self.options.mode.is_verdict_only)
    }

    /// A judge of the rules that must hold throughout.
    pub fn invariants(&self) -> Judge<I, V> {
        let rules = self.suite.rules.iter().filter(|rule| rule.is_invariant());
        Judge::new(&self.player, rules.cloned().collect())
    }

    /// A failure that shows `script` below its headline.
    pub(super) fn failure(&self, status: Status, headline: &str, script: &Script<I>) -> Finding {
        let mut found = Finding::new(status, headline);
        if !self.options.mode.is_verdict_only {
            found.message += &story::tell(&self.player, script);
            found.evidence.script = script.to_json().ok();
        }
        found
    }
}
