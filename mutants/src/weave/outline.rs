//! The places in a file where a switch can go, as byte ranges.

use std::ops::Range;

use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{BinOp, Expr, Stmt};

use super::inference::OpenLocals;
use super::syntax::{
    Search, forced_inlining, has_let, inside_braces, is_block_like, is_lazy, is_owned, is_place,
    is_short_constant_array, is_straight_code, item_type, keeps_a_closure, starts_with_block,
};
use crate::source::range_of;

const ACCESSORS: [&str; 4] = ["deref", "deref_mut", "index", "index_mut"];

/// A piece of syntax that matters to weaving.
#[derive(Debug)]
pub struct Node {
    pub range: Range<usize>,
    pub kind: Kind,
    /// Whether it is an expression that begins with a block, and so needs parentheses in a match arm.
    pub starts_with_block: bool,
    parent: Option<usize>,
}

#[derive(Debug)]
pub enum Kind {
    /// A function's body, inside its braces and after its inner attributes.
    Body(Function),
    /// Code that the compiler evaluates, where no switch can go.
    Constant { is_initialiser: bool },
    /// An expression whose temporaries end with it anyway, so that a `match` around it changes
    /// nothing: a statement, a condition, an arm's or a closure's body.
    Scope { is_block_like: bool, is_value_unused: bool },
    /// A whole chain of operators, since swapping one regroups its neighbours, a unary operation,
    /// or a borrowed array of constants. It is `is_plain` if a `match` around it neither ends a
    /// temporary early nor changes how a literal's type is inferred.
    Operation { is_plain: bool },
    /// A match arm, where a guard can be added to it, and whether its guard has a `let`.
    Arm { pattern_end: usize, guard_binds: bool },
    /// The `&&` of a let chain.
    LetChainAnd,
}

#[derive(Debug)]
pub struct Function {
    /// Where the `const` of a `const fn` stands.
    pub const_keyword: Option<Range<usize>>,
    /// Where the `(always)` of `#[inline(always)]` stands.
    pub forced_inlining: Option<Range<usize>>,
    /// It returns an `impl Trait`, which has one hidden type, so a second body cannot return
    /// another.
    pub returns_opaque: bool,
    /// The item type, if it returns a plain `impl Iterator` and has no early `return`, so that the
    /// runtime's `Items` can wrap it.
    pub item_type: Option<String>,
    /// It takes something by value that is not a number.
    pub owns_parameter: bool,
    pub open_locals: OpenLocals,
    /// Whether calling it counts as a step. Private leaf functions and `[]` or `*` operators do
    /// not: they can only repeat in a loop, which counts its own steps.
    pub is_step: bool,
    pub has_calls: bool,
    /// Some of its code may be left out of the build.
    pub has_cfg: bool,
    /// An `impl` in the body would clash with its own copy.
    pub is_copyable: bool,
}

/// A loop or closure, where steps are counted so that an infinite loop uses up its budget.
#[derive(Debug)]
pub struct Repeat {
    /// A closure's body, or the inside of a loop's braces.
    pub range: Range<usize>,
    /// The whole loop, if it is one.
    pub whole_loop: Option<Range<usize>>,
}

#[derive(Debug, Default)]
pub struct Outline {
    /// In source order, parents before their children.
    pub nodes: Vec<Node>,
    pub repeats: Vec<Repeat>,
    open: Option<usize>,
    is_under_cast: bool,
}

impl Outline {
    pub fn of_file(file: &syn::File) -> Outline {
        let mut outline = Outline::default();
        outline.visit_file(file);
        outline
    }

    pub fn of_expression(expression: &Expr) -> Outline {
        let mut outline = Outline::default();
        outline.visit_expr(expression);
        outline
    }

    /// The indices of the nodes that contain `range`, from the inside out.
    pub fn around(&self, range: Range<usize>) -> impl Iterator<Item = usize> {
        let last =
            self.nodes.partition_point(|node| node.range.start <= range.start).checked_sub(1);
        std::iter::successors(last, |&index| self.nodes[index].parent).filter(move |&index| {
            let node = &self.nodes[index].range;
            node.start <= range.start && range.end <= node.end
        })
    }

    fn within(&mut self, range: Range<usize>, kind: Kind, visit: impl FnOnce(&mut Self)) {
        let parent = self.open.replace(self.nodes.len());
        self.nodes.push(Node { range, kind, starts_with_block: false, parent });
        visit(self);
        self.open = parent;
    }

    fn within_expression(&mut self, expression: &Expr, kind: Kind, visit: impl FnOnce(&mut Self)) {
        let index = self.nodes.len();
        self.within(range_of(expression), kind, visit);
        self.nodes[index].starts_with_block = starts_with_block(expression);
    }

