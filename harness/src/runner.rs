//! Turns suites into libtest tests, and hands their results to the subcommand.

use std::collections::BTreeSet;
use std::io::{self, Write};
use std::panic::Location;
use std::path::Path;
use std::process::{self, ExitCode};
use std::sync::Arc;
use std::{env, ffi::OsStr};

use libtest_mimic::{Arguments, Failed, Trial};
use playproof_reports::check::{CheckResult, Outcome};
use playproof_reports::protocol;

use crate::check::{Finding, Shared, Status, Subject};
use crate::game::{Input, View};
use crate::guard::guarded;
use crate::mutation;
use crate::suite::Suite;

/// The exit code of a failed libtest run.
const TESTS_FAILED: u8 = 101;

/// A check or control, ready to run and rid of its game's types.
struct Test {
    name: String,
    kind: &'static str,
    trips: Option<String>,
    find: Box<dyn FnOnce() -> Finding + Send>,
}

impl Test {
    fn run(self) -> CheckResult {
        let Test { name, kind, trips, find } = self;
        let Finding { status, message, evidence } = guarded(find).unwrap_or_else(|panic| {
            Finding::new(Status::Undecided, format!("{name} panicked: {panic}"))
        });
        let outcome = if status == Status::Held { Outcome::Passed } else { Outcome::Failed };
        CheckResult { name, kind: kind.to_owned(), outcome, message, trips, evidence }
    }
}

/// Says whether the test with a given name will run.
type Selection<'a> = &'a dyn Fn(&str) -> bool;

impl<I: Input, V: View> Suite<I, V> {
    /// Runs the checks as tests, with libtest's command line. Return the result from `main`.
    #[track_caller]
    pub fn run(self) -> ExitCode {
        Suites::new().with(self).run()
    }

    /// Runs every check and control and returns the results, printing nothing.
    /// Use it to assert that a suite does fail, and how.
    pub fn results(self) -> Vec<CheckResult> {
        self.into_tests(&|_| true).into_iter().map(Test::run).collect()
    }

    fn into_tests(self, is_selected: Selection<'_>) -> Vec<Test> {
        if let Some(fault) = self.fault() {
            let find = Box::new(|| Finding::new(Status::Undecided, fault));
            return vec![Test {
                name: self.test_name("is_valid"),
                kind: "suite",
                trips: None,
                find,
            }];
        }
        let names = self.checks.iter().map(|(name, _)| name.clone());
        let shared = Arc::new(Shared::among(
            names.filter(|name| is_selected(&self.test_name(name))).collect(),
        ));
        let suite = Arc::new(self);
        let checks = suite.checks.iter().enumerate().map(|(index, (name, check))| {
            let (name, kind) = (suite.test_name(name), check.kind());
            let (suite, shared) = (Arc::clone(&suite), Arc::clone(&shared));
            let find = Box::new(move || {
                let (name, check) = &suite.checks[index];
                let factory = &suite.factory;
                check.run(&Subject {
                    suite: &suite,
                    check: name,
                    factory,
                    control: None,
                    shared: &shared,
                })
            });
            Test { name, kind, trips: None, find }
        });
        let controls = suite.controls.iter().enumerate().map(|(index, control)| {
            let name = suite.test_name(&format!("control::{}", control.name));
            let trips = Some(suite.test_name(&control.trips));
            let suite = Arc::clone(&suite);
            Test {
                name,
                kind: "control",
                trips,
                find: Box::new(move || suite.controls[index].run(&suite)),
            }
        });
        checks.chain(controls).collect()
    }

    /// Why this suite's results could not be trusted.
    fn fault(&self) -> Option<String> {
        if self.checks.is_empty() {
            return Some(format!(
                "the suite {} has no checks, so it would test nothing",
                self.name
            ));
        }
        let checks = self.checks.iter().map(|(name, _)| name.clone());
        let controls = self.controls.iter().map(|control| format!("control::{}", control.name));
        let mut seen = BTreeSet::new();
        let repeated = checks.chain(controls).find(|name| !seen.insert(name.clone()))?;
        Some(format!("the suite {} has two tests named {repeated}", self.name))
    }
}

