//! Runs suites as libtest tests, and hands their results to the subcommand.

mod command;
mod slow;
mod stepper;
mod tests_of;

use std::io::{self, Write};
use std::panic::Location;
use std::path::Path;
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::{env, thread};

use libtest_mimic::{Arguments, Failed, FormatSetting, Trial};
use playproof_reports::check::{CheckResult, Outcome};
use playproof_reports::protocol;

use crate::exit::{self, Forbidden, TESTS_FAILED};
use crate::game::{Input, View};
use crate::options::Options;
use crate::suite::Suite;
use crate::watch::lock;
use crate::{files, mutation, replays, sweep};
use command::{Command, Request};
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
    pub fn results(mut self) -> Vec<CheckResult> {
        let _no_exit = self.no_exit.take();
        let tests = Arc::new(self).tests(&Options::default(), &|_| true);
        let results = tests.into_iter().map(|test| test.run(|failed| failed.message));
        mutation::with_whole_results(|| results.collect())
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
    pub fn with<I: Input, V: View>(mut self, mut suite: Suite<I, V>) -> Self {
        self.no_exit.extend(suite.no_exit.take());
        self.all.push(Box::new(Arc::new(suite)));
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
        self.check_names()?;
        if mutation::is_on() {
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
        if mutation::is_on() {
            tests.retain(|test| test.trips.is_none());
            // A scenario takes a few steps where a sweep that passes takes 400,000.
            tests.sort_by_key(|test| mutation::fails_fast() && test.kind != "scenario");
        }
        let reporter = Arc::new(Reporter { main, options, covered: Mutex::default() });
        let running = slow::Running::default();
        if is_for_people(&request.arguments) {
            running.note_after(slow::PATIENCE, |note| eprintln!("{note}"));
        }
        let trials = tests.into_iter().map(|test| {
            let (reporter, running, name) =
                (Arc::clone(&reporter), running.clone(), test.name.clone());
            let last_reporter = Arc::clone(&reporter);
            let run = move || test.run(move |failed| last_reporter.report_exit(failed));
            Trial::test(name.clone(), move || reporter.report(running.during(&name, run)))
        });
        let trials = Vec::from_iter(trials);
        let conclusion = libtest_mimic::run(&request.for_running(&trials), trials);
        if is_for_people(&request.arguments) {
            _ = io::stdout().write_all(reporter.coverage().as_bytes());
        }
        Ok(if conclusion.has_failed() { Outcome::Failed } else { Outcome::Passed })
    }

    fn check_names(&self) -> Result<(), String> {
        let mut names: Vec<_> = self.all.iter().map(|suite| suite.name()).collect();
        names.sort_unstable();
        match names.windows(2).find(|pair| pair[0] == pair[1]) {
            _ if names.is_empty() => Err("there are no suites, so nothing is tested".to_owned()),
            Some(pair) => Err(format!("two suites are named {}", pair[0])),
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

fn is_for_people(arguments: &Arguments) -> bool {
    let is_pretty = matches!(arguments.format, None | Some(FormatSetting::Pretty));
    is_pretty && !arguments.quiet && !mutation::is_on()
}

/// Passes results on to libtest, the subcommand and the closing lines on coverage.
struct Reporter {
    main: &'static Location<'static>,
    options: Options,
    covered: Mutex<Vec<CheckResult>>,
}

impl Reporter {
    fn report(&self, mut result: CheckResult) -> Result<(), Failed> {
        // The rule that stopped the sweep is still to come, and is the one to name.
        if mutation::fails_fast() && result.message == sweep::STOPPED_BY_ANOTHER {
            return Err(Failed::from(result.message));
        }
        if result.outcome == Outcome::Failed {
            self.add_commands(&mut result);
        }
        hand_over(&result)?;
        match result.outcome {
            Outcome::Passed if result.evidence.coverage.is_some() && result.trips.is_none() => {
                lock(&self.covered).push(result);
                Ok(())
            }
            Outcome::Passed => Ok(()),
            Outcome::Failed if mutation::fails_fast() => {
                println!("FAILED\n{}", result.message);
                exit::after_failure()
            }
            Outcome::Failed => Err(Failed::from(result.message)),
        }
    }

    /// Reports a check in which the game is ending the process, and returns what to print.
    fn report_exit(&self, mut failed: CheckResult) -> String {
        self.add_commands(&mut failed);
        match hand_over(&failed) {
            Ok(()) => failed.message,
            Err(error) => format!("{}\n{error}", failed.message),
        }
    }

    /// Ends a failure with the commands that step through its script and run it again.
    fn add_commands(&self, result: &mut CheckResult) {
        let command = Command::for_target(self.main);
        // A control's script means nothing to the real game.
        let may_write = result.trips.is_none() && !mutation::is_on();
        if let Some(script) = &result.evidence.script
            && result.evidence.replay.is_none()
            && may_write
        {
            let check = result.name.split_once("::").map_or("", |(_, check)| check);
            let note = format!("{} failed on this script", result.name);
            let written = replays::scratch_folder(result.suite())
                .and_then(|folder| replays::write(&folder, check, script, &note));
            let package = self.options.package.as_deref();
            match written {
                Ok(path) => result.evidence.replay = Some(replays::shown(&path, package)),
                Err(error) => result.message += &format!("\ncannot write the script: {error}"),
            }
        }
        if let Some(file) = &result.evidence.replay {
            result.message += &format!("\nreplay: {}", command.replay(&result.name, file));
        }
        result.message += &format!("\nagain: {}", command.rerun(&result.name));
    }

    /// A line for each sweep that ran to its end, and below it a line for each `sometimes`.
    fn coverage(&self) -> String {
        let mut covered = lock(&self.covered);
        let came_up = |result: &CheckResult| result.evidence.coverage?.came_up;
        covered.sort_by_key(|result| result.name.clone());
        let mut text = String::new();
        for suite in covered.chunk_by(|one, other| one.suite() == other.suite()) {
            // Checks that play twins sweep apart from the rules, and may count a little otherwise.
            let is_rule = |result: &&CheckResult| sweep::RULE_KINDS.contains(&&*result.kind);
            let first = suite.iter().find(is_rule).unwrap_or(&suite[0]);
            let coverage = first.evidence.coverage.unwrap_or_default();
            text += &format!("{}: {coverage}\n", first.suite());
            for result in suite.iter().filter(|result| came_up(result).is_some()) {
                text += &format!("  {} {}\n", result.name, result.message);
            }
        }
        if text.is_empty() { text } else { text + "\n" }
    }
}

/// Leaves a result for the subcommand, if that is what started this process.
fn hand_over(result: &CheckResult) -> Result<(), String> {
    let Some(folder) = env::var_os(protocol::RESULTS_DIR) else { return Ok(()) };
    write_result(result, Path::new(&folder))
        .map_err(|error| format!("cannot write a result into {}: {error}", folder.display()))
}

fn write_result(result: &CheckResult, folder: &Path) -> io::Result<()> {
    let file = files::draft(folder, &serde_json::to_vec(result)?)?;
    let finished = file.path().with_extension("json");
    file.persist(finished)?;
    Ok(())
}
