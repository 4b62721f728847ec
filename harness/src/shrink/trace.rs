//! What the views along a script say about which of its steps were wasted.

use std::collections::VecDeque;

use rustc_hash::{FxHashMap, FxHashSet};

use super::Shrinker;
use crate::game::{Input, Script, View};
use crate::shape::{chain, leaves};

/// The most fields, over all its views, that a trace keeps. Past that it reads only the hint.
const LEAVES_MAX: usize = 2_000_000;

/// A field that takes this many values and never returns to one is taken for a clock or counter.
const CLOCK_VALUES_MIN: usize = 4;

/// The views before each step of a failing script. They only suggest what to try,
/// since a view need not show the whole game.
#[derive(Default)]
pub(super) struct Trace {
    length: usize,
    views: Vec<Vec<(u64, f64)>>,
    hints: Vec<u64>,
}

impl<I: Input, V: View> Shrinker<'_, I, V> {
    /// Plays a script and traces it, or returns `None` if it does not show the bug.
    pub(super) fn trace(&mut self, script: &Script<I>) -> Option<Trace> {
        let hint = self.space.hint.as_ref();
        (0..self.oracle.attempts()).find_map(|_| {
            let (mut trace, mut kept) = (Trace::default(), 0);
            trace.length = self
                .play(script, |view| {
                    trace.hints.extend(hint.map(|hint| hint(view)));
                    if kept < LEAVES_MAX {
                        kept += trace.views.push_mut(leaves(view)).len() + 1;
                    }
                })?
                .step;
            trace.views.truncate(if kept < LEAVES_MAX { trace.length } else { 0 });
            trace.hints.truncate(trace.length);
            Some(trace)
        })
    }
}

impl Trace {
    /// The number of steps that it took to fail.
    pub fn len(&self) -> usize {
        self.length
    }

    /// Ways to tell when the game was in one state twice, from the strictest to the loosest.
    /// Each gives a hash for the moment before each step.
    pub fn states(&self) -> Vec<Vec<u64>> {
        let hashes = |ignored: &FxHashSet<u64>| {
            let hash = |view: &Vec<(u64, f64)>| {
                let counted = view.iter().filter(|(path, _)| !ignored.contains(path));
                let hashes = counted.map(|(path, value)| chain(*path, value.to_bits()));
                hashes.fold(0, u64::wrapping_add)
            };
            self.views.iter().map(hash).collect::<Vec<_>>()
        };
        let mut ways =
            vec![hashes(&FxHashSet::default()), hashes(&self.clocks()), self.hints.clone()];
        ways.retain(|states| !states.is_empty());
        ways.dedup();
        ways
    }

    fn clocks(&self) -> FxHashSet<u64> {
        let (mut seen, mut returned) = (FxHashSet::default(), FxHashSet::default());
        let mut counts = FxHashMap::<u64, usize>::default();
        for (path, was, now) in self.changes().into_iter().flatten() {
            seen.insert((path, was.to_bits()));
            if !seen.insert((path, now.to_bits())) {
                returned.insert(path);
            }
            *counts.entry(path).or_insert(1) += 1;
        }
        counts.retain(|path, values| *values >= CLOCK_VALUES_MIN && !returned.contains(path));
        counts.into_keys().collect()
    }

    /// For each step but the last, the fields that it changed: their paths, old and new values.
    fn changes(&self) -> Vec<Vec<(u64, f64, f64)>> {
        self.views.array_windows().map(|[was, now]| changes(was, now)).collect()
    }

    /// Pairs of steps of which the second is the next to undo something that the first did, such
    /// as a step up and the step back down, or a press and its release.
    pub fn undoings(&self) -> Vec<(usize, usize)> {
        let mut next_to_change = FxHashMap::<(u64, u64), usize>::default();
        let mut pairs = Vec::new();
        for (step, changes) in self.changes().iter().enumerate().rev() {
            let undoers = changes
                .iter()
                .filter_map(|(path, was, now)| next_to_change.get(&(*path, (was - now).to_bits())));
            pairs.extend(undoers.min().map(|&undoer| (step, undoer)));
            for (path, was, now) in changes {
                next_to_change.insert((*path, (now - was).to_bits()), step);
            }
        }
        pairs
    }
}

fn changes(before: &[(u64, f64)], after: &[(u64, f64)]) -> Vec<(u64, f64, f64)> {
    // Most fields keep their places, and looking each one up would cost more than the replay.
    let settled = before.iter().zip(after).take_while(|(was, now)| was.0 == now.0).count();
    let moved: FxHashMap<_, _> = before[settled..].iter().copied().collect();
    let fields = after.iter().enumerate().filter_map(|(place, &(path, now))| {
        let was = if place < settled { before[place].1 } else { *moved.get(&path)? };
        (was.to_bits() != now.to_bits()).then_some((path, was, now))
    });
    fields.collect()
}

/// The steps of the shortest way from the first state to the last, by moves that the script made,
/// and then the script's last step.
pub(super) fn shortest_way(states: &[u64]) -> Vec<usize> {
    let last = states.len() - 1;
    let mut leaving = FxHashMap::<u64, Vec<usize>>::default();
    for (step, state) in states[..last].iter().enumerate() {
        leaving.entry(*state).or_default().push(step);
    }
    let mut reached_by = FxHashMap::from_iter([(states[0], None)]);
    let mut queue = VecDeque::from([states[0]]);
    while let Some(state) = queue.pop_front() {
        for step in leaving.remove(&state).unwrap_or_default() {
            reached_by.entry(states[step + 1]).or_insert_with(|| {
                queue.push_back(states[step + 1]);
                Some(step)
            });
        }
    }
    let mut way: Vec<_> =
        std::iter::successors(Some(last), |&step| reached_by[&states[step]]).collect();
    way.reverse();
    way
}
