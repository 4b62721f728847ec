//! A game: moves, gravity, locking and the score.

use serde::{Deserialize, Serialize};

use super::bag::Bag;
use super::{Board, Cells, Piece, Rules, Shape, Shipped};

/// The points for clearing from none to four lines at once, which the level multiplies.
const LINE_POINTS: &[u32] = &[0, 100, 300, 500, 800];

const LINES_PER_LEVEL: u32 = 10;

/// Something that the player does.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Input {
    /// One column to the left.
    Left,
    /// One column to the right.
    Right,
    /// A quarter turn clockwise.
    Turn,
    /// A quarter turn anticlockwise.
    TurnBack,
    /// One row down, for a point. A piece that cannot go down locks.
    SoftDrop,
    /// All the way down, for a point a row, and locks.
    HardDrop,
}

/// One game, until the pile reaches the top.
#[derive(Clone, Debug, PartialEq)]
pub struct Blocks<R = Shipped> {
    rules: R,
    board: Board,
    bag: Bag,
    /// `None` once the game is over.
    piece: Option<Piece>,
    next: Shape,
    /// The time that counts towards the piece's next row.
    waited_seconds: f64,
    pieces_locked: u32,
    lines: u32,
    score: u32,
}

impl Blocks {
    /// A new game on an empty board. The seed decides the order of the shapes.
    pub fn new(seed: u64) -> Self {
        Blocks::with_rules(Shipped, seed, Board::EMPTY)
    }
}

impl<R: Rules> Blocks<R> {
    /// A new game on any board, under any rules.
    pub fn with_rules(rules: R, seed: u64, board: Board) -> Self {
        let mut bag = Bag::new(seed);
        let mut game = Blocks {
            rules,
            board,
            piece: None,
            next: bag.draw(),
            bag,
            waited_seconds: 0.0,
            pieces_locked: 0,
            lines: 0,
            score: 0,
        };
        game.bring_in_next();
        game
    }

    /// Applies an input. One that the board does not allow changes nothing.
    pub fn apply(&mut self, input: Input) {
        let Some(piece) = self.piece else { return };
        match input {
            Input::Left => _ = self.try_place(Piece { x: piece.x - 1, ..piece }),
            Input::Right => _ = self.try_place(Piece { x: piece.x + 1, ..piece }),
            Input::Turn => _ = self.try_place(piece.turned(1)),
            Input::TurnBack => _ = self.try_place(piece.turned(3)),
            Input::SoftDrop => {
                self.waited_seconds = 0.0;
                if self.fall(piece) {
                    self.earn(1);
                }
            }
            Input::HardDrop => {
                self.waited_seconds = 0.0;
                let landing = self.rules.landing(&self.board, piece);
                self.earn(landing.y.abs_diff(piece.y));
                self.lock(landing);
            }
        }
    }

    /// Lets one frame pass, however long. A time that is negative or not a number counts as none.
    pub fn advance(&mut self, seconds: f64) {
        if self.is_over() {
            return;
        }
        self.waited_seconds += seconds.max(0.0);
        while self.waited_seconds >= self.row_seconds() {
            let Some(piece) = self.piece else { return };
            self.waited_seconds = self.rules.carry(self.waited_seconds, self.row_seconds());
            self.fall(piece);
        }
    }

    /// Moves the piece there if the board allows it, and says whether it did.
    fn try_place(&mut self, piece: Piece) -> bool {
        let is_allowed = self.rules.allows(&self.board, piece);
        if is_allowed {
            self.piece = Some(piece);
        }
        is_allowed
    }

    /// Lowers the piece by a row and returns true, or else locks it.
    fn fall(&mut self, piece: Piece) -> bool {
        let has_fallen = self.try_place(piece.lowered());
        if !has_fallen {
            self.lock(piece);
        }
        has_fallen
    }

    fn lock(&mut self, piece: Piece) {
        self.piece = None;
        let cells = self.cells(piece);
        // A piece that rests partly above the board ends the game, and leaves no cell behind.
        if cells.iter().all(|&[_, y]| y >= 0) {
            self.board.fill(cells, piece.shape);
            self.pieces_locked += 1;
            let lines = self.rules.clear(&mut self.board);
            self.earn(LINE_POINTS[lines as usize] * self.level());
            self.lines += lines;
            self.bring_in_next();
        }
    }

    /// If there is no room for it, the game is over.
    fn bring_in_next(&mut self) {
        if self.try_place(Piece::entering(self.next)) {
            self.next = self.bag.draw();
        }
    }

    fn earn(&mut self, points: u32) {
        self.score = self.score.saturating_add(points);
    }

    /// The cells that have come to rest.
    pub fn board(&self) -> &Board {
        &self.board
    }

    /// The falling piece. `None` once the game is over.
    pub fn piece(&self) -> Option<Piece> {
        self.piece
    }

    /// Where a hard drop would leave the falling piece.
    pub fn landing(&self) -> Option<Piece> {
        self.piece.map(|piece| self.rules.landing(&self.board, piece))
    }

    /// A piece's cells on the board.
    pub fn cells(&self, piece: Piece) -> Cells {
        self.rules.cells(piece)
    }

    /// The shape that comes after the falling one.
    pub fn next(&self) -> Shape {
        self.next
    }

    /// How many pieces have joined the board.
    pub fn pieces_locked(&self) -> u32 {
        self.pieces_locked
    }

    /// How many rows have been cleared.
    pub fn lines(&self) -> u32 {
        self.lines
    }

    /// From 1, and one higher for every ten lines.
    pub fn level(&self) -> u32 {
        self.lines / LINES_PER_LEVEL + 1
    }

    /// How long a piece takes over a row: it falls as many rows a second as the level's number.
    pub fn row_seconds(&self) -> f64 {
        1.0 / f64::from(self.level())
    }

    /// A point for each row dropped by hand, and 100, 300, 500 or 800 times the level for lines.
    pub fn score(&self) -> u32 {
        self.score
    }

    /// Whether the pile has reached the top.
    pub fn is_over(&self) -> bool {
        self.piece.is_none()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::blocks::tests::{plug_the_well, starting_with, well};

    #[test]
    fn every_tenth_line_raises_the_level_which_multiplies_speed_and_points() {
        for (lines, points, level) in [(8, 100, 1), (9, 100, 2), (10, 200, 2), (39, 400, 5)] {
            let mut game = Blocks { lines, ..starting_with(Shape::I, well([19])) };
            plug_the_well(&mut game);
            game.advance(1.1);
            let rows_fallen = game.piece().unwrap().y + 1;
            assert_eq!((game.score(), game.level()), (17 + points, level));
            assert_eq!(rows_fallen, level as i32);
        }
    }
}
