//! Generates and plays one run.

use std::mem::needs_drop;
use std::sync::Mutex;

use rustc_hash::FxHashSet;

use super::Sweep;
use super::archive::{Archive, Segment, Visit};
use super::generator::Generator;
use crate::dice::Dice;
use crate::game::{Input, Start, Step, View};
use crate::play::{AnyGame, Cause, Cloner, Rule, RuleId, Stop, begin_run, budgeted, guarded, lock};
use crate::shape::fingerprint;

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
    pub segment: Segment<I>,
    /// The steps played, with those replayed to get to where the segment begins.
    pub steps: usize,
    pub has_input: bool,
    /// The failures of rules.
    pub broken: Vec<Stop>,
    /// The `sometimes` that came up.
    pub met: Vec<RuleId>,
    /// Where the game could not go on.
    pub crash: Option<Stop>,
    pub visits: Vec<Visit<I, V>>,
    /// The fingerprints of a few views.
    pub samples: Vec<u64>,
}

impl<I, V> Played<I, V> {
    fn decide(&mut self, rule: &Rule<V>, step: usize) {
        match rule.is_invariant() {
            true => self.broken.push(Stop { step, cause: Cause::Broke(rule.id) }),
            false => self.met.push(rule.id),
        }
    }

    /// Counts the run's steps, and frees them on its own thread unless they are needed later.
    fn finish(mut self) -> Self {
        let steps = &mut self.segment.steps;
        self.steps += steps.len();
        self.has_input = steps.iter().any(|step| matches!(step, Step::Input(_)));
        if self.broken.is_empty() && self.crash.is_none() && self.visits.is_empty() {
            *steps = Vec::new();
        }
        self
    }
}

/// Plays a run against the `open` rules. They do not affect its steps, except that it stops once
/// they have all failed.
pub(super) fn play<I: Input, V: View>(
    sweep: &Sweep<I, V>,
    archive: &Archive<I, V>,
    plan: Plan,
    open: &[&Rule<V>],
) -> Played<I, V> {
    begin_run(plan.run);
    let mut panicked: Vec<Stop> = Vec::new();
    loop {
        let is_open = |rule: &&Rule<V>| panicked.iter().all(|it| it.cause.rule() != Some(rule.id));
        let mut run =
            Run::new(sweep, archive, plan, open.iter().copied().filter(is_open).collect());
        let (ended, step) = (guarded(|| budgeted(|| run.play())), run.depth);
        match (ended, run.testing) {
            // Guarding each rule at each step would cost more than the rules do. So a rule that
            // panics ends the run, which is then played again without it.
            (Err(panic), Some(rule)) => {
                panicked.push(Stop { step, cause: Cause::Panic(panic, Some(rule)) });
                continue;
            }
            (Err(panic), None) => run.played.crash = Some(Stop { step, cause: panic.into() }),
            (Ok(Err(cause)), _) => run.played.crash = Some(Stop { step, cause }),
            (Ok(Ok(())), _) => {}
        }
        run.played.broken.append(&mut panicked);
        return run.played.finish();
    }
}

struct Run<'a, I, V> {
    sweep: &'a Sweep<I, V>,
    archive: &'a Archive<I, V>,
    cloner: Option<&'a Cloner<I, V>>,
    plan: Plan,
    dice: Dice,
    open: Vec<&'a Rule<V>>,
    /// The rule that is being called, and is to blame for a panic.
    testing: Option<RuleId>,
    depth: usize,
    visited: FxHashSet<u64>,
    played: Played<I, V>,
}

impl<'a, I: Input, V: View> Run<'a, I, V> {
    fn new(
        sweep: &'a Sweep<I, V>,
        archive: &'a Archive<I, V>,
        plan: Plan,
        open: Vec<&'a Rule<V>>,
    ) -> Self {
        let mut dice = Dice::stream(sweep.seed, plan.run as u64);
        let from = plan.from.map(|state| archive.state(state).place);
        let mut start = Start::default();
        (start.seed, start.level) = (dice.bits(), plan.level);
        // This draw is unused, but removing it would change the runs of every seed.
        dice.bits();
        let start = from.map_or(start, |place| archive.start_of(place).clone());
        let steps = Vec::with_capacity(plan.steps_max.min(1024));
        let played = Played {
            segment: Segment { run: plan.run, start, from, steps },
            steps: 0,
            has_input: false,
            broken: Vec::new(),
            met: Vec::new(),
            crash: None,
            visits: Vec::new(),
            samples: Vec::new(),
        };
        let (cloner, visited) =
            (sweep.judge.player.factory.cloner.as_deref(), FxHashSet::default());
        Run { sweep, archive, cloner, plan, dice, open, testing: None, depth: 0, visited, played }
    }

    fn play(&mut self) -> Result<(), Cause> {
        let Sweep { settings, seed, mode, .. } = self.sweep;
        if let Some(step) = self.plan.hangs_at {
            self.played.crash = Some(Stop { step, cause: Cause::Hang });
            if step <= self.played.segment.depth() {
                return Ok(());
            }
        }
        let (game, now) = self.begin()?;
        if self.plan.from.is_none() && self.test_rules(None, &now) {
            return Ok(());
        }
        let generator = Generator::new(settings, *seed, self.plan.run, self.dice.clone());
        // A view that owns something might share it with the game, and change while it waited. And
        // a mutant that breaks a rule must not be given the chance to hang before that is seen.
        let can_wait = !needs_drop::<V>() && size_of::<V>() <= WAITING_VIEW_BYTES_MAX;
        let is_plain =
            settings.hint.is_none() && self.plan.hangs_at.is_none() && !mode.is_verdict_only;
        match can_wait && is_plain && generator.ignores_view() {
            true => self.play_in_stretches(game, now, generator),
            false => self.play_step_by_step(game, now, generator),
        }
    }

