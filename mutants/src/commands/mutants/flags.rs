//! The flags that `mutants` takes only because `cargo mutants` does.

use std::env;
use std::time::Duration;

use anyhow::Result;
use cargo_metadata::camino::Utf8PathBuf;
use clap::{ArgAction, Args, ValueEnum};

use crate::exit::usage;
use crate::project::options::Options;

/// cargo-mutants' time limit when it has not timed the unmutated tests.
const TIMEOUT_WITHOUT_BASELINE: Duration = Duration::from_secs(300);

#[derive(Debug, Args)]
pub struct Request {
    #[command(flatten)]
    options: Options,
    #[command(flatten, next_help_heading = "As in cargo-mutants")]
    pub flags: Flags,
    #[command(flatten)]
    ignored: Ignored,
}

#[derive(Debug, Args)]
pub struct Flags {
    /// The Cargo.toml of a package or workspace, in place of --dir
    #[arg(long, value_name = "FILE", conflicts_with = "dir")]
    manifest_path: Option<Utf8PathBuf>,
    /// List the source files and run nothing
    #[arg(long)]
    pub list_files: bool,
    /// Print either list as JSON
    #[arg(long)]
    pub json: bool,
    /// List each mutant with its diff
    #[arg(long)]
    pub diff: bool,
    /// Whether names are listed with their line and column
    #[arg(long, value_name = "BOOL", action = ArgAction::Set, default_value_t = true)]
    pub line_col: bool,
    /// Leave out the mutants that earlier runs found caught or unviable
    #[arg(long)]
    pub iterate: bool,
    /// Also print the caught mutants
    #[arg(short = 'v', long)]
    pub caught: bool,
    /// Also print the unviable mutants
    #[arg(short = 'V', long)]
    pub unviable: bool,
    /// Whether survivors are marked for a code review
    #[arg(long, value_enum, default_value_t = Annotations::Auto)]
    pub annotations: Annotations,
    /// With `skip` the default timeout is 300 s. The unmutated tests run all the same
    #[arg(long, value_parser = ["run", "skip"], default_value = "run")]
    baseline: String,
    /// Let the tests see `.git` and ignored files. They still run in a copy
    #[arg(long, conflicts_with = "gitignore")]
    in_place: bool,
    /// Print the JSON schema of .cargo/mutants.toml
    #[arg(long, value_name = "WHAT", value_parser = ["config"])]
    pub emit_schema: Option<String>,
    /// Print the standard mutants of a file that need not be in a package
    #[arg(long = "Zmutate-file", value_name = "FILE", hide = true)]
    #[arg(conflicts_with_all = ["in_diff", "package", "shard", "operators"])]
    pub mutate_file: Option<Utf8PathBuf>,
    /// Print a shell's completion script
    #[arg(long, value_name = "SHELL")]
    pub completions: Option<clap_complete::Shell>,
    /// Print the version
    #[arg(long)]
    pub version: bool,
}

#[derive(Clone, Copy, Debug, ValueEnum)]
pub enum Annotations {
    None,
    /// As `github`, in a GitHub workflow
    Auto,
    Github,
}

/// Flags that are ignored, ignored with a notice, or refused. docs/cargo-mutants.md says why.
#[derive(Debug, Args)]
struct Ignored {
    #[arg(long, hide = true)]
    all_logs: bool,
    #[arg(long, hide = true)]
    check: bool,
    #[arg(long, hide = true, value_parser = ["auto", "always", "never"])]
    colors: Option<String>,
    #[arg(long, hide = true)]
    copy_target: Option<bool>,
    #[arg(long, hide = true)]
    no_copy_target: bool,
    #[arg(long, hide = true)]
    jobserver: Option<bool>,
    #[arg(long, hide = true)]
    jobserver_tasks: Option<usize>,
    #[arg(long, hide = true)]
    leak_dirs: bool,
    #[arg(short = 'L', long, hide = true, env = "CARGO_MUTANTS_TRACE_LEVEL", ignore_case = true)]
    #[arg(value_parser = ["error", "warn", "info", "debug", "trace", "1", "2", "3", "4", "5"])]
    level: Option<String>,
    #[arg(long, hide = true)]
    no_times: bool,
    #[arg(long, hide = true, conflicts_with = "no_shuffle")]
    shuffle: bool,
}

impl Request {
    /// The options that say the same in our own terms.
    pub fn options(&self) -> Result<Options> {
        let (mut options, flags) = (self.options.clone(), &self.flags);
        if self.ignored.check {
            return Err(usage(
                "--check is not supported: Playproof cannot check that mutants build without also testing them. \
                 Leave it out, and read mutants.out/unviable.txt",
            ));
        }
        if self.ignored.all_logs {
            return Err(usage(
                "--all-logs is not supported: the tests' output is not kept. Leave it out; \
                 PLAYPROOF_TRACE=1 prints each stage",
            ));
        }
        if let Some(path) = &flags.manifest_path {
            if !path.is_file() || path.file_name() != Some("Cargo.toml") {
                return Err(usage(format!("--manifest-path: {path} is not a Cargo.toml file")));
            }
            options.dir = path.with_file_name(".");
        }
        if options.output.is_none() {
            let folder = env::var_os("CARGO_MUTANTS_OUTPUT").map(Utf8PathBuf::try_from).transpose();
            options.output =
                folder.map_err(|error| usage(format!("CARGO_MUTANTS_OUTPUT: {error}")))?;
        }
        let testing = &mut options.testing;
        if flags.in_place {
            (testing.copy_vcs, testing.gitignore) = (Some(true), Some(false));
        }
        if flags.baseline == "skip" {
            testing.timeout.get_or_insert(TIMEOUT_WITHOUT_BASELINE);
            testing.timeout_multiplier = None;
        }
        Ok(options)
    }

    /// A line for each flag that a run which judges mutants does not obey as the user may expect.
    pub fn notices(&self) -> Vec<String> {
        let (flags, ignored, testing) = (&self.flags, &self.ignored, &self.options.testing);
        let level = ignored.level.as_deref().unwrap_or_default().to_lowercase();
        let skips_baseline = flags.baseline == "skip";
        let notices = [
            (flags.json, "--json has no effect without a list. See mutants.out/outcomes.json."),
            (flags.diff, "--diff has no effect without --list. See mutants.out/mutants.json."),
            (!flags.line_col, "--line-col=false has no effect without --list."),
            (
                skips_baseline && testing.timeout.is_none(),
                "With --baseline=skip and no --timeout, the time limit for tests is 300 s.",
            ),
            (
                ignored.jobserver_tasks.is_some(),
                "--jobserver-tasks has no effect. -j bounds the tests, and CARGO_BUILD_JOBS a build.",
            ),
            (
                ignored.leak_dirs,
                "--leak-dirs has no effect: the copies are always kept. --work-dir says where.",
            ),
            (
                matches!(&*level, "debug" | "trace" | "4" | "5"),
                "--level (CARGO_MUTANTS_TRACE_LEVEL) has no effect. PLAYPROOF_TRACE=1 prints each stage.",
            ),
        ];
        notices.into_iter().filter(|(is_due, _)| *is_due).map(|(_, it)| it.to_owned()).collect()
    }
}
