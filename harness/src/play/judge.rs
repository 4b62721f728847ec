//! Says whether a script goes wrong.

use std::sync::Arc;

use super::{Cause, Player, RuleId, RuleList, Stop, guarded};
use crate::game::{Input, Script, View};

/// Whatever can say that a script goes wrong. The shrinker needs no more than this.
pub(crate) trait Oracle<I, V> {
    /// Plays the script up to its first failure, and shows each view on the way to `see`.
    fn test(&self, script: &Script<I>, see: &mut dyn FnMut(&V)) -> Option<Stop>;

    /// How often a script must pass before it counts as passing.
    fn attempts(&self) -> usize;
}

/// The oracle for a game in this process, or a pair of games, and some rules.
pub(crate) struct Judge<I, V> {
    pub player: Arc<Player<I, V>>,
    pub rules: RuleList<V>,
    pub attempts: usize,
}

impl<I: Input, V: View> Judge<I, V> {
    pub fn new(player: &Arc<Player<I, V>>, rules: RuleList<V>) -> Self {
        Judge { player: Arc::clone(player), rules, attempts: 1 }
    }

    /// The same judge with only this rule, or with none.
    pub fn with_only(&self, id: Option<RuleId>) -> Self {
        let rules = self.rules.iter().filter(|rule| Some(rule.id) == id);
        Judge { attempts: self.attempts, ..Self::new(&self.player, rules.cloned().collect()) }
    }

    /// Each rule's first failure, followed by whatever stopped the game. It plays for as long as
    /// `see`, given each view and the failures so far, returns true.
    pub fn play(&self, script: &Script<I>, mut see: impl FnMut(&V, &[Stop]) -> bool) -> Vec<Stop> {
        let (mut stops, mut open, mut was) = (Vec::new(), Vec::from_iter(&self.rules), None);
        let crash = self.player.play(script, |step, now| {
            open.retain(|rule| {
                let cause = match guarded(|| rule.is_decided_by(was.as_ref(), &now)) {
                    Ok(true) if rule.is_invariant() => Cause::Broke(rule.id),
                    Ok(_) => return true,
                    Err(panic) => Cause::Panic(panic, Some(rule.id)),
                };
                stops.push(Stop { step, cause });
                false
            });
            see(was.insert(now), &stops)
        });
        stops.extend(crash);
        stops
    }

    /// Like [`Self::play`], under the watch for hangs, until every rule has failed.
    pub fn failures(self: &Arc<Self>, script: &Script<I>) -> Vec<Stop> {
        let (judge, script) = (Arc::clone(self), script.clone());
        let stops = self.player.watch.run(move || {
            let attempt =
                |_| judge.play(&script, |_, stops| stops.len() < judge.rules.len().max(1));
            (0..judge.attempts).map(attempt).find(|stops| !stops.is_empty()).unwrap_or_default()
        });
        stops.unwrap_or_else(|hang| vec![hang.into()])
    }
}

impl<I: Input, V: View> Oracle<I, V> for Judge<I, V> {
    fn test(&self, script: &Script<I>, see: &mut dyn FnMut(&V)) -> Option<Stop> {
        let stops = self.play(script, |view, stops| {
            see(view);
            stops.is_empty()
        });
        stops.into_iter().next()
    }

    fn attempts(&self) -> usize {
        self.attempts
    }
}
