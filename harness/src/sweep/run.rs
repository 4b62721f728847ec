//! Generates and plays one run.

use playproof_reports::script::{Start, Step};
use rustc_hash::FxHashSet;

use super::Sweep;
use super::archive::{Archive, Leg, Visit};
use super::judge::Cause;
use super::player::Player;
use crate::dice::Dice;
use crate::game::{AnyGame, Input, View, play_step};
use crate::guard::guarded;
use crate::rule::Rule;
use crate::shape::fingerprint;
use crate::{mutation, watch};

/// Without a hint, states are counted from one view in this many: hashing a view costs more than
/// most steps do.
const STEPS_PER_SAMPLE: usize = 64;

/// What a run is to do.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub run: usize,
    /// The state in the archive that it carries on from, unless it starts afresh.
    pub from: Option<usize>,
    /// The most steps that it generates.
    pub steps_max: usize,
    /// The step in which it was seen to hang, and must now stop short of.
    pub hangs_at: Option<usize>,
}

/// What a run did. A depth counts the steps from a fresh game.
pub(super) struct Played<I, V> {
    pub leg: Leg<I>,
    /// The steps played again to get to where the leg begins.
    pub replayed: usize,
    /// The rules that failed, each with its depth.
    pub broken: Vec<(usize, usize, Cause)>,
    /// The `sometimes` that came up.
    pub met: Vec<usize>,
    /// The depth at which the game could not go on.
    pub crash: Option<(usize, Cause)>,
    pub visits: Vec<Visit<I, V>>,
    /// The fingerprints of a few views.
    pub samples: Vec<u64>,
}

/// Plays a run against the `open` rules. What it plays never depends on them, but for stopping
/// once they have all failed.
pub(super) fn play<I: Input, V: View>(
    sweep: &Sweep<I, V>,
    archive: &Archive<I, V>,
    plan: Plan,
    open: &[usize],
) -> Played<I, V> {
    watch::begin_run(plan.run);
    let mut panicked: Vec<(usize, usize, Cause)> = Vec::new();
    loop {
        let is_open = |rule: &&usize| panicked.iter().all(|(other, ..)| other != *rule);
        let mut run = Run::new(sweep, archive, plan, open.iter().filter(is_open));
        let ended = guarded(|| mutation::budgeted(|| run.play()));
        let depth = run.depth;
        match (ended, run.testing) {
            // Guarding each rule at each step would cost more than the rules do. So a rule that
            // panics ends the run, which is then played again without it.
            (Err(panic), Some(rule)) => {
                panicked.push((rule, depth, Cause::Panic(panic)));
                continue;
            }
            (Err(panic), None) => run.played.crash = Some((depth, panic.into())),
            (Ok(()), _) => {}
        }
        run.played.broken.append(&mut panicked);
        return run.played;
    }
}

struct Run<'a, I, V> {
    sweep: &'a Sweep<I, V>,
    archive: &'a Archive<I, V>,
    plan: Plan,
    dice: Dice,
    open: Vec<(usize, &'a Rule<V>)>,
    /// The rule that is being called, and is to blame for a panic.
    testing: Option<usize>,
    depth: usize,
    visited: FxHashSet<u64>,
    played: Played<I, V>,
}

