//! Finds an entry's `code` in the source. It is any stretch of text, so it need not lex or parse.

use crate::source::tokens::{Code, Token};

/// Whether `fragment` is a run of whole tokens that holds the one at `index`, formatting aside.
pub fn surrounds(fragment: &str, text: &str, code: &Code<'_>, index: usize) -> bool {
    // A line may begin in the middle of a comment.
    let after_comments = fragment.match_indices("*/").map(|(at, _)| &fragment[at + 2..]);
    std::iter::once(fragment).chain(after_comments).any(|fragment| {
        // Each token takes at least a byte of it.
        (index.saturating_sub(fragment.len())..=index).any(|first| {
            let tokens = code.tokens.get(first..).unwrap_or_default();
            let as_whole = read(fragment, text, tokens);
            let from_within =
                || Some(1 + read(past_string(fragment, tokens.first()?)?, text, &tokens[1..])?);
            as_whole.or_else(from_within).is_some_and(|count| first + count > index)
        })
    })
}

/// How many of these tokens the fragment matches. `None` if it has other text too.
fn read(fragment: &str, text: &str, tokens: &[Token<'_>]) -> Option<usize> {
    // Punctuation may be the next token or optional formatting, so both readings are tracked.
    let mut rests = vec![past_blanks(fragment)];
    let mut count = None;
    for (index, token) in tokens.iter().enumerate() {
        let mut at = 0;
        while let Some(&rest) = rests.get(at) {
            for rest in
                token.slack.iter().filter_map(|mark| rest.strip_prefix(mark)).map(past_blanks)
            {
                rests.extend((!rests.contains(&rest)).then_some(rest));
            }
            at += 1;
        }
        count = rests.contains(&"").then_some(index).or(count);
        rests = rests.iter().filter_map(|rest| past(rest, text, token)).map(past_blanks).collect();
        if rests.is_empty() {
            return count;
        }
    }
    rests.contains(&"").then_some(tokens.len()).or(count)
}

/// What follows the token, if the fragment begins with it.
fn past<'a>(fragment: &'a str, text: &str, token: &Token<'_>) -> Option<&'a str> {
    let own = &text[token.range.clone()];
    let is_letter = |letter: char| letter.is_alphanumeric() || letter == '_';
    if token.text.starts_with("use ") {
        return Some(fragment.strip_prefix("use ")?.split_once(';').map_or("", |(_, rest)| rest));
    }
    // The source may be from before rustfmt gave `vec!` its brackets, or the fragment may.
    if matches!(token.text, std::borrow::Cow::Owned(_)) {
        return fragment.strip_prefix(if token.text == "[" {
            ['[', '(', '{']
        } else {
            [']', ')', '}']
        });
    }
    // A line may end in the middle of a string.
    if fragment.contains('"') && own.starts_with(fragment.trim_end()) {
        return Some("");
    }
    let rest = fragment.strip_prefix(own)?;
    (!(own.ends_with(is_letter) && rest.starts_with(is_letter))).then_some(rest)
}

/// What follows the token, if it is a string in the middle of which the fragment begins.
fn past_string<'a>(fragment: &'a str, token: &Token<'_>) -> Option<&'a str> {
    let ends = fragment.match_indices(['"', '#']).map(|(at, _)| fragment.split_at(at + 1));
    let is_string = token.text.len() > 1 && token.text.ends_with(['"', '#']);
    ends.rev().find(|(tail, _)| is_string && token.text.ends_with(tail)).map(|(_, rest)| rest)
}

fn past_blanks(mut text: &str) -> &str {
    let mut depth = 0;
    loop {
        text = text.trim_start();
        text = match text.get(..2) {
            Some("//") if depth == 0 => text.split_once('\n').map_or("", |(_, rest)| rest),
            Some("/*") => {
                depth += 1;
                &text[2..]
            }
            Some("*/") if depth > 0 => {
                depth -= 1;
                &text[2..]
            }
            _ if depth > 0 && !text.is_empty() => &text[text.ceil_char_boundary(1)..],
            _ => return text,
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Whether the fragment is found around the `%` of these statements.
    fn is_found(fragment: &str, statements: &str) -> bool {
        let text = format!("fn f() {{ {statements} }}");
        let (code, at) = (Code::of(&text).unwrap(), text.find('%').unwrap());
        surrounds(fragment, &text, &code, code.indices(&(at..at)).start)
    }

    #[test]
    fn a_fragment_is_found_whatever_it_cuts_through_and_however_the_code_is_laid_out() {
        for (fragment, statements) in [
            ("a%b", "g(1 + a % b + 2)"),
            ("} else if a % b > 0 { // odd", "if c {} else if a % b > 0 {}"),
            ("a % b,", "g(a % b)"),
            ("g(a % b)", "g(\na /* one */ % b,\n)"),
            ("A => a % b,", "match c { A => { a % b } B => 1 }"),
            ("A => { return a % b; }", "match c { A => return a % b, B => 1 }"),
            (".map(|a| {\n a % b\n })", "c.map(|a| a % b)"),
            ("((a % b))", "(a % b)"),
            ("vec!(a % b)", "vec![a % b]"),
            ("use b::{d, c}; a % b", "use b::{c, d}; a % b"),
            ("two\", a % b, \"three", "g(\"one\ntwo\", a % b, \"three\nfour\")"),
            ("two */ a % b /* three", "/* one\ntwo */ a % b /* three\nfour */"),
            ("g('\"', a % b) // é", "g('\"', a % b)"),
        ] {
            assert!(is_found(fragment, statements), "{fragment} in {statements}");
        }
    }

    #[test]
    fn a_fragment_is_not_found_once_a_token_of_it_has_changed() {
        for (fragment, statements) in [
            ("a % b", "a % b_c"),
            ("a % b", "c_a % b"),
            ("a % b_c", "a % b"),
            ("a % 1", "a % 10"),
            ("a % 1", "a % 1.5"),
            ("a % 1.5", "a % 1"),
            ("5 % a", "1.5 % a"),
            ("let c = a % b;", "let c = a % b + 1;"),
            ("a % b,", "g(a % b + 1, c)"),
            ("if a % b > c {", "if a % b > c + 1 {}"),
            ("g(a % b, -c)", "g(a % b - c)"),
            ("g(a % b - c)", "g(a % b, -c)"),
            ("g(\"a, b\", a % b)", "g(\"ab\", a % b)"),
            ("g(a % b, \"c\")", "g(a % b, \"c \")"),
            ("a + b", "a + b; a % b"),
            ("// a % b", "a % b"),
        ] {
            assert!(!is_found(fragment, statements), "{fragment} in {statements}");
        }
    }
}
