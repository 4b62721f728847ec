//! Decides where each run begins and how long it is, within the sweep's budget of steps.
//!
//! Going back to a deep state costs its whole script again. Short fresh runs save up for that: each
//! run adds the mean length to a credit, and a run carries on from the archive only while there is some.

use std::borrow::Cow;

use super::guide::{Archive, Fields, Place, Reach};
use super::{Source, Sweep};
use crate::dice::Dice;
use crate::game::{Start, Step};

/// The first runs, which show how the view behaves, are this share of all and within these bounds.
const RUNS_PER_SAMPLED_RUN: usize = 32;
const SAMPLED_RUNS: (usize, usize) = (4, 64);

/// One run in this many starts afresh, whatever the credit: the view leaves out much of a state, and
/// only a fresh game has a new seed. Of those, one in this many has the mean length.
const RUNS_PER_FRESH_RUN: usize = 4;

/// Only one run in this many carries on from the archive, once there are too many positions to keep.
const RUNS_PER_RETURN_WHEN_LOST: usize = 8;

/// One run in this many is this many times the mean length, for what builds up out of view.
const RUNS_PER_LONG_RUN: usize = 400;
const LONG_RUN_FACTOR: usize = 20;

/// Discoveries may lengthen a run by this many times the mean length.
const EXTENSION_FACTOR: usize = 8;

/// They lengthen no run while that has taken more than this share of the sweep's steps.
const STEPS_PER_EXTENDED_STEP: usize = 8;

/// The least that a run is given, unless the mean length is very small.
const STEPS_MIN: usize = 4;

/// Scripts grow to this many times the mean length, or to this share of the steps played so far.
const DEPTH_FACTOR: usize = 50;
const STEPS_PER_DEPTH: usize = 40;

/// A grid may have a cell for every so many steps played, and at least this many cells.
const STEPS_PER_CELL: usize = 128;
const GRID_CELLS_MIN: usize = 4096;

/// A shortcut is tried if it saves at least this many steps, and a third of them.
const STEPS_SAVED_MIN: usize = 32;

/// What a run is to do.
pub(super) struct Plan<'a, I: Clone> {
    pub run: usize,
    pub opening: Opening<'a, I>,
    pub watch: Watching,
    /// The steps that it plays to get back to its cell.
    pub replayed: usize,
    /// It generates this many steps, and goes on after each discovery, up to `steps_max`.
    pub steps: usize,
    pub steps_max: usize,
    /// Whether it begins in the style of play that got to its cell.
    pub keeps_style: bool,
    /// It changes its style whenever it has got nowhere for this many steps.
    pub patience: Option<usize>,
    /// Whether pieces of the examples are mixed into its steps.
    pub splices: bool,
    /// The step in which it was seen to hang, and must now stop short of.
    pub hangs_at: Option<usize>,
}

pub(super) enum Opening<'a, I: Clone> {
    Fresh {
        level: usize,
    },
    /// A fresh game, and then these steps: part of an example, or a shortcut to a place.
    Script {
        start: Start,
        steps: Cow<'a, [Step<I>]>,
        shortens: Option<Place>,
    },
    /// A cell of the archive.
    Cell(usize),
}

/// What is done with a run's views, beyond testing the rules.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Watching {
    Nothing,
    Sampling,
    Tracking,
}

pub(super) struct Planner<'a, I, V> {
    sweep: &'a Sweep<I, V>,
    dice: Dice,
    mean: usize,
    /// The steps of the runs so far: played, or expected of those in the batch.
    expected: usize,
    /// The same, if each run in the batch goes as far as it may.
    reserved: usize,
    /// The steps that runs have played beyond their plans, after discoveries.
    extended: usize,
    fresh_runs: usize,
    examples_played: usize,
    example_steps: usize,
    /// The shortcuts of the batch, each as its cell and the depth that it had.
    shortcuts: Vec<(usize, usize)>,
    /// The shortcuts that missed their cell, less three for each that got there.
    shortcuts_missed: usize,
}

impl<'a, I: Clone, V> Planner<'a, I, V> {
    pub fn new(sweep: &'a Sweep<I, V>) -> Self {
        Planner {
            sweep,
            dice: Dice::stream(sweep.seed, u64::MAX),
            mean: sweep.settings.mean_steps(),
            expected: 0,
            reserved: 0,
            extended: 0,
            fresh_runs: 0,
            examples_played: 0,
            example_steps: 0,
            shortcuts: Vec::new(),
            shortcuts_missed: 0,
        }
    }

