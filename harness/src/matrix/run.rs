//! Plays the runs of a matrix.

use std::mem;
use std::sync::atomic::{AtomicBool, Ordering};

use playproof_reports::script::Step;
use rayon::prelude::*;

use super::layout::Run;
use super::measure::{Probe, Reading, rounded, rounded_beside};
use super::plan::Plan;
use super::timeline::{Clock, Hitches, SLACK_SECONDS};
use crate::check::Subject;
use crate::game::{Factory, Input, View, play_step};
use crate::guard::guarded;
use crate::mutation;
use crate::rule::{Claim, Rule};

/// How long after the end [`Reading::just_after`] is taken. It is above the rounding of an `f32`
/// accumulator, and far below any game's step.
const JUST_AFTER_SECONDS: f64 = 1e-4;

/// What went wrong in a run, from the mildest to the one that a failure shows first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Cause {
    Stall,
    Panic,
    /// A measurement, or a claim about the end.
    Result,
    Rule,
    /// The plan asks for something that is so before the script begins, which tests nothing.
    Plan,
}

pub(super) struct Fault {
    pub cause: Cause,
    pub reason: String,
    pub clock: Clock,
    pub hitches: Hitches,
}

impl Fault {
    pub fn new(cause: Cause, reason: String, clock: Clock) -> Self {
        Fault { cause, reason, clock, hitches: Hitches::Cut }
    }
}

/// What one run showed by itself, before it is compared with the others.
#[derive(Default)]
pub(super) struct Played {
    pub frames: usize,
    pub fault: Option<Fault>,
    /// One for each of the plan's measures, or none at all if the run ended early.
    pub readings: Vec<Option<Reading>>,
}

impl Played {
    /// Keeps the worse of this fault and the one known.
    pub fn blame(&mut self, fault: Fault) {
        if self.fault.as_ref().is_none_or(|known| fault.cause > known.cause) {
            self.fault = Some(fault);
        }
    }
}

/// Plays one plan on one game.
pub(super) struct Player<'a, I, V> {
    plan: &'a Plan<I, V>,
    factory: &'a Factory<I, V>,
    rules: Vec<&'a Rule<V>>,
}

impl<'a, I: Input, V: View> Player<'a, I, V> {
    pub fn new(plan: &'a Plan<I, V>, subject: &Subject<'a, I, V>) -> Self {
        let rules = subject.suite.rules.iter().filter(|rule| rule.is_invariant()).collect();
        Player { plan, factory: subject.factory, rules }
    }

    /// Whether the plan's settings are sound and some check could fail.
    pub fn has_checks(&self) -> Result<(), String> {
        let Plan { fault, measures, endings, progress, .. } = self.plan;
        match (fault, self.rules.len() + measures.len() + endings.len() + progress.len()) {
            (Some(fault), _) => Err(fault.clone()),
            (None, 0) => Err("it checks nothing, so add a measurement or a rule".to_owned()),
            _ => Ok(()),
        }
    }

    pub fn play_all(&self, runs: &[Run]) -> Vec<Played> {
        let (is_settled, needs_only_verdict) = (AtomicBool::new(false), mutation::is_on());
        // Runs differ a hundredfold in length, so threads take them one at a time.
        let played = runs.par_iter().with_max_len(1).map(|run| {
            if is_settled.load(Ordering::Relaxed) {
                return Played::default();
            }
            let played = self.play(run);
            if needs_only_verdict && played.fault.is_some() {
                is_settled.store(true, Ordering::Relaxed);
            }
            played
        });
        played.collect()
    }

    fn play(&self, run: &Run) -> Played {
        let (mut played, clock) = self.play_guarded(run, Hitches::Cut);
        if clock.has_cut_a_hitch {
            let (whole, _) = self.play_guarded(run, Hitches::Whole);
            played.frames += whole.frames;
            if let Some(fault) = whole.fault {
                played.blame(Fault { hitches: Hitches::Whole, ..fault });
            }
        }
        played
    }

    fn play_guarded(&self, run: &Run, hitches: Hitches) -> (Played, Clock) {
        let mut clock = Clock::default();
        let played = guarded(|| mutation::budgeted(|| self.play_once(run, hitches, &mut clock)));
        let played = played.unwrap_or_else(|panic| {
            Err(Fault::new(Cause::Panic, format!("a panic: {panic}"), clock))
        });
        let played =
            played.unwrap_or_else(|fault| Played { fault: Some(fault), ..Played::default() });
        (Played { frames: clock.frames, ..played }, clock)
    }

    fn play_once(&self, run: &Run, hitches: Hitches, clock: &mut Clock) -> Result<Played, Fault> {
        let mut game = (self.factory)(&run.start);
        let mut view = game.view();
        let mut broken = self.broken_rule(None, &view);
        let mut watch = Watch::new(self.plan, &view)?;
        // Moving a view costs as much as a small game's frame, so only those needed again are kept.
        let has_transitions =
            self.rules.iter().any(|rule| matches!(rule.claim, Claim::EachStep(_)));
        let kept_from =
            if has_transitions { 0.0 } else { self.plan.timeline.seconds - SLACK_SECONDS };
        if broken.is_none() {
            self.plan.timeline.cut(
                run.pace.clone(),
                hitches,
                clock,
                #[inline(always)]
                |step, clock| {
                    let now = play_step(&mut game, step);
                    broken = self.broken_rule(Some(&view), &now);
                    if watch.is_open {
                        watch.see(&now, clock);
                    }
                    if clock.seconds >= kept_from {
                        view = now;
                    }
                    broken.is_none()
                },
            );
        }
        if let Some(rule) = broken {
            return Err(Fault::new(Cause::Rule, format!("{} broke", rule.name), *clock));
        }
        Ok(match hitches {
            Hitches::Cut => watch
                .finish(&view, *clock, || play_step(&mut game, &Step::Frame(JUST_AFTER_SECONDS))),
            Hitches::Whole => Played::default(),
        })
    }

