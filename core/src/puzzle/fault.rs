//! What can be wrong with a drawn level.

use super::SIDE_MAX;
use crate::tile_map::TilePos;

/// Why a drawing is no level.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[expect(missing_docs, reason = "the messages say it all")]
pub enum Fault {
    #[error("the level has no player")]
    NoPlayer,
    #[error("the level has a second player")]
    SecondPlayer,
    #[error("the wall is open, so the player can walk out")]
    OpenWall,
    #[error("the level has no box")]
    NoBox,
    #[error("the level has more boxes ({boxes}) than goals ({goals})")]
    TooFewGoals { boxes: usize, goals: usize },
    #[error("the level has no exit (E)")]
    NoExit,
    #[error("the level is too large: the limit is {SIDE_MAX} by {SIDE_MAX} cells")]
    TooLarge,
    #[error("{0:?} is not in the legend")]
    UnknownCharacter(char),
}

/// A fault and its place.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{fault}")]
pub struct BadLevel {
    /// What is wrong.
    pub fault: Fault,
    /// The tile at which it shows, unless it concerns the whole level.
    pub tile: Option<TilePos>,
}

impl Fault {
    pub(super) fn at(self, tile: TilePos) -> BadLevel {
        BadLevel { fault: self, tile: Some(tile) }
    }
}

impl From<Fault> for BadLevel {
    fn from(fault: Fault) -> Self {
        BadLevel { fault, tile: None }
    }
}
