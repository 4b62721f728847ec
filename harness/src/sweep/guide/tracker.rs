//! Follows one run, and notes the cells that its views fall into.

use std::sync::{Arc, Mutex};

use super::archive::{Archive, Find, Sightings};
use super::fields::{Field, Fields, Role};
use super::grid::{GridId, GridKind};
use super::table::Table;
use crate::game::View;
use crate::play::Snapshot;
use crate::shape::{Leaf, Outline, chain};

/// The position is paired with at most this many progress numbers: those that changed last.
const PAIRED_MAX: usize = 3;

/// In a world with too many positions to keep, views are read this many times less often.
const LOST_STRIDE_FACTOR: usize = 16;

/// One number of the view.
struct Slot {
    field: Field,
    path: u64,
    value: f64,
    bucket: u64,
    /// What it adds to the hash of its role, and to that of the whole state.
    share: u64,
    fine_share: u64,
    has_changed: bool,
}

/// A hash of all the numbers of each role. It is 0 for a role that no number has.
#[derive(Clone, Copy, Default)]
struct State {
    position: u64,
    steered: u64,
    progress: u64,
    /// Of all three, with their finest buckets.
    whole: u64,
}

pub(in crate::sweep) struct Tracker<'a, I, V> {
    fields: &'a Fields,
    cells: Cells<'a, I, V>,
    outline: Outline,
    by_path: Table,
    slots: Vec<Slot>,
    state: State,
    /// The progress slots that are not as in a fresh game, the last to change first.
    paired: Vec<usize>,
    hint: Option<u64>,
    stride: usize,
    steps_to_read: usize,
    reads: usize,
    /// The depth at which the state or the hint last changed, and whether either ever has.
    last_change: usize,
    has_moved: bool,
    /// The depth at which some number, or the hint, last took a value that the archive lacks.
    pub last_discovery: usize,
    /// The depth at which the run last got somewhere that it had not been.
    pub last_advance: usize,
    /// A hash of each state, with the depth at which it began.
    pub trail: Vec<(usize, u64)>,
    /// The outermost fields of the view that have changed.
    pub changed: Vec<&'static str>,
}

/// Looks cells up in the archive.
struct Cells<'a, I, V> {
    archive: &'a Archive<I, V>,
    /// Each level has cells of its own.
    level: u64,
    depth: usize,
    /// Recent cells, by their low bits, so that each is noted about once in a run.
    recent: Box<[u64; 512]>,
    sightings: Sightings<I, V>,
}

/// How new a cell is.
#[derive(Clone, Copy)]
enum Novelty {
    None,
    ToTheRun,
    ToTheArchive,
}

impl<I: Clone, V> Cells<'_, I, V> {
    /// Notes a move between two cells of the grid for this kind and these fields.
    #[inline(always)]
    fn enter(&mut self, kind: GridKind, fields: u64, before: u64, now: u64) -> Novelty {
        let (grid, depth) = (GridId::of(kind, fields), self.depth);
        if !self.archive.is_open(grid) {
            return Novelty::ToTheRun;
        }
        let cell = chain(grid.hash ^ self.level, now);
        let recent = &mut self.recent[cell as usize % 512];
        if *recent == cell {
            return Novelty::None;
        }
        *recent = cell;
        let novelty = match self.archive.find(cell) {
            Some((index, known_depth)) => {
                self.sightings.revisited.push(index);
                // A way that is barely shorter is not worth storing.
                if known_depth <= depth + depth / 16 {
                    return Novelty::ToTheRun;
                }
                Novelty::ToTheRun
            }
            None => Novelty::ToTheArchive,
        };
        let before = chain(grid.hash ^ self.level, before);
        self.sightings.finds.push(Find { grid, cell, before, depth, snapshot: None });
        novelty
    }
}

