//! What each key does, in every game and around them.
//!
//! A key arrives spelt as a browser's `KeyboardEvent.key`, gets a [name](name_of), and is looked up
//! in a table.
//!
//! ```
//! use playproof_core::{blocks, keys};
//!
//! let name = keys::name_of(" ").unwrap();
//! assert_eq!(keys::BLOCKS.find(&name), Some(blocks::Input::HardDrop));
//! ```

#[cfg(feature = "controls")]
pub mod controls;
mod tables;

pub use tables::{BLOCKS, COMMANDS, Choice, Command, MAZE, MENU, PUZZLE, STACKUP};

/// The keys whose name is not the character that they type.
const NAMES: &[(&str, &str)] = &[
    (" ", "space"),
    ("ArrowLeft", "left"),
    ("ArrowRight", "right"),
    ("ArrowUp", "up"),
    ("ArrowDown", "down"),
    ("Enter", "enter"),
    ("Escape", "escape"),
    ("Backspace", "backspace"),
    ("F2", "f2"),
    ("F3", "f3"),
];

/// The name that the tables know a key by. `None` for one that none could use, such as Shift.
pub fn name_of(key: &str) -> Option<String> {
    // The lookup comes first, because Space is one character long too.
    let listed = NAMES.iter().find(|(spelling, _)| *spelling == key);
    let typed = (key.chars().count() == 1).then(|| key.to_lowercase());
    listed.map(|(_, name)| name.to_string()).or(typed)
}

/// A table from the names of keys to what they do.
#[derive(Clone, Copy, Debug)]
pub struct Keys<I: 'static> {
    /// The keys that act once for each press.
    once: &'static [(&'static [&'static str], I)],
    /// The keys that go on acting while they are held.
    held: &'static [(&'static [&'static str], I)],
}

impl<I: Copy> Keys<I> {
    /// What the key of this name does.
    pub fn find(&self, name: &str) -> Option<I> {
        let mut rows = self.once.iter().chain(self.held);
        rows.find(|(names, _)| names.contains(&name)).map(|&(_, input)| input)
    }

    /// Whether it does that again and again while it is held.
    pub fn repeats(&self, name: &str) -> bool {
        self.held.iter().any(|(names, _)| names.contains(&name))
    }
}
