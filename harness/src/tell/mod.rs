//! Shows a script to people: as text, as pictures, and as a replay file.

pub(crate) mod files;
pub(crate) mod film;
pub(crate) mod replays;
pub(crate) mod story;
mod target_folder;
