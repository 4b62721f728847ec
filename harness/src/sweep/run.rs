//! Generates and plays one run.

use std::mem::{needs_drop, take};

use super::Sweep;
use super::generator::Generator;
use super::guide::{Archive, Fields, Sample, Segment, Sightings, Tracker};
use super::habits::BLOCK_STEPS;
use super::planner::{Opening, Plan, Watching};
use crate::dice::Dice;
use crate::game::{Input, Start, Step, View};
use crate::play::{AnyGame, Cause, Cloner, Rule, RuleId, Stop, begin_run, budgeted, guarded, lock};
use crate::shape::{fingerprint, json};

/// The most steps that are played before the rules see them. Without a hint, states are counted
/// from one view in this many: hashing a view costs more than most steps do.
const STRETCH_STEPS: usize = 64;

/// Larger views would not stay in the cache while they wait for the rules.
const WAITING_VIEW_BYTES_MAX: usize = 512;

/// The last view of one run in this many is compared with the first, to find what never changes.
const RUNS_PER_WHOLE_VIEW: usize = 32;

/// What a sweep has learnt so far. Runs only read it.
pub(super) struct Knowledge<I, V> {
    pub archive: Archive<I, V>,
    pub fields: Fields,
}

/// What a run did. A depth counts the steps from a fresh game.
pub(super) struct Played<I, V> {
    pub segment: Segment<I>,
    /// The steps played, with those replayed to get to where the segment begins.
    pub steps: usize,
    /// The length of its script.
    pub depth: usize,
    pub has_input: bool,
    /// The failures of rules.
    pub broken: Vec<Stop>,
    /// The `sometimes` that came up.
    pub met: Vec<RuleId>,
    /// Where the game could not go on.
    pub crash: Option<Stop>,
    pub sample: Option<Box<Sample>>,
    pub sightings: Option<Sightings<I, V>>,
    /// The outermost fields of the view that it was seen to change.
    pub changed: Vec<&'static str>,
    /// The sweep's first view, or else now and then the run's last.
    pub whole_view: Option<serde_json::Value>,
    /// The fingerprints of a few views.
    pub view_prints: Vec<u64>,
}

impl<I, V> Played<I, V> {
    fn decide(&mut self, rule: &Rule<V>, step: usize) {
        match rule.is_invariant() {
            true => self.broken.push(Stop { step, cause: Cause::Broke(rule.id) }),
            false => self.met.push(rule.id),
        }
    }

    /// Counts the run's steps, and frees them on its own thread unless they are needed later.
    fn finish(mut self, opening_end: usize) -> Self {
        self.depth = self.segment.depth() + self.segment.steps.len();
        let scripted = opening_end.saturating_sub(self.segment.depth());
        let steps = &mut self.segment.steps;
        self.steps += steps.len();
        self.has_input = steps.iter().skip(scripted).any(|step| matches!(step, Step::Input(_)));
        if self.broken.is_empty()
            && self.crash.is_none()
            && !self.sightings.as_ref().is_some_and(Sightings::has_finds)
        {
            *steps = Vec::new();
        }
        self
    }
}

/// Plays a run against the `open` rules. They do not affect its steps, except that it stops once
/// they have all failed.
pub(super) fn play<I: Input, V: View>(
    sweep: &Sweep<I, V>,
    known: &Knowledge<I, V>,
    plan: &Plan<I>,
    open: &[&Rule<V>],
) -> Played<I, V> {
    begin_run(plan.run);
    let mut panicked: Vec<Stop> = Vec::new();
    loop {
        let is_open = |rule: &&Rule<V>| panicked.iter().all(|it| it.cause.rule() != Some(rule.id));
        let mut run = Run::new(sweep, known, plan, open.iter().copied().filter(is_open).collect());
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
        if let Some(mut tracker) = run.tracker {
            run.played.segment.trail = take(&mut tracker.trail);
            run.played.changed = take(&mut tracker.changed);
            run.played.sightings = Some(tracker.into_sightings());
        }
        return run.played.finish(run.opening_end);
    }
}

struct Run<'a, I: Clone, V> {
    sweep: &'a Sweep<I, V>,
    archive: &'a Archive<I, V>,
    cloner: Option<&'a Cloner<I, V>>,
    plan: &'a Plan<'a, I>,
    dice: Dice,
    open: Vec<&'a Rule<V>>,
    /// The rule that is being called, and is to blame for a panic.
    testing: Option<RuleId>,
    depth: usize,
    /// The depth at which its own steps begin.
    opening_end: usize,
    tracker: Option<Tracker<'a, I, V>>,
    played: Played<I, V>,
}

