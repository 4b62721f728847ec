//! The pushing rule, both games' boards, and what a solver may skip.

use playproof_core::puzzle::switches::{self, Colour, Input, OBJECTS, Puzzle, Tile};
use playproof_core::puzzle::{
    AnyPosition, BadLevel, Cell, CellSet, Direction, Fault, Listed, Packed, Position, SIDE_MAX,
    sokoban,
};
use playproof_core::tile_map::{GROUND, TilePos};

fn at(x: i32, y: i32) -> TilePos {
    TilePos { x, y }
}

fn sokoban(board: &str) -> Result<sokoban::Level, BadLevel> {
    sokoban::Level::from_rows(&Vec::from_iter(board.split('|')))
}

fn switches(board: &str) -> Result<switches::Level, BadLevel> {
    switches::Level::from_rows("", &Vec::from_iter(board.split('|')))
}

fn direction(letter: char) -> Direction {
    Direction::ALL["lurd".find(letter).unwrap()]
}

/// The positions before and after the last of `steps`, if the game takes them all.
fn walk(level: &sokoban::Level, steps: &str) -> Option<(AnyPosition, AnyPosition)> {
    let start = level.room().start().clone();
    steps.chars().try_fold((start.clone(), start), |(_, now), letter| {
        let next = level.room().push(&now, direction(letter))?;
        Some((now, next))
    })
}

#[test]
fn one_box_is_pushed_but_never_two_nor_into_a_wall() {
    let level = sokoban("########|#.@$ $.#|########").unwrap();
    assert!(walk(&level, "r").unwrap().1.boxes().eq([3, 4]));
    assert_eq!(walk(&level, "rr"), None);
    assert_eq!(walk(&level, "u"), None);
    assert_eq!(walk(&sokoban("#####|#.@$#|#####").unwrap(), "r"), None);
}

#[test]
fn sokoban_is_won_when_every_box_is_on_a_goal() {
    let is_won = |board, steps| {
        let level = sokoban(board).unwrap();
        level.is_won(&walk(&level, steps).unwrap().1)
    };
    assert!(is_won("#######|#.$+$.#|#######", "lrr"), "a spare goal stays empty");
    assert!(!is_won("#######|#.$+$.#|#######", "l"));
    assert!(is_won("*#####|_#pb.#|B#####", "r"), "decoration");
    assert!(is_won("#####|#PB-#|#####", ""));
    assert!(!is_won("########|#@$.#$.#|########", "r"), "a box is walled off");
}

#[test]
fn a_bad_board_names_its_fault_and_place() {
    let fault = |bad: BadLevel| (bad.fault, bad.tile);
    let of = |board| fault(sokoban(board).unwrap_err());
    assert_eq!(of("####|#$.#|####"), (Fault::NoPlayer, None));
    assert_eq!(of("#####|#@$+#|#####"), (Fault::SecondPlayer, Some(at(3, 1))));
    assert_eq!(of("#####|#@$.#|###"), (Fault::OpenWall, Some(at(3, 1))));
    assert_eq!(of("## ##|#@$.#|#####"), (Fault::OpenWall, Some(at(2, 0))));
    assert_eq!(of("####|#@.#|####"), (Fault::NoBox, None));
    assert_eq!(of("#####|#@$*#|#####"), (Fault::TooFewGoals { boxes: 2, goals: 1 }, None));
    assert_eq!(of("#####|#@$x#|#####"), (Fault::UnknownCharacter('x'), Some(at(3, 1))));
    assert!(sokoban::is_in_legend('+') && !sokoban::is_in_legend('x'));

    let of = |board| fault(switches(board).unwrap_err());
    assert_eq!(of("####|#@.#|####"), (Fault::NoExit, None));
    assert_eq!(of("#####|#@ E#|#####"), (Fault::OpenWall, Some(at(1, 1))));
    assert_eq!(of("#####|#@eE#|#####").0, Fault::UnknownCharacter('e'));
    assert_eq!(of("#####|#@*E#|#####").0, Fault::UnknownCharacter('*'));
}

#[test]
fn a_board_may_be_as_large_as_the_limit_and_no_larger() {
    let wide = |width| sokoban(&format!("{}|#@$.#|#####", "#".repeat(width)));
    assert!(wide(SIDE_MAX).is_ok());
    assert_eq!(wide(SIDE_MAX + 1).unwrap_err().fault, Fault::TooLarge);
    let tall = sokoban(&format!("#####|#@$.#|#####{}", "|#".repeat(SIDE_MAX - 2)));
    assert_eq!(tall.unwrap_err().tile, Some(at(0, SIDE_MAX as i32)));
}

