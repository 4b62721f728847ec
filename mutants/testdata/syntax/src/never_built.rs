pub fn rumble(strength: u8) -> u8 {
    strength / 2
}
