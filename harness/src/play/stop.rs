//! Where and why a script goes wrong.

use super::{Panic, RuleId};
use crate::game::Script;

#[derive(Clone, Debug)]
pub(crate) enum Cause {
    Broke(RuleId),
    /// The two games of a pair differ, as described.
    Differs(String),
    /// A panic in this rule, or else in the game.
    Panic(Panic, Option<RuleId>),
    Hang,
}

impl Cause {
    /// The rule at fault. Without one, the game itself cannot go on.
    pub fn rule(&self) -> Option<RuleId> {
        match *self {
            Cause::Broke(rule) | Cause::Panic(_, Some(rule)) => Some(rule),
            _ => None,
        }
    }

    pub fn is_same_bug(&self, other: &Cause) -> bool {
        self.rule() == other.rule()
            && match (self, other) {
                (Cause::Panic(one, _), Cause::Panic(other, _)) => one.place == other.place,
                _ => std::mem::discriminant(self) == std::mem::discriminant(other),
            }
    }
}

impl From<Panic> for Cause {
    fn from(panic: Panic) -> Self {
        Cause::Panic(panic, None)
    }
}

#[derive(Clone, Debug)]
pub(crate) struct Stop {
    /// Counted from 1. Step 0 is building the game and taking its first view.
    pub step: usize,
    pub cause: Cause,
}

/// A script that goes wrong at its last step.
#[derive(Clone)]
pub(crate) struct Failure<I> {
    pub script: Script<I>,
    pub cause: Cause,
}

impl<I> Failure<I> {
    pub fn new(mut script: Script<I>, stop: Stop) -> Self {
        script.steps.truncate(stop.step);
        Failure { script, cause: stop.cause }
    }
}
