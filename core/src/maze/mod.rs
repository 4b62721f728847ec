//! A maze chase: eat every pellet before the ghost has caught you three times.
//!
//! The player and the ghost turn and stop only in the middle of a square. One [`Rules::travel`]
//! moves them both, and decides at every middle that it passes.
//!
//! ```
//! use playproof_core::maze::{Direction, Level, Maze, Phase};
//!
//! let mut maze = Maze::new(Level::corridor(1));
//! maze.steer(Direction::Right);
//! for _ in 0..12 {
//!     maze.advance(1.0 / 60.0);
//! }
//! assert_eq!((maze.phase(), maze.score()), (Phase::Won, 10));
//! ```

#[cfg(feature = "controls")]
pub mod controls;
mod game;
mod level;
#[cfg(test)]
mod tests;
mod travel;

pub use game::{FRAME_SECONDS_MAX, GHOST_SPEED, LIVES, Maze, PLAYER_SPEED, Phase};
pub use level::{Direction, Level, LevelError, Square};
pub use travel::{Choose, Gait, Rules, Shipped, Walker};
