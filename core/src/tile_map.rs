//! Layers of tiles on one grid.
