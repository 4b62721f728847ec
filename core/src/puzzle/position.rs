//! Where the player and the boxes are.

use std::hash::{Hash, Hasher};

use super::{Cell, CellSet};

/// The player's cell and the set of the boxes' cells. Boxes are all alike.
pub trait Position: Clone + Eq + Hash + Send + Sync {
    /// Whether this type can hold `boxes` boxes in a room of `cells` cells.
    fn fits(cells: usize, boxes: usize) -> bool;

    /// A position that [`fits`](Self::fits), from boxes in ascending order.
    fn new(player: Cell, boxes: impl Iterator<Item = Cell>) -> Self;

    /// The player's cell.
    fn player(&self) -> Cell;

    /// The boxes' cells, in ascending order.
    fn boxes(&self) -> impl Iterator<Item = Cell>;

    /// Whether a box stands on `cell`.
    fn has_box(&self, cell: Cell) -> bool;

    /// Whether every box stands on one of `cells`.
    fn has_boxes_only_on(&self, cells: &CellSet) -> bool {
        self.boxes().all(|cell| cells.contains(cell))
    }

    /// The same boxes, with the player on `cell`.
    #[must_use]
    fn with_player(&self, cell: Cell) -> Self;

    /// Takes the box on `from` to the free cell `to`.
    fn move_box(&mut self, from: Cell, to: Cell);

    /// The same position as another type, in which it fits.
    fn convert<P: Position>(&self) -> P {
        P::new(self.player(), self.boxes())
    }
}

/// A bit for each cell, with the player's cell in the highest bits: 58 cells in one word, 121 in
/// two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Packed<const WORDS: usize>([u64; WORDS]);

impl<const WORDS: usize> Packed<WORDS> {
    const LAST: usize = WORDS - 1;
    const PLAYER_SHIFT: u32 = 64 - (WORDS * 64).next_power_of_two().ilog2();
    const LAST_BOXES: u64 = (1 << Self::PLAYER_SHIFT) - 1;

    #[inline(always)]
    fn flip(&mut self, cell: Cell) {
        self.0[cell as usize / 64 % WORDS] ^= 1 << (cell % 64);
    }
}

// An array's own `Hash` would feed its length to the hasher too.
impl<const WORDS: usize> Hash for Packed<WORDS> {
    #[inline(always)]
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        for word in &self.0 {
            // Multiplying hashers spread low bits best, and the player's change most often.
            hasher.write_u64(word.rotate_right(Self::PLAYER_SHIFT));
        }
    }
}

impl<const WORDS: usize> Position for Packed<WORDS> {
    fn fits(cells: usize, _boxes: usize) -> bool {
        cells <= Self::LAST * 64 + Self::PLAYER_SHIFT as usize
    }

    fn new(player: Cell, boxes: impl Iterator<Item = Cell>) -> Self {
        let mut position = Packed([0; WORDS]).with_player(player);
        boxes.for_each(|cell| position.flip(cell));
        position
    }

    #[inline(always)]
    fn player(&self) -> Cell {
        (self.0[Self::LAST] >> Self::PLAYER_SHIFT) as Cell
    }

    #[inline(always)]
    fn boxes(&self) -> impl Iterator<Item = Cell> {
        let (mut rest, mut index) = (self.with_player(0).0, 0);
        std::iter::from_fn(move || {
            while *rest.get(index)? == 0 {
                index += 1;
            }
            let bit = rest[index].trailing_zeros();
            rest[index] &= rest[index] - 1;
            Some(index as Cell * 64 + bit as Cell)
        })
    }

    #[inline(always)]
    fn has_box(&self, cell: Cell) -> bool {
        self.0[cell as usize / 64 % WORDS] >> (cell % 64) & 1 == 1
    }

    #[inline(always)]
    fn has_boxes_only_on(&self, cells: &CellSet) -> bool {
        let boxes = self.with_player(0).0;
        (0..WORDS).all(|index| boxes[index] & !cells.word(index) == 0)
    }

    #[inline(always)]
    fn with_player(&self, cell: Cell) -> Self {
        let mut words = self.0;
        words[Self::LAST] &= Self::LAST_BOXES;
        words[Self::LAST] += (cell as u64) << Self::PLAYER_SHIFT;
        Packed(words)
    }

    #[inline(always)]
    fn move_box(&mut self, from: Cell, to: Cell) {
        self.flip(from);
        self.flip(to);
    }
}

/// The player's cell, then the boxes' in ascending order. `Listed<[Cell; 8]>` holds seven boxes in
/// a room of any size.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Listed<C>(C);

/// A position that fits every level.
pub type AnyPosition = Listed<Box<[Cell]>>;

/// Fills the unused end of an array. It sorts last, and no room has such a cell.
const UNUSED: Cell = Cell::MAX;

/// Where a [`Listed`] keeps its cells.
pub trait Cells: AsRef<[Cell]> + AsMut<[Cell]> + Clone + Eq + Hash + Send + Sync {
    /// The most cells that it holds.
    const LEN_MAX: usize;

    /// A list of these cells.
    fn holding(cells: impl Iterator<Item = Cell>) -> Self;
}

impl<const LEN: usize> Cells for [Cell; LEN] {
    const LEN_MAX: usize = LEN;

    fn holding(mut cells: impl Iterator<Item = Cell>) -> Self {
        std::array::from_fn(|_| cells.next().unwrap_or(UNUSED))
    }
}

impl Cells for Box<[Cell]> {
    const LEN_MAX: usize = usize::MAX;

    fn holding(cells: impl Iterator<Item = Cell>) -> Self {
        cells.collect()
    }
}

impl<C: Cells> Position for Listed<C> {
    fn fits(_cells: usize, boxes: usize) -> bool {
        boxes < C::LEN_MAX
    }

    fn new(player: Cell, boxes: impl Iterator<Item = Cell>) -> Self {
        Listed(C::holding(std::iter::once(player).chain(boxes)))
    }

    fn player(&self) -> Cell {
        self.0.as_ref()[0]
    }

    fn boxes(&self) -> impl Iterator<Item = Cell> {
        self.0.as_ref()[1..].iter().copied().take_while(|&cell| cell != UNUSED)
    }

    fn has_box(&self, cell: Cell) -> bool {
        self.0.as_ref()[1..].contains(&cell)
    }

    fn with_player(&self, cell: Cell) -> Self {
        let mut moved = self.clone();
        moved.0.as_mut()[0] = cell;
        moved
    }

    fn move_box(&mut self, from: Cell, to: Cell) {
        let boxes = &mut self.0.as_mut()[1..];
        boxes.iter_mut().filter(|cell| **cell == from).for_each(|cell| *cell = to);
        boxes.sort_unstable();
    }
}
