//! The harness's own negative controls: small games broken on purpose, each with a fixed twin.
//!
//! Their tests show that the harness finds each bug, with a message that points at it, and passes
//! each twin.

pub mod frames;
pub mod sweeps;