type TestSource = Box<dyn FnOnce(Selection<'_>) -> Vec<Test>>;

/// Several suites in one test target.
#[derive(Default)]
#[must_use = "suites do nothing until `run` is called"]
pub struct Suites(Vec<TestSource>);

impl Suites {
    /// No suites yet.
    pub fn new() -> Self {
        Self::default()
    }

    /// Adds a suite.
    pub fn with<I: Input, V: View>(mut self, suite: Suite<I, V>) -> Self {
        self.0.push(Box::new(|is_selected| suite.into_tests(is_selected)));
        self
    }

    /// Runs all their checks as tests, with libtest's command line. Return the result from `main`.
    #[track_caller]
    pub fn run(self) -> ExitCode {
        let mut arguments = Arguments::from_args();
        if mutation::is_on() {
            // The subcommand keeps every core busy with a mutant of its own.
            arguments.test_threads = Some(1);
            let _ =
                rayon::ThreadPoolBuilder::new().num_threads(1).use_current_thread().build_global();
        }
        let is_selected = |name: &str| !arguments.is_filtered_out(&Trial::test(name, || Ok(())));
        let command = rerun_command(Location::caller());
        let tests = self.0.into_iter().flat_map(|source| source(&is_selected));
        let trials = tests.filter(|test| !(mutation::is_on() && test.trips.is_some()));
        let trials = trials.map(|test| trial(test, command.clone())).collect();
        libtest_mimic::run(&arguments, trials).exit_code()
    }
}

fn trial(test: Test, command: String) -> Trial {
    Trial::test(test.name.clone(), move || {
        let mut result = test.run();
        if result.outcome == Outcome::Failed {
            result.message +=
                &format!("\nagain: {command} -- --exact {}", shell_word(&result.name));
        }
        if let Some(folder) = env::var_os(protocol::RESULTS_DIR) {
            hand_over(&result, Path::new(&folder)).map_err(|error| {
                format!("cannot write a result into {}: {error}", folder.display())
            })?;
        }
        match result.outcome {
            Outcome::Passed => Ok(()),
            Outcome::Failed if mutation::fails_fast() => {
                println!("FAILED\n{}", result.message);
                process::exit(TESTS_FAILED.into())
            }
            Outcome::Failed => Err(Failed::from(result.message)),
        }
    })
}

fn hand_over(result: &CheckResult, folder: &Path) -> io::Result<()> {
    let mut file = tempfile::NamedTempFile::with_prefix_in("check", folder)?;
    file.write_all(&serde_json::to_vec(result)?)?;
    let finished = file.path().with_extension("json");
    file.persist(finished)?;
    Ok(())
}

/// The `cargo test` command that runs this test target.
fn rerun_command(main: &Location<'_>) -> String {
    let package = env::var("CARGO_PKG_NAME").map(|name| format!(" -p {name}")).unwrap_or_default();
    let program = env::current_exe().unwrap_or_default();
    let program = program.file_stem().and_then(OsStr::to_str).unwrap_or_default();
    let crate_name = program.rsplit_once('-').map_or(program, |(name, _hash)| name);
    // The program's name has lost the target's hyphens; the path of its source still has them.
    let mut path = main.file().split(['/', '\\', '.']);
    let target = path.rfind(|part| part.replace('-', "_") == crate_name).unwrap_or(crate_name);
    format!("cargo test{package} --test {target}")
}

fn shell_word(text: &str) -> String {
    match text.chars().all(|letter| letter.is_alphanumeric() || "_:-./".contains(letter)) {
        true => text.to_owned(),
        false => format!("'{}'", text.replace('\'', r"'\''")),
    }
}
