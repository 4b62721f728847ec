//! Finds the local variables whose type depends on how they are used.
//!
//! Behind a switch the original code stays, and still gives such a variable its type. A mutant that
//! removes one of its uses therefore needs a body of its own.

use std::collections::BTreeSet;

use syn::visit::{self, Visit};
use syn::{Expr, Lit, Pat};

/// Methods that return whatever type is asked of them.
const GENERIC_METHODS: [&str; 8] =
    ["collect", "into", "parse", "product", "random", "sum", "try_into", "unzip"];

#[derive(Debug, Default)]
pub struct OpenLocals(BTreeSet<String>);

impl OpenLocals {
    pub fn of(body: &syn::Block) -> Self {
        let mut locals = OpenLocals::default();
        locals.visit_block(body);
        locals
    }

    pub fn are_named_in(&self, code: &str) -> bool {
        words(code).any(|word| self.0.contains(word))
    }

    fn bind(&mut self, pattern: &Pat, value: Option<&Expr>) {
        if !matches!(pattern, Pat::Type(_)) && value.is_none_or(|value| self.is_open(value)) {
            self.0.extend(words(&quote::quote!(#pattern).to_string()).map(str::to_owned));
        }
    }

    /// False only where the expression plainly has a type of its own.
    fn is_open(&self, value: &Expr) -> bool {
        match value {
            Expr::Lit(literal) => {
                matches!(literal.lit, Lit::Int(_) | Lit::Float(_))
                    && literal.lit.suffix().is_empty()
            }
            Expr::Path(path) => path
                .path
                .get_ident()
                .is_some_and(|name| name == "None" || self.0.contains(&name.to_string())),
            Expr::MethodCall(call) => {
                let is_generic = call.turbofish.is_none()
                    && GENERIC_METHODS.iter().any(|name| call.method == name);
                is_generic || self.is_open(&call.receiver)
            }
            Expr::Binary(binary) => self.is_open(&binary.left) && self.is_open(&binary.right),
            Expr::Field(syn::ExprField { base: inner, .. })
            | Expr::Index(syn::ExprIndex { expr: inner, .. })
            | Expr::Paren(syn::ExprParen { expr: inner, .. })
            | Expr::Reference(syn::ExprReference { expr: inner, .. })
            | Expr::Try(syn::ExprTry { expr: inner, .. })
            | Expr::Unary(syn::ExprUnary { expr: inner, .. }) => self.is_open(inner),
            Expr::Cast(_) => false,
            _ => true,
        }
    }
}

/// Whether the code has a number in it, whose type its surroundings may decide.
pub fn has_number(code: &str) -> bool {
    words(code).any(|word| word.starts_with(|letter: char| letter.is_ascii_digit()))
}

pub fn has_word(code: &str, word: &str) -> bool {
    words(code).any(|it| it == word)
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|letter: char| !letter.is_alphanumeric() && letter != '_')
        .filter(|word| !matches!(*word, "" | "mut" | "ref" | "_"))
}

impl Visit<'_> for OpenLocals {
    fn visit_local(&mut self, local: &syn::Local) {
        self.bind(&local.pat, local.init.as_ref().map(|init| &*init.expr));
        visit::visit_local(self, local);
    }

    fn visit_expr_for_loop(&mut self, repeat: &syn::ExprForLoop) {
        self.bind(&repeat.pat, Some(&repeat.expr));
        visit::visit_expr_for_loop(self, repeat);
    }
}
