//! The crate that woven code calls, as `__playproof`. It is compiled on its own with the user's
//! rustc, and is a module here only to share its constants and to be linted.
//!
//! It never allocates through Rust, since a test may count allocations, so it uses the C library.

#[cfg(all(
    target_os = "linux",
    target_env = "gnu",
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64")
))]
mod repetition;

/// Elsewhere nothing is proven, and every suspected hang is played out.
#[cfg(not(all(
    target_os = "linux",
    target_env = "gnu",
    target_pointer_width = "64",
    any(target_arch = "x86_64", target_arch = "aarch64")
)))]
mod repetition {
    pub fn step_is_watched() -> bool {
        false
    }

    pub fn is_proven() -> bool {
        false
    }
}

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
#[cfg(playproof_woven)]
pub use std::iter::empty;
use std::marker::PhantomData;
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU64};

/// Either `record`, or numbers: the step budgets of a thread and of a [`Unit`], 1 to continue past
/// them or 0 to stop, then a site and a mutant number for each mutant that is on.
pub const SWITCH_VARIABLE: &CStr = c"PLAYPROOF_SWITCH";
/// The file that events are appended to, each a little-endian `u64`: `value << 8 | kind`.
pub const LOG_VARIABLE: &CStr = c"PLAYPROOF_LOG";

/// Event: the site with this number was reached.
pub const REACHED: u8 = 1;
/// Event: a thread may take up to this many more steps before it reports again.
pub const STEPS: u8 = 2;
/// Event: no unit so far took more steps than this.
pub const UNIT_STEPS: u8 = 3;
/// Event: a step budget ran out, and the process stopped.
pub const OVER_BUDGET: u8 = 4;
/// Event: the mutant cannot be judged woven.
pub const IN_DOUBT: u8 = 5;
/// Event: the process with this id would never have ended, and stopped.
pub const ENDLESS: u8 = 6;
/// Event: a unit ended after a step budget had run out.
pub const RECOVERED: u8 = 7;
/// Event: a thread's stack has grown by this many bytes since its first step.
pub const STACK: u8 = 8;
/// Event: a step budget ran out, and the process continues.
pub const OVERSPENT: u8 = 9;

/// A stack that grows by less is not logged.
pub const STACK_BYTES_UNLOGGED: usize = 2048;

/// One more than the highest site number.
pub const SITES_MAX: usize = 1 << 18;

/// How many mutants can be on at once.
pub const MUTANTS_ON_MAX: usize = 64;

/// Where a process logs when our variables did not reach it: a build script, a macro, or a child
/// started with a cleared environment. No mutant can be switched on there.
#[cfg(playproof_woven)]
const STRAY_LOG: &str = concat!(env!("PLAYPROOF_STRAY_LOG"), "\0");
#[cfg(not(playproof_woven))]
const STRAY_LOG: &str = "\0";

/// With a mutant on, loop iterations are charged to the step budget this many at a time.
const ITERATIONS_PER_CHARGE: u8 = 64;

unsafe extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
    fn strtoull(text: *const c_char, rest: *mut *const c_char, base: c_int) -> u64;
    fn fopen(path: *const c_char, mode: *const c_char) -> *mut c_void;
    fn fwrite(bytes: *const c_void, size: usize, count: usize, file: *mut c_void) -> usize;
    fn fflush(file: *mut c_void) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

static IS_RECORDING: AtomicBool = AtomicBool::new(false);
static IGNORES_BUDGET: AtomicBool = AtomicBool::new(false);

// Woven code reads the next three statics at every switch and loop. They are not atomics, since an
// atomic load is a function call in unoptimised code.
//
// `configure` writes them once, in the first thread that runs woven code. Another thread may read
// them at that moment, which is formally a data race. We rely on two things instead:
// - An aligned load of up to 8 bytes gives the old value or the new one, as on all 64-bit targets.
// - Any mix of old and new values gives the right answer, however long the compiler keeps an old
//   one. An old value only leads to the slow path, which waits for `configure` and reads atomics.

