//! Frame-rate matrices.
