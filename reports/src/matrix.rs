//! The cells of a frame-rate matrix.

use serde::{Deserialize, Serialize};

/// One script's results under many frame schedules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {}
