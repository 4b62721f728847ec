//! A page of headings, tables and text, written for a terminal or as Markdown.

use tabled::builder::Builder;
use tabled::settings::{Style, Width, object::Segment};

/// A terminal's cell wraps past this many columns.
const CELL_WIDTH_MAX: usize = 64;

pub struct Page {
    is_markdown: bool,
    blocks: Vec<String>,
}

impl Page {
    pub fn terminal() -> Self {
        Page { is_markdown: false, blocks: Vec::new() }
    }

    pub fn markdown() -> Self {
        Page { is_markdown: true, blocks: Vec::new() }
    }

    pub fn heading(&mut self, level: usize, text: &str) {
        let mark = if self.is_markdown { "#".repeat(level) } else { "==".to_owned() };
        self.blocks.push(format!("{mark} {}", self.escape(text)));
    }

    pub fn paragraph(&mut self, text: &str) {
        self.blocks.push(self.escape(text));
    }

    /// Text whose lines and spaces matter. If there is none, it is left out.
    pub fn verbatim(&mut self, language: &str, text: &str) {
        let text = printable(text.trim_end());
        if text.is_empty() {
            return;
        }
        let longest_run = text.split(|letter| letter != '`').map(str::len).max().unwrap_or(0);
        let fence = "`".repeat(longest_run.max(2) + 1);
        self.blocks.push(if self.is_markdown {
            format!("{fence}{language}\n{text}\n{fence}")
        } else {
            text
        });
    }

    /// A table with no rows is left out.
    pub fn table(&mut self, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) {
        let mut builder = Builder::new();
        builder.push_record(header.iter().copied());
        rows.into_iter()
            .for_each(|row| builder.push_record(row.iter().map(|cell| self.escape(cell))));
        if builder.count_records() > 1 {
            let mut table = builder.build();
            match self.is_markdown {
                true => table.with(Style::markdown()),
                false => table
                    .with(Style::sharp())
                    .modify(Segment::all(), Width::wrap(CELL_WIDTH_MAX).keep_words(true)),
            };
            self.blocks.push(table.to_string());
        }
    }

    pub fn finish(self) -> String {
        let blocks: Vec<_> = self.blocks.into_iter().map(|block| block + "\n").collect();
        blocks.join("\n")
    }

    /// One line in which nothing is markup.
    fn escape(&self, text: &str) -> String {
        let line: Vec<char> =
            printable(&Vec::from_iter(text.split_whitespace()).join(" ")).chars().collect();
        let is_word = |at: Option<usize>| {
            at.and_then(|at| line.get(at)).is_some_and(|letter| letter.is_alphanumeric())
        };
        let mut escaped = String::new();
        for (at, &letter) in line.iter().enumerate() {
            let is_markup = "\\`*[]<>|&~#$".contains(letter)
                || (letter == '_' && !(is_word(at.checked_sub(1)) && is_word(Some(at + 1))));
            escaped.extend(
                (self.is_markdown && is_markup).then_some('\\').into_iter().chain([letter]),
            );
        }
        escaped
    }
}

/// Control characters could drive a terminal.
fn printable(text: &str) -> String {
    text.replace(|letter: char| letter.is_control() && letter != '\n' && letter != '\t', "\u{fffd}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_users_text_stays_text() {
        let mut page = Page::markdown();
        page.table(&["a"], [vec!["x|y\n<b>_z_ a_b\u{1b}".to_owned()]]);
        page.verbatim("text", "```\n<b>");
        let text = page.finish();
        assert!(text.contains("| x\\|y \\<b\\>\\_z\\_ a_b\u{fffd} |"), "{text}");
        assert!(text.ends_with("````text\n```\n<b>\n````\n"), "{text}");
    }
}