#[test]
fn a_room_numbers_its_tiles_row_by_row() {
    let level = sokoban("####|#.$#|##@#|####").unwrap();
    let room = level.room();
    assert_eq!(room.tiles(), [at(1, 1), at(2, 1), at(2, 2)]);
    assert_eq!([at(2, 2), at(1, 2)].map(|tile| room.cell_at(tile)), [Some(2), None]);
    assert_eq!(room.start_as::<Packed<1>>().map(|start| start.player()), Some(2));
    assert_eq!(room.start_as::<Listed<[Cell; 1]>>(), None);
}

/// Fills a `P` to its limits, and changes it beside a plain list.
fn behaves_like_a_list<P: Position + std::fmt::Debug>(cells: Cell, box_count: usize) {
    let mut dice = fastrand::Rng::with_seed(cells.into());
    let mut boxes = Vec::from_iter(cells - box_count as Cell..cells);
    let mut position = P::new(cells - 1, boxes.iter().copied());
    assert_eq!(position.player(), cells - 1);
    for _ in 0..30 {
        let (moved, to, player) = (dice.usize(..box_count), dice.u16(..cells), dice.u16(..cells));
        assert!((0..cells).filter(|&cell| position.has_box(cell)).eq(boxes.iter().copied()));
        let before = position.clone();
        if !boxes.contains(&to) {
            position.move_box(boxes[moved], to);
            boxes[moved] = to;
            boxes.sort_unstable();
        }
        position = position.with_player(player);
        assert_eq!((position.player(), Vec::from_iter(position.boxes())), (player, boxes.clone()));
        assert_eq!(position, P::new(player, boxes.iter().copied()));
        let hash = |it: &P| std::hash::BuildHasher::hash_one(&Hashing::default(), it);
        assert_eq!(hash(&position) == hash(&before), position == before);

        assert!(position.has_boxes_only_on(&CellSet::from_iter(boxes.iter().copied().chain([to]))));
        let all_but_one = boxes.iter().copied().filter(|&cell| cell != boxes[moved]);
        assert!(!position.has_boxes_only_on(&all_but_one.collect()));
    }
}

type Hashing = std::hash::BuildHasherDefault<std::hash::DefaultHasher>;

#[test]
fn every_size_of_position_holds_what_it_says_it_fits() {
    assert!(Packed::<1>::fits(58, 57) && !Packed::<1>::fits(59, 1));
    behaves_like_a_list::<Packed<1>>(58, 9);
    assert!(Packed::<2>::fits(121, 120) && !Packed::<2>::fits(122, 1));
    behaves_like_a_list::<Packed<2>>(121, 9);
    assert!(Listed::<[Cell; 8]>::fits(9000, 7) && !Listed::<[Cell; 8]>::fits(9, 8));
    behaves_like_a_list::<Listed<[Cell; 8]>>(300, 7);
    behaves_like_a_list::<Listed<[Cell; 8]>>(300, 2);
    behaves_like_a_list::<AnyPosition>(300, 64);
}

#[test]
fn a_set_of_cells_holds_only_what_was_put_in() {
    let set = CellSet::from_iter([63, 65]);
    assert!((0..200).filter(|&cell| set.contains(cell)).eq([63, 65]));
}

#[test]
fn a_solver_may_skip_dead_squares_and_frozen_boxes_and_nothing_else() {
    let is_deadlock = |board: &str, steps| {
        let level = sokoban(board).unwrap();
        let (was, now) = walk(&level, steps).unwrap();
        level.is_deadlock(&was, &now)
    };
    let open = "#######|#     #|#  $  #|#  @ .#|#     #|#######";
    assert!(is_deadlock(open, "u"), "along a wall without a goal");
    assert!(!is_deadlock(open, "lur") && !is_deadlock(open, "l"));
    assert!(!is_deadlock("#####|#@$.#|#####", "r"), "a corner that is a goal");

    let pair = |top: &str| format!("########|#{top}#|#  $   #|#  @ ..#|########");
    assert!(is_deadlock(&pair(".$    "), "u"), "two boxes side by side at a wall");
    assert!(is_deadlock(&pair(" $.   "), "u"), "the pushed one is on a goal, the other not");
    assert!(!is_deadlock(&pair(" *.   "), "u"), "both are on goals");
    assert!(!is_deadlock(&pair(".   $ "), "u"), "they do not touch");

    let crowd = "########|#      #|#  $ ..#|# $    #|#  $  .#|#  @   #|########";
    assert!(!is_deadlock(crowd, "u"), "its neighbours can move away");
    let between = "#######|#  #  #|#   $@#|#     #|#   . #|#######";
    assert!(!is_deadlock(between, "l"), "it can go on to a live cell");
    let cornered = "######|#.   #|#  $ #|#  @ #|######";
    assert!(!is_deadlock(cornered, "u"), "one live side is enough");
    let both_dead = "#######|###.###|#     #|## $ ##|## @ ##|#######";
    assert!(!is_deadlock(both_dead, "u"));
}

