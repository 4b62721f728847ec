//! Every Rust example in the manual is a piece of a file that cargo compiles.
//!
//! A page then shows a few lines, without the hidden ones that a doctest would need around them.

mod fragments;
#[path = "../../../games/arcade/examples/separate_rules/rules.rs"]
mod rules;
mod tutorial;

use std::fs;
use std::path::{Path, PathBuf};

/// The folders whose Rust files are all built by `cargo test`.
const COMPILED: [&str; 4] = ["controls", "games", "harness/src", "harness/tests"];

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    let entries = fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path());
    let within = |path: PathBuf| match path.is_dir() {
        true if path.ends_with("node_modules") => Vec::new(),
        true => files(&path, extension),
        false => {
            Vec::from_iter(path.extension().is_some_and(|end| end == extension).then_some(path))
        }
    };
    entries.flat_map(within).collect()
}

/// Code without its layout, and without the marks that make it a doctest.
fn squeezed(code: &str) -> String {
    code.replace("//!", "").split_whitespace().collect()
}

/// The first line of each example on `page` that is in none of the squeezed `sources`.
fn uncompiled<'a>(page: &'a str, sources: &[String]) -> Vec<&'a str> {
    let blocks = page.split("```").skip(1).step_by(2);
    let examples = blocks.filter_map(|block| Some(block.strip_prefix("rust")?.split_once('\n')?.1));
    let missing = examples.filter(|code| !sources.iter().any(|it| it.contains(&squeezed(code))));
    missing.filter_map(|code| code.lines().next()).collect()
}

#[test]
fn every_example_in_the_manual_is_compiled() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let read = |path: &Path| fs::read_to_string(path).unwrap();
    let sources = COMPILED.iter().flat_map(|folder| files(&root.join(folder), "rs"));
    let sources: Vec<_> = sources.map(|path| squeezed(&read(&path))).collect();
    // That page is a doctest of the adapter, which is outside the default build.
    let pages = files(&root.join("docs"), "md").into_iter().filter(|it| !it.ends_with("bevy.md"));
    for page in pages.chain([root.join("README.md")]) {
        let text = read(&page);
        let missing = uncompiled(&text, &sources);
        assert!(missing.is_empty(), "{}: no compiled file has {missing:#?}", page.display());
    }
}

#[test]
fn an_example_that_has_drifted_is_noticed() {
    let page = "```rust\nlet a = 1;\n```\n```sh\nls\n```\n```rust,ignore\r\nlet b = 2;\r\n```";
    assert_eq!(uncompiled(page, &[squeezed("let a =\n    1; let b = 3;")]), ["let b = 2;"]);
}
