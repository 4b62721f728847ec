//! Paths, digests and writing files, for every other module.

use std::fs;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io::{self, Write};

use anyhow::Result;
use cargo_metadata::camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use crate::exit::usage;

pub fn cache_dir() -> Result<Utf8PathBuf> {
    let cache = dirs::cache_dir()
        .ok_or_else(|| usage("there is no cache folder, since HOME is not set"))?;
    Ok(Utf8PathBuf::try_from(cache)?.join("playproof"))
}

/// A short name for a value, the same in every run of one build of this program.
pub fn digest(value: impl Hash) -> String {
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(value))
}

/// The path without `.` and, where that is possible, `..`.
pub fn normalise(path: &Utf8Path) -> Utf8PathBuf {
    let mut plain = Utf8PathBuf::new();
    for part in path.components() {
        match part {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

/// An absolute path without links, whether or not its end exists.
pub fn resolve(path: &Utf8Path) -> Utf8PathBuf {
    let resolved = path.ancestors().find_map(|above| {
        Some(above.canonicalize_utf8().ok()?.join(path.strip_prefix(above).ok()?))
    });
    normalise(resolved.as_deref().unwrap_or(path))
}

/// The way from `root` to an absolute path that leads into it, by any of its names.
pub fn within(root: &Utf8Path, path: &Utf8Path) -> Option<Utf8PathBuf> {
    let below = |root: &Utf8Path, path: &Utf8Path| Some(path.strip_prefix(root).ok()?.to_owned());
    below(root, &normalise(path)).or_else(|| below(&resolve(root), &resolve(path)))
}

/// Removes a file, a link or a whole folder, if there is one.
pub fn remove(path: &Utf8Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(data) if data.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

pub fn write_atomically(path: &Utf8Path, text: &str) -> Result<()> {
    let folder = path.parent().unwrap_or(".".into());
    fs::create_dir_all(folder)?;
    // Made as any file is, since a temporary file could be read by its owner alone.
    let mut file = tempfile::Builder::new().make_in(folder, |path| fs::File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    file.persist(path)?;
    Ok(())
}
