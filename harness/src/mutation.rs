//! What changes while `cargo playproof` judges a mutant.

use std::cell::Cell;
use std::sync::LazyLock;

use playproof_reports::protocol;

thread_local! {
    static WANTS_WHOLE_RESULTS: Cell<bool> = const { Cell::new(false) };
}

/// Whether the subcommand runs this process. It then keeps every core busy with a mutant of its
/// own, and finds hangs itself.
pub(crate) fn is_supervised() -> bool {
    static ON: LazyLock<bool> = LazyLock::new(|| std::env::var_os(protocol::MUTATING).is_some());
    *ON
}

/// Whether a mutant is being judged, so that only the verdict matters: no shrinking, no saving.
pub(crate) fn is_on() -> bool {
    is_supervised() && !WANTS_WHOLE_RESULTS.get()
}

/// Runs `work` without the shortcuts taken for a mutant. A test that asserts on a whole message
/// would otherwise fail under every mutant, and seem to catch them all.
pub(crate) fn with_whole_results<T>(work: impl FnOnce() -> T) -> T {
    let before = WANTS_WHOLE_RESULTS.replace(true);
    let results = work();
    WANTS_WHOLE_RESULTS.set(before);
    results
}

/// Whether the first failed check settles the matter.
pub(crate) fn fails_fast() -> bool {
    static ON: LazyLock<bool> = LazyLock::new(|| std::env::var_os(protocol::FAIL_FAST).is_some());
    *ON && !WANTS_WHOLE_RESULTS.get()
}

/// Runs one unit of work, such as a run, a cell or an expansion, under a step budget of its own,
/// so that a mutant which hangs in a long check is stopped early. Free outside a woven build.
#[inline(always)]
pub(crate) fn budgeted<T>(unit: impl FnOnce() -> T) -> T {
    #[cfg(playproof_woven)]
    let _budget = __playproof::Unit::begin();
    unit()
}