impl<'a, I: Input, V: View> Run<'a, I, V> {
    fn new<'o>(
        sweep: &'a Sweep<I, V>,
        archive: &'a Archive<I, V>,
        plan: Plan,
        open: impl Iterator<Item = &'o usize>,
    ) -> Self {
        let mut dice = Dice::stream(sweep.seed, plan.run as u64);
        let from = plan.from.map(|state| archive.state(state).place);
        let mut start = Start::default();
        (start.seed, start.level) = (dice.bits(), dice.below(sweep.suite.sweep.levels));
        let start = from.map_or(start, |place| archive.start_of(place).clone());
        let steps = Vec::with_capacity(plan.steps_max.min(1024));
        let played = Played {
            leg: Leg { run: plan.run, start, from, steps },
            replayed: 0,
            broken: Vec::new(),
            met: Vec::new(),
            crash: None,
            visits: Vec::new(),
            samples: Vec::new(),
        };
        let open = open.map(|&rule| (rule, &sweep.suite.rules[rule])).collect();
        let visited = FxHashSet::default();
        Run { sweep, archive, plan, dice, open, testing: None, depth: 0, visited, played }
    }

    fn play(&mut self) {
        let (sweep, settings) = (self.sweep, &self.sweep.suite.sweep);
        let hangs_at = self.plan.hangs_at.unwrap_or(usize::MAX);
        if self.plan.hangs_at.is_some() {
            self.played.crash = Some((hangs_at, Cause::Hang));
        }
        let Some((mut game, mut now)) = self.begin(hangs_at) else { return };
        let mut player = Player::new(settings, sweep.seed, self.plan.run, self.dice.clone());
        let (hint, is_sampled) = (settings.hint.as_ref(), !mutation::is_on());
        let mut last_hint = None;
        if self.plan.from.is_none() {
            if self.test_rules(None, &now) {
                return;
            }
            last_hint = hint.map(|hint| self.visit(hint(&now), &game));
        }
        let depth_max = self.depth + self.plan.steps_max;
        while self.depth < depth_max {
            let Some(step) = player.next(&now) else { break };
            self.depth += 1;
            let step: &Step<I> = self.played.leg.steps.push_mut(step);
            if self.depth == hangs_at {
                return;
            }
            let next = play_step(&mut game, step);
            if self.test_rules(Some(&now), &next) {
                return;
            }
            now = next;
            if let Some(hint) = hint {
                let hint = hint(&now);
                if last_hint != Some(hint) {
                    last_hint = Some(self.visit(hint, &game));
                }
            } else if is_sampled && (self.depth + self.plan.run).is_multiple_of(STEPS_PER_SAMPLE) {
                self.played.samples.extend(fingerprint(&now));
            }
        }
        if is_sampled && hint.is_none() {
            self.played.samples.extend(fingerprint(&now));
        }
    }

    /// The game where the run begins, unless it hangs on the way there.
    fn begin(&mut self, hangs_at: usize) -> Option<(AnyGame<I, V>, V)> {
        let leg = &self.played.leg;
        if hangs_at <= leg.depth() {
            return None;
        }
        let state = self.plan.from.map(|state| self.archive.state(state));
        if let Some(snapshot) = state.and_then(|state| state.snapshot.as_ref()) {
            self.depth = leg.depth();
            let mut game = snapshot();
            let view = game.view();
            return Some((game, view));
        }
        let mut game = (self.sweep.factory)(&leg.start);
        let mut view = game.view();
        for step in self.archive.way_to(leg.from).into_iter().flatten() {
            self.depth += 1;
            view = play_step(&mut game, step);
        }
        self.played.replayed = self.depth;
        Some((game, view))
    }

    /// Returns whether the run has nothing left to find out.
    #[inline(always)]
    fn test_rules(&mut self, was: Option<&V>, now: &V) -> bool {
        let (mut rules, mut is_any_settled) = (&*self.open, false);
        while let [(index, rule), rest @ ..] = rules {
            self.testing = Some(*index);
            if rule.is_settled_by(was, now) {
                is_any_settled = true;
                match rule.is_invariant() {
                    true => self.played.broken.push((*index, self.depth, Cause::Broke)),
                    false => self.played.met.push(*index),
                }
            }
            rules = rest;
        }
        self.testing = None;
        is_any_settled && self.close_settled()
    }

    #[cold]
    fn close_settled(&mut self) -> bool {
        let Played { broken, met, .. } = &self.played;
        self.open.retain(|(rule, _)| {
            !met.contains(rule) && broken.iter().all(|(other, ..)| other != rule)
        });
        // A `sometimes` goes on being counted in later runs, which must not depend on this one.
        (self.open.is_empty() && met.is_empty()) || (mutation::fails_fast() && !broken.is_empty())
    }

    fn visit(&mut self, hint: u64, game: &AnyGame<I, V>) -> u64 {
        if self.visited.insert(hint) {
            let cloner = self.sweep.suite.sweep.cloner;
            let cloner = cloner.filter(|_| self.archive.wants_snapshot(hint, self.depth));
            let snapshot = cloner.and_then(|snapshot| snapshot(game));
            self.played.visits.push(Visit { hint, depth: self.depth, snapshot });
        }
        hint
    }
}