impl<'a, I: Input, V: View> Run<'a, I, V> {
    fn new(
        sweep: &'a Sweep<I, V>,
        Knowledge { archive, fields }: &'a Knowledge<I, V>,
        plan: &'a Plan<'a, I>,
        open: Vec<&'a Rule<V>>,
    ) -> Self {
        let mut dice = Dice::stream(sweep.seed, plan.run as u64);
        let mut start = Start::default();
        start.seed = dice.bits();
        // This draw is unused, but removing it would change the first runs of every seed.
        dice.bits();
        let (mut from, mut shortens) = (None, None);
        match plan.opening {
            Opening::Fresh { level } => start.level = level,
            Opening::Script { start: ref given, shortens: place, .. } => {
                (start, shortens) = (given.clone(), place);
            }
            Opening::Cell(index) => {
                let place = archive.cell(index).place;
                (start, from) = (archive.paths.start_of(place).clone(), Some(place));
            }
        }
        let tracker = (plan.watch == Watching::Tracking || sweep.settings.hint.is_some())
            .then(|| Tracker::new(fields, archive, start.level));
        let (steps, styles, trail) = (Vec::with_capacity(plan.steps.min(1024)), vec![], vec![]);
        let played = Played {
            segment: Segment { run: plan.run, start, from, shortens, steps, styles, trail },
            steps: 0,
            depth: 0,
            has_input: false,
            broken: Vec::new(),
            met: Vec::new(),
            crash: None,
            sample: (plan.watch == Watching::Sampling).then(Box::default),
            sightings: None,
            changed: Vec::new(),
            whole_view: None,
            view_prints: Vec::new(),
        };
        let cloner = sweep.judge.player.factory.cloner.as_deref().filter(|_| !sweep.is_pair());
        Run {
            sweep,
            archive,
            cloner,
            plan,
            dice,
            open,
            testing: None,
            depth: 0,
            opening_end: 0,
            tracker,
            played,
        }
    }

