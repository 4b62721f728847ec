//! Bugs that depend on the frame rate.
