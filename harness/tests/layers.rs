//! The crate's top-level modules import each other in one direction only.

use std::fs;
use std::path::Path;

/// Each may import only those after it.
const LAYERS: [&str; 13] = [
    "runner", "suite", "search", "checks", "sweep", "solver", "shrink", "tell", "play", "options",
    "shape", "dice", "game",
];

/// What follows each `use crate::` in a file, or in the files of a folder.
fn imports(path: &Path) -> Vec<String> {
    if let Ok(entries) = fs::read_dir(path) {
        return entries.flat_map(|entry| imports(&entry.unwrap().path())).collect();
    }
    let text = fs::read_to_string(path).unwrap();
    let first_word = |rest: &str| rest.split([':', ';']).next().unwrap().to_owned();
    text.split("use crate::").skip(1).map(first_word).collect()
}

#[test]
fn each_module_imports_only_the_layers_below_it() {
    for entry in fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/src")).unwrap() {
        let path = entry.unwrap().path();
        let module = path.file_stem().unwrap().to_str().unwrap();
        if module == "lib" || module.starts_with('.') {
            continue;
        }
        let layer = LAYERS.iter().position(|it| *it == module).expect("LAYERS lists every module");
        for import in imports(&path) {
            assert!(LAYERS[layer..].contains(&&*import), "{module} must not import {import}");
        }
    }
}
