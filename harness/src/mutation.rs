//! What changes while `cargo playproof` judges a mutant.

use std::mem::DropGuard;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use playproof_reports::protocol;

/// How many callers are waiting for whole results. Their work is spread over threads.
static WHOLE_RESULTS_WANTED: AtomicUsize = AtomicUsize::new(0);

/// Whether a mutant is being judged, so that only the verdict matters: no shrinking, no saving. The
/// subcommand then keeps every core busy with a mutant of its own, and finds hangs itself.
pub(crate) fn is_on() -> bool {
    static ON: LazyLock<bool> = LazyLock::new(|| std::env::var_os(protocol::MUTATING).is_some());
    *ON && WHOLE_RESULTS_WANTED.load(Relaxed) == 0
}

/// Runs `work` without the shortcuts taken for a mutant. A test that asserts on a whole message, or
/// that a game hangs, would otherwise fail under every mutant.
pub(crate) fn with_whole_results<T>(work: impl FnOnce() -> T) -> T {
    WHOLE_RESULTS_WANTED.fetch_add(1, Relaxed);
    let _wanted = DropGuard::new((), |()| _ = WHOLE_RESULTS_WANTED.fetch_sub(1, Relaxed));
    work()
}

/// Whether the first failed check settles the matter.
pub(crate) fn fails_fast() -> bool {
    static ON: LazyLock<bool> = LazyLock::new(|| std::env::var_os(protocol::FAIL_FAST).is_some());
    *ON && WHOLE_RESULTS_WANTED.load(Relaxed) == 0
}

/// Runs one unit of work, such as a run, a cell or an expansion, under a step budget of its own,
/// so that a mutant which hangs in a long check is stopped early. Free outside a woven build.
#[inline(always)]
pub(crate) fn budgeted<T>(unit: impl FnOnce() -> T) -> T {
    #[cfg(playproof_woven)]
    let _budget = __playproof::Unit::begin();
    unit()
}
