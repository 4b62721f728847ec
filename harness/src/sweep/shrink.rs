//! Shortens a failing script while it still shows the same bug.

use playproof_reports::script::Script;

use super::run::{Cause, Event};
use crate::game::{Factory, Input, View, play_step};
use crate::guard::guarded;
use crate::rule::Rule;

/// A script from which no step can be removed, or `None` if the failure does not repeat.
pub(super) fn shrink<I: Input, V: View>(
    factory: &Factory<I, V>,
    rule: &Rule<V>,
    event: &Event<I>,
) -> Option<Script<I>> {
    let failing_length = |script: &Script<I>| {
        let mut played = 0;
        let broke = guarded(|| {
            let mut game = factory(&script.start);
            let mut was = game.view();
            rule.is_settled_by(None, &was)
                || script.steps.iter().any(|step| {
                    played += 1;
                    let now = play_step(&mut game, step);
                    let is_settled = rule.is_settled_by(Some(&was), &now);
                    was = now;
                    is_settled
                })
        });
        let is_same_bug = match (&event.cause, broke) {
            (Cause::Rule, Ok(broke)) => broke,
            (Cause::Panic(first), Err(panic)) => first.place == panic.place,
            _ => false,
        };
        is_same_bug.then_some(played)
    };
    let mut best = event.script.clone();
    best.steps.truncate(failing_length(&best)?);
    let mut chunk = best.steps.len().div_ceil(2).max(1);
    loop {
        let length_before = best.steps.len();
        let mut at = 0;
        while at + chunk <= best.steps.len() {
            let mut shorter = best.clone();
            shorter.steps.drain(at..at + chunk);
            match failing_length(&shorter) {
                Some(length) => {
                    shorter.steps.truncate(length);
                    best = shorter;
                }
                None => at += chunk,
            }
        }
        if chunk == 1 && best.steps.len() == length_before {
            return Some(best);
        }
        chunk = chunk.div_ceil(2);
    }
}