    fn play(&mut self) -> Result<(), Cause> {
        let Sweep { settings, seed, mode, examples, .. } = self.sweep;
        if let Some(step) = self.plan.hangs_at {
            self.played.crash = Some(Stop { step, cause: Cause::Hang });
            if step <= self.played.segment.depth() {
                return Ok(());
            }
        }
        let (game, now) = self.begin()?;
        if self.played.segment.from.is_none() && self.test_rules(None, &now) {
            return Ok(());
        }
        self.watch(&now);
        let opening = match &self.plan.opening {
            Opening::Script { steps, .. } => &steps[..],
            _ => &[],
        };
        self.opening_end = self.depth + opening.len();
        let mut generator = Generator::new(settings, *seed, self.plan.run, self.dice.clone())
            .quoting(opening, if self.plan.splices { examples } else { &[] });
        if let Some(place) = self.played.segment.from.or(self.played.segment.shortens)
            && (self.plan.keeps_style || self.plan.patience.is_some())
        {
            let style = self.archive.paths.style_at(place);
            generator.habits.adopt(style.filter(|_| self.plan.keeps_style));
        }
        // A view that owns something might share it with the game, and change while it waited. And
        // a mutant that breaks a rule must not be given the chance to hang before that is seen.
        let can_wait = !needs_drop::<V>() && size_of::<V>() <= WAITING_VIEW_BYTES_MAX;
        let is_plain =
            self.cloner.is_none() && self.plan.hangs_at.is_none() && !mode.is_verdict_only;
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
        let (is_pair, is_counted) = (self.sweep.is_pair(), self.counts_states());
        let hangs_at = self.plan.hangs_at.unwrap_or(usize::MAX);
        let mut stretch_end = self.depth;
        loop {
            if self.depth == stretch_end {
                stretch_end += self.next_stretch(&mut generator);
            }
            let step = if self.depth < stretch_end { generator.next(&now) } else { None };
            let Some(step) = step else { break };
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
            self.watch(&now);
            if let (Some(tracker), Some(cloner)) = (&mut self.tracker, self.cloner) {
                tracker.keep_clone(|| (cloner.copy)(&game));
            }
            if is_counted && self.depth % STRETCH_STEPS == self.counted_step() {
                self.played.view_prints.extend(fingerprint(&now));
            }
        }
        self.end_at(&now);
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
            let (begun, count) = (self.depth, self.next_stretch(&mut generator));
            let first = self.played.segment.steps.len();
            let steps = &mut self.played.segment.steps;
            let ended = guarded(|| generator.extend(steps, count, &views[0]));
            let ended = guarded(|| game.play_all(&steps[first..], &mut views)).and(ended);
            let (played, chosen) = (views.len() - 1, steps.len() - first);
            if self.test_rules_among(&views) {
                return Ok(());
            }
            if self.counts_states() {
                let counted = (self.counted_step() + STRETCH_STEPS - 1 - begun % STRETCH_STEPS)
                    % STRETCH_STEPS
                    + 1;
                self.played
                    .view_prints
                    .extend(views.get(counted).and_then(|it| fingerprint(it).ok()));
            }
            if self.tracker.is_some() || self.played.sample.is_some() {
                let mut unwatched = &views[1..];
                self.depth = begun;
                while let [view, rest @ ..] = unwatched {
                    (unwatched, self.depth) = (rest, self.depth + 1);
                    self.watch(view);
                }
            }
            // A step that failed has no view.
            self.depth = begun + chosen.min(played + 1);
            self.played.segment.steps.truncate(first + self.depth - begun);
            game.verify()?;
            ended?;
            views.drain(..played);
            if played < count || count == 0 {
                self.end_at(&views[0]);
                return Ok(());
            }
        }
    }

    /// Changes a style that gets nowhere, and says how many steps to play before asking again. A run
    /// goes on for as long as it makes discoveries, which is far cheaper than coming back later.
    fn next_stretch(&mut self, generator: &mut Generator<I, V>) -> usize {
        let (Plan { steps, steps_max, patience, .. }, begun) =
            (self.plan, self.played.segment.depth());
        let mut end = begun + steps;
        if let Some(tracker) = &self.tracker {
            let styles = &mut self.played.segment.styles;
            let since = styles.last().map_or(begun, |it| it.0).max(tracker.last_advance);
            let is_stuck = patience.is_some_and(|patience| self.depth >= since + patience);
            let has_ended = patience.is_some_and(|patience| {
                self.depth >= self.opening_end + 2 * patience
                    && tracker.has_been_still(self.depth, 2 * patience)
            });
            if has_ended && !matches!(self.plan.opening, Opening::Fresh { .. }) {
                return 0;
            } else if is_stuck {
                generator.habits.adopt(None);
            }
            if is_stuck || styles.is_empty() || patience.is_none() {
                styles.push((self.depth, generator.habits.style.clone()));
            }
            if tracker.last_discovery > begun {
                let more = (*steps).min(self.sweep.settings.mean_steps()).max(STRETCH_STEPS / 2);
                end = end.max(tracker.last_discovery + more).min(begun + steps_max);
            }
        }
        (end - self.depth).min(if patience.is_some() { BLOCK_STEPS } else { STRETCH_STEPS })
    }

    /// Shows the guide the view at the current depth.
    #[inline(always)]
    fn watch(&mut self, view: &V) {
        let depth = self.depth;
        if let Some(tracker) = &mut self.tracker {
            let hint = self.sweep.settings.hint.as_ref().map(|hint| hint(view));
            tracker.see(view, hint, depth);
        }
        if let Some(sample) = &mut self.played.sample {
            sample.see(depth.checked_sub(1).map(|step| &self.played.segment.steps[step]), view);
        }
    }

    fn end_at(&mut self, view: &V) {
        if self.counts_states() {
            self.played.view_prints.extend(fingerprint(view));
        }
        if self.plan.run % RUNS_PER_WHOLE_VIEW == 1 && !self.sweep.mode.is_verdict_only {
            self.played.whole_view = Some(json(view));
        }
    }

    /// With a hint, its values are counted instead.
    fn counts_states(&self) -> bool {
        self.sweep.settings.hint.is_none() && !self.sweep.mode.is_verdict_only
    }

    /// Which view of each stretch is counted. Runs differ, so that no period in a game hides.
    #[inline(always)]
    fn counted_step(&self) -> usize {
        self.plan.run % STRETCH_STEPS
    }

    /// The game where the run begins, and its view.
    fn begin(&mut self) -> Result<(AnyGame<I, V>, V), Cause> {
        let segment = &self.played.segment;
        if let Opening::Cell(index) = self.plan.opening
            && let Some(snapshot) = &self.archive.cell(index).snapshot
        {
            self.depth = segment.depth();
            let mut game = lock(snapshot).copy();
            let view = game.view();
            return Ok((game, view));
        }
        let mut game = self.sweep.judge.player.factory.build(&segment.start);
        let mut view = game.view();
        game.verify()?;
        if self.plan.run == 0 && !self.sweep.mode.is_verdict_only {
            self.played.whole_view = Some(json(&view));
        }
        let mut way = self.archive.paths.steps_to(segment.from);
        way.retain(|steps| !steps.is_empty());
        if let Some((last, before)) = way.pop().and_then(<[_]>::split_last) {
            // A game that is not deterministic may panic on the way. The whole way is then blamed.
            self.depth = segment.depth();
            way.into_iter().chain([before]).for_each(|steps| game.replay(steps));
            view = game.play(last);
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
}
