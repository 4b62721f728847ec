//! The harness's own negative controls: small games broken on purpose, each with a fixed version.
//!
//! Their tests show that the harness finds each bug, with a message that points at it, and passes
//! each fixed version.

pub mod frames;
pub mod sweeps;