    pub fn sampled_runs(&self) -> usize {
        (self.sweep.runs / RUNS_PER_SAMPLED_RUN).clamp(SAMPLED_RUNS.0, SAMPLED_RUNS.1)
    }

    /// Must come before each batch, with the steps played so far.
    pub fn begin_batch(&mut self, played: usize, archive: &mut Archive<I, V>) {
        self.extended += played.saturating_sub(self.expected);
        (self.expected, self.reserved) = (played, played);
        archive.limit_grids((played / STEPS_PER_CELL).max(GRID_CELLS_MIN));
        for (cell, depth) in self.shortcuts.drain(..) {
            self.shortcuts_missed = match archive.cell(cell).place.depth < depth {
                true => self.shortcuts_missed.saturating_sub(3),
                false => self.shortcuts_missed + 1,
            };
        }
    }

    fn steps_min(&self) -> usize {
        (self.mean / 4).clamp(1, STEPS_MIN)
    }

    fn depth_max(&self) -> usize {
        match (self.sweep.settings.steps_max, &self.sweep.settings.hint) {
            (Some(steps_max), None) => steps_max,
            _ => self.mean.saturating_mul(DEPTH_FACTOR).max(self.expected / STEPS_PER_DEPTH),
        }
    }

    pub fn plan(
        &mut self,
        run: usize,
        archive: &mut Archive<I, V>,
        fields: &Fields,
    ) -> Plan<'a, I> {
        let (settings, mean, depth_max) = (&*self.sweep.settings, self.mean, self.depth_max());
        // The steps that it may take, while leaving the least for each later run.
        let room = match (self.sweep.time, self.sweep.runs) {
            (Some(_), _) => usize::MAX,
            (None, runs) => {
                let kept = (runs - run - 1).saturating_mul(self.steps_min());
                runs.checked_mul(mean).map_or(usize::MAX, |budget| budget - kept - self.reserved)
            }
        };
        let credit = (run + 1).saturating_mul(mean).saturating_sub(self.expected);
        // Every level has a whole run before any has two.
        let is_early = run < self.sampled_runs().max(settings.levels);
        // Where nearly every position is new, fresh runs do about as well, and cost less.
        let has_too_many_positions = archive.has_lost_position() && settings.hint.is_none();
        let is_turn_to_return = if has_too_many_positions {
            run % RUNS_PER_RETURN_WHEN_LOST == 1
        } else {
            !run.is_multiple_of(RUNS_PER_FRESH_RUN)
        };
        let may_return = !is_early && credit > 0 && is_turn_to_return;
        let reach = Reach { depth_max: depth_max - 1, cost_max: room / 2 };
        let opening = may_return.then(|| {
            self.example(reach.depth_max.min(reach.cost_max))
                .or_else(|| self.cell(reach, archive, fields))
        });
        let opening = opening.flatten().unwrap_or_else(|| {
            self.fresh_runs += 1;
            Opening::Fresh { level: (self.fresh_runs - 1) % settings.levels }
        });

