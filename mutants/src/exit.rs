//! How the program ends.

use playproof_reports::report::Report;

/// The exit codes, which follow cargo-mutants'.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Exit {
    Clean = 0,
    /// Bad usage or configuration, a stale named mutant, or no mutants or tests at all.
    Usage = 1,
    /// A survivor that is not accepted, or a named mutant with another verdict than it declares.
    Survivors = 2,
    /// A test fails with no mutant on.
    BaselineFailed = 4,
    DiffMismatch = 5,
    DiffUnreadable = 6,
    /// Our own fault, or the machine's.
    Internal = 70,
}

/// An error that the user can put right. Any other error ends in [`Exit::Internal`].
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct UserError {
    pub exit: Exit,
    pub message: String,
}

impl Exit {
    /// For a run that went through.
    pub fn after(report: &Report) -> Exit {
        if report.is_clean() { Exit::Clean } else { Exit::Survivors }
    }

    pub fn because(self, message: impl std::fmt::Display) -> anyhow::Error {
        UserError { exit: self, message: format!("{message:#}") }.into()
    }

    pub fn of(error: &anyhow::Error) -> Exit {
        error.downcast_ref::<UserError>().map_or(Exit::Internal, |refusal| refusal.exit)
    }
}

/// A mistake in the command line or in a file of the user's.
pub fn usage(message: impl std::fmt::Display) -> anyhow::Error {
    Exit::Usage.because(message)
}
