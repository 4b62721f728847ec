//! The cells that a sweep has been in, the shortest known script to each, and which to try next.

use std::cmp::Reverse;
use std::sync::{Arc, Mutex};

use super::grid::{Grid, GridId, GridKind};
use super::paths::{Paths, Place, Segment};
use super::table::Table;
use crate::dice::Dice;
use crate::play::Snapshot;

/// The most cells of a hint that are kept. A hint that takes more values is too fine to help.
const HINT_CELLS_MAX: usize = 1 << 20;

/// The most grids, and the most cells in all of them, past which only the hint's grows.
const GRIDS_MAX: usize = 1024;
const CELLS_MAX: usize = 1 << 20;

/// The most cells that keep a clone of the game. The others are reached by replay.
const SNAPSHOTS_MAX: usize = 1 << 14;

/// How much more a visit counts against a cell that has already led to a new one. Cells on the
/// frontier need many tries in a game where one wrong step undoes all progress.
const INNER_VISIT_WEIGHT: usize = 8;

/// A visit counts once more against a cell for every so many steps that it takes to get there.
const STEPS_PER_VISIT: usize = 64;

/// A run that could change nothing counts as this many visits to the cells that it began in.
const DEAD_END_VISITS: usize = 16;

/// The penalty of a cell that lies too deep. It gets its turn again if a shorter way is found.
const TOO_DEEP: usize = usize::MAX;

/// Which cells a run can afford to carry on from.
#[derive(Clone, Copy)]
pub(in crate::sweep) struct Reach {
    pub depth_max: usize,
    pub cost_max: usize,
}

pub(super) type SharedSnapshot<I, V> = Arc<Mutex<Box<dyn Snapshot<I, V>>>>;

pub(in crate::sweep) struct Cell<I, V> {
    pub place: Place,
    pub snapshot: Option<SharedSnapshot<I, V>>,
    /// The runs that have been here, or set out from here.
    visits: usize,
    is_inner: bool,
}

impl<I, V> Cell<I, V> {
    /// The steps that it takes to get there.
    pub fn cost(&self) -> usize {
        if self.snapshot.is_some() { 0 } else { self.place.depth }
    }

    fn penalty(&self) -> usize {
        let weight = if self.is_inner { INNER_VISIT_WEIGHT } else { 1 };
        self.visits * weight * (STEPS_PER_VISIT + self.cost()) / STEPS_PER_VISIT
    }
}

/// What a run adds to the archive.
pub(in crate::sweep) struct Sightings<I, V> {
    /// The indices of the known cells that it was in.
    pub(super) revisited: Vec<usize>,
    /// The cells that are new, or that it reached in fewer steps.
    pub(super) finds: Vec<Find<I, V>>,
    /// Whether nothing that it did changed the state, as after a game over.
    pub(super) is_dead_end: bool,
}

impl<I, V> Sightings<I, V> {
    /// Whether the archive will need the run's steps.
    pub fn has_finds(&self) -> bool {
        !self.finds.is_empty()
    }
}

pub(super) struct Find<I, V> {
    pub grid: GridId,
    pub cell: u64,
    /// The cell of the same grid that the run came from.
    pub before: u64,
    pub depth: usize,
    pub snapshot: Option<SharedSnapshot<I, V>>,
}

pub(in crate::sweep) struct Archive<I, V> {
    pub paths: Paths<I>,
    cells: Vec<Cell<I, V>>,
    by_hash: Table,
    grids: Vec<Grid>,
    by_grid: Table,
    snapshots: usize,
    runs: usize,
}

impl<I: Clone, V> Archive<I, V> {
    pub fn new() -> Self {
        let (cells, by_hash, grids, by_grid, snapshots, runs) = Default::default();
        let paths = Paths::new();
        Archive { paths, cells, by_hash, grids, by_grid, snapshots, runs }
    }

    /// How many values the user's hint took, and whether that is all of them.
    pub fn hint_values(&self) -> (usize, bool) {
        let size = self.grids.iter().find(|it| it.kind == GridKind::Hint).map_or(0, |it| it.size);
        (size, size < HINT_CELLS_MAX)
    }

    pub fn cell(&self, index: usize) -> &Cell<I, V> {
        &self.cells[index]
    }

    /// A known cell's index and depth.
    #[inline(always)]
    pub(super) fn find(&self, hash: u64) -> Option<(usize, usize)> {
        self.by_hash.get(hash).map(|index| (index, self.cells[index].place.depth))
    }

