//! Plans a sweep's runs, spreads them over the threads, and adds up what they found.
//!
//! Runs go in batches whose sizes depend on nothing but the runs before them. A batch sees the
//! archive as it was when the batch began, and its results are taken in order. That is why any
//! number of threads gives the same result.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use playproof_reports::check::Coverage;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::archive::Archive;
use super::run::{self, Plan, Played};
use super::{Sweep, Swept};
use crate::game::{Input, View};
use crate::play::{Failure, Hang, Rule, Stop};

const BATCH_RUNS_MAX: usize = 1024;

/// An exploring batch learns nothing from its own runs, so it starts this small.
const EXPLORING_BATCH_RUNS_MIN: usize = 8;

/// With a hint, one run in this many still starts afresh: a hint leaves out much of a state, and
/// only a fresh game has a new seed.
const RUNS_PER_FRESH_RUN: usize = 4;

/// No script grows longer than this many runs.
const DEPTH_RUNS_MAX: usize = 50;

/// The most views that are counted without a hint.
const SAMPLES_MAX: usize = 1 << 20;

impl<I: Input, V: View> Sweep<I, V> {
    pub fn play(self: &Arc<Self>) -> Swept<I> {
        // The script of a hang is lost with its thread. But the seed decides every run, so the
        // sweep is played again, up to the step before.
        let mut first_hang = None;
        loop {
            let sweep = Arc::clone(self);
            match self.judge.player.watch.run(move || Schedule::new(&sweep, first_hang).play()) {
                Ok(swept) => return swept,
                Err(hang) => first_hang = Some(hang),
            }
        }
    }
}

struct Schedule<'a, I, V> {
    sweep: &'a Sweep<I, V>,
    hang: Option<Hang>,
    archive: Archive<I, V>,
    /// The rules that are still being tested.
    open: Vec<&'a Rule<V>>,
    samples: FxHashSet<u64>,
    swept: Swept<I>,
}

impl<'a, I: Input, V: View> Schedule<'a, I, V> {
    fn new(sweep: &'a Sweep<I, V>, hang: Option<Hang>) -> Self {
        let swept = Swept {
            broken: Vec::new(),
            hits: FxHashMap::default(),
            crash: None,
            is_interrupted: false,
            coverage: Coverage::default(),
            has_input: false,
            is_whole: false,
        };
        let open = sweep.judge.rules.iter().map(|rule| &**rule).collect();
        Schedule {
            sweep,
            hang,
            archive: Archive::new(),
            open,
            samples: FxHashSet::default(),
            swept,
        }
    }

    fn play(mut self) -> Swept<I> {
        while !self.is_settled() {
            let plans = self.plan_batch();
            if plans.is_empty() {
                self.swept.is_whole = !self.sweep.mode.is_verdict_only;
                break;
            }
            for played in self.play_batch(plans) {
                self.archive.add(played.segment, played.visits);
            }
        }
        let coverage = &mut self.swept.coverage;
        coverage.states = self.archive.len() + self.samples.len();
        coverage.is_every_state = self.sweep.settings.hint.is_some() && !self.archive.is_full();
        self.swept
    }

    fn is_settled(&self) -> bool {
        let has_no_rule_left = self.open.is_empty() && !self.sweep.is_pair();
        has_no_rule_left || self.swept.crash.is_some() || self.swept.is_interrupted
    }

