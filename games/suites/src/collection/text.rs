//! `.xsb`, `.txt` and `.sok` files: boards among notes. One reader serves all three, since files
//! mix the conventions whatever their extension.

use std::ops::Range;

use playproof_core::puzzle::sokoban::is_in_legend;

use super::{Board, strip_prefix_in_any_case};
use crate::lurd;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Blank,
    /// Behind `::`, or between `Comment:` and `Comment-End:`.
    Skipped,
    /// Behind `;`.
    Comment,
    /// Certainly part of a board.
    Row,
    /// Part of a board if it touches one: a row without a wall, or with a typing error.
    RowLike,
    Note,
}

#[derive(Clone, Copy)]
struct Line<'a> {
    kind: Kind,
    text: &'a str,
}

pub(super) fn boards(text: &str) -> Vec<Board> {
    let lines = classify(text);
    let spans = board_spans(&lines);
    let board = |(index, span): (usize, &Range<usize>)| {
        let before = &lines[index.checked_sub(1).map_or(0, |last| spans[last].end)..span.start];
        let after = match spans.get(index + 1) {
            Some(next) => split_gap(&lines[span.end..next.start]).0,
            None => &lines[span.end..],
        };
        let heading = if index == 0 { last_paragraph(before) } else { split_gap(before).1 };
        let title = title_field(after).or(title_field(heading)).or(title_line(before, index == 0));
        Board {
            title: title.unwrap_or_default().to_owned(),
            line: span.start + 1,
            lines: span.clone().map(|at| (at + 1, row_of(lines[at].text).to_owned())).collect(),
            solution: solution(after),
        }
    };
    spans.iter().enumerate().map(board).collect()
}

fn classify(text: &str) -> Vec<Line<'_>> {
    let mut lines: Vec<_> = text.lines().map(|text| Line { kind: kind_of(text), text }).collect();
    // A comment's text may look like a board. Without an end, `Comment:` is a note of one line.
    let mut comment_start = None;
    for index in 0..lines.len() {
        let text = lines[index].text.trim();
        let is_end = |end| strip_prefix_in_any_case(text, end).is_some();
        if field(text, "comment").is_some() {
            comment_start = Some(index);
        } else if ["comment-end", "comment_end"].into_iter().any(is_end) {
            let start = comment_start.take().unwrap_or(index);
            lines[start..=index].iter_mut().for_each(|line| line.kind = Kind::Skipped);
        }
    }
    // A garbled row must not cut its board in two, which would renumber the later levels.
    for index in 2..lines.len() {
        if let [above, line, below] = &mut lines[index - 2..=index]
            && (above.kind, line.kind, below.kind) == (Kind::Row, Kind::Note, Kind::Row)
            && has_two_walls(line.text)
        {
            line.kind = Kind::RowLike;
        }
    }
    lines
}

fn kind_of(text: &str) -> Kind {
    let row = row_of(text);
    let is_known = |letter: char| is_in_legend(letter) || "0123456789()|".contains(letter);
    let is_clean = row.chars().all(is_known) && !row.ends_with(|end: char| end.is_ascii_digit());
    let longest_word = row.split(|letter: char| !letter.is_alphabetic()).map(str::len).max();
    match text.trim() {
        "" => Kind::Blank,
        text if text.starts_with("::") => Kind::Skipped,
        text if text.starts_with(';') => Kind::Comment,
        _ if is_clean && row.contains('#') => Kind::Row,
        _ if is_clean && !row.contains(char::is_alphanumeric) => Kind::RowLike,
        _ if is_clean && row.ends_with(['-', '_', '*', '|']) => Kind::RowLike,
        _ if has_two_walls(row) && longest_word < Some(4) => Kind::RowLike,
        _ => Kind::Note,
    }
}

/// A line without the comment at its end.
fn row_of(text: &str) -> &str {
    text.split_once(';').map_or(text, |(row, _)| row).trim_end()
}