impl<'a, I: Clone, V: View> Tracker<'a, I, V> {
    pub fn new(fields: &'a Fields, archive: &'a Archive<I, V>, level: usize) -> Self {
        let sightings =
            Sightings { revisited: Vec::with_capacity(256), finds: Vec::new(), is_dead_end: false };
        Tracker {
            fields,
            cells: Cells {
                archive,
                level: level as u64,
                depth: 0,
                recent: Box::new([0; _]),
                sightings,
            },
            outline: Outline::default(),
            by_path: Table::default(),
            slots: Vec::new(),
            state: State::default(),
            paired: Vec::new(),
            hint: None,
            stride: fields.stride
                * if archive.has_lost_position() { LOST_STRIDE_FACTOR } else { 1 },
            steps_to_read: 0,
            reads: 0,
            last_change: 0,
            has_moved: false,
            last_discovery: 0,
            last_advance: 0,
            trail: Vec::with_capacity(128),
            changed: Vec::new(),
        }
    }

    /// Whether neither the state nor the hint has changed since `steps` before this depth, as far as
    /// the views that were read can show. Noise and clocks do not count.
    pub fn has_been_still(&self, depth: usize, steps: usize) -> bool {
        depth >= self.last_change + steps + 2 * self.stride
    }

    pub fn into_sightings(mut self) -> Sightings<I, V> {
        self.cells.sightings.is_dead_end = !self.has_moved && self.reads > 2;
        self.cells.sightings
    }

    /// Takes the view at `depth`, and the user's hint for it.
    #[inline(always)]
    pub fn see(&mut self, view: &V, hint: Option<u64>, depth: usize) {
        self.cells.depth = depth;
        if let Some(hint) = hint
            && self.hint != Some(hint)
        {
            let before = self.hint.replace(hint).unwrap_or(hint);
            (self.last_change, self.has_moved) = (depth, before != hint);
            let novelty = self.cells.enter(GridKind::Hint, 0, before, hint);
            self.note(novelty, true);
        }
        match (self.stride, self.steps_to_read) {
            // The fields have no roles yet.
            (0, _) => {}
            (stride, 0) => {
                self.steps_to_read = stride - 1;
                self.read(view);
            }
            _ => self.steps_to_read -= 1,
        }
    }

    /// Gives a clone of the game to the cells that were found at the last view.
    pub fn keep_clone(&mut self, clone: impl FnOnce() -> Option<Box<dyn Snapshot<I, V>>>) {
        let Cells { sightings, depth, archive, .. } = &mut self.cells;
        let has_finds = sightings.finds.last().is_some_and(|find| find.depth == *depth);
        if has_finds && archive.has_room_for_clones() {
            let snapshot = clone().map(|game| Arc::new(Mutex::new(game)));
            let finds = sightings.finds.iter_mut().rev().take_while(|find| find.depth == *depth);
            finds.for_each(|find| find.snapshot = snapshot.clone());
        }
    }

    #[inline(always)]
    fn note(&mut self, novelty: Novelty, may_be_discovery: bool) {
        match novelty {
            Novelty::None => return,
            Novelty::ToTheArchive if may_be_discovery => self.last_discovery = self.cells.depth,
            _ => {}
        }
        self.last_advance = self.cells.depth;
    }

    fn read(&mut self, view: &V) {
        self.outline.read(view, self.reads.is_multiple_of(self.fields.totals_stride));
        let was = self.state;
        let mut at = 0;
        while at < self.outline.leaves.len() {
            let leaf = &self.outline.leaves.as_slice()[at];
            match self.by_path.get(leaf.place.path) {
                Some(index) if self.slots.as_slice()[index].value == leaf.value => {}
                Some(index) => self.change(index, *leaf, false),
                None => self.add_slot(*leaf),
            }
            at += 1;
        }
        if self.state.whole != was.whole {
            self.trail.push((self.cells.depth, self.state.whole));
            (self.last_change, self.has_moved) = (self.cells.depth, self.reads > 0);
            self.combine(was);
        }
        self.reads += 1;
    }

