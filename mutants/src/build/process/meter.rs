//! Measures the memory and running time of a child and its descendants. Busy time is CPU time, so
//! load on the machine does not inflate it.

use std::collections::HashMap;
use std::sync::LazyLock;
use std::time::{Duration, Instant};

use anyhow::Result;
use sysinfo::{Pid, ProcessRefreshKind, ProcessStatus, ProcessesToUpdate, System};

use super::{Ending, Limits};

/// How often a child is measured. Most tests end sooner, and cost nothing.
const INTERVAL: Duration = Duration::from_millis(25);

/// How often all of the machine's processes are searched for new descendants.
const SEARCH_INTERVAL: Duration = Duration::from_millis(400);

/// A child that got less than this share of a core was blocked, where threads cannot be seen.
const BLOCKED_SHARE: f64 = 0.05;

/// Short-lived processes can fall between samples and use CPU unseen, so a wall-clock limit backs
/// up the others.
const WALL_CLOCK_FACTOR: u32 = 20;
const WALL_CLOCK_MIN: Duration = Duration::from_secs(10);

pub struct Meter {
    system: Option<System>,
    /// Each process, with the milliseconds of CPU time that it had used at the last sample.
    family: HashMap<Pid, u64>,
    started: Instant,
    looked: Instant,
    searched: Instant,
    busy: Duration,
    blocked: Duration,
}

/// What the processes did since the last sample.
#[derive(Default)]
struct Sample {
    cpu: Duration,
    /// The threads that run, or wait only for a core. Only Linux tells.
    runnable: usize,
    /// Of the largest process.
    memory_bytes: u64,
}

impl Meter {
    pub fn new(child: u32) -> Meter {
        let now = Instant::now();
        Meter {
            system: None,
            family: [(Pid::from_u32(child), 0)].into(),
            started: now,
            looked: now,
            searched: now,
            busy: Duration::ZERO,
            blocked: Duration::ZERO,
        }
    }

    pub fn next_look(&self) -> Instant {
        self.looked + INTERVAL
    }

    /// Takes a sample, and returns the limit that has been exceeded, if any.
    pub fn check(&mut self, limits: Limits) -> Result<Option<Ending>> {
        let sample = self.sample()?;
        let wall = std::mem::replace(&mut self.looked, Instant::now()).elapsed();
        self.charge(&sample, wall);
        if limits.memory_bytes.is_some_and(|limit| sample.memory_bytes > limit) {
            return Ok(Some(Ending::OutOfMemory));
        }
        let Some(limit) = limits.time else { return Ok(None) };
        let last_resort = limit.saturating_mul(WALL_CLOCK_FACTOR).max(WALL_CLOCK_MIN);
        let has_stalled = self.blocked >= limit || self.started.elapsed() >= last_resort;
        Ok((self.busy >= limit)
            .then_some(Ending::TimedOut)
            .or(has_stalled.then_some(Ending::Stalled)))
    }

    /// CPU time is divided by the number of runnable threads, to estimate wall time on an idle
    /// machine.
    fn charge(&mut self, sample: &Sample, wall: Duration) {
        if sample.runnable == 0 && sample.cpu < wall.mul_f64(BLOCKED_SHARE) {
            self.blocked += wall;
            return;
        }
        static CORES: LazyLock<usize> =
            LazyLock::new(|| std::thread::available_parallelism().map_or(1, usize::from));
        let busy = self.busy + sample.cpu / sample.runnable.clamp(1, *CORES) as u32;
        self.busy = busy.min(self.started.elapsed().saturating_sub(self.blocked));
    }

    fn sample(&mut self) -> Result<Sample> {
        let system = match &mut self.system {
            Some(system) => system,
            none => none.insert(System::new()?),
        };
        let names_only = ProcessRefreshKind::nothing().without_tasks();
        if self.searched.elapsed() >= SEARCH_INTERVAL {
            self.searched = Instant::now();
            system.refresh_processes_specifics(ProcessesToUpdate::All, true, names_only);
            self.family.retain(|pid, _| system.process(*pid).is_some());
            while let Some(child) = system.processes().values().find(|process| {
                !self.family.contains_key(&process.pid())
                    && process.thread_kind().is_none()
                    && process.parent().is_some_and(|parent| self.family.contains_key(&parent))
            }) {
                self.family.insert(child.pid(), 0);
            }
        }
        let pids = Vec::from_iter(self.family.keys().copied());
        let usage = ProcessRefreshKind::nothing().with_cpu().with_memory().with_tasks();
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&pids), true, usage);
        let (mut sample, mut threads) = (Sample::default(), Vec::new());
        for (pid, used) in &mut self.family {
            let Some(process) = system.process(*pid) else { continue };
            let now = process.accumulated_cpu_time();
            sample.cpu += Duration::from_millis(now.saturating_sub(std::mem::replace(used, now)));
            sample.memory_bytes = sample.memory_bytes.max(process.memory());
            threads
                .extend(process.tasks().into_iter().flat_map(|tasks| tasks.iter().chain([&*pid])));
        }
        system.refresh_processes_specifics(ProcessesToUpdate::Some(&threads), true, names_only);
        let threads = threads.iter().filter_map(|thread| system.process(*thread));
        sample.runnable = threads.filter(|thread| thread.status() == ProcessStatus::Run).count();
        Ok(sample)
    }
}

/// How many processes of this size the machine has room for now.
pub fn room_for(memory_bytes: u64) -> Result<usize> {
    let mut system = System::new()?;
    system.refresh_memory();
    Ok((system.available_memory() / memory_bytes.max(1)) as usize)
}
