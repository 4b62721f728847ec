pub fn heal(health: u8, gain: u8) -> u8 {
    health + gain
}

#[test]
fn heals() {
    assert_eq!(heal(2, 2), 4);
}
