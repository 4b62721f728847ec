//! What every kind of check has in common.

use std::sync::{Arc, OnceLock};

use playproof_reports::check::Evidence;
use playproof_reports::script::Script;
use serde_json::Value;

use crate::game::Factory;
use crate::options::Options;
use crate::suite::Suite;
use crate::sweep::Sweep;

/// One named test of a suite. It builds games only through its [`Subject`], which is how a
/// negative control can put wrong rules under any check.
pub(crate) trait Check<I, V>: Send + Sync {
    /// The kind of check, for tables.
    fn kind(&self) -> &'static str;

    fn run(&self, subject: &Subject<'_, I, V>) -> Finding;

    /// Whether the check finds hangs itself. The runner watches every other.
    fn watches_itself(&self) -> bool {
        false
    }
}

/// The game under test, and the suite around it.
pub(crate) struct Subject<'a, I, V> {
    pub suite: &'a Suite<I, V>,
    /// The name of the check being run, without the suite's.
    pub check: &'a str,
    pub factory: &'a Factory<I, V>,
    /// The name of the negative control that `factory` belongs to, if it is not the real game.
    pub control: Option<&'a str>,
    pub shared: &'a Shared<I, V>,
}

/// What the checks that one process runs on one game have in common. It owns all that they need,
/// since a thread that hangs in the game can only be left behind.
pub(crate) struct Shared<I, V> {
    pub suite: Arc<Suite<I, V>>,
    pub factory: Arc<Factory<I, V>>,
    pub control: Option<String>,
    pub options: Options,
    /// The names of those checks.
    pub selected: Vec<String>,
    /// One sweep serves them all, so that more rules do not mean more runs.
    pub sweep: OnceLock<Arc<Sweep<I, V>>>,
}

impl<I, V> Shared<I, V> {
    /// For checks of the real game.
    pub fn new(suite: &Arc<Suite<I, V>>, options: Options, selected: Vec<String>) -> Self {
        let (factory, suite) = (Arc::clone(&suite.factory), Arc::clone(suite));
        Shared { suite, factory, control: None, options, selected, sweep: OnceLock::new() }
    }

    /// Runs the suite's `index`th check on games from `factory`.
    pub fn run_check(&self, index: usize, factory: &Factory<I, V>) -> Finding {
        let (name, check) = &self.suite.checks[index];
        let control = self.control.as_deref();
        check.run(&Subject { suite: &self.suite, check: name, factory, control, shared: self })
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
}

/// What a check found.
#[derive(Clone)]
pub(crate) struct Finding {
    pub status: Status,
    /// One line on what was covered, or the whole failure without the command that reruns it.
    pub message: String,
    pub evidence: Evidence,
    /// A shortest solution, if the check searched a level and the suite can draw it.
    pub solution: Option<Script<Value>>,
}

impl Finding {
    pub fn new(status: Status, message: impl Into<String>) -> Self {
        Finding { status, message: message.into(), evidence: Evidence::default(), solution: None }
    }
}
