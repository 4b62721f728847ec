//! Adds to a `Cargo.toml`, and keeps what is there as it was typed.

use std::fs;

use anyhow::Result;
use cargo_metadata::Edition;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use toml_edit::{
    Array, ArrayOfTables, DocumentMut, InlineTable, Item, Table, TableLike, Value, value,
};

use super::source::way_to;
use crate::exit::usage;

const BYTE_ORDER_MARK: &str = "\u{feff}";

pub struct Manifest {
    pub path: Utf8PathBuf,
    text: String,
    document: DocumentMut,
    /// New sections. Added to `document`, they would separate its last section from the comments
    /// below it.
    appendix: DocumentMut,
    is_edited: bool,
}

impl Manifest {
    pub fn read(path: &Utf8Path) -> Result<Manifest> {
        let text = fs::read_to_string(path)
            .map_err(|error| usage(format!("cannot read {path}: {error}")))?;
        let document = text.parse().map_err(|error| usage(format!("in {path}: {error}")))?;
        Ok(Manifest {
            path: path.to_owned(),
            text,
            document,
            appendix: DocumentMut::new(),
            is_edited: false,
        })
    }

    pub fn folder(&self) -> &Utf8Path {
        self.path.parent().expect("a manifest is in a folder")
    }

    fn shared_table(&self) -> Option<&Item> {
        self.document.get("workspace")?.get("dependencies")
    }

    /// Whether this is a workspace whose members inherit their dependencies.
    pub fn shares_dependencies(&self) -> bool {
        self.shared_table().is_some()
    }

    pub fn shared(&self, name: &str) -> Option<&Item> {
        self.shared_table()?.get(name)
    }

    pub fn add_shared(&mut self, name: &str, entry: Value) {
        self.insert(&["workspace", "dependencies"], name, entry);
    }

    pub fn add_patch(&mut self, name: &str, entry: Value) {
        self.insert(&["patch", "crates-io"], name, entry);
    }

    /// Cargo reads the old spelling only where the new one is absent.
    fn dev_section(&self) -> &'static str {
        let spellings = ["dev-dependencies", "dev_dependencies"];
        spellings.into_iter().find(|key| self.document.contains_key(key)).unwrap_or(spellings[0])
    }

    pub fn add_dev_dependency(&mut self, name: &str, entry: Value) {
        self.insert(&[self.dev_section()], name, entry);
    }

    /// Returns whether there is such a dev-dependency.
    pub fn add_dev_feature(&mut self, name: &str, feature: &str) -> bool {
        let section = self.dev_section();
        let table = self.document.get_mut(section).and_then(Item::as_table_like_mut);
        let Some(entry) = table.and_then(|table| table.get_mut(name)) else { return false };
        if let Some(version @ Value::String(_)) = entry.as_value_mut() {
            let mut table =
                InlineTable::from_iter([("version", version.clone().decorated(" ", ""))]);
            *table.decor_mut() = version.decor().clone();
            *version = table.into();
        }
        push(entry, "features", feature);
        self.is_edited = true;
        true
    }

    /// Keeps a folder out of the workspace, if this is one.
    pub fn exclude(&mut self, folder: &Utf8Path) {
        let folder = way_to(folder, "".into());
        let Some(workspace) = self.document.get_mut("workspace") else { return };
        let mut excluded = workspace.get("exclude").and_then(Item::as_array).into_iter().flatten();
        if !folder.is_empty() && !excluded.any(|it| it.as_str() == Some(&folder)) {
            drop(excluded);
            push(workspace, "exclude", &folder);
            self.is_edited = true;
        }
    }

    pub fn has_harnessless_test(&self, name: &str) -> bool {
        let mut tests = (0..).map_while(|index| self.document.get("test")?.get(index));
        tests.any(|test| {
            test.get("name").and_then(Item::as_str) == Some(name)
                && test.get("harness").and_then(Item::as_bool) == Some(false)
        })
    }

    pub fn add_test(&mut self, name: &str, edition: Edition) {
        // In 2015 the first `[[test]]` would stop cargo from finding the package's other tests.
        if edition == Edition::E2015 && !self.document.contains_key("test") {
            self.insert(&["package"], "autotests", true.into());
        }
        let test = Table::from_iter([("name", value(name)), ("harness", value(false))]);
        match self.document.get_mut("test").and_then(Item::as_array_mut) {
            Some(inline) => inline.push(test.into_inline_table()),
            None => self.appendix["test"] = ArrayOfTables::from_iter([test]).into(),
        }
        self.is_edited = true;
    }

    /// Adds a key to a section, unless it is there.
    fn insert(&mut self, section: &[&str], key: &str, entry: Value) {
        let is_new = !self.document.contains_key(section[0]);
        let document = if is_new { &mut self.appendix } else { &mut self.document };
        let mut item = document.as_item_mut();
        for part in section {
            let mut blank = Table::new();
            blank.set_implicit(true);
            let blank =
                if item.is_inline_table() { value(InlineTable::new()) } else { blank.into() };
            item = table_in(item).entry(part).or_insert(blank);
        }
        table_in(item).entry(key).or_insert(value(entry));
        self.is_edited = true;
    }

    /// The new text, if anything was added.
    pub fn edited(&self) -> Option<String> {
        let mut text = self.document.to_string().replace("\r\n", "\n");
        if !self.appendix.is_empty() {
            while !text.ends_with("\n\n") {
                text.push('\n');
            }
            text += self.appendix.to_string().trim_start();
        }
        self.is_edited.then(|| saved_as(&self.text, &text))
    }
}

/// The parser keeps neither a byte order mark nor line ends. This gives `new` those of `old`.
fn saved_as(old: &str, new: &str) -> String {
    let usual_end = if old.contains("\r\n") { "\r\n" } else { "\n" };
    let lines = old.trim_start_matches(BYTE_ORDER_MARK);
    let mut text = old[..old.len() - lines.len()].to_owned();
    let mut lines = lines.split_inclusive('\n').peekable();
    for line in new.trim_start_matches(BYTE_ORDER_MARK).lines() {
        match lines.next_if(|old| old.ends_with('\n') && old.lines().eq([line])) {
            Some(old) => text += old,
            None => text.extend([line, usual_end]),
        }
    }
    text
}

fn table_in(item: &mut Item) -> &mut dyn TableLike {
    item.as_table_like_mut().expect("cargo has read this as a table")
}

/// Adds to a table's list, which need not exist yet.
fn push(table: &mut Item, key: &str, text: &str) {
    let list = table_in(table).entry(key).or_insert(value(Array::new()));
    list.as_array_mut().expect("cargo has read this as a list").push(text);
    table.as_inline_table_mut().into_iter().for_each(InlineTable::fmt);
}
