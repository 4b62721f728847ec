//! The file that `--in-diff` names.

use std::collections::{BTreeSet, HashMap};
use std::io::Write;
use std::sync::{Arc, OnceLock};

use anyhow::Result;
use cargo_metadata::camino::Utf8PathBuf;
use flickzeug::Line;
use tempfile::{NamedTempFile, TempPath};

use crate::exit::Exit;
use crate::source::{Mutant, Source};

#[derive(Clone, Debug)]
pub struct Diff {
    path: Utf8PathBuf,
    /// It may be a pipe, which a second reader would find empty.
    text: Arc<OnceLock<Result<String, String>>>,
}

impl From<String> for Diff {
    fn from(path: String) -> Self {
        Diff { path: path.into(), text: Arc::default() }
    }
}

/// What a diff says of each file as it is now.
pub struct Changed(HashMap<Utf8PathBuf, Lines>);

#[derive(Default)]
struct Lines {
    /// Those that it adds, and those on either side of what it removes.
    changed: BTreeSet<usize>,
    quoted: Vec<(usize, String)>,
}

impl Diff {
    fn unreadable(&self, cause: impl std::fmt::Display) -> anyhow::Error {
        Exit::DiffUnreadable.because(format!("cannot read the diff {}: {cause}", self.path))
    }

    fn text(&self) -> Result<&str> {
        let read = || match std::fs::read(&self.path) {
            Ok(bytes) => Ok(String::from_utf8_lossy(&bytes).into_owned()),
            Err(error) => Err(error.to_string()),
        };
        self.text.get_or_init(read).as_deref().map_err(|error| self.unreadable(error))
    }

    /// A plain file with the same text, for another program to read.
    pub fn copy(&self) -> Result<TempPath> {
        let mut file = NamedTempFile::new()?;
        file.write_all(self.text()?.as_bytes())?;
        Ok(file.into_temp_path())
    }

    pub fn changed(&self) -> Result<Changed> {
        let (text, mut files) = (self.text()?, HashMap::<_, Lines>::new());
        if text.trim().is_empty() {
            return Ok(Changed(files));
        }
        for diff in flickzeug::patch_from_str(text).map_err(|error| self.unreadable(error))? {
            let file = diff.modified().unwrap_or_default();
            let lines = files.entry(file.strip_prefix("b/").unwrap_or(file).into()).or_default();
            for hunk in diff.hunks() {
                // A hunk that leaves no line gives the number of the line before it.
                let mut next = hunk.new_range().start() + usize::from(hunk.new_range().is_empty());
                for line in hunk.lines() {
                    match line {
                        Line::Delete(_) => lines.changed.extend([next.saturating_sub(1), next]),
                        Line::Insert((text, _)) | Line::Context((text, _)) => {
                            lines.changed.extend(matches!(line, Line::Insert(_)).then_some(next));
                            lines.quoted.push((next, (*text).to_owned()));
                            next += 1;
                        }
                    }
                }
            }
        }
        Ok(Changed(files))
    }
}

impl Changed {
    pub fn touches(&self, Mutant { source, range, .. }: &Mutant) -> bool {
        let lines = source.line_and_column(range.start).0..=source.line_and_column(range.end).0;
        self.0.get(&source.path).is_some_and(|it| it.changed.range(lines).next().is_some())
    }

    /// Fails if the diff was made from another version of the file, and so points at other code.
    pub fn check(&self, source: &Source) -> Result<()> {
        let Some(Lines { quoted, .. }) = self.0.get(&source.path) else { return Ok(()) };
        let lines = Vec::from_iter(source.text.lines());
        let differs = |(number, text): &&(usize, String)| {
            lines.get(number.wrapping_sub(1)) != Some(&text.trim_end_matches('\r'))
        };
        quoted.iter().find(differs).map_or(Ok(()), |(number, text)| {
            Err(Exit::DiffMismatch.because(format!(
                "the diff has {text:?} at {}:{number}, and the file does not. Make the diff again",
                source.name()
            )))
        })
    }
}
