//! A map from hashes to indices.
//!
//! A sweep looks up several at each step. `HashMap` is generic, so in a dev build it is compiled
//! without optimisation, and would cost more than most games' steps.

const EMPTY: u32 = u32::MAX;

pub(super) struct Table {
    /// A power of two of them, at most half of which are used.
    slots: Box<[(u64, u32)]>,
    len: usize,
}

impl Default for Table {
    fn default() -> Self {
        Table { slots: Box::new([(0, EMPTY); 64]), len: 0 }
    }
}

impl Table {
    #[inline(always)]
    fn slot(&self, hash: u64) -> usize {
        let mask = self.slots.len() - 1;
        let mut at = (hash >> 32) as usize & mask;
        while self.slots[at].0 != hash && self.slots[at].1 != EMPTY {
            at = (at + 1) & mask;
        }
        at
    }

    #[inline(always)]
    pub fn get(&self, hash: u64) -> Option<usize> {
        match self.slots[self.slot(hash)].1 {
            EMPTY => None,
            index => Some(index as usize),
        }
    }

    /// Gives a hash that is not in the table the next index, counted from 0.
    pub fn add(&mut self, hash: u64) -> usize {
        if 2 * self.len == self.slots.len() {
            let old = std::mem::replace(&mut self.slots, vec![(0, EMPTY); 8 * self.len].into());
            for entry in old.into_iter().filter(|entry| entry.1 != EMPTY) {
                self.slots[self.slot(entry.0)] = entry;
            }
        }
        self.slots[self.slot(hash)] = (hash, self.len as u32);
        self.len += 1;
        self.len - 1
    }
}
