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

mod check;
mod cloning;
mod control;
mod dice;
mod draw;
mod exit;
mod files;
mod game;
mod guard;
mod layout;
pub mod matrix;
mod mutation;
mod options;
mod replays;
mod rule;
mod runner;
mod scenario;
pub mod search;
mod shape;
mod story;
mod suite;
mod sweep;
mod watch;

pub use dice::Dice;
pub use game::Game;
pub use playproof_reports::check::{CheckResult, Outcome};
pub use playproof_reports::replay;
pub use playproof_reports::script::{Script, Start, Step};
pub use proptest;
pub use runner::Suites;
pub use scenario::Play;
pub use suite::Suite;
