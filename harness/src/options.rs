//! What the environment asks of a test target.

use std::env;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use playproof_reports::protocol;

/// Set it to record every selected level's solution anew.
pub(crate) const RECORD: &str = "PLAYPROOF_RECORD";

/// The work that is left out while `cargo playproof` judges a mutant. By default none is.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Mode {
    /// Only passing or failing matters: nothing is shrunk, shown or saved. The subcommand keeps
    /// every core busy with a mutant of its own, and finds hangs itself.
    pub is_verdict_only: bool,
    /// The first failed check ends the process.
    pub fails_fast: bool,
}

/// The default overrides nothing, and touches no file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub mode: Mode,
    pub runs: Option<usize>,
    /// Budgets for each sweep, in place of its number of runs.
    pub steps: Option<usize>,
    pub time: Option<Duration>,
    pub seed: Option<u64>,
    /// The folder of the package under test, which holds its replays.
    pub package: Option<PathBuf>,
    /// Whether a new failure may be saved beside the tests.
    pub may_save: bool,
    /// Whether the solutions of levels are to be recorded anew.
    pub records: bool,
}

impl Options {
    pub fn from_env() -> Result<Self, String> {
        // Cargo and nextest set the variable, and start a test in that folder.
        let package = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        let mode = Mode {
            is_verdict_only: env::var_os(protocol::MUTATING).is_some(),
            fails_fast: env::var_os(protocol::FAIL_FAST).is_some(),
        };
        Ok(Options {
            mode,
            runs: number(protocol::RUNS)?,
            steps: number(protocol::STEPS)?,
            time: number(protocol::SECONDS)?.map(Duration::from_secs),
            seed: number(protocol::SEED)?,
            package: package.or_else(|| env::current_dir().ok()),
            may_save: !is_set("CI") && !mode.is_verdict_only,
            records: is_set(RECORD),
        })
    }
}

/// A variable's value, unless it is unset or blank.
fn variable(name: &str) -> Option<String> {
    Some(env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|text| !text.is_empty())
}

fn is_set(name: &str) -> bool {
    variable(name).is_some_and(|value| !["0", "false"].contains(&&*value.to_lowercase()))
}

fn number<T: FromStr>(name: &str) -> Result<Option<T>, String> {
    let parse = |text: String| {
        let number = text.replace('_', "").parse();
        number
            .map_err(|_| format!("{name} must be a whole number of up to 19 digits, not `{text}`"))
    };
    variable(name).map(parse).transpose()
}
