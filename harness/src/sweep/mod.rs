//! Sweeps: thousands of generated runs, with every rule tested after every step.

mod archive;
mod explore;
mod failure;
mod habits;
mod inputs;
mod judge;
mod player;
mod run;
mod saved;
mod schedule;
mod settings;
mod shrink;
mod twin;

use std::sync::{Arc, OnceLock};

use playproof_reports::check::Coverage;

use crate::check::{Check, Finding, Shared, Status, Subject};
use crate::game::{Factory, Input, View};
use crate::options::Options;
use crate::rule::{Claim, Condition, Rule, Transition};
use crate::suite::Suite;
pub(crate) use judge::{Cause, judge, judge_to_the_end};
use saved::Replayed;
use schedule::Swept;
pub(crate) use settings::Settings;

/// What a rule says when one failure is all that is wanted, and another rule's ended the sweep.
pub(crate) const STOPPED_BY_ANOTHER: &str = "another rule failed first";

const ALWAYS: &str = "always";
const EACH_STEP: &str = "each step";
const SOMETIMES: &str = "sometimes";

/// The kinds of check that share one sweep.
pub(crate) const RULE_KINDS: [&str; 3] = [ALWAYS, EACH_STEP, SOMETIMES];

impl<I: Input, V: View> Suite<I, V> {
    /// A rule that must hold in every view of every run.
    pub fn always(self, name: &str, holds: impl Fn(&V) -> bool + Send + Sync + 'static) -> Self {
        self.with_rule(name, ALWAYS, Claim::Always(Condition::new(holds)))
    }

    /// A rule that must hold between the views before and after every step.
    pub fn each_step(
        self,
        name: &str,
        holds: impl Fn(&V, &V) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.with_rule(name, EACH_STEP, Claim::EachStep(Transition::new(holds)))
    }

    /// A situation that the sweep must get to at least once. It shows that the other rules were
    /// tested where it matters.
    pub fn sometimes(self, name: &str, holds: impl Fn(&V) -> bool + Send + Sync + 'static) -> Self {
        self.with_rule(name, SOMETIMES, Claim::Sometimes(Condition::new(holds)))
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
        let shared = subject.shared;
        let sweep = shared.sweep.get_or_init(|| Arc::new(Sweep::of_rules(shared)));
        sweep.verdict(subject.check, Some(self.index))
    }

    fn watches_itself(&self) -> bool {
        true
    }
}

/// One sweep of one game, played when a check first asks for it.
pub(crate) struct Sweep<I, V> {
    suite: Arc<Suite<I, V>>,
    /// Builds what is played: the game, or the game beside a twin.
    factory: Arc<Factory<I, V>>,
    /// Builds the game alone, to tell its story.
    plain_factory: Arc<Factory<I, V>>,
    /// The rules that it tests, by their place in the suite. None, if it plays a twin.
    rules: Vec<usize>,
    /// How often a script is played before it counts as passing.
    attempts: usize,
    options: Options,
    runs: usize,
    seed: u64,
    /// What became of the saved replays that belong to no one check.
    replayed: OnceLock<Result<Vec<Replayed<I>>, String>>,
    swept: OnceLock<Swept<I>>,
    /// The report of the game's panic or hang, which every check repeats.
    crash: OnceLock<Finding>,
}

impl<I: Input, V: View> Sweep<I, V> {
    fn of_rules(shared: &Shared<I, V>) -> Self {
        let (suite, options) = (&shared.suite, &shared.options);
        let is_selected = |&index: &usize| shared.selected.contains(&suite.rules[index].name);
        Sweep {
            suite: Arc::clone(suite),
            factory: Arc::clone(&shared.factory),
            plain_factory: Arc::clone(&shared.factory),
            rules: (0..suite.rules.len()).filter(is_selected).collect(),
            attempts: 1,
            options: options.clone(),
            runs: options.runs.unwrap_or(suite.sweep.runs),
            seed: options.seed.unwrap_or(suite.sweep.seed),
            replayed: OnceLock::new(),
            swept: OnceLock::new(),
            crash: OnceLock::new(),
        }
    }

    fn plays_twin(&self) -> bool {
        self.rules.is_empty()
    }

    /// The result of `check`, which is the suite's `rule` or else this sweep's twin.
    fn verdict(self: &Arc<Self>, check: &str, rule: Option<usize>) -> Finding {
        if let Some(fault) = self.suite.sweep.fault(self.runs) {
            return Finding::new(Status::Undecided, fault);
        }
        if let Some(found) = saved::verdict(self, check, rule) {
            return found;
        }
        let swept = self.swept.get_or_init(|| schedule::sweep(self));
        if let Some(broken) = rule.and_then(|rule| swept.broken[rule].as_ref()) {
            return failure::report(self, check, rule, broken);
        }
        let sometimes = rule.filter(|&rule| !self.suite.rules[rule].is_invariant());
        let coverage =
            Coverage { came_up: sometimes.map(|rule| swept.hits[rule]), ..swept.coverage };
        let undecided = |why: &str| Finding::new(Status::Undecided, why);
        let mut found = match (coverage.came_up, &swept.crash) {
            (Some(hits @ 1..), crash) if crash.is_none() || self.suite.has_invariant() => {
                Finding::new(Status::Held, format!("came up in {hits} of {} runs", coverage.runs))
            }
            (_, Some(crash)) => {
                return self
                    .crash
                    .get_or_init(|| failure::report(self, check, None, crash))
                    .clone();
            }
            _ if swept.is_stopped => return undecided(STOPPED_BY_ANOTHER),
            _ if coverage.steps == 0 => {
                return undecided("the sweep had no input or frame to play");
            }
            _ if !swept.has_input && !self.suite.sweep.sources.is_empty() => {
                return undecided("the sweep played only frames: no input was ever chosen");
            }
            (Some(_), _) => Finding::new(Status::Broke, self.never_came_up(check, coverage)),
            (None, _) if swept.has_input => Finding::new(Status::Held, coverage.to_string()),
            (None, _) => Finding::new(Status::Held, format!("{coverage}, no inputs")),
        };
        found.evidence.coverage = swept.is_whole.then_some(coverage);
        found
    }

    fn never_came_up(&self, check: &str, coverage: Coverage) -> String {
        let advice = match self.suite.sweep.hint {
            Some(_) => "",
            None => "\nif it lies deep in the game, give the sweep a hint with `.explore(..)`",
        };
        format!("{check} never came up in {coverage}{}{advice}", self.seed_note())
    }

    /// Names the seed, if the command that runs the check again would not set it.
    fn seed_note(&self) -> String {
        let variable = playproof_reports::protocol::SEED;
        self.options.seed.map_or_default(|seed| format!(" with {variable}={seed}"))
    }
}

impl<I, V> Suite<I, V> {
    /// Whether some rule watches the whole sweep, and so reports a panic that comes after a
    /// `sometimes` was met.
    fn has_invariant(&self) -> bool {
        self.rules.iter().any(Rule::is_invariant)
    }
}
