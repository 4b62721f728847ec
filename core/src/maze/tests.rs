use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::Direction::{Down, Left, Right, Up};
use super::*;

fn maze(text: &str) -> Maze {
    Maze::new(Level::parse(text).unwrap())
}

fn at(x: usize, y: usize) -> Square {
    Square { x, y }
}

fn wait(maze: &mut Maze, seconds: f64) {
    (0..(seconds * 100.0).round() as usize).for_each(|_| maze.advance(0.01));
}

/// The squares at which the ghost decides, until the player is caught.
fn ghost_route(mut maze: Maze, direction: Direction) -> Vec<(usize, usize)> {
    let mut route = Vec::new();
    maze.steer(direction);
    for _ in 0..2000 {
        let Square { x, y } = maze.ghost().unwrap().decided_at;
        route.push((x, y));
        maze.advance(0.01);
        if maze.lives() < LIVES {
            break;
        }
    }
    route.dedup();
    route
}

#[test]
fn a_bad_level_is_refused_with_the_place() {
    for (text, message) in [
        ("#P.\n##", "row 2 is 2 squares wide, but the first row is 3"),
        ("###\nP.x", "row 2, column 3: 'x' is none of `#`, `.`, `_`, `P` and `G`"),
        ("P.P", "row 1, column 3: a second P"),
        ("GGP.", "row 1, column 2: a second G"),
        ("", "there is no `P` for the player"),
        ("#P_#", "there is no pellet to eat"),
    ] {
        assert_eq!(Level::parse(text).unwrap_err().to_string(), message);
    }
}

#[test]
fn indentation_blank_lines_and_crlf_do_not_change_a_level() {
    assert_eq!(Level::parse("\r\n  #####\r\n\r\n  #P..#\r\n  #####\r\n"), Ok(Level::corridor(2)));
}

#[test]
fn every_pellet_of_the_classic_level_can_be_reached() {
    let level = Level::classic();
    let mut reached = vec![level.player_start];
    for index in 0..level.width() * level.height() {
        let Some(&square) = reached.get(index) else { break };
        for way in Direction::ALL {
            if level.is_open(square, way) && !reached.contains(&level.next(square, way)) {
                reached.push(level.next(square, way));
            }
        }
    }
    assert_eq!((level.width(), level.height()), (19, 15));
    assert_eq!(reached.iter().filter(|&&square| level.has_pellet(square)).count(), level.pellets());
}

#[test]
fn every_edge_leads_to_the_opposite_one() {
    let level = Level::parse("P....\n.....\n.....\n.....").unwrap();
    let around = |square| Direction::ALL.map(|way| level.next(square, way));
    assert_eq!(around(at(0, 0)), [at(0, 3), at(4, 0), at(0, 1), at(1, 0)]);
    assert_eq!(around(at(4, 3)), [at(4, 2), at(3, 3), at(4, 0), at(0, 3)]);
}

#[test]
fn a_position_lies_along_the_heading() {
    let position = |heading| Walker { heading, along: 0.25, ..Walker::new(at(3, 5)) }.position();
    assert_eq!(Direction::ALL.map(position), [(3.0, 4.75), (2.75, 5.0), (3.0, 5.25), (3.25, 5.0)]);
}

#[test]
fn one_long_journey_decides_at_every_middle_and_stops_at_the_wall() {
    let mut level = Level::corridor(5);
    let mut walker = Walker { gait: Gait::Walking, ..Walker::new(at(1, 1)) };
    let mut middles = Vec::new();
    let mut choose = |_: &mut Level, walker: &Walker| {
        middles.push(walker.square.x);
        Up
    };
    Shipped.travel(&mut walker, 3.0, &mut level, &mut choose);
    assert_eq!((walker.position(), walker.decisions), ((4.0, 1.0), 3));
    Shipped.travel(&mut walker, 99.5, &mut level, &mut choose);
    assert_eq!((walker.position(), walker.gait), ((6.0, 1.0), Gait::Stopped));
    assert_eq!(middles, [2, 3, 4, 5, 6]);
}

