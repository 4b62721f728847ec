//! The command line.

use std::num::NonZeroUsize;
use std::time::Duration;

use cargo_metadata::camino::Utf8PathBuf;
use clap::{Args, Parser, Subcommand, ValueEnum};
use serde::Deserialize;

/// Tests a game's tests: breaks the code in many small ways and reports which go unnoticed.
#[derive(Debug, Parser)]
#[command(name = "cargo-playproof", bin_name = "cargo playproof", version)]
pub struct Cli {
    #[command(subcommand)]
    pub job: Job,
}

#[derive(Debug, Subcommand)]
pub enum Job {
    /// Run the checks and controls, judge the named and generated mutants, and write a report
    Report(Options),
    /// Judge the mutants that `cargo mutants` lists, from one build
    Mutants(Options),
}

#[derive(Debug, Args)]
pub struct Options {
    /// A folder inside the project
    #[arg(short, long, default_value = ".")]
    pub dir: Utf8PathBuf,
    /// The folder to write into [default: the workspace root for `mutants`, `playproof.out` there for `report`]
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<Utf8PathBuf>,
    /// List the mutants and run nothing
    #[arg(long)]
    pub list: bool,
    /// Run every test on every mutant, to show which checks catch what
    #[arg(long)]
    pub check_matrix: bool,
    #[command(flatten, next_help_heading = "Which mutants")]
    pub filter: Filter,
    #[command(flatten, next_help_heading = "Building and testing")]
    pub testing: Testing,
}

/// But for `operators`, passed on to cargo-mutants, and so meaning just what it means there.
#[derive(Debug, Args)]
pub struct Filter {
    /// Only files that match this glob
    #[arg(short, long, value_name = "GLOB")]
    pub file: Vec<String>,
    /// Not files that match this glob
    #[arg(short, long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Only mutants whose names match this regex
    #[arg(short = 'F', long, value_name = "REGEX", allow_hyphen_values = true)]
    pub re: Vec<String>,
    /// Not mutants whose names match this regex
    #[arg(short = 'E', long, value_name = "REGEX", allow_hyphen_values = true)]
    pub exclude_re: Vec<String>,
    /// Only this package
    #[arg(short, long)]
    pub package: Vec<String>,
    /// Every package of the workspace
    #[arg(long)]
    pub workspace: bool,
    /// Only code that this diff changes
    #[arg(short = 'D', long, value_name = "FILE")]
    pub in_diff: Option<Utf8PathBuf>,
    /// Only one part of the list, counted from 0
    #[arg(long, value_name = "K/N")]
    pub shard: Option<String>,
    /// How the list is cut into shards [default: slice]
    #[arg(long, value_parser = ["slice", "round-robin"])]
    pub sharding: Option<String>,
    /// Which operators make mutants [default: game for `report`, standard for `mutants`]
    #[arg(long)]
    pub operators: Option<Operators>,
    /// Ignore .cargo/mutants.toml
    #[arg(long)]
    pub no_config: bool,
    /// Read this file in place of .cargo/mutants.toml
    #[arg(long, value_name = "FILE", conflicts_with = "no_config")]
    pub config: Option<Utf8PathBuf>,
}

#[derive(Debug, Args)]
pub struct Testing {
    /// How many mutants to judge at once [default: the number of cores]
    #[arg(short, long)]
    pub jobs: Option<NonZeroUsize>,
    /// An argument for every cargo command
    #[arg(short = 'C', long, value_name = "ARG", allow_hyphen_values = true)]
    pub cargo_arg: Vec<String>,
    /// An argument for `cargo test` alone
    #[arg(long, value_name = "ARG", allow_hyphen_values = true)]
    pub cargo_test_arg: Vec<String>,
    /// Features to switch on
    #[arg(long)]
    pub features: Vec<String>,
    /// Switch on every feature
    #[arg(long)]
    pub all_features: bool,
    /// Leave the default features off
    #[arg(long)]
    pub no_default_features: bool,
    /// The cargo profile [default: test]
    #[arg(long)]
    pub profile: Option<String>,
    /// Run this package's tests [default: the mutated package's]
    #[arg(long, value_name = "PACKAGE", value_delimiter = ',')]
    pub test_package: Vec<String>,
    /// Run the whole workspace's tests
    #[arg(long, value_name = "BOOL", num_args = 0..=1, default_missing_value = "true")]
    pub test_workspace: Option<bool>,
    /// What runs the tests [default: cargo]
    #[arg(long)]
    pub test_tool: Option<TestTool>,
    /// Seconds after which tests have hung [default: 5 times the unmutated tests' time]
    #[arg(short, long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// The least that the default timeout can be [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub minimum_test_timeout: Option<Duration>,
    /// The memory that one test process may take, on Linux
    #[arg(long, value_name = "MiB", default_value_t = 4096)]
    pub memory_limit: u64,
    /// Also rebuild this many woven mutants for real, and fail if a verdict differs
    #[arg(long, value_name = "N", default_value_t = 0)]
    pub verify: usize,
    /// Where scratch copies and their builds are kept [default: in the user's cache folder]
    #[arg(long, value_name = "DIR", env = "PLAYPROOF_WORK_DIR")]
    pub work_dir: Option<Utf8PathBuf>,
    /// Accepted for scripts written for cargo-mutants. Lints are always capped
    #[arg(long, hide = true)]
    pub cap_lints: Option<bool>,
    /// Accepted for scripts written for cargo-mutants. Results are always in source order
    #[arg(long, hide = true)]
    pub no_shuffle: bool,
    /// More arguments for `cargo test`
    #[arg(last = true)]
    pub cargo_test_args: Vec<String>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, ValueEnum, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum TestTool {
    #[default]
    Cargo,
    Nextest,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum)]
pub enum Operators {
    /// Just what cargo-mutants lists
    Standard,
    /// That, and the mistakes typical of games
    Game,
}

fn seconds(text: &str) -> anyhow::Result<Duration> {
    let time = Duration::try_from_secs_f64(text.parse()?)?;
    anyhow::ensure!(!time.is_zero(), "every mutant would time out");
    Ok(time)
}

impl Filter {
    /// Whether the command line narrows the list, so that a mutant may be missing from it.
    pub fn is_narrowed(&self) -> bool {
        let lists = [&self.file, &self.exclude, &self.re, &self.exclude_re, &self.package];
        self.may_be_empty() || lists.iter().any(|list| !list.is_empty())
    }

    /// Whether finding no mutants is a pass.
    pub fn may_be_empty(&self) -> bool {
        self.in_diff.is_some() || self.shard.is_some()
    }
}
