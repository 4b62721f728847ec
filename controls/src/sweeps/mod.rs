//! Bugs that sweeps find.
