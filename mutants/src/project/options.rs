//! The command-line options that choose mutants, and say how they are built and tested.

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use clap::{Args, FromArgMatches, ValueEnum};
use serde::Deserialize;

use super::diff::Diff;

#[derive(Clone, Debug, Args)]
pub struct Options {
    /// A folder inside the project
    #[arg(short, long, default_value = ".")]
    pub dir: Utf8PathBuf,
    /// The folder to write into [default: the workspace root for `mutants`, else `playproof.out` there]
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

/// Where cargo-mutants has a flag of the same name, it means what it means there.
#[derive(Clone, Debug, Args)]
pub struct Filter {
    /// Only files that match this glob
    #[arg(short, long, value_name = "GLOB")]
    pub file: Vec<String>,
    /// Not files that match this glob
    #[arg(short, long, value_name = "GLOB")]
    pub exclude: Vec<String>,
    /// Only mutants whose names match this regex
    #[arg(short = 'F', long, value_name = "REGEX", allow_hyphen_values = true)]
    #[arg(aliases = ["regex", "examine-re", "examine-regex"])]
    pub re: Vec<String>,
    /// Let -F replace `examine_re` of .cargo/mutants.toml, where it would add to it
    #[arg(long)]
    pub re_alone: bool,
    /// Not mutants whose names match this regex
    #[arg(short = 'E', long, value_name = "REGEX", allow_hyphen_values = true)]
    #[arg(alias = "exclude-regex")]
    pub exclude_re: Vec<String>,
    /// Only this package
    #[arg(short, long)]
    pub package: Vec<String>,
    /// Every package of the workspace
    #[arg(long)]
    pub workspace: bool,
    /// Only code that this diff changes
    #[arg(short = 'D', long, value_name = "FILE")]
    pub in_diff: Option<Diff>,
    /// Only one part of the list, counted from 0
    #[arg(long, value_name = "K/N")]
    pub shard: Option<String>,
    /// How the list is cut into shards [default: slice]
    #[arg(long, value_parser = ["slice", "round-robin"], requires = "shard")]
    pub sharding: Option<String>,
    /// Which operators make mutants [default: standard for `mutants`, else game]
    #[arg(long)]
    pub operators: Option<Operators>,
    /// Also make functions that return a `Result` fail with this value
    #[arg(long, value_name = "EXPRESSION")]
    pub error: Vec<String>,
    /// Leave alone the arguments of calls to these functions and methods
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    pub skip_calls: Vec<String>,
    /// Whether those of `with_capacity` are left alone too [default: true]
    #[arg(long, value_name = "BOOL")]
    pub skip_calls_defaults: Option<bool>,
    /// The names that `mutants --iterate` leaves out.
    #[arg(skip)]
    pub settled: BTreeSet<String>,
    /// Ignore .cargo/mutants.toml
    #[arg(long)]
    pub no_config: bool,
    /// Read this file in place of .cargo/mutants.toml
    #[arg(long, value_name = "FILE", conflicts_with = "no_config")]
    pub config: Option<Utf8PathBuf>,
}

#[derive(Clone, Debug, Args)]
pub struct Testing {
    /// How many mutants to judge at once [default: the number of cores]
    #[arg(short, long, env = "CARGO_MUTANTS_JOBS")]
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
    /// Seconds after which tests count as hung [default: 5 times the unmutated tests' time]
    #[arg(short, long, value_name = "SECONDS", value_parser = seconds)]
    pub timeout: Option<Duration>,
    /// The least that the default timeout can be [default: 20]
    #[arg(long, value_name = "SECONDS", value_parser = seconds_from_zero)]
    #[arg(env = "CARGO_MUTANTS_MINIMUM_TEST_TIMEOUT")]
    pub minimum_test_timeout: Option<Duration>,
    /// The default timeout, as a multiple of the unmutated tests' time [default: 5]
    #[arg(long, value_name = "FACTOR", value_parser = factor, conflicts_with = "timeout")]
    pub timeout_multiplier: Option<f64>,
    /// Seconds after which a mutant's own build counts as hung
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    pub build_timeout: Option<Duration>,
    /// The same, as a multiple of the unmutated build's time
    #[arg(long, value_name = "FACTOR", value_parser = factor, conflicts_with = "build_timeout")]
    pub build_timeout_multiplier: Option<f64>,
    /// Whether the tests see `.git` and the like in their copy of the project [default: false]
    #[arg(long, value_name = "BOOL", alias = "copy_git")]
    pub copy_vcs: Option<bool>,
    /// Whether that copy leaves out what git ignores [default: false]
    #[arg(long, value_name = "BOOL")]
    pub gitignore: Option<bool>,
    /// The resident memory that one test process may use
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

fn seconds(text: &str) -> Result<Duration> {
    let time = seconds_from_zero(text)?;
    anyhow::ensure!(!time.is_zero(), "every mutant would time out");
    Ok(time)
}

fn seconds_from_zero(text: &str) -> Result<Duration> {
    Ok(Duration::try_from_secs_f64(text.parse()?)?)
}

fn factor(text: &str) -> Result<f64> {
    checked_factor(text.parse()?)
}

/// The number, if a time can be multiplied by it.
pub fn checked_factor(factor: f64) -> Result<f64> {
    anyhow::ensure!(factor > 0.0 && factor <= 1e6, "it must be above 0 and at most a million");
    Ok(factor)
}

pub fn not_blank(text: &str) -> Result<String> {
    anyhow::ensure!(text.contains(char::is_alphanumeric), "say it in words");
    Ok(text.to_owned())
}

impl Options {
    /// The defaults, for every package of the workspace that holds `dir`.
    pub fn for_listing(dir: &Utf8Path) -> Options {
        let command = Options::augment_args(clap::Command::new("list").no_binary_name(true));
        // How tests are run is of no concern here, so a bad variable for that must not be either.
        let command = command.mut_args(|argument| argument.env(None));
        let matches = command.get_matches_from(["--workspace", &format!("--dir={dir}")]);
        Options::from_arg_matches(&matches).expect("these are its own arguments")
    }