    fn add_slot(&mut self, leaf: Leaf) {
        let (field, path) = (self.fields.of(&leaf), leaf.place.path);
        let (value, bucket) = (leaf.value, field.bucket(field.first));
        let slot = Slot { field, path, value, bucket, share: 0, fine_share: 0, has_changed: false };
        self.slots.push(slot);
        let index = self.by_path.add(path);
        self.change(index, leaf, true);
    }

    fn change(&mut self, index: usize, leaf: Leaf, is_new: bool) {
        let slot = &mut self.slots.as_mut_slice()[index];
        slot.value = leaf.value;
        if !slot.has_changed && self.reads > 0 {
            slot.has_changed = true;
            self.changed.push(leaf.place.field);
        }
        let (field, path, before) = (&slot.field, slot.path, slot.bucket);
        let hash = match field.role {
            Role::Ignored => return,
            Role::Noise => None,
            Role::Position => Some(&mut self.state.position),
            Role::Steered => Some(&mut self.state.steered),
            Role::Progress => Some(&mut self.state.progress),
        };
        let bucket = field.bucket(leaf.value);
        if bucket == before && !is_new {
            return;
        }
        slot.bucket = bucket;
        if let Some(hash) = hash {
            let (share, fine) = (chain(path, field.coarse_bucket(leaf.value)), chain(path, bucket));
            *hash ^= slot.share ^ share;
            self.state.whole ^= slot.fine_share ^ fine;
            (slot.share, slot.fine_share) = (share, fine);
        }
        match field.role {
            _ if bucket == before => {}
            // What differs between seeds is no discovery.
            Role::Noise if self.reads == 0 => {}
            Role::Noise => _ = self.cells.enter(GridKind::Single, path, before, bucket),
            role => {
                let novelty = self.cells.enter(GridKind::Single, path, before, bucket);
                self.note(novelty, true);
                if let Role::Progress = role {
                    self.pair(index, before);
                }
            }
        }
    }

    /// Enters the cells that join a progress number, which has just changed, with each of the others.
    fn pair(&mut self, index: usize, bucket_before: u64) {
        let Slot { field, path, bucket, fine_share, .. } = self.slots[index];
        self.paired.retain(|&other| other != index);
        for other in self.paired.iter().map(|&other| &self.slots[other]) {
            let (before, now) = (chain(path, bucket_before), fine_share);
            let theirs = other.fine_share;
            self.cells.enter(GridKind::Pair, path ^ other.path, before ^ theirs, now ^ theirs);
        }
        if bucket != field.bucket(field.first) {
            self.paired.insert(0, index);
            self.paired.truncate(PAIRED_MAX);
        }
    }

    /// Enters the cells that join whole roles, where one of them has changed.
    fn combine(&mut self, was: State) {
        let now = self.state;
        let mut enter = |kind, before: u64, now: u64| match before == now {
            true => Novelty::None,
            false => self.cells.enter(kind, 0, before, now),
        };
        let has_progress = !self.paired.is_empty();
        if has_progress {
            enter(GridKind::Progress, was.progress, now.progress);
        }
        if now.steered != 0 {
            let (before, after) = (was.steered ^ was.progress, now.steered ^ now.progress);
            enter(GridKind::SteeredAndProgress, before, after);
        }
        if now.position == 0 {
            return;
        }
        if now.steered != 0 {
            let (before, after) = (was.position ^ was.steered, now.position ^ now.steered);
            enter(GridKind::PositionAndSteered, before, after);
        }
        let novelty = enter(GridKind::Position, was.position, now.position);
        let (before, after) = (was.position ^ was.progress, now.position ^ now.progress);
        if has_progress && before != after {
            enter(GridKind::PositionAndProgress, before, after);
            for at in 0..self.paired.len() {
                let Slot { path, fine_share: share, .. } = self.slots[self.paired[at]];
                let (before, after) = (was.position ^ share, now.position ^ share);
                let novelty = self.cells.enter(GridKind::PositionAndOne, path, before, after);
                self.note(novelty, false);
            }
        }
        self.note(novelty, false);
    }
}
