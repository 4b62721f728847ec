//! The scripts that lead to the archive's cells, stored as a tree of the runs that played them.

use super::table::Table;
use crate::game::{Script, Start, Step};
use crate::sweep::Lineage;
use crate::sweep::habits::Style;

/// A point in an earlier run.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::sweep) struct Place {
    segment: usize,
    /// The steps from a fresh game to here.
    pub depth: usize,
}

/// The steps that one run generated.
pub(in crate::sweep) struct Segment<I> {
    pub run: usize,
    pub start: Start,
    /// Where the run carried on from, unless it started afresh.
    pub from: Option<Place>,
    /// The place to which its first steps are a shortcut.
    pub shortens: Option<Place>,
    pub steps: Vec<Step<I>>,
    /// Its styles of play, each with the depth at which it began.
    pub styles: Vec<(usize, Style)>,
    /// A hash of each state that it was seen in, with the depth at which it was first seen.
    pub trail: Vec<(usize, u64)>,
}

impl<I> Segment<I> {
    /// The steps that came before its own.
    pub fn depth(&self) -> usize {
        self.from.map_or(0, |from| from.depth)
    }
}

pub(in crate::sweep) struct Paths<I>(Vec<Segment<I>>);

impl<I: Clone> Paths<I> {
    pub(super) fn new() -> Self {
        Paths(Vec::new())
    }

    /// The place at this depth in the segment that will be added next.
    pub(super) fn next_place(&self, depth: usize) -> Place {
        Place { segment: self.0.len(), depth }
    }

    /// Keeps a segment up to `depth`.
    pub(super) fn add(&mut self, mut segment: Segment<I>, depth: usize) {
        segment.steps.truncate(depth - segment.depth());
        segment.steps.shrink_to_fit();
        self.0.push(segment);
    }

    pub fn start_of(&self, place: Place) -> &Start {
        &self.0[place.segment].start
    }

    /// The style of play that got to a place.
    pub fn style_at(&self, place: Place) -> Option<Style> {
        let mut styles = self.0[place.segment].styles.iter();
        styles.rfind(|(depth, _)| *depth < place.depth).map(|(_, style)| style.clone())
    }

    /// The segments that lead to a place, in order, each with the steps used from it.
    fn way(&self, to: Option<Place>) -> Vec<(&Segment<I>, &[Step<I>])> {
        let places = std::iter::successors(to, |place| self.0[place.segment].from);
        let mut way = Vec::from_iter(places.map(|place| {
            let segment = &self.0[place.segment];
            (segment, &segment.steps[..place.depth - segment.depth()])
        }));
        way.reverse();
        way
    }

    /// The steps from a fresh game to a place, in stretches.
    pub fn steps_to(&self, place: Option<Place>) -> Vec<&[Step<I>]> {
        self.way(place).into_iter().map(|(_, steps)| steps).collect()
    }

    /// The steps to a place, without those that came back to an earlier state. They may lead
    /// elsewhere, since a state's hash leaves out much. Of the steps that were spent in one state,
    /// at most the last `stay_max` are kept.
    pub fn shortcut_to(&self, place: Place, stay_max: usize) -> Vec<Step<I>> {
        let mut stays: Vec<(usize, u64)> = Vec::new();
        for (segment, steps) in self.way(Some(place)) {
            let seen = segment.trail.partition_point(|it| it.0 <= segment.depth() + steps.len());
            stays.extend_from_slice(&segment.trail[..seen]);
        }
        stays.dedup_by_key(|stay| stay.1);
        // For each state, the last stay in it.
        let (mut states, mut last_stays) = (Table::default(), Vec::new());
        for (stay, &(_, state)) in stays.iter().enumerate().rev() {
            if states.get(state).is_none() {
                states.add(state);
                last_stays.push(stay);
            }
        }
        let (steps, mut kept, mut stay) = (self.steps_to(Some(place)).concat(), Vec::new(), 0);
        while let Some(state) = stays.get(stay).and_then(|it| states.get(it.1)) {
            stay = last_stays[state] + 1;
            let (begun, ended) =
                (stays[stay - 1].0, stays.get(stay).map_or(place.depth, |it| it.0));
            kept.extend_from_slice(&steps[begun.max(ended.saturating_sub(stay_max))..ended]);
        }
        kept
    }

    /// The script from a fresh game to the end of `segment`.
    pub fn script(&self, segment: &Segment<I>) -> (Script<I>, Lineage) {
        let mut steps = self.steps_to(segment.from).concat();
        steps.extend_from_slice(&segment.steps);
        // Only a run that starts afresh takes a shortcut.
        let (mut parts, mut last) = (vec![(segment.run, segment.steps.len())], segment);
        while let Some(place) = last.from.or(last.shortens) {
            last = &self.0[place.segment];
            parts.push((last.run, place.depth - last.depth()));
        }
        (Script { start: segment.start.clone(), steps }, Lineage { run: segment.run, parts })
    }
}
