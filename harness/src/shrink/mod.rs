//! Shortens and simplifies a failing script while it still shows the same bug.
//!
//! A replay of a real game is expensive, so the passes that guess well come first: those that read
//! the views along the way. No script is played twice.

mod frames;
mod remove;
mod trace;
mod values;

use std::ops::Range;
use std::sync::{Arc, Mutex};

use playproof_reports::replay;
use rustc_hash::{FxHashMap, FxHashSet};

use crate::game::{Input, Script, Start, Step, View};
use crate::play::{Cause, Failure, Oracle, Stop, Watch, lock};
use crate::shape::{chain, fingerprint};
use values::Supply;
pub(crate) use values::{Draws, Stock};

/// How often the shrunk script must fail again before it is trusted.
const CONFIRMATIONS: usize = 3;

/// Sums up where the player is as a hash. A collision can waste time, but changes no verdict.
pub(crate) type Hint<V> = Arc<dyn Fn(&V) -> u64 + Send + Sync>;

/// The scripts that the shrinker may try, beyond those with fewer steps.
pub(crate) struct Space<I, V> {
    /// The lengths that it may give to a frame, both ends included.
    pub frame_seconds: Option<Range<f64>>,
    /// The inputs that may replace others.
    pub stocks: Vec<Stock<I>>,
    /// Whether it may try seed 0 and level 0.
    pub may_reset_start: bool,
    /// Helps it to find loops.
    pub hint: Option<Hint<V>>,
    /// Its budget, over all the scripts that it plays.
    pub steps_max: usize,
}

/// How shrinking ended.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Shrunk {
    NotTried,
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
    /// What became of a script of `before` steps, in words.
    pub fn describe(self, before: usize, after: usize) -> String {
        let steps = if before == 1 { "1 step".to_owned() } else { format!("{before} steps") };
        let ending = match self {
            Shrunk::NotTried | Shrunk::NeverRepeated => return format!("{steps}, not shrunk"),
            Shrunk::UntilBudget => ", where shrinking ran out of budget",
            Shrunk::UntilHang => ", stopping when a shorter script hung the game",
            _ if before == after => return steps,
            _ => "",
        };
        format!("shrunk from {steps} to {after}{ending}")
    }

    /// Why the script is not worth saving.
    pub fn doubt(self) -> Option<&'static str> {
        match self {
            Shrunk::NotTried | Shrunk::Fully | Shrunk::UntilBudget | Shrunk::UntilHang => None,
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

/// The simplest script found on which `oracle` reports the same bug.
pub(crate) fn shrink<I: Input, V: View>(
    oracle: impl Oracle<I, V> + Send + 'static,
    watch: Watch,
    space: Space<I, V>,
    found: &Failure<I>,
) -> (Failure<I>, Shrunk) {
    // A shorter script may hang the game, and then the best so far must outlive the shrinker.
    let best = Arc::new(Mutex::new(found.clone()));
    let (shared, Failure { script, cause }) = (Arc::clone(&best), found.clone());
    let shrunk = watch.run(move || {
        let shrinker = Shrinker {
            oracle: &oracle,
            space: &space,
            cause,
            best: &shared,
            start: script.start.clone(),
            steps: Vec::new(),
            known: Vec::new(),
            ids: FxHashMap::default(),
            tried: FxHashSet::default(),
            steps_played: 0,
        };
        shrinker.run(&script)
    });
    (lock(&best).clone(), shrunk.unwrap_or(Shrunk::UntilHang))
}

/// A step, by its place in the list of known steps. Equal steps have one id.
type Id = usize;

struct Shrinker<'a, I, V> {
    oracle: &'a dyn Oracle<I, V>,
    space: &'a Space<I, V>,
    cause: Cause,
    best: &'a Mutex<Failure<I>>,
    start: Start,
    /// The best script so far. It fails at its last step, and not before.
    steps: Vec<Id>,
    known: Vec<Step<I>>,
    /// The ids, by fingerprint.
    ids: FxHashMap<u64, Id>,
    /// The hashes of the scripts that have been played.
    tried: FxHashSet<u64>,
    steps_played: usize,
}

impl<I: Input, V: View> Shrinker<'_, I, V> {
    fn run(mut self, script: &Script<I>) -> Shrunk {
        let Some(trace) = self.trace(script) else { return Shrunk::NeverRepeated };
        self.steps = script.steps[..trace.len()].iter().map(|it| self.id(it.clone())).collect();
        self.take_shortcuts(&trace);
        self.simplify_start();
        self.remove_kinds();
        self.lengthen_frames();
        let supply = Supply::new(&mut self);
        // A change by one pass may let another succeed, so start again from the cheapest.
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
        self.confirm()
    }

    fn changes(&mut self, pass: impl FnOnce(&mut Self)) -> bool {
        let before = (self.start.clone(), self.steps.clone());
        pass(self);
        (&self.start, &self.steps) != (&before.0, &before.1)
    }

    fn has_budget(&self) -> bool {
        self.steps_played < self.space.steps_max
    }

    fn id(&mut self, step: Step<I>) -> Id {
        let fresh = self.known.len();
        let id = fingerprint(&step).map_or(fresh, |print| *self.ids.entry(print).or_insert(fresh));
        if id == fresh {
            self.known.push(step);
        }
        id
    }

    fn script(&self, steps: &[Id]) -> Script<I> {
        let steps = steps.iter().map(|&id| self.known[id].clone()).collect();
        Script { start: self.start.clone(), steps }
    }

    /// Plays a script once, and returns where and how it shows the same bug.
    fn play(&mut self, script: &Script<I>, mut see: impl FnMut(&V)) -> Option<Stop> {
        self.steps_played += script.steps.len() + 1;
        self.oracle.test(script, &mut see).filter(|stop| stop.cause.is_same_bug(&self.cause))
    }

    fn fails(&mut self, script: &Script<I>) -> Option<Stop> {
        (0..self.oracle.attempts()).find_map(|_| self.play(script, |_| {}))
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
        let script = self.script(&steps);
        let Some(stop) = self.fails(&script) else { return false };
        steps.truncate(stop.step);
        self.steps = steps;
        *lock(self.best) = Failure::new(script, stop);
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
        for reset in resets.into_iter().filter(|_| self.space.may_reset_start) {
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
