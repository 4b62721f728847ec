//! Where replay files live, and how they get there.

use std::path::{Path, PathBuf};
use std::{fs, io};

use playproof_reports::replay::{self, EXTENSION, ReadError};

use super::{files, target_folder};
use crate::game::{Input, Script};
use crate::shape::fingerprint;

/// The longest that a suite's or a check's name may be in a path. Windows allows 260 in all.
const NAME_LETTERS_MAX: usize = 60;

/// The folder of a suite's saved failures.
pub(crate) fn saved_folder(package: &Path, suite: &str) -> PathBuf {
    package.join("tests").join("replays").join(file_word(suite))
}

/// The folder under `target` for a suite's scripts that are not to be committed.
pub(crate) fn scratch_folder(suite: &str) -> io::Result<PathBuf> {
    Ok(target_folder::profile_folder()?.join("playproof-replays").join(file_word(suite)))
}

/// A name made safe for every file system, without dots.
pub(crate) fn file_word(name: &str) -> String {
    let safe = |letter: char| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' };
    name.chars().map(safe).take(NAME_LETTERS_MAX).collect()
}

/// The `topic` that [`write()`] put in a file's name.
pub(crate) fn topic(file: &Path) -> Option<&str> {
    file.file_name()?.to_str()?.split('.').next()
}

/// The replay files in a folder, by name. A folder that does not exist has none.
pub(crate) fn list(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let entries = match fs::read_dir(folder) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => return Ok(Vec::new()),
        entries => entries?,
    };
    let mut files = entries.map(|entry| Ok(entry?.path())).collect::<io::Result<Vec<_>>>()?;
    // Editors and macOS leave hidden files of their own beside those that they open.
    files.retain(|file| {
        file.extension().is_some_and(|end| end.eq_ignore_ascii_case(EXTENSION))
            && topic(file) != Some("")
    });
    files.sort();
    Ok(files)
}

/// Reads a file, which an error calls by the `shown` path.
pub(crate) fn read<I: Input>(file: &Path, shown: &Path) -> Result<Script<I>, ReadError> {
    replay::read(file).map_err(|mut error| {
        let (ReadError::Unreadable { path, .. } | ReadError::Damaged { path, .. }) = &mut error;
        *path = shown.to_owned();
        error
    })
}

/// Writes a script into `folder` atomically, and returns its path. The name comes from
/// the script, so that one failure makes one file and never replaces another's.
pub(crate) fn write<I: Input>(
    folder: &Path,
    topic: &str,
    script: &Script<I>,
    note: &str,
) -> io::Result<PathBuf> {
    let print = fingerprint(script)? as u32;
    let path = folder.join(format!("{}.{print:08x}.{EXTENSION}", file_word(topic)));
    let file = files::draft(folder, replay::to_text(script, note)?.as_bytes())?;
    match file.persist_noclobber(&path) {
        // Another process got there first, or the user has edited the file since.
        Err(refused) if refused.error.kind() == io::ErrorKind::AlreadyExists => {
            let kept = replay::read::<serde_json::Value>(&path).ok();
            match kept == Some(script.to_json()?) {
                true => Ok(path),
                false => Err(io::Error::other(format!("{} holds another script", path.display()))),
            }
        }
        persisted => persisted.map(|_| path).map_err(Into::into),
    }
}

/// A path as a user would type it: from the package's folder, if it is inside.
pub(crate) fn shown(path: &Path, package: Option<&Path>) -> PathBuf {
    let path = package.and_then(|package| path.strip_prefix(package).ok()).unwrap_or(path);
    // Every shell on Windows takes forward slashes, and some eat the other kind.
    path.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/").into()
}
