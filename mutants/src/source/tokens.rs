//! Rust source as its tokens, without comments and without what rustfmt adds or removes.
//!
//! Whether a comma or a brace is formatting depends on the syntax: `f(a,)` is `f(a)`, but `(a,)` is not
//! `(a)`. So in text that does not parse, such as most of a `macro_rules!`, every token counts.
//! Doc comments are comments.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::ops::Range;

use proc_macro2::{Span, TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Block, Expr, Item, MacroDelimiter, Stmt, UseTree};

#[derive(Debug)]
pub struct Token<'a> {
    /// A word, a literal or one mark. A whole `use` is one token, since rustfmt sorts its parts.
    pub text: Cow<'a, str>,
    /// In bytes.
    pub range: Range<usize>,
    /// Whether it continues an operator, which tells `a && b` from `a & &b`.
    pub is_joined: bool,
    /// Optional punctuation that rustfmt may add or remove just before it.
    pub slack: Vec<&'a str>,
}

impl Token<'_> {
    /// Equal for two tokens that mean the same.
    pub fn meaning(&self) -> (&str, bool) {
        (&self.text, self.is_joined)
    }
}

pub struct Code<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The bytes of each item, statement and match arm, outer ones first.
    pub units: Vec<Range<usize>>,
}

impl<'a> Code<'a> {
    /// Reads a file, some items or some statements. `None` if a bracket or a string is left open.
    pub fn of(text: &'a str) -> Option<Self> {
        let stream: TokenStream = without_preamble(text).parse().ok()?;
        let mut layout = Layout::default();
        if let Ok(file) = syn::parse2(stream.clone()) {
            layout.visit_file(&file);
        } else if let Ok(statements) = Block::parse_within.parse2(stream.clone()) {
            layout.statements(&statements);
        } else {
            layout.opaque.push(0..text.len());
        }
        let mut ranges = Vec::new();
        flatten(stream, text, &mut ranges);
        Some(Code { tokens: layout.tokens(text, &ranges), units: layout.units })
    }

    /// The indices of the tokens that begin within these bytes.
    pub fn indices(&self, bytes: &Range<usize>) -> Range<usize> {
        let index = |offset| self.tokens.partition_point(|token| token.range.start < offset);
        index(bytes.start)..index(bytes.end)
    }
}

/// Whether two pieces of source are the same, formatting and comments aside.
pub fn are_same(one: &str, other: &str) -> bool {
    one == other
        || Code::of(one).zip(Code::of(other)).is_some_and(|(one, other)| {
            one.tokens.iter().map(Token::meaning).eq(other.tokens.iter().map(Token::meaning))
        })
}

/// With spaces for a byte order mark and a `#!` line, so that no offset moves.
pub fn without_preamble(text: &str) -> String {
    let mut rest = text.trim_start_matches('\u{feff}');
    if rest.strip_prefix("#!").is_some_and(|line| !line.trim_start().starts_with('[')) {
        rest = &rest[rest.find('\n').unwrap_or(rest.len())..];
    }
    " ".repeat(text.len() - rest.len()) + rest
}

fn flatten(stream: TokenStream, text: &str, ranges: &mut Vec<Range<usize>>) {
    for tree in stream {
        let Range { start, end } = tree.span().byte_range();
        let (own, last) = (&text[start..end], ranges.len());
        let is_dot =
            |back| last.checked_sub(back).is_some_and(|at| &text[ranges[at].clone()] == ".");
        match tree {
            // The tokens that stand for a doc comment have its span.
            _ if own.starts_with("//") || own.starts_with("/*") => {}
            TokenTree::Group(group) => {
                ranges.push(start..start + 1);
                flatten(group.stream(), text, ranges);
                ranges.push(end - 1..end);
            }
            // `pair.0.1` is lexed with a number `0.1`, and `pair.0 .1` is not.
            TokenTree::Literal(_)
                if let Some(dot) = own.find('.').map(|at| start + at)
                    && own.starts_with(|it: char| it.is_ascii_digit())
                    && is_dot(1)
                    && !is_dot(2) =>
            {
                let parts = [start..dot, dot..dot + 1, dot + 1..end];
                ranges.extend(parts.into_iter().filter(|part| !part.is_empty()));
            }
            _ => ranges.push(start..end),
        }
    }
}