#[test]
fn a_tap_steps_along_the_longer_side() {
    let towards = |x, y| Direction::towards(at(5, 5), at(x, y));
    assert_eq!(
        [towards(1, 4), towards(6, 2), towards(8, 7), towards(4, 7)],
        Direction::ALL.map(Some)
    );
    assert_eq!([towards(7, 7), towards(5, 5)], [Some(Direction::Right), None]);
}

fn puzzle(board: &str) -> Puzzle {
    Puzzle::on_levels([switches(board).unwrap()].into(), 0).unwrap()
}

/// Which of the steps are taken.
fn taken(board: &str, steps: &str) -> String {
    let mut puzzle = puzzle(board);
    steps.chars().filter(|&letter| puzzle.apply(Input::Step(direction(letter)))).collect()
}

#[test]
fn a_door_never_shuts_on_anything() {
    assert_eq!(taken("######|#@aAE#|######", "rr"), "r", "the player alone");
    assert_eq!(taken("########|#@$aA.E#|########", "rrr"), "rr", "the player holds it for a box");
    assert_eq!(taken("########|#@$aA.E#|########", "rrl"), "rr", "and cannot walk away");
    assert_eq!(taken("#######|#a$@AE#|#######", "rlrrr"), "lrrr", "a box holds it");
    assert_eq!(taken("#######|#z$@AE#|#######", "lrr"), "lr", "another colour does not");
    assert_eq!(taken("#######|#z$@ZE#|#######", "lrrr"), "lrrr");
}

#[test]
fn the_board_to_draw_has_ground_objects_and_open_doors() {
    let mut puzzle = puzzle("########|#c$@CBE#|########");
    let [b, c] = ['B', 'c'].map(|letter| Colour::of(letter).unwrap());
    assert_eq!((b.index(), c.index()), (1, 2));
    assert!(!puzzle.is_open(c));
    puzzle.apply(Input::Step(Direction::Left));
    assert!(puzzle.is_open(c) && !puzzle.is_open(b));
    assert_eq!((puzzle.level_index(), puzzle.undos_left()), (0, 1));
    let map = puzzle.map();
    assert_eq!(map.world_to_tile(32.0, 31.9), at(1, 0));
    let row = |layer: &str| Vec::from_iter((0..7).map(|x| map[layer][at(x, 1)]));
    let (floor, doors) = (Tile::Floor, [Tile::Door(c), Tile::Door(b)]);
    assert_eq!(
        row(GROUND),
        [Tile::Wall, Tile::Switch(c), floor, floor, doors[0], doors[1], Tile::Exit]
    );
    assert_eq!(row(OBJECTS)[..4], [Tile::Void, Tile::Box, Tile::Player, Tile::Void]);
}

#[test]
fn an_input_says_whether_it_was_taken() {
    let mut puzzle = puzzle("####|#@E#|####");
    let right = Input::Tap(at(2, 1));
    let inputs =
        [Input::Undo, Input::Next, Input::Restart, right, right, Input::Undo, right, Input::Next];
    assert_eq!(
        inputs.map(|it| puzzle.apply(it)),
        [false, false, true, true, false, true, true, true]
    );
}

#[test]
fn the_game_has_six_named_levels() {
    let puzzle = Puzzle::default();
    assert_eq!((puzzle.levels().len(), puzzle.level().title()), (6, "First door"));
    assert!(Puzzle::on_levels(puzzle.levels().into(), 6).is_none());
}

#[test]
fn a_level_file_is_cut_at_blank_lines_and_comments() {
    let text =
        "\u{feff}; My levels\r\n\r\n ;  One \r\n;\r\n #a  \r\n#b\r\n \r\n\r\n#c\r\n;Three\r\n#d";
    let drawings = switches::drawings(text).into_iter().map(|it| (it.title, it.line, it.rows));
    assert_eq!(
        Vec::from_iter(drawings),
        [("One", 5, vec![" #a", "#b"]), ("", 9, vec!["#c"]), ("Three", 11, vec!["#d"])]
    );
}
