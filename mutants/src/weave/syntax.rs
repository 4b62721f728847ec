//! Questions about one piece of syntax, whatever surrounds it.

use std::ops::Range;

use quote::ToTokens;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr};

/// What a piece of syntax contains.
#[derive(Default)]
pub struct Search {
    pub opaque_type: bool,
    pub implementation: bool,
    pub early_return: bool,
    pub call: bool,
    /// A `cfg` or `cfg_attr` attribute.
    pub cfg: bool,
    repeat: bool,
    variable: bool,
    /// The result of a call is used as a place, so it may be a guard whose drop time matters.
    pub temporary: bool,
}

impl Search {
    pub fn finds(visit: impl FnOnce(&mut Search)) -> Search {
        let mut search = Search::default();
        visit(&mut search);
        search
    }
}

impl Visit<'_> for Search {
    fn visit_type_impl_trait(&mut self, _: &syn::TypeImplTrait) {
        self.opaque_type = true;
    }

    fn visit_item(&mut self, item: &syn::Item) {
        let calls = self.call;
        visit::visit_item(self, item);
        self.call = calls;
    }

    fn visit_macro(&mut self, _: &syn::Macro) {
        self.call = true;
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        self.cfg |= ["cfg", "cfg_attr"].iter().any(|name| attribute.path().is_ident(name));
    }

    fn visit_item_impl(&mut self, _: &syn::ItemImpl) {
        self.implementation = true;
    }

    fn visit_expr(&mut self, expression: &Expr) {
        let place = match expression {
            Expr::Field(field) => Some(&field.base),
            Expr::Index(index) => Some(&index.expr),
            Expr::MethodCall(call) => Some(&call.receiver),
            Expr::Reference(reference) => Some(&reference.expr),
            Expr::Unary(unary) if matches!(unary.op, syn::UnOp::Deref(_)) => Some(&unary.expr),
            _ => None,
        };

        self.call |= is_call(expression);
        self.repeat |= matches!(expression, Expr::ForLoop(_) | Expr::Loop(_) | Expr::While(_));
        self.variable |=
            matches!(expression, Expr::Path(it) if it.path.get_ident().is_some_and(is_lower));
        self.temporary |= place.is_some_and(|place| is_call(place));
        let had_return = self.early_return || matches!(expression, Expr::Return(_));
        self.early_return = had_return;
        visit::visit_expr(self, expression);
        if matches!(expression, Expr::Closure(_) | Expr::Async(_)) {
            // A `return` in there is its own.
            self.early_return = had_return;
        }
    }
}

fn is_lower(name: &syn::Ident) -> bool {
    !name.to_string().starts_with(char::is_uppercase)
}

/// Whether this is such as `&[(-1, 0), (UP, 2)]`, and short enough to be copied for each mutant.
pub fn is_short_constant_array(borrow: &syn::ExprReference) -> bool {
    const BYTES_MAX: usize = 400;
    let inside = || Search::finds(|search| search.visit_expr(&borrow.expr));
    let array = if let Expr::Index(slice) = &*borrow.expr { &slice.expr } else { &borrow.expr };
    matches!(&**array, Expr::Array(it) if it.bracket_token.span.join().byte_range().len() <= BYTES_MAX)
        && borrow.mutability.is_none()
        && matches!(inside(), Search { call: false, variable: false, .. })
}

pub fn item_type(output: &syn::ReturnType) -> Option<String> {
    let syn::ReturnType::Type(_, output) = output else { return None };
    let syn::Type::ImplTrait(opaque) = &**output else { return None };
    let mut traits = opaque.bounds.iter().filter_map(|bound| match bound {
        syn::TypeParamBound::Trait(bound) => bound.path.segments.last(),
        _ => None,
    });
    let (only, None) = (traits.next()?, traits.next()) else { return None };
    let syn::PathArguments::AngleBracketed(list) = &only.arguments else { return None };
    let syn::GenericArgument::AssocType(item) = list.args.first()? else { return None };
    let is_nameable = !Search::finds(|search| search.visit_type(&item.ty)).opaque_type;
    (only.ident == "Iterator" && is_nameable).then(|| item.ty.to_token_stream().to_string())
}

pub fn forced_inlining(attribute: &syn::Attribute) -> Option<Range<usize>> {
    let list = attribute.meta.require_list().ok().filter(|list| list.path.is_ident("inline"))?;
    let is_outer = matches!(attribute.style, syn::AttrStyle::Outer);
    (is_outer && list.tokens.to_string() == "always")
        .then(|| list.delimiter.span().join().byte_range())
}

