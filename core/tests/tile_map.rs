//! `TileMap`: its pinned edges, and its arithmetic against a plain reference.

use playproof_core::tile_map::{DuplicateLayer, GROUND, Rect, TileMap, TilePos};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

fn at(x: i32, y: i32) -> TilePos {
    TilePos { x, y }
}

fn rect(left: f64, top: f64, width: f64, height: f64) -> Rect {
    Rect { left, top, width, height }
}

fn letters() -> TileMap<char> {
    TileMap::from_ascii(["ab", "cäd", "?"], |it| it.is_alphabetic().then_some(it), 32, '~')
}

fn touched(rect: Rect) -> String {
    letters().tiles_in(GROUND, rect).map(|(_, letter)| letter).collect()
}

#[test]
fn short_rows_and_unknown_characters_become_the_fallback() {
    let map = letters();
    assert_eq!((map.width(), map.height(), map.tile_size()), (3, 3, 32));
    assert_eq!(String::from_iter(map[GROUND].cells().map(|(_, it)| it)), "ab~cäd~~~");
    let empty = TileMap::from_ascii([""; 0], Some, 1, ' ');
    assert_eq!((empty.width(), empty.height()), (0, 0));
}

#[test]
fn a_point_on_an_edge_belongs_to_the_tile_that_begins_there() {
    let map = letters();
    assert_eq!(map.world_to_tile(31.9, 31.9), at(0, 0));
    assert_eq!(map.world_to_tile(32.0, 32.0), at(1, 1));
    assert_eq!(map.world_to_tile(32f64.next_down(), 0.0), at(0, 0));
    assert_eq!(map.tile_to_world(at(2, -1)), rect(64.0, -32.0, 32.0, 32.0));
}

#[test]
fn negative_coordinates_lie_outside() {
    let map = letters();
    assert_eq!(map.world_to_tile(-0.1, -32.0), at(-1, -1));
    assert_eq!(map.world_to_tile(0f64.next_down(), -32.1), at(-1, -2));
    assert_eq!(map.tile_at(GROUND, -0.1, 0.0), None);
    assert_eq!(map.tile_at(GROUND, -0.0, 63.9), Some(&'c'));
    assert_eq!(map.tile_at(GROUND, 96.0, 0.0), None);
}

#[test]
fn a_rectangle_that_ends_on_an_edge_stops_before_the_next_tile() {
    assert_eq!(touched(rect(0.0, 0.0, 32.0, 32.0)), "a");
    assert_eq!(touched(rect(0.0, 0.0, 32.1, 32.0)), "ab");
    assert_eq!(touched(rect(20.0, 20.0, 20.0, 20.0)), "abcä");
    assert_eq!(touched(rect(-32.0, 0.0, 32.0, 32.0)), "");
    assert_eq!(touched(rect(32.0, 32.0, 0.0, 0.0)), "ä");
}

#[test]
fn coordinates_that_are_huge_or_no_number_are_safe() {
    assert_eq!(touched(rect(-1e300, -1e300, 1e308, f64::INFINITY)), "ab~cäd~~~");
    assert_eq!(touched(rect(1e300, 0.0, 1.0, 1.0)), "");
    assert_eq!(touched(rect(f64::NAN, 0.0, 64.0, 64.0)), "");
    assert_eq!(letters().tile_at(GROUND, 0.0, f64::NAN), None);
}

#[test]
fn layers_stack_hide_and_are_cloned_apart() {
    let mut map = letters();
    map.add_layer("objects", '.').unwrap()[at(1, 0)] = '$';
    map.add_layer("fog", '%').unwrap().visible = false;
    assert_eq!(map.add_layer("fog", ' ').unwrap_err(), DuplicateLayer("fog".to_owned()));
    assert!(map.layers().iter().map(|layer| layer.name()).eq([GROUND, "objects", "fog"]));
    assert!(map.visible_layers().map(|layer| layer.name()).eq([GROUND, "objects"]));
    assert!(map.layer("sky").is_none() && map.layer_mut("sky").is_none());

    let before = map.clone();
    map["objects"][at(2, 1)] = '$';
    let boxes = |map: &TileMap<char>| Vec::from_iter(map.rects_where("objects", |it| *it == '$'));
    assert_eq!(boxes(&before), [rect(32.0, 0.0, 32.0, 32.0)]);
    assert_eq!(boxes(&map), [rect(32.0, 0.0, 32.0, 32.0), rect(64.0, 32.0, 32.0, 32.0)]);
    assert_eq!(map[GROUND], before[GROUND]);
}

#[test]
#[should_panic(expected = "the map has no layer named sky")]
fn a_misspelt_layer_is_not_taken_for_empty_space() {
    letters().tile_at("sky", 0.0, 0.0);
}

#[test]
#[should_panic(expected = "a tile cannot have the size 0")]
fn tiles_have_a_size() {
    TileMap::new(1, 1, 0, ());
}

#[test]
#[should_panic(expected = "a map cannot be 0 by -1 tiles")]
fn sides_are_not_negative() {
    TileMap::new(0, -1, 1, ());
}

proptest! {
    #![proptest_config(Config {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    /// The reference counts in quarters of a unit, and tests every tile.
    #[test]
    fn the_arithmetic_agrees_with_whole_numbers(
        (columns, rows, size) in (0..5, 0..5, 1..4),
        (left, top, width, height) in (-12..40, -12..40, 0..30, 0..30),
    ) {
        let map = TileMap::new(columns, rows, size as u32, ());
        let world = |quarters: i32| f64::from(quarters) / 4.0;
        let overlaps = |tile: i32, start: i32, extent: i32| {
            (start..start + extent.max(1)).any(|it| (tile * 4 * size..(tile + 1) * 4 * size).contains(&it))
        };
        let tiles = (0..rows).flat_map(|y| (0..columns).map(move |x| at(x, y)));
        let expected = tiles.clone().filter(|it| overlaps(it.x, left, width) && overlaps(it.y, top, height));
        let found = map.tiles_in(GROUND, rect(world(left), world(top), world(width), world(height)));
        prop_assert_eq!(Vec::from_iter(found.map(|(tile, _)| tile)), Vec::from_iter(expected));

        let under = map.world_to_tile(world(left), world(top));
        prop_assert!(overlaps(under.x, left, 0) && overlaps(under.y, top, 0));
        prop_assert_eq!(map.is_inside(under), tiles.clone().any(|tile| tile == under));
        let covered = map.tile_to_world(under);
        prop_assert_eq!(map.world_to_tile(covered.left, covered.top), under);
    }
}
