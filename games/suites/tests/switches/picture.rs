//! The puzzle as text, in the letters of its level files.

use playproof_core::puzzle::switches::{Colour, Tile};

use crate::adapter::{Seen, levels};

pub fn of(seen: &Seen) -> String {
    let levels = levels();
    let map = levels[seen.level].map();
    let letter = |first: u8, colour: Colour| char::from(first + colour.index() as u8);
    let letters = map.layers()[0].cells().map(|(at, tile)| match *tile {
        _ if at == seen.player => '@',
        _ if seen.boxes.contains(&at) => '$',
        Tile::Wall => '#',
        Tile::Floor => '.',
        Tile::Switch(colour) => letter(b'a', colour),
        Tile::Door(colour) => letter(b'A', colour),
        Tile::Exit => 'E',
        Tile::Void | Tile::Box | Tile::Player => ' ',
    });
    let letters = Vec::from_iter(letters);
    Vec::from_iter(letters.chunks(map.width() as usize).map(String::from_iter)).join("\n")
}