/// What the syntax says of the tokens, each known by its first byte.
#[derive(Default)]
struct Layout {
    dropped: HashSet<usize>,
    /// The commas that make a tuple of one.
    tuple_commas: HashSet<usize>,
    joined: HashSet<usize>,
    /// Tokens that are normalised to one spelling: each one's end and its normalised text.
    respelled: HashMap<usize, (usize, String)>,
    /// Where rustfmt might put a mark.
    slack: Vec<(usize, &'static str)>,
    /// What did not parse.
    opaque: Vec<Range<usize>>,
    units: Vec<Range<usize>>,
}

impl Layout {
    fn tokens<'a>(&self, text: &'a str, ranges: &[Range<usize>]) -> Vec<Token<'a>> {
        let (mut tokens, mut slack) = (Vec::<Token<'a>>::new(), Vec::new());
        let closes = |range: &Range<usize>| matches!(&text[range.clone()], ")" | "]" | "}" | ">");
        for (index, range) in ranges.iter().enumerate() {
            let (own, start) = (&text[range.clone()], range.start);
            if tokens.last().is_some_and(|last| start < last.range.end) {
                continue;
            }
            let is_opaque = self.opaque.iter().any(|opaque| opaque.contains(&start));
            let is_trailing = own == ","
                && ranges.get(index + 1).is_some_and(closes)
                && !(is_opaque || self.tuple_commas.contains(&start));
            slack.extend(closes(range).then_some(","));
            if is_trailing || self.dropped.contains(&start) {
                slack.push(own);
                continue;
            }
            let (end, text) = match self.respelled.get(&start) {
                Some((end, text)) => (*end, Cow::Owned(text.clone())),
                None => (range.end, Cow::Borrowed(own)),
            };
            let doubles = |last: &Token<'_>| last.range.end == start && last.text == own;
            let is_joined = self.joined.contains(&start)
                || (is_opaque && matches!(own, "&" | "|") && tokens.last().is_some_and(doubles));
            let slack = std::mem::take(&mut slack);
            tokens.push(Token { text, range: start..end, is_joined, slack });
        }
        for &(offset, mark) in &self.slack {
            let next = tokens.partition_point(|token| token.range.start < offset);
            tokens.get_mut(next).into_iter().for_each(|token| token.slack.push(mark));
        }
        tokens
    }

    fn drop(&mut self, syntax: impl ToTokens) {
        let trees = syntax.into_token_stream().into_iter();
        self.dropped.extend(trees.map(|tree| tree.span().byte_range().start));
    }

    fn drop_ends(&mut self, group: Span) {
        self.dropped.extend([group.byte_range().start, group.byte_range().end - 1]);
    }

    fn allow(&mut self, offset: usize, marks: &[&'static str]) {
        self.slack.extend(marks.iter().map(|mark| (offset, *mark)));
    }

    fn trailing_comma<T: ToTokens>(&mut self, list: &Punctuated<T, syn::Token![,]>) {
        if let Some(last) = list.pairs().next_back() {
            self.allow(last.value().span().byte_range().end, &[","]);
            self.drop(last.punct());
        }
    }

    fn tuple<T>(&mut self, list: &Punctuated<T, syn::Token![,]>) {
        let only = list.pairs().next().filter(|_| list.len() == 1);
        self.tuple_commas.extend(only.and_then(|it| Some(it.punct()?.span.byte_range().start)));
    }

    /// The body of an arm or a closure, whose braces rustfmt may add or remove.
    fn body(&mut self, body: &Expr) {
        let range = body.span().byte_range();
        self.allow(range.start, &["{"]);
        self.allow(range.end, if is_jump(body) { &["}", ";"] } else { &["}"] });
        let block = match body {
            Expr::Block(it) if it.attrs.is_empty() && it.label.is_none() => &it.block,
            _ => return self.visit_expr(body),
        };
        match &block.stmts[..] {
            [Stmt::Expr(inner, semicolon)] if semicolon.is_none() || is_jump(inner) => {
                self.drop(semicolon);
                self.body(inner);
            }
            [Stmt::Macro(inner)] if inner.semi_token.is_none() => self.visit_stmt_macro(inner),
            _ => return self.visit_block(block),
        }
        self.drop_ends(block.brace_token.span.join());
    }

    fn statements(&mut self, statements: &[Stmt]) {
        let is_empty =
            |it: &Stmt| matches!(it, Stmt::Expr(Expr::Verbatim(tokens), _) if tokens.is_empty());
        let last = statements.iter().rposition(|it| !is_empty(it));
        for (index, statement) in statements.iter().enumerate() {
            self.units.push(statement.span().byte_range());
            if let Stmt::Expr(inner, semicolon) = statement
                && (is_empty(statement)
                    || matches!(inner, Expr::ForLoop(_) | Expr::Loop(_) | Expr::While(_))
                    || (is_jump(inner) && Some(index) == last))
            {
                self.allow(statement.span().byte_range().end, &[";"]);
                self.drop(semicolon);
            }
            self.visit_stmt(statement);
        }
        self.sort_imports(statements.iter().map(|statement| match statement {
            Stmt::Item(item) => Some(item),
            _ => None,
        }));
    }

    /// Sorts each run of adjacent imports, since rustfmt may reorder them.
    fn sort_imports<'i>(&mut self, items: impl Iterator<Item = Option<&'i Item>>) {
        let places = Vec::from_iter(items.map(|item| match item? {
            Item::Use(it)
                if it.attrs.is_empty() && matches!(it.vis, syn::Visibility::Inherited) =>
            {
                Some(it.use_token.span.byte_range().start)
            }
            _ => None,
        }));
        for run in places.split(Option::is_none) {
            let places = || run.iter().flatten();
            let mut texts = Vec::from_iter(places().map(|at| self.respelled[at].1.clone()));
            texts.sort();
            for (place, text) in places().zip(texts) {
                self.respelled.entry(*place).and_modify(|it| it.1 = text);
            }
        }
    }
}

