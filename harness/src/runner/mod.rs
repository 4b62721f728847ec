//! Runs suites as libtest tests, and hands their results to the subcommand.

mod command;
mod reporter;
mod slow;
mod stepper;
mod tests_of;

use std::io::{self, Write};
use std::panic::Location;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::{env, thread};

use libtest_mimic::{FormatSetting, Trial};
use playproof_reports::check::{CheckResult, Outcome};

use crate::checks::Kind;
use crate::game::{Input, View};
use crate::options::Options;
use crate::play::exit::{self, Forbidden, TESTS_FAILED};
use crate::suite::Suite;
use command::Request;
use reporter::Reporter;
use tests_of::AnySuite;

/// How many checks run at once unless `--test-threads` is given. Each has a pool of every core.
const CHECKS_AT_ONCE_MAX: usize = 8;

impl<I: Input, V: View> Suite<I, V> {
    /// Runs the checks as tests, with libtest's command line. Return the result from `main`.
    #[track_caller]
    pub fn run(self) -> ExitCode {
        Suites::new().with(self).run()
    }

    /// Runs every check and control and returns the results. Use it to assert that a suite does
    /// fail, and how: it prints nothing, touches no file, and takes no runs or seed from the
    /// environment.
    pub fn results(self) -> Vec<CheckResult> {
        let tests = Arc::new(self.definition).tests(&Options::default(), &|_| true);
        tests.into_iter().map(|test| test.run(|failed| failed.message).1).collect()
    }
}

/// Several suites in one test target.
#[derive(Default)]
#[must_use = "suites do nothing until `run` is called"]
pub struct Suites {
    all: Vec<Box<dyn AnySuite>>,
    no_exit: Vec<Forbidden>,
}

impl Suites {
    /// No suites yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a suite.
    pub fn with<I: Input, V: View>(mut self, suite: Suite<I, V>) -> Self {
        self.no_exit.push(suite.no_exit);
        self.all.push(Box::new(Arc::new(suite.definition)));
        self
    }

    /// Runs all their checks as tests, with libtest's command line and `--replay FILE`. Return the
    /// result from `main`.
    #[track_caller]
    pub fn run(self) -> ExitCode {
        match self.try_run(Location::caller()) {
            Ok(Outcome::Passed) => ExitCode::SUCCESS,
            Ok(Outcome::Failed) => TESTS_FAILED.into(),
            Err(error) => {
                eprintln!("error: {error}");
                TESTS_FAILED.into()
            }
        }
    }

    fn try_run(mut self, main: &'static Location<'static>) -> Result<Outcome, String> {
        // The parser exits after `--help` or a mistake.
        self.no_exit.clear();
        let mut request = Request::parse(env::args_os())?;
        self.no_exit.extend(self.all.iter().map(|suite| Forbidden::in_suite(suite.name())));
        let arguments = &mut request.arguments;
        let options = Options::from_env()?;
        let mode = options.mode;
        self.check_names()?;
        if mode.is_verdict_only {
            arguments.test_threads = Some(1);
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread();
            _ = pool.build_global();
        }
        arguments.test_threads.get_or_insert_with(|| {
            thread::available_parallelism().map_or(1, usize::from).min(CHECKS_AT_ONCE_MAX)
        });
        let is_selected = |name: &str| request.selects(name);
        if let Some(file) = &request.replay {
            let suite = self.only_suite(&is_selected)?;
            let name = format!("the replay of {}", suite.name());
            return exit::forbidden_in(&name, |why| why, || suite.step_through(file, &options));
        }
        let mut tests: Vec<_> =
            self.all.iter().flat_map(|suite| suite.tests(&options, &is_selected)).collect();
        if mode.is_verdict_only {
            tests.retain(|test| test.kind != Kind::Control);
            // A scenario takes a few steps where a sweep that passes takes 400,000.
            tests.sort_by_key(|test| mode.fails_fast && test.kind != Kind::Scenario);
        }
        let reporter = Arc::new(Reporter { main, options, covered: Mutex::default() });
        let running = slow::Running::default();
        let is_pretty = matches!(request.arguments.format, None | Some(FormatSetting::Pretty));
        let is_for_people = is_pretty && !request.arguments.quiet && !mode.is_verdict_only;
        if is_for_people {
            running.note_after(slow::NOTE_AFTER, |note| eprintln!("{note}"));
        }
        let trials = tests.into_iter().map(|test| {
            let (name, kind, running) = (test.name.clone(), test.kind, running.clone());
            let (reporter, at_exit) = (Arc::clone(&reporter), Arc::clone(&reporter));
            Trial::test(name.clone(), move || {
                let run = || test.run(move |failed| at_exit.report_exit(failed));
                let (status, result) = running.during(&name, run);
                reporter.report(kind, status, result)
            })
        });
        let trials = Vec::from_iter(trials);
        let conclusion = libtest_mimic::run(&request.for_running(&trials), trials);
        if is_for_people {
            _ = io::stdout().write_all(reporter.coverage().as_bytes());
        }
        Ok(if conclusion.has_failed() { Outcome::Failed } else { Outcome::Passed })
    }

    fn check_names(&self) -> Result<(), String> {
        let mut names: Vec<_> = self.all.iter().map(|suite| suite.name()).collect();
        names.sort_unstable();
        match names.array_windows().find(|[one, next]| one == next) {
            _ if names.is_empty() => Err("there are no suites, so nothing is tested".to_owned()),
            Some([name, _]) => Err(format!("two suites are named {name}")),
            None => Ok(()),
        }
    }

    /// The suite that the command line's filter points at.
    fn only_suite(&self, is_selected: &dyn Fn(&str) -> bool) -> Result<&dyn AnySuite, String> {
        let mut selected = self.all.iter().filter(|suite| {
            let tests = suite.tests(&Options::default(), is_selected);
            tests.iter().any(|test| is_selected(&test.name))
        });
        if let (Some(suite), None) = (selected.next(), selected.next()) {
            return Ok(suite.as_ref());
        }
        let names: Vec<_> = self.all.iter().map(|suite| format!("{}::", suite.name())).collect();
        Err(format!("--replay needs a filter that picks one suite: {}", names.join(" or ")))
    }
}
