//! Tile edges that are wrong on purpose.

use super::Edges;

/// Rounds to the nearest edge, so that 31.9 lies in the second tile of 32.
#[derive(Clone, Copy, Debug)]
pub struct Rounds;

impl Edges for Rounds {
    fn tile_under(&self, world: f64, tile_size: f64) -> i32 {
        (world / tile_size).round() as i32
    }
}

/// Rounds towards zero, so that the tile left of the map is taken for the first.
#[derive(Clone, Copy, Debug)]
pub struct Truncates;

impl Edges for Truncates {
    fn tile_under(&self, world: f64, tile_size: f64) -> i32 {
        (world / tile_size) as i32
    }
}

/// Lets a rectangle that ends on an edge touch the next tile.
#[derive(Clone, Copy, Debug)]
pub struct Overreaches;

impl Edges for Overreaches {
    fn tile_before(&self, end: f64, tile_size: f64) -> i32 {
        self.tile_under(end, tile_size)
    }
}
