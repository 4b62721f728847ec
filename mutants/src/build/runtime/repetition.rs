//! Proves that a process will never end, by showing that its whole state repeats.
//!
//! A program that gets no outside input, and whose registers and memory return to an earlier state,
//! loops for ever. So the other threads must be asleep with no timeout, and a forked copy runs on
//! in a sandbox, where any system call or clock read ends the attempt. If anything is uncertain the
//! answer is "not proven", and the mutant is played out.

use std::ffi::{CStr, c_char, c_int, c_long, c_ulong, c_void};
use std::io::Write;
use std::sync::atomic::AtomicPtr;
use std::sync::atomic::Ordering::Relaxed;
use std::{ptr, slice};

#[cfg(target_arch = "x86_64")]
const SYSTEM_CALLS: SystemCalls = SystemCalls { exit_group: 231, futex: 202 };
#[cfg(target_arch = "aarch64")]
const SYSTEM_CALLS: SystemCalls = SystemCalls { exit_group: 94, futex: 98 };

struct SystemCalls {
    exit_group: u32,
    futex: usize,
}

/// The copy's exit code when it has seen a state twice. No test's own `exit` is likely to give it.
const REPEATED: c_int = 213;

/// The CPU time that the copy gets.
const MICROSECONDS_MAX: c_long = 40_000;

/// A larger process takes too long to copy and compare.
const BYTES_MAX: usize = 128 << 20;
const REGIONS_MAX: usize = 256;

/// The steps for which the first state is kept. Each later one is kept four times as long.
const FIRST_PERIOD: u64 = 2048;

const SIGSEGV: c_int = 11;
const SIGSYS: c_int = 31;

unsafe extern "C" {
    fn open(path: *const c_char, flags: c_int, ...) -> c_int;
    fn read(file: c_int, bytes: *mut c_void, count: usize) -> isize;
    fn close(file: c_int) -> c_int;
    fn opendir(path: *const c_char) -> *mut c_void;
    fn readdir(folder: *mut c_void) -> *const FolderEntry;
    fn closedir(folder: *mut c_void) -> c_int;
    fn mmap(at: usize, size: usize, access: c_int, flags: c_int, file: c_int, from: i64) -> isize;
    fn munmap(at: usize, size: usize) -> c_int;
    fn fork() -> c_int;
    fn waitpid(child: c_int, status: *mut c_int, options: c_int) -> c_int;
    fn prctl(option: c_int, ...) -> c_int;
    fn signal(number: c_int, handler: extern "C" fn(c_int)) -> usize;
    fn setitimer(which: c_int, timer: *const [c_long; 4], old: *mut c_void) -> c_int;
    fn _setjmp(registers: *mut [usize; 64]) -> c_int;
    safe fn gettid() -> c_int;
    safe fn _exit(status: c_int) -> !;
}

#[repr(C)]
struct FolderEntry {
    _place: [u64; 2],
    _size_and_kind: [u8; 3],
    name: c_char,
}

#[derive(Clone, Copy, Default)]
struct Region {
    start: usize,
    end: usize,
}

/// The memory that a process can write, and the code through which it reads the clock.
struct Map {
    regions: [Region; REGIONS_MAX],
    count: usize,
    bytes: usize,
    clock: Region,
}

/// What the copy remembers. It lies in memory of its own, which is no part of the state.
struct Watch {
    map: Map,
    /// Where the stack ended when the state was kept.
    stack_end: usize,
    steps_left: u64,
    period: u64,
    /// The word that last differed, and its kept value. It usually differs again.
    difference: Option<(usize, usize)>,
    kept: *mut usize,
}

/// Set only in the copy.
static WATCH: AtomicPtr<Watch> = AtomicPtr::new(ptr::null_mut());

