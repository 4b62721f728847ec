//! A script as the game draws it, step by step.

use serde::{Deserialize, Serialize};

/// The pictures of one script.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Film {
    /// How many steps were played before the first picture. Only a long script has any.
    pub steps_skipped: usize,
    /// The game before the first step shown, and after each.
    pub frames: Vec<Frame>,
}

/// The game at one moment.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Frame {
    /// The step that led here, in words.
    pub step: String,
    /// Lines of text, for a font of fixed width.
    pub picture: String,
}
