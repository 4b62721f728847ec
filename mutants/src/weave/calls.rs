//! The calls in a value that replaces a function's body.

use std::ops::Range;

use syn::punctuated::Punctuated;
use syn::visit::{self, Visit};
use syn::{Expr, Token};

use crate::source::range_of;

pub const DEFAULT: &str = "Default::default";

pub struct Call {
    /// Such as `String::new`, `.into` or `vec!`. It is empty if what is called has no path.
    pub name: String,
    pub has_arguments: bool,
    pub range: Range<usize>,
}

/// In source order, outer calls first. Those among a macro's arguments count too.
pub fn all_in(value: &Expr) -> Vec<Call> {
    let mut calls = Calls(Vec::new());
    calls.visit_expr(value);
    calls.0
}

struct Calls(Vec<Call>);

impl Visit<'_> for Calls {
    fn visit_expr(&mut self, expression: &Expr) {
        let call = match expression {
            Expr::Call(call) => {
                let path = if let Expr::Path(it) = &*call.func { Some(&it.path) } else { None };
                Some((path.map(name_of).unwrap_or_default(), !call.args.is_empty()))
            }
            Expr::MethodCall(call) => Some((format!(".{}", call.method), true)),
            Expr::Macro(call) => Some((name_of(&call.mac.path) + "!", !call.mac.tokens.is_empty())),
            _ => None,
        };
        if let Some((name, has_arguments)) = call {
            self.0.push(Call { name, has_arguments, range: range_of(expression) });
        }
        visit::visit_expr(self, expression);
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let arguments = call.parse_body_with(Punctuated::<Expr, Token![,]>::parse_terminated);
        arguments.iter().flatten().for_each(|argument| self.visit_expr(argument));
    }
}

fn name_of(path: &syn::Path) -> String {
    Vec::from_iter(path.segments.iter().map(|segment| segment.ident.to_string())).join("::")
}