#[test]
fn a_frame_counts_for_no_less_than_nothing_and_no_more_than_the_cap() {
    for (seconds, squares) in [(f64::NAN, 0.0), (-1.0, 0.0), (0.025, 0.13), (f64::INFINITY, 0.26)] {
        let mut maze = Maze::new(Level::corridor(5));
        maze.steer(Right);
        maze.advance(seconds);
        assert!((maze.player().along - squares).abs() < 1e-12, "{seconds}: {:?}", maze.player());
    }
}

#[test]
fn the_ghost_takes_the_turning_that_leads_nearest() {
    // The player is walled in, so the ghost keeps circling.
    let level = "
        #########
        #.......#
        #.#.###.#
        #.#G###.#
        #.#.###.#
        #.......#
        #########
        #####P###
        #########";
    assert_eq!(ghost_route(maze(level), Up)[..6], [(3, 3), (3, 4), (3, 5), (4, 5), (5, 5), (6, 5)]);
}

#[test]
fn the_ghost_closes_the_longer_gap_first_in_every_direction() {
    for (player, first_step) in [
        (at(8, 6), at(5, 4)),
        (at(6, 8), at(4, 5)),
        (at(1, 0), at(4, 3)),
        (at(8, 1), at(5, 4)),
        (at(7, 0), at(4, 3)),
    ] {
        let mut rows = vec![vec!['.'; 9]; 9];
        (rows[4][4], rows[player.y][player.x]) = ('G', 'P');
        let mut maze = maze(&Vec::from_iter(rows.iter().map(String::from_iter)).join("\n"));
        maze.steer(Up);
        maze.advance(0.01);
        let ghost = maze.ghost().unwrap();
        assert_eq!(maze.level().next(ghost.square, ghost.heading), first_step, "to {player:?}");
    }
}

#[test]
fn the_ghost_turns_back_only_at_a_dead_end() {
    let across = "#######\n#P#.G.#\n#######";
    assert_eq!(ghost_route(maze(across), Up)[..6], [4, 5, 4, 3, 4, 5].map(|x| (x, 1)));
    let down = "###\n#P#\n###\n#.#\n#G#\n#.#\n###";
    assert_eq!(ghost_route(maze(down), Up)[..6], [4, 3, 4, 5, 4, 3].map(|y| (1, y)));
}

#[test]
fn the_ghost_catches_from_half_a_square_away_even_through_a_tunnel() {
    for level in [
        "######\n#.G.P#\n######",
        "###\n#P#\n#.#\n#G#\n#.#\n###",
        "#####\nP#.G.\n#####",
        "#.#\n#G#\n###\n#P#",
    ] {
        let mut maze = maze(level);
        // Facing a wall, the player stays where it is.
        maze.steer(if maze.level().width() == 3 { Left } else { Up });
        // Frames of a sixteenth of a square, which add up exactly.
        (0..24).for_each(|_| maze.advance(1.0 / 64.0));
        assert_eq!(maze.lives(), LIVES, "{level}");
        maze.advance(1.0 / 64.0);
        assert_eq!(maze.lives(), LIVES - 1, "{level}");
    }
}

#[test]
fn a_ghost_on_a_diagonal_is_not_touching() {
    let mut maze = maze("#####\n###P#\n#G.##\n#####");
    maze.steer(Down);
    wait(&mut maze, 3.0);
    assert_eq!(maze.lives(), LIVES);
}

#[test]
fn walkers_that_pass_in_neighbouring_tunnels_are_not_touching() {
    let level = Level::parse("P....\n....G").unwrap();
    let leaving = |square, heading| Walker { heading, along: 0.9, ..Walker::new(square) };
    assert!(!game::are_touching(&level, &leaving(at(0, 0), Left), &leaving(at(4, 1), Right)));
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), cases: 64, failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_level_that_parses_can_be_played(text in "([#._]{3}\n){0,2}[#.G]P[.#x]\n([#._]{3}\n){0,2}") {
        if let Ok(level) = Level::parse(&text) {
            let mut maze = Maze::new(level);
            for way in [Left, Up, Right, Down] {
                maze.steer(way);
                wait(&mut maze, 0.3);
                prop_assert!(!maze.level().is_wall(maze.player().square));
            }
        }
    }
}
