//! Turns a suite into named tests.

use std::path::Path;
use std::sync::Arc;

use playproof_reports::check::{CheckResult, Outcome};

use super::stepper;
use crate::checks::{Definition, Finding, Kind, Status, Subject};
use crate::game::{Input, View};
use crate::options::Options;
use crate::play::{exit, guarded};

/// A check that is ready to run, with its game's types erased.
pub(super) struct Test {
    pub name: String,
    pub kind: Kind,
    trips: Option<String>,
    find: Box<dyn FnOnce() -> Finding + Send>,
}

impl Test {
    /// If the game ends the process this cannot return, so the failure goes to `at_exit`, which
    /// says what to print.
    pub fn run(
        self,
        at_exit: impl Fn(CheckResult) -> String + Send + 'static,
    ) -> (Status, CheckResult) {
        let Test { name, kind, trips, find } = self;
        let own_name = name.clone();
        let result = move |Finding { status, message, evidence, .. }| {
            let outcome = if status == Status::Held { Outcome::Passed } else { Outcome::Failed };
            let (name, kind, trips) = (own_name.clone(), kind.label().to_owned(), trips.clone());
            CheckResult { name, kind, outcome, message, trips, evidence }
        };
        let failed = result.clone();
        let report = move |why| at_exit(failed(Finding::undecided(why)));
        let found = exit::forbidden_in(&name, report, || guarded(find))
            .unwrap_or_else(|panic| Finding::undecided(format!("{name} panicked: {panic}")));
        (found.status, result(found))
    }
}

/// A suite with its game's types erased.
pub(super) trait AnySuite {
    fn name(&self) -> &str;

    /// All its tests. Only those that `is_selected` by name may be run.
    fn tests(&self, options: &Options, is_selected: &dyn Fn(&str) -> bool) -> Vec<Test>;

    /// Plays a replay file, printing every step.
    fn step_through(&self, file: &Path, options: &Options) -> Result<Outcome, String>;
}

impl<I: Input, V: View> AnySuite for Arc<Definition<I, V>> {
    fn name(&self) -> &str {
        &self.name
    }

    fn tests(&self, options: &Options, is_selected: &dyn Fn(&str) -> bool) -> Vec<Test> {
        let selected = |check: &str| is_selected(&self.test_name(check));
        if let Some(fault) = self.fault() {
            // A filter for one of its checks must not find nothing and pass.
            let mut names = ["is_valid"].into_iter().chain(self.names(|_| true));
            let name = self.test_name(names.find(|name| selected(name)).unwrap_or("is_valid"));
            let find = Box::new(|| Finding::undecided(fault));
            return vec![Test { name, kind: Kind::Suite, trips: None, find }];
        }
        let subject = Arc::new(Subject::new(self, self.factory.clone(), options.clone(), selected));
        let tests = self.checks.iter().enumerate().map(|(index, (name, check))| {
            let (subject, trips) =
                (Arc::clone(&subject), check.trips().map(|it| self.test_name(it)));
            let find = Box::new(move || subject.run(index));
            Test { name: self.test_name(name), kind: check.kind(), trips, find }
        });
        tests.collect()
    }

    fn step_through(&self, file: &Path, options: &Options) -> Result<Outcome, String> {
        let subject = Subject::new(self, self.factory.clone(), options.clone(), |_| false);
        self.fault().map_or_else(|| stepper::step_through(&subject, file), Err)
    }
}
