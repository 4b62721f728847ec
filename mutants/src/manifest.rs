//! Makes a `Cargo.toml` work in a copy of its workspace.

use cargo_metadata::camino::Utf8Path;
use toml::{Table, Value};

use crate::scratch::normalise;

/// The manifest for the copy, or `None` if it can stay as it is.
pub fn relocate(path: &Utf8Path, root: &Utf8Path) -> Option<String> {
    let original: Table = std::fs::read_to_string(path).ok()?.parse().ok()?;
    let (mut manifest, folder) = (original.clone(), path.parent()?);
    manifest
        .iter_mut()
        .filter(|(key, _)| *key != "package")
        .for_each(|(_, value)| relocate_paths(value, folder, root));
    if folder == root {
        // Or cargo would look for a workspace in the folders above the copy.
        manifest.entry("workspace").or_insert(Table::new().into());
    }
    (manifest != original).then(|| manifest.to_string())
}

/// Paths out of the workspace become absolute, and absolute ones into it become relative, since
/// they must lead to the copy.
fn relocate_paths(value: &mut Value, folder: &Utf8Path, root: &Utf8Path) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| relocate_paths(item, folder, root)),
        Value::Table(table) => {
            if let Some(Value::String(path)) = table.get_mut("path") {
                let absolute = normalise(&folder.join(&path));
                match (absolute.strip_prefix(root), folder.strip_prefix(root)) {
                    (Ok(inside), Ok(below)) if Utf8Path::new(path).is_absolute() => {
                        *path = "../".repeat(below.components().count()) + "./" + inside.as_str();
                    }
                    (Ok(_), _) => {}
                    (Err(_), _) => *path = absolute.into_string(),
                }
            }
            table.iter_mut().for_each(|(_, inner)| relocate_paths(inner, folder, root));
        }
        _ => {}
    }
}
