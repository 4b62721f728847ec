//! A crate of one tile's size slides over a map and across its rim, by steps that land on edges and
//! just short of them.

use playproof::{Game, Start, Suite};
use playproof_core::tile_map::controls::{Overreaches, Rounds, Truncates};
use playproof_core::tile_map::{Edges, GROUND, Rect, Shipped, TileMap};
use serde::Serialize;

const TILE: f64 = 32.0;

struct Slider<E> {
    map: TileMap<(), E>,
    rect: Rect,
}

#[derive(Serialize)]
pub struct Seen {
    rect: Rect,
    /// The tile under the crate's corner.
    under: Rect,
    touched: Vec<Rect>,
    #[serde(skip)]
    all: Vec<Rect>,
}

impl<E: Edges> Game for Slider<E> {
    type Input = (f64, f64);
    type View = Seen;

    fn input(&mut self, (x, y): &(f64, f64)) {
        self.rect.left = (self.rect.left + x).clamp(-2.0 * TILE, 4.0 * TILE);
        self.rect.top = (self.rect.top + y).clamp(-2.0 * TILE, 4.0 * TILE);
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Seen {
        let Slider { map, rect } = self;
        Seen {
            rect: *rect,
            under: map.tile_to_world(map.world_to_tile(rect.left, rect.top)),
            touched: map.tiles_in(GROUND, *rect).map(|(at, ())| map.tile_to_world(at)).collect(),
            all: map.rects_where(GROUND, |()| true).collect(),
        }
    }
}

fn under<E: Edges + Copy>(edges: E) -> impl Fn(&Start) -> Slider<E> {
    move |_| Slider {
        map: TileMap::new(3, 2, TILE as u32, ()).with_rules(edges),
        rect: Rect { left: 0.0, top: 0.0, width: TILE, height: TILE },
    }
}

pub fn suite() -> Suite<(f64, f64), Seen> {
    let steps = [TILE, -TILE, 0.125, -0.125];
    Suite::new("tile_map", under(Shipped))
        .inputs(steps.into_iter().flat_map(|step| [(step, 0.0), (0.0, step)]))
        .turn_based()
        .runs(60)
        .steps_max(30)
        .always("a_point_lies_in_its_tile", |Seen { rect, under, .. }| {
            (0.0..TILE).contains(&(rect.left - under.left))
                && (0.0..TILE).contains(&(rect.top - under.top))
        })
        .always("touches_what_it_overlaps", |Seen { rect, touched, all, .. }| {
            let gap = |tile: &Rect| (tile.left - rect.left).abs().max((tile.top - rect.top).abs());
            all.iter().filter(|tile| gap(tile) < TILE).eq(touched)
        })
        .sometimes("touches_four_tiles", |now| now.touched.len() == 4)
        .sometimes("leaves_the_map", |now| now.touched.is_empty() && now.rect.left < 0.0)
        .control("rounds", "a_point_lies_in_its_tile", under(Rounds))
        .control("truncates", "a_point_lies_in_its_tile", under(Truncates))
        .control("overreaches", "touches_what_it_overlaps", under(Overreaches))
}
