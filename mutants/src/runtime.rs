//! The crate that woven code calls, as `__playproof`. It is compiled on its own with the user's
//! rustc, and is a module here only to share its constants and to be linted.
//!
//! It never allocates through Rust, since a test may count allocations, so it uses the C library.

use std::cell::Cell;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::marker::PhantomData;
use std::sync::Once;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicBool, AtomicPtr, AtomicU32, AtomicU64};

/// `record`, or four numbers: site, mutant, steps a thread may take, steps a unit may take.
pub const SWITCH_VARIABLE: &CStr = c"PLAYPROOF_SWITCH";
/// The file that events are appended to, each a little-endian `u64`: `value << 8 | kind`.
pub const LOG_VARIABLE: &CStr = c"PLAYPROOF_LOG";

/// Event: the site with this number was reached.
pub const REACHED: u8 = 1;
/// Event: a thread may take up to this many more steps before it reports again.
pub const STEPS: u8 = 2;
/// Event: no unit so far took more steps than this.
pub const UNIT_STEPS: u8 = 3;
/// Event: a step budget ran out.
pub const HUNG: u8 = 4;
/// Event: the mutant cannot be judged woven.
pub const IN_DOUBT: u8 = 5;

/// One more than the highest site number.
pub const SITES_MAX: usize = 1 << 20;

/// Where a process logs when our variables did not reach it: a build script, a macro, or a child
/// started with a cleared environment. No mutant can be switched on there.
const STRAY_LOG: Option<&str> = option_env!("PLAYPROOF_STRAY_LOG");

unsafe extern "C" {
    fn getenv(name: *const c_char) -> *const c_char;
    fn fopen(path: *const c_char, mode: *const c_char) -> *mut c_void;
    fn fwrite(bytes: *const c_void, size: usize, count: usize, file: *mut c_void) -> usize;
    fn fflush(file: *mut c_void) -> c_int;
    safe fn _exit(status: c_int) -> !;
}

static IS_RECORDING: AtomicBool = AtomicBool::new(false);
static SITE: AtomicU32 = AtomicU32::new(u32::MAX);
static MUTANT: AtomicU32 = AtomicU32::new(0);
static THREAD_BUDGET: AtomicU64 = AtomicU64::new(0);
static UNIT_BUDGET: AtomicU64 = AtomicU64::new(0);
static LOG: AtomicPtr<c_void> = AtomicPtr::new(std::ptr::null_mut());
/// The sites that are known to be off, and have been logged if need be.
static IS_SETTLED: [AtomicBool; SITES_MAX] = [const { AtomicBool::new(false) }; SITES_MAX];
static LONGEST_UNIT: AtomicU64 = AtomicU64::new(0);

thread_local! {
    /// Steps left. It stays 0 while recording, which keeps that work off the fast path.
    static FUEL: Cell<u64> = const { Cell::new(0) };
    static IS_FUELLED: Cell<bool> = const { Cell::new(false) };
    static TAKEN: Cell<u64> = const { Cell::new(0) };
    static REPORTED: Cell<u64> = const { Cell::new(0) };
}

/// Returns the number of the mutant that is on at this site, or 0.
#[inline(never)]
pub fn pick(site: u32) -> u32 {
    pick_inline(site)
}

/// [`pick`] for optimised code. Unoptimised, the call is the cheaper of the two.
#[inline(always)]
pub fn pick_inline(site: u32) -> u32 {
    // SAFETY: a run is refused if it could have `SITES_MAX` sites. Indexing would add a check and
    // its panic to each of them.
    let is_settled =
        unsafe { &*(&raw const IS_SETTLED).cast::<AtomicBool>().wrapping_add(site as usize) };
    if is_settled.load(Relaxed) { 0 } else { settle(site) }
}

#[cold]
#[inline(never)]
fn settle(site: u32) -> u32 {
    if !start_thread() {
        log(REACHED, site.into());
    } else if site == SITE.load(Relaxed) {
        return MUTANT.load(Relaxed);
    }
    IS_SETTLED[site as usize].store(true, Relaxed);
    0
}

/// Counts a step: a function, a closure or a loop's body begins.
#[inline(never)]
pub fn step() {
    match FUEL.get() {
        0 => step_without_fuel(),
        fuel => FUEL.set(fuel - 1),
    }
}

