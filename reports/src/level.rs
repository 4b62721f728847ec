//! What an exhaustive search proved about a level.

use serde::{Deserialize, Serialize};

/// The facts that a search established about one level.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LevelProof {}
