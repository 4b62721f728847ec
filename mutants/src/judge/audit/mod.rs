//! The audit: every mutant is judged, verdicts saves work, and an earlier revision says which of the
//! survivors are new.

mod cache;
mod checkout;
mod counterpart;
mod external;
mod inputs;
mod items;
mod revision;

pub use cache::VerdictCache;
pub use inputs::Inputs;
pub use revision::{Comparison, History};
