//! The files that `report`, `audit` and `merge` leave.

use std::fs;

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use playproof_reports::TABLE_MARK;
use playproof_reports::report::{FORMAT, Report};

use crate::exit::usage;
use crate::files::write_atomically;
use crate::project::config::Format;

type Render = fn(&Report) -> String;

/// What `report`, `audit` and `merge` write beside `report.json`.
const FORMATS: [(&str, Render); 6] = [
    ("index.html", Report::to_html),
    ("report.md", Report::to_markdown),
    ("summary.md", Report::to_summary),
    ("junit.xml", Report::to_junit),
    ("playproof.sarif", Report::to_sarif),
    ("mutation-testing.json", Report::to_mutation_testing_json),
];

pub const DEFAULT_FOLDER: &str = "playproof.out";
/// The verdicts that an audit remembers.
pub const CACHE_FILE: &str = "playproof.verdicts";
pub const REPORT: &str = "report.json";
const TABLES: &str = "tables";

pub struct Output {
    folder: Utf8PathBuf,
}

impl Output {
    pub fn for_report(folder: Utf8PathBuf) -> Self {
        Output { folder }
    }

    /// Whether this folder, or this `report.json`, is the one that would be written.
    pub fn holds(&self, path: &Utf8Path) -> bool {
        let [ours, theirs] = [&*self.folder, path].map(|it| report_at(it).canonicalize().ok());
        ours.is_some() && ours == theirs
    }

    pub fn main_file(&self) -> Utf8PathBuf {
        self.folder.join("index.html")
    }

    fn files(&self, report: &Report) -> Result<Vec<(String, String)>> {
        let mut files = vec![(REPORT.to_owned(), to_json(report)?)];
        files.extend(FORMATS.map(|(name, render)| (name.to_owned(), render(report))));
        // A partial run writes no tables, since they would look like those of a whole run.
        if report.scope.is_none() && report.shard.is_none() && report.error.is_none() {
            let tables = report.stable_tables().into_iter();
            files.extend(
                tables.map(|(name, text)| (format!("{TABLES}/{}.md", file_name(name)), text)),
            );
        }
        Ok(files)
    }

    /// Removes the files that every run writes, and finds out early if the folder is no good.
    pub fn clear(&self) -> Result<()> {
        let folder = &self.folder;
        fs::create_dir_all(folder)
            .map_err(|error| usage(format!("cannot create the output folder {folder}: {error}")))?;
        // The table of a game that is gone would stay for ever. Other files there are the user's.
        let tables = folder.join(TABLES).read_dir_utf8().into_iter().flatten().flatten();
        let tables = tables.map(|entry| entry.into_path()).filter(|path| {
            fs::read_to_string(path).is_ok_and(|text| text.starts_with(TABLE_MARK.trim_end()))
        });
        let always = self.files(&Report::default())?.into_iter().map(|(name, _)| folder.join(name));
        for path in always.filter(|path| path.is_file()).chain(tables) {
            fs::remove_file(&path)
                .map_err(|error| usage(format!("cannot replace {path}: {error}")))?;
        }
        Ok(())
    }

    pub fn write(&self, report: &Report) -> Result<()> {
        for (name, text) in self.files(report)? {
            let path = self.folder.join(name);
            write_atomically(&path, &text).with_context(|| format!("cannot write {path}"))?;
        }
        Ok(())
    }
}

pub fn to_json(value: &impl serde::Serialize) -> Result<String> {
    Ok(serde_json::to_string_pretty(value)? + "\n")
}

fn report_at(path: &Utf8Path) -> Utf8PathBuf {
    if path.is_file() { path.to_owned() } else { path.join(REPORT) }
}

/// Reads the report that a run wrote into this folder, or this file.
pub fn read_report(path: &Utf8Path) -> Result<Report> {
    #[derive(serde::Deserialize)]
    struct Versioned {
        #[serde(rename = "format")]
        _format: Format,
    }
    let path = report_at(path);
    let text =
        fs::read_to_string(&path).map_err(|error| usage(format!("cannot read {path}: {error}")))?;
    let report = serde_json::from_str::<Versioned>(&text).and_then(|_| serde_json::from_str(&text));
    report.map_err(|error| usage(format!("{path} is not a whole report: {error}")))
}

/// Whether a run wrote this file, which then is no input of the next. `head` reads a file's start.
pub fn is_ours(path: &Utf8Path, head: impl Fn(&Utf8Path) -> Vec<u8>) -> bool {
    let name = path.file_name().unwrap_or_default();
    if name == REPORT || FORMATS.iter().any(|(format, _)| *format == name) {
        let start = format!("{{\n  \"format\": {FORMAT},\n  \"project\": ");
        return head(&path.with_file_name(REPORT)).starts_with(start.as_bytes());
    }
    match path.extension() {
        Some("md") => head(path).starts_with(TABLE_MARK.trim_end().as_bytes()),
        _ => name == CACHE_FILE,
    }
}

fn file_name(title: &str) -> String {
    title.replace(|letter: char| !letter.is_alphanumeric() && letter != '_', "-")
}
