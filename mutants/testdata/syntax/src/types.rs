use std::ops::{Shl, Shr};

pub struct Deck(pub u8);
pub struct Hand(pub u8);

impl Shl<u8> for Deck {
    type Output = Deck;
    fn shl(self, _: u8) -> Deck {
        self
    }
}

impl Shr<u8> for Deck {
    type Output = Hand;
    fn shr(self, cards: u8) -> Hand {
        Hand(cards)
    }
}

/// Either operator compiles here, though their types differ.
pub fn deal(deck: Deck, cards: &mut u8) {
    *cards = (deck >> 5).0;
}

pub fn lanes() -> impl Iterator<Item = u8> {
    0..3
}

/// Only the first arm says what the list holds.
pub fn drops(roll: u8, count: &mut usize) {
    let mut loot = Vec::new();
    match roll {
        6 => loot.push("gem"),
        _ => {}
    }
    *count = loot.len();
}

pub struct Save {
    pub name: String,
    pub coins: u8,
}

pub fn rename(old: Save, history: &mut Vec<String>) -> Option<Save> {
    let new = Save { name: String::new(), coins: 0, ..old };
    history.push(old.name);
    Some(new)
}

#[test]
fn behaves() {
    let (mut cards, mut count) = (0, 0);
    deal(Deck(5), &mut cards);
    drops(6, &mut count);
    assert_eq!((cards, count, lanes().next()), (5, 1, Some(0)));
    assert!(rename(Save { name: "a".into(), coins: 1 }, &mut Vec::new()).is_some());
}
