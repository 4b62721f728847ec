//! The kinds of check. Each implements [`Check`], and has a method in `suite/checks.rs`.

pub(crate) mod control;
mod hangs;
pub(crate) mod level;
pub mod matrix;
pub(crate) mod pair;
pub(crate) mod scenario;
mod subject;
pub(crate) mod sweeping;

use playproof_reports::check::Evidence;
use serde_json::Value;

use crate::game::Script;
use crate::options::Options;
use crate::play::{Factory, Judge};
pub(crate) use subject::{Definition, Subject};

/// One test of a suite. It must get its games from [`Subject::player`]: that is how a negative
/// control runs it on a wrong game.
pub(crate) trait Check<I, V>: Send + Sync {
    fn kind(&self) -> Kind;

    /// `name` is the check's own, without the suite's.
    fn run(&self, name: &str, subject: &Subject<I, V>) -> Finding;

    /// What `--replay` tests a script with for this check, beyond the suite's rules.
    fn judge(&self, _subject: &Subject<I, V>) -> Option<Judge<I, V>> {
        None
    }

    /// A script of this check's, from which sweeps may start.
    fn example(&self, _name: &str, _games: &Factory<I, V>, _: &Options) -> Option<Script<I>> {
        None
    }

    /// For a negative control, the check that must fail.
    fn trips(&self) -> Option<&str> {
        None
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// A rule in the sweep that all rules share, with its label.
    Rule(&'static str),
    /// A pair of games in a sweep of their own, with its label.
    Pair(&'static str),
    Scenario,
    Matrix,
    Level,
    Control,
    /// Stands in for all the checks of a suite that is set up wrongly.
    Suite,
}

impl Kind {
    /// What reports call it.
    pub fn label(self) -> &'static str {
        match self {
            Kind::Rule(label) | Kind::Pair(label) => label,
            Kind::Scenario => "scenario",
            Kind::Matrix => "frame rates",
            Kind::Level => "level",
            Kind::Control => "control",
            Kind::Suite => "suite",
        }
    }

    /// Whether it is a sweep, which has saved replays and finds hangs itself.
    fn sweeps(self) -> bool {
        matches!(self, Kind::Rule(_) | Kind::Pair(_))
    }
}

/// How a check ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Status {
    Held,
    /// The check saw the game do wrong. Only this satisfies a negative control.
    Broke,
    /// The check could not be carried out: the game panicked, a budget ran out, a setting is bad.
    Undecided,
    /// Only the first failure is wanted, and another rule's ended the shared sweep.
    Interrupted,
}

/// What a check found.
#[derive(Clone)]
pub(crate) struct Finding {
    pub status: Status,
    /// One line on what was covered, or the whole failure without the command that reruns it.
    pub message: String,
    pub evidence: Evidence,
    /// A script to film if `evidence` has none, such as a level's solution.
    pub solution: Option<Script<Value>>,
}

impl Finding {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Finding { status, message: message.into(), evidence: Evidence::default(), solution: None }
    }

    pub fn undecided(why: impl Into<String>) -> Self {
        Self::new(Status::Undecided, why)
    }
}