/// A mask of the bits that are clear in the [`key`] of every active site, so a key that overlaps it
/// has no mutant on. It is 0 while recording and until the switch variable has been read.
static mut INACTIVE_MASK: u64 = 0;
/// A loop charges its iterations when their count has none of these bits. 0 charges every one.
static mut ITERATION_MASK: u8 = 0;
/// One active mutant: its number in the upper half, and its site in the lower.
static mut ON: u64 = 0;
/// All the active mutants, in the same form.
static ALL_ON: [AtomicU64; MUTANTS_ON_MAX] = [const { AtomicU64::new(0) }; MUTANTS_ON_MAX];
static THREAD_BUDGET: AtomicU64 = AtomicU64::new(0);
static UNIT_BUDGET: AtomicU64 = AtomicU64::new(0);
static LOG: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
/// A bit for each site that has been reached, and has no mutant on.
static IS_REACHED: [AtomicU64; SITES_MAX / 64] = [const { AtomicU64::new(0) }; SITES_MAX / 64];
static LONGEST_UNIT: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// Steps left. It stays 0 while recording, which keeps that work off the fast path.
    static FUEL: Cell<u64> = const { Cell::new(0) };
    static IS_FUELLED: Cell<bool> = const { Cell::new(false) };
    static TAKEN: Cell<u64> = const { Cell::new(0) };
    static REPORTED: Cell<u64> = const { Cell::new(0) };
    /// The steps that were last granted to continue past the budget, or 0.
    static REFILL: Cell<u64> = const { Cell::new(0) };
    static HAS_RECOVERED: Cell<bool> = const { Cell::new(false) };
    /// The address of the first step's frame, and the one below which a frame is next logged.
    static STACK_START: Cell<usize> = const { Cell::new(0) };
    static STACK_MARK: Cell<usize> = const { Cell::new(usize::MAX) };
}

/// Encodes a site for woven code. Of any two keys, each has a bit that the other lacks, so one mask
/// test rejects an inactive site.
pub const fn key(site: u32) -> u64 {
    (!site as u64) << 32 | site as u64
}

/// Returns the number of the mutant that is on at this site, or 0.
#[inline(always)]
pub fn pick(key: u64) -> u32 {
    // SAFETY: see the comment on the statics.
    unsafe {
        if key & INACTIVE_MASK != 0 {
            0
        } else if ON as u32 == key as u32 {
            (ON >> 32) as u32
        } else {
            visit(key as u32)
        }
    }
}

#[cold]
#[inline(never)]
fn visit(site: u32) -> u32 {
    let (word, bit) = (&IS_REACHED[site as usize / 64], 1 << (site % 64));
    if word.load(Relaxed) & bit == 0 { first_visit(site, word, bit) } else { 0 }
}

#[cold]
#[inline(never)]
fn first_visit(site: u32, word: &AtomicU64, bit: u64) -> u32 {
    if !start_thread() {
        log(REACHED, site.into());
    } else if let Some(on) = ALL_ON.iter().find(|on| on.load(Relaxed) as u32 == site) {
        return (on.load(Relaxed) >> 32) as u32;
    }
    word.fetch_or(bit, Relaxed);
    0
}

/// Counts a loop iteration as a step. With a mutant on, an incomplete last group of iterations goes
/// uncounted, which can only delay a suspicion and saves short loops a call.
#[inline(always)]
pub fn lap(laps: &mut u8) {
    *laps = laps.wrapping_add(1);
    // SAFETY: see the comment on the statics.
    if unsafe { *laps & ITERATION_MASK == 0 } {
        charge_iterations();
    }
}

#[cold]
#[inline(never)]
fn charge_iterations() {
    FUEL.set(FUEL.get().saturating_sub(u64::from(ITERATIONS_PER_CHARGE) - 1));
    take_fuel();
}

/// Counts a step: a function or a closure begins. `frame` shows how deep the stack is, and keeps
/// the optimiser from turning recursion into a loop, which could not overflow it.
#[inline(never)]
pub fn step(frame: &mut u8) {
    let address = std::ptr::from_mut(frame).expose_provenance();
    if address < STACK_MARK.get() {
        note_stack(address);
    }
    take_fuel();
}

