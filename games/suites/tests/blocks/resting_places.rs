//! Every place where a piece can come to rest on an empty board, by exhaustive search.

use std::collections::BTreeSet;
use std::hash::{Hash, Hasher};

use playproof::search::{Rules, Search};
use playproof_core::blocks::Input::{self, Left, Right, SoftDrop, Turn, TurnBack};
use playproof_core::blocks::{Blocks, Shape};

/// A game before its first piece locks, when only the piece's place decides what can happen.
#[derive(Clone)]
struct Falling(Blocks);

impl PartialEq for Falling {
    fn eq(&self, other: &Self) -> bool {
        self.0.piece() == other.0.piece()
    }
}

impl Eq for Falling {}

impl Hash for Falling {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.piece().hash(hasher);
    }
}

impl Falling {
    /// `None` if the input locks the piece.
    fn after(&self, input: Input) -> Option<Falling> {
        let mut game = self.0.clone();
        game.apply(input);
        (game.pieces_locked() == 0).then_some(Falling(game))
    }
}

struct FirstPiece;

impl Rules for FirstPiece {
    type State = Falling;
    type Input = Input;

    fn moves(&self, state: &Falling, mut play: impl FnMut(Input, Falling)) {
        for input in [Left, Right, Turn, TurnBack, SoftDrop] {
            if let Some(next) = state.after(input) {
                play(input, next);
            }
        }
    }
}

/// Two rotations that cover the same cells are one place.
fn resting_places(shape: Shape) -> usize {
    let begins_with_it = |game: &Blocks| game.piece().is_some_and(|piece| piece.shape == shape);
    let game = (0..100).map(Blocks::new).find(begins_with_it).expect("no game begins with it");
    let search = Search::new(&FirstPiece, Falling(game)).states_max(2000);
    let visited = search.visit().unwrap_or_else(|gave_up| panic!("{gave_up}"));
    let resting = visited.states().filter(|state| state.after(SoftDrop).is_none());
    let cells = |Falling(game): &Falling| BTreeSet::from(game.cells(game.piece().unwrap()));
    BTreeSet::from_iter(resting.map(cells)).len()
}

pub fn has_162() {
    use Shape::{I, J, L, O, S, T, Z};
    assert_eq!([O, I, S, Z, T, J, L].map(resting_places), [9, 17, 17, 17, 34, 34, 34]);
}
