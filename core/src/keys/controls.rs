//! Naming keys, wrong on purpose.

/// Tests a key's length before looking it up. Space is one character long, so it never gets its
/// name, and does nothing in any game.
pub fn name_by_length_first(key: &str) -> Option<String> {
    if key.chars().count() == 1 { Some(key.to_lowercase()) } else { super::name_of(key) }
}
