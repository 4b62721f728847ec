//! Generates and plays one run.

use std::mem::needs_drop;
use std::sync::Mutex;

use playproof_reports::script::Start;
use rustc_hash::FxHashSet;

use super::Sweep;
use super::archive::{Archive, Leg, Visit};
use super::judge::Cause;
use super::player::Player;
use crate::dice::Dice;
use crate::game::{AnyGame, Input, View, play_step};
use crate::guard::{guarded, raise};
use crate::rule::Rule;
use crate::shape::fingerprint;
use crate::{mutation, watch};

/// The most steps that are played before the rules see them. Without a hint, states are counted
/// from one view in this many: hashing a view costs more than most steps do.
const STRETCH_STEPS: usize = 64;

/// Larger views would not stay in the cache while they wait for the rules.
const WAITING_VIEW_BYTES_MAX: usize = 512;

/// What a run is to do.
#[derive(Clone, Copy)]
pub(super) struct Plan {
    pub run: usize,
    /// The level that it plays, if it starts afresh.
    pub level: usize,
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

impl<I, V> Played<I, V> {
    fn settle(&mut self, index: usize, rule: &Rule<V>, depth: usize) {
        match rule.is_invariant() {
            true => self.broken.push((index, depth, Cause::Broke)),
            false => self.met.push(index),
        }
    }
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
        (start.seed, start.level) = (dice.bits(), plan.level);
        // Skipping a draw keeps the runs of a seed as users have them.
        dice.bits();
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
        self.played.crash = self.plan.hangs_at.map(|depth| (depth, Cause::Hang));
        let Some((game, now)) = self.begin() else { return };
        if self.plan.from.is_none() && self.test_rules(None, &now) {
            return;
        }
        let player = Player::new(settings, sweep.seed, self.plan.run, self.dice.clone());
        // A view that owns something might share it with the game, and change while it waited. And
        // a mutant that breaks a rule must not be given the chance to hang before that is seen.
        let can_wait = !needs_drop::<V>() && size_of::<V>() <= WAITING_VIEW_BYTES_MAX;
        let is_plain =
            settings.hint.is_none() && self.plan.hangs_at.is_none() && !mutation::is_on();
        match can_wait && is_plain && player.is_blind() {
            true => self.play_in_stretches(game, now, player),
            false => self.play_step_by_step(game, now, player),
        }
    }

    fn play_step_by_step(&mut self, mut game: AnyGame<I, V>, mut now: V, mut player: Player<I, V>) {
        let hint = self.sweep.suite.sweep.hint.as_ref();
        let is_sampled = hint.is_none() && !mutation::is_on();
        let mut last_hint = hint.map(|hint| hint(&now));
        if let Some(fresh) = last_hint.filter(|_| self.depth == 0) {
            self.visit(fresh, None, &game);
        }
        let hangs_at = self.plan.hangs_at.unwrap_or(usize::MAX);
        let depth_max = self.depth + self.plan.steps_max;
        while self.depth < depth_max {
            let Some(step) = player.next(&now) else { break };
            self.depth += 1;
            let step = self.played.leg.steps.push_mut(step);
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
                    self.visit(hint, last_hint.replace(hint), &game);
                }
            } else if is_sampled && self.depth % STRETCH_STEPS == self.sampled_step() {
                self.played.samples.extend(fingerprint(&now));
            }
        }
        if is_sampled {
            self.played.samples.extend(fingerprint(&now));
        }
    }

    /// Gives what [`Self::play_step_by_step`] gives, several times faster on a cheap game: choosing,
    /// playing and each rule become tight loops, with no dynamic call inside.
    fn play_in_stretches(&mut self, mut game: AnyGame<I, V>, now: V, mut player: Player<I, V>) {
        let mut views = Vec::with_capacity(STRETCH_STEPS + 1);
        views.push(now);
        loop {
            let (begun, steps) = (self.depth, &mut self.played.leg.steps);
            let count = STRETCH_STEPS.min(self.plan.steps_max - begun);
            let ended = guarded(|| player.extend(steps, count, &views[0]));
            let ended = guarded(|| game.play_all(&steps[begun..], &mut views)).and(ended);
            let (played, chosen) = (views.len() - 1, steps.len() - begun);
            if self.test_rules_among(&views) {
                return;
            }
            let sampled = match self.sampled_step() {
                0 => STRETCH_STEPS,
                step => step,
            };
            self.played.samples.extend(views.get(sampled).and_then(|view| fingerprint(view).ok()));
            // A step in which the game panicked has no view.
            self.depth = begun + chosen.min(played + 1);
            self.played.leg.steps.truncate(self.depth);
            ended.unwrap_or_else(|panic| raise(panic));
            views.drain(..played);
            if played < STRETCH_STEPS {
                return self.played.samples.extend(fingerprint(&views[0]));
            }
        }
    }

    /// Which view of each stretch is counted. Runs differ, so that no period in a game hides.
    #[inline(always)]
    fn sampled_step(&self) -> usize {
        self.plan.run % STRETCH_STEPS
    }

    /// The game where the run begins, unless it hangs on the way there.
    fn begin(&mut self) -> Option<(AnyGame<I, V>, V)> {
        let leg = &self.played.leg;
        if self.plan.hangs_at.is_some_and(|depth| depth <= leg.depth()) {
            return None;
        }
        let state = self.plan.from.map(|state| self.archive.state(state));
        if let Some(snapshot) = state.and_then(|state| state.snapshot.as_ref()) {
            self.depth = leg.depth();
            let mut game = watch::lock(snapshot).copy();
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
                self.played.settle(*index, rule, self.depth);
            }
            rules = rest;
        }
        self.testing = None;
        is_any_settled && self.close_settled()
    }

    /// Like [`Self::test_rules`], for the steps between `views`.
    fn test_rules_among(&mut self, views: &[V]) -> bool {
        let (begun, mut is_any_settled) = (self.depth, false);
        for &(index, rule) in &self.open {
            (self.testing, self.depth) = (Some(index), begun);
            if rule.is_settled_among(views, &mut self.depth) {
                is_any_settled = true;
                self.played.settle(index, rule, self.depth);
            }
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

    fn visit(&mut self, hint: u64, came_from: Option<u64>, game: &AnyGame<I, V>) {
        if self.visited.insert(hint) {
            let cloner = self.sweep.suite.sweep.cloner;
            let cloner = cloner.filter(|_| self.archive.wants_snapshot(hint, self.depth));
            let snapshot = cloner.and_then(|keep_copy| keep_copy(game)).map(Mutex::new);
            self.played.visits.push(Visit { hint, came_from, depth: self.depth, snapshot });
        }
    }
}
