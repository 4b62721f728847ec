//! Turns a suite into named tests.

use std::collections::BTreeSet;
use std::path::Path;
use std::sync::Arc;

use playproof_reports::check::{CheckResult, Outcome};

use super::stepper;
use crate::check::{Finding, Shared, Status};
use crate::game::{Input, View};
use crate::guard::guarded;
use crate::options::Options;
use crate::suite::Suite;
use crate::{draw, exit};

/// A check or control, ready to run and rid of its game's types.
pub(super) struct Test {
    pub name: String,
    pub kind: &'static str,
    pub trips: Option<String>,
    find: Box<dyn FnOnce() -> Finding + Send>,
}

impl Test {
    /// If the game ends the process there is no returning, so the failure goes to `at_exit`, which
    /// says what to print.
    pub fn run(self, at_exit: impl Fn(CheckResult) -> String + Send + 'static) -> CheckResult {
        let Test { name, kind, trips, find } = self;
        let (own_name, kind) = (name.clone(), kind.to_owned());
        let result = move |Finding { status, message, evidence, .. }| {
            let outcome = if status == Status::Held { Outcome::Passed } else { Outcome::Failed };
            let (name, kind, trips) = (own_name.clone(), kind.clone(), trips.clone());
            CheckResult { name, kind, outcome, message, trips, evidence }
        };
        let failed = result.clone();
        let report = move |why| at_exit(failed(Finding::new(Status::Undecided, why)));
        result(exit::forbidden_in(&name, report, || guarded(find)).unwrap_or_else(|panic| {
            Finding::new(Status::Undecided, format!("{name} panicked: {panic}"))
        }))
    }
}

/// A suite, rid of its game's types.
pub(super) trait AnySuite {
    fn name(&self) -> &str;

    /// All its tests. Only those that `is_selected` by name may be run.
    fn tests(&self, options: &Options, is_selected: &dyn Fn(&str) -> bool) -> Vec<Test>;

    /// Plays a replay file, printing every step.
    fn step_through(&self, file: &Path, options: &Options) -> Result<Outcome, String>;
}

impl<I: Input, V: View> AnySuite for Arc<Suite<I, V>> {
    fn name(&self) -> &str {
        &self.name
    }

    fn tests(&self, options: &Options, is_selected: &dyn Fn(&str) -> bool) -> Vec<Test> {
        let fault = self.fault();
        let names = self.checks.iter().map(|(name, _)| name.clone());
        let selected = names.filter(|name| is_selected(&self.test_name(name))).collect();
        let shared = Arc::new(Shared::new(self, options.clone(), selected));
        let checks = self.checks.iter().enumerate().map(|(index, (name, check))| {
            let shared = Arc::clone(&shared);
            let find = Box::new(move || draw::check(&shared, index));
            Test { name: self.test_name(name), kind: check.kind(), trips: None, find }
        });
        let controls = self.controls.iter().enumerate().map(|(index, control)| {
            let suite = Arc::clone(self);
            Test {
                name: self.test_name(&format!("control::{}", control.name)),
                kind: "control",
                trips: Some(self.test_name(&control.trips)),
                find: Box::new(move || suite.controls[index].run(&suite)),
            }
        });
        let Some(fault) = fault else { return checks.chain(controls).collect() };
        let find = Box::new(|| Finding::new(Status::Undecided, fault));
        // A filter for one of its checks must not find nothing and pass.
        let mut names = checks.chain(controls).map(|test| test.name);
        let own_name = self.test_name("is_valid");
        let wanted = names.find(|name| !is_selected(&own_name) && is_selected(name));
        vec![Test { name: wanted.unwrap_or(own_name), kind: "suite", trips: None, find }]
    }

    fn step_through(&self, file: &Path, options: &Options) -> Result<Outcome, String> {
        self.fault().map_or_else(|| stepper::step_through(self, file, options), Err)
    }
}

impl<I: Input, V: View> Suite<I, V> {
    /// Why this suite's results could not be trusted.
    fn fault(&self) -> Option<String> {
        let (suite, seconds) = (&self.name, self.step_seconds_max);
        if self.checks.is_empty() {
            return Some(format!("the suite {suite} has no checks, so it would test nothing"));
        }
        if seconds.is_nan() || seconds <= 0.0 {
            return Some(format!("the suite {suite} cannot give a step {seconds} seconds"));
        }
        let checks = self.checks.iter().map(|(name, _)| name.clone());
        let controls = self.controls.iter().map(|control| format!("control::{}", control.name));
        let mut seen = BTreeSet::new();
        let repeated = checks.chain(controls).find(|name| !seen.insert(name.clone()))?;
        Some(format!("the suite {suite} has two tests named {repeated}"))
    }
}
