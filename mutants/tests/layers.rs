//! The crate's top-level modules import each other in one direction only.

mod support;

use std::path::Path;

/// Each may import only those after it.
const LAYERS: [&str; 9] =
    ["commands", "judge", "list", "weave", "build", "project", "source", "files", "exit"];

#[test]
fn each_module_imports_only_the_layers_below_it() {
    let mut files = support::files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("src"));
    files.retain(|path, _| {
        path.extension().is_some_and(|it| it == "rs") && path != Path::new("main.rs")
    });
    for (path, text) in files {
        let module = Path::new(path.iter().next().unwrap()).file_stem().unwrap();
        let layer = LAYERS.iter().position(|it| *it == module).expect("LAYERS lists every module");
        let text = String::from_utf8(text).unwrap();
        for above in &LAYERS[..layer] {
            assert!(!text.contains(&format!("crate::{above}")), "{path:?} must not import {above}");
        }
    }
}
