//! Plays the runs of a matrix.

use std::sync::atomic::{AtomicBool, Ordering};

use rayon::prelude::*;

use super::layout::Run;
use super::measure::Reading;
use super::plan::Plan;
use super::timeline::{Clock, Hitches, SLACK_SECONDS};
use super::tracker::Tracker;
use crate::game::{Input, Step, View};
use crate::options::Mode;
use crate::play::{AnyGame, Cause, Judge, Rule, RuleId, Stop};

/// How long after the end [`Reading::just_after`] is taken. It is above the rounding of an `f32`
/// accumulator, and far below any game's step.
const JUST_AFTER_SECONDS: f64 = 1e-4;

/// How bad a fault is. A failure shows the worst first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Severity {
    Stall,
    Panic,
    /// A measurement, or a claim about the end.
    Result,
    Rule,
    /// The plan waits for something that is true before the script begins, which tests nothing.
    Plan,
}

pub(super) struct Fault {
    pub severity: Severity,
    pub reason: String,
    pub clock: Clock,
    pub hitches: Hitches,
    /// Set if one step is to blame, rather than the result of the whole run.
    pub stop: Option<Stop>,
}

impl Fault {
    pub fn new(severity: Severity, reason: String, clock: Clock) -> Self {
        Fault { severity, reason, clock, hitches: Hitches::Cut, stop: None }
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
    fn failed(fault: Fault) -> Self {
        Played { fault: Some(fault), ..Played::default() }
    }

    /// Keeps the worse of this fault and the one known.
    pub fn blame(&mut self, fault: Fault) {
        if self.fault.as_ref().is_none_or(|known| fault.severity > known.severity) {
            self.fault = Some(fault);
        }
    }
}

pub(super) fn play_all<I: Input, V: View>(
    plan: &Plan<I, V>,
    judge: &Judge<I, V>,
    runs: &[Run],
    mode: Mode,
) -> Vec<Played> {
    let mut rules = Vec::from_iter(judge.rules.iter().map(|rule| &**rule));
    rules.sort_by_key(|rule| rule.is_on_steps());
    let play = |run: &Run, hitches| {
        let mut clock = Clock::default();
        let drive = |game| play_once(plan, &rules, game, run, hitches, &mut clock);
        let ended = judge.player.with_game(&run.start, drive).map_err(Cause::from).flatten();
        let played = ended.unwrap_or_else(|cause| {
            let broken = rules.iter().find(|rule| Some(rule.id) == cause.rule());
            let (severity, reason) = match (&cause, broken) {
                (Cause::Panic(panic, _), _) => (Severity::Panic, format!("a panic: {panic}")),
                (_, Some(rule)) => (Severity::Rule, format!("{} broke", rule.name)),
                _ => unreachable!("a run ends early only on a panic or a broken rule"),
            };
            let stop = Some(Stop { step: clock.steps, cause });
            Played::failed(Fault { severity, reason, clock, hitches, stop })
        });
        (Played { frames: clock.frames, ..played }, clock)
    };
    let has_failed = AtomicBool::new(false);
    // Runs differ a hundredfold in length, so threads take them one at a time.
    let played = runs.par_iter().with_max_len(1).map(|run| {
        if has_failed.load(Ordering::Relaxed) {
            return Played::default();
        }
        let (mut played, clock) = play(run, Hitches::Cut);
        if clock.has_cut_a_hitch {
            let (whole, _) = play(run, Hitches::Whole);
            played.frames += whole.frames;
            whole.fault.into_iter().for_each(|fault| played.blame(fault));
        }
        if mode.is_verdict_only && played.fault.is_some() {
            has_failed.store(true, Ordering::Relaxed);
        }
        played
    });
    played.collect()
}

/// Fails with the first rule that breaks, and leaves `clock` at that step.
fn play_once<I: Input, V: View>(
    plan: &Plan<I, V>,
    rules: &[&Rule<V>],
    mut game: AnyGame<I, V>,
    run: &Run,
    hitches: Hitches,
    clock: &mut Clock,
) -> Result<Played, Cause> {
    let mut view = game.view();
    let mut broken = broken_rule(rules, None, &view);
    let mut tracker = match Tracker::new(plan, &view) {
        Ok(tracker) => tracker,
        Err(reason) => return Ok(Played::failed(Fault::new(Severity::Plan, reason, *clock))),
    };
    // Moving a view costs as much as a small game's frame, so only those needed again are kept.
    let needs_every_view = rules.iter().any(|rule| rule.is_on_steps());
    let kept_from = if needs_every_view { 0.0 } else { plan.timeline.seconds - SLACK_SECONDS };
    if broken.is_none() {
        plan.timeline.cut(
            run.pace.clone(),
            hitches,
            clock,
            #[inline(always)]
            |step, clock| {
                let now = game.play(step);
                if let Some(rule) = broken_rule(rules, Some(&view), &now) {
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
        return Err(Cause::Broke(rule));
    } else if hitches == Hitches::Whole {
        return Ok(Played::default());
    }
    let unmet = plan.endings.iter().find(|(_, holds)| !holds(&view));
    let mut played = tracker.finish(&view, *clock, || game.play(&Step::Frame(JUST_AFTER_SECONDS)));
    if let Some((name, _)) = unmet {
        let reason = format!("{name} does not hold at the end");
        played.blame(Fault::new(Severity::Result, reason, *clock));
    }
    Ok(played)
}

/// The first rule that does not hold. An iterator would cost several calls a frame in a dev build.
#[inline(always)]
fn broken_rule<V>(mut rules: &[&Rule<V>], was: Option<&V>, now: &V) -> Option<RuleId> {
    while let [rule, rest @ ..] = rules {
        if rule.is_decided_by(was, now) {
            return Some(rule.id);
        }
        rules = rest;
    }
    None
}
