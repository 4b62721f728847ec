//! The game played by hand.

use playproof::{Play, Start};
use playproof_core::blocks::Input::{self, HardDrop, Left, Right, SoftDrop, Turn, TurnBack};
use playproof_core::blocks::Shape;

use crate::adapter::{View, WELL};

type Player<'a> = Play<'a, Input, View>;

/// Starts a game on `level` whose first piece has this shape.
fn start_with(play: &mut Player, shape: Shape, level: usize) -> View {
    let mut start = Start::default();
    start.level = level;
    let mut games = (0..100).map(|seed| {
        start.seed = seed;
        play.restart_from(start.clone())
    });
    let found = games.find(|now| now.piece.is_some_and(|piece| piece.shape == shape));
    found.unwrap_or_else(|| panic!("no game begins with {shape:?}"))
}

fn sorted(cells: impl IntoIterator<Item = [i32; 2]>) -> Vec<[i32; 2]> {
    let mut cells = Vec::from_iter(cells);
    cells.sort_unstable();
    cells
}

/// A shape's offsets, found without the table: from a drawing, turned about a point.
fn derived(shape: Shape, rotation: usize) -> Vec<[i32; 2]> {
    // The point is doubled, since I and O turn about a corner between cells.
    let (drawing, [centre_x, centre_y]) = match shape {
        Shape::I => (["....", "####"], [3, 3]),
        Shape::O => ([".##.", ".##."], [3, 1]),
        Shape::T => ([".#..", "###."], [2, 2]),
        Shape::S => ([".##.", "##.."], [2, 2]),
        Shape::Z => (["##..", ".##."], [2, 2]),
        Shape::J => (["#...", "###."], [2, 2]),
        Shape::L => (["..#.", "###."], [2, 2]),
    };
    let turn = |[x, y]: [i32; 2], _| [(centre_x + centre_y) / 2 - y, (centre_y - centre_x) / 2 + x];
    let cells = (0..)
        .zip(drawing)
        .flat_map(|(y, row)| row.match_indices('#').map(move |(x, _)| [x as i32, y]));
    sorted(cells.map(|cell| (0..rotation).fold(cell, turn)))
}

/// All 28 entries, turning each way.
pub fn table_matches_the_drawings(play: &mut Player) {
    for &shape in Shape::ALL {
        start_with(play, shape, 0);
        for (input, rotations) in [(Turn, [1, 2, 3, 0]), (TurnBack, [3, 2, 1, 0])] {
            for rotation in rotations {
                let offsets = play.input(input).cells.unwrap().map(|[x, y]| [x - 3, y + 1]);
                assert_eq!(sorted(offsets), derived(shape, rotation), "{shape:?} {rotation}");
            }
        }
    }
}

pub fn pieces_enter_from_above(play: &mut Player) {
    let fresh = start_with(play, Shape::T, 0);
    assert_eq!(fresh.cells, Some([[4, -1], [3, 0], [4, 0], [5, 0]]));
    assert_eq!((fresh.score, fresh.lines, fresh.level, fresh.pieces_locked), (0, 0, 1, 0));
    assert_eq!(play.input(Left).cells, Some([[3, -1], [2, 0], [3, 0], [4, 0]]));
    assert_eq!(play.input(Right).cells, fresh.cells);
    let dropped = play.input(SoftDrop);
    assert_eq!((dropped.cells, dropped.score), (Some([[4, 0], [3, 1], [4, 1], [5, 1]]), 1));
}

pub fn each_bag_holds_all_seven(play: &mut Player) {
    let mut dealt = Vec::new();
    // Three piles side by side leave room for two bags.
    for (way, steps) in [(Left, 4), (Right, 4), (Left, 0)].into_iter().cycle().take(14) {
        dealt.push(play.view().piece.expect("the game ended early").shape);
        (0..steps).for_each(|_| _ = play.input(way));
        play.input(HardDrop);
    }
    let (first, second) = dealt.split_at(7);
    assert!(Shape::ALL.iter().all(|it| first.contains(it) && second.contains(it)), "{dealt:?}");
    assert_ne!(first, second, "the bag was not shuffled again");
}

pub fn walls_stop_moves_and_turns(play: &mut Player) {
    for (way, column) in [(Left, 0), (Right, 9)] {
        start_with(play, Shape::I, 0);
        let upright = play.input(Turn);
        let at_the_wall = (0..9).fold(upright, |_, _| play.input(way));
        assert_eq!(at_the_wall.cells, Some([-1, 0, 1, 2].map(|y| [column, y])));
        assert_eq!(play.input(Turn), at_the_wall);
    }
}

pub fn an_i_in_the_well_clears_four(play: &mut Player) {
    let fresh = start_with(play, Shape::I, WELL);
    let views = [Turn, Right, Right, Right, Right, HardDrop].map(|input| play.input(input));
    let [.., now] = views;
    assert_eq!((now.lines, now.score, now.pile.cells), (4, 817, fresh.pile.cells - 36));
}
