//! Level files: drawings between blank lines, each after a line that gives its title behind `;`.

use std::sync::Arc;

use super::Level;

/// One level of a file, not yet checked.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Drawing<'a> {
    /// The last comment before it that is not empty, or nothing.
    pub title: &'a str,
    /// The line of its first row, counted from 1.
    pub line: usize,
    /// Its rows.
    pub rows: Vec<&'a str>,
}

/// The drawings in a level file.
pub fn drawings(text: &str) -> Vec<Drawing<'_>> {
    let mut drawings: Vec<Drawing<'_>> = Vec::new();
    let mut title = "";
    for (line, row) in (1..).zip(text.trim_start_matches('\u{feff}').lines().map(str::trim_end)) {
        match (row.trim_start().strip_prefix(';'), drawings.last_mut()) {
            (Some(""), _) => {}
            (Some(comment), _) => title = comment.trim_start(),
            _ if row.is_empty() => {}
            (None, Some(last)) if last.line + last.rows.len() == line => last.rows.push(row),
            _ => {
                drawings.push(Drawing { title: std::mem::take(&mut title), line, rows: vec![row] })
            }
        }
    }
    drawings
}

/// The game's six levels, easiest first.
pub fn built_in_levels() -> Arc<[Level]> {
    let level = |drawing: &Drawing<'_>| {
        Level::from_rows(drawing.title, &drawing.rows)
            .unwrap_or_else(|bad| panic!("levels.txt:{}: {bad}", drawing.line))
    };
    drawings(include_str!("levels.txt")).iter().map(level).collect()
}
