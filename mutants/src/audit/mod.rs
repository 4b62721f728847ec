//! The audit: every mutant is judged, memory saves work, and an earlier revision says which of the
//! survivors are new.

mod counterpart;
mod git;
mod items;
mod memory;
mod mirror;
mod outsiders;
mod revision;
mod world;

pub use git::Changes;
pub use memory::{CACHE_FILE, Memory};
pub use revision::{Comparison, History};
pub use world::World;