        let (depth, replayed, scripted) = match &opening {
            Opening::Fresh { .. } => (0, 0, 0),
            Opening::Script { steps, .. } => (0, 0, steps.len()),
            Opening::Cell(index) => {
                (archive.cell(*index).place.depth, archive.cell(*index).cost(), 0)
            }
        };
        // Credit that is left over goes into longer runs, so that the whole budget is played.
        let spare = if is_early { mean } else { credit.clamp(mean, mean.saturating_mul(2)) };
        let is_last = run + 1 == self.sweep.runs;
        let (own, watch) = match opening {
            Opening::Fresh { .. } if has_too_many_positions && credit >= mean / 2 => {
                (spare, Watching::Nothing)
            }
            Opening::Fresh { .. } => {
                self.fresh_length(run, (is_early || credit >= mean || is_last).then_some(spare))
            }
            _ => {
                // The longer the way there, the longer it pays to stay.
                let way = replayed + scripted;
                let stay = 3 * self.short_length() + self.dice.below(way / 2 + 1);
                (stay.max(credit.saturating_sub(way).min(spare)), Watching::Tracking)
            }
        };
        let limit = (depth_max - depth).min(room - replayed);
        let limit =
            settings.steps_max.map_or(limit, |most| limit.min(most.saturating_add(scripted)));
        let steps = (scripted + own).min(limit);
        let is_guided = watch == Watching::Tracking && !is_early;
        let steps_max = match is_guided && self.extended <= self.expected / STEPS_PER_EXTENDED_STEP
        {
            true => (steps + mean.saturating_mul(EXTENSION_FACTOR).min(room / 16)).min(limit),
            false => steps,
        };
        self.expected += replayed + steps;
        self.reserved += replayed + steps_max;
        // Some runs keep to a style that gets nowhere, since waiting has bugs of its own.
        let patience = (is_guided && self.dice.chance(0.75)).then(|| 16 << self.dice.below(3));
        let keeps_style = self.dice.chance(0.7);
        let splices = !is_early && !self.sweep.examples.is_empty() && self.dice.chance(0.25);
        let hangs_at = None;
        Plan {
            run,
            opening,
            watch,
            replayed,
            steps,
            steps_max,
            keeps_style,
            patience,
            splices,
            hangs_at,
        }
    }

    fn fresh_length(&mut self, run: usize, affordable: Option<usize>) -> (usize, Watching) {
        match run {
            _ if run < self.sampled_runs() => (self.mean, Watching::Sampling),
            _ if run % RUNS_PER_LONG_RUN == RUNS_PER_LONG_RUN / 2
                && run >= self.sweep.settings.levels =>
            {
                (self.mean.saturating_mul(LONG_RUN_FACTOR), Watching::Tracking)
            }
            _ if let Some(steps) = affordable => (steps, Watching::Tracking),
            _ if run.is_multiple_of(RUNS_PER_FRESH_RUN * RUNS_PER_FRESH_RUN) => {
                (self.mean, Watching::Tracking)
            }
            _ => ((self.short_length() / 3).max(self.steps_min()), Watching::Nothing),
        }
    }

    /// From a few steps to the mean length, with each order of size as likely as another.
    fn short_length(&mut self) -> usize {
        let most = (self.mean >> self.dice.below(5)).max(STEPS_MIN);
        (most / 2 + self.dice.below(most / 2) + 1).min(self.mean)
    }

    /// Each example is played whole once, and later in part now and then, while they have taken less
    /// than a quarter of the steps.
    fn example(&mut self, length_max: usize) -> Option<Opening<'a, I>> {
        let examples = &self.sweep.examples;
        let is_first_time = self.examples_played < examples.len();
        let is_due = !examples.is_empty() && self.example_steps <= self.expected / 4;
        if !is_due || !(is_first_time || self.dice.below(16) == 0) {
            return None;
        }
        let example = &examples[self.examples_played % examples.len()];
        let whole = example.steps.len();
        let length = if is_first_time { whole } else { self.dice.below(2 * whole).min(whole) };
        let steps = Cow::Borrowed(&example.steps[..length.min(length_max)]);
        self.examples_played += 1;
        self.example_steps += steps.len();
        Some(Opening::Script { start: example.start.clone(), steps, shortens: None })
    }

    /// A cell of the archive, or a shortcut to it. Random play wastes most of its steps, and every
    /// later visit would pay for them again.
    fn cell(
        &mut self,
        reach: Reach,
        archive: &mut Archive<I, V>,
        fields: &Fields,
    ) -> Option<Opening<'a, I>> {
        let index = archive.choose(reach, &mut self.dice)?;
        let (cell, settings) = (archive.cell(index), &self.sweep.settings);
        // What was chosen from one view may not be allowed in another.
        let can_be_reordered = !settings.sources.iter().any(|it| matches!(it, Source::View(_)))
            && self.sweep.examples.iter().all(|it| it.listed_steps == it.steps.len());
        let is_worth_a_try = !archive.has_lost_position()
            && cell.cost() >= 2 * STEPS_SAVED_MIN
            && self.shortcuts.iter().all(|(other, _)| *other != index)
            && self.dice.below(2 + self.shortcuts_missed) == 0;
        if can_be_reordered && is_worth_a_try {
            // A turn that changed nothing can go. A frame that changed no bucket still moved things.
            let stay_max =
                if settings.frame_seconds.is_some() { usize::MAX } else { fields.stride };
            let (place, steps) = (cell.place, archive.paths.shortcut_to(cell.place, stay_max));
            if place.depth - steps.len() >= (place.depth / 3).max(STEPS_SAVED_MIN) {
                self.shortcuts.push((index, place.depth));
                let start = archive.paths.start_of(place).clone();
                return Some(Opening::Script { start, steps: steps.into(), shortens: Some(place) });
            }
        }
        Some(Opening::Cell(index))
    }
}
