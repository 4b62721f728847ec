//! Supports the audit: caches verdicts between runs, and compares with an earlier revision to find
//! which survivors are new.

mod cache;
mod checkout;
mod counterpart;
mod inputs;
mod items;
mod revision;

pub use cache::VerdictCache;
pub use inputs::Inputs;
pub use revision::{Comparison, History};
