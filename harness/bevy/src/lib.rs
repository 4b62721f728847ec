//! Runs a headless Bevy app under Playproof's sweeps, matrices and determinism checks.
//!
//! Give [`Headless`] an `App` that has your rules and no window, and a system that returns what
//! the checks look at. This is a whole test target, declared with `harness = false`:
//!
//! ```
//! use bevy_app::prelude::*;
//! use bevy_ecs::prelude::*;
//! use bevy_input::prelude::*;
//! use playproof::Suite;
//! use playproof_bevy::{Headless, Input};
//!
//! #[derive(Resource)]
//! struct Arrows(i32);
//!
//! fn shoot(keys: Res<ButtonInput<KeyCode>>, mut arrows: ResMut<Arrows>) {
//!     if keys.just_pressed(KeyCode::Space) && arrows.0 > 0 {
//!         arrows.0 -= 1;
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     Suite::new("archer", |start| {
//!         let mut app = App::new();
//!         app.insert_resource(Arrows(3)).add_systems(Update, shoot);
//!         Headless::new(app, start).view(|arrows: Res<Arrows>| arrows.0)
//!     })
//!     .inputs([Input::Tap(KeyCode::Space)])
//!     .runs(20)
//!     .always("never_owes_arrows", |arrows| *arrows >= 0)
//!     .sometimes("runs_out", |arrows| *arrows == 0)
//!     .run()
//! }
//! ```

mod clock;
mod errors;
mod headless;
mod input;
mod schedules;

pub use clock::FRAME_CAP_SECONDS;
pub use headless::{Headless, Running};
pub use input::Input;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/bevy.md")]
struct Manual;
