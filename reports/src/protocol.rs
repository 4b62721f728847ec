//! The environment variables by which the subcommand, or a user, talks to a suite.

/// A folder into which each check writes its [`CheckResult`](crate::check::CheckResult), one JSON
/// file a check, so that a crash loses nothing and a process per test works.
pub const RESULTS_DIR: &str = "PLAYPROOF_RESULTS_DIR";

/// Set while a mutant is judged. Controls are then left out, since their failure says nothing
/// about the tests, and failures are neither shrunk nor saved.
pub const MUTATING: &str = "PLAYPROOF_MUTATING";

/// Set when one failed check is all that the subcommand needs: the suite exits at the first.
pub const FAIL_FAST: &str = "PLAYPROOF_FAIL_FAST";

/// The number of runs in every sweep, in place of the suite's own.
pub const RUNS: &str = "PLAYPROOF_RUNS";

/// The steps that every sweep plays. They decide its number of runs.
pub const STEPS: &str = "PLAYPROOF_STEPS";

/// The seconds for which every sweep goes on, once it has played its runs.
pub const SECONDS: &str = "PLAYPROOF_SECONDS";

/// The seed of every sweep, in place of the suite's own.
pub const SEED: &str = "PLAYPROOF_SEED";