#[cold]
#[inline(never)]
fn note_stack(address: usize) {
    if STACK_START.get() == 0 {
        STACK_START.set(address);
    } else {
        log(STACK, (STACK_START.get() - address) as u64);
    }
    let margin = ((STACK_START.get() - address) / 4).max(STACK_BYTES_UNLOGGED);
    STACK_MARK.set(address.saturating_sub(margin));
}

#[inline(always)]
fn take_fuel() {
    match FUEL.get() {
        0 => step_without_fuel(),
        fuel => FUEL.set(fuel - 1),
    }
}

/// Handles an exhausted step budget. That only suggests a hang, unless the state is seen to repeat.
#[cold]
#[inline(never)]
fn overspend() {
    if repetition::is_proven() {
        stop(ENDLESS);
    }
    if repetition::step_is_watched() {
        return;
    }
    if !IGNORES_BUDGET.load(Relaxed) {
        stop(OVER_BUDGET);
    }
    log(OVERSPENT, 0);
    REFILL.set(REFILL.get().max(UNIT_BUDGET.load(Relaxed)).saturating_mul(8));
    FUEL.set(REFILL.get());
}

#[cold]
#[inline(never)]
fn step_without_fuel() {
    if repetition::step_is_watched() {
        return;
    }
    if IS_FUELLED.get() {
        return overspend();
    }
    if start_thread() {
        return;
    }
    // Steps are reported ahead of time, so that a process may end at any moment.
    let taken = TAKEN.get() + 1;
    TAKEN.set(taken);
    if taken > REPORTED.get() {
        let ahead = 256 + taken / 32;
        REPORTED.set(REPORTED.get() + ahead);
        log(STEPS, ahead);
    }
}

/// Returns whether this thread runs on a budget, and gives it one if it has none yet.
#[inline(never)]
fn start_thread() -> bool {
    static CONFIGURED: Once = Once::new();
    CONFIGURED.call_once(configure);
    let is_budgeted = !IS_RECORDING.load(Relaxed);
    if is_budgeted && !IS_FUELLED.replace(true) {
        FUEL.set(THREAD_BUDGET.load(Relaxed));
    }
    is_budgeted
}

fn configure() {
    // SAFETY: `getenv` gives null or a C string, and `strtoull` moves on within that string. For
    // the statics, see their comment.
    unsafe {
        let mut rest = getenv(SWITCH_VARIABLE.as_ptr());
        if rest.is_null() || !(*rest as u8).is_ascii_digit() {
            return IS_RECORDING.store(true, Relaxed);
        }
        THREAD_BUDGET.store(strtoull(rest, &mut rest, 10), Relaxed);
        UNIT_BUDGET.store(strtoull(rest, &mut rest, 10), Relaxed);
        IGNORES_BUDGET.store(strtoull(rest, &mut rest, 10) == 1, Relaxed);
        let (mut mask, mut count) = (u64::MAX, 0);
        while *rest != 0 {
            let site = strtoull(rest, &mut rest, 10);
            ALL_ON[count].store(strtoull(rest, &mut rest, 10) << 32 | site, Relaxed);
            (mask, count) = (mask & !key(site as u32), count + 1);
        }
        (ON, INACTIVE_MASK, ITERATION_MASK) =
            (ALL_ON[0].load(Relaxed), mask, ITERATIONS_PER_CHARGE - 1);
    }
}

