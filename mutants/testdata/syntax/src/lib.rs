//! Rust around which a switch does not simply fit.
#![deny(warnings)]
#![forbid(unsafe_code)]

pub mod constants;
pub mod expressions;
pub mod lines;
#[cfg(any())]
pub mod never_built;
pub mod tables;
pub mod types;
