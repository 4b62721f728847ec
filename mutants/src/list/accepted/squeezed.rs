//! Source text with its formatting removed. It confuses `a * b` with `a * bc`, so it never decides
//! whether an entry matches. It only selects the mutants that an `nth` counts, which must not
//! change for entries that are already written.

pub fn is_layout(letter: char) -> bool {
    letter.is_whitespace() || ",;{}".contains(letter)
}

/// Source without line comments, spaces, and the marks that a formatter adds and removes.
pub struct Squeezed {
    text: String,
    /// For each byte, where its character began in the source.
    offsets: Vec<usize>,
}

impl Squeezed {
    pub fn of(source: &str) -> Squeezed {
        let (mut text, mut offsets) = (String::new(), Vec::new());
        let (mut is_comment, mut is_string) = (false, false);
        for (at, letter) in source.char_indices() {
            is_string = letter != '\n' && is_string != (letter == '"');
            is_comment =
                letter != '\n' && (is_comment || (!is_string && source[at..].starts_with("//")));
            if !is_comment && !is_layout(letter) {
                text.push(letter);
                offsets.resize(text.len(), at);
            }
        }
        Squeezed { text, offsets }
    }

    pub fn has_around(&self, code: &str, offset: usize) -> bool {
        let code = Squeezed::of(code).text;
        let (before, after) = self.text.split_at(self.offsets.partition_point(|&at| at < offset));
        code.char_indices()
            .any(|(cut, _)| before.ends_with(&code[..cut]) && after.starts_with(&code[cut..]))
    }
}
