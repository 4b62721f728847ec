//! Atomic writes of files.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// A temporary file in `folder` that holds `bytes`. Persisting it renames it in one
/// step, and dropping it removes it.
pub(crate) fn draft(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    // By default, only its owner could read it.
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new().prefix("playproof").make_in(folder, create)?;
    file.write_all(bytes)?;
    Ok(file)
}
