//! A mutant as cargo-mutants' JSON has it.

use std::collections::HashMap;
use std::sync::Arc;

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use playproof_reports::mutant::{MutantResult, Position};
use serde::{Deserialize, Serialize};
use serde_json::Value;
use similar::TextDiff;

use crate::files;
use crate::source::{Mutant, Source};

/// The lines of context in cargo-mutants' diffs.
const CONTEXT_LINES: usize = 8;

#[derive(Clone, Deserialize, Serialize)]
pub struct Described {
    name: String,
    package: String,
    file: Utf8PathBuf,
    function: Value,
    span: Span,
    replacement: String,
    genre: Value,
    /// `mutants.json` has it, and `outcomes.json` does not.
    #[serde(skip_serializing_if = "String::is_empty")]
    pub diff: String,
}

#[derive(Clone, Deserialize, Serialize)]
struct Span {
    start: Position,
    end: Position,
}

impl Described {
    /// For a mutant of the game operators.
    pub fn of(mutant: &Mutant) -> Self {
        let (source, edited) = (&mutant.source, mutant.apply());
        let position = |offset| {
            let (line, column) = source.line_and_column(offset);
            Position { line, column }
        };
        let diff = TextDiff::from_lines(&source.text, &edited)
            .unified_diff()
            .context_radius(CONTEXT_LINES)
            .header(&source.name(), mutant.description())
            .to_string();
        Described {
            name: mutant.name.clone(),
            package: mutant.package.clone(),
            file: source.name().into(),
            function: Value::Null,
            span: Span { start: position(mutant.range.start), end: position(mutant.range.end) },
            replacement: mutant.replacement.clone(),
            genre: format!("{:?}", mutant.genre).into(),
            diff,
        }
    }

    pub fn is_of(&self, result: &MutantResult) -> bool {
        (&self.name, &self.replacement, self.span.end)
            == (&result.name, &result.replacement, result.end)
    }

    /// Finds the edit in its file. `sources` holds the files that were read so far.
    pub(super) fn locate(
        &self,
        root: &Utf8Path,
        sources: &mut HashMap<Utf8PathBuf, Arc<Source>>,
    ) -> Result<Mutant> {
        let file = files::normalise(&self.file);
        if !sources.contains_key(&file) {
            sources.insert(file.clone(), Source::read(root, &file)?);
        }
        let source = Arc::clone(&sources[&file]);
        let offset = |Position { line, column }| {
            source.offset(line, column).with_context(|| format!("{file} changed while it was read"))
        };
        Ok(Mutant {
            name: self.name.clone(),
            package: self.package.clone(),
            range: offset(self.span.start)?..offset(self.span.end)?,
            source,
            replacement: self.replacement.clone(),
            genre: Deserialize::deserialize(&self.genre)?,
            runs_every_test: false,
        })
    }
}
