//! One layer of a map.

use std::ops::{Index, IndexMut};

use super::TilePos;

/// A named grid of values. `layer[tile]` panics outside it; [`get`](Self::get) does not.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TileLayer<T> {
    /// Whether a renderer draws it. Default: true.
    pub visible: bool,
    name: String,
    width: i32,
    height: i32,
    values: Vec<T>,
}

impl<T> TileLayer<T> {
    pub(super) fn new(name: &str, width: i32, height: i32, fill: T) -> Self
    where
        T: Clone,
    {
        let values = vec![fill; width as usize * height as usize];
        TileLayer { visible: true, name: name.to_owned(), width, height, values }
    }

    /// Its name, which no other layer of its map has.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The number of columns.
    pub fn width(&self) -> i32 {
        self.width
    }

    /// The number of rows.
    pub fn height(&self) -> i32 {
        self.height
    }

    /// A tile's value, or `None` outside the layer.
    pub fn get(&self, tile: TilePos) -> Option<&T> {
        self.offset(tile).map(|offset| &self.values[offset])
    }

    /// A tile's value to change, or `None` outside the layer.
    pub fn get_mut(&mut self, tile: TilePos) -> Option<&mut T> {
        self.offset(tile).map(|offset| &mut self.values[offset])
    }

    /// Every tile and its value, row by row.
    pub fn cells(&self) -> impl Iterator<Item = (TilePos, &T)> {
        let tiles = (0..self.height).flat_map(|y| (0..self.width).map(move |x| TilePos { x, y }));
        tiles.zip(&self.values)
    }

    fn offset(&self, TilePos { x, y }: TilePos) -> Option<usize> {
        let is_inside = (0..self.width).contains(&x) && (0..self.height).contains(&y);
        is_inside.then(|| y as usize * self.width as usize + x as usize)
    }
}

impl<T> Index<TilePos> for TileLayer<T> {
    type Output = T;

    #[track_caller]
    fn index(&self, tile: TilePos) -> &T {
        let Some(value) = self.get(tile) else { panic!("{tile:?} is outside the map") };
        value
    }
}

impl<T> IndexMut<TilePos> for TileLayer<T> {
    #[track_caller]
    fn index_mut(&mut self, tile: TilePos) -> &mut T {
        let Some(value) = self.get_mut(tile) else { panic!("{tile:?} is outside the map") };
        value
    }
}
