//! Parses a target to find where its suites are built, and which functions call which.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;

use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use proc_macro2::{Span, TokenStream, TokenTree};
use syn::visit::{self, Visit};
use syn::{Attribute, Expr, Lit, Pat, Stmt};

use super::selection::Selection;
use crate::files::normalise;

/// The attributes whose effect on a function is known.
const KNOWN: [&str; 14] = [
    "allow",
    "cfg",
    "cold",
    "deny",
    "doc",
    "expect",
    "ignore",
    "inline",
    "main",
    "must_use",
    "should_panic",
    "test",
    "track_caller",
    "warn",
];

/// A summary of a crate's files, following `mod` and `include!` regardless of `cfg`.
#[derive(Default)]
pub struct CrateSummary {
    pub files: BTreeSet<Utf8PathBuf>,
    pub functions: Vec<Function>,
    /// Identifiers in macros and renaming imports outside any function. Any function that they name
    /// may be called.
    pub loose_words: HashSet<String>,
    pub strings: BTreeSet<String>,
    /// Whether `Suite` may mean a type of the user's.
    pub has_own_suite: bool,
    /// Whether a macro may build a suite.
    pub hides_suites: bool,
    /// Whether a file did not parse.
    pub has_gaps: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: Utf8PathBuf,
    pub line: usize,
}

/// A function, or the value of a constant or a static.
pub struct Function {
    pub name: String,
    pub place: Place,
    /// The last segment of its return type's path.
    pub returns: String,
    /// Whether it is the `main` of the crate's root.
    pub is_main: bool,
    pub is_test: bool,
    /// Whether it has an unknown attribute, which may register it to be called.
    pub is_registered: bool,
    pub expects_panic: bool,
    pub may_be_left_out: bool,
    /// Whether, outside its closures, it has an `if`, a `match` or a `cfg` that may not hold.
    pub branches: bool,
    /// Each identifier that it uses, and whether it does so outside closures and macros.
    pub words: HashMap<String, bool>,
    pub calls_run: bool,
    pub calls_results: bool,
    pub builds: Vec<Built>,
    /// The values that it makes and does not use.
    pub drops: Vec<(Chain, Place)>,
}

/// A call of `Suite::new`.
pub struct Built {
    /// `None` unless the name is a literal.
    pub name: Option<String>,
    pub place: Place,
    pub is_in_closure: bool,
}

/// A call of a function, and the methods that are then called on its result.
#[derive(Clone)]
pub struct Chain {
    /// `None` for `Suite::new` and `Suites::new`.
    pub function: Option<String>,
    pub methods: Vec<String>,
}

impl CrateSummary {
    pub fn read(root: &Utf8Path, selection: &Selection) -> CrateSummary {
        let mut reader = Reader {
            selection,
            summary: CrateSummary::default(),
            file: Utf8PathBuf::new(),
            folder: Utf8PathBuf::new(),
            is_inline: false,
            depth: 0,
            may_be_left_out: false,
            body: None,
        };
        reader.read(root, root.with_file_name(""));
        reader.summary
    }

    pub fn main(&self) -> Option<&Function> {
        self.functions.iter().find(|it| it.is_main && !it.may_be_left_out)
    }

    pub fn builds(&self) -> impl Iterator<Item = &Built> {
        self.functions.iter().flat_map(|function| &function.builds)
    }
}

struct Reader<'a> {
    selection: &'a Selection,
    summary: CrateSummary,
    file: Utf8PathBuf,
    /// Where the current module's children are.
    folder: Utf8PathBuf,
    is_inline: bool,
    /// How many modules and `impl` blocks enclose the current item.
    depth: usize,
    may_be_left_out: bool,
    body: Option<Body>,
}

/// The function that is being read.
struct Body {
    function: Function,
    closures: usize,
    /// Each variable that holds a chain's value, and where it was bound, if it is still unused.
    variables: HashMap<String, (Chain, Option<Place>)>,
}

