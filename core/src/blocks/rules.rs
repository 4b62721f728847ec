//! The decisions that a negative control can replace.

use super::{Board, Cells, Piece, Shape};

/// The rules of falling blocks. Every method's default is the shipped rule.
pub trait Rules {
    /// A shape's cells in their box.
    fn offsets(&self, shape: Shape, rotation: usize) -> Cells {
        shape.offsets(rotation)
    }

    /// A piece's cells on the board.
    fn cells(&self, piece: Piece) -> Cells {
        let mut cells = self.offsets(piece.shape, piece.rotation);
        for [x, y] in &mut cells {
            *x += piece.x;
            *y += piece.y;
        }
        cells
    }

    /// Whether a piece may be where it is.
    fn allows(&self, board: &Board, piece: Piece) -> bool {
        board.allows(&self.cells(piece))
    }

    /// Where a piece comes to rest if it falls straight down.
    fn landing(&self, board: &Board, mut piece: Piece) -> Piece {
        while self.allows(board, piece.lowered()) {
            piece = piece.lowered();
        }
        piece
    }

    /// Takes out the full rows, and says how many there were.
    fn clear(&self, board: &mut Board) -> u32 {
        let mut lines = 0;
        while let Some(y) = board.full_row() {
            board.remove_row(y);
            lines += 1;
        }
        lines
    }

    /// The time that counts towards the next row once the piece has fallen one. Keeping the
    /// remainder is what makes gravity the same at every frame rate.
    fn carry(&self, waited_seconds: f64, row_seconds: f64) -> f64 {
        waited_seconds - row_seconds
    }
}

/// The rules that players get.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shipped;

impl Rules for Shipped {}
