//! The four ways to step.

use serde::{Deserialize, Serialize};

use crate::tile_map::TilePos;

/// Where a step goes, as seen on the screen.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[expect(missing_docs, reason = "the names say it all")]
pub enum Direction {
    Left,
    Up,
    Right,
    Down,
}

impl Direction {
    /// All four.
    pub const ALL: [Direction; 4] = [Self::Left, Self::Up, Self::Right, Self::Down];

    /// The way back.
    pub fn opposite(self) -> Self {
        [Self::Right, Self::Down, Self::Left, Self::Up][self as usize]
    }

    /// The tile one step from `tile`.
    pub fn from(self, TilePos { x, y }: TilePos) -> TilePos {
        match self {
            Self::Left => TilePos { x: x - 1, y },
            Self::Up => TilePos { x, y: y - 1 },
            Self::Right => TilePos { x: x + 1, y },
            Self::Down => TilePos { x, y: y + 1 },
        }
    }

    /// The step that shortens the longer side of the way from one tile to another, sideways if the
    /// two are equal. `None` if there is no way to go.
    pub fn towards(from: TilePos, to: TilePos) -> Option<Self> {
        let ways = [
            (Self::Up, from.y.saturating_sub(to.y)),
            (Self::Down, to.y.saturating_sub(from.y)),
            (Self::Left, from.x.saturating_sub(to.x)),
            (Self::Right, to.x.saturating_sub(from.x)),
        ];
        let longest = ways.into_iter().max_by_key(|&(_, tiles)| tiles);
        longest.filter(|_| from != to).map(|(direction, _)| direction)
    }
}
