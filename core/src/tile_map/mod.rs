//! A grid of tiles in named layers, with the arithmetic between tiles and world coordinates.
//!
//! ```
//! use playproof_core::tile_map::{GROUND, Rect, TileMap, TilePos};
//!
//! let map = TileMap::from_ascii(["###", "#."], |letter| Some(letter == '#'), 32, false);
//! assert_eq!(map.world_to_tile(31.9, 32.0), TilePos { x: 0, y: 1 });
//! assert_eq!(map.tile_at(GROUND, 40.0, 40.0), Some(&false));
//!
//! let hero = Rect { left: 32.0, top: 32.0, width: 32.0, height: 32.0 };
//! assert!(map.tiles_in(GROUND, hero).all(|(_, is_wall)| !is_wall));
//! ```

#[cfg(feature = "controls")]
pub mod controls;
mod edges;
mod layer;

use std::ops::{Index, IndexMut};

pub use edges::{Edges, Shipped};
pub use layer::TileLayer;
use serde::{Deserialize, Serialize};

/// The name of the layer that every map starts with.
pub const GROUND: &str = "ground";

/// A tile's column and row. It may lie outside the map.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TilePos {
    /// The column, from 0 at the left.
    pub x: i32,
    /// The row, from 0 at the top.
    pub y: i32,
}

/// A rectangle in world coordinates. Its left and top edges belong to it; the others do not.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Rect {
    /// Its least x.
    pub left: f64,
    /// Its least y.
    pub top: f64,
    /// Its extent along x.
    pub width: f64,
    /// Its extent along y.
    pub height: f64,
}

/// The map already has a layer of this name.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the map already has a layer named {0}")]
pub struct DuplicateLayer(pub String);

/// Layers of one size. What a tile's value means is the game's business.
///
/// `map["name"]` gives a layer. It panics if there is none of that name, as do the methods that
/// take a layer's name, except [`layer`](Self::layer) and [`layer_mut`](Self::layer_mut).
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct TileMap<T, E = Shipped> {
    layers: Vec<TileLayer<T>>,
    tile_size: u32,
    edges: E,
}

impl<T: Clone> TileMap<T> {
    /// A map of `width` by `height` tiles, each `tile_size` world units wide, whose one layer,
    /// [`GROUND`], is filled with `fill`.
    ///
    /// # Panics
    /// If `tile_size` is 0 or a side is negative.
    #[track_caller]
    pub fn new(width: i32, height: i32, tile_size: u32, fill: T) -> Self {
        assert!(tile_size > 0, "a tile cannot have the size 0");
        assert!(width >= 0 && height >= 0, "a map cannot be {width} by {height} tiles");
        let layers = vec![TileLayer::new(GROUND, width, height, fill)];
        TileMap { layers, tile_size, edges: Shipped }
    }

    /// A map whose ground is drawn as text, a character a tile, as wide as the longest row.
    /// `fallback` fills up short rows, and stands for characters that `legend` does not know.
    ///
    /// # Panics
    /// If `tile_size` is 0.
    #[track_caller]
    pub fn from_ascii(
        rows: impl IntoIterator<Item: AsRef<str>>,
        mut legend: impl FnMut(char) -> Option<T>,
        tile_size: u32,
        fallback: T,
    ) -> Self {
        let rows = Vec::from_iter(rows);
        let width = rows.iter().map(|row| row.as_ref().chars().count()).max().unwrap_or(0);
        let mut map = TileMap::new(width as i32, rows.len() as i32, tile_size, fallback);
        for (y, row) in (0..).zip(&rows) {
            for (x, letter) in (0..).zip(row.as_ref().chars()) {
                if let Some(value) = legend(letter) {
                    map.layers[0][TilePos { x, y }] = value;
                }
            }
        }
        map
    }

    /// The same map with other arithmetic at the edges of tiles.
    pub fn with_rules<E: Edges>(self, edges: E) -> TileMap<T, E> {
        TileMap { layers: self.layers, tile_size: self.tile_size, edges }
    }
}

impl<T, E: Edges> TileMap<T, E> {
    /// The number of columns.
    pub fn width(&self) -> i32 {
        self.layers[0].width()
    }

    /// The number of rows.
    pub fn height(&self) -> i32 {
        self.layers[0].height()
    }

