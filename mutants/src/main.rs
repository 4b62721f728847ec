//! `cargo playproof`: judges a project's mutants from one build, and reports on its checks.

mod build;
mod commands;
mod exit;
mod files;
mod judge;
mod list;
mod project;
mod source;
mod weave;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::Parser;

use crate::build::shim;
use crate::commands::{Cli, console};
use crate::exit::Exit;

fn main() -> ExitCode {
    let arguments: Vec<OsString> = std::env::args_os().skip(1).collect();
    shim::dispatch(&arguments).unwrap_or_else(|| run(&arguments)).unwrap_or_else(|error| {
        eprintln!("error: {}", console::escaped(&format!("{error:#}")));
        ExitCode::from(Exit::of(&error) as u8)
    })
}

fn run(arguments: &[OsString]) -> anyhow::Result<ExitCode> {
    // Cargo passes the subcommand's name on.
    let arguments = arguments.strip_prefix(&["playproof".into()]).unwrap_or(arguments);
    let exit = match Cli::try_parse_from(["cargo-playproof".into()].iter().chain(arguments)) {
        Ok(cli) => std::panic::catch_unwind(|| cli.run()).unwrap_or(Ok(Exit::Internal))?,
        Err(error) => {
            console::ignore_broken_pipe(error.print())?;
            if error.use_stderr() { Exit::Usage } else { Exit::Clean }
        }
    };
    Ok(ExitCode::from(exit as u8))
}

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded() -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config { rng_seed, failure_persistence: None, ..Default::default() }
}
