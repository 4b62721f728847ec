//! Stackup.
