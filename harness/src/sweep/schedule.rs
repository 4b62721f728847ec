//! Spreads a sweep's runs over the threads, and adds up what they found.
//!
//! Runs go in batches whose sizes depend on nothing but the runs before them. A batch sees the
//! archive as it was when the batch began, and its results are taken in order. That is why any
//! number of threads gives the same result.

use std::cmp::Reverse;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex};
use std::time::Instant;

use playproof_reports::check::Coverage;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Map, Value};

use super::guide::{Archive, Fields, Sample, Segment, Sightings};
use super::planner::{Plan, Planner};
use super::run::{self, Knowledge, Played};
use super::{Sweep, Swept};
use crate::game::{Input, View};
use crate::play::{Failure, Hang, Rule, Stop, lock};

/// A batch learns nothing from its own runs, so it is small while a sweep is young. A larger one
/// keeps the threads busier.
const BATCH_RUNS: (usize, usize) = (16, 1024);
const RUNS_PER_BATCH_RUN: usize = 32;

/// The most views that are counted without a hint.
const VIEW_PRINTS_MAX: usize = 1 << 20;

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
    planner: Planner<'a, I, V>,
    known: Knowledge<I, V>,
    sample: Sample,
    /// The fields of the first view that no run has been seen to change.
    unchanged: Map<String, Value>,
    /// The rules that are still being tested.
    open: Vec<&'a Rule<V>>,
    view_prints: FxHashSet<u64>,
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
            planner: Planner::new(sweep),
            known: Knowledge { archive: Archive::new(), fields: Fields::default() },
            sample: Sample::default(),
            unchanged: Map::new(),
            open,
            view_prints: FxHashSet::default(),
            swept,
        }
    }

    fn play(mut self) -> Swept<I> {
        let (started, settings) = (Instant::now(), &self.sweep.settings);
        while !self.is_settled() {
            let plans = self.plan_batch(started);
            if plans.is_empty() {
                self.swept.is_whole = !self.sweep.mode.is_verdict_only;
                break;
            }
            for (segment, sightings) in self.play_batch(plans) {
                self.known.archive.add(segment, sightings);
            }
            if self.swept.coverage.runs == self.planner.sampled_runs() {
                self.known.fields = Fields::learn(&self.sample, settings.frame_seconds.is_some());
            }
        }
        let (coverage, (hint_values, are_all)) =
            (&mut self.swept.coverage, self.known.archive.hint_values());
        coverage.states = hint_values + self.view_prints.len();
        coverage.is_every_state = settings.hint.is_some() && are_all;
        coverage.unchanged = self.unchanged.into_iter().map(|(name, _)| name).collect();
        self.swept
    }

    fn is_settled(&self) -> bool {
        let has_no_rule_left = self.open.is_empty() && !self.sweep.is_pair();
        has_no_rule_left || self.swept.crash.is_some() || self.swept.is_interrupted
    }

    fn plan_batch(&mut self, started: Instant) -> Vec<Plan<'a, I>> {
        let (&Coverage { runs: done, steps, .. }, sweep) = (&self.swept.coverage, self.sweep);
        let end = match done {
            // A game that hangs at once should cost one thread, and not them all.
            0 => 1,
            _ if done < self.planner.sampled_runs() => self.planner.sampled_runs(),
            _ if self.known.archive.has_lost_position() => done + (done / 2).min(BATCH_RUNS.1),
            _ => done + (done / RUNS_PER_BATCH_RUN).clamp(BATCH_RUNS.0, BATCH_RUNS.1),
        };
        // The clock only ends a sweep, so the seed still decides each run.
        let last = match (self.hang, sweep.time) {
            (Some(hang), _) => hang.run + 1,
            (_, Some(time)) if started.elapsed() < time => end,
            _ => sweep.runs,
        };
        self.planner.begin_batch(steps, &mut self.known.archive);
        let plan = |run| Plan {
            hangs_at: self.hang.filter(|hang| hang.run == run).map(|hang| hang.step),
            ..self.planner.plan(run, &mut self.known.archive, &self.known.fields)
        };
        (done..end.min(last)).map(plan).collect()
    }

    /// Returns what the runs have for the archive.
    fn play_batch(&mut self, plans: Vec<Plan<I>>) -> Vec<(Segment<I>, Sightings<I, V>)> {
        let is_shared = !self.sweep.mode.is_verdict_only && plans.len() > 1;
        let mut ahead = if is_shared { self.play_in_parallel(&plans) } else { vec![] }.into_iter();
        let mut explored = Vec::new();
        for plan in &plans {
            let alone = || run::play(self.sweep, &self.known, plan, &self.open);
            let played =
                ahead.next().and_then(|slot| slot.into_inner().ok()?).unwrap_or_else(alone);
            self.add(&played);
            if self.is_settled() {
                break;
            }
            explored.extend(played.sightings.map(|sightings| (played.segment, sightings)));
        }
        explored
    }

    /// Plays the runs, except those that come after one which ends the whole sweep.
    fn play_in_parallel(&self, plans: &[Plan<I>]) -> Vec<Mutex<Option<Played<I, V>>>> {
        let (open, last_needed) = (&self.open, AtomicUsize::new(usize::MAX));
        let play = |plan: &Plan<I>| {
            if plan.run > last_needed.load(Relaxed) {
                return None;
            }
            let played = run::play(self.sweep, &self.known, plan, open);
            if played.crash.is_some() || (!open.is_empty() && played.broken.len() == open.len()) {
                last_needed.fetch_min(plan.run, Relaxed);
            }
            Some(played)
        };
        // The longest first, so that the short ones fill in at the end.
        let mut order = Vec::from_iter(plans);
        order.sort_by_key(|plan| Reverse(plan.replayed + plan.steps));
        let (taken, threads) = (AtomicUsize::new(0), rayon::current_num_threads());
        let slots = Vec::from_fn(plans.len(), |_| Mutex::new(None));
        (0..threads).into_par_iter().for_each(|_| {
            while let Some(plan) = order.get(taken.fetch_add(1, Relaxed)) {
                let played = play(plan);
                *lock(&slots[plan.run - plans[0].run]) = played;
            }
        });
        slots
    }

    fn note_changes(&mut self, played: &Played<I, V>) {
        match &played.whole_view {
            Some(Value::Object(first)) if played.segment.run == 0 => self.unchanged = first.clone(),
            Some(view) => self.unchanged.retain(|name, first| view.get(name) == Some(first)),
            None => {}
        }
        if !self.unchanged.is_empty() {
            let sampled = played.sample.iter().flat_map(|sample| sample.changed_fields());
            let changed = sampled.chain(played.changed.iter().copied());
            changed.for_each(|name| _ = self.unchanged.remove(name));
        }
    }

    fn add(&mut self, played: &Played<I, V>) {
        self.note_changes(played);
        played.sample.iter().for_each(|sample| self.sample.add(sample));
        let (swept, mode) = (&mut self.swept, self.sweep.mode);
        swept.coverage.runs += 1;
        swept.coverage.steps += played.steps;
        swept.coverage.depth = swept.coverage.depth.max(played.depth);
        swept.has_input |= played.has_input;
        if self.view_prints.len() < VIEW_PRINTS_MAX {
            self.view_prints.extend(&played.view_prints);
        }
        let failure = |stop: &Stop| {
            let (script, lineage) = self.known.archive.paths.script(&played.segment);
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