#[inline(never)]
fn log(kind: u8, value: u64) {
    static OPENED: Once = Once::new();
    // SAFETY: every path and mode is a C string, the file is never closed, and an event has 8 bytes.
    let is_logged = unsafe {
        OPENED.call_once(|| {
            let given = getenv(LOG_VARIABLE.as_ptr());
            let is_stray = given.is_null() || getenv(SWITCH_VARIABLE.as_ptr()).is_null();
            LOG.store(
                fopen(if is_stray { STRAY_LOG.as_ptr().cast() } else { given }, c"ab".as_ptr()),
                Relaxed,
            );
        });
        let (file, event) = (LOG.load(Relaxed), (value << 8 | u64::from(kind)).to_le_bytes());
        !file.is_null() && fwrite(event.as_ptr().cast(), 8, 1, file) == 1 && fflush(file) == 0
    };
    if !is_logged {
        // A lost event could hide a test that reaches a site.
        std::process::abort();
    }
}

/// The reason goes in the log, since a `should_panic` doctest passes with any failing status.
fn stop(reason: u8) -> ! {
    log(reason, std::process::id().into());
    _exit(1)
}

/// While it lives, this thread has a step budget of one unit of work. The harness makes one for
/// each run, cell or expansion.
pub struct Unit {
    /// While recording, the steps taken before it. Otherwise, the fuel set aside until it ends.
    outside: u64,
}

impl Unit {
    /// Starts a unit.
    pub fn begin() -> Unit {
        if !start_thread() {
            return Unit { outside: TAKEN.get() };
        }
        if REFILL.get() > 0 {
            return Unit { outside: 0 };
        }
        let outside = FUEL.get().saturating_sub(UNIT_BUDGET.load(Relaxed));
        FUEL.set(FUEL.get() - outside);
        Unit { outside }
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        if IS_FUELLED.get() {
            if REFILL.get() > 0 && !HAS_RECOVERED.replace(true) {
                log(RECOVERED, 0);
            }
            return FUEL.set(FUEL.get().saturating_add(self.outside));
        }
        let taken = TAKEN.get() - self.outside;
        if taken > LONGEST_UNIT.load(Relaxed) {
            LONGEST_UNIT.fetch_max(taken + taken / 8, Relaxed);
            log(UNIT_STEPS, taken + taken / 8);
        }
    }
}

/// The return type of a woven function that returns `impl Iterator`. Each copy of the body has its
/// own iterator type, and so its own depth in this nested enum.
pub enum Items<I, R> {
    /// What one body gives.
    These(I),
    /// What one of the rest gives.
    Rest(R),
}

/// Makes a mismatch of items an error in the mutant's own code, and not in the signature.
pub fn items<T, I: Iterator<Item = T>>(items: I) -> I {
    items
}

impl<I: Iterator, R: Iterator<Item = I::Item>> Iterator for Items<I, R> {
    type Item = I::Item;

    fn next(&mut self) -> Option<I::Item> {
        match self {
            Items::These(items) => items.next(),
            Items::Rest(items) => items.next(),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Items::These(items) => items.size_hint(),
            Items::Rest(items) => items.size_hint(),
        }
    }
}

/// Naming this draws a warning, which tells us that `cfg` left the code around it in the build.
#[deprecated = "playproof: built"]
pub const BUILT: () = ();

/// Stands in for `Default::default()`, and compiles whether or not `T` has a default. Where it has
/// none, method lookup ends at [`NoDefault::make`], whose warning saves us a failed build.
pub struct Probe<T>(NoDefault<T>);

/// See [`Probe`].
pub struct NoDefault<T>(PhantomData<fn() -> T>);

impl<T> Probe<T> {
    /// A probe whose type is yet to be inferred.
    pub fn unknown() -> Self {
        Probe(NoDefault(PhantomData))
    }

    /// Used in dead code, so that `T` is inferred before `make` is looked up.
    pub fn hint(&self) -> T {
        stop(IN_DOUBT)
    }
}

impl<T: Default> Probe<T> {
    /// The default.
    pub fn make(&self) -> T {
        T::default()
    }
}

impl<T> std::ops::Deref for Probe<T> {
    type Target = NoDefault<T>;

    fn deref(&self) -> &NoDefault<T> {
        &self.0
    }
}

impl<T> NoDefault<T> {
    /// Never runs, unless its warning was lost.
    #[deprecated = "playproof: no default"]
    pub fn make(&self) -> T {
        stop(IN_DOUBT)
    }
}
