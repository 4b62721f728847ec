//! Finds, by name alone, where constants and `const fn`s are defined and used.
//!
//! Every mention that is not understood counts as a use at compile time, which rules weaving out.

use std::ops::Range;
use std::sync::Arc;

use proc_macro2::{TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::spanned::Spanned;
use syn::visit::{self, Visit};
use syn::{Expr, Ident};

use super::macros::Macros;
use super::table::Table;
use crate::source::range_of;

/// Attributes that, unlike `no_mangle`, give no other way to access a static.
const INERT_ATTRIBUTES: [&str; 5] = ["allow", "cfg", "doc", "expect", "rustfmt"];

#[derive(Debug, Default)]
pub struct Usage {
    pub definitions: Vec<Definition>,
    pub mentions: Vec<Mention>,
    /// Other names for types.
    pub aliases: Vec<String>,
    macros: Arc<Macros>,
    /// The definitions being visited. `None` stands for an ordinary function.
    inside: Vec<Option<usize>>,
    constant_depth: usize,
    /// The `impl` being visited.
    owner: Option<Owner>,
}

#[derive(Debug)]
struct Owner {
    name: String,
    is_inherent: bool,
    is_generic: bool,
}

#[derive(Debug)]
pub struct Definition {
    pub name: String,
    /// The type whose `impl` it is in.
    pub owner: Option<String>,
    pub form: Form,
    pub has_loop: bool,
}

#[derive(Debug)]
pub enum Form {
    Function { keyword: Range<usize> },
    Constant(Constant),
}

#[derive(Debug)]
pub struct Constant {
    pub item: Range<usize>,
    pub value: Range<usize>,
    /// Its `cfg` attributes and visibility, and then its type, each as one line.
    pub cfg: String,
    pub visibility: String,
    pub type_name: String,
    /// It belongs to a generic `impl`.
    pub is_generic: bool,
    pub table: Option<Table>,
}

#[derive(Debug)]
pub struct Mention {
    pub name: String,
    /// The path segment before the name.
    pub qualifier: Option<String>,
    pub range: Range<usize>,
    /// Where its whole path begins.
    pub path_start: usize,
    pub is_method: bool,
    pub context: Context,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Context {
    /// An expression in an ordinary function.
    Runtime,
    /// An expression in the `const fn` or the constant's value with this index.
    Definition(usize),
    /// A type, a pattern, a static that is no table, a macro, a doctest.
    Other,
    /// The new name that an import gives, under which uses cannot be followed.
    Renamed,
}

impl Usage {
    pub fn of(file: &syn::File, macros: &Arc<Macros>) -> Usage {
        let mut usage = Usage { macros: Arc::clone(macros), ..Usage::default() };
        usage.visit_file(file);
        usage
    }

    /// For a file that is not a list of items, such as one that `include!` reads.
    pub fn of_unparsed(text: &str) -> Usage {
        let mut usage = Usage::default();
        usage.words(text);
        usage
    }

    fn mention(
        &mut self,
        name: &Ident,
        qualifier: Option<&Ident>,
        is_method: bool,
        context: Context,
    ) {
        let qualifier = match qualifier {
            Some(qualifier) if qualifier == "Self" => {
                self.owner.as_ref().map(|owner| owner.name.clone())
            }
            qualifier => qualifier.map(Ident::to_string),
        };
        self.mentions.push(Mention {
            name: name.to_string(),
            qualifier,
            range: name.span().byte_range(),
            path_start: name.span().byte_range().start,
            is_method,
            context,
        });
    }

    fn context(&self) -> Context {
        match self.inside.last() {
            Some(Some(definition)) if self.constant_depth == 0 => Context::Definition(*definition),
            Some(None) if self.constant_depth == 0 => Context::Runtime,
            _ => Context::Other,
        }
    }

    fn define(&mut self, name: &Ident, form: Option<Form>, visit: impl FnOnce(&mut Self)) {
        let owner = self.owner.as_ref().map(|owner| owner.name.clone());
        self.inside.push(form.is_some().then_some(self.definitions.len()));
        self.definitions.extend(form.map(|form| Definition {
            name: name.to_string(),
            owner,
            form,
            has_loop: false,
        }));
        let depth = std::mem::take(&mut self.constant_depth);
        visit(self);
        self.constant_depth = depth;
        self.inside.pop();
    }

    fn function(&mut self, signature: &syn::Signature, visit: impl FnOnce(&mut Self)) {
        let form = signature
            .constness
            .map(|keyword| Form::Function { keyword: keyword.span.byte_range() });
        self.define(&signature.ident, form, visit);
    }

    fn at_compile_time(&mut self, visit: impl FnOnce(&mut Self)) {
        self.constant_depth += 1;
        visit(self);
        self.constant_depth -= 1;
    }

    fn constant(&mut self, name: &Ident, constant: Constant, type_name: &syn::Type, value: &Expr) {
        self.visit_type(type_name);
        let is_generic = self.owner.as_ref().is_some_and(|owner| owner.is_generic);
        let constant = Constant { is_generic, ..constant };
        match self.owner.as_ref().is_none_or(|owner| owner.is_inherent) && name != "_" {
            true => {
                self.define(name, Some(Form::Constant(constant)), |this| this.visit_expr(value))
            }
            false => {
                self.visit_ident(name);
                self.at_compile_time(|this| this.visit_expr(value));
            }
        }
    }

    fn tokens(&mut self, tokens: TokenStream) {
        for token in tokens {
            match token {
                TokenTree::Ident(name) => self.visit_ident(&name),
                TokenTree::Group(group) => self.tokens(group.stream()),
                TokenTree::Literal(literal) => self.captures(&literal.to_string()),
                TokenTree::Punct(_) => {}
            }
        }
    }

    /// A format string may capture any name in it.
    fn captures(&mut self, literal: &str) {
        literal
            .split('{')
            .skip(1)
            .filter_map(|rest| rest.split('}').next())
            .for_each(|inside| self.words(inside));
    }

    fn words(&mut self, text: &str) {
        let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
        self.mentions.extend(words.filter(|word| !word.is_empty()).map(|word| Mention {
            name: word.to_owned(),
            qualifier: None,
            range: 0..0,
            path_start: 0,
            is_method: false,
            context: Context::Other,
        }));
    }

    /// Doctests are not woven, so what they name must stay as it is.
    pub fn add_examples(&mut self, text: &str, is_markdown: bool) {
        let (mut is_in_example, mut example) = (false, String::new());
        let is_all_prose = is_markdown || text.contains("/**") || text.contains("/*!");
        for line in text.lines().map(str::trim_start) {
            let comment =
                ["///", "//!", "/**", "/*!", "* "].iter().find_map(|mark| line.strip_prefix(mark));
            let Some(line) = comment.or(is_all_prose.then_some(line)) else { continue };
            if line.trim_start().starts_with("```") || line.trim_start().starts_with("~~~") {
                is_in_example = !is_in_example;
            } else if is_in_example || line.starts_with("    ") {
                example = example + line + "\n";
            }
        }
        // Calling a function there is harmless, unless the example has constants of its own.
        let has_constants = example.contains("const") || example.contains("static");
        let first = self.mentions.len();
        self.words(&example);
        let added = self.mentions.split_off(first).into_iter();
        self.mentions.extend(
            added.filter(|word| has_constants || word.name.starts_with(char::is_uppercase)),
        );
    }
}

fn describe(
    item: &impl Spanned,
    attributes: &[syn::Attribute],
    visibility: &syn::Visibility,
    type_name: &syn::Type,
    value: &Expr,
) -> Constant {
    let cfg = attributes.iter().filter(|attribute| attribute.path().is_ident("cfg"));
    Constant {
        item: item.span().byte_range(),
        value: range_of(value),
        cfg: quote::quote!(#(#cfg)*).to_string(),
        visibility: quote::quote!(#visibility).to_string(),
        type_name: quote::quote!(#type_name).to_string(),
        is_generic: false,
        table: Table::of(type_name, value),
    }
}

/// Whether a static is plain data, so that a constant can replace it. One with interior mutability
/// passes too, but then its companion items do not compile.
fn is_plain_table(item: &syn::ItemStatic) -> bool {
    let is_inert = |attribute: &syn::Attribute| {
        let first = attribute.path().segments.first();
        first.is_some_and(|first| INERT_ATTRIBUTES.iter().any(|name| first.ident == name))
    };
    matches!(item.mutability, syn::StaticMutability::None)
        && item.attrs.iter().all(is_inert)
        && Table::of(&item.ty, &item.expr).is_some()
}

impl Visit<'_> for Usage {
    fn visit_ident(&mut self, name: &Ident) {
        // Variables and fields are in lower case, and no constant is.
        if name.to_string().starts_with(char::is_uppercase) || self.constant_depth > 0 {
            self.mention(name, None, false, Context::Other);
        }
    }

    fn visit_use_tree(&mut self, tree: &syn::UseTree) {
        match tree {
            // This import would shadow a glob import of a constant's companion type, so the name is
            // not woven.
            syn::UseTree::Path(path) if path.ident == "std" || path.ident == "core" => {
                self.tokens(quote::quote!(#path))
            }
            syn::UseTree::Path(path) => self.visit_use_tree(&path.tree),
            syn::UseTree::Group(group) => {
                group.items.iter().for_each(|tree| self.visit_use_tree(tree))
            }
            syn::UseTree::Rename(rename) => {
                self.aliases.push(rename.rename.to_string());
                self.mention(&rename.ident, None, false, Context::Renamed)
            }
            _ => {}
        }
    }

    fn visit_item(&mut self, item: &syn::Item) {
        let owner = self.owner.take();
        if let syn::Item::Type(alias) = item {
            self.aliases.push(alias.ident.to_string());
        }
        if let syn::Item::Impl(block) = item {
            let name = match &*block.self_ty {
                syn::Type::Path(path) => {
                    path.path.segments.last().map(|segment| segment.ident.to_string())
                }
                _ => None,
            };
            self.owner = Some(Owner {
                name: name.unwrap_or_default(),
                is_inherent: block.trait_.is_none(),
                is_generic: !block.generics.params.is_empty(),
            });
        }
        match item {
            syn::Item::Fn(function) => {
                self.function(&function.sig, |this| visit::visit_item_fn(this, function))
            }
            syn::Item::Const(item) => self.constant(
                &item.ident,
                describe(item, &item.attrs, &item.vis, &item.ty, &item.expr),
                &item.ty,
                &item.expr,
            ),
            syn::Item::Static(item) if is_plain_table(item) => self.constant(
                &item.ident,
                describe(item, &item.attrs, &item.vis, &item.ty, &item.expr),
                &item.ty,
                &item.expr,
            ),
            syn::Item::Static(_) | syn::Item::Enum(_) => {
                self.at_compile_time(|this| visit::visit_item(this, item))
            }
            _ => visit::visit_item(self, item),
        }
        self.owner = owner;
    }

    fn visit_impl_item_fn(&mut self, function: &syn::ImplItemFn) {
        self.function(&function.sig, |this| visit::visit_impl_item_fn(this, function));
    }

    fn visit_trait_item_fn(&mut self, function: &syn::TraitItemFn) {
        self.function(&function.sig, |this| visit::visit_trait_item_fn(this, function));
    }

    fn visit_impl_item_const(&mut self, item: &syn::ImplItemConst) {
        self.constant(
            &item.ident,
            describe(item, &item.attrs, &item.vis, &item.ty, &item.expr),
            &item.ty,
            &item.expr,
        );
    }

    fn visit_type(&mut self, type_name: &syn::Type) {
        self.at_compile_time(|this| visit::visit_type(this, type_name));
    }

    fn visit_generic_argument(&mut self, argument: &syn::GenericArgument) {
        self.at_compile_time(|this| visit::visit_generic_argument(this, argument));
    }

    fn visit_pat(&mut self, pattern: &syn::Pat) {
        if let syn::Pat::Guard(guarded) = pattern {
            self.visit_pat(&guarded.pat);
            return self.visit_expr(&guarded.guard);
        }
        self.inside.push(None);
        let first = self.mentions.len();
        visit::visit_pat(self, pattern);
        self.mentions[first..].iter_mut().for_each(|mention| mention.context = Context::Other);
        self.inside.pop();
    }

    fn visit_attribute(&mut self, attribute: &syn::Attribute) {
        match &attribute.meta {
            syn::Meta::List(list) => self.tokens(list.tokens.clone()),
            meta if !meta.path().is_ident("doc") => {
                self.at_compile_time(|this| visit::visit_meta(this, meta))
            }
            _ => {}
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let is_plain = self.macros.takes_expressions(&call.path);
        let tokens = &call.tokens;
        if let (true, Ok(Expr::Repeat(filled))) = (is_plain, syn::parse2(quote::quote!([#tokens])))
        {
            return [&filled.expr, &filled.len].into_iter().for_each(|part| self.visit_expr(part));
        }
        match call.parse_body_with(Punctuated::<Expr, syn::Token![,]>::parse_terminated) {
            Ok(arguments) if is_plain => {
                arguments.iter().for_each(|argument| self.visit_expr(argument))
            }
            // Outside an ordinary function, a macro may call anything at compile time.
            _ if self.context() != Context::Runtime => {
                self.at_compile_time(|this| this.tokens(call.tokens.clone()))
            }
            _ => self.tokens(call.tokens.clone()),
        }
    }

    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::Path(syn::ExprPath { path, qself: None, .. }) => {
                let mut segments = path.segments.iter().rev();
                let (name, qualifier) =
                    (segments.next(), segments.next().map(|segment| &segment.ident));
                if let Some(name) = name {
                    self.mention(&name.ident, qualifier, false, self.context());
                    self.mentions
                        .last_mut()
                        .into_iter()
                        .for_each(|mention| mention.path_start = range_of(expression).start);
                }
                path.segments
                    .iter()
                    .for_each(|segment| self.visit_path_arguments(&segment.arguments));
            }
            Expr::MethodCall(call) => {
                self.mention(&call.method, None, true, self.context());
                visit::visit_expr(self, expression);
            }
            Expr::Repeat(array) => {
                // An element that is not `Copy` may be repeated only because it is a constant.
                let is_constant = matches!(*array.expr, Expr::Path(_));
                self.constant_depth += usize::from(is_constant);
                self.visit_expr(&array.expr);
                self.constant_depth -= usize::from(is_constant);
                self.at_compile_time(|this| this.visit_expr(&array.len));
            }
            Expr::Loop(_) | Expr::While(_) => {
                self.inside
                    .iter()
                    .flatten()
                    .for_each(|&definition| self.definitions[definition].has_loop = true);
                visit::visit_expr(self, expression);
            }
            Expr::Const(_) => self.at_compile_time(|this| visit::visit_expr(this, expression)),
            Expr::Lit(syn::ExprLit { lit: syn::Lit::Str(text), .. }) => {
                self.captures(&text.value())
            }
            _ => visit::visit_expr(self, expression),
        }
    }
}
