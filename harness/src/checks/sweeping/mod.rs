//! The verdict of a check that sweeps: first its saved replays, then the generated runs.

mod examples;
mod failure;
mod saved;

use std::sync::{Arc, OnceLock};

use playproof_reports::check::Coverage;
use playproof_reports::protocol;

use super::{Check, Finding, Kind, Status, Subject};
use crate::game::{Input, View};
use crate::options::Options;
use crate::play::{Judge, RuleId};
use crate::sweep::{Sweep, Swept};
use failure::Origin;

/// Reads one rule's result from the sweep that all rules share.
pub(crate) struct RuleCheck(pub &'static str, pub RuleId);

impl<I: Input, V: View> Check<I, V> for RuleCheck {
    fn kind(&self) -> Kind {
        Kind::Rule(self.0)
    }

    fn run(&self, name: &str, subject: &Subject<I, V>) -> Finding {
        subject.rule_sweep.verdict(name, subject, Some(self.1))
    }
}

/// A sweep, and its results once a check has asked for them.
pub(super) struct Sweeping<I, V> {
    judge: Arc<Judge<I, V>>,
    /// Made when it is first needed, since that plays the scenarios.
    sweep: OnceLock<Arc<Sweep<I, V>>>,
    /// The failures of the saved replays that belong to no one check.
    replayed: OnceLock<saved::Replayed<I>>,
    swept: OnceLock<Swept<I>>,
    /// The report of the game's panic or hang, which every check repeats.
    crash: OnceLock<Finding>,
}

impl<I: Input, V: View> Sweeping<I, V> {
    pub fn new(judge: Judge<I, V>) -> Self {
        let (sweep, replayed, swept, crash) = Default::default();
        Sweeping { judge: Arc::new(judge), sweep, replayed, swept, crash }
    }

    fn sweep(&self, subject: &Subject<I, V>) -> &Arc<Sweep<I, V>> {
        let Subject { suite, options, .. } = subject;
        self.sweep.get_or_init(|| {
            Arc::new(Sweep {
                judge: Arc::clone(&self.judge),
                settings: Arc::clone(&suite.sweep),
                runs: runs(subject),
                seed: options.seed.unwrap_or(suite.sweep.seed),
                time: options.time,
                examples: examples::gather(subject),
                mode: options.mode,
                has_invariant: suite.rules.iter().any(|rule| rule.is_invariant()),
            })
        })
    }

    /// The result of `check`, which is the suite's `rule` or else a pair of games.
    pub fn verdict(&self, check: &str, subject: &Subject<I, V>, rule: Option<RuleId>) -> Finding {
        let suite = &subject.suite;
        if let Some(fault) = suite.sweep.fault(runs(subject)) {
            return Finding::undecided(fault);
        } else if let Some(found) = self.saved_verdict(check, subject, rule) {
            return found;
        }
        let sweep = self.sweep(subject);
        let swept = self.swept.get_or_init(|| sweep.play());
        let report =
            |(failure, run): &(_, _)| self.report(check, subject, failure, Origin::Run(run));
        if let Some(broken) = swept.broken.iter().find(|(it, _)| it.cause.rule() == rule) {
            return report(broken);
        }
        let sometimes = rule.filter(|&rule| !suite.rules[rule].is_invariant());
        let came_up = sometimes.map(|rule| swept.hits.get(&rule).copied().unwrap_or(0));
        let coverage = Coverage { came_up, ..swept.coverage.clone() };
        let mut found = match (came_up, &swept.crash) {
            // A `sometimes` that came up survives a later crash, if an invariant reports it.
            (Some(hits @ 1..), crash) if crash.is_none() || sweep.has_invariant => {
                Finding::new(Status::Held, format!("came up in {hits} of {} runs", coverage.runs))
            }
            (_, Some(crash)) => return self.crash.get_or_init(|| report(crash)).clone(),
            _ if swept.is_interrupted => {
                return Finding::new(Status::Interrupted, "another rule failed first");
            }
            _ if coverage.steps == 0 => {
                return Finding::undecided("the sweep had no input or frame to play");
            }
            _ if !swept.has_input && !sweep.settings.sources.is_empty() => {
                return Finding::undecided(
                    "the sweep played only frames: no input was ever chosen",
                );
            }
            (Some(_), _) => {
                let advice = "\nif it lies deep in the game, put the progress in the view, or give the sweep a scenario that gets near it or a hint with `.explore(..)`";
                let (seed, advice) = (
                    seed_note(&subject.options),
                    if sweep.settings.hint.is_some() { "" } else { advice },
                );
                let message = format!("{check} never came up in {coverage}{seed}{advice}");
                Finding::new(Status::Broke, message)
            }
            (None, _) if swept.has_input => Finding::new(Status::Held, coverage.to_string()),
            (None, _) => Finding::new(Status::Held, format!("{coverage}, no inputs")),
        };
        found.evidence.coverage = swept.is_whole.then_some(coverage);
        found
    }
}

fn runs<I, V>(Subject { suite, options, .. }: &Subject<I, V>) -> usize {
    let by_steps = options.steps.map(|steps| steps / suite.sweep.mean_steps().max(1));
    by_steps.or(options.runs).unwrap_or(suite.sweep.runs)
}

/// Names the seed, if the command that runs the check again would not set it.
fn seed_note(options: &Options) -> String {
    options.seed.map_or_default(|seed| format!(" with {}={seed}", protocol::SEED))
}
