//! Where one tile ends and the next begins.

/// The arithmetic at the edges of tiles, along one axis. Only negative controls change it.
pub trait Edges {
    /// The tile under the coordinate `world`.
    fn tile_under(&self, world: f64, tile_size: f64) -> i32 {
        // Flooring first keeps the tiniest negative number from dividing to zero. `max` turns a
        // NaN, which would be cast to tile 0, into a place outside the map.
        (world.floor() / tile_size).floor().max(f64::MIN) as i32
    }

    /// The last tile touched by something that ends at the coordinate `end`.
    fn tile_before(&self, end: f64, tile_size: f64) -> i32 {
        ((end.ceil() / tile_size).ceil() - 1.0).max(f64::MIN) as i32
    }
}

/// The right arithmetic.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Shipped;

impl Edges for Shipped {}
