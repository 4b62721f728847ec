//! The command line, with a module for each subcommand.
//!
//! `mutants`, `report` and `audit` share one pipeline, in `report.rs`: list the mutants, judge
//! them, and write the results. `merge` joins *shards*, the parts of a run split over machines.
//! `accept` and `init` edit the user's files.

mod accept;
mod completions;
pub mod console;
mod init;
mod merge;
mod mutants;
mod report;
mod results;

use anyhow::Result;
use clap::{CommandFactory, Parser, Subcommand};

use crate::exit::Exit;
use crate::project::options::Options;

/// Tests a game's tests: breaks the code in many small ways and reports which go unnoticed.
#[derive(Debug, Parser)]
#[command(name = "cargo-playproof", bin_name = "cargo playproof", version)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Debug, Subcommand)]
enum Command {
    /// Give a package the dev-dependency, a test target and a first suite
    Init(init::Init),
    /// Judge the mutants that `cargo mutants` lists, from one build
    Mutants(mutants::Request),
    /// Run the checks and controls, judge the named and generated mutants, and write a report
    Report(Options),
    /// Fail if a change has left the tests weaker: the gate for CI
    Audit(report::Audit),
    /// Record in playproof.toml why a survivor is no gap in the tests
    Accept(accept::Accept),
    /// Join the reports of a run's shards into one
    Merge(merge::Merge),
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
}

impl Cli {
    pub fn run(&self) -> Result<Exit> {
        match &self.command {
            Command::Init(request) => init::run(request).map(|()| Exit::Clean),
            Command::Mutants(request) => mutants::run(request, Cli::command),
            Command::Report(options) => report::run(options, None),
            Command::Audit(audit) => report::run(&audit.options, Some(audit)),
            Command::Accept(request) => accept::run(request).map(|()| Exit::Clean),
            Command::Merge(request) => merge::run(request),
            Command::Completions { shell } => {
                console::print(&completions::script(*shell, Cli::command())).map(|()| Exit::Clean)
            }
        }
    }
}
