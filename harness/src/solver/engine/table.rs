//! The index from a state to its number: one cache line a probe.

use std::hash::{BuildHasher, Hash};

use rayon::prelude::*;

use super::arena::Arena;
use super::machine;

const SLOTS: usize = 12;

/// The mean number of states in a bucket at which the table grows.
const LOAD_MAX: usize = 10;

const BUCKETS_MIN: usize = 64;

/// A table of fewer buckets, 8 MiB, grows fourfold: its memory does not matter yet.
const BUCKETS_SMALL: usize = 1 << 17;

/// A table of fewer buckets is filled by one thread.
const BUCKETS_SHARED: usize = 1 << 14;

/// The high bits choose the bucket, and the low byte is the tag.
#[inline(always)]
pub(super) fn hash_of<S: Hash>(state: &S) -> u32 {
    foldhash::fast::FixedState::with_seed(0).hash_one(state) as u32
}

#[derive(Clone, Copy)]
#[repr(C, align(64))]
struct Bucket {
    /// A byte of the hash for each slot. The last byte counts the slots in use.
    tags: [u8; 16],
    ids: [u32; SLOTS],
}

impl Bucket {
    const EMPTY: Bucket = Bucket { tags: [0; 16], ids: [0; SLOTS] };

    #[inline(always)]
    fn has_room(&self) -> bool {
        (self.tags[15] as usize) < SLOTS
    }

    /// A bit for each slot in use whose tag is that of `hash`.
    #[inline(always)]
    fn matches(&self, hash: u32) -> u32 {
        machine::positions_of(hash as u8, &self.tags) & ((1 << self.tags[15]) - 1)
    }

    #[inline(always)]
    fn add(&mut self, hash: u32, id: u32) {
        let slot = self.tags[15] as usize;
        self.ids[slot] = id;
        self.tags[slot] = hash as u8;
        self.tags[15] += 1;
    }
}

/// Open addressing over buckets. A tag only picks the states to compare: equality decides.
pub(super) struct Table(Vec<Bucket>);

/// The bucket in which a state that is not in the table belongs.
pub(super) struct Vacancy(usize);

#[inline(always)]
fn home(hash: u32, buckets: usize) -> usize {
    ((hash as u64 * buckets as u64) >> 32) as usize
}

impl Table {
    pub fn new() -> Self {
        Table(vec![Bucket::EMPTY; BUCKETS_MIN])
    }

    /// How many states it holds before it must grow.
    pub fn capacity(&self) -> usize {
        self.0.len() * LOAD_MAX
    }

    /// Its size once it has room for a state beyond the first `states`.
    pub fn bytes_after(&self, states: usize) -> usize {
        let buckets = if states < self.capacity() { self.0.len() } else { self.grown_buckets() };
        buckets.saturating_mul(size_of::<Bucket>())
    }

    fn grown_buckets(&self) -> usize {
        // As much as keeps the table under 15 bytes a state: each growth reads every state again.
        if self.0.len() < BUCKETS_SMALL { self.0.len() * 4 } else { self.0.len() / 3 * 7 }
    }

    #[inline(always)]
    pub fn prefetch(&self, hash: u32) {
        machine::prefetch(self.0.as_ptr().wrapping_add(home(hash, self.0.len())));
    }

    /// The state that [`find`](Self::find) will compare first, or else the start.
    #[inline(always)]
    pub fn likely_match(&self, hash: u32) -> u32 {
        let bucket = &self.0[home(hash, self.0.len())];
        // A lookup goes on past a full bucket.
        machine::prefetch((&raw const *bucket).wrapping_add(!bucket.has_room() as usize));
        let matches = bucket.matches(hash);
        let slot = (matches | 1 << (SLOTS - 1)).trailing_zeros() as usize;
        std::hint::select_unpredictable(matches != 0, bucket.ids[slot], 0)
    }

    /// The number of `state`, or where it belongs.
    #[inline(always)]
    pub fn find<S: Eq>(&self, hash: u32, state: &S, states: &Arena<S>) -> Result<u32, Vacancy> {
        let mut index = home(hash, self.0.len());
        loop {
            let bucket = &self.0[index];
            let mut matches = bucket.matches(hash);
            while matches != 0 {
                let id = bucket.ids[matches.trailing_zeros() as usize];
                if states.get(id) == state {
                    return Ok(id);
                }
                matches &= matches - 1;
            }
            if bucket.has_room() {
                return Err(Vacancy(index));
            }
            index = if index + 1 < self.0.len() { index + 1 } else { 0 };
        }
    }

    #[inline(always)]
    pub fn fill(&mut self, vacancy: Vacancy, hash: u32, id: u32) {
        self.0[vacancy.0].add(hash, id);
    }

    /// Adds a state that is known not to be in the table.
    pub fn insert(&mut self, hash: u32, id: u32) {
        let mut index = home(hash, self.0.len());
        while !self.0[index].has_room() {
            index = if index + 1 < self.0.len() { index + 1 } else { 0 };
        }
        self.0[index].add(hash, id);
    }

    /// Builds a larger table from the states. The old one is freed first, to keep the peak low.
    pub fn grow<S: Hash + Sync>(&mut self, states: &Arena<S>) {
        let buckets = self.grown_buckets();
        self.0 = Vec::new();
        self.0.reserve_exact(buckets);
        machine::prefer_huge_pages(self.0.as_mut_ptr().cast(), buckets * size_of::<Bucket>());
        let spilled = if buckets < BUCKETS_SHARED {
            self.0.resize(buckets, Bucket::EMPTY);
            fill_part(&mut self.0, 0, buckets, states)
        } else {
            self.0.par_extend(rayon::iter::repeat_n(Bucket::EMPTY, buckets));
            let part_len = buckets.div_ceil(rayon::current_num_threads());
            let parts = self.0.par_chunks_mut(part_len).enumerate();
            parts
                .flat_map_iter(|(n, part)| fill_part(part, n * part_len, buckets, states))
                .collect()
        };
        for (hash, id) in spilled {
            self.insert(hash, id);
        }
    }
}

/// Adds the states whose home lies in `part`, which begins at bucket `first` of `buckets`.
/// Returns the hashes and numbers of those that ran over its end.
fn fill_part<S: Hash>(
    part: &mut [Bucket],
    first: usize,
    buckets: usize,
    states: &Arena<S>,
) -> Vec<(u32, u32)> {
    const BATCH: usize = 256;
    let mut spilled = Vec::new();
    let mut ours = [(0, 0); BATCH];
    let mut id = 0;
    let place = |hash| home(hash, buckets).wrapping_sub(first);
    for batch in states.pages().flat_map(|page| page.chunks(BATCH)) {
        let mut count = 0;
        for state in batch {
            // Without a branch, since nothing could predict it.
            let hash = hash_of(state);
            ours[count] = (hash, id);
            count += (place(hash) < part.len()) as usize;
            id += 1;
        }
        for &(hash, _) in &ours[..count] {
            machine::prefetch(part.as_ptr().wrapping_add(place(hash)));
        }
        for &(hash, id) in &ours[..count] {
            let mut index = place(hash);
            while index < part.len() && !part[index].has_room() {
                index += 1;
            }
            match index < part.len() {
                true => part[index].add(hash, id),
                false => spilled.push((hash, id)),
            }
        }
    }
    spilled
}
