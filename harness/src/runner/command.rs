//! The command line of a test target: reading it, and writing one for the user to run next.

use std::env;
use std::ffi::{OsStr, OsString};
use std::panic::Location;
use std::path::{Path, PathBuf};

use libtest_mimic::Arguments;

const REPLAY: &str = "--replay";

/// libtest's arguments, and the file after `--replay`.
pub(super) fn parse(
    mut words: impl Iterator<Item = OsString>,
) -> Result<(Arguments, Option<PathBuf>), String> {
    let (mut rest, mut file) = (Vec::new(), None);
    while let Some(word) = words.next() {
        match word.to_str().and_then(|word| word.strip_prefix(REPLAY)) {
            Some("") => file = Some(words.next().ok_or("--replay needs a file")?.into()),
            Some(joined) if joined.starts_with('=') => file = Some(joined[1..].into()),
            _ => rest.push(word),
        }
    }
    Ok((Arguments::from_iter(rest), file))
}

/// The `cargo test` command that runs this test target.
pub(super) struct Command(String);

impl Command {
    pub fn for_target(main: &Location<'_>) -> Self {
        let package = env::var("CARGO_PKG_NAME").map(|name| format!(" -p {name}"));
        let program = env::current_exe().unwrap_or_default();
        let program = program.file_stem().and_then(OsStr::to_str).unwrap_or_default();
        let crate_name = program.rsplit_once('-').map_or(program, |(name, _hash)| name);
        // The program's name has lost the target's hyphens; the path of its source still has them.
        let mut path = main.file().split(['/', '\\', '.']);
        let target = path.rfind(|part| part.replace('-', "_") == crate_name).unwrap_or(crate_name);
        Command(format!("cargo test{} --test {target}", package.unwrap_or_default()))
    }

    pub fn rerun(&self, test: &str) -> String {
        format!("{} -- --exact {}", self.0, shell_word(test))
    }

    pub fn replay(&self, test: &str, file: &Path) -> String {
        format!("{} {REPLAY} {}", self.rerun(test), shell_word(&file.to_string_lossy()))
    }
}

/// Text as one word of a command, for sh, PowerShell and, where it can be done, cmd.
fn shell_word(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_:-./".contains(letter);
    if text.chars().all(is_plain) {
        text.to_owned()
    } else if !text.contains(['"', '$', '`', '\\', '!', '%']) {
        format!("\"{text}\"")
    } else if cfg!(windows) {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_stays_one_word_that_a_shell_does_not_expand() {
        assert_eq!(shell_word("maze::level-1"), "maze::level-1");
        assert_eq!(shell_word("it's over; rm x"), "\"it's over; rm x\"");
        assert_eq!(shell_word("costs $5"), "'costs $5'");
    }
}
