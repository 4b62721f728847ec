//! Shortens and simplifies a failing script while it still shows the same bug.
//!
//! A replay of a real game is expensive, so the passes that guess well come first: those that read
//! the views along the way. No script is played twice.

mod frames;
mod remove;
mod trace;
mod values;

use std::sync::Mutex;

use playproof_reports::replay;
use playproof_reports::script::{Script, Start, Step};
use rustc_hash::{FxHashMap, FxHashSet};

use super::Sweep;
use super::failure::{Failure, Origin};
use super::judge::{Cause, judge};
use crate::game::{Input, View};
use crate::rule::Rule;
use crate::shape::{chain, fingerprint};
use crate::watch::lock;
use trace::Trace;
use values::Supply;

/// The most steps that shrinking one failure plays: as many as 25 default sweeps.
const STEPS_PLAYED_MAX: usize = 10_000_000;

/// How often the shrunk script must fail again before it is trusted.
const CONFIRMATIONS: usize = 3;

/// How shrinking ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Shrunk {
    /// No step can be removed.
    Fully,
    UntilBudget,
    UntilHang,
    NeverRepeated,
    /// The shrunk script fails on some replays only.
    Unsteadily,
    /// The shrunk script fails, but not once it has been written as text and read back.
    Unsavably,
}

impl Shrunk {
    /// Why the script is not worth saving.
    pub fn doubt(self) -> Option<&'static str> {
        match self {
            Shrunk::Fully | Shrunk::UntilBudget | Shrunk::UntilHang => None,
            Shrunk::NeverRepeated | Shrunk::Unsteadily => Some(
                "this failure does not always repeat on a fresh game, so it was not saved: look \
                 for a clock, a static, hash order or unseeded randomness",
            ),
            Shrunk::Unsavably => Some(
                "this script was not saved, since its inputs do not survive a trip through JSON: \
                 look for a skipped field, a NaN, or a map whose keys are not strings",
            ),
        }
    }
}

/// Shrinks `best` in place. It fails because the suite's `rule` does, or else the game itself.
pub(super) fn shrink<I: Input, V: View>(
    sweep: &Sweep<I, V>,
    rule: Option<usize>,
    best: &Mutex<Failure<I>>,
) -> Shrunk {
    let Failure { cause, script, origin } = lock(best).clone();
    let mut shrinker = Shrinker {
        sweep,
        rule: rule.map(|rule| &sweep.suite.rules[rule]),
        cause,
        best,
        start: script.start.clone(),
        steps: Vec::new(),
        palette: Vec::new(),
        ids: FxHashMap::default(),
        tried: FxHashSet::default(),
        steps_played: 0,
    };
    let Some(trace) = shrinker.trace(&script) else { return Shrunk::NeverRepeated };
    shrinker.steps = script.steps.iter().map(|step| shrinker.id(step.clone())).collect();
    shrinker.steps.truncate(trace.len());
    let lineage = match &origin {
        Origin::Run { lineage, .. } => lineage.as_slice(),
        Origin::Saved(_) => &[],
    };
    shrinker.run_passes(&trace, lineage);
    shrinker.confirm()
}

/// A step, by its place in the palette. Equal steps have one id.
type Id = usize;

struct Shrinker<'a, I, V> {
    sweep: &'a Sweep<I, V>,
    rule: Option<&'a Rule<V>>,
    cause: Cause,
    best: &'a Mutex<Failure<I>>,
    start: Start,
    /// The best script so far. It fails at its last step, and not before.
    steps: Vec<Id>,
    palette: Vec<Step<I>>,
    /// The ids, by fingerprint.
    ids: FxHashMap<u64, Id>,
    /// The hashes of the scripts that have been played.
    tried: FxHashSet<u64>,
    steps_played: usize,
}

