//! Finds the local variables whose type depends on how they are used.
//!
//! Behind a switch the original code remains, and still drives type inference. So a mutant that
//! removes a use of such a variable needs its own copy of the function body.

use std::collections::BTreeSet;

use proc_macro2::{TokenStream, TokenTree};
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
        let is_open = |token: &TokenTree| match token {
            TokenTree::Ident(name) => self.0.contains(&name.to_string()),
            // `"{count}"` uses `count`.
            TokenTree::Literal(text) => {
                self.0.iter().any(|it| text.to_string().contains(&format!("{{{it}")))
            }
            _ => false,
        };
        !self.0.is_empty() && has_token(code, is_open)
    }

    fn bind(&mut self, pattern: &Pat, value: Option<&Expr>) {
        if !matches!(pattern, Pat::Type(_)) && value.is_none_or(|value| self.is_open(value)) {
            Bindings(&mut self.0).visit_pat(pattern);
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
    has_token(
        code,
        |token| matches!(token, TokenTree::Literal(it) if matches!(Lit::new(it.clone()), Lit::Int(_) | Lit::Float(_))),
    )
}

/// Also true if the code does not lex, which errs on the safe side: the mutant gets its own body.
fn has_token(code: &str, is_wanted: impl Fn(&TokenTree) -> bool) -> bool {
    let Ok(tokens) = code.parse::<TokenStream>() else { return true };
    let mut left = Vec::from_iter(tokens);
    while let Some(token) = left.pop() {
        match token {
            TokenTree::Group(group) => left.extend(group.stream()),
            token if is_wanted(&token) => return true,
            _ => {}
        }
    }
    false
}

/// Collects the variables that a pattern binds.
struct Bindings<'a>(&'a mut BTreeSet<String>);

impl Visit<'_> for Bindings<'_> {
    fn visit_pat_ident(&mut self, binding: &syn::PatIdent) {
        self.0.insert(binding.ident.to_string());
        visit::visit_pat_ident(self, binding);
    }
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