#[cold]
#[inline(never)]
fn step_without_fuel() {
    if IS_FUELLED.get() {
        stop(HUNG);
    }
    if start_thread() {
        return;
    }
    // Steps are reported ahead of time, so that a process may end at any moment.
    let taken = TAKEN.get() + 1;
    TAKEN.set(taken);
    if taken > REPORTED.get() {
        let ahead = 256 + taken / 8;
        REPORTED.set(REPORTED.get() + ahead);
        log(STEPS, ahead);
    }
}

/// Returns whether this thread runs on a budget, and gives it one if it has none yet.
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
    let switch = variable(SWITCH_VARIABLE).and_then(|text| text.to_str().ok()).unwrap_or("");
    let mut numbers = switch.split(',').map(|number| number.parse::<u64>().ok());
    let mut next = || numbers.next().flatten();
    match (next(), next(), next(), next()) {
        (Some(site), Some(mutant), Some(thread_budget), Some(unit_budget)) => {
            SITE.store(site as u32, Relaxed);
            MUTANT.store(mutant as u32, Relaxed);
            THREAD_BUDGET.store(thread_budget, Relaxed);
            UNIT_BUDGET.store(unit_budget, Relaxed);
        }
        _ => IS_RECORDING.store(true, Relaxed),
    }
}

fn variable(name: &CStr) -> Option<&'static CStr> {
    // SAFETY: the name is a C string, and so is a result that is not null. It is used at once.
    unsafe { getenv(name.as_ptr()).as_ref().map(|value| CStr::from_ptr(value)) }
}

fn log(kind: u8, value: u64) {
    static OPENED: Once = Once::new();
    OPENED.call_once(|| {
        let mut stray = [0; 4096];
        stray
            .iter_mut()
            .take(4095)
            .zip(STRAY_LOG.unwrap_or("").bytes())
            .for_each(|(to, byte)| *to = byte);
        let given = variable(SWITCH_VARIABLE).and(variable(LOG_VARIABLE));
        let path = given.map_or(stray.as_ptr().cast(), CStr::as_ptr);
        // SAFETY: both arguments are C strings.
        LOG.store(unsafe { fopen(path, c"ab".as_ptr()) }, Relaxed);
    });
    let (file, event) = (LOG.load(Relaxed), (value << 8 | u64::from(kind)).to_le_bytes());
    // SAFETY: the file is open and never closed, and `event` holds the 8 bytes written.
    let is_logged = !file.is_null()
        && unsafe { fwrite(event.as_ptr().cast(), 8, 1, file) == 1 && fflush(file) == 0 };
    if !is_logged {
        // A lost event could hide a test that reaches a site.
        std::process::abort();
    }
}

/// The reason goes in the log, since a `should_panic` doctest passes with any failing status.
fn stop(reason: u8) -> ! {
    log(reason, 0);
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
        let outside = FUEL.get().saturating_sub(UNIT_BUDGET.load(Relaxed));
        FUEL.set(FUEL.get() - outside);
        Unit { outside }
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        if IS_FUELLED.get() {
            return FUEL.set(FUEL.get() + self.outside);
        }
        let taken = TAKEN.get() - self.outside;
        if taken > LONGEST_UNIT.load(Relaxed) {
            LONGEST_UNIT.fetch_max(taken + taken / 8, Relaxed);
            log(UNIT_STEPS, taken + taken / 8);
        }
    }
}

/// What a function that returns `impl Iterator` returns once it is woven.
pub enum Items<I, T> {
    /// What its own body gives.
    Real(I),
    /// What a mutant gives: one item, or none.
    Fixed(Option<T>),
}

impl<I, T> Items<I, T> {
    /// Stands for `empty()` or `once(..)`.
    pub fn fixed(mut items: impl Iterator<Item = T>) -> Self {
        Items::Fixed(items.next())
    }
}

impl<I: Iterator<Item = T>, T> Iterator for Items<I, T> {
    type Item = T;

    fn next(&mut self) -> Option<T> {
        match self {
            Items::Real(items) => items.next(),
            Items::Fixed(item) => item.take(),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        match self {
            Items::Real(items) => items.size_hint(),
            Items::Fixed(item) => item.iter().size_hint(),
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
