//! The user's source files, and edits to them.
//!
//! A [`Source`] is a file's text at the start of the run. A [`Mutant`] replaces one byte range of
//! it, and its [`Genre`] is the kind of edit. [`tokens`] compares code regardless of formatting.

pub mod tokens;

use std::ops::Range;
use std::sync::Arc;

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use proc_macro2::TokenTree;
use quote::ToTokens;
use serde::Deserialize;

/// A file of the user's, as it was when the run began.
#[derive(Debug)]
pub struct Source {
    /// From the workspace root.
    pub path: Utf8PathBuf,
    /// With `\n` line ends, which is how both rustc and cargo-mutants see it.
    pub text: String,
    line_starts: Vec<usize>,
}

impl Source {
    pub fn new(path: &Utf8Path, text: &str) -> Arc<Self> {
        let text = text.replace("\r\n", "\n");
        let breaks = text.match_indices('\n').map(|(at, _)| at + 1);
        let line_starts = std::iter::once(0).chain(breaks).collect();
        Arc::new(Source { path: path.to_owned(), text, line_starts })
    }

    pub fn read(root: &Utf8Path, path: &Utf8Path) -> Result<Arc<Self>> {
        let text = std::fs::read_to_string(root.join(path));
        Ok(Source::new(path, &text.with_context(|| format!("cannot read {path}"))?))
    }

    /// The path as reports show it, with forward slashes.
    pub fn name(&self) -> String {
        self.path.as_str().replace('\\', "/")
    }

    /// The byte offset of a line and column, both counted from 1, the column in characters.
    pub fn offset(&self, line: usize, column: usize) -> Option<usize> {
        let start = *self.line_starts.get(line.checked_sub(1)?)?;
        let rest = &self.text[start..];
        let mut offsets = rest.char_indices().map(|(at, _)| at).chain([rest.len()]);
        Some(start + offsets.nth(column.checked_sub(1)?)?)
    }

    /// The inverse of [`Source::offset`].
    pub fn line_and_column(&self, offset: usize) -> (usize, usize) {
        let line = self.line_starts.partition_point(|&start| start <= offset);
        (line, self.text[self.line_starts[line - 1]..offset].chars().count() + 1)
    }

    /// The whole lines that `range` touches.
    pub fn lines_around(&self, range: &Range<usize>) -> Range<usize> {
        let start = self.text[..range.start].rfind('\n').map_or(0, |at| at + 1);
        start..self.text[range.end..].find('\n').map_or(self.text.len(), |at| range.end + at)
    }
}

/// The kind of edit, which decides where its switch can go. Named as cargo-mutants names them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
pub enum Genre {
    /// A function's body is replaced by a value.
    FnValue,
    BinaryOperator,
    UnaryOperator,
    /// A match arm is deleted.
    MatchArm,
    MatchArmGuard,
    /// A field of a struct literal is deleted.
    StructField,
    /// A part of an expression is replaced, and its type stays.
    Expression,
    /// A statement is deleted.
    Statement,
    /// Any edit at all: a named mutant, or a genre newer than this program.
    #[serde(other)]
    Free,
}

#[derive(Clone, Debug)]
pub struct Mutant {
    /// `file:line:column: description` for a generated mutant, the id for a named one.
    pub name: String,
    pub package: String,
    pub source: Arc<Source>,
    pub range: Range<usize>,
    pub replacement: String,
    pub genre: Genre,
    /// Whether testing goes on past the first failure, so that the failures can be counted.
    pub runs_every_test: bool,
}

impl Mutant {
    /// The text of `within`, which contains the edit, with the edit made.
    pub fn apply_within(&self, within: Range<usize>) -> String {
        let text = &self.source.text;
        let (before, after) =
            (&text[within.start..self.range.start], &text[self.range.end..within.end]);
        // Without a space, `a**b` would become the start of a comment.
        let is_glued =
            self.genre == Genre::BinaryOperator && !after.starts_with(char::is_whitespace);
        [before, &self.replacement, if is_glued { " " } else { "" }, after].concat()
    }

    /// The whole file, with the edit made.
    pub fn apply(&self) -> String {
        self.apply_within(0..self.source.text.len())
    }

    /// The name without its place, which stays the same when lines move.
    pub fn description(&self) -> &str {
        self.name.split_once(": ").map_or(&self.name, |(_, description)| description)
    }

    /// Whether the edit changes the numbers of the lines below it.
    pub fn moves_lines(&self) -> bool {
        let breaks = |text: &str| text.matches('\n').count();
        breaks(&self.source.text[self.range.clone()]) != breaks(&self.replacement)
    }
}

/// An expression's range, without its attributes: a `cfg` must stay outside our switch.
pub fn range_of(expression: &syn::Expr) -> Range<usize> {
    let tokens: Vec<_> = expression.to_token_stream().into_iter().collect();
    let is_attribute = |pair: &&[TokenTree; 2]| matches!(&pair[0], TokenTree::Punct(mark) if mark.as_char() == '#');
    let own = &tokens[2 * tokens.as_chunks().0.iter().take_while(is_attribute).count()..];
    match (own.first(), own.last()) {
        (Some(first), Some(last)) => first.span().byte_range().start..last.span().byte_range().end,
        _ => 0..0,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn places_and_offsets_are_inverses(text in "[aé龍🐉\n\t ]{0,40}") {
            let source = Source::new("a.rs".into(), &text);
            for offset in text.char_indices().map(|(at, _)| at).chain([text.len()]) {
                let (line, column) = source.line_and_column(offset);
                prop_assert_eq!(source.offset(line, column), Some(offset));
            }
        }
    }
}
