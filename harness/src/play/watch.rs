//! Notices a game that never returns from a step.
//!
//! A thread cannot be killed, so the work runs on a rayon pool of its own while the calling thread
//! watches. A pool in which a game hangs is abandoned, and no other check waits for it.

use std::sync::Mutex;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use rayon::{ThreadPool, ThreadPoolBuilder};

use super::heartbeat::Heartbeat;
use super::{Cause, Stop, exit, guarded, lock, raise};

/// A hang is this many polls in a row that find the same step. Counting polls, rather than reading
/// the clock, tolerates a process that was suspended or stopped in a debugger.
const POLLS_TO_HANG: u32 = 10;

/// As much as a program's main thread has on Linux and macOS.
const STACK_BYTES: usize = 8 << 20;

/// Where a game hung.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Hang {
    /// What [`begin_run`](super::begin_run) was last told on that thread.
    pub run: usize,
    /// As in [`Stop::step`].
    pub step: usize,
}

impl From<Hang> for Stop {
    fn from(hang: Hang) -> Self {
        Stop { step: hang.step, cause: Cause::Hang }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct Watch {
    pub step_seconds_max: f64,
    /// When off, work runs on the calling thread with no time limit.
    pub is_on: bool,
}

/// A thread pool, and the heartbeat of each of its threads.
type Pool = (ThreadPool, &'static [Heartbeat]);

static IDLE_POOLS: Mutex<Vec<Pool>> = Mutex::new(Vec::new());

impl Watch {
    /// A hang in `step`, as the start of a headline.
    pub fn describe(self, step: usize) -> String {
        let seconds = self.step_seconds_max;
        match step {
            0 => format!("the game did not start within {seconds} s"),
            _ => format!("the game did not return from step {step} within {seconds} s"),
        }
    }

    /// Runs `work`, and the parallel iterators in it, on as many threads as rayon would use here.
    pub fn run<T: Send + 'static>(
        self,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Hang> {
        if self.is_on { self.run_on(rayon::current_num_threads(), work) } else { Ok(work()) }
    }

    pub fn run_on<T: Send + 'static>(
        self,
        threads: usize,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, Hang> {
        let (pool, heartbeats) = take_pool(threads);
        heartbeats.iter().for_each(|heartbeat| heartbeat.serve(exit::current_check()));
        let (sender, receiver) = mpsc::channel();
        pool.spawn(move || _ = sender.send(guarded(work)));
        let pause = Duration::try_from_secs_f64(self.step_seconds_max / f64::from(POLLS_TO_HANG));
        let mut polls = vec![0; threads];
        loop {
            match receiver.recv_timeout(*pause.as_ref().unwrap_or(&Duration::MAX)) {
                Ok(result) => {
                    lock(&IDLE_POOLS).push((pool, heartbeats));
                    return Ok(result.unwrap_or_else(|panic| raise(panic)));
                }
                Err(RecvTimeoutError::Disconnected) => unreachable!("the work always reports"),
                Err(RecvTimeoutError::Timeout) => {}
            }
            let stuck = heartbeats.iter().zip(&mut polls).filter_map(|(heartbeat, polls)| {
                let unmoved = heartbeat.poll();
                *polls = if unmoved.is_some() { *polls + 1 } else { 0 };
                unmoved.filter(|_| *polls >= POLLS_TO_HANG)
            });
            if let Some(hang) = stuck.min() {
                return Err(hang);
            }
        }
    }
}

fn take_pool(threads: usize) -> Pool {
    let mut idle = lock(&IDLE_POOLS);
    if let Some(index) = idle.iter().position(|(_, heartbeats)| heartbeats.len() == threads) {
        return idle.swap_remove(index);
    }
    // A pool lives as long as the process, idle or stuck.
    let heartbeats: &[Heartbeat] = Vec::leak(Vec::from_fn(threads, |_| Heartbeat::default()));
    let pool = ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES)
        .start_handler(move |index| heartbeats[index].adopt())
        .build();
    (pool.expect("the system should let a test start threads"), heartbeats)
}
