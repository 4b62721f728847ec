//! The seven shapes, and the table of their rotations.

use serde::Serialize;

/// Four places as `[x, y]`, with `y` growing downwards.
pub type Cells = [[i32; 2]; 4];

/// A shape of four cells, named after the letter that it looks like.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Shape {
    I,
    O,
    T,
    S,
    Z,
    J,
    L,
}

/// Each shape's rotations, clockwise, as offsets in a box of 4 by 4. Turning a piece only picks
/// another line, so there is no arithmetic to get wrong.
const ROTATIONS: &[[Cells; 4]] = &[
    [
        [[0, 1], [1, 1], [2, 1], [3, 1]],
        [[2, 0], [2, 1], [2, 2], [2, 3]],
        [[0, 2], [1, 2], [2, 2], [3, 2]],
        [[1, 0], [1, 1], [1, 2], [1, 3]],
    ],
    [
        [[1, 0], [2, 0], [1, 1], [2, 1]],
        [[1, 0], [2, 0], [1, 1], [2, 1]],
        [[1, 0], [2, 0], [1, 1], [2, 1]],
        [[1, 0], [2, 0], [1, 1], [2, 1]],
    ],
    [
        [[1, 0], [0, 1], [1, 1], [2, 1]],
        [[1, 0], [1, 1], [2, 1], [1, 2]],
        [[0, 1], [1, 1], [2, 1], [1, 2]],
        [[1, 0], [0, 1], [1, 1], [1, 2]],
    ],
    [
        [[1, 0], [2, 0], [0, 1], [1, 1]],
        [[1, 0], [1, 1], [2, 1], [2, 2]],
        [[1, 1], [2, 1], [0, 2], [1, 2]],
        [[0, 0], [0, 1], [1, 1], [1, 2]],
    ],
    [
        [[0, 0], [1, 0], [1, 1], [2, 1]],
        [[2, 0], [1, 1], [2, 1], [1, 2]],
        [[0, 1], [1, 1], [1, 2], [2, 2]],
        [[1, 0], [0, 1], [1, 1], [0, 2]],
    ],
    [
        [[0, 0], [0, 1], [1, 1], [2, 1]],
        [[1, 0], [2, 0], [1, 1], [1, 2]],
        [[0, 1], [1, 1], [2, 1], [2, 2]],
        [[1, 0], [1, 1], [0, 2], [1, 2]],
    ],
    [
        [[2, 0], [0, 1], [1, 1], [2, 1]],
        [[1, 0], [1, 1], [1, 2], [2, 2]],
        [[0, 1], [1, 1], [2, 1], [0, 2]],
        [[0, 0], [1, 0], [1, 1], [1, 2]],
    ],
];

impl Shape {
    /// All seven, in the order of the table.
    pub const ALL: &[Shape] = &[Self::I, Self::O, Self::T, Self::S, Self::Z, Self::J, Self::L];

    /// Its cells in their box after `rotation` clockwise turns.
    ///
    /// # Panics
    /// If `rotation` is 4 or more.
    pub fn offsets(self, rotation: usize) -> Cells {
        ROTATIONS[self as usize][rotation]
    }
}

/// A shape somewhere over the board.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Piece {
    /// Its shape.
    pub shape: Shape,
    /// How often it has turned clockwise, from 0 to 3.
    pub rotation: usize,
    /// The column of its box's left side.
    pub x: i32,
    /// The row of its box's top.
    pub y: i32,
}

impl Piece {
    /// A new piece: centred, with only its lower row on the board.
    pub(super) fn entering(shape: Shape) -> Self {
        Piece { shape, rotation: 0, x: 3, y: -1 }
    }

    pub(super) fn lowered(self) -> Self {
        Piece { y: self.y + 1, ..self }
    }

    pub(super) fn turned(self, quarters: usize) -> Self {
        Piece { rotation: (self.rotation + quarters) % 4, ..self }
    }
}
