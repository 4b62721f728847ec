/// Only the game's build script calls this.
pub fn level_count(count: &mut u8) {
    *count = 9;
}