/// Forks the copy and waits for what it finds. In the copy it returns `false` at once.
pub fn is_proven() -> bool {
    let is_isolated = other_threads_sleep() && handles_no_signal();
    let Some(map) = is_isolated.then(map_memory).flatten() else { return false };
    // SAFETY: the copy has only this thread, and ends at its first system call, so it cannot wait
    // for a lock or touch anything outside.
    let (copy, mut status) = (unsafe { fork() }, 0);
    if copy == 0 {
        begin_watch(map);
    }
    // SAFETY: `status` outlives the call.
    copy > 0 && unsafe { waitpid(copy, &mut status, 0) } == copy && status == REPEATED << 8
}

/// `None` if the file cannot be read, or does not fit.
fn read_text<'a>(path: &CStr, buffer: &'a mut [u8]) -> Option<&'a str> {
    let mut filled = 0;
    // SAFETY: the path is a C string, and no read is given more room than the buffer has left.
    let last = unsafe {
        let file = open(path.as_ptr(), 0);
        let last = loop {
            match read(file, buffer[filled..].as_mut_ptr().cast(), buffer.len() - filled) {
                count if count > 0 => filled += count as usize,
                last => break last,
            }
        };
        close(file);
        last
    };
    (last == 0 && filled < buffer.len()).then(|| str::from_utf8(&buffer[..filled]).ok())?
}

fn hexadecimal(text: &str) -> Option<usize> {
    usize::from_str_radix(text.trim().trim_start_matches("0x"), 16).ok()
}

/// Checks twice, since a thread could wake one that was already checked and then fall asleep
/// itself.
fn other_threads_sleep() -> bool {
    let first = wakings_of_sleepers();
    first.is_some() && first == wakings_of_sleepers()
}

/// How often the other threads have been woken, if each waits for this process with no time limit.
fn wakings_of_sleepers() -> Option<u64> {
    // SAFETY: the path is a C string.
    let folder = unsafe { opendir(c"/proc/self/task".as_ptr()) };
    if folder.is_null() {
        return None;
    }
    // SAFETY: the folder is open, and an entry's name is a C string that lasts until the next read.
    let threads = std::iter::from_fn(|| unsafe {
        let entry = readdir(folder);
        let name = (!entry.is_null()).then(|| CStr::from_ptr(&raw const (*entry).name))?;
        Some(name.to_str().ok().and_then(|name| name.parse::<c_int>().ok()))
    });
    let wakings = threads.flatten().filter(|&thread| thread != gettid()).map(wakings_of).sum();
    // SAFETY: it is not used again.
    unsafe { closedir(folder) };
    wakings
}

fn wakings_of(thread: c_int) -> Option<u64> {
    const WAIT_PRIVATELY: [usize; 2] = [128, 128 | 9];
    const BY_REAL_TIME: usize = 256;
    /// As `pthread_join` waits, for a thread's end.
    const JOIN: usize = 256 | 9;
    let (mut path, mut buffer) = ([0; 64], [0; 8192]);
    write!(&mut path[..], "/proc/self/task/{thread}/syscall\0").ok()?;
    let mut call = read_text(CStr::from_bytes_until_nul(&path).ok()?, &mut buffer)?.split(' ');
    let number = call.next()?.parse() == Ok(SYSTEM_CALLS.futex);
    let (operation, time_limit) = (hexadecimal(call.nth(1)?)?, hexadecimal(call.nth(1)?)?);
    let waits = WAIT_PRIVATELY.contains(&(operation & !BY_REAL_TIME)) || operation == JOIN;
    if !(number && waits && time_limit == 0) {
        return None;
    }
    write!(&mut path[..], "/proc/self/task/{thread}/status\0").ok()?;
    let status = read_text(CStr::from_bytes_until_nul(&path).ok()?, &mut buffer)?;
    field(status, "voluntary_ctxt_switches:")?.parse().ok()
}

fn field<'a>(status: &'a str, name: &str) -> Option<&'a str> {
    status.lines().find_map(|line| line.strip_prefix(name)).map(str::trim)
}

