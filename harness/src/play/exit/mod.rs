//! Fails the test of a game that ends the process, which with code 0 would pass every test in it.
//!
//! An exit cannot be cancelled, so the checks that have not run are lost. What can be done is to
//! say which check it happened in, and to change the code.

mod system;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicU32, AtomicUsize};
use std::sync::{Mutex, MutexGuard, Once, TryLockError};
use std::time::Duration;
use std::{process, thread};

use super::{heartbeat, lock};

/// The exit code of a failed libtest run.
pub(crate) const TESTS_FAILED: u8 = 101;

const ADVICE: &str = "no other check can report after that: let the game note that it wants to \
                      quit, and leave `process::exit` to its main loop";

/// Takes the failure of a check, and returns what to print.
type Report = Box<dyn Fn(String) -> String + Send>;

enum Work {
    /// A suite outside its checks, where the game may run to list its inputs or load its levels.
    Suite(String),
    Check(String, Report),
}

static UNFINISHED: Mutex<BTreeMap<usize, Work>> = Mutex::new(BTreeMap::new());
static IS_OUR_OWN_EXIT: AtomicBool = AtomicBool::new(false);

thread_local! {
    /// Has no destructor, so it can still be read while the process ends.
    static CHECK: Cell<Option<usize>> = const { Cell::new(None) };
}

/// While one exists, an exit is a failure.
pub(crate) struct Forbidden(usize);

impl Forbidden {
    pub fn in_suite(name: &str) -> Self {
        Self::during(Work::Suite(name.to_owned()))
    }

    fn during(work: Work) -> Self {
        static HOOK: Once = Once::new();
        static NEXT: AtomicUsize = AtomicUsize::new(0);
        HOOK.call_once(|| {
            PROCESS.store(process::id(), SeqCst);
            system::call_at_exit();
        });
        let id = NEXT.fetch_add(1, SeqCst);
        lock(&UNFINISHED).insert(id, work);
        Forbidden(id)
    }
}

impl Drop for Forbidden {
    fn drop(&mut self) {
        // What a report holds is dropped outside the lock.
        let work = lock(&UNFINISHED).remove(&self.0);
        drop(work);
    }
}

/// Runs the check `name`. If the process ends meanwhile, `report` is given its failure.
pub(crate) fn forbidden_in<T>(
    name: &str,
    report: impl Fn(String) -> String + Send + 'static,
    check: impl FnOnce() -> T,
) -> T {
    let forbidden = Forbidden::during(Work::Check(name.to_owned(), Box::new(report)));
    let outer = CHECK.replace(Some(forbidden.0));
    let result = check();
    CHECK.set(outer);
    result
}

/// The check that the current thread runs or plays games for.
pub(crate) fn current_check() -> Option<usize> {
    CHECK.get().or_else(heartbeat::check_served)
}

/// Ends the process for a failure that has already been reported.
pub(crate) fn after_failure() -> ! {
    IS_OUR_OWN_EXIT.store(true, SeqCst);
    process::exit(TESTS_FAILED.into())
}

/// The process that set the hook. A forked child inherits the hook, and may exit as it likes.
static PROCESS: AtomicU32 = AtomicU32::new(0);

/// Called on the thread that ends the process, whether by Rust's `exit` or by C's.
fn at_exit() {
    if PROCESS.load(SeqCst) != process::id() || IS_OUR_OWN_EXIT.load(SeqCst) {
        return;
    }
    let failures = match lock_if_possible() {
        Some(unfinished) => failures(&unfinished, current_check()),
        None => vec!["the game ended the process".to_owned()],
    };
    if !failures.is_empty() {
        let text = String::from_iter(failures.iter().map(|it| format!("\nerror: {it}\n")));
        system::end_now(&text, TESTS_FAILED);
    }
}

/// Windows has stopped every other thread by now, so one that held the lock never gives it up.
fn lock_if_possible() -> Option<MutexGuard<'static, BTreeMap<usize, Work>>> {
    for _ in 0..1000 {
        match UNFINISHED.try_lock() {
            Ok(unfinished) => return Some(unfinished),
            Err(TryLockError::Poisoned(poisoned)) => return Some(poisoned.into_inner()),
            Err(TryLockError::WouldBlock) => thread::sleep(Duration::from_millis(10)),
        }
    }
    None
}

fn failures(unfinished: &BTreeMap<usize, Work>, culprit: Option<usize>) -> Vec<String> {
    let ended = |when: String| format!("the game ended the process {when}\n{ADVICE}");
    if let Some(culprit) = culprit {
        return vec![match unfinished.get(&culprit) {
            Some(Work::Check(name, report)) => report(ended(format!("in {name}"))),
            _ => ended("in a step that had been given up as a hang".to_owned()),
        }];
    }
    // The game started this thread itself, so any check that is running may be the cause.
    let (mut checks, mut suites) = (Vec::new(), Vec::new());
    for work in unfinished.values() {
        match work {
            Work::Check(name, report) => {
                checks.push(report(ended(format!("from a thread of its own, during {name}"))));
            }
            Work::Suite(name) => suites.push(name.as_str()),
        }
    }
    if checks.is_empty() && !suites.is_empty() {
        return vec![ended(format!("outside the checks of {}", suites.join(" and ")))];
    }
    checks
}
