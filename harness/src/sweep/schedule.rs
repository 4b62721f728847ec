//! Plans a sweep's runs, spreads them over the threads, and adds up what they found.
//!
//! Runs go in batches whose sizes depend on nothing but the runs before them. A batch sees the
//! archive as it was when the batch began, and its results are taken in order. That is why any
//! number of threads gives the same result.

use std::sync::Arc;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use playproof_reports::check::Coverage;
use playproof_reports::script::Step;
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::Sweep;
use super::archive::Archive;
use super::failure::{Failure, Origin};
use super::judge::Cause;
use super::run::{self, Plan, Played};
use crate::game::{Input, View};
use crate::mutation;
use crate::watch::{self, Hang};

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

/// The result of a sweep.
pub(super) struct Swept<I> {
    /// For each of the suite's rules, its first failure.
    pub broken: Vec<Option<Failure<I>>>,
    /// For each of the suite's rules, the runs in which it came up.
    pub hits: Vec<usize>,
    /// The panic, hang or difference from a twin that ended the sweep.
    pub crash: Option<Failure<I>>,
    /// Whether a rule's failure ended the sweep, because one failure is all that is wanted.
    pub is_stopped: bool,
    pub coverage: Coverage,
    pub has_input: bool,
    /// Whether it ran to its end.
    pub is_whole: bool,
}

pub(super) fn sweep<I: Input, V: View>(sweep: &Arc<Sweep<I, V>>) -> Swept<I> {
    // A thread that hangs takes its script with it. But the seed decides every run, so the sweep
    // is played again, up to the step before.
    let mut first_hang: Option<Hang> = None;
    loop {
        let (played, seconds_max) = (Arc::clone(sweep), sweep.suite.step_seconds_max);
        match watch::run(seconds_max, move || Schedule::new(&played, first_hang).play()) {
            Ok(swept) => return swept,
            Err(hang) => first_hang = Some(hang),
        }
    }
}

struct Schedule<'a, I, V> {
    sweep: &'a Sweep<I, V>,
    hang: Option<Hang>,
    archive: Archive<I, V>,
    /// The rules that are still being tested.
    open: Vec<usize>,
    samples: FxHashSet<u64>,
    swept: Swept<I>,
}

impl<'a, I: Input, V: View> Schedule<'a, I, V> {
    fn new(sweep: &'a Sweep<I, V>, hang: Option<Hang>) -> Self {
        let rules = &sweep.suite.rules;
        let swept = Swept {
            broken: rules.iter().map(|_| None).collect(),
            hits: vec![0; rules.len()],
            crash: None,
            is_stopped: false,
            coverage: Coverage::default(),
            has_input: false,
            is_whole: false,
        };
        let (open, samples) = (sweep.rules.clone(), FxHashSet::default());
        Schedule { sweep, hang, archive: Archive::new(), open, samples, swept }
    }

    fn play(mut self) -> Swept<I> {
        while !self.is_settled() {
            let plans = self.plan_batch();
            if plans.is_empty() {
                self.swept.is_whole = !mutation::is_on();
                break;
            }
            for played in self.play_batch(plans) {
                self.archive.add(played.leg, played.visits);
            }
        }
        let coverage = &mut self.swept.coverage;
        coverage.states = self.archive.len() + self.samples.len();
        coverage.is_every_state = self.sweep.suite.sweep.hint.is_some() && !self.archive.is_full();
        self.swept
    }

    fn is_settled(&self) -> bool {
        let has_no_rule_left = self.open.is_empty() && !self.sweep.plays_twin();
        has_no_rule_left || self.swept.crash.is_some() || self.swept.is_stopped
    }

    fn plan_batch(&mut self) -> Vec<Plan> {
        let (settings, done) = (&self.sweep.suite.sweep, self.swept.coverage);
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
        let mut ahead = Vec::new().into_iter();
        if !mutation::is_on() && plans.len() > 1 {
            ahead = play_in_parallel(self.sweep, &self.archive, &plans, &self.open).into_iter();
        }
        let mut explored = Vec::new();
        for plan in plans {
            let alone = || lighten(run::play(self.sweep, &self.archive, plan, &self.open));
            let (played, tally) = ahead.next().flatten().unwrap_or_else(alone);
            self.add(&played, tally);
            if self.is_settled() {
                break;
            }
            explored.extend(Some(played).filter(|played| !played.visits.is_empty()));
        }
        explored
    }

    fn add(&mut self, played: &Played<I, V>, tally: Tally) {
        let (swept, suite) = (&mut self.swept, &self.sweep.suite);
        swept.coverage.runs += 1;
        swept.coverage.steps += tally.steps;
        swept.has_input |= tally.has_input;
        if self.samples.len() < SAMPLES_MAX {
            self.samples.extend(&played.samples);
        }
        let failure = |depth: usize, cause: &Cause| {
            let (script, lineage) = self.archive.script(&played.leg, depth);
            let origin = Origin::Run { run: played.leg.run, lineage };
            Some(Failure { cause: cause.clone(), script, origin })
        };
        for (rule, depth, cause) in &played.broken {
            if swept.broken[*rule].is_none() {
                swept.broken[*rule] = failure(*depth, cause);
                swept.is_stopped = mutation::fails_fast();
                self.open.retain(|open| open != rule);
            }
        }
        for &rule in &played.met {
            swept.hits[rule] += 1;
            if mutation::is_on() && suite.has_invariant() {
                self.open.retain(|&open| open != rule);
            }
        }
        swept.crash = played.crash.as_ref().and_then(|(depth, cause)| failure(*depth, cause));
    }
}

/// Plays the runs, but for those that come after one which settles the whole sweep.
fn play_in_parallel<I: Input, V: View>(
    sweep: &Sweep<I, V>,
    archive: &Archive<I, V>,
    plans: &[Plan],
    open: &[usize],
) -> Vec<Option<(Played<I, V>, Tally)>> {
    let last_needed = AtomicUsize::new(usize::MAX);
    let play = |&plan: &Plan| {
        if plan.run > last_needed.load(Relaxed) {
            return None;
        }
        let played = run::play(sweep, archive, plan, open);
        if played.crash.is_some() || (!open.is_empty() && played.broken.len() == open.len()) {
            last_needed.fetch_min(plan.run, Relaxed);
        }
        Some(lighten(played))
    };
    plans.par_iter().map(play).collect()
}

/// What is counted of a run's steps.
struct Tally {
    steps: usize,
    has_input: bool,
}

/// Counts a run's steps and frees them on the run's own thread, unless they are needed later.
fn lighten<I, V>(mut played: Played<I, V>) -> (Played<I, V>, Tally) {
    let steps = &mut played.leg.steps;
    let has_input = steps.iter().any(|step| matches!(step, Step::Input(_)));
    let tally = Tally { steps: played.replayed + steps.len(), has_input };
    if played.broken.is_empty() && played.crash.is_none() && played.visits.is_empty() {
        *steps = Vec::new();
    }
    (played, tally)
}
