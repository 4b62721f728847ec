//! The floor of a level, and the rule for pushing boxes over it.

use super::{AnyPosition, BadLevel, Direction, Fault, Position};
use crate::tile_map::{GROUND, TileLayer, TileMap, TilePos};

/// The number of a tile in its [`Room`], counted row by row.
pub type Cell = u16;

/// The most rows of a level, and the most columns. Every tile then has a [`Cell`].
pub const SIDE_MAX: usize = 255;

/// The edge of a level's tiles in world units.
const TILE_SIZE: u32 = 32;

/// What a character of either game's legend means to the pushing rule.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Space {
    Outside,
    Wall,
    Floor,
    Box,
    Player,
}

/// The tiles that the player could walk on if no box or door were in the way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Room {
    tiles: Vec<TilePos>,
    neighbours: Vec<[Option<Cell>; 4]>,
    start: AnyPosition,
}

impl Room {
    /// Reads a drawing. Returns its room, and a map of what `legend` says lies on each tile.
    pub(super) fn read<T: Clone>(
        rows: &[impl AsRef<str>],
        legend: impl Fn(char) -> Option<(Space, T)>,
        outside: T,
    ) -> Result<(Room, TileMap<T>), BadLevel> {
        let mut player = None;
        for (y, row) in (0..).zip(rows) {
            for (x, letter) in (0..).zip(row.as_ref().chars()) {
                let tile = TilePos { x, y };
                if x.max(y) as usize >= SIDE_MAX {
                    return Err(Fault::TooLarge.at(tile));
                }
                let (space, _) = legend(letter).ok_or(Fault::UnknownCharacter(letter).at(tile))?;
                if space == Space::Player && player.replace(tile).is_some() {
                    return Err(Fault::SecondPlayer.at(tile));
                }
            }
        }
        let space = |letter| legend(letter).map(|(space, _)| space);
        let spaces = TileMap::from_ascii(rows, space, TILE_SIZE, Space::Outside);
        let room = Room::around(player.ok_or(Fault::NoPlayer)?, &spaces[GROUND])?;
        let ground = |letter| legend(letter).map(|(_, ground)| ground);
        Ok((room, TileMap::from_ascii(rows, ground, TILE_SIZE, outside)))
    }

    fn around(player: TilePos, spaces: &TileLayer<Space>) -> Result<Room, BadLevel> {
        let mut unvisited = spaces.clone();
        unvisited[player] = Space::Wall;
        let mut tiles = vec![player];
        let mut visited = 0;
        while let Some(&tile) = tiles.get(visited) {
            for next in Direction::ALL.map(|direction| direction.from(tile)) {
                match unvisited.get_mut(next) {
                    None | Some(Space::Outside) => return Err(Fault::OpenWall.at(tile)),
                    Some(Space::Wall) => {}
                    Some(space) => {
                        *space = Space::Wall;
                        tiles.push(next);
                    }
                }
            }
            visited += 1;
        }
        tiles.sort_unstable_by_key(|tile| (tile.y, tile.x));
        let around = |&tile: &TilePos| Direction::ALL.map(|way| cell_among(&tiles, way.from(tile)));
        let neighbours = tiles.iter().map(around).collect();
        let boxes = (0..).zip(&tiles).filter(|&(_, &tile)| spaces[tile] == Space::Box);
        let player = cell_among(&tiles, player).expect("the room grew from the player's tile");
        let start = AnyPosition::new(player, boxes.map(|(cell, _)| cell));
        Ok(Room { tiles, neighbours, start })
    }

    /// The tile of each cell.
    pub fn tiles(&self) -> &[TilePos] {
        &self.tiles
    }

    /// The cell of a tile, if it is in the room.
    pub fn cell_at(&self, tile: TilePos) -> Option<Cell> {
        cell_among(&self.tiles, tile)
    }

    /// The cell one step away, or `None` at a wall.
    #[inline(always)]
    pub fn neighbour(&self, cell: Cell, direction: Direction) -> Option<Cell> {
        self.neighbours[cell as usize][direction as usize]
    }

    /// The position in which the level begins, or `None` if a `P` cannot hold this room's.
    pub fn start_as<P: Position>(&self) -> Option<P> {
        P::fits(self.tiles.len(), self.start.boxes().count()).then(|| self.start.convert())
    }

    /// The position in which the level begins.
    pub fn start(&self) -> &AnyPosition {
        &self.start
    }

    /// The position after one step, which pushes a box that is in the way. `None` if a wall stops
    /// the player, or a wall or a second box stops the box.
    #[inline(always)]
    pub fn push<P: Position>(&self, position: &P, direction: Direction) -> Option<P> {
        let target = self.neighbour(position.player(), direction)?;
        let mut next = position.with_player(target);
        if position.has_box(target) {
            let beyond = self.neighbour(target, direction)?;
            if position.has_box(beyond) {
                return None;
            }
            next.move_box(target, beyond);
        }
        Some(next)
    }
}

fn cell_among(tiles: &[TilePos], wanted: TilePos) -> Option<Cell> {
    let found = tiles.binary_search_by_key(&(wanted.y, wanted.x), |tile| (tile.y, tile.x));
    found.ok().map(|cell| cell as Cell)
}