pub fn is_owned(parameter: &syn::FnArg) -> bool {
    let kind = match parameter {
        syn::FnArg::Receiver(receiver) => match &receiver.kind {
            syn::ReceiverKind::Typed(_, kind) => &**kind,
            kind => return matches!(kind, syn::ReceiverKind::Value),
        },
        syn::FnArg::Typed(typed) => &*typed.ty,
    };
    match kind {
        syn::Type::Path(path) => path.path.get_ident().is_none_or(|name| !is_lower(name)),
        _ => !matches!(kind, syn::Type::Reference(_)),
    }
}

fn is_call(expression: &Expr) -> bool {
    match expression {
        Expr::Paren(inner) => is_call(&inner.expr),
        _ => matches!(
            expression,
            Expr::Call(_) | Expr::MethodCall(_) | Expr::Macro(_) | Expr::Try(_) | Expr::Await(_)
        ),
    }
}

/// Whether a loop has a small constant range and a body with no calls or loops, so that it needs no
/// step count.
pub fn is_straight_code(repeat: &Expr) -> bool {
    const LAPS_MAX: u64 = 16;
    let is_small = |bound: &Option<Box<Expr>>| match bound.as_deref() {
        Some(Expr::Lit(syn::ExprLit { lit: syn::Lit::Int(number), .. })) => {
            number.base10_parse().is_ok_and(|number: u64| number <= LAPS_MAX)
        }
        _ => false,
    };
    let Expr::ForLoop(repeat) = repeat else { return false };
    let body = || Search::finds(|search| search.visit_block(&repeat.body));
    matches!(&*repeat.expr, Expr::Range(range) if is_small(&range.start) && is_small(&range.end))
        && matches!(body(), Search { call: false, repeat: false, .. })
}

/// Whether the value is a closure, or an iterator that holds one. A wrong guess costs only time.
pub fn keeps_a_closure(expression: &Expr) -> bool {
    const ADAPTERS: [&str; 14] = [
        "chain",
        "cloned",
        "copied",
        "enumerate",
        "filter",
        "filter_map",
        "flat_map",
        "flatten",
        "map",
        "rev",
        "scan",
        "skip",
        "take",
        "take_while",
    ];
    match expression {
        Expr::Closure(_) => true,
        Expr::MethodCall(call) if ADAPTERS.iter().any(|name| call.method == name) => {
            call.args.iter().chain([&*call.receiver]).any(keeps_a_closure)
        }
        _ => false,
    }
}

pub fn is_place(expression: &Expr) -> bool {
    match expression {
        Expr::Paren(inner) => is_place(&inner.expr),
        Expr::Unary(unary) => matches!(unary.op, syn::UnOp::Deref(_)),
        _ => matches!(
            expression,
            Expr::Field(_) | Expr::Index(_) | Expr::Path(_) | Expr::Reference(_)
        ),
    }
}

pub fn is_lazy(binary: &syn::ExprBinary) -> bool {
    matches!(binary.op, BinOp::And(_) | BinOp::Or(_))
}

pub fn has_let(expression: &Expr) -> bool {
    match expression {
        Expr::Binary(binary) => {
            matches!(binary.op, BinOp::And(_)) && (has_let(&binary.left) || has_let(&binary.right))
        }
        _ => matches!(expression, Expr::Let(_)),
    }
}

pub fn is_block_like(expression: &Expr) -> bool {
    use Expr::{Block, Const, ForLoop, If, Loop, Match, Unsafe, While};
    matches!(
        expression,
        Block(_) | Const(_) | ForLoop(_) | If(_) | Loop(_) | Match(_) | Unsafe(_) | While(_)
    )
}

/// Whether it begins with a block-like expression, as `if a { b } else { c } + 1` does.
pub fn starts_with_block(expression: &Expr) -> bool {
    match expression {
        Expr::Assign(syn::ExprAssign { left: first, .. })
        | Expr::Await(syn::ExprAwait { base: first, .. })
        | Expr::Binary(syn::ExprBinary { left: first, .. })
        | Expr::Call(syn::ExprCall { func: first, .. })
        | Expr::Cast(syn::ExprCast { expr: first, .. })
        | Expr::Field(syn::ExprField { base: first, .. })
        | Expr::Index(syn::ExprIndex { expr: first, .. })
        | Expr::MethodCall(syn::ExprMethodCall { receiver: first, .. })
        | Expr::Range(syn::ExprRange { start: Some(first), .. })
        | Expr::Try(syn::ExprTry { expr: first, .. }) => starts_with_block(first),
        _ => is_block_like(expression),
    }
}

pub fn inside_braces(block: &syn::Block) -> Range<usize> {
    let braces = block.brace_token.span;
    braces.open().byte_range().end..braces.close().byte_range().start
}