    /// The edge of a tile, in world units.
    pub fn tile_size(&self) -> u32 {
        self.tile_size
    }

    /// Puts a visible layer, filled with `fill`, on top of the others.
    pub fn add_layer(&mut self, name: &str, fill: T) -> Result<&mut TileLayer<T>, DuplicateLayer>
    where
        T: Clone,
    {
        if self.layer(name).is_some() {
            return Err(DuplicateLayer(name.to_owned()));
        }
        self.layers.push(TileLayer::new(name, self.width(), self.height(), fill));
        Ok(&mut self[name])
    }

    /// The layer of this name.
    pub fn layer(&self, name: &str) -> Option<&TileLayer<T>> {
        self.layers.iter().find(|layer| layer.name() == name)
    }

    /// The layer of this name, to change.
    pub fn layer_mut(&mut self, name: &str) -> Option<&mut TileLayer<T>> {
        self.layers.iter_mut().find(|layer| layer.name() == name)
    }

    /// All layers, from bottom to top.
    pub fn layers(&self) -> &[TileLayer<T>] {
        &self.layers
    }

    /// The layers that a renderer draws, from bottom to top.
    pub fn visible_layers(&self) -> impl Iterator<Item = &TileLayer<T>> {
        self.layers.iter().filter(|layer| layer.visible)
    }

    /// Whether the map has this tile.
    pub fn is_inside(&self, tile: TilePos) -> bool {
        self.layers[0].get(tile).is_some()
    }

    /// The tile under a point. A point on an edge belongs to the tile that begins there, and one
    /// that is not a number lies outside every map.
    pub fn world_to_tile(&self, x: f64, y: f64) -> TilePos {
        let size = self.tile_size.into();
        TilePos { x: self.edges.tile_under(x, size), y: self.edges.tile_under(y, size) }
    }

    /// The rectangle that a tile covers.
    pub fn tile_to_world(&self, tile: TilePos) -> Rect {
        let size = f64::from(self.tile_size);
        let (left, top) = (f64::from(tile.x) * size, f64::from(tile.y) * size);
        Rect { left, top, width: size, height: size }
    }

    /// The value under a point, or `None` outside the map.
    #[track_caller]
    pub fn tile_at(&self, layer: &str, x: f64, y: f64) -> Option<&T> {
        self[layer].get(self.world_to_tile(x, y))
    }

    /// The rectangles of the tiles whose value `is_wanted`, row by row: a collision list.
    #[track_caller]
    pub fn rects_where(
        &self,
        layer: &str,
        mut is_wanted: impl FnMut(&T) -> bool,
    ) -> impl Iterator<Item = Rect> {
        let wanted = self[layer].cells().filter(move |(_, value)| is_wanted(value));
        wanted.map(|(tile, _)| self.tile_to_world(tile))
    }

    /// The tiles of the map that `rect` touches, row by row. A rectangle that ends on an edge stops
    /// before the next tile, and one without extent touches the tile under its corner.
    #[track_caller]
    pub fn tiles_in(&self, layer: &str, rect: Rect) -> impl Iterator<Item = (TilePos, &T)> {
        let layer = &self[layer];
        let span = |start: f64, extent: f64, tiles: i32| {
            let first = self.edges.tile_under(start, self.tile_size.into());
            let last = self.edges.tile_before(start + extent, self.tile_size.into());
            first.max(0)..last.max(first).saturating_add(1).min(tiles)
        };
        let columns = span(rect.left, rect.width, self.width());
        let rows = span(rect.top, rect.height, self.height());
        let tiles = rows.flat_map(move |y| columns.clone().map(move |x| TilePos { x, y }));
        tiles.map(move |tile| (tile, &layer[tile]))
    }
}

impl<T, E: Edges> Index<&str> for TileMap<T, E> {
    type Output = TileLayer<T>;

    #[track_caller]
    fn index(&self, name: &str) -> &TileLayer<T> {
        let Some(layer) = self.layer(name) else { panic!("the map has no layer named {name}") };
        layer
    }
}

impl<T, E: Edges> IndexMut<&str> for TileMap<T, E> {
    #[track_caller]
    fn index_mut(&mut self, name: &str) -> &mut TileLayer<T> {
        let Some(layer) = self.layer_mut(name) else { panic!("the map has no layer named {name}") };
        layer
    }
}
