//! Prepares a mutated copy of an expression to stand beside the original.

use proc_macro2::{TokenStream, TokenTree};

use super::outline::{Kind, Outline, Repeat};
use super::splice::{Wrap, splice};

pub const STEP: &str = "__playproof::step(&mut 0);";

/// The copy on one line, so that `line!()` stays right below it, and with its steps counted.
/// `None` if it does not parse.
pub fn prepare(code: &str) -> Option<String> {
    let outline = Outline::of_expression(&syn::parse_str(code).ok()?);
    let is_runtime = |index: usize| match &outline.nodes[index].kind {
        Kind::Body(function) => function.const_keyword.is_none(),
        kind => !matches!(kind, Kind::Constant { .. }),
    };
    let repeats = outline
        .repeats
        .iter()
        .filter(|repeat| outline.around(repeat.range.clone()).all(is_runtime));
    one_line(&splice::<()>(code, repeats.flat_map(count_steps).collect()).into_string())
}

/// Counts a step each time that a loop's or a closure's body begins.
pub fn count_steps<L>(Repeat { range, whole_loop }: &Repeat) -> Vec<Wrap<L>> {
    match whole_loop {
        None => vec![Wrap::new(range.clone(), format!("{{ {STEP} "), " }")],
        Some(whole) => vec![
            Wrap::new(whole.clone(), "{ let mut __laps = 0; ", " }"),
            Wrap::new(range.clone(), "__playproof::lap(&mut __laps);", ""),
        ],
    }
}

/// The same tokens with the same spacing, which `stringify!` sees, but no comments or line breaks.
pub fn one_line(code: &str) -> Option<String> {
    if !code.contains('\n') && !code.contains("//") {
        return Some(code.to_owned());
    }
    let mut line = Line { code, text: String::new(), end: 0 };
    line.add_all(code.parse().ok()?);
    Some(line.text)
}

struct Line<'a> {
    code: &'a str,
    text: String,
    /// Where the last token ended in `code`.
    end: usize,
}

impl Line<'_> {
    fn add_all(&mut self, tokens: TokenStream) {
        for token in tokens {
            let range = token.span().byte_range();
            // A doc comment arrives as tokens that all span the comment.
            if self.code[range.clone()].starts_with("//")
                || self.code[range.clone()].starts_with("/*")
            {
                continue;
            }
            match token {
                TokenTree::Group(group) => {
                    self.add(range.start..range.start + 1);
                    self.add_all(group.stream());
                    self.add(range.end - 1..range.end);
                }
                _ => self.add(range),
            }
        }
    }

    fn add(&mut self, range: std::ops::Range<usize>) {
        if std::mem::replace(&mut self.end, range.end) < range.start {
            self.text.push(' ');
        }
        let token = &self.code[range];
        match token.contains('\n').then(|| syn::parse_str::<syn::LitStr>(token)) {
            Some(Ok(string)) => self.text += &format!("{:?}", string.value()),
            _ => self.text += token,
        }
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_copy_loses_comments_and_line_breaks_and_counts_its_steps() {
        let code = "{\n/// doc\nlet a = \"x\ny\"; // note\nloop { a.map(|b| b) }\n}";
        let expected = r#"{ let a = "x\ny"; { let mut __laps = 0; loop {__playproof::lap(&mut __laps); a.map(|b| { __playproof::step(&mut 0); b }) } } }"#;
        assert_eq!(prepare(code).as_deref(), Some(expected));
    }

    #[test]
    fn a_loop_that_the_compiler_runs_counts_no_steps() {
        let code = "{ const N: u8 = loop { break 1 }; N }";
        assert_eq!(prepare(code).as_deref(), Some(code));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn one_line_keeps_every_token(code in r#"(a|é|1\.5|'b |"s//"|-|>|&|\(x\n\)|\n| |// c\n|/\* d \*/ ){0,20}"#) {
            prop_assume!(code.parse::<TokenStream>().is_ok());
            let line = one_line(&code).unwrap();
            let tokens = |text: &str| text.parse::<TokenStream>().unwrap().to_string();
            prop_assert!(!line.contains('\n'));
            prop_assert_eq!(tokens(&line), tokens(&code));
        }
    }
}
