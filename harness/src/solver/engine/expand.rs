//! The first half of a round, on any thread: plays every move from a run of states.

use std::hash::Hash;

use super::arena::Snapshot;
use super::parents::Run;
use super::table::hash_of;
use super::{End, Job};
use crate::play::{budgeted, guarded};
use crate::solver::Rules;

/// Marks a move's target as a position in [`Chunk::found`], whose number is not known yet.
pub(super) const UNNUMBERED: u32 = 1 << 31;

/// How many successors a chunk remembers.
const RECENT: usize = 1024;

/// A state that a move led to, and that may be new.
pub(super) struct Found<S> {
    pub state: S,
    pub hash: u32,
    pub parent: u32,
}

/// A run of consecutive states and what their moves led to. Its buffers are used again.
// Aligned so that threads which fill neighbouring chunks share no cache line.
#[repr(align(128))]
pub(super) struct Chunk<S> {
    /// The states and their parents.
    pub run: Run,
    pub found: Vec<Found<S>>,
    /// Those of the states that are won.
    pub wins: Vec<u32>,
    /// For [`Job::Explore`], where each move led.
    pub targets: Vec<u32>,
    /// For [`Job::Explore`], where each state's `targets` end.
    pub ends: Vec<u32>,
    /// Why the search ends after `found`, if it does.
    pub end: Option<End>,
}

impl<S: Eq + Hash> Chunk<S> {
    pub fn new() -> Self {
        Chunk {
            run: Run::default(),
            found: Vec::new(),
            wins: Vec::new(),
            targets: Vec::new(),
            ends: Vec::new(),
            end: None,
        }
    }

    pub fn expand<R: Rules<State = S>>(&mut self, rules: &R, job: Job, states: &Snapshot<S>) {
        let mut at = 0;
        let expanded = guarded(|| match job {
            Job::Solve => self.play::<R, true, false>(rules, states, &mut at),
            Job::Visit => self.play::<R, false, false>(rules, states, &mut at),
            Job::Explore => self.play::<R, false, true>(rules, states, &mut at),
        });
        if let Err(panic) = expanded {
            self.end.get_or_insert(End::Panicked(at, panic));
        }
    }

    /// Leaves in `at` the state that it was busy with.
    #[inline(never)]
    fn play<R: Rules<State = S>, const SEEKS_WIN: bool, const KEEPS_MOVES: bool>(
        &mut self,
        rules: &R,
        states: &Snapshot<S>,
        at: &mut u32,
    ) {
        let Chunk { run, found, wins, targets, ends, end } = self;
        let mut recent = Recent([(0, 0); _]);
        for (id, parent) in run.iter() {
            *at = id;
            let (state, before) = (states.get(id), states.get(parent));
            budgeted(|| {
                // A search for a win ends on the move that wins, so it never expands a won state.
                if !SEEKS_WIN && rules.is_won(state) {
                    return wins.push(id);
                }
                rules.moves(state, |_, next| {
                    // Most games let a move be refused or taken back. Neither needs the table.
                    if next == *state {
                        return;
                    }
                    if next == *before {
                        return if KEEPS_MOVES {
                            targets.push(parent)
                        };
                    }
                    if SEEKS_WIN {
                        if end.is_some() {
                            return;
                        } else if rules.is_won(&next) {
                            *end = Some(End::Won);
                        } else if rules.is_hopeless(state, &next) {
                            return;
                        }
                    }
                    let position = recent.add(found, next, id);
                    if KEEPS_MOVES {
                        targets.push(UNNUMBERED | position as u32);
                    }
                });
            });
            if KEEPS_MOVES {
                ends.push(targets.len() as u32);
            }
            if SEEKS_WIN && end.is_some() {
                return;
            }
        }
    }
}

/// A cache of the latest successors. The low bits of a hash index its high bits and a position in
/// the chunk. Neighbouring states share many successors, and each repeat dropped here is one less
/// lookup for the single thread that merges.
struct Recent([(u16, u16); RECENT]);

impl Recent {
    /// The position of `state` in `found`, to which it is added unless it was seen lately.
    #[inline(always)]
    fn add<S: Eq + Hash>(&mut self, found: &mut Vec<Found<S>>, state: S, parent: u32) -> usize {
        let hash = hash_of(&state);
        let (tag, guess) = &mut self.0[hash as usize % RECENT];
        if *tag == (hash >> 16) as u16
            && found.get(*guess as usize).is_some_and(|it| it.state == state)
        {
            return *guess as usize;
        }
        let position = found.len();
        (*tag, *guess) = ((hash >> 16) as u16, position as u16);
        found.push(Found { state, hash, parent });
        position
    }
}