    #[inline(always)]
    pub(super) fn is_open(&self, grid: GridId) -> bool {
        match self.by_grid.get(grid.hash) {
            Some(index) => self.grids.as_slice()[index].is_open,
            None => self.grids.len() < GRIDS_MAX,
        }
    }

    /// Closes the grids that are noise, or too fine for a sweep that can afford `cells_max` in each.
    pub fn limit_grids(&mut self, cells_max: usize) {
        for grid in &mut self.grids {
            grid.is_open = match grid.kind {
                GridKind::Hint => grid.size < HINT_CELLS_MAX,
                _ => grid.size < cells_max && self.cells.len() < CELLS_MAX && !grid.is_noise(),
            };
        }
    }

    /// Whether there are too many positions to keep, so that each no longer counts.
    pub fn has_lost_position(&self) -> bool {
        !self.is_open(GridId::of(GridKind::Position, 0))
    }

    pub(super) fn has_room_for_clones(&self) -> bool {
        self.snapshots < SNAPSHOTS_MAX
    }

    /// The cell to carry on from next, among those within reach: the one with the
    /// lowest penalty in a grid that is drawn by its weight.
    pub fn choose(&mut self, reach: Reach, dice: &mut Dice) -> Option<usize> {
        let (mut chosen, mut total) = (None, 0.0);
        for index in 0..self.grids.len() {
            let best = self.grids[index].is_open.then(|| self.best_in(index, reach));
            let Some(best) = best.flatten() else { continue };
            let cell = &self.cells[best];
            let weight =
                self.grids[index].weight(self.runs, cell.visits, cell.penalty(), cell.cost());
            total += weight;
            if dice.chance(weight / total) {
                chosen = Some(best);
            }
        }
        chosen.inspect(|&index| self.cells[index].visits += 1)
    }

    fn best_in(&mut self, grid: usize, reach: Reach) -> Option<usize> {
        loop {
            let mut top = self.grids[grid].queue.peek_mut()?;
            let (Reverse(noted), index) = *top;
            let cell = &self.cells[index];
            let penalty =
                if cell.place.depth > reach.depth_max { TOO_DEEP } else { cell.penalty() };
            if noted >= penalty {
                return (penalty != TOO_DEEP && cell.cost() <= reach.cost_max).then_some(index);
            }
            top.0 = Reverse(penalty);
        }
    }

    /// Takes in what a run saw. Runs must come in order, for any number of threads to agree.
    pub fn add(&mut self, segment: Segment<I>, sightings: Sightings<I, V>) {
        let Sightings { revisited, finds, is_dead_end } = sightings;
        self.runs += 1;
        let mut revisited = &revisited[..];
        while let [index, rest @ ..] = revisited {
            self.cells[*index].visits += if is_dead_end { DEAD_END_VISITS } else { 1 };
            revisited = rest;
        }
        let mut needed_depth = None;
        for find in finds {
            let depth = find.depth;
            if self.keep(find) {
                needed_depth = Some(depth);
            }
        }
        if let Some(depth) = needed_depth {
            self.paths.add(segment, depth);
        }
    }

    /// Returns false if another run of the batch did as well.
    fn keep(&mut self, Find { grid, cell, before, depth, snapshot }: Find<I, V>) -> bool {
        let known = self.find(cell);
        if known.is_some_and(|(_, known_depth)| known_depth <= depth) {
            return false;
        }
        let grid = self.by_grid.get(grid.hash).unwrap_or_else(|| {
            self.grids.push(Grid::new(grid.kind));
            self.by_grid.add(grid.hash)
        });
        let place = self.paths.next_place(depth);
        let index = known.map(|(index, _)| index).unwrap_or_else(|| {
            if let Some((before, _)) = self.find(before) {
                self.cells[before].is_inner = true;
            }
            self.grids[grid].grow(self.runs);
            self.cells.push(Cell { place, snapshot: None, visits: 1, is_inner: false });
            self.by_hash.add(cell)
        });
        let snapshot = snapshot.filter(|_| self.has_room_for_clones());
        let cell = &mut self.cells[index];
        self.snapshots += usize::from(snapshot.is_some());
        self.snapshots -= usize::from(cell.snapshot.is_some());
        (cell.place, cell.snapshot) = (place, snapshot);
        self.grids[grid].queue.push((Reverse(cell.penalty()), index));
        true
    }
}
