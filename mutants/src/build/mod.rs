//! Builds and runs copies of the workspace.
//!
//! - The *scratch* folder holds a project's copies and their builds.
//! - A *shim* is this program called by cargo in place of rustc, rustdoc or a test runner.
//! - The *runtime* is the crate that woven code calls, to learn which mutant is on.
//! - A *step* is a function call or a loop iteration in woven code. A test that takes far more
//!   steps than it did unmutated is suspected of hanging.

pub mod cargo;
pub mod process;
#[allow(dead_code, reason = "woven code calls it, as a crate of its own")]
pub mod runtime;
pub mod scratch;
pub mod shim;
pub mod switch;
