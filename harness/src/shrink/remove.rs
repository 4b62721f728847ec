//! The passes that remove steps.

use super::Shrinker;
use super::trace::{Trace, shortest_way};
use crate::game::{Input, Step, View};

/// Inputs are removed a kind at a time only while there are at most this many kinds.
const KINDS_MAX: usize = 16;

impl<I: Input, V: View> Shrinker<'_, I, V> {
    /// Cuts out every loop at once. One replay often does most of the work.
    pub(super) fn take_shortcuts(&mut self, trace: &Trace) {
        let mut ways: Vec<_> = trace.states().iter().map(|states| shortest_way(states)).collect();
        ways.sort_by_key(Vec::len);
        ways.iter().any(|way| self.attempt(way.iter().map(|&at| self.steps[at]).collect()));
    }

    /// Tries the script without its frames, and without each of its inputs, but for the last step.
    pub(super) fn remove_kinds(&mut self) {
        let is_frame = |this: &Self, id: usize| matches!(this.known[id], Step::Frame(_));
        let is_last = |this: &Self, at: usize| at + 1 == this.steps.len();
        self.attempt(self.removing(|at, id| is_frame(self, id) && !is_last(self, at)));
        let mut inputs = self.distinct_steps();
        inputs.retain(|&id| !is_frame(self, id));
        if inputs.len() <= KINDS_MAX {
            for input in inputs {
                self.attempt(self.removing(|at, id| id == input && !is_last(self, at)));
            }
        }
    }

    /// Walks back from the end, removing as long a stretch as it can at each place. The stretch
    /// doubles after a success and halves after a failure. When this changes nothing, it has tried
    /// the script without each single step.
    pub(super) fn remove_stretches(&mut self) {
        // The script without its last step is known to pass.
        let mut end = self.steps.len().saturating_sub(1);
        let (mut length, mut may_grow) = (1, true);
        while end > 0 && self.has_budget() {
            let stretch = end.saturating_sub(length)..end;
            if self.attempt(self.removing(|at, _| stretch.contains(&at))) {
                end = stretch.start.min(self.steps.len().saturating_sub(1));
                length = if may_grow { length * 2 } else { length.div_ceil(2) };
            } else if stretch.len() == 1 {
                (end, length, may_grow) = (end - 1, 1, true);
            } else {
                (length, may_grow) = (stretch.len() / 2, false);
            }
        }
    }

    /// Removes steps that can only go together: loops, steps that undo each other, and neighbours.
    pub(super) fn remove_detours(&mut self) {
        while let Some(trace) = self.trace_best() {
            let has_changed = self.changes(|this| this.take_shortcuts(&trace))
                || self.changes(|this| this.remove_loops(&trace))
                || self.changes(|this| this.remove_undoings(&trace));
            if !has_changed {
                break;
            }
        }
        for at in (0..self.steps.len()).rev() {
            self.attempt(self.removing(|other, _| other == at || other == at + 1));
        }
    }

    fn trace_best(&mut self) -> Option<Trace> {
        let is_worth_it = self.steps.len() > 2 && self.has_budget();
        let trace = is_worth_it.then(|| self.trace(&self.script(&self.steps)))??;
        (trace.len() == self.steps.len()).then_some(trace)
    }

    /// Removes loops one at a time, from the end, so that the earlier indices stay valid.
    fn remove_loops(&mut self, trace: &Trace) {
        for states in trace.states() {
            let (length, mut end) = (self.steps.len(), states.len() - 1);
            while end > 0 && self.has_budget() {
                let start = states[..end].iter().rposition(|&state| state == states[end]);
                let is_removed = |start: &usize| {
                    self.attempt(self.removing(|at, _| (*start..end).contains(&at)))
                };
                end = start.filter(is_removed).unwrap_or(end - 1);
            }
            if self.steps.len() < length {
                return;
            }
        }
    }

    fn remove_undoings(&mut self, trace: &Trace) {
        // Where each step of the best script was in the trace.
        let mut places: Vec<_> = (0..self.steps.len()).collect();
        for (first, second) in trace.undoings() {
            let (Ok(first), Ok(second)) =
                (places.binary_search(&first), places.binary_search(&second))
            else {
                continue;
            };
            if self.attempt(self.removing(|at, _| at == first || at == second)) {
                places.remove(second);
                places.remove(first);
            }
        }
    }
}