impl Reader<'_> {
    fn read(&mut self, file: &Utf8Path, folder: Utf8PathBuf) {
        // A file that `cfg` leaves out need not exist.
        let Ok(text) = fs::read_to_string(file) else { return };
        if !self.summary.files.insert(identity(file)) {
            return;
        }
        let Ok(syntax) = syn::parse_file(&text) else {
            self.summary.has_gaps = true;
            return;
        };
        let outer = (self.file.clone(), self.folder.clone(), self.is_inline);
        (self.file, self.folder, self.is_inline) = (file.to_owned(), folder, false);
        self.under(&syntax.attrs, |reader| visit::visit_file(reader, &syntax));
        (self.file, self.folder, self.is_inline) = outer;
    }

    fn under(&mut self, attributes: &[Attribute], visit: impl FnOnce(&mut Self)) {
        let outer = self.may_be_left_out;
        self.may_be_left_out |= attributes.iter().any(|it| self.selection.may_leave_out(it));
        visit(self);
        self.may_be_left_out = outer;
    }

    fn place(&self, span: Span) -> Place {
        Place { file: normalise(&self.file), line: span.start().line }
    }

    fn function(
        &mut self,
        attributes: &[Attribute],
        name: &syn::Ident,
        output: &syn::ReturnType,
        visit: impl FnOnce(&mut Self),
    ) {
        let returns = match output {
            syn::ReturnType::Type(_, it) if let syn::Type::Path(it) = &**it => last_word(&it.path),
            _ => String::new(),
        };
        let marks = Vec::from_iter(attributes.iter().map(|it| last_word(it.path())));
        self.under(attributes, |reader| {
            let function = Function {
                name: name.to_string(),
                place: reader.place(name.span()),
                returns,
                is_main: name == "main" && reader.depth == 0 && reader.body.is_none(),
                is_test: marks.iter().any(|mark| mark == "test"),
                is_registered: marks.iter().any(|mark| !KNOWN.contains(&mark.as_str())),
                expects_panic: marks.iter().any(|mark| mark == "should_panic"),
                may_be_left_out: reader.may_be_left_out,
                branches: false,
                words: HashMap::new(),
                calls_run: false,
                calls_results: false,
                builds: Vec::new(),
                drops: Vec::new(),
            };
            let outer =
                reader.body.replace(Body { function, closures: 0, variables: HashMap::new() });
            visit(reader);
            if let Some(Body { mut function, variables, .. }) =
                std::mem::replace(&mut reader.body, outer)
            {
                function.drops.extend(variables.into_values().filter_map(|it| Some((it.0, it.1?))));
                function.drops.sort_by_key(|(_, place)| place.line);
                reader.summary.functions.push(function);
            }
        });
    }

    fn note_word(&mut self, word: String, is_plain: bool) {
        let Some(body) = &mut self.body else {
            self.summary.loose_words.insert(word);
            return;
        };
        body.variables.entry(word.clone()).and_modify(|(_, unused)| *unused = None);
        *body.function.words.entry(word).or_default() |= is_plain && body.closures == 0;
    }

    fn note_call(&mut self, name: &str) {
        if let Some(Body { function, .. }) = &mut self.body {
            function.calls_run |= name == "run";
            function.calls_results |= name == "results";
        }
    }

    fn note_branch(&mut self) {
        self.body.iter_mut().for_each(|body| body.function.branches |= body.closures == 0);
    }

    fn note_drop(&mut self, value: &Expr, span: Span) {
        let dropped = self.chain(value).map(|chain| (chain, self.place(span)));
        self.body.iter_mut().for_each(|body| body.function.drops.extend(dropped.clone()));
    }

    fn note_tokens(&mut self, tokens: TokenStream) {
        for tree in tokens {
            match tree {
                TokenTree::Group(group) => self.note_tokens(group.stream()),
                TokenTree::Ident(word) => {
                    self.summary.hides_suites |= word == "Suite";
                    self.note_call(&word.to_string());
                    self.note_word(word.to_string(), false);
                }
                TokenTree::Literal(literal) => {
                    let Lit::Str(text) = Lit::new(literal) else { continue };
                    // `"{code:?}"` uses `code`.
                    for part in text.value().split('{').skip(1) {
                        self.note_word(part.split([':', '}']).take(1).collect(), false);
                    }
                    self.summary.strings.insert(text.value());
                }
                TokenTree::Punct(_) => {}
            }
        }
    }

    fn chain(&self, value: &Expr) -> Option<Chain> {
        match value {
            Expr::Paren(inner) => self.chain(&inner.expr),
            Expr::Path(variable) => {
                let name = variable.path.get_ident()?.to_string();
                Some(self.body.as_ref()?.variables.get(&name)?.0.clone())
            }
            Expr::MethodCall(call) => {
                let mut chain = self.chain(&call.receiver)?;
                chain.methods.push(call.method.to_string());
                Some(chain)
            }
            Expr::Call(call) => match called(call)? {
                (owner, name) if !is_suite(&owner) => {
                    Some(Chain { function: Some(name), methods: Vec::new() })
                }
                (_, name) => Some(Chain {
                    function: None,
                    methods: Vec::from_iter((name != "new").then_some(name)),
                }),
            },
            _ => None,
        }
    }
}

