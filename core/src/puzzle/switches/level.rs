//! What never changes in a level: walls, switches, doors and exits.

use serde::Serialize;

use crate::puzzle::room::Space;
use crate::puzzle::{BadLevel, Cell, Fault, Position, Room};
use crate::tile_map::{GROUND, TileMap};

/// What ties switches to doors.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Colour(char);

impl Colour {
    /// The colour of the switch or door drawn with `letter`. `E` is the exit, and `e` is nothing.
    pub fn of(letter: char) -> Option<Colour> {
        let letter = letter.to_ascii_lowercase();
        (letter.is_ascii_lowercase() && letter != 'e').then_some(Colour(letter))
    }

    /// Its letter's place in the alphabet, from 0: an index into a palette.
    pub fn index(self) -> usize {
        self.0 as usize - 'a' as usize
    }
}

/// A set of colours.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Colours(u32);

impl Colours {
    /// Whether `colour` is one of them.
    pub fn contains(self, colour: Colour) -> bool {
        self.0 >> colour.index() & 1 == 1
    }
}

/// What a tile of a level's map shows.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
pub enum Tile {
    /// Nothing: outside the level, or no object here.
    Void,
    /// Stops everything.
    Wall,
    /// Plain floor.
    Floor,
    /// Pressed while something stands on it.
    Switch(Colour),
    /// Open while a switch of its colour is pressed.
    Door(Colour),
    /// The player wins by stepping on it.
    Exit,
    /// A box, in the layer of objects.
    Box,
    /// The player, in the layer of objects.
    Player,
}

fn legend(letter: char) -> Option<(Space, Tile)> {
    Some(match letter {
        ' ' => (Space::Outside, Tile::Void),
        '#' => (Space::Wall, Tile::Wall),
        '.' => (Space::Floor, Tile::Floor),
        '$' => (Space::Box, Tile::Floor),
        '@' => (Space::Player, Tile::Floor),
        'E' => (Space::Floor, Tile::Exit),
        'a'..='z' => (Space::Floor, Tile::Switch(Colour::of(letter)?)),
        _ => (Space::Floor, Tile::Door(Colour::of(letter)?)),
    })
}

/// A level of the switch puzzle.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Level {
    title: String,
    map: TileMap<Tile>,
    room: Room,
    /// The ground under each cell.
    ground: Vec<Tile>,
    switches: Vec<(Cell, Colour)>,
    doors: Vec<(Cell, Colour)>,
}

impl Level {
    /// Reads a drawing: `#` wall, `.` floor, `@` player, `$` box, `E` exit, a lower-case letter a
    /// switch and its capital a door. Rows may be ragged, and a space lies outside the walls.
    pub fn from_rows(title: &str, rows: &[impl AsRef<str>]) -> Result<Level, BadLevel> {
        let (room, map) = Room::read(rows, legend, Tile::Void)?;
        if !map[GROUND].cells().any(|(_, tile)| *tile == Tile::Exit) {
            return Err(Fault::NoExit.into());
        }
        let ground: Vec<Tile> = room.tiles().iter().map(|&tile| map[GROUND][tile]).collect();
        let (mut switches, mut doors) = (Vec::new(), Vec::new());
        for (cell, tile) in (0..).zip(&ground) {
            match *tile {
                Tile::Switch(colour) => switches.push((cell, colour)),
                Tile::Door(colour) => doors.push((cell, colour)),
                _ => {}
            }
        }
        Ok(Level { title: title.to_owned(), map, room, ground, switches, doors })
    }

    /// Its name.
    pub fn title(&self) -> &str {
        &self.title
    }

    /// Its ground, without player or boxes.
    pub fn map(&self) -> &TileMap<Tile> {
        &self.map
    }

    /// The floor, the start and the pushing rule.
    #[inline(always)]
    pub fn room(&self) -> &Room {
        &self.room
    }

    /// The ground under a cell.
    #[inline(always)]
    pub fn ground(&self, cell: Cell) -> Tile {
        self.ground[cell as usize]
    }

    /// The colours of the switches on which the player or a box stands.
    pub fn pressed(&self, position: &impl Position) -> Colours {
        covered(&self.switches, position)
    }

    /// Whether every doorway in which something stands is open.
    #[inline(always)]
    pub fn doors_hold(&self, position: &impl Position) -> bool {
        let needed = covered(&self.doors, position).0;
        needed == 0 || needed & !self.pressed(position).0 == 0
    }

    /// Whether the player stands on an exit.
    #[inline(always)]
    pub fn is_won(&self, position: &impl Position) -> bool {
        matches!(self.ground(position.player()), Tile::Exit)
    }
}

/// The colours of those `cells` on which something stands.
#[inline(always)]
fn covered(cells: &[(Cell, Colour)], position: &impl Position) -> Colours {
    let mut colours = 0;
    for &(cell, colour) in cells {
        let is_covered = position.player() == cell || position.has_box(cell);
        colours |= u32::from(is_covered) << colour.index();
    }
    Colours(colours)
}
