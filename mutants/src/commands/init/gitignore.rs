//! Has git ignore the folder that reports are written into.

use std::{fs, io};

use cargo_metadata::camino::Utf8Path;
use ignore::gitignore::Gitignore;

use crate::project::output::DEFAULT_FOLDER;

pub const FILE: &str = ".gitignore";

/// Whether a `.gitignore` in `root`, or above it in `repository`, has a line on the folder. A line
/// that keeps it in git is the user's choice too.
pub fn is_settled(repository: &Utf8Path, root: &Utf8Path) -> bool {
    root.ancestors().take_while(|folder| folder.starts_with(repository)).any(|folder| {
        let (rules, _bad_lines) = Gitignore::new(folder.join(FILE));
        !rules.matched(root.join(DEFAULT_FOLDER), true).is_none()
    })
}

/// The text of the file at `path` with one more line, which ends as its others do.
pub fn extended(path: &Utf8Path) -> io::Result<String> {
    if path.metadata().is_ok_and(|file| file.permissions().readonly()) {
        return Err(io::Error::other("it is read-only"));
    }
    let old = match fs::read_to_string(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => String::new(),
        text => text?,
    };
    let end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let gap = if old.is_empty() || old.ends_with('\n') { "" } else { end };
    Ok(format!("{old}{gap}{DEFAULT_FOLDER}{end}"))
}
