pub const TILE: u8 = 12 + 4;
pub const ROOM: u8 = TILE + TILE;
pub static WIND: i8 = -3;

pub struct Ship;

impl Ship {
    const THRUST: f32 = 2.0 * 2.0;

    pub fn thrust() -> f32 {
        Self::THRUST
    }
}

pub enum Key {
    Red = 4 >> 1,
}

/// Called only at run time.
pub const fn half(health: u8) -> u8 {
    health >> 1
}

/// Called by the compiler too.
pub const fn slots(rows: usize) -> usize {
    rows << 1
}

pub fn empty_bag(bag: &mut Vec<u8>) {
    bag.extend([0; slots(1)]);
    bag.extend([const { 1 << 2 }; 3 >> 1]);
}

pub fn toll(prices: &mut Vec<&'static u8>) {
    prices.push(&(8 >> 1));
}

#[test]
fn values() {
    assert_eq!((ROOM, Ship::thrust(), half(9)), (32, 4.0, 4));
    assert!(WIND != 0 && Key::Red as u8 == 2);
    let (mut bag, mut prices) = (Vec::new(), Vec::new());
    empty_bag(&mut bag);
    toll(&mut prices);
    assert_eq!((bag, prices), (vec![0, 0, 4], vec![&4]));
}

pub const GAP: u8 = 8 >> 1;
pub const ROWS: usize = 4 >> 1;

#[test]
fn through_macros() {
    macro_rules! sum {
        ($($part:expr),*) => { 0 $(+ $part)* };
    }
    macro_rules! zeros {
        ($count:expr) => { [0u8; $count] };
    }
    assert_eq!((sum!(GAP, 1), zeros!(ROWS).len()), (5, 2));
}
