//! Generates and plays the runs of a sweep.

use playproof_reports::script::{Script, Start, Step};
use rayon::prelude::*;

use crate::check::Subject;
use crate::dice::Dice;
use crate::game::{Input, View, play_step};
use crate::guard::{Panic, guarded};
use crate::mutation;

/// Runs are merged in order after each batch, so that the result does not depend on the threads.
const BATCH_RUNS_MAX: usize = 256;

/// What settled a rule.
#[derive(Clone)]
pub(super) enum Cause {
    /// The rule's own condition.
    Rule,
    /// A panic in the game or in the rule.
    Panic(Panic),
}

/// The first moment at which a rule was settled.
pub(super) struct Event<I> {
    pub run: usize,
    pub cause: Cause,
    pub script: Script<I>,
}

/// The result of a sweep.
pub(crate) struct Swept<I> {
    /// For each of the suite's rules, what settled it.
    pub(super) events: Vec<Option<Event<I>>>,
    pub(super) runs: usize,
    pub(super) steps: usize,
    /// Whether the sweep stopped at a failure while other rules were still open.
    pub(super) is_cut_short: bool,
}

pub(super) fn sweep<I: Input, V: View>(subject: &Subject<'_, I, V>) -> Swept<I> {
    let (rules, runs) = (&subject.suite.rules, subject.suite.sweep.runs);
    let is_selected = |&index: &usize| subject.shared.selected.contains(&rules[index].name);
    let mut open: Vec<usize> = (0..rules.len()).filter(is_selected).collect();
    let events = rules.iter().map(|_| None).collect();
    let mut swept = Swept { events, runs: 0, steps: 0, is_cut_short: false };
    while swept.runs < runs && !open.is_empty() && !swept.is_cut_short {
        let batch = swept.runs..runs.min(swept.runs + swept.runs.clamp(1, BATCH_RUNS_MAX));
        swept.runs = batch.end;
        let played: Vec<_> =
            batch.into_par_iter().map(|run| play(subject, run, open.clone())).collect();
        for (steps, events) in played {
            swept.steps += steps;
            for (rule, event) in events {
                let has_failed =
                    rules[rule].is_invariant() || matches!(event.cause, Cause::Panic(_));
                swept.is_cut_short |= has_failed && mutation::fails_fast();
                swept.events[rule].get_or_insert(event);
            }
        }
        open.retain(|&rule| swept.events[rule].is_none());
    }
    swept
}

/// Plays one run until its `open` rules are settled. Returns its length and what settled them.
fn play<I: Input, V: View>(
    subject: &Subject<'_, I, V>,
    run: usize,
    mut open: Vec<usize>,
) -> (usize, Vec<(usize, Event<I>)>) {
    let (rules, settings) = (&subject.suite.rules, &subject.suite.sweep);
    let mut dice = Dice::stream(settings.seed, run as u64);
    let mut start = Start::default();
    start.seed = dice.bits();
    let mut script = Script::new(start);
    let mut events = Vec::new();
    let played = guarded(|| {
        mutation::budgeted(|| {
            let mut drawers: Vec<_> =
                settings.sources.iter().map(|source| source(&mut dice)).collect();
            let frame_share = if drawers.is_empty() { 1.0 } else { dice.between(0.1..0.9) };
            let mut game = (subject.factory)(&script.start);
            let (mut was, mut now) = (None, game.view());
            loop {
                open.retain(|&rule| {
                    let cause = match guarded(|| rules[rule].is_settled_by(was.as_ref(), &now)) {
                        Ok(false) => return true,
                        Ok(true) => Cause::Rule,
                        Err(panic) => Cause::Panic(panic),
                    };
                    events.push((rule, Event { run, cause, script: script.clone() }));
                    false
                });
                if open.is_empty() || script.steps.len() == settings.steps_max {
                    return;
                }
                let wants_frame = settings.frame_seconds.is_some() && dice.chance(frame_share);
                let mut input = None;
                if !wants_frame && !drawers.is_empty() {
                    let (first, count) = (dice.below(drawers.len()), drawers.len());
                    input = (0..count)
                        .find_map(|tried| drawers[(first + tried) % count](&now, &mut dice));
                }
                script.steps.push(match (input, &settings.frame_seconds) {
                    (Some(input), _) => Step::Input(input),
                    (None, Some(range)) => Step::Frame(dice.between(range.clone())),
                    (None, None) => return,
                });
                let next = play_step(&mut game, &script.steps[script.steps.len() - 1]);
                was = Some(std::mem::replace(&mut now, next));
            }
        })
    });
    if let Err(panic) = played {
        let event = || Event { run, cause: Cause::Panic(panic.clone()), script: script.clone() };
        events.extend(open.iter().map(|&rule| (rule, event())));
    }
    (script.steps.len(), events)
}