    fn play_step_by_step(
        &mut self,
        mut game: AnyGame<I, V>,
        mut now: V,
        mut generator: Generator<I, V>,
    ) -> Result<(), Cause> {
        let (hint, is_pair) = (self.sweep.settings.hint.as_deref(), self.sweep.is_pair());
        let is_sampled = hint.is_none() && !self.sweep.mode.is_verdict_only;
        let mut last_hint = hint.map(|hint| hint(&now));
        if let Some(fresh) = last_hint.filter(|_| self.depth == 0) {
            self.visit(fresh, None, &game);
        }
        let hangs_at = self.plan.hangs_at.unwrap_or(usize::MAX);
        let depth_max = self.depth + self.plan.steps_max;
        while self.depth < depth_max {
            let Some(step) = generator.next(&now) else { break };
            self.depth += 1;
            let step = self.played.segment.steps.push_mut(step);
            if self.depth == hangs_at {
                return Ok(());
            }
            let next = game.play(step);
            if is_pair {
                game.verify()?;
            } else if self.test_rules(Some(&now), &next) {
                return Ok(());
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
        Ok(())
    }

    /// Gives what [`Self::play_step_by_step`] gives, several times faster on a cheap game: choosing,
    /// playing and each rule become tight loops, with no dynamic call inside.
    fn play_in_stretches(
        &mut self,
        mut game: AnyGame<I, V>,
        now: V,
        mut generator: Generator<I, V>,
    ) -> Result<(), Cause> {
        let mut views = Vec::with_capacity(STRETCH_STEPS + 1);
        views.push(now);
        loop {
            let (begun, steps) = (self.depth, &mut self.played.segment.steps);
            let count = STRETCH_STEPS.min(self.plan.steps_max - begun);
            let ended = guarded(|| generator.extend(steps, count, &views[0]));
            let ended = guarded(|| game.play_all(&steps[begun..], &mut views)).and(ended);
            let (played, chosen) = (views.len() - 1, steps.len() - begun);
            if self.test_rules_among(&views) {
                return Ok(());
            }
            let sampled = match self.sampled_step() {
                0 => STRETCH_STEPS,
                step => step,
            };
            self.played.samples.extend(views.get(sampled).and_then(|view| fingerprint(view).ok()));
            // A step that failed has no view.
            self.depth = begun + chosen.min(played + 1);
            self.played.segment.steps.truncate(self.depth);
            game.verify()?;
            ended?;
            views.drain(..played);
            if played < STRETCH_STEPS {
                self.played.samples.extend(fingerprint(&views[0]));
                return Ok(());
            }
        }
    }

    /// Which view of each stretch is counted. Runs differ, so that no period in a game hides.
    #[inline(always)]
    fn sampled_step(&self) -> usize {
        self.plan.run % STRETCH_STEPS
    }

    /// The game where the run begins, and its view.
    fn begin(&mut self) -> Result<(AnyGame<I, V>, V), Cause> {
        let (segment, is_pair) = (&self.played.segment, self.sweep.is_pair());
        let state = self.plan.from.map(|state| self.archive.state(state));
        if let Some(snapshot) = state.and_then(|state| state.snapshot.as_ref()) {
            self.depth = segment.depth();
            let mut game = lock(snapshot).copy();
            let view = game.view();
            return Ok((game, view));
        }
        let mut game = self.sweep.judge.player.factory.build(&segment.start);
        let mut view = game.view();
        for step in self.archive.way_to(segment.from).into_iter().flatten() {
            if is_pair {
                game.verify()?;
            }
            self.depth += 1;
            view = game.play(step);
        }
        game.verify()?;
        self.played.steps = self.depth;
        Ok((game, view))
    }

    /// Returns whether the run has nothing left to find out.
    #[inline(always)]
    fn test_rules(&mut self, was: Option<&V>, now: &V) -> bool {
        let (mut rules, mut is_any_decided) = (&*self.open, false);
        while let [rule, rest @ ..] = rules {
            self.testing = Some(rule.id);
            if rule.is_decided_by(was, now) {
                is_any_decided = true;
                self.played.decide(rule, self.depth);
            }
            rules = rest;
        }
        self.testing = None;
        is_any_decided && self.close_decided()
    }

    /// Like [`Self::test_rules`], for the steps between `views`.
    fn test_rules_among(&mut self, views: &[V]) -> bool {
        let (begun, mut is_any_decided) = (self.depth, false);
        for &rule in &self.open {
            (self.testing, self.depth) = (Some(rule.id), begun);
            if rule.is_decided_among(views, &mut self.depth) {
                is_any_decided = true;
                self.played.decide(rule, self.depth);
            }
        }
        self.testing = None;
        is_any_decided && self.close_decided()
    }

    #[cold]
    fn close_decided(&mut self) -> bool {
        let Played { broken, met, .. } = &self.played;
        self.open.retain(|rule| {
            !met.contains(&rule.id) && broken.iter().all(|it| it.cause.rule() != Some(rule.id))
        });
        // A `sometimes` goes on being counted in later runs, which must not depend on this one.
        (self.open.is_empty() && met.is_empty())
            || (self.sweep.mode.fails_fast && !broken.is_empty())
    }

    fn visit(&mut self, hint: u64, came_from: Option<u64>, game: &AnyGame<I, V>) {
        if self.visited.insert(hint) {
            let cloner = self.cloner.filter(|_| self.archive.wants_snapshot(hint, self.depth));
            let snapshot = cloner.and_then(|cloner| (cloner.copy)(game)).map(Mutex::new);
            self.played.visits.push(Visit { hint, came_from, depth: self.depth, snapshot });
        }
    }
}
