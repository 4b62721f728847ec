//! Plays a given script against some rules.

use playproof_reports::script::Script;

use super::twin::DIFFERS;
use crate::game::{Factory, Input, View, play_step};
use crate::guard::{Panic, guarded};
use crate::mutation;
use crate::rule::Rule;

/// Why a script fails.
#[derive(Clone, Debug)]
pub(crate) enum Cause {
    /// A rule's own condition.
    Broke,
    /// The game and its twin came apart, in the way described.
    Differs(String),
    /// A panic in the game or in a rule.
    Panic(Panic),
    Hang,
}

impl From<Panic> for Cause {
    fn from(panic: Panic) -> Self {
        if panic.place == DIFFERS { Cause::Differs(panic.message) } else { Cause::Panic(panic) }
    }
}

impl Cause {
    /// Whether two failures of one check are taken for the same bug.
    pub(super) fn is_like(&self, other: &Cause) -> bool {
        match (self, other) {
            (Cause::Panic(one), Cause::Panic(other)) => one.place == other.place,
            _ => std::mem::discriminant(self) == std::mem::discriminant(other),
        }
    }
}

/// What a script did. Each failure comes with the number of steps that it took.
pub(crate) struct Judged {
    /// For each rule, where it first failed.
    pub broken: Vec<Option<(usize, Cause)>>,
    /// Where the game itself could not go on.
    pub crash: Option<(usize, Cause)>,
}

/// Plays the script until it ends or all of `rules` have failed. `see` is shown every view, with
/// the rules that fail there, by their place in `rules`.
pub(crate) fn judge<I: Input, V: View>(
    factory: &Factory<I, V>,
    rules: &[&Rule<V>],
    script: &Script<I>,
    see: impl FnMut(&V, &[usize]),
) -> Judged {
    play(factory, rules, script, rules.len().max(1), see)
}

/// Like [`judge`], but plays on after every rule has failed.
pub(crate) fn judge_to_the_end<I: Input, V: View>(
    factory: &Factory<I, V>,
    rules: &[&Rule<V>],
    script: &Script<I>,
    see: impl FnMut(&V, &[usize]),
) -> Judged {
    play(factory, rules, script, usize::MAX, see)
}

fn play<I: Input, V: View>(
    factory: &Factory<I, V>,
    rules: &[&Rule<V>],
    script: &Script<I>,
    failures_max: usize,
    mut see: impl FnMut(&V, &[usize]),
) -> Judged {
    let mut broken = vec![None; rules.len()];
    let (mut played, mut failed) = (0, Vec::new());
    let ended = guarded(|| {
        mutation::budgeted(|| {
            let mut game = factory(&script.start);
            let (mut was, mut now) = (None, game.view());
            loop {
                let failed_before = failed.len();
                for (index, rule) in rules.iter().enumerate() {
                    if broken[index].is_some() {
                        continue;
                    }
                    let cause = match guarded(|| rule.is_settled_by(was.as_ref(), &now)) {
                        Ok(true) if rule.is_invariant() => Cause::Broke,
                        Ok(_) => continue,
                        Err(panic) => Cause::Panic(panic),
                    };
                    broken[index] = Some((played, cause));
                    failed.push(index);
                }
                see(&now, &failed[failed_before..]);
                let Some(step) = script.steps.get(played).filter(|_| failed.len() < failures_max)
                else {
                    return;
                };
                played += 1;
                was = Some(std::mem::replace(&mut now, play_step(&mut game, step)));
            }
        })
    });
    Judged { broken, crash: ended.err().map(|panic| (played, panic.into())) }
}