impl<'ast> Visit<'ast> for Reader<'_> {
    fn visit_item_mod(&mut self, module: &'ast syn::ItemMod) {
        let name = syn::ext::IdentExt::unraw(&module.ident).to_string();
        let paths = Vec::from_iter(module.attrs.iter().flat_map(paths_in));
        self.depth += 1;
        self.under(&module.attrs, |reader| {
            let (outer, was_inline) = (reader.folder.clone(), reader.is_inline);
            let base = if was_inline { outer.clone() } else { reader.file.with_file_name("") };
            if let Some((_, items)) = &module.content {
                reader.folder = paths.first().map_or_else(|| outer.join(&name), |it| base.join(it));
                reader.is_inline = true;
                items.iter().for_each(|item| reader.visit_item(item));
                (reader.folder, reader.is_inline) = (outer, was_inline);
                return;
            }
            for file in paths.iter().map(|path| base.join(path)) {
                reader.read(&file, file.with_file_name(""));
            }
            if !module.attrs.iter().any(|it| it.path().is_ident("path")) {
                reader.read(&outer.join(format!("{name}.rs")), outer.join(&name));
                reader.read(&outer.join(&name).join("mod.rs"), outer.join(&name));
            }
        });
        self.depth -= 1;
    }

    fn visit_item_impl(&mut self, block: &'ast syn::ItemImpl) {
        self.depth += 1;
        self.under(&block.attrs, |it| block.items.iter().for_each(|item| it.visit_impl_item(item)));
        self.depth -= 1;
    }

    fn visit_item_fn(&mut self, item: &'ast syn::ItemFn) {
        self.function(&item.attrs, &item.sig.ident, &item.sig.output, |it| {
            it.visit_block(&item.block)
        });
    }

    fn visit_impl_item_fn(&mut self, item: &'ast syn::ImplItemFn) {
        self.function(&item.attrs, &item.sig.ident, &item.sig.output, |it| {
            it.visit_block(&item.block)
        });
    }

    fn visit_trait_item_fn(&mut self, item: &'ast syn::TraitItemFn) {
        self.depth += 1;
        self.function(&item.attrs, &item.sig.ident, &item.sig.output, |reader| {
            item.default.iter().for_each(|block| reader.visit_block(block));
        });
        self.depth -= 1;
    }

    fn visit_item_const(&mut self, item: &'ast syn::ItemConst) {
        self.function(&item.attrs, &item.ident, &syn::ReturnType::Default, |it| {
            it.visit_expr(&item.expr)
        });
    }

    fn visit_item_static(&mut self, item: &'ast syn::ItemStatic) {
        self.function(&item.attrs, &item.ident, &syn::ReturnType::Default, |it| {
            it.visit_expr(&item.expr)
        });
    }

    fn visit_item_struct(&mut self, item: &'ast syn::ItemStruct) {
        self.summary.has_own_suite |= is_suite(&item.ident.to_string());
    }

    fn visit_item_enum(&mut self, item: &'ast syn::ItemEnum) {
        self.summary.has_own_suite |= is_suite(&item.ident.to_string());
    }

    fn visit_use_rename(&mut self, rename: &'ast syn::UseRename) {
        self.summary.hides_suites |= rename.ident == "Suite";
        self.summary.loose_words.insert(rename.ident.to_string());
    }

    fn visit_attribute(&mut self, attribute: &'ast Attribute) {
        if self.selection.may_leave_out(attribute) {
            self.note_branch();
        }
    }

    fn visit_macro(&mut self, call: &'ast syn::Macro) {
        if call.path.is_ident("include")
            && self.body.is_none()
            && let Ok(path) = call.parse_body::<syn::LitStr>()
        {
            self.read(&self.file.with_file_name(path.value()), self.folder.clone());
        }
        self.note_tokens(call.tokens.clone());
    }

    fn visit_lit_str(&mut self, text: &'ast syn::LitStr) {
        self.summary.strings.insert(text.value());
    }

    fn visit_expr_path(&mut self, path: &'ast syn::ExprPath) {
        if path.path.segments.iter().any(|it| is_suite(&it.ident.to_string())) {
            self.note_call(&last_word(&path.path));
        } else {
            self.note_word(last_word(&path.path), true);
        }
    }

    fn visit_expr(&mut self, expression: &'ast Expr) {
        let is_closure = matches!(expression, Expr::Closure(_));
        match expression {
            Expr::If(_) | Expr::Match(_) | Expr::While(_) => self.note_branch(),
            Expr::MethodCall(call) => {
                self.note_word(call.method.to_string(), true);
                if call.args.is_empty() {
                    self.note_call(&call.method.to_string());
                }
            }
            Expr::Assign(it) if matches!(*it.left, Expr::Infer(_)) => {
                self.note_drop(&it.right, it.eq_token.span);
            }
            Expr::Call(call) => {
                let span = call.paren_token.span.open();
                let (owner, name) = called(call).unwrap_or_default();
                match (&*owner, &*name, call.args.len()) {
                    ("" | "mem", "drop", 1) => self.note_drop(&call.args[0], span),
                    ("Suite", "new", 2) => {
                        let (name, place) = (literal(&call.args[0]), self.place(span));
                        if let Some(Body { function, closures, .. }) = &mut self.body {
                            function.builds.push(Built {
                                name,
                                place,
                                is_in_closure: *closures > 0,
                            });
                        }
                    }
                    _ => {}
                }
            }
            _ => {}
        }
        self.body.iter_mut().for_each(|body| body.closures += usize::from(is_closure));
        visit::visit_expr(self, expression);
        self.body.iter_mut().for_each(|body| body.closures -= usize::from(is_closure));
    }

    fn visit_stmt(&mut self, statement: &'ast Stmt) {
        let mut bound = None;
        match statement {
            Stmt::Expr(value, Some(semicolon)) => self.note_drop(value, semicolon.span),
            Stmt::Local(local) if let Some(init) = &local.init => {
                let span = local.let_token.span;
                match if let Pat::Type(typed) = &local.pat { &*typed.pat } else { &local.pat } {
                    Pat::Wild(_) => self.note_drop(&init.expr, span),
                    Pat::Ident(name) => {
                        bound = Some((name, self.chain(&init.expr), self.place(span)))
                    }
                    _ => {}
                }
                if init.diverge.is_some() {
                    self.note_branch();
                }
            }
            _ => {}
        }
        visit::visit_stmt(self, statement);
        if let Some(((name, chain, place), body)) = bound.zip(self.body.as_mut()) {
            let name = name.ident.to_string();
            let hidden = body.variables.remove(&name);
            // Shadowing drops the earlier value, unless the bindings may be under opposite `cfg`s
            // or in different blocks.
            let hidden = hidden.filter(|_| !body.function.branches && body.closures == 0);
            body.function.drops.extend(hidden.and_then(|it| Some((it.0, it.1?))));
            body.variables.extend(chain.map(|chain| (name, (chain, Some(place)))));
        }
    }
}

