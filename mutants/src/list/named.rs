//! Named mutants: plausible bugs, written by hand as a find-and-replace on the real source.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::Result;
use cargo_metadata::camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use playproof_reports::mutant::Expectation;
use serde::Deserialize;

use crate::exit::usage;
use crate::project::Project;
use crate::project::config::{self, Config, Format, not_blank, portable_path, read_toml};
use crate::source::{Genre, Mutant, Source};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Catalog {
    #[serde(default, rename = "format")]
    _format: Format,
    game: Option<String>,
    #[serde(default)]
    mutant: Vec<Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Entry {
    #[serde(deserialize_with = "not_blank")]
    id: String,
    #[serde(default)]
    description: String,
    #[serde(deserialize_with = "portable_path")]
    file: Utf8PathBuf,
    #[serde(deserialize_with = "not_blank")]
    find: String,
    replace: String,
    #[serde(default)]
    expect: Expectation,
}

#[derive(Debug)]
pub struct Named {
    pub game: String,
    pub description: String,
    pub expected: Expectation,
    pub mutant: Mutant,
}

/// Reads every catalog, and checks that each edit still applies.
pub fn read_all(project: &Project, config: &Config) -> Result<Vec<Named>> {
    let (mut named, mut seen) = (Vec::new(), HashMap::new());
    for path in config
        .catalogs
        .iter()
        .map(|path| files_at(&project.root.join(path.replace('\\', "/"))))
        .collect::<Result<Vec<_>>>()?
        .concat()
    {
        let catalog: Catalog = read_toml(&path)?;
        let game = catalog.game.unwrap_or_else(|| path.file_stem().unwrap_or_default().to_owned());
        let path = path.strip_prefix(&project.root).unwrap_or(&path);
        if catalog.mutant.is_empty() {
            return Err(usage(format!("in {path}: the catalog has no [[mutant]] entry")));
        }
        for entry in catalog.mutant {
            let refuse =
                |cause: String| usage(format!("in {path}: the named mutant {} {cause}", entry.id));
            if let Some(first) = seen.insert(entry.id.clone(), path.to_owned()) {
                return Err(refuse(format!("has the id of another, in {first}")));
            }
            let is_inside =
                entry.file.components().all(|part| matches!(part, Utf8Component::Normal(_)));
            let package = project.package_of(&entry.file).filter(|_| is_inside);
            let package = package.ok_or_else(|| {
                refuse(format!("edits {}, which is in no package of the workspace", entry.file))
            })?;
            let source = Source::read(&project.root, &entry.file)
                .map_err(|error| refuse(format!("is stale: {error:#}")))?;
            let mutant = entry.locate(source, &package.name).map_err(refuse)?;
            named.push(Named {
                game: game.clone(),
                description: entry.description,
                expected: entry.expect,
                mutant,
            });
        }
    }
    Ok(named)
}

fn files_at(path: &Utf8Path) -> Result<Vec<Utf8PathBuf>> {
    if path.is_file() {
        return Ok(vec![path.to_owned()]);
    }
    let refuse =
        |cause: String| usage(format!("in {}: the catalog {path} {cause}", config::FILE_NAME));
    let entries = path.read_dir_utf8().and_then(|entries| entries.collect::<Result<Vec<_>, _>>());
    let entries = entries.map_err(|error| refuse(format!("cannot be read: {error}")))?;
    let is_toml = |file: &Utf8PathBuf| {
        file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("toml"))
    };
    let mut files: Vec<_> =
        entries.into_iter().map(|entry| entry.into_path()).filter(is_toml).collect();
    files.sort();
    if files.is_empty() { Err(refuse("holds no .toml file".into())) } else { Ok(files) }
}

impl Entry {
    fn locate(&self, source: Arc<Source>, package: &str) -> Result<Mutant, String> {
        let (find, replace) = (self.find.replace("\r\n", "\n"), self.replace.replace("\r\n", "\n"));
        if find == replace {
            return Err("has the same `find` and `replace`".into());
        }
        // Matches may overlap, which `match_indices` would hide.
        let starts: Vec<_> = source
            .text
            .char_indices()
            .map(|(at, _)| at)
            .filter(|&at| source.text[at..].starts_with(&find))
            .collect();
        let start = match starts[..] {
            [start] => start,
            [] => {
                return Err(format!(
                    "is stale: its `find` must match {} exactly once, and matches nowhere",
                    self.file
                ));
            }
            _ => {
                let lines: Vec<_> = starts
                    .iter()
                    .take(10)
                    .map(|&at| source.line_and_column(at).0.to_string())
                    .collect();
                return Err(format!(
                    "is stale: its `find` must match {} exactly once, and matches {} times (lines {})",
                    self.file,
                    starts.len(),
                    lines.join(", ")
                ));
            }
        };
        // Without the text that both share, the edit more often lies within one function.
        let shared = |pairs: &mut dyn Iterator<Item = (char, char)>| {
            pairs.take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum::<usize>()
        };
        let head = shared(&mut find.chars().zip(replace.chars()));
        let tail = shared(&mut find[head..].chars().rev().zip(replace[head..].chars().rev()));
        Ok(Mutant {
            name: self.id.clone(),
            package: package.to_owned(),
            range: start + head..start + find.len() - tail,
            replacement: replace[head..replace.len() - tail].to_owned(),
            source,
            genre: Genre::Free,
            runs_every_test: true,
        })
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_edit_is_a_plain_replacement_or_is_refused(text in "[abé\n]{0,12}", find in "[abé]{1,3}", replace in "[abé\n]{0,4}") {
            let (id, description, file) = ("m".into(), String::new(), "a.rs".into());
            let entry = Entry { id, description, file, find: find.clone(), replace: replace.clone(), expect: Expectation::Detected };
            let is_unique = text.find(&find).is_some() && text.find(&find) == text.rfind(&find);
            let expected = (is_unique && find != replace).then(|| text.replacen(&find, &replace, 1));
            let located = entry.locate(Source::new("a.rs".into(), &text), "p");
            prop_assert_eq!(located.ok().map(|mutant| mutant.apply()), expected);
        }
    }
}
