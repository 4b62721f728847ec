//! The states that a sweep has seen, and the shortest known way to each.
//!
//! This is the archive of Go-Explore (Ecoffet and others, 2019), with a plain choice of where to go
//! next: the state that the fewest runs have been in, preferring those that have led nowhere yet.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::sync::Mutex;

use rustc_hash::FxHashMap;

use super::Lineage;
use crate::game::{Script, Start, Step};
use crate::play::Snapshot;

/// The most states that are kept. A hint that takes more values than this is too fine to help.
const STATES_MAX: usize = 1 << 20;

/// The most states that keep a clone of the game. The others are reached by replay.
const SNAPSHOTS_MAX: usize = 1 << 14;

/// How much more a visit counts against a state that has already led to a new one. States on the
/// frontier need many tries in a game where one wrong step undoes all progress.
const INNER_VISIT_WEIGHT: usize = 4;

type SharedSnapshot<I, V> = Mutex<Box<dyn Snapshot<I, V>>>;

/// A point in an earlier run.
#[derive(Clone, Copy)]
pub(super) struct Place {
    segment: usize,
    /// The steps from a fresh game to here.
    pub depth: usize,
}

/// The steps that one run generated.
pub(super) struct Segment<I> {
    pub run: usize,
    pub start: Start,
    /// Where the run carried on from, unless it started afresh.
    pub from: Option<Place>,
    pub steps: Vec<Step<I>>,
}

impl<I> Segment<I> {
    /// The steps that came before its own.
    pub fn depth(&self) -> usize {
        self.from.map_or(0, |from| from.depth)
    }
}

/// The first time that a run was in a state.
pub(super) struct Visit<I, V> {
    pub hint: u64,
    /// The state before it.
    pub came_from: Option<u64>,
    pub depth: usize,
    pub snapshot: Option<SharedSnapshot<I, V>>,
}

pub(super) struct State<I, V> {
    pub place: Place,
    pub snapshot: Option<SharedSnapshot<I, V>>,
    /// The runs that have been here, or set out from here.
    visits: usize,
    is_inner: bool,
}

impl<I, V> State<I, V> {
    fn penalty(&self) -> usize {
        self.visits * if self.is_inner { INNER_VISIT_WEIGHT } else { 1 }
    }
}

pub(super) struct Archive<I, V> {
    segments: Vec<Segment<I>>,
    states: Vec<State<I, V>>,
    by_hint: FxHashMap<u64, usize>,
    /// The lowest penalty first, and of those the newest. A penalty in here may be stale.
    queue: BinaryHeap<(Reverse<usize>, usize)>,
}

impl<I: Clone, V> Archive<I, V> {
    pub fn new() -> Self {
        let (by_hint, queue) = Default::default();
        Archive { segments: Vec::new(), states: Vec::new(), by_hint, queue }
    }

    pub fn len(&self) -> usize {
        self.states.len()
    }

    pub fn is_full(&self) -> bool {
        self.states.len() == STATES_MAX
    }

    pub fn state(&self, index: usize) -> &State<I, V> {
        &self.states[index]
    }

    pub fn start_of(&self, place: Place) -> &Start {
        &self.segments[place.segment].start
    }

    /// Whether a clone of the game would be kept for this visit.
    pub fn wants_snapshot(&self, hint: u64, depth: usize) -> bool {
        match self.by_hint.get(&hint) {
            Some(&index) => index < SNAPSHOTS_MAX && depth < self.states[index].place.depth,
            None => self.states.len() < SNAPSHOTS_MAX,
        }
    }

    /// The state to carry on from next, among those at most `depth_max` steps deep.
    pub fn choose(&mut self, depth_max: usize) -> Option<usize> {
        loop {
            let (Reverse(penalty), index) = self.queue.pop()?;
            let state = &mut self.states[index];
            if state.place.depth > depth_max {
                continue;
            }
            let is_current = penalty == state.penalty();
            state.visits += usize::from(is_current);
            self.queue.push((Reverse(state.penalty()), index));
            if is_current {
                return Some(index);
            }
        }
    }

    /// Takes in what a run saw. Runs must come in order, for any number of threads to agree.
    pub fn add(&mut self, mut segment: Segment<I>, visits: Vec<Visit<I, V>>) {
        let mut needed_depth = None;
        for Visit { hint, came_from, depth, snapshot } in visits {
            let place = Place { segment: self.segments.len(), depth };
            let index = self.by_hint.get(&hint).copied().unwrap_or(self.states.len());
            let snapshot = snapshot.filter(|_| index < SNAPSHOTS_MAX);
            if let Some(state) = self.states.get_mut(index) {
                state.visits += 1;
                if depth >= state.place.depth {
                    continue;
                }
                (state.place, state.snapshot) = (place, snapshot);
            } else if self.is_full() {
                continue;
            } else {
                if let Some(&before) = came_from.and_then(|hint| self.by_hint.get(&hint)) {
                    self.states[before].is_inner = true;
                }
                self.by_hint.insert(hint, index);
                self.states.push(State { place, snapshot, visits: 1, is_inner: false });
                self.queue.push((Reverse(1), index));
            }
            needed_depth = Some(depth);
        }
        if let Some(depth) = needed_depth {
            segment.steps.truncate(depth - segment.depth());
            segment.steps.shrink_to_fit();
            self.segments.push(segment);
        }
    }

    /// The segments that lead to a place, last first, each with the steps used from it.
    fn way_back(&self, from: Option<Place>) -> impl Iterator<Item = (&Segment<I>, &[Step<I>])> {
        std::iter::successors(from, |place| self.segments[place.segment].from).map(|place| {
            let segment = &self.segments[place.segment];
            (segment, &segment.steps[..place.depth - segment.depth()])
        })
    }

    /// The steps from a fresh game to a place, in stretches.
    pub fn way_to(&self, place: Option<Place>) -> Vec<&[Step<I>]> {
        let mut stretches: Vec<_> = self.way_back(place).map(|(_, steps)| steps).collect();
        stretches.reverse();
        stretches
    }

    /// The script from a fresh game to the end of `segment`.
    pub fn script(&self, segment: &Segment<I>) -> (Script<I>, Lineage) {
        let mut steps = self.way_to(segment.from).concat();
        steps.extend_from_slice(&segment.steps);
        let earlier = self.way_back(segment.from).map(|(segment, _)| segment.run).collect();
        (Script { start: segment.start.clone(), steps }, Lineage { run: segment.run, earlier })
    }
}