impl<I: Input, V: View> Shrinker<'_, I, V> {
    fn run_passes(&mut self, trace: &Trace, lineage: &[usize]) {
        self.take_shortcuts(trace);
        self.simplify_start();
        self.remove_kinds();
        self.lengthen_frames();
        let supply = Supply::new(self, lineage);
        // Each pass gives the others new chances. The cheaper ones get theirs first.
        while self.has_budget() {
            let has_changed = self.changes(Self::remove_stretches)
                || self.changes(Self::merge_frames)
                || self.changes(Self::remove_detours)
                || self.changes(|this| this.trade_inputs(&supply))
                || self.changes(|this| {
                    this.simplify_start();
                    this.simplify_inputs(&supply);
                    this.round_frames();
                });
            if !has_changed {
                break;
            }
        }
    }

    fn changes(&mut self, pass: impl FnOnce(&mut Self)) -> bool {
        let before = (self.start.clone(), self.steps.clone());
        pass(self);
        (&self.start, &self.steps) != (&before.0, &before.1)
    }

    fn has_budget(&self) -> bool {
        self.steps_played < STEPS_PLAYED_MAX
    }

    fn id(&mut self, step: Step<I>) -> Id {
        let fresh = self.palette.len();
        let id = fingerprint(&step).map_or(fresh, |print| *self.ids.entry(print).or_insert(fresh));
        if id == fresh {
            self.palette.push(step);
        }
        id
    }

    fn script(&self, steps: &[Id]) -> Script<I> {
        let steps = steps.iter().map(|&id| self.palette[id].clone()).collect();
        Script { start: self.start.clone(), steps }
    }

    /// Plays a script once, and returns where and how it shows the same bug.
    fn play(&mut self, script: &Script<I>, mut see: impl FnMut(&V)) -> Option<(usize, Cause)> {
        self.steps_played += script.steps.len() + 1;
        let rules = self.rule.as_slice();
        let mut judged = judge(&self.sweep.factory, rules, script, |view, _| see(view));
        judged.broken.pop().unwrap_or(judged.crash).filter(|(_, cause)| cause.is_like(&self.cause))
    }

    fn fails(&mut self, script: &Script<I>) -> Option<(usize, Cause)> {
        (0..self.sweep.attempts).find_map(|_| self.play(script, |_| {}))
    }

    /// Takes `steps` as the best script if it shows the same bug, and says whether it did.
    fn attempt(&mut self, steps: Vec<Id>) -> bool {
        self.attempt_within(steps, usize::MAX)
    }

    /// Like [`Self::attempt`], if the bug shows within `length_max` steps.
    fn attempt_within(&mut self, mut steps: Vec<Id>, length_max: usize) -> bool {
        steps.truncate(length_max);
        let start = chain(self.start.seed, self.start.level as u64);
        let hash = steps.iter().fold(start, |hash, &id| chain(hash, id as u64));
        let is_same_start = lock(self.best).script.start == self.start;
        let is_known = is_same_start && self.steps.starts_with(&steps);
        if is_known || !self.has_budget() || !self.tried.insert(hash) {
            return false;
        }
        let mut script = self.script(&steps);
        let Some((length, cause)) = self.fails(&script) else { return false };
        steps.truncate(length);
        script.steps.truncate(length);
        self.steps = steps;
        let mut best = lock(self.best);
        (best.script, best.cause) = (script, cause);
        true
    }

    /// The best script with `new` in place of the steps that `is_replaced`, given place and id.
    fn replacing(&self, new: Id, is_replaced: impl Fn(usize, Id) -> bool) -> Vec<Id> {
        let steps = self.steps.iter().enumerate();
        steps.map(|(at, &id)| if is_replaced(at, id) { new } else { id }).collect()
    }

    /// The best script without the steps that `is_removed`, given place and id.
    fn removing(&self, is_removed: impl Fn(usize, Id) -> bool) -> Vec<Id> {
        let steps = self.steps.iter().enumerate();
        steps.filter(|&(at, &id)| !is_removed(at, id)).map(|(_, &id)| id).collect()
    }

    /// The ids in the best script, each once, in the order in which they first come.
    fn distinct_steps(&self) -> Vec<Id> {
        let mut seen = FxHashSet::default();
        self.steps.iter().copied().filter(|&id| seen.insert(id)).collect()
    }

    fn simplify_start(&mut self) {
        let resets: [fn(&mut Start); 2] = [|start| start.seed = 0, |start| start.level = 0];
        for reset in resets {
            let before = self.start.clone();
            reset(&mut self.start);
            if !self.attempt(self.steps.clone()) {
                self.start = before;
            }
        }
    }

    fn confirm(&mut self) -> Shrunk {
        let script = lock(self.best).script.clone();
        let text = replay::to_text(&script, "").ok();
        let read_back = text.and_then(|text| replay::from_text(&text).ok());
        let mut always_fails =
            |script: &Script<I>| (0..CONFIRMATIONS).all(|_| self.fails(script).is_some());
        if read_back.is_some_and(|script| always_fails(&script)) {
            if self.has_budget() { Shrunk::Fully } else { Shrunk::UntilBudget }
        } else if (0..CONFIRMATIONS).all(|_| always_fails(&script)) {
            Shrunk::Unsavably
        } else {
            Shrunk::Unsteadily
        }
    }
}
