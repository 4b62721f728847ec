//! Plays the runs of a matrix.

use std::sync::atomic::{AtomicBool, Ordering};

use playproof_reports::script::Step;
use rayon::prelude::*;

use super::layout::Run;
use super::measure::Reading;
use super::plan::Plan;
use super::timeline::{Clock, Hitches, SLACK_SECONDS};
use super::tracker::Tracker;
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

type Always<'a, V> = (&'a str, &'a (dyn Fn(&V) -> bool + Send + Sync));
type EachStep<'a, V> = (&'a str, &'a (dyn Fn(&V, &V) -> bool + Send + Sync));

/// Plays one plan on one game.
pub(super) struct Player<'a, I, V> {
    plan: &'a Plan<I, V>,
    factory: &'a Factory<I, V>,
    always: Vec<Always<'a, V>>,
    each_step: Vec<EachStep<'a, V>>,
}

impl<'a, I: Input, V: View> Player<'a, I, V> {
    pub fn new(plan: &'a Plan<I, V>, subject: &Subject<'a, I, V>) -> Self {
        let (mut always, mut each_step) = (Vec::new(), Vec::new());
        for Rule { name, claim } in &subject.suite.rules {
            match claim {
                Claim::Always(holds) => always.push((name.as_str(), &**holds)),
                Claim::EachStep(holds) => each_step.push((name.as_str(), &**holds)),
                Claim::Sometimes(_) => {}
            }
        }
        Player { plan, factory: subject.factory, always, each_step }
    }

    /// Whether the plan's settings are sound and some check could fail.
    pub fn has_checks(&self) -> Result<(), String> {
        let Plan { fault, measures, endings, progress, .. } = self.plan;
        let rules = self.always.len() + self.each_step.len();
        match (fault, rules + measures.len() + endings.len() + progress.len()) {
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
        let Plan { timeline, endings, .. } = self.plan;
        let (always, each_step) = (self.always.as_slice(), self.each_step.as_slice());
        let mut game = (self.factory)(&run.start);
        let mut view = game.view();
        let mut broken = broken_rule(always, &[], &view, &view);
        let mut tracker = Tracker::new(self.plan, &view)?;
        // Moving a view costs as much as a small game's frame, so only those needed again are kept.
        let kept_from = if each_step.is_empty() { timeline.seconds - SLACK_SECONDS } else { 0.0 };
        if broken.is_none() {
            timeline.cut(
                run.pace.clone(),
                hitches,
                clock,
                #[inline(always)]
                |step, clock| {
                    let now = play_step(&mut game, step);
                    if let Some(rule) = broken_rule(always, each_step, &view, &now) {
                        broken = Some(rule);
                        return false;
                    }
                    if tracker.is_open {
                        tracker.see(&now, clock);
                    }
                    if clock.seconds >= kept_from {
                        view = now;
                    }
                    true
                },
            );
        }
        if let Some(rule) = broken {
            return Err(Fault::new(Cause::Rule, format!("{rule} broke"), *clock));
        }
        if hitches == Hitches::Whole {
            return Ok(Played::default());
        }
        let unmet = endings.iter().find(|(_, holds)| !holds(&view));
        let play_on = || play_step(&mut game, &Step::Frame(JUST_AFTER_SECONDS));
        let mut played = tracker.finish(&view, *clock, play_on);
        if let Some((name, _)) = unmet {
            played.blame(Fault::new(
                Cause::Result,
                format!("{name} does not hold at the end"),
                *clock,
            ));
        }
        Ok(played)
    }
}

/// The name of the first rule that does not hold. It walks the lists with slice patterns, since an
/// iterator costs several calls a frame in the dev profile.
#[inline(always)]
fn broken_rule<'a, V>(
    mut always: &[Always<'a, V>],
    mut each_step: &[EachStep<'a, V>],
    was: &V,
    now: &V,
) -> Option<&'a str> {
    while let [(name, holds), rest @ ..] = always {
        if !holds(now) {
            return Some(name);
        }
        always = rest;
    }
    while let [(name, holds), rest @ ..] = each_step {
        if !holds(was, now) {
            return Some(name);
        }
        each_step = rest;
    }
    None
}