/// One path for a file, by whatever links it is reached.
pub fn identity(file: &Utf8Path) -> Utf8PathBuf {
    file.canonicalize_utf8().unwrap_or_else(|_| normalise(file))
}

pub fn is_suite(type_name: &str) -> bool {
    matches!(type_name, "Suite" | "Suites")
}

fn last_word(path: &syn::Path) -> String {
    path.segments.last().map(|segment| segment.ident.to_string()).unwrap_or_default()
}

/// The last two words of the called function's path. The first is empty if it has only one.
fn called(call: &syn::ExprCall) -> Option<(String, String)> {
    let Expr::Path(function) = &*call.func else { return None };
    let mut words = function.path.segments.iter().rev().map(|it| it.ident.to_string());
    let name = words.next()?;
    Some((words.next().unwrap_or_default(), name))
}

fn literal(value: &Expr) -> Option<String> {
    let Expr::Lit(syn::ExprLit { lit: Lit::Str(text), .. }) = value else { return None };
    Some(text.value())
}

/// The files that `#[path]` gives a module, within `cfg_attr` too.
fn paths_in(attribute: &Attribute) -> Vec<String> {
    use syn::punctuated::Punctuated;
    let metas = match attribute.path().is_ident("cfg_attr") {
        true => attribute.parse_args_with(Punctuated::<_, syn::Token![,]>::parse_terminated),
        false => Ok(Punctuated::from_iter([attribute.meta.clone()])),
    };
    let path = |meta: syn::Meta| {
        literal(&meta.require_name_value().ok().filter(|it| it.path.is_ident("path"))?.value)
    };
    metas.into_iter().flatten().filter_map(path).collect()
}
