//! Files of levels, as people publish them.

mod slc;
mod text;

use playproof_core::puzzle::{BadLevel, SIDE_MAX, sokoban, switches};

use crate::run_length;

/// What is wrong at a place in a file.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{line}: {cause}")]
pub struct Problem {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

/// One level of a file. `L` is the game's level type.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry<L> {
    /// Its title, which may be empty.
    pub title: String,
    /// The level, or why it is none.
    pub level: Result<L, Problem>,
    /// The solution that the file gives for it, in [LURD](crate::lurd).
    pub solution: Option<String>,
}

/// The text of a file, with `\n` between lines. Bytes that are not UTF-8 become U+FFFD.
pub fn decode(bytes: &[u8]) -> String {
    encoding_rs::UTF_8.decode(bytes).0.replace("\r\n", "\n").replace('\r', "\n")
}

/// The levels in an `.xsb`, `.txt`, `.sok` or `.slc` file, told apart by their content. Only broken
/// XML fails as a whole.
pub fn sokoban(text: &str) -> Result<Vec<Entry<sokoban::Level>>, Problem> {
    let is_xml = ["<?xml", "<!", "<sokobanlevels"]
        .iter()
        .any(|opening| strip_prefix_in_any_case(text.trim_start(), opening).is_some());
    let boards = if is_xml { slc::boards(text)? } else { text::boards(text) };
    let entry =
        |board: Board| Entry { level: board.level(), title: board.title, solution: board.solution };
    Ok(boards.into_iter().map(entry).collect())
}

/// The levels in a file of the switch puzzle.
pub fn switches(text: &str) -> Vec<Entry<switches::Level>> {
    let entry = |switches::Drawing { title, line, rows }| Entry {
        title: title.to_owned(),
        level: switches::Level::from_rows(title, &rows)
            .map_err(|bad| place(&bad, |row| line + row)),
        solution: None,
    };
    switches::drawings(text).into_iter().map(entry).collect()
}

/// A Sokoban board as it stands in a file.
#[derive(Default)]
struct Board {
    title: String,
    /// The line on which it begins.
    line: usize,
    /// Its lines and their numbers. One that is run-length encoded may hold several rows.
    lines: Vec<(usize, String)>,
    solution: Option<String>,
}

impl Board {
    fn level(&self) -> Result<sokoban::Level, Problem> {
        let (mut rows, mut lines) = (Vec::new(), Vec::new());
        for &(line, ref text) in &self.lines {
            let expanded = run_length::expand(text, SIDE_MAX * (SIDE_MAX + 1))
                .map_err(|bad| Problem { line, cause: bad.to_string() })?;
            for row in expanded.trim_suffix('|').split('|') {
                rows.push(row.trim_end().to_owned());
                lines.push(line);
            }
            if rows.len() > 2 * SIDE_MAX {
                break;
            }
        }
        let line_of = |row| lines.get(row).copied().unwrap_or(self.line);
        // Copies of one collection indent their boards differently.
        let indents = rows.iter().filter_map(|row| row.find(|letter| !" -_".contains(letter)));
        let indent = indents.min().unwrap_or(0);
        let rows = Vec::from_iter(rows.iter().map(|row| row.get(indent..).unwrap_or_default()));
        sokoban::Level::from_rows(&rows).map_err(|mut bad| {
            bad.tile.iter_mut().for_each(|tile| tile.x += indent as i32);
            place(&bad, line_of)
        })
    }
}

fn place(bad: &BadLevel, line_of: impl Fn(usize) -> usize) -> Problem {
    match bad.tile {
        Some(tile) => Problem {
            line: line_of(tile.y as usize),
            cause: format!("{bad} (row {}, column {})", tile.y + 1, tile.x + 1),
        },
        None => Problem { line: line_of(0), cause: bad.to_string() },
    }
}

fn strip_prefix_in_any_case<'a>(text: &'a str, prefix: &str) -> Option<&'a str> {
    let (start, rest) = text.split_at_checked(prefix.len())?;
    start.eq_ignore_ascii_case(prefix).then_some(rest)
}
