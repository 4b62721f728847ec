//! Builds and runs copies of the workspace: cargo, the shims around it, and child processes.

pub mod cargo;
pub mod process;
#[allow(dead_code, reason = "woven code calls it, as a crate of its own")]
pub mod runtime;
pub mod scratch;
pub mod shim;
pub mod switch;
