//! What changes while `cargo playproof` judges a mutant.

use std::sync::LazyLock;

use playproof_reports::protocol;

/// Whether a mutant is being judged, so that only the verdict matters: no shrinking, no saving.
pub(crate) fn is_on() -> bool {
    static ON: LazyLock<bool> = LazyLock::new(|| std::env::var_os(protocol::MUTATING).is_some());
    *ON
}

/// Whether the first failed check settles the matter.
pub(crate) fn fails_fast() -> bool {
    static ON: LazyLock<bool> = LazyLock::new(|| std::env::var_os(protocol::FAIL_FAST).is_some());
    *ON
}

/// Runs one unit of work, such as a run, a cell or an expansion, under a step budget of its own,
/// so that a mutant which hangs in a long check is stopped early. Free outside a woven build.
#[inline(always)]
pub(crate) fn budgeted<T>(unit: impl FnOnce() -> T) -> T {
    #[cfg(playproof_woven)]
    let _budget = __playproof::Unit::begin();
    unit()
}
