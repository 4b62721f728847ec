//! The macros whose arguments are only ever expressions, so that a call can stand where a constant
//! stood. If such a macro needs the value at compile time, the call does not compile.

use std::collections::BTreeMap;

use proc_macro2::{TokenStream, TokenTree};
use syn::visit::Visit;

/// Those of std, anyhow, approx, log, proptest and smallvec, and of Bevy and macroquad, which log
/// under the same names.
const KNOWN: &str = "
    assert assert_eq assert_ne dbg debug_assert debug_assert_eq debug_assert_ne eprint eprintln format
    format_args panic print println todo unimplemented unreachable vec write writeln
    anyhow bail ensure
    abs_diff_eq assert_abs_diff_eq assert_relative_eq assert_ulps_eq relative_eq ulps_eq
    debug error info trace warn
    prop_assert prop_assert_eq prop_assert_ne prop_assume
    smallvec";

/// The fragment specifiers that match a constant's name and a function call alike.
const BLIND_FRAGMENTS: [&str; 4] = ["block", "expr", "expr_2021", "literal"];

/// For each of the project's own macros, whether all of that name take only expressions.
#[derive(Debug, Default)]
pub struct Macros(BTreeMap<String, bool>);

impl Macros {
    pub fn defined_in<'a>(texts: impl Iterator<Item = &'a str>) -> Macros {
        let mut macros = Macros::default();
        let files = texts.filter(|text| text.contains("macro_rules")).map(syn::parse_str);
        files.flatten().for_each(|file| macros.visit_file(&file));
        macros
    }

    pub fn takes_expressions(&self, path: &syn::Path) -> bool {
        path.segments.last().is_some_and(|last| {
            let is_known = || KNOWN.split_whitespace().any(|known| last.ident == known);
            self.0.get(&last.ident.to_string()).copied().unwrap_or_else(is_known)
        })
    }
}

impl Visit<'_> for Macros {
    fn visit_item_macro(&mut self, item: &syn::ItemMacro) {
        let Some(name) = &item.ident else { return };
        let is_plain = self.0.entry(name.to_string()).or_insert(true);
        // A rule is a matcher, the two marks of `=>`, a body and a semicolon.
        let tokens = item.mac.tokens.clone().into_iter();
        *is_plain &= is_blind(tokens.step_by(5).collect());
        *is_plain &= !item.mac.tokens.to_string().contains("stringify");
    }
}

/// Whether the matchers' only identifiers are in `$name:fragment`, with one of `BLIND_FRAGMENTS`.
fn is_blind(matchers: TokenStream) -> bool {
    let tokens = Vec::from_iter(matchers);
    let follows = |at: usize, mark| matches!(tokens[..at].last(), Some(TokenTree::Punct(it)) if it.as_char() == mark);
    tokens.iter().enumerate().all(|(at, token)| match token {
        TokenTree::Group(group) => is_blind(group.stream()),
        TokenTree::Ident(word) => {
            follows(at, '$') || (follows(at, ':') && BLIND_FRAGMENTS.iter().any(|it| word == it))
        }
        _ => true,
    })
}
