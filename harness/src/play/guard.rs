//! Runs the user's code: catches its panics, and limits its steps in a mutant.

use std::cell::Cell;
use std::fmt;
use std::panic::{self, AssertUnwindSafe};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use super::heartbeat;

/// A caught panic.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Panic {
    pub message: String,
    /// `file:line`. Two panics in one place count as the same bug.
    pub place: String,
}

impl fmt::Display for Panic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{} (at {})", self.message, self.place)
    }
}

thread_local! {
    static GUARDED: Cell<bool> = const { Cell::new(false) };
    static PLACE: Cell<Option<String>> = const { Cell::new(None) };
}

/// Runs `work`, catching a panic without printing it: shrinking repeats one hundreds of times.
pub(crate) fn guarded<T>(work: impl FnOnce() -> T) -> Result<T, Panic> {
    static HOOK: Once = Once::new();
    HOOK.call_once(|| {
        let print = panic::take_hook();
        panic::set_hook(Box::new(move |info| match GUARDED.get() {
            true => PLACE.set(info.location().map(|at| format!("{}:{}", at.file(), at.line()))),
            false => print(info),
        }));
    });
    let was_guarded = GUARDED.replace(true);
    let result = panic::catch_unwind(AssertUnwindSafe(work));
    GUARDED.set(was_guarded);
    result.map_err(|payload| {
        heartbeat::rest();
        if let Some(raised) = payload.downcast_ref::<Panic>() {
            return raised.clone();
        }
        let text = payload.downcast_ref::<String>().map(String::as_str);
        let text = text.or(payload.downcast_ref::<&str>().copied());
        Panic {
            message: text.unwrap_or("a panic without a message").to_owned(),
            place: PLACE.take().unwrap_or_else(|| "another thread".to_owned()),
        }
    })
}

/// Passes a caught panic on to the next [`guarded`].
pub(crate) fn raise(panic: Panic) -> ! {
    panic::resume_unwind(Box::new(panic))
}

/// Runs one unit of work, such as a run, a cell or an expansion, under a step budget of its own,
/// so that a mutant which hangs in a long check is stopped early. Free outside a woven build.
#[inline(always)]
pub(crate) fn budgeted<T>(unit: impl FnOnce() -> T) -> T {
    #[cfg(playproof_woven)]
    let _budget = __playproof::Unit::begin();
    unit()
}

/// Locks a mutex that holds nothing which a panic could leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
