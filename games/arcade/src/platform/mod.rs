//! What differs between a desktop and a browser: where options come from, and where files go.

#[cfg(not(target_arch = "wasm32"))]
mod desktop;
#[cfg(target_arch = "wasm32")]
mod web;

#[cfg(not(target_arch = "wasm32"))]
pub use desktop::{ask_for_replay, run, save_replay};
#[cfg(target_arch = "wasm32")]
pub use web::{ask_for_replay, run, save_replay};
