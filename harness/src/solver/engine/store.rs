//! The second half of a round, on one thread: numbers the new states in breadth-first order.

use std::hash::Hash;

use super::arena::Arena;
use super::expand::{Chunk, Found, UNNUMBERED};
use super::machine::prefetch;
use super::parents::Parents;
use super::table::{Table, hash_of};
use super::{End, Limits};
use crate::solver::{Limit, Rules};

/// Memory is added up each time this many states have been found.
const CHECK_STATES: usize = 64;

/// How many lookups ahead a bucket is prefetched, and then the state that it points to.
const BUCKETS_AHEAD: usize = 24;
const STATES_AHEAD: usize = 10;

/// Up to this size, the states that a lookup compares are mostly in the cache already.
const CACHED_BYTES: usize = 16 << 20;

/// What a graph needs for each state beside its moves: where they end, in both directions, and
/// the working memory of an analysis.
const GRAPH_STATE_BYTES: u64 = 16;

/// A move is held forwards and, to find the dead states, backwards.
const GRAPH_MOVE_BYTES: u64 = 8;

/// Everything that a search has found. A state's number is its place in breadth-first order, so
/// the start is 0 and the first state with some property is a nearest one.
pub(crate) struct Store<S> {
    pub states: Arena<S>,
    pub parents: Parents,
    /// The won states, in order.
    pub wins: Vec<u32>,
    /// Where each move leads. Empty unless the moves are kept.
    pub targets: Vec<u32>,
    /// The moves from state `n` are `targets[starts[n]..starts[n + 1]]`.
    pub starts: Vec<u32>,
    /// How many moves lead to the last state found.
    pub depth: usize,
    /// The first state at that depth.
    depth_start: u32,
    table: Table,
    limits: Limits,
    /// The number of states at which the limits and the table's room are next looked at.
    next_check: usize,
    heap_bytes: u64,
    /// The numbers of the states in the chunk being merged.
    numbers: Vec<u32>,
}

impl<S: Eq + Hash + Sync> Store<S> {
    pub(super) fn new(start: S, limits: Limits) -> Self {
        let mut store = Store {
            states: Arena::new(),
            parents: Parents::default(),
            wins: Vec::new(),
            targets: Vec::new(),
            starts: vec![0],
            depth: 0,
            depth_start: 0,
            table: Table::new(),
            limits,
            next_check: 1,
            heap_bytes: 0,
            numbers: Vec::new(),
        };
        store.table.insert(hash_of(&start), 0);
        store.states.push(start);
        store.parents.push(0, 0);
        store
    }

    pub fn number_of(&self, state: &S) -> Option<u32> {
        self.table.find(hash_of(state), state, &self.states).ok()
    }

    /// Takes in what a chunk found, and leaves it empty. Chunks must come in order.
    #[inline(never)]
    pub(super) fn merge<R>(&mut self, rules: &R, chunk: &mut Chunk<S>) -> Result<(), End>
    where
        R: Rules<State = S>,
    {
        let keeps_moves = !chunk.ends.is_empty();
        let moves_before = self.targets.len() as u32;
        self.starts.extend(chunk.ends.drain(..).map(|end| moves_before.saturating_add(end)));
        self.wins.append(&mut chunk.wins);
        self.numbers.clear();
        let is_far = self.states.len() * size_of::<S>() > CACHED_BYTES;
        chunk.found.iter().take(BUCKETS_AHEAD).for_each(|found| self.table.prefetch(found.hash));
        let mut rest = chunk.found.drain(..);
        while let Some(Found { state, hash, parent }) = rest.next() {
            if let Some(ahead) = rest.as_slice().get(BUCKETS_AHEAD - 1) {
                self.table.prefetch(ahead.hash);
            }
            if is_far && let Some(ahead) = rest.as_slice().get(STATES_AHEAD) {
                prefetch(self.states.get(self.table.likely_match(ahead.hash)));
            }
            let id = match self.table.find(hash, &state, &self.states) {
                Ok(id) => id,
                Err(vacancy) => {
                    let id = self.states.len() as u32;
                    if self.states.len() == self.next_check {
                        self.make_room(rules.heap_bytes(&state), parent).map_err(End::GaveUp)?;
                        self.table.insert(hash, id);
                    } else {
                        self.table.fill(vacancy, hash, id);
                    }
                    self.states.push(state);
                    self.parents.push(id, parent);
                    if parent >= self.depth_start {
                        (self.depth, self.depth_start) = (self.depth + 1, id);
                    }
                    id
                }
            };
            if keeps_moves {
                self.numbers.push(id);
            }
        }
        if let Some(end) = chunk.end.take() {
            return Err(end);
        }
        if self.starts.last() == Some(&u32::MAX) {
            return Err(End::GaveUp(Limit::Moves));
        }
        self.targets.extend(chunk.targets.drain(..).map(|target| match target & UNNUMBERED {
            0 => target,
            _ => self.numbers[(target ^ UNNUMBERED) as usize],
        }));
        Ok(())
    }

    /// Checks the limits before one more state is added. It uses nothing that depends on how the
    /// work was cut into chunks, so a search gives up at the same state on any machine.
    #[inline(never)]
    fn make_room(&mut self, sampled_heap_bytes: usize, parent: u32) -> Result<(), Limit> {
        let count = self.states.len();
        if count >= self.limits.states {
            return Err(Limit::States(self.limits.states));
        }
        self.next_check = (count + 1).next_multiple_of(CHECK_STATES).min(self.limits.states);
        self.heap_bytes += sampled_heap_bytes as u64 * CHECK_STATES as u64;
        let states = (count + CHECK_STATES) as u64;
        let graph_bytes = match self.starts.get(parent as usize) {
            None | Some(0) => 0,
            Some(&moves) => states * GRAPH_STATE_BYTES + moves as u64 * GRAPH_MOVE_BYTES,
        };
        let own_bytes = states * size_of::<S>() as u64 + states / 3 + self.heap_bytes;
        if own_bytes + graph_bytes + self.table.bytes_after(count) as u64 > self.limits.bytes {
            return Err(Limit::Bytes(self.limits.bytes));
        }
        if count >= self.table.capacity() {
            self.table.grow(&self.states);
        }
        Ok(())
    }
}
