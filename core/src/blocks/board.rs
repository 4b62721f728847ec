//! The cells that have come to rest, and the predicate that decides every move.

use super::{Cells, Shape};

/// The number of columns.
pub const WIDTH: i32 = 10;

/// The number of rows.
pub const HEIGHT: i32 = 20;

/// Each cell is [`EMPTY`] or the place of a shape in [`Shape::ALL`].
pub(super) type Row = [u8; WIDTH as usize];

pub(super) const EMPTY: u8 = u8::MAX;

/// The boards that a game can start on, as their lowest rows.
const STARTS: &[&[&str]] = &[
    &[],
    &["JJJLLLOO..", "JTTTSLOOI.", "ZZTSSJLLI.", "OZZSLJJLI.", "OOSSLLTLI.", "OSSIIIITT."],
    &["...SS.....", "..SSZZ....", "JJ.TTZZ.LL", "J..T.....L", "JOO...TTTL", "IIII.IIII."],
    &["...JJJ....", "", "", "", "", "", "", "", "", "", "", "", "", "", "", "", "", ""],
];

/// The cells that have come to rest. Row 0 is the top.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Board {
    pub(super) rows: [Row; HEIGHT as usize],
}

impl Board {
    /// A board with nothing on it.
    pub const EMPTY: Board = Board { rows: [[EMPTY; _]; _] };

    /// The board that a replay's `level` means: 0 is empty, 1 has a well that is ready for four
    /// lines, 2 has overhangs, and 3 has a shelf near the top. `None` past those.
    pub fn numbered(level: usize) -> Option<Board> {
        let mut board = Board::EMPTY;
        for (row, letters) in board.rows.iter_mut().rev().zip(STARTS.get(level)?.iter().rev()) {
            for (cell, letter) in row.iter_mut().zip(letters.chars()) {
                *cell = "IOTSZJL".find(letter).map_or(EMPTY, |shape| shape as u8);
            }
        }
        Some(board)
    }

    /// Whether a piece may be at these cells: between the sides, above the floor and on nothing.
    /// A cell above the board is fine, since that is a piece still coming in.
    pub fn allows(&self, cells: &[[i32; 2]]) -> bool {
        for &[x, y] in cells {
            let is_outside = !(0..WIDTH).contains(&x) || y >= HEIGHT;
            if is_outside || (y >= 0 && self.rows[y as usize][x as usize] != EMPTY) {
                return false;
            }
        }
        true
    }

    /// The shape that left a cell at `[x, y]`, if there is one.
    pub fn shape_at(&self, [x, y]: [i32; 2]) -> Option<Shape> {
        let cell = self.rows.get(y as usize)?.get(x as usize)?;
        Shape::ALL.get(usize::from(*cell)).copied()
    }

    /// Each row's cells from the top down, as bytes that are 255 where there is none.
    pub fn rows(&self) -> &[[u8; WIDTH as usize]] {
        &self.rows
    }

    /// Leaves a shape's cells here.
    ///
    /// # Panics
    /// If one of them is not on the board.
    pub fn fill(&mut self, cells: Cells, shape: Shape) {
        for [x, y] in cells {
            self.rows[y as usize][x as usize] = shape as u8;
        }
    }

    /// The highest row without a gap.
    pub(super) fn full_row(&self) -> Option<usize> {
        self.rows.iter().position(|row| !row.contains(&EMPTY))
    }

    /// Takes a row out, and lets those above it come down.
    pub(super) fn remove_row(&mut self, y: usize) {
        self.rows.copy_within(..y, 1);
        self.rows[0] = [EMPTY; _];
    }
}
