//! Makes a `Cargo.toml` work in a copy of its workspace.

use cargo_metadata::camino::Utf8Path;
use toml::{Table, Value};

use crate::files::{normalise, within};
use crate::project::cargo_config::edit_strings;

/// The keys that hold a path and are not called `path`.
const OTHER_PATHS: [&str; 5] = [
    "package.build",
    "package.workspace",
    "workspace.members.*",
    "workspace.default-members.*",
    "workspace.exclude.*",
];

/// The levels of cargo's own lints. Like rustc's, they must not decide whether a mutant builds.
const LINT_LEVELS: [&str; 4] = [
    "lints.cargo.*",
    "lints.cargo.*.level",
    "workspace.lints.cargo.*",
    "workspace.lints.cargo.*.level",
];

/// Whether this is the manifest of a vendored package, whose files cargo checks against their sums.
pub fn is_vendored(path: &Utf8Path) -> bool {
    path.with_file_name(".cargo-checksum.json").exists()
}

fn read(path: &Utf8Path) -> Option<Table> {
    std::fs::read_to_string(path).ok()?.parse().ok()
}

pub fn package_name(path: &Utf8Path) -> Option<String> {
    Some(read(path)?.get("package")?.get("name")?.as_str()?.to_owned())
}

/// The manifest for the copy, or `None` if it can stay as it is.
pub fn relocate(path: &Utf8Path, root: &Utf8Path) -> Option<String> {
    if is_vendored(path) {
        return None;
    }
    let (original, folder) = (Value::Table(read(path)?), path.parent()?);
    let mut manifest = original.clone();
    let mut relocate = |path: &mut String| relocate_path(path, folder, root);
    for key in OTHER_PATHS {
        edit_strings(&mut manifest, key, &mut relocate);
    }
    for key in LINT_LEVELS {
        edit_strings(&mut manifest, key, &mut |level| *level = "allow".into());
    }
    let table = manifest.as_table_mut()?;
    for (_, section) in table.iter_mut().filter(|(key, _)| *key != "package") {
        edit_paths(section, &mut relocate);
    }
    if folder == root {
        // Or cargo would look for a workspace in the folders above the copy.
        table.entry("workspace").or_insert(Table::new().into());
    }
    manifest.as_table().filter(|_| manifest != original).map(Table::to_string)
}

fn edit_paths(value: &mut Value, edit: &mut dyn FnMut(&mut String)) {
    edit_strings(value, "path", edit);
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| edit_paths(item, edit)),
        Value::Table(table) => table.iter_mut().for_each(|(_, inner)| edit_paths(inner, edit)),
        _ => {}
    }
}

/// A path out of the workspace becomes absolute. One into it must lead to the copy, and so must
/// neither be absolute nor leave the workspace on its way.
fn relocate_path(path: &mut String, folder: &Utf8Path, root: &Utf8Path) {
    let Ok(below) = folder.strip_prefix(root) else { return };
    let from_root = normalise(&below.join(&path));
    if from_root.has_root() || from_root.starts_with("..") {
        let absolute = normalise(&folder.join(&path));
        *path = match within(root, &absolute) {
            Some(inside) => "../".repeat(below.components().count()) + "./" + inside.as_str(),
            None => absolute.into_string(),
        };
    }
}
