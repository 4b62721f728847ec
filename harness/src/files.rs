//! Files that appear whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use tempfile::NamedTempFile;

/// A file in `folder` that holds `bytes` under a name of its own. Persisting it renames it in one
/// step, and dropping it removes it.
pub(crate) fn draft(folder: &Path, bytes: &[u8]) -> io::Result<NamedTempFile> {
    fs::create_dir_all(folder)?;
    // Not a `NamedTempFile` as it comes, which only its owner could read.
    let create = |path: &Path| File::create_new(path);
    let mut file = tempfile::Builder::new().prefix("playproof").make_in(folder, create)?;
    file.write_all(bytes)?;
    Ok(file)
}
