//! The levels of the [dungeon](super::dungeon).

use playproof::Dice;
use serde::{Deserialize, Serialize};

/// The key is at one end, and the door at the other, with a long corridor behind it.
const KEY_AND_DOOR: &str = "\
#################################
#@....#.........#.......#.......#
#.....#.........#.......#...k...#
#.....#...###...#...#...#.......#
#.........###.......#...........#
#.....#.........#...#...#.......#
#.....#.........#.......#.......#
##D##############################
##.............................##
##############################.##
##^............................##
#################################";

/// The width and height of a winding maze.
const MAZE_SIDE: usize = 24;

/// A step to the next tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[allow(missing_docs)]
pub enum Move {
    Up,
    Right,
    Down,
    Left,
}

impl Move {
    /// All four, in order around the compass.
    pub const ALL: [Move; 4] = [Move::Up, Move::Right, Move::Down, Move::Left];

    fn from(self, (x, y): Place) -> Place {
        match self {
            Move::Up => (x, y.wrapping_sub(1)),
            Move::Right => (x + 1, y),
            Move::Down => (x, y + 1),
            Move::Left => (x.wrapping_sub(1), y),
        }
    }
}

/// What lies on a tile.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Tile {
    /// Nothing.
    Floor,
    /// Opens the door.
    Key,
    /// Blocks a hero who has no key.
    Door,
    /// Sends the hero back to the entrance.
    Pit,
    /// Where the bug is.
    Spikes,
}

/// A column and a row.
pub type Place = (usize, usize);

/// Tiles, with walls between some of them.
#[derive(Clone, Debug)]
pub struct Level {
    entrance: Place,
    /// By row and column: what lies there, and for each move whether it is open.
    rows: Vec<Vec<(Tile, [bool; 4])>>,
}

impl Level {
    /// Four rooms, a key, a door and a corridor. The spikes are 134 steps away.
    pub fn key_and_door() -> Self {
        let letters: Vec<_> = KEY_AND_DOOR.lines().map(str::as_bytes).collect();
        let cell = |x: usize, y: usize| {
            let is_open = |(x, y): Place| letters[y][x] != b'#';
            let tile = match letters[y][x] {
                b'k' => Tile::Key,
                b'D' => Tile::Door,
                b'^' => Tile::Spikes,
                _ => Tile::Floor,
            };
            (tile, Move::ALL.map(|step| is_open((x, y)) && is_open(step.from((x, y)))))
        };
        let row = |y: usize| (0..letters[y].len()).map(|x| cell(x, y)).collect();
        Level { entrance: (1, 1), rows: (0..letters.len()).map(row).collect() }
    }

    /// A room without walls, whose spikes are `side` steps right and `side` steps down.
    pub fn open_room(side: usize) -> Self {
        let cell = |x, y| {
            let is_inside = |(x, y): Place| x <= side && y <= side;
            let tile = if (x, y) == (side, side) { Tile::Spikes } else { Tile::Floor };
            (tile, Move::ALL.map(|step| is_inside(step.from((x, y)))))
        };
        let rows = (0..=side).map(|y| (0..=side).map(|x| cell(x, y)).collect());
        Level { entrance: (0, 0), rows: rows.collect() }
    }

    /// A maze whose every path from the entrance turns at every tile, so that holding a key only
    /// walks into a wall. The spikes are `depth` steps away, which may be up to about 150.
    pub fn winding_maze(seed: u64, depth: usize) -> Self {
        let mut dice = Dice::new(seed);
        loop {
            let rows = vec![vec![(Tile::Floor, [false; 4]); MAZE_SIDE]; MAZE_SIDE];
            let mut level = Level { entrance: (0, 0), rows };
            if let Some((x, y)) = level.dig(&mut dice, depth) {
                level.rows[y][x].0 = Tile::Spikes;
                return level;
            }
        }
    }

    /// The same level with a pit in every dead end, so that no wandering gets far.
    #[must_use]
    pub fn with_pits(mut self) -> Self {
        for (tile, exits) in self.rows.iter_mut().flatten() {
            if *tile == Tile::Floor && exits.iter().filter(|&&is_open| is_open).count() == 1 {
                *tile = Tile::Pit;
            }
        }
        self
    }

    /// Digs depth first, and returns the first tile dug at `depth`.
    fn dig(&mut self, dice: &mut Dice, depth: usize) -> Option<Place> {
        let (mut path, mut found) = (vec![(self.entrance, None)], None);
        while let Some(&((x, y), came_by)) = path.last() {
            let mut turns = Move::ALL.to_vec();
            turns.retain(|&step| {
                let (x, y) = step.from((x, y));
                let cell = self.rows.get(y).and_then(|row| row.get(x));
                Some(step) != came_by && cell.is_some_and(|(_, exits)| !exits.contains(&true))
            });
            let Some(&step) = dice.pick(&turns) else {
                path.pop();
                continue;
            };
            let to = step.from((x, y));
            self.rows[y][x].1[step as usize] = true;
            self.rows[to.1][to.0].1[(step as usize + 2) % 4] = true;
            found = found.or((path.len() == depth).then_some(to));
            path.push((to, Some(step)));
        }
        found
    }

    /// Where the hero starts.
    pub fn entrance(&self) -> Place {
        self.entrance
    }

    /// What lies on a tile.
    pub fn tile(&self, (x, y): Place) -> Tile {
        self.rows[y][x].0
    }

    /// Where a move leads, unless a wall is in the way.
    pub fn beyond(&self, (x, y): Place, step: Move) -> Option<Place> {
        self.rows[y][x].1[step as usize].then(|| step.from((x, y)))
    }
}
