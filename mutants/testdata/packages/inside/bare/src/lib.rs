#![no_std]

pub fn fall(speed: u8) -> u8 {
    speed << 1
}

/// Only the game's tests call this.
pub fn bounce(speed: &mut u8) {
    *speed = 0;
}

#[test]
fn falls() {
    assert_eq!(fall(2), 4);
}