/// A timer's signal could end a loop, if the program has a handler for it.
fn handles_no_signal() -> bool {
    // Rust handles SIGBUS and SIGSEGV, and the C library keeps 32 and 33 for its threads.
    const ALWAYS_HANDLED: usize = 1 << 6 | 1 << 10 | 1 << 31 | 1 << 32;
    let mut buffer = [0; 8192];
    let status = read_text(c"/proc/self/status", &mut buffer);
    let handled = status.and_then(|status| hexadecimal(field(status, "SigCgt:")?));
    handled.is_some_and(|handled| handled & !ALWAYS_HANDLED == 0)
}

/// `None` if the process shares memory with another, or is too large.
fn map_memory() -> Option<Map> {
    let none = Region::default();
    let mut map = Map { regions: [none; REGIONS_MAX], count: 0, bytes: 0, clock: none };
    for line in read_text(c"/proc/self/maps", &mut [0; 32 << 10])?.lines() {
        let (range, rest) = line.split_once(' ')?;
        let (start, end) = range.split_once('-')?;
        let region = Region { start: hexadecimal(start)?, end: hexadecimal(end)? };
        match rest.as_bytes() {
            [_, _, _, b's', ..] => return None,
            [b'r', b'w', ..] => {
                *map.regions.get_mut(map.count)? = region;
                (map.count, map.bytes) = (map.count + 1, map.bytes + region.end - region.start);
            }
            _ if rest.ends_with("[vdso]") => map.clock = region,
            _ => {}
        }
    }
    (map.bytes <= BYTES_MAX).then_some(map)
}

/// One instruction of a seccomp filter: its code, two jumps and a value.
#[repr(C)]
struct Instruction(u16, u8, u8, u32);

#[repr(C)]
struct Filter(u16, *const Instruction);

extern "C" fn give_up(_signal: c_int) {
    _exit(0)
}

/// Shuts the copy off from everything outside it.
fn begin_watch(map: Map) {
    const READ_AND_WRITE: c_int = 3;
    const PRIVATE_AND_ANONYMOUS: c_int = 0x22;
    const CPU_TIMER: c_int = 2;
    const SET_SECCOMP: c_int = 22;
    const SET_TSC: c_int = 26;
    const SET_NO_NEW_PRIVS: c_int = 38;
    let only_exit = [
        // Load the call's number. If it is that of `exit_group`, allow it; else raise SIGSYS.
        Instruction(0x20, 0, 0, 0),
        Instruction(0x15, 0, 1, SYSTEM_CALLS.exit_group),
        Instruction(0x06, 0, 0, 0x7fff_0000),
        Instruction(0x06, 0, 0, 0x0003_0000),
    ];
    let filter = Filter(only_exit.len() as u16, only_exit.as_ptr());
    let [zero, one, two]: [c_ulong; 3] = [0, 1, 2];
    // SAFETY: the new memory has room for a `Watch` and every region after it, and each pointer
    // that a call is given outlives the call. Whatever then uses the clock's code faults.
    let is_shut_off = unsafe {
        let size = size_of::<Watch>() + map.bytes;
        let memory = mmap(0, size, READ_AND_WRITE, PRIVATE_AND_ANONYMOUS, -1, 0);
        if memory == -1 {
            _exit(0);
        }
        let (watch, clock) = (memory as *mut Watch, map.clock);
        let (period, kept) = (FIRST_PERIOD / 4, watch.add(1).cast());
        watch.write(Watch { map, stack_end: 0, steps_left: 0, period, difference: None, kept });
        WATCH.store(watch, Relaxed);
        signal(SIGSEGV, give_up);
        signal(SIGSYS, give_up);
        setitimer(CPU_TIMER, &[0, 0, 0, MICROSECONDS_MAX], ptr::null_mut()) == 0
            && (clock.start == 0 || munmap(clock.start, clock.end - clock.start) == 0)
            && (prctl(SET_TSC, two, zero, zero, zero) == 0 || cfg!(target_arch = "aarch64"))
            && prctl(SET_NO_NEW_PRIVS, one, zero, zero, zero) == 0
            && prctl(SET_SECCOMP, two, &raw const filter, zero, zero) == 0
    };
    if !is_shut_off {
        _exit(0);
    }
}

