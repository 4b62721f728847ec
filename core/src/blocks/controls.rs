//! The rules of falling blocks, wrong on purpose.

use super::board::EMPTY;
use super::{Board, Cells, HEIGHT, Piece, Rules, Shape};

/// Has one cell of the 112 in the table wrong: an upside-down L is a J.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WrongEntry;

impl Rules for WrongEntry {
    fn offsets(&self, shape: Shape, rotation: usize) -> Cells {
        match (shape, rotation) {
            (Shape::L, 2) => Shape::J.offsets(2),
            _ => shape.offsets(rotation),
        }
    }
}

/// Takes the top of the board for a wall, so that a piece cannot come in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RejectsAbove;

impl Rules for RejectsAbove {
    fn allows(&self, board: &Board, piece: Piece) -> bool {
        let cells = self.cells(piece);
        board.allows(&cells) && cells.iter().all(|&[_, y]| y >= 0)
    }
}

/// Tests only three of a piece's cells against the pile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct SkipsACell;

impl Rules for SkipsACell {
    fn allows(&self, board: &Board, piece: Piece) -> bool {
        let cells = self.cells(piece);
        Board::EMPTY.allows(&cells) && board.allows(&cells[1..])
    }
}

/// Drops a piece to the lowest place where it fits, through whatever lies between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Tunnels;

impl Rules for Tunnels {
    fn landing(&self, board: &Board, piece: Piece) -> Piece {
        let mut places = (piece.y..HEIGHT).rev().map(|y| Piece { y, ..piece });
        places.find(|&place| self.allows(board, place)).unwrap_or(piece)
    }
}

/// Clears one full row for each piece.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ClearsOneRow;

impl Rules for ClearsOneRow {
    fn clear(&self, board: &mut Board) -> u32 {
        board.full_row().inspect(|&y| board.remove_row(y)).map_or(0, |_| 1)
    }
}

/// Wipes the row above a cleared one too.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct WipesTheRowAbove;

impl Rules for WipesTheRowAbove {
    fn clear(&self, board: &mut Board) -> u32 {
        let mut lines = 0;
        while let Some(y) = board.full_row() {
            board.remove_row(y);
            board.rows[y].fill(EMPTY);
            lines += 1;
        }
        lines
    }
}

/// Starts each row's wait from nothing, so that a slow computer has slower gravity.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct DropsRemainder;

impl Rules for DropsRemainder {
    fn carry(&self, _waited_seconds: f64, _row_seconds: f64) -> f64 {
        0.0
    }
}
