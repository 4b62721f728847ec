//! Sets of a room's cells.

use super::Cell;

/// Some of a room's cells, a bit for each.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct CellSet(Vec<u64>);

impl CellSet {
    /// Whether `cell` is one of them.
    #[inline(always)]
    pub fn contains(&self, cell: Cell) -> bool {
        self.word(cell as usize / 64) >> (cell % 64) & 1 == 1
    }

    /// Adds `cell`, and says whether it is new.
    pub fn insert(&mut self, cell: Cell) -> bool {
        let (index, is_new) = (cell as usize / 64, !self.contains(cell));
        while self.0.len() <= index {
            self.0.push(0);
        }
        self.0[index] |= 1 << (cell % 64);
        is_new
    }

    /// The 64 cells from `index * 64` on.
    #[inline(always)]
    pub(super) fn word(&self, index: usize) -> u64 {
        self.0.get(index).copied().unwrap_or(0)
    }
}

impl FromIterator<Cell> for CellSet {
    fn from_iter<I: IntoIterator<Item = Cell>>(cells: I) -> Self {
        let mut set = CellSet::default();
        cells.into_iter().for_each(|cell| _ = set.insert(cell));
        set
    }
}
