//! A one-way hatch that can be taken without the key. Every state is legal, so no rule breaks, but
//! from one the game cannot be won.

use playproof::Game;
use serde::{Deserialize, Serialize};

use super::Version;

/// A place to be, and an order to go there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Room {
    /// Where the game starts. It has the hatch.
    Hall,
    /// Off the hall. It has the key.
    Store,
    /// Below the hatch, with no way up.
    Cellar,
    /// Behind the cellar's locked door. The game is won here.
    Garden,
}

/// What the checks see.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize)]
pub struct Player {
    /// Where the player is.
    pub room: Room,
    /// Whether the cellar's door will open.
    pub has_key: bool,
}

/// Four rooms and a key.
pub struct Manor {
    version: Version,
    player: Player,
}

impl Manor {
    /// A player in the hall.
    pub fn new(version: Version) -> Self {
        Manor { version, player: Player { room: Room::Hall, has_key: false } }
    }
}

impl Game for Manor {
    type Input = Room;
    type View = Player;

    fn input(&mut self, &to: &Room) {
        let Player { room, has_key } = self.player;
        let is_open = match (room, to) {
            (Room::Hall, Room::Store) | (Room::Store, Room::Hall) => true,
            (Room::Hall, Room::Cellar) => has_key || self.version == Version::Broken,
            (Room::Cellar, Room::Garden) => has_key,
            _ => false,
        };
        if is_open {
            self.player = Player { room: to, has_key: has_key || to == Room::Store };
        }
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Player {
        self.player
    }
}