    #[inline(always)]
    fn broken_rule(&self, was: Option<&V>, now: &V) -> Option<&'a Rule<V>> {
        // A slice pattern, since an iterator costs several calls a frame in the dev profile.
        let mut rules = self.rules.as_slice();
        while let [rule, rest @ ..] = rules {
            if rule.is_settled_by(was, now) {
                return Some(rule);
            }
            rules = rest;
        }
        None
    }
}

/// Follows one run's measurements and progress.
struct Watch<'a, I, V> {
    plan: &'a Plan<I, V>,
    readings: Vec<Option<Reading>>,
    /// The best value so far of each measure of progress.
    progress: Vec<f64>,
    was_seconds: f64,
    /// Whether anything is still waited for, so that the next view matters.
    is_open: bool,
}

impl<'a, I, V> Watch<'a, I, V> {
    fn new(plan: &'a Plan<I, V>, fresh: &V) -> Result<Self, Fault> {
        let readings = vec![None; plan.measures.len()];
        let progress = vec![f64::NEG_INFINITY; plan.progress.len()];
        let mut watch = Watch { plan, readings, progress, was_seconds: 0.0, is_open: true };
        watch.see(fresh, &Clock::default());
        let refuse = |reason| Err(Fault::new(Cause::Plan, reason, Clock::default()));
        for (measure, reading) in plan.measures.iter().zip(&watch.readings) {
            if let (Probe::TimeUntil(_), Some(_)) = (&measure.probe, reading) {
                return refuse(format!("{} has happened before the script begins", measure.name));
            }
        }
        for (progress, best) in plan.progress.iter().zip(&watch.progress) {
            if *best >= progress.threshold {
                let (name, threshold) = (&progress.name, progress.threshold);
                return refuse(format!(
                    "{name} starts at {best}, so reaching {threshold} shows nothing"
                ));
            }
        }
        Ok(watch)
    }

    #[inline(always)]
    fn see(&mut self, view: &V, clock: &Clock) {
        let was_seconds = mem::replace(&mut self.was_seconds, clock.seconds);
        self.is_open = false;
        let (mut measures, mut readings) = (&*self.plan.measures, &mut *self.readings);
        while let ([measure, others @ ..], [reading, rest @ ..]) = (measures, readings) {
            match (&measure.probe, &*reading) {
                (Probe::Highest(read), known) => {
                    let value = read(view);
                    // Once NaN, always NaN: a later frame must not paper over it.
                    if !matches!(known, Some(peak) if value <= peak.value || peak.value.is_nan()) {
                        *reading = Some(Reading::exact(value, *clock));
                    }
                    self.is_open = true;
                }
                (Probe::TimeUntil(has_happened), None) => match has_happened(view) {
                    true => *reading = Some(Reading::of_event(was_seconds, *clock)),
                    false => self.is_open = true,
                },
                _ => {}
            }
            (measures, readings) = (others, rest);
        }
        let (mut measures, mut bests) = (&*self.plan.progress, &mut *self.progress);
        while let ([progress, others @ ..], [best, rest @ ..]) = (measures, bests) {
            let value = (progress.read)(view);
            if value > *best {
                *best = value;
            }
            self.is_open |= *best < progress.threshold;
            (measures, bests) = (others, rest);
        }
    }

    fn finish(mut self, view: &V, clock: Clock, play_on: impl FnOnce() -> V) -> Played {
        let mut played = Played::default();
        let mut blame = |cause, reason| played.blame(Fault::new(cause, reason, clock));
        let seconds = || rounded(self.plan.timeline.seconds);
        for (progress, best) in self.plan.progress.iter().zip(&self.progress) {
            let (name, threshold) = (&progress.name, progress.threshold);
            if *best < threshold {
                let (best, seconds) = (rounded_beside(*best, threshold), seconds());
                blame(Cause::Stall, format!("{name} reached {best} of {threshold} in {seconds} s"));
            }
        }
        for (name, _) in self.plan.endings.iter().filter(|(_, holds)| !holds(view)) {
            blame(Cause::Result, format!("{name} does not hold at the end"));
        }
        let mut at_end = Vec::new();
        for (measure, reading) in self.plan.measures.iter().zip(&mut self.readings) {
            match &measure.probe {
                Probe::AtEnd(read) => {
                    at_end.push((read, reading.insert(Reading::exact(read(view), clock))))
                }
                Probe::Highest(_) if clock.has_hitched => *reading = None,
                Probe::TimeUntil(_) if reading.is_none() => {
                    blame(
                        Cause::Result,
                        format!("{} never happened in {} s", measure.name, seconds()),
                    );
                }
                _ => {}
            }
        }
        if !at_end.is_empty() {
            let view = play_on();
            at_end.into_iter().for_each(|(read, reading)| reading.just_after = read(&view));
        }
        Played { readings: self.readings, ..played }
    }
}
