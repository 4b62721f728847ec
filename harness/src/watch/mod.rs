//! Notices a game that never returns from a step.
//!
//! A thread cannot be killed, so a check runs on a rayon pool that it has to itself while the
//! thread that called it keeps watch. A pool in which a game hangs is left behind, and no other
//! check waits for it.

mod pulse;
mod recorded;

use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::guard::{guarded, raise};
use crate::{exit, mutation};
use pulse::Pulse;
pub(crate) use pulse::{Watched, begin_run, check_served, rest};
pub(crate) use recorded::check;

/// A hang is this many looks in a row at the same step. Counting looks, and not reading the clock,
/// forgives a process that was suspended or stopped in a debugger.
const LOOKS_TO_HANG: u32 = 10;

/// As much as a program's main thread has on Linux and macOS.
const STACK_BYTES: usize = 8 << 20;

/// Where a game stopped.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Hang {
    /// What [`begin_run`] was last told on that thread.
    pub run: usize,
    /// The step that it is in, counted from 1, or 0 while it is built or first viewed.
    pub step: usize,
}

impl Hang {
    /// What happened, as the start of a headline.
    pub fn describe(step: usize, seconds_max: f64) -> String {
        match step {
            0 => format!("the game did not start within {seconds_max} s"),
            _ => format!("the game did not return from step {step} within {seconds_max} s"),
        }
    }
}

/// Runs `work`, and the parallel iterators in it, on as many threads as rayon would use here.
pub(crate) fn run<T: Send + 'static>(
    step_seconds_max: f64,
    work: impl FnOnce() -> T + Send + 'static,
) -> Result<T, Hang> {
    match mutation::is_on() {
        true => Ok(work()),
        false => Crew::hire(rayon::current_num_threads()).watch(step_seconds_max, work),
    }
}

/// Locks a mutex that holds nothing which a panic could leave half changed.
pub(crate) fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

/// A pool, and the pulse of each of its threads.
struct Crew {
    pool: ThreadPool,
    pulses: &'static [Pulse],
}

static IDLE_CREWS: Mutex<Vec<Crew>> = Mutex::new(Vec::new());

impl Crew {
    fn hire(threads: usize) -> Self {
        let mut idle = lock(&IDLE_CREWS);
        if let Some(index) = idle.iter().position(|crew| crew.pulses.len() == threads) {
            return idle.swap_remove(index);
        }
        // A crew lives as long as the process, idle or stuck.
        let pulses: &[Pulse] = Vec::leak(Vec::from_fn(threads, |_| Pulse::default()));
        let pool = ThreadPoolBuilder::new()
            .num_threads(threads)
            .stack_size(STACK_BYTES)
            .start_handler(move |index| pulses[index].adopt())
            .build();
        Crew { pool: pool.expect("the system should let a test start threads"), pulses }
    }

    fn watch<T: Send + 'static>(
        self,
        step_seconds_max: f64,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Hang> {
        self.pulses.iter().for_each(|pulse| pulse.serve(exit::current_check()));
        let (sender, receiver) = mpsc::channel();
        self.pool.spawn(move || _ = sender.send(guarded(work)));
        let pause = Duration::try_from_secs_f64(step_seconds_max / f64::from(LOOKS_TO_HANG));
        let pause = pause.unwrap_or(Duration::MAX);
        let mut looks = vec![0; self.pulses.len()];
        loop {
            match receiver.recv_timeout(pause) {
                Ok(result) => {
                    lock(&IDLE_CREWS).push(self);
                    return Ok(result.unwrap_or_else(|panic| raise(panic)));
                }
                Err(RecvTimeoutError::Disconnected) => unreachable!("the work always reports"),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let stuck = self.pulses.iter().zip(&mut looks).filter_map(|(pulse, looks)| {
                let unmoved = pulse.look();
                *looks = if unmoved.is_some() { *looks + 1 } else { 0 };
                unmoved.filter(|_| *looks >= LOOKS_TO_HANG)
            });
            if let Some(hang) = stuck.min() {
                return Err(hang);
            }
        }
    }
}
