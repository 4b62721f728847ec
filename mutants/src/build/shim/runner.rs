//! As cargo's runner of tests, which shows exactly how cargo would start each test program.

use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use super::doctest::Doctest;
use super::{IN_RUSTDOC, RUNNERS, cannot_start, finish, from_variable};
use crate::build::switch::Switch;

/// What our runner stands in for.
#[derive(Debug, Default, Serialize, Deserialize)]
pub struct Runners {
    /// The user's runners, of which cargo picks one. An empty one stands for none.
    pub users: Vec<Vec<String>>,
    /// Where launches are recorded. Without it, tests are just run.
    pub records: Option<PathBuf>,
}

/// How cargo started a test program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    /// The user's runner and its arguments, if there is one.
    pub runner: Vec<String>,
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub variables: Vec<(OsString, OsString)>,
    pub doctest: Option<Doctest>,
    /// For a doctest, whether it exited with success. A `should_panic` one passes by failing.
    pub doctest_succeeded: Option<bool>,
    /// How long it took to build, if it is unoptimised.
    pub plain_build_time: Option<Duration>,
}

/// Records the launch. Only what cannot wait is run: nextest's listing, and doctests, whose
/// outcome rustdoc must judge and whose programs it then deletes.
pub fn run_test(index: &OsStr, program: &Path, arguments: &[OsString]) -> Result<ExitCode> {
    let Runners { users, records } = from_variable(RUNNERS)?;
    let runner = index.to_str().and_then(|index| users.get(index.parse::<usize>().ok()?));
    let mut launch = Launch {
        runner: runner.with_context(|| format!("{RUNNERS} lacks the runner to use"))?.clone(),
        program: program.to_owned(),
        arguments: arguments.iter().map(|it| it.to_string_lossy().into_owned()).collect(),
        folder: env::current_dir()?,
        ..Launch::default()
    };
    let is_listing = launch.arguments.iter().any(|argument| argument == "--list");
    let Some(records) = records else {
        let mut command = launch.command();
        command.args(arguments);
        return become_program(command);
    };
    let run = |launch: &Launch| {
        let mut command = launch.command();
        Switch::Off.set(command.args(arguments));
        finish(command)
    };
    if is_listing {
        return run(&launch);
    }

    launch.variables = env::vars_os().collect();
    let (file, record) = tempfile::Builder::new().suffix(".json").tempfile_in(records)?.keep()?;
    let mut exit = ExitCode::SUCCESS;
    if let Ok(crate_name) = env::var(IN_RUSTDOC) {
        launch.doctest = Some(Doctest::identify(&crate_name, program));
        launch.program = record.with_extension(format!("doctest{}", env::consts::EXE_SUFFIX));
        fs::copy(program, &launch.program)?;
        if launch.runner.is_empty() {
            // Merged doctests share one process under a runner, unless they are told where they are.
            let path = launch.program.clone().into();
            launch.variables.push(("RUSTDOC_DOCTEST_BIN_PATH".into(), path));
        }
        exit = run(&launch)?;
        launch.doctest_succeeded = Some(exit == ExitCode::SUCCESS);
    }
    serde_json::to_writer(std::io::BufWriter::new(file), &launch)?;
    Ok(exit)
}

/// Exits exactly as the command does, so that cargo can tell a crash from a failure.
fn become_program(mut command: Command) -> Result<ExitCode> {
    #[cfg(unix)]
    let error = std::os::unix::process::CommandExt::exec(&mut command);
    #[cfg(not(unix))]
    let error = match command.status() {
        Ok(status) => std::process::exit(status.code().unwrap_or(1)),
        Err(error) => error,
    };
    Err(error).with_context(|| cannot_start(&command))
}

impl Launch {
    /// The name of the crate that the program was built from.
    pub fn crate_name(&self) -> String {
        let stem = self.program.file_stem().unwrap_or_default().to_string_lossy();
        stem.rsplit_once('-').map_or(&*stem, |(name, _hash)| name).to_owned()
    }

    /// What to call it, the same in every run: a doctest, nextest's one test, or else its crate.
    pub fn name(&self) -> String {
        let exact = self.arguments.iter().skip_while(|argument| *argument != "--exact").nth(1);
        let doctest = self.doctest.as_ref().map(|doctest| &doctest.name);
        doctest.or(exact).cloned().unwrap_or_else(|| self.crate_name())
    }

    /// The command, through the user's runner, without the program's arguments.
    pub fn command(&self) -> Command {
        let mut command = match self.runner.split_first() {
            Some((runner, arguments)) => {
                let mut command = Command::new(runner);
                command.args(arguments).arg(&self.program);
                command
            }
            None => Command::new(&self.program),
        };
        command
            .current_dir(&self.folder)
            .envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }
}
