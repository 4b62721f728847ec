//! A maze chase on a grid.
