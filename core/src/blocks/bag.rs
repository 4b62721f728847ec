//! The order in which the shapes come.

use super::Shape;

/// Deals all seven shapes in a seeded order, then starts again, so none is ever long in coming.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Bag {
    random: fastrand::Rng,
    left: Vec<Shape>,
}

impl Bag {
    pub fn new(seed: u64) -> Self {
        Bag { random: fastrand::Rng::with_seed(seed), left: Vec::new() }
    }

    pub fn draw(&mut self) -> Shape {
        if self.left.is_empty() {
            self.left.extend_from_slice(Shape::ALL);
        }
        // A random `usize` would differ between a desktop and the browser's 32 bits.
        let place = self.random.u32(..self.left.len() as u32);
        self.left.swap_remove(place as usize)
    }
}