impl<'ast> Visit<'ast> for Layout {
    fn visit_file(&mut self, file: &'ast syn::File) {
        visit::visit_file(self, file);
        self.sort_imports(file.items.iter().map(Some));
    }

    fn visit_item(&mut self, item: &'ast Item) {
        self.units.push(item.span().byte_range());
        visit::visit_item(self, item);
    }

    fn visit_impl_item(&mut self, item: &'ast syn::ImplItem) {
        self.units.push(item.span().byte_range());
        visit::visit_impl_item(self, item);
    }

    fn visit_trait_item(&mut self, item: &'ast syn::TraitItem) {
        self.units.push(item.span().byte_range());
        visit::visit_trait_item(self, item);
    }

    fn visit_item_use(&mut self, item: &'ast syn::ItemUse) {
        let mut paths = imported(&item.tree);
        paths.sort();
        let root = if item.leading_colon.is_some() { "::" } else { "" };
        let text = format!("use {root}{{{}}};", paths.join(", "));
        let end = item.semi_token.span.byte_range().end;
        self.respelled.insert(item.use_token.span.byte_range().start, (end, text));
    }

    fn visit_block(&mut self, block: &'ast Block) {
        self.statements(&block.stmts);
    }

    fn visit_arm(&mut self, arm: &'ast syn::Arm) {
        let range = arm.span().byte_range();
        self.allow(arm.pat.span().byte_range().start, &["|"]);
        self.allow(range.end, &[","]);
        self.units.push(range);
        self.drop(arm.comma);
        self.visit_pat(&arm.pat);
        self.body(&arm.body);
    }

    fn visit_pat_or(&mut self, pattern: &'ast syn::PatOr) {
        self.drop(pattern.leading_vert);
        visit::visit_pat_or(self, pattern);
    }

    fn visit_expr_closure(&mut self, closure: &'ast syn::ExprClosure) {
        self.trailing_comma(&closure.inputs);
        closure.inputs.iter().for_each(|input| self.visit_pat(input));
        self.visit_return_type(&closure.output);
        self.body(&closure.body);
    }

    fn visit_expr_paren(&mut self, outer: &'ast syn::ExprParen) {
        let range = outer.paren_token.span.join().byte_range();
        self.allow(range.start + 1, &["("]);
        self.allow(range.end - 1, &[")"]);
        if let Expr::Paren(inner) = &*outer.expr {
            self.drop_ends(inner.paren_token.span.join());
        }
        visit::visit_expr_paren(self, outer);
    }

    fn visit_bin_op(&mut self, operator: &'ast syn::BinOp) {
        let rest = operator.to_token_stream().into_iter().skip(1);
        self.joined.extend(rest.map(|mark| mark.span().byte_range().start));
    }

    fn visit_expr_tuple(&mut self, tuple: &'ast syn::ExprTuple) {
        self.tuple(&tuple.elems);
        visit::visit_expr_tuple(self, tuple);
    }

    fn visit_pat_tuple(&mut self, tuple: &'ast syn::PatTuple) {
        self.tuple(&tuple.elems);
        visit::visit_pat_tuple(self, tuple);
    }

    fn visit_type_tuple(&mut self, tuple: &'ast syn::TypeTuple) {
        self.tuple(&tuple.elems);
        visit::visit_type_tuple(self, tuple);
    }

    fn visit_type_path(&mut self, path: &'ast syn::TypePath) {
        for segment in &path.path.segments {
            if let syn::PathArguments::AngleBracketed(arguments) = &segment.arguments {
                self.allow(arguments.lt_token.span.byte_range().start, &[":"]);
                self.drop(arguments.colon2_token);
            }
        }
        visit::visit_type_path(self, path);
    }

    fn visit_generics(&mut self, generics: &'ast syn::Generics) {
        if generics.params.is_empty() {
            self.drop(generics.lt_token);
            self.drop(generics.gt_token);
        }
        visit::visit_generics(self, generics);
    }