    fn function(
        &mut self,
        attributes: &[syn::Attribute],
        signature: &syn::Signature,
        block: &syn::Block,
        is_private: bool,
    ) {
        self.visit_signature(signature);
        let inner = attributes
            .iter()
            .rfind(|attribute| matches!(attribute.style, syn::AttrStyle::Inner(_)));
        let inside = inside_braces(block);
        let start = inner.map_or(inside.start, |attribute| attribute.span().byte_range().end);
        let body = Search::finds(|search| search.visit_block(block));
        let function = Function {
            const_keyword: signature.constness.map(|keyword| keyword.span.byte_range()),
            forced_inlining: attributes.iter().find_map(forced_inlining),
            returns_opaque: Search::finds(|search| search.visit_return_type(&signature.output))
                .opaque_type,
            item_type: item_type(&signature.output).filter(|_| !body.early_return),
            owns_parameter: signature.inputs.iter().any(is_owned),
            open_locals: OpenLocals::of(block),
            is_step: (body.call || !is_private)
                && !ACCESSORS.iter().any(|name| signature.ident == name),
            has_calls: body.call,
            has_cfg: body.cfg,
            is_copyable: !body.implementation,
        };
        self.within(start..inside.end, Kind::Body(function), |this| this.visit_block(block));
    }

    fn constant(&mut self, expression: &Expr, is_initialiser: bool) {
        self.within_expression(expression, Kind::Constant { is_initialiser }, |this| {
            this.visit_expr(expression)
        });
    }

    fn scope(&mut self, expression: &Expr) {
        if has_let(expression) {
            return self.let_chain(expression);
        }
        let kind = Kind::Scope { is_block_like: is_block_like(expression), is_value_unused: false };
        self.scope_of_kind(expression, kind);
    }

    fn scope_of_kind(&mut self, expression: &Expr, kind: Kind) {
        match kind {
            // Every closure has its own type, so the arms of a switch would not have the same type.
            Kind::Scope { is_value_unused: false, .. } if keeps_a_closure(expression) => {
                self.visit_expr(expression)
            }
            _ => self.within_expression(expression, kind, |this| this.visit_expr(expression)),
        }
    }

    fn let_chain(&mut self, expression: &Expr) {
        match expression {
            Expr::Binary(binary) if matches!(binary.op, BinOp::And(_)) => {
                self.let_chain(&binary.left);
                self.within(binary.op.span().byte_range(), Kind::LetChainAnd, |_| {});
                self.let_chain(&binary.right);
            }
            Expr::Let(binding) => self.visit_expr(&binding.expr),
            _ => self.scope(expression),
        }
    }

    fn operands(&mut self, binary: &syn::ExprBinary) {
        for operand in [&*binary.left, &*binary.right] {
            match operand {
                Expr::Binary(inner) if is_lazy(inner) == is_lazy(binary) => self.operands(inner),
                _ if is_lazy(binary) => self.scope(operand),
                _ => self.visit_expr(operand),
            }
        }
    }

    fn repeat(&mut self, whole: &Expr, body: &syn::Block) {
        if !is_straight_code(whole) {
            self.repeats
                .push(Repeat { range: inside_braces(body), whole_loop: Some(range_of(whole)) });
        }
        self.visit_block(body);
    }
}

