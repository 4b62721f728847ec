use super::Input::{HardDrop, Left, Right, SoftDrop, Turn};
use super::*;

fn picture(board: &Board) -> Vec<String> {
    let letter = |x, y| board.shape_at([x, y]).map_or(".".to_owned(), |shape| format!("{shape:?}"));
    let rows = (0..HEIGHT).map(|y| String::from_iter((0..WIDTH).map(|x| letter(x, y))));
    rows.skip_while(|row| row == "..........").collect()
}

/// A board whose `rows` lack only the last column.
pub(super) fn well(rows: impl IntoIterator<Item = i32>) -> Board {
    let mut board = Board::EMPTY;
    for y in rows {
        (0..WIDTH - 1).for_each(|x| board.fill([[x, y]; 4], Shape::O));
    }
    board
}

pub(super) fn starting_with(shape: Shape, board: Board) -> Blocks {
    let seed = (0..100).find(|&seed| Blocks::new(seed).piece().unwrap().shape == shape);
    Blocks::with_rules(Shipped, seed.unwrap(), board)
}

/// Stands an I up and drops it in the last column.
pub(super) fn plug_the_well(game: &mut Blocks) {
    [Turn, Right, Right, Right, Right, HardDrop].into_iter().for_each(|input| game.apply(input));
}

#[test]
fn a_piece_may_be_above_the_board_or_on_an_empty_cell_but_not_on_a_full_one_or_past_the_floor() {
    let mut board = Board::EMPTY;
    board.fill([[4, 19]; 4], Shape::T);
    assert!(board.allows(&[[3, -2], [4, -1]]));
    assert!(board.allows(&[[5, 19]]));
    assert!(!board.allows(&[[4, 19]]));
    assert!(!board.allows(&[[4, 20]]));
}

#[test]
fn the_sides_reach_above_the_board_and_the_top_row_is_solid() {
    let mut board = Board::EMPTY;
    board.fill([[4, 0]; 4], Shape::T);
    let cells = [[-1, -1], [0, -1], [9, -1], [10, -1], [4, 0]];
    assert_eq!(cells.map(|cell| board.allows(&[cell])), [false, true, true, false, false]);
    assert_eq!([[4, -1], [-1, 0], [10, 0], [4, 20]].map(|cell| board.shape_at(cell)), [None; 4]);
}

#[test]
fn a_numbered_board_stands_on_the_floor() {
    assert_eq!(Board::numbered(0), Some(Board::EMPTY));
    assert_eq!(picture(&Board::numbered(1).unwrap())[..2], ["JJJLLLOO..", "JTTTSLOOI."]);
    assert_eq!(Board::numbered(3).unwrap().shape_at([3, 2]), Some(Shape::J));
    assert_eq!(Board::numbered(4), None);
}

#[test]
fn removing_a_row_lowers_only_those_above_it() {
    let mut board = well([0, 17, 19]);
    board.remove_row(17);
    assert_eq!(board, well([1, 19]));
}

#[test]
fn a_seed_deals_the_same_shapes_on_every_computer() {
    let mut bag = bag::Bag::new(1);
    assert_eq!(String::from_iter((0..14).map(|_| format!("{:?}", bag.draw()))), "ZLJOITSTZLOJIS");
}

#[test]
fn lines_pay_more_when_cleared_together() {
    for (lines, points) in [(1, 100), (2, 300), (3, 500), (4, 800)] {
        let mut game = starting_with(Shape::I, well(HEIGHT - lines..HEIGHT));
        plug_the_well(&mut game);
        assert_eq!((game.lines(), game.score()), (lines as u32, 17 + points));
        assert_eq!(picture(game.board()), vec![".........I"; 4 - lines as usize]);
    }
}

#[test]
fn rows_that_are_apart_clear_together() {
    let mut board = well([17, 19]);
    board.fill([[0, 18], [1, 18], [1, 16], [2, 16]], Shape::Z);
    let mut game = starting_with(Shape::I, board);
    plug_the_well(&mut game);
    assert_eq!(picture(game.board()), [".ZZ......I", "ZZ.......I"]);
}

#[test]
fn a_drop_by_hand_gives_the_piece_a_whole_wait() {
    for drop in [SoftDrop, HardDrop] {
        let mut game = Blocks::new(0);
        game.advance(0.5);
        game.apply(drop);
        let dropped = game.piece().unwrap();
        game.advance(1.0 - 1.0 / 1024.0);
        assert_eq!(game.piece(), Some(dropped));
        game.advance(1.0 / 1024.0);
        assert_eq!(game.piece(), Some(dropped.lowered()));
    }
}

#[test]
fn a_time_that_is_negative_or_no_number_is_none_and_an_endless_one_ends_the_game() {
    let mut game = Blocks::new(0);
    game.advance(-1.0);
    game.advance(f64::NAN);
    assert_eq!(game, Blocks::new(0));
    game.advance(f64::INFINITY);
    assert_eq!((game.is_over(), game.score()), (true, 0));
}

#[test]
fn the_landing_is_where_a_hard_drop_goes() {
    let game = starting_with(Shape::O, well([19]));
    assert_eq!(game.cells(game.landing().unwrap()), [[4, 17], [5, 17], [4, 18], [5, 18]]);
}

#[test]
fn a_piece_that_rests_above_the_board_ends_the_game() {
    let mut game = starting_with(Shape::O, well([1]));
    game.apply(SoftDrop);
    assert_eq!((game.is_over(), game.pieces_locked(), game.board()), (true, 0, &well([1])));
}

#[test]
fn a_piece_with_no_room_to_enter_ends_the_game_for_good() {
    let mut game = starting_with(Shape::O, well([2]));
    game.apply(HardDrop);
    assert_eq!((game.is_over(), game.pieces_locked()), (true, 1));
    let over = game.clone();
    game.apply(Left);
    game.advance(5.0);
    assert_eq!(game, over);
}