    fn visit_where_clause(&mut self, clause: &'ast syn::WhereClause) {
        self.drop(clause.predicates.is_empty().then_some(clause.where_token));
        self.trailing_comma(&clause.predicates);
        visit::visit_where_clause(self, clause);
    }

    fn visit_abi(&mut self, abi: &'ast syn::Abi) {
        self.drop(abi.name.as_ref().filter(|name| name.value() == "C"));
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        let whole = call.delimiter.span().join().byte_range();
        if call.path.is_ident("vec") {
            self.respelled.insert(whole.start, (whole.start + 1, "[".to_owned()));
            self.respelled.insert(whole.end - 1, (whole.end, "]".to_owned()));
        }
        // rustfmt leaves what is in braces alone, and what it cannot read as code.
        if matches!(call.delimiter, MacroDelimiter::Brace(_)) {
            self.opaque.push(whole);
        } else if let Ok(list) =
            call.parse_body_with(Punctuated::<Expr, syn::Token![,]>::parse_terminated)
        {
            list.iter().for_each(|argument| self.visit_expr(argument));
        } else if let Ok(statements) = call.parse_body_with(Block::parse_within) {
            self.statements(&statements);
        } else {
            self.opaque.push(whole);
        }
    }
}

fn is_jump(expression: &Expr) -> bool {
    matches!(expression, Expr::Break(_) | Expr::Continue(_) | Expr::Return(_))
}

fn imported(tree: &UseTree) -> Vec<String> {
    match tree {
        UseTree::Group(group) => group.items.iter().flat_map(imported).collect(),
        UseTree::Path(path) => {
            imported(&path.tree).iter().map(|rest| format!("{}::{rest}", path.ident)).collect()
        }
        leaf => vec![leaf.to_token_stream().to_string()],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn what_a_formatter_changes_makes_no_difference() {
        for (one, other) in [
            ("f(a, [b], C { d })", "f(\n a, // one\n [b,], /* two /* deep */ */ C { d, },\n)"),
            ("\u{feff}#!/bin/run\n//! É\n/// Doc\nfn f<>() where {}", "/** Other */ fn f() {}"),
            ("fn f<A,>(&self,) where A: B<C,>, {}", "fn f<A>(&self) where A: B<C> {}"),
            ("match a { | B => c, D => return, }", "match a { B => { c } D => { return; } }"),
            ("match a { B => { c(); }, _ => m!{} }", "match a { B => { c(); } _ => { m!{} } }"),
            ("f(|a,| { { a + 1 } })", "f(|a| a + 1)"),
            ("assert!(all(|a| { a }),)", "assert!(all(|a| a))"),
            ("if a { break };; while b {};", "if a { break; }; while b {}"),
            ("let a: Vec::<Vec<B> > = vec!(((1)); & &c);", "let a: Vec<Vec<B>> = vec![(1); &&c];"),
            ("pair.0 .1", "pair.0.1"),
            ("fn f() { use b::{d, c}; use a::{e}; }", "fn f() { use a::e; use b::{c, d}; }"),
            ("extern fn f() {}", "extern \"C\" fn f() {}"),
        ] {
            assert!(are_same(one, other), "{one} and {other}");
        }
    }

    #[test]
    fn marks_that_mean_something_make_a_difference() {
        for (one, other) in [
            ("(a,)", "(a)"),
            ("let (a,) = b;", "let (a) = b;"),
            ("let a: (B,);", "let a: (B);"),
            ("f(a, -b)", "f(a - b)"),
            ("a && b", "a & &b"),
            ("m! { a && b }", "m! { a & &b }"),
            ("m! { (a,) }", "m! { (a) }"),
            ("fn f() { a }", "fn f() { a; }"),
            ("f(|| { a(); })", "f(|| a())"),
            ("f(|| { a } + b)", "f(|| a + b)"),
            ("if a { b(); } c();", "if a { b(); c(); }"),
            ("(a + b) * c", "a + b * c"),
            ("\"a, b\"", "\"a b\""),
            ("\"a // b\"", "\"a // c\""),
            ("0..1.5", "0..1 .5"),
            ("use a::b;", "use a::c;"),
            ("f(a", "f(a "),
        ] {
            assert!(!are_same(one, other), "{one} and {other}");
        }
    }

    #[test]
    fn a_token_knows_its_bytes() {
        let text = "\u{feff}/// 龍\nconst É: &'static str = \"é\"; // é";
        let code = Code::of(text).unwrap();
        let found = Vec::from_iter(code.tokens.iter().map(|token| &text[token.range.clone()]));
        assert_eq!(found, ["const", "É", ":", "&", "'", "static", "str", "=", "\"é\"", ";"]);
    }
}
