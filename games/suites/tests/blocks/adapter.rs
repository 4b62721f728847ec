//! Falling blocks as a [`Game`].

use playproof::{Game, Start};
use playproof_core::blocks::{Blocks, Board, Cells, HEIGHT, Input, Piece, Rules, Shape, WIDTH};
use serde::Serialize;

/// The boards, by [`Start::level`].
pub const WELL: usize = 1;
pub const SHELF: usize = 3;
pub const BOARDS: usize = 4;

const FULL_ROW: u16 = (1 << WIDTH) - 1;

/// The board as a bit for each cell. The checks read this, and not the game's own predicate.
#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Pile {
    rows: [u16; HEIGHT as usize],
    pub cells: u32,
    pub has_full_row: bool,
}

impl Pile {
    fn of(board: &Board) -> Self {
        let mut pile = Pile { rows: [0; _], cells: 0, has_full_row: false };
        for (bits, row) in pile.rows.iter_mut().zip(board.rows()) {
            if *row != [u8::MAX; _] {
                *bits = row.iter().fold(0, |bits, &cell| bits << 1 | u16::from(cell != u8::MAX));
                pile.cells += bits.count_ones();
                pile.has_full_row |= *bits == FULL_ROW;
            }
        }
        pile
    }

    /// Whether a cell is in a side, the floor or the pile.
    pub fn blocks(&self, [x, y]: [i32; 2]) -> bool {
        let row = if y < 0 { 0 } else { *self.rows.get(y as usize).unwrap_or(&FULL_ROW) };
        !(0..WIDTH).contains(&x) || row >> (WIDTH - 1 - x) & 1 == 1
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct View {
    pub piece: Option<Piece>,
    pub cells: Option<Cells>,
    pub next: Shape,
    pub pile: Pile,
    pub pieces_locked: u32,
    pub lines: u32,
    pub level: u32,
    pub score: u32,
    /// How many lines the latest step cleared.
    pub cleared: u32,
    /// If the latest step was a hard drop, whether soft drops would have left the very same game.
    pub drops_agree: Option<bool>,
}

pub struct Played<R> {
    game: Blocks<R>,
    /// The board as last seen. Most steps leave it alone, and reading it is most of a view's cost.
    seen: (Board, Pile),
    lines_before: u32,
    drops_agree: Option<bool>,
}

pub fn under<R: Rules + Copy>(rules: R) -> impl Fn(&Start) -> Played<R> {
    move |start| {
        let board = Board::numbered(start.level).expect("no such level");
        let seen = (board.clone(), Pile::of(&board));
        let game = Blocks::with_rules(rules, start.seed, board);
        Played { game, seen, lines_before: 0, drops_agree: None }
    }
}

/// The game after soft drops up to the one that locks the piece.
fn after_soft_drops<R: Rules + Clone>(game: &Blocks<R>) -> Blocks<R> {
    let mut copy = game.clone();
    for _ in 0..=HEIGHT {
        if copy.pieces_locked() == game.pieces_locked() {
            copy.apply(Input::SoftDrop);
        }
    }
    copy
}

impl<R: Rules + Clone + PartialEq> Game for Played<R> {
    type Input = Input;
    type View = View;

    fn input(&mut self, input: &Input) {
        let soft = matches!(input, Input::HardDrop).then(|| after_soft_drops(&self.game));
        self.lines_before = self.game.lines();
        self.game.apply(*input);
        self.drops_agree = soft.map(|soft| soft == self.game);
    }

    fn tick(&mut self, seconds: f64) {
        (self.lines_before, self.drops_agree) = (self.game.lines(), None);
        self.game.advance(seconds);
    }

    fn view(&mut self) -> View {
        let game = &self.game;
        if self.seen.0 != *game.board() {
            self.seen = (game.board().clone(), Pile::of(game.board()));
        }
        View {
            piece: game.piece(),
            cells: game.piece().map(|piece| game.cells(piece)),
            next: game.next(),
            pile: self.seen.1,
            pieces_locked: game.pieces_locked(),
            lines: game.lines(),
            level: game.level(),
            score: game.score(),
            cleared: game.lines() - self.lines_before,
            drops_agree: self.drops_agree,
        }
    }
}
