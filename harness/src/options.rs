//! What the environment asks of a test target.

use std::env;
use std::path::PathBuf;
use std::str::FromStr;

use playproof_reports::protocol;

use crate::mutation;

/// The default asks nothing, and touches no file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Options {
    pub runs: Option<usize>,
    pub seed: Option<u64>,
    /// The folder of the package under test, which holds its replays.
    pub package: Option<PathBuf>,
    /// Whether a new failure may be saved beside the tests.
    pub may_save: bool,
}

impl Options {
    pub fn from_env() -> Result<Self, String> {
        let is_ci = variable("CI").is_some_and(|ci| !["0", "false"].contains(&&*ci.to_lowercase()));
        // Cargo and nextest set the variable, and start a test in that folder.
        let package = env::var_os("CARGO_MANIFEST_DIR").map(PathBuf::from);
        Ok(Options {
            runs: number(protocol::RUNS)?,
            seed: number(protocol::SEED)?,
            package: package.or_else(|| env::current_dir().ok()),
            may_save: !is_ci && !mutation::is_on(),
        })
    }
}

/// A variable's value, unless it is unset or blank.
fn variable(name: &str) -> Option<String> {
    Some(env::var_os(name)?.to_string_lossy().trim().to_owned()).filter(|text| !text.is_empty())
}

fn number<T: FromStr>(name: &str) -> Result<Option<T>, String> {
    let parse = |text: String| {
        let number = text.replace('_', "").parse();
        number
            .map_err(|_| format!("{name} must be a whole number of up to 19 digits, not `{text}`"))
    };
    variable(name).map(parse).transpose()
}
