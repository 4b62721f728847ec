//! Property sweeps, frame-rate matrices and level proofs for game logic, under `cargo test`.
//!
//! Describe the game once with [`Game`], then say what must hold with [`Suite`]. This is a whole
//! test target, declared in `Cargo.toml` with `harness = false`:
//!
//! ```
//! use playproof::{Game, Suite};
//!
//! struct Hero {
//!     health: i32,
//! }
//!
//! impl Game for Hero {
//!     type Input = i32;
//!     type View = i32;
//!     fn input(&mut self, change: &i32) {
//!         self.health = (self.health + change).clamp(0, 100);
//!     }
//!     fn tick(&mut self, _seconds: f64) {}
//!     fn view(&mut self) -> i32 {
//!         self.health
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     Suite::new("hero", |_start| Hero { health: 100 })
//!         .inputs([-30, 25])
//!         .always("health_in_range", |health| (0..=100).contains(health))
//!         .sometimes("dies", |health| *health == 0)
//!         .run()
//! }
//! ```

// `tests/layers.rs` lists these in the order in which they may import each other.
mod checks;
mod dice;
mod game;
mod options;
mod play;
mod runner;
pub mod search;
mod shape;
mod shrink;
mod solver;
mod suite;
mod sweep;
mod tell;

pub use checks::matrix;
pub use checks::scenario::Play;
pub use dice::Dice;
pub use game::{Game, Input, Script, Start, Step, View};
pub use playproof_reports::check::{CheckResult, Outcome};
pub use playproof_reports::replay;
pub use proptest;
pub use runner::Suites;
pub use suite::Suite;