    /// The options that another run needs to find the same mutant and give it the same verdict.
    pub fn flags(&self) -> Vec<String> {
        let (filter, testing) = (&self.filter, &self.testing);
        let seconds = |time: Option<Duration>| shown(time.map(|it| it.as_secs_f64()));
        let lists = [
            ("package", filter.package.clone()),
            ("config", shown(filter.config.as_ref())),
            ("error", filter.error.clone()),
            ("skip-calls-defaults", shown(filter.skip_calls_defaults)),
            ("timeout", seconds(testing.timeout)),
            ("minimum-test-timeout", seconds(testing.minimum_test_timeout)),
            ("timeout-multiplier", shown(testing.timeout_multiplier)),
            ("build-timeout", seconds(testing.build_timeout)),
            ("build-timeout-multiplier", shown(testing.build_timeout_multiplier)),
            ("copy-vcs", shown(testing.copy_vcs)),
            ("gitignore", shown(testing.gitignore)),
            ("features", testing.features.clone()),
            ("profile", Vec::from_iter(testing.profile.clone())),
            ("cargo-arg", testing.cargo_arg.clone()),
            ("cargo-test-arg", [&testing.cargo_test_arg[..], &testing.cargo_test_args].concat()),
            ("test-package", testing.test_package.clone()),
            ("test-workspace", shown(testing.test_workspace)),
            (
                "test-tool",
                Vec::from_iter(testing.test_tool.map(|it| format!("{it:?}").to_lowercase())),
            ),
        ];
        let switches = [
            ("workspace", filter.workspace),
            ("no-config", filter.no_config),
            ("all-features", testing.all_features),
            ("no-default-features", testing.no_default_features),
        ];
        let valued = lists
            .iter()
            .flat_map(|(flag, values)| values.iter().map(move |it| format!("--{flag}={it}")));
        valued
            .chain(switches.iter().filter(|(_, is_on)| *is_on).map(|(flag, _)| format!("--{flag}")))
            .collect()
    }
}

fn shown(value: Option<impl ToString>) -> Vec<String> {
    Vec::from_iter(value.map(|it| it.to_string()))
}

impl Filter {
    /// Whether the command line narrows the list, so that a mutant may be missing from it.
    pub fn is_narrowed(&self) -> bool {
        self.splits_files()
            || [&self.file, &self.exclude, &self.package].iter().any(|list| !list.is_empty())
    }

    /// Whether the list may have only some of a file's mutants.
    pub fn splits_files(&self) -> bool {
        self.may_be_empty()
            || [&self.re, &self.exclude_re, &self.skip_calls].iter().any(|list| !list.is_empty())
    }

    /// The filter that has every mutant of the same files.
    pub fn for_whole_files(&self) -> Filter {
        let (re, exclude_re, in_diff, shard, sharding, skip_calls, settled) = Default::default();
        Filter { re, exclude_re, in_diff, shard, sharding, skip_calls, settled, ..self.clone() }
    }

    /// Whether finding no mutants is a pass.
    pub fn may_be_empty(&self) -> bool {
        self.in_diff.is_some() || self.shard.is_some() || !self.settled.is_empty()
    }
}
