//! Breadth-first search in rounds.
//!
//! In each round, any number of threads play the moves from the next states in the queue
//! ([`expand`]) while one thread looks up what the last round found ([`store`]). That one thread
//! sees every successor in the order of a plain sequential search, so threads and timing change
//! how fast the answer comes and never what it is.

mod arena;
mod expand;
mod machine;
mod parents;
mod store;
mod table;

use std::mem;
use std::time::{Duration, Instant};

use rayon::prelude::*;

use super::{Limit, Progress, Rules};
use crate::play::{Panic, budgeted, guarded};
use arena::Snapshot;
use expand::Chunk;
pub(super) use store::Store;

/// The most states that can be numbered.
pub(super) const STATES_MAX: usize = expand::UNNUMBERED as usize - 1;

/// A search stays on the calling thread for this long, so that a tiny level wakes no other.
const ALONE: Duration = Duration::from_millis(1);

/// The work in one chunk: enough to hide the cost of handing it out.
const CHUNK_NANOS: usize = 25_000;
const CHUNK_STATES_MAX: usize = 1024;

/// A round has up to this many chunks a thread, which stay in the cache until they are merged.
const CHUNKS_PER_THREAD: usize = 16;

/// A round of fewer chunks is not worth sharing.
const SHARED_CHUNKS_MIN: usize = 3;

const PROGRESS_EVERY: Duration = Duration::from_millis(100);

/// How much a search finds out.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Job {
    /// Stops at the first win, and skips hopeless moves.
    Solve,
    /// Finds every state.
    Visit,
    /// Finds every state and keeps the moves between them.
    Explore,
}

#[derive(Clone, Copy)]
pub(super) struct Limits {
    pub states: usize,
    pub bytes: u64,
}

/// Why a search ended.
pub(crate) enum End {
    Exhausted,
    /// The last state found is won.
    Won,
    GaveUp(Limit),
    /// The game panicked in the state with this number, or on a move from it.
    Panicked(u32, Panic),
}

pub(super) type Watcher<'a> = dyn Fn(Progress) + Send + Sync + 'a;

pub(super) fn run<R: Rules>(
    rules: &R,
    start: R::State,
    job: Job,
    limits: Limits,
    watcher: Option<&Watcher<'_>>,
) -> (Store<R::State>, End) {
    let now = Instant::now();
    let mut rounds = Rounds {
        rules,
        job,
        watcher,
        store: Store::new(start, limits),
        states: Snapshot::new(),
        expanded: 0,
        unmerged: Vec::new(),
        spare: Vec::new(),
        chunk_states: 1,
        round_began: now,
        last_progress: now,
    };
    let end = rounds.run_to_end();
    let mut store = rounds.store;
    if let End::Won = end {
        store.wins.push(store.states.len() as u32 - 1);
    }
    (store, end)
}

struct Rounds<'a, R: Rules> {
    rules: &'a R,
    job: Job,
    watcher: Option<&'a Watcher<'a>>,
    store: Store<R::State>,
    /// The store's states, for the threads that expand them.
    states: Snapshot<R::State>,
    /// How many states have been handed to chunks. The others are the queue.
    expanded: usize,
    unmerged: Vec<Chunk<R::State>>,
    spare: Vec<Chunk<R::State>>,
    /// How many states take [`CHUNK_NANOS`], going by the last round.
    chunk_states: usize,
    round_began: Instant,
    last_progress: Instant,
}

impl<R: Rules> Rounds<'_, R> {
    fn run_to_end(&mut self) -> End {
        let began = self.round_began;
        if self.job == Job::Solve {
            match guarded(|| budgeted(|| self.rules.is_won(self.store.states.get(0)))) {
                Ok(true) => return End::Won,
                Ok(false) => {}
                Err(panic) => return End::Panicked(0, panic),
            }
        }
        while self.round_began - began < ALONE || !self.is_worth_sharing() {
            if let Err(end) = self.round_alone() {
                return end;
            }
        }
        // From inside the pool, a round wakes no sleeping thread.
        rayon::scope(|_| {
            loop {
                let is_shared = self.is_worth_sharing();
                if let Err(end) = if is_shared { self.round_shared() } else { self.round_alone() } {
                    return end;
                }
            }
        })
    }

    fn queued(&self) -> usize {
        self.store.states.len() - self.expanded
    }

    fn is_worth_sharing(&self) -> bool {
        self.queued() >= SHARED_CHUNKS_MIN * self.chunk_states && rayon::current_num_threads() > 1
    }

    fn round_alone(&mut self) -> Result<(), End> {
        while !self.unmerged.is_empty() {
            let mut chunk = self.unmerged.remove(0);
            self.store.merge(self.rules, &mut chunk)?;
            self.spare.push(chunk);
        }
        let count = self.queued().min(self.chunk_states);
        if count == 0 {
            return Err(End::Exhausted);
        }
        let mut chunk = self.next_chunk(count);
        chunk.expand(self.rules, self.job, &self.states);
        self.store.merge(self.rules, &mut chunk)?;
        self.spare.push(chunk);
        self.end_round(count, 1);
        Ok(())
    }

    fn round_shared(&mut self) -> Result<(), End> {
        let threads = rayon::current_num_threads();
        // Half of the open work, so that the next round too has something to expand and to merge.
        let unmerged: usize = self.unmerged.iter().map(|chunk| chunk.found.len()).sum();
        let count = (self.queued() + unmerged).div_ceil(2).min(self.queued());
        let count = count.min(self.chunk_states * CHUNKS_PER_THREAD * threads);
        let chunk_count = count.div_ceil(self.chunk_states);
        let chunk_len = |index| (count + index) / chunk_count;
        let mut chunks = Vec::from_fn(chunk_count, |n| self.next_chunk(chunk_len(n)));

        let Rounds { rules, job, store, states, unmerged, .. } = self;
        let (merged, ()) = rayon::join(
            || unmerged.iter_mut().try_for_each(|chunk| store.merge(*rules, chunk)),
            || {
                let each = chunks.par_iter_mut().with_max_len(1);
                each.for_each(|chunk| chunk.expand(*rules, *job, states));
            },
        );
        self.spare.append(&mut mem::replace(&mut self.unmerged, chunks));
        self.end_round(count, threads);
        merged
    }

    fn next_chunk(&mut self, count: usize) -> Chunk<R::State> {
        // SAFETY: the snapshot is read only in rounds, and the store outlives them.
        unsafe { self.states.catch_up(&self.store.states) };
        let mut chunk = self.spare.pop().unwrap_or_else(Chunk::new);
        let first = self.expanded as u32;
        self.store.parents.copy(first..first + count as u32, &mut chunk.run);
        self.expanded += count;
        chunk
    }

    fn end_round(&mut self, count: usize, threads: usize) {
        let now = Instant::now();
        let nanos = (now - mem::replace(&mut self.round_began, now)).as_nanos() * threads as u128;
        let fitting = (CHUNK_NANOS as u128 * count as u128 / nanos.max(1)) as usize;
        // One slow round, as when the table grows, says little about the next.
        self.chunk_states = fitting.max(self.chunk_states * 3 / 4).clamp(1, CHUNK_STATES_MAX);
        if let Some(watcher) = self.watcher
            && now - self.last_progress >= PROGRESS_EVERY
        {
            self.last_progress = now;
            watcher(Progress { states: self.store.states.len(), depth: self.store.depth });
        }
    }
}
