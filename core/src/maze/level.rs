//! The grid: walls, pellets, tunnels and where everyone starts.

use serde::{Deserialize, Serialize};

/// A way to face.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Direction {
    /// Towards row 0.
    Up,
    /// Towards column 0.
    Left,
    /// Away from row 0.
    Down,
    /// Away from column 0.
    Right,
}

impl Direction {
    /// All four, in the order that the ghost prefers when ways are equally good.
    pub const ALL: [Direction; 4] =
        [Direction::Up, Direction::Left, Direction::Down, Direction::Right];

    /// The way back.
    pub fn opposite(self) -> Self {
        match self {
            Direction::Up => Direction::Down,
            Direction::Left => Direction::Right,
            Direction::Down => Direction::Up,
            Direction::Right => Direction::Left,
        }
    }
}

/// A place on the grid, counted from the top left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Square {
    /// The column.
    pub x: usize,
    /// The row.
    pub y: usize,
}

/// Why a text is not a level. Rows and columns are counted from 1.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[allow(missing_docs, reason = "each message explains its fields")]
pub enum LevelError {
    #[error("row {row} is {width} squares wide, but the first row is {expected}")]
    Ragged { row: usize, width: usize, expected: usize },
    #[error("row {row}, column {column}: {symbol:?} is none of `#`, `.`, `_`, `P` and `G`")]
    UnknownSymbol { row: usize, column: usize, symbol: char },
    #[error("row {row}, column {column}: a second {symbol}")]
    Repeated { row: usize, column: usize, symbol: char },
    #[error("there is no `P` for the player")]
    NoPlayer,
    #[error("there is no pellet to eat")]
    NoPellet,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Tile {
    Wall,
    Floor,
    Pellet,
}

/// A maze and the pellets still in it. An opening in one edge is a tunnel to the other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level {
    width: usize,
    height: usize,
    tiles: Vec<Tile>,
    pellets: usize,
    pub(super) player_start: Square,
    pub(super) ghost_start: Option<Square>,
}

/// The player starts in the tunnel's row. Both turnings, and the last square before the block in
/// the middle, are an odd number of squares away: the ones that a zone misses at 24 fps.
const CLASSIC: &str = "
    ###################
    #........#........#
    #.##.###.#.###.##.#
    #........G........#
    #.##.#.#####.#.##.#
    #....#.......#....#
    ####.#.#####.#.####
    _P.....#####......_
    ####.#.#####.#.####
    #....#.......#....#
    #.##.#.#####.#.##.#
    #.................#
    #.##.###.#.###.##.#
    #........#........#
    ###################";

impl Level {
    /// The level that the game is played on: 19 squares by 15, with a ghost and a tunnel.
    pub fn classic() -> Self {
        Level::parse(CLASSIC).expect("the classic level is valid")
    }

    /// The level that a replay's `level` means: 0 is the classic one, then come a corridor of 40
    /// squares, a side passage, a tunnel, and a dead end with a ghost. `None` past those.
    pub fn numbered(level: usize) -> Option<Self> {
        let text = match level {
            0 => return Some(Level::classic()),
            1 => return Some(Level::corridor(40)),
            2 => "########\n#P.....#\n###.####\n#...####\n########",
            3 => "########\n..P#.#..\n########",
            4 => "########\n#.G...P#\n########",
            _ => return None,
        };
        Some(Level::parse(text).expect("the numbered levels are valid"))
    }

    /// A straight corridor to the right with a pellet on each of its `squares`, and no ghost.
    ///
    /// # Panics
    /// If `squares` is 0.
    pub fn corridor(squares: usize) -> Self {
        let (wall, floor) = ("#".repeat(squares), ".".repeat(squares));
        Level::parse(&format!("##{wall}#\n#P{floor}#\n##{wall}#")).expect("a corridor has a length")
    }

    /// Reads a level: `#` is a wall, `.` a pellet, `_` bare floor, `P` the player and `G` the ghost,
    /// who is optional. Blank lines and indentation are ignored.
    pub fn parse(text: &str) -> Result<Self, LevelError> {
        let rows = Vec::from_iter(text.lines().map(str::trim).filter(|row| !row.is_empty()));
        let expected = rows.first().unwrap_or(&"").chars().count();
        let (mut tiles, mut player, mut ghost) = (Vec::new(), None, None);
        for (y, symbols) in rows.iter().enumerate() {
            let (row, width) = (y + 1, symbols.chars().count());
            if width != expected {
                return Err(LevelError::Ragged { row, width, expected });
            }
            for (x, symbol) in symbols.chars().enumerate() {
                let column = x + 1;
                tiles.push(match symbol {
                    '#' => Tile::Wall,
                    '.' => Tile::Pellet,
                    '_' => Tile::Floor,
                    'P' if player.replace(Square { x, y }).is_none() => Tile::Floor,
                    'G' if ghost.replace(Square { x, y }).is_none() => Tile::Floor,
                    'P' | 'G' => return Err(LevelError::Repeated { row, column, symbol }),
                    _ => return Err(LevelError::UnknownSymbol { row, column, symbol }),
                });
            }
        }
        let player_start = player.ok_or(LevelError::NoPlayer)?;
        let (width, height) = (expected, rows.len());
        match tiles.iter().filter(|tile| **tile == Tile::Pellet).count() {
            0 => Err(LevelError::NoPellet),
            pellets => {
                Ok(Level { width, height, tiles, pellets, player_start, ghost_start: ghost })
            }
        }
    }

    /// The number of columns.
    pub fn width(&self) -> usize {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> usize {
        self.height
    }

    /// How many pellets are left.
    pub fn pellets(&self) -> usize {
        self.pellets
    }

    /// Whether a square of the level is a wall.
    pub fn is_wall(&self, square: Square) -> bool {
        matches!(self.tiles[self.index(square)], Tile::Wall)
    }

    /// Whether a square of the level still has its pellet.
    pub fn has_pellet(&self, square: Square) -> bool {
        matches!(self.tiles[self.index(square)], Tile::Pellet)
    }

    /// The square one step away, through the tunnel at an edge.
    pub fn next(&self, Square { x, y }: Square, direction: Direction) -> Square {
        match direction {
            Direction::Up => Square { x, y: (y + self.height - 1) % self.height },
            Direction::Left => Square { x: (x + self.width - 1) % self.width, y },
            Direction::Down => Square { x, y: (y + 1) % self.height },
            Direction::Right => Square { x: (x + 1) % self.width, y },
        }
    }

    /// Whether one can walk that way from a square.
    pub fn is_open(&self, square: Square, direction: Direction) -> bool {
        !self.is_wall(self.next(square, direction))
    }

    /// Takes the pellet from a square, and says whether there was one.
    pub(super) fn eat(&mut self, square: Square) -> bool {
        let (index, has_pellet) = (self.index(square), self.has_pellet(square));
        if has_pellet {
            self.tiles[index] = Tile::Floor;
            self.pellets -= 1;
        }
        has_pellet
    }

    fn index(&self, square: Square) -> usize {
        square.y * self.width + square.x
    }
}