    fn plan_batch(&mut self) -> Vec<Plan> {
        let (settings, done) = (&*self.sweep.settings, self.swept.coverage);
        let size = match settings.hint {
            Some(_) => (done.runs / 128).max(EXPLORING_BATCH_RUNS_MIN),
            // A game that hangs at once should cost one thread, and not them all.
            None if done.runs == 0 => 1,
            None => BATCH_RUNS_MAX,
        };
        let runs = self.hang.map_or(self.sweep.runs, |hang| hang.run + 1);
        let mut steps_left = self.sweep.runs.saturating_mul(settings.steps_max) - done.steps;
        let depth_max = settings.steps_max.saturating_mul(DEPTH_RUNS_MAX - 1);
        let mut plans = Vec::new();
        for run in done.runs..runs.min(done.runs + size.min(BATCH_RUNS_MAX)) {
            // Every level has a run before any has two, and before replaying can spend the budget.
            let is_first_of_level = run < settings.levels;
            let is_fresh = is_first_of_level || run.is_multiple_of(RUNS_PER_FRESH_RUN);
            let is_exploring = settings.hint.is_some() && !is_first_of_level;
            let level = if is_exploring { run / RUNS_PER_FRESH_RUN } else { run } % settings.levels;
            let from = if is_fresh { None } else { self.archive.choose(depth_max) };
            let state = from.map(|state| self.archive.state(state));
            let replayed = state.filter(|state| state.snapshot.is_none());
            let replayed = replayed.map_or(0, |state| state.place.depth);
            let steps_max = settings.steps_max.min(steps_left.saturating_sub(replayed));
            if steps_max == 0 {
                break;
            }
            steps_left -= replayed + steps_max;
            let hangs_at = self.hang.filter(|hang| hang.run == run).map(|hang| hang.step);
            plans.push(Plan { run, level, from, steps_max, hangs_at });
        }
        plans
    }

    /// Returns the runs that have something for the archive.
    fn play_batch(&mut self, plans: Vec<Plan>) -> Vec<Played<I, V>> {
        let is_shared = !self.sweep.mode.is_verdict_only && plans.len() > 1;
        let mut ahead = if is_shared { self.play_in_parallel(&plans) } else { vec![] }.into_iter();
        let mut explored = Vec::new();
        for plan in plans {
            let alone = || run::play(self.sweep, &self.archive, plan, &self.open);
            let played = ahead.next().flatten().unwrap_or_else(alone);
            self.add(&played);
            if self.is_settled() {
                break;
            }
            explored.extend(Some(played).filter(|played| !played.visits.is_empty()));
        }
        explored
    }

    /// Plays the runs, except those that come after one which ends the whole sweep.
    fn play_in_parallel(&self, plans: &[Plan]) -> Vec<Option<Played<I, V>>> {
        let (open, last_needed) = (&self.open, AtomicUsize::new(usize::MAX));
        let play = |&plan: &Plan| {
            if plan.run > last_needed.load(Relaxed) {
                return None;
            }
            let played = run::play(self.sweep, &self.archive, plan, open);
            if played.crash.is_some() || (!open.is_empty() && played.broken.len() == open.len()) {
                last_needed.fetch_min(plan.run, Relaxed);
            }
            Some(played)
        };
        plans.par_iter().map(play).collect()
    }

    fn add(&mut self, played: &Played<I, V>) {
        let (swept, mode) = (&mut self.swept, self.sweep.mode);
        swept.coverage.runs += 1;
        swept.coverage.steps += played.steps;
        swept.has_input |= played.has_input;
        if self.samples.len() < SAMPLES_MAX {
            self.samples.extend(&played.samples);
        }
        let failure = |stop: &Stop| {
            let (script, lineage) = self.archive.script(&played.segment);
            (Failure::new(script, stop.clone()), lineage)
        };
        for stop in &played.broken {
            let rule = stop.cause.rule();
            if swept.broken.iter().all(|(known, _)| known.cause.rule() != rule) {
                swept.broken.push(failure(stop));
                swept.is_interrupted = mode.fails_fast;
                self.open.retain(|open| Some(open.id) != rule);
            }
        }
        for &rule in &played.met {
            *swept.hits.entry(rule).or_default() += 1;
            if mode.is_verdict_only && self.sweep.has_invariant {
                self.open.retain(|open| open.id != rule);
            }
        }
        swept.crash = played.crash.as_ref().map(failure);
    }
}
