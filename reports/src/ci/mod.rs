//! A report in the formats that CI systems and other viewers read.

mod elements;
mod github;
mod junit;
mod sarif;

pub use github::without_commands;

use crate::problem::Problem;

impl Problem<'_> {
    /// The title, and the detail below it.
    fn message(&self) -> String {
        format!("{}\n{}", self.title, self.detail).trim_end().to_owned()
    }
}