/// Whether this is the copy, which then looks at its state.
pub fn step_is_watched() -> bool {
    let is_copy = !WATCH.load(Relaxed).is_null();
    if is_copy {
        look();
    }
    is_copy
}

/// Compares the state with the one that was kept. The registers go on the stack, to be part of it.
#[inline(never)]
fn look() {
    let mut registers = [0; 64];
    // SAFETY: the buffer is larger than a `jmp_buf`, and nothing jumps back. Only the copy gets
    // here, whose one thread has the watch to itself.
    unsafe {
        _setjmp(&mut registers);
        (*WATCH.load(Relaxed)).look((&raw const registers).expose_provenance());
    }
}

impl Watch {
    /// Brent's cycle detection: compare with one saved state, which is replaced at growing
    /// intervals.
    #[inline(never)]
    fn look(&mut self, stack_end: usize) {
        if self.steps_left == 0 {
            self.period *= 4;
            self.steps_left = self.period;
            return self.keep(stack_end);
        }
        self.steps_left -= 1;
        if stack_end == self.stack_end && !self.differs() {
            _exit(REPEATED);
        }
    }

    /// Each region's live words, and where their copy goes. Unused stack holds garbage, and is
    /// skipped.
    fn parts(&self) -> impl Iterator<Item = (&[usize], *mut usize)> {
        self.map.regions[..self.map.count].iter().scan(self.kept, |next, &Region { start, end }| {
            let start = if (start..end).contains(&self.stack_end) { self.stack_end } else { start };
            let (words, place) = ((end - start) / size_of::<usize>(), *next);
            *next = place.wrapping_add(words);
            // SAFETY: the region is mapped, and nothing can unmap it or write it meanwhile.
            Some((
                unsafe { slice::from_raw_parts(ptr::with_exposed_provenance(start), words) },
                place,
            ))
        })
    }

    #[inline(never)]
    fn keep(&mut self, stack_end: usize) {
        let mut regions = self.map.regions.iter();
        if !regions.any(|region| (region.start..region.end).contains(&stack_end)) {
            // The stack has outgrown the map.
            _exit(0);
        }
        (self.stack_end, self.difference) = (stack_end, None);
        for (live, place) in self.parts() {
            // SAFETY: `begin_watch` made room for every region.
            unsafe { place.copy_from_nonoverlapping(live.as_ptr(), live.len()) };
        }
    }

    #[inline(never)]
    fn differs(&mut self) -> bool {
        // SAFETY: the address is from `parts`.
        let word_at = |at| unsafe { ptr::with_exposed_provenance::<usize>(at).read_volatile() };
        if self.difference.is_some_and(|(at, kept)| word_at(at) != kept) {
            return true;
        }
        let first_difference = |(live, place): (&[usize], *mut usize)| {
            // SAFETY: `keep` wrote this many words there.
            let kept = unsafe { slice::from_raw_parts(place, live.len()) };
            let mut pages = live.chunks(512).zip(kept.chunks(512));
            let (live, kept) = pages.find(|(live, kept)| live != kept)?;
            let (live, kept) = live.iter().zip(kept).find(|(live, kept)| live != kept)?;
            Some((ptr::from_ref(live).expose_provenance(), *kept))
        };
        // The stack is the likeliest to differ.
        let stack = self.parts().filter(|(live, _)| live.as_ptr().addr() == self.stack_end);
        let difference = stack.chain(self.parts()).find_map(first_difference);
        self.difference = difference;
        difference.is_some()
    }
}
