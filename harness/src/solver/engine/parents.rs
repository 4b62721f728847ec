//! The state from which each state was first reached, in about two bits a state.

use std::ops::Range;

/// How many states lie between two marks.
const MARK_STATES: u32 = 64;

/// In breadth-first order parents never decrease, so `id + parent` always increases. Setting that
/// bit for each state stores them all: the `id`th set bit gives the parent of `id`.
#[derive(Default)]
pub(crate) struct Parents {
    words: Vec<u64>,
    /// The parents of every 64th state, from which decoding starts.
    marks: Vec<u32>,
}

impl Parents {
    /// Records the parent of the next state, whose number is `id`.
    #[inline(always)]
    pub fn push(&mut self, id: u32, parent: u32) {
        let bit = id as usize + parent as usize;
        while self.words.len() <= bit / 64 {
            self.words.push(0);
        }
        self.words[bit / 64] |= 1 << (bit % 64);
        if id & (MARK_STATES - 1) == 0 {
            self.marks.push(parent);
        }
    }

    /// Makes `run` a copy of the part about `ids`, which another thread can read while this grows.
    pub(super) fn copy(&self, ids: Range<u32>, run: &mut Run) {
        let (first_bit, last_bit) = (self.bit_of(ids.start), self.bit_of(ids.end - 1));
        run.words.clear();
        run.words.extend(&self.words[first_bit / 64..=last_bit / 64]);
        (run.ids, run.first_bit) = (ids, first_bit);
    }

    /// The states from the start to `id`.
    pub fn route_to(&self, id: u32) -> Vec<u32> {
        let parent = |&id: &u32| (id != 0).then(|| self.bit_of(id) as u32 - id);
        let mut route: Vec<_> = std::iter::successors(Some(id), parent).collect();
        route.reverse();
        route
    }

    fn bit_of(&self, id: u32) -> usize {
        let mut skipped = id % MARK_STATES;
        let mark = (id - skipped) as usize + self.marks[(id / MARK_STATES) as usize] as usize;
        let mut index = mark / 64;
        let mut word = self.words[index] & (u64::MAX << (mark % 64));
        while word.count_ones() <= skipped {
            skipped -= word.count_ones();
            index += 1;
            word = self.words[index];
        }
        for _ in 0..skipped {
            word &= word - 1;
        }
        index * 64 + word.trailing_zeros() as usize
    }
}

/// The parents of consecutive states.
#[derive(Default)]
pub(super) struct Run {
    ids: Range<u32>,
    first_bit: usize,
    words: Vec<u64>,
}

impl Run {
    /// Each state and its parent.
    #[inline(always)]
    pub fn iter(&self) -> impl Iterator<Item = (u32, u32)> {
        let (mut index, mut word) = (0, self.words[0] & (u64::MAX << (self.first_bit % 64)));
        let base = self.first_bit as u32 / 64 * 64;
        self.ids.clone().map(move |id| {
            while word == 0 {
                index += 1;
                word = self.words[index];
            }
            let bit = base + index as u32 * 64 + word.trailing_zeros();
            word &= word - 1;
            (id, bit - id)
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn parents_read_back_across_marks_and_long_gaps() {
        let expected: Vec<u32> =
            (0..2000).map(|id| if id < 900 { id / 7 } else { id - 1 }).collect();
        let mut parents = Parents::default();
        (0..).zip(&expected).for_each(|(id, &parent)| parents.push(id, parent));
        for first in [0, 1, 63, 64, 899, 1999] {
            let mut run = Run::default();
            parents.copy(first as u32..2000, &mut run);
            let read: Vec<_> = run.iter().map(|(_, parent)| parent).collect();
            assert_eq!(read, expected[first..]);
        }
        assert_eq!(parents.route_to(400), [0, 1, 8, 57, 400]);
    }
}