fn has_two_walls(text: &str) -> bool {
    text.matches('#').nth(1).is_some()
}

fn board_spans(lines: &[Line<'_>]) -> Vec<Range<usize>> {
    let is_row = |line: &Line<'_>| matches!(line.kind, Kind::Row | Kind::RowLike);
    let mut end = 0;
    let runs = lines.chunk_by(|line, next| is_row(line) && is_row(next)).map(|run| {
        end += run.len();
        end - run.len()..end
    });
    runs.filter(|span| is_board(&lines[span.clone()])).collect()
}

/// Rulers and banners drawn with `#` are not boards. A room with nothing in it is a bad one.
fn is_board(run: &[Line<'_>]) -> bool {
    let mut rows = run.iter().filter(|line| line.kind == Kind::Row);
    let has_pieces = run.iter().any(|line| line.text.contains(['@', '$']));
    rows.clone().count() >= if has_pieces { 1 } else { 3 }
        || rows.any(|row| row.text.contains(['|', '+', '*']))
}

fn last_paragraph<'a, 'b>(lines: &'a [Line<'b>]) -> &'a [Line<'b>] {
    lines.rsplit(|line| line.kind == Kind::Blank).next().unwrap_or_default()
}

/// The lines between two boards belong to the first, except a separate paragraph right above the
/// second.
fn split_gap<'a, 'b>(gap: &'a [Line<'b>]) -> (&'a [Line<'b>], &'a [Line<'b>]) {
    let blank = gap.iter().rposition(|line| line.kind == Kind::Blank);
    gap.split_at(blank.unwrap_or(gap.len()))
}

/// The value of a line such as `Title: Zeus`.
fn field<'a>(text: &'a str, name: &str) -> Option<&'a str> {
    let (key, value) = text.split_once(':')?;
    key.trim().eq_ignore_ascii_case(name).then(|| value.trim())
}

fn title_field<'a>(lines: &[Line<'a>]) -> Option<&'a str> {
    let mut notes = lines.iter().filter(|line| line.kind == Kind::Note);
    notes.find_map(|line| field(line.text, "title")).filter(|title| !title.is_empty())
}

/// The last comment before a board, or the last note if it begins a paragraph.
fn title_line<'a>(before: &[Line<'a>], is_first: bool) -> Option<&'a str> {
    let last_note = before.iter().rposition(|line| line.kind == Kind::Note);
    let title = |(index, line): (usize, &Line<'a>)| {
        let begins_paragraph = match index.checked_sub(1) {
            Some(above) => matches!(before[above].kind, Kind::Blank | Kind::Skipped),
            None => is_first || before.len() == 1,
        };
        let is_title = Some(index) == last_note && begins_paragraph;
        match line.kind {
            Kind::Comment => Some(line.text.trim().trim_start_matches(';').trim()),
            Kind::Note if is_title && field(line.text, "title").is_none() => Some(line.text.trim()),
            _ => None,
        }
    };
    before.iter().enumerate().rev().filter_map(title).find(|title| !title.is_empty())
}

/// The steps behind or below the first line that begins with `Solution`.
fn solution(after: &[Line<'_>]) -> Option<String> {
    let is_heading = |line: &Line<'_>| {
        line.kind == Kind::Note && strip_prefix_in_any_case(line.text.trim(), "solution").is_some()
    };
    let mut lines = after.iter().skip_while(|line| !is_heading(line));
    let behind = lines.next()?.text.split_once(':').map(|(_, steps)| steps.trim());
    let behind = behind.filter(|it| lurd::is_line_of_steps(it) && it.contains(char::is_alphabetic));
    let below =
        lines.take_while(|line| line.kind == Kind::Note && lurd::is_line_of_steps(line.text));
    let steps: String = behind.into_iter().chain(below.map(|line| line.text)).collect();
    steps.contains(char::is_alphabetic).then_some(steps)
}
