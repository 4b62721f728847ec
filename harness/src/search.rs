//! Exhaustive search: shortest solutions, unsolvable levels and soft-locks.
//!
//! A [`Level`] makes a test of it, for any turn-based [`Game`](crate::Game):
//!
//! ```
//! use playproof::search::Level;
//! use playproof::{Game, Suite};
//!
//! struct Frog(i32);
//!
//! impl Game for Frog {
//!     type Input = i32;
//!     type View = i32;
//!     fn input(&mut self, hop: &i32) {
//!         self.0 = (self.0 + hop).clamp(0, 9);
//!     }
//!     fn tick(&mut self, _seconds: f64) {}
//!     fn view(&mut self) -> i32 {
//!         self.0
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     let pond = Level::new([3, -2], |&stone| stone, |&stone| stone == 5);
//!     Suite::new("frog", |_start| Frog(0)).level("pond", pond.par(5).never_stuck()).run()
//! }
//! ```
//!
//! Outside a suite, [`Search`] answers the same questions about anything that implements [`Rules`].
//!
//! ```
//! use playproof::search::{Answer, Rules, Search};
//!
//! /// Reach 10 by adding 3 or doubling, without passing 12.
//! struct Ten;
//!
//! impl Rules for Ten {
//!     type State = u8;
//!     type Input = &'static str;
//!     fn moves(&self, &number: &u8, mut play: impl FnMut(&'static str, u8)) {
//!         for (input, next) in [("add", number + 3), ("double", number * 2)] {
//!             if next <= 12 {
//!                 play(input, next);
//!             }
//!         }
//!     }
//!     fn is_won(&self, &number: &u8) -> bool {
//!         number == 10
//!     }
//! }
//!
//! let Answer::Solved { shortest, .. } = Search::new(&Ten, 2).solve() else { panic!() };
//! assert_eq!(shortest, ["add", "double"]);
//!
//! let graph = Search::new(&Ten, 2).explore()?;
//! assert_eq!(graph.way_to_dead_state(), Some(vec!["add", "add"]));
//! # Ok::<(), playproof::search::GaveUp>(())
//! ```

pub use playproof_reports::level::{LevelProof, LevelVerdict};

pub use crate::checks::level::Level;
pub use crate::solver::{
    Answer, GaveUp, Graph, Limit, Progress, Replay, Replayed, Rules, Search, State, Visited,
};