impl Visit<'_> for Outline {
    fn visit_item_fn(&mut self, item: &syn::ItemFn) {
        let is_private = matches!(item.vis, syn::Visibility::Inherited);
        self.function(&item.attrs, &item.sig, &item.block, is_private);
    }

    fn visit_impl_item_fn(&mut self, item: &syn::ImplItemFn) {
        self.function(&item.attrs, &item.sig, &item.block, false);
    }

    fn visit_trait_item_fn(&mut self, item: &syn::TraitItemFn) {
        if let Some(block) = &item.default {
            self.function(&item.attrs, &item.sig, block, false);
        }
    }

    fn visit_item_const(&mut self, item: &syn::ItemConst) {
        self.visit_type(&item.ty);
        self.constant(&item.expr, true);
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        self.visit_type(&item.ty);
        self.constant(&item.expr, true);
    }

    fn visit_trait_item_const(&mut self, item: &syn::TraitItemConst) {
        item.default.iter().for_each(|(_, value)| self.constant(value, true));
    }

    fn visit_item_static(&mut self, item: &syn::ItemStatic) {
        self.visit_type(&item.ty);
        self.constant(&item.expr, true);
    }

    fn visit_variant(&mut self, variant: &syn::Variant) {
        self.visit_fields(&variant.fields);
        variant.discriminant.iter().for_each(|(_, value)| self.constant(value, true));
    }

    fn visit_type_array(&mut self, array: &syn::TypeArray) {
        self.visit_type(&array.elem);
        self.constant(&array.len, false);
    }

    fn visit_generic_argument(&mut self, argument: &syn::GenericArgument) {
        match argument {
            syn::GenericArgument::Const(value) => self.constant(value, false),
            _ => visit::visit_generic_argument(self, argument),
        }
    }

    fn visit_attribute(&mut self, _: &syn::Attribute) {}

    fn visit_pat(&mut self, pattern: &syn::Pat) {
        if let syn::Pat::Type(typed) = pattern {
            self.visit_type(&typed.ty);
        }
    }

    fn visit_stmt(&mut self, statement: &Stmt) {
        match statement {
            Stmt::Expr(expression, semicolon) => {
                let kind = Kind::Scope {
                    is_block_like: is_block_like(expression),
                    is_value_unused: semicolon.is_some(),
                };
                self.scope_of_kind(expression, kind);
            }
            Stmt::Local(syn::Local { pat, init: Some(init), .. }) => {
                self.visit_pat(pat);
                // A pattern may borrow from a place, which a `match` would turn into a copy.
                match is_place(&init.expr) {
                    true => self.visit_expr(&init.expr),
                    false => self.scope_of_kind(
                        &init.expr,
                        Kind::Scope { is_block_like: false, is_value_unused: false },
                    ),
                }
                init.diverge.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
            }
            _ => visit::visit_stmt(self, statement),
        }
    }

    fn visit_arm(&mut self, arm: &syn::Arm) {
        let (pattern, guard) = match &arm.pat {
            syn::Pat::Guard(guarded) => (&*guarded.pat, Some(&guarded.guard)),
            pattern => (pattern, None),
        };
        let pattern_end = pattern.span().byte_range().end;
        let kind = Kind::Arm { pattern_end, guard_binds: guard.is_some_and(|it| has_let(it)) };
        self.within(arm.span().byte_range(), kind, |this| {
            guard.iter().for_each(|guard| this.scope(guard));
            this.scope(&arm.body);
        });
    }

    fn visit_expr(&mut self, expression: &Expr) {
        let is_under_cast = std::mem::take(&mut self.is_under_cast);
        let is_plain = || !Search::finds(|search| search.visit_expr(expression)).temporary;
        match expression {
            Expr::Binary(binary) => {
                let kind = Kind::Operation { is_plain: is_lazy(binary) || is_plain() };
                self.within_expression(expression, kind, |this| this.operands(binary));
            }
            Expr::Unary(unary) if !matches!(unary.op, syn::UnOp::Deref(_)) => {
                let kind = Kind::Operation { is_plain: !is_under_cast && is_plain() };
                self.within_expression(expression, kind, |this| {
                    this.is_under_cast = is_under_cast;
                    this.visit_expr(&unary.expr);
                });
            }
            // A switch inside the array would prevent its promotion to `'static`, so the switch
            // goes around it.
            Expr::Reference(borrow) if is_short_constant_array(borrow) => {
                self.within_expression(expression, Kind::Operation { is_plain: true }, |_| {});
            }
            Expr::Cast(_) | Expr::Paren(_) => {
                self.is_under_cast = is_under_cast || matches!(expression, Expr::Cast(_));
                visit::visit_expr(self, expression);
            }
            Expr::If(branch) => {
                self.scope(&branch.cond);
                self.visit_block(&branch.then_branch);
                branch.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
            }
            Expr::While(repeat) => {
                self.scope(&repeat.cond);
                self.repeat(expression, &repeat.body);
            }
            Expr::ForLoop(repeat) => {
                self.visit_expr(&repeat.expr);
                self.repeat(expression, &repeat.body);
            }
            Expr::Loop(repeat) => self.repeat(expression, &repeat.body),
            Expr::Closure(closure) => {
                self.repeats.push(Repeat { range: range_of(&closure.body), whole_loop: None });
                match &*closure.body {
                    Expr::Block(body) => self.visit_block(&body.block),
                    body => self.scope(body),
                }
            }
            Expr::Repeat(array) => {
                self.visit_expr(&array.expr);
                self.constant(&array.len, false);
            }
            Expr::Const(inline) => {
                let kind = Kind::Constant { is_initialiser: false };
                self.within_expression(expression, kind, |this| this.visit_block(&inline.block));
            }
            _ => visit::visit_expr(self, expression),
        }
    }
}
