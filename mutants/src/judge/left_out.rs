//! Finds out why a mutant's code was not compiled. Only `cfg` gives the verdict not-built.

use std::collections::{BTreeSet, HashMap};
use std::ops::Range;

use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use proc_macro2::{TokenStream, TokenTree};
use syn::punctuated::Punctuated;
use syn::visit::Visit;
use syn::{Attribute, Expr, Item, Lit, Meta, Token};

use crate::files::resolve;
use crate::project::Project;
use crate::source::tokens::{Code, without_preamble};
use crate::source::{Mutant, Source};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    Cfg,
    /// It is in a program or a package that no test is built from, and so is untested.
    TargetNotBuilt,
    /// A macro may have dropped it, or its marker.
    Unknown,
}

/// The files of the workspace's targets, by their paths without links.
#[derive(Default)]
pub struct Targets {
    /// Each file, and whether it or a parent module is under a `cfg`.
    built: BTreeSet<(Utf8PathBuf, bool)>,
    not_built: BTreeSet<(Utf8PathBuf, bool)>,
    /// The parts of each file that a `cfg` may leave out.
    conditional: HashMap<Utf8PathBuf, Vec<Range<usize>>>,
}

impl Targets {
    /// `is_built` is asked about the root file of each target, from the workspace root.
    pub fn of(project: &Project, is_built: impl Fn(&Utf8Path) -> bool) -> Targets {
        let mut targets = Targets::default();
        for target in project.metadata.packages.iter().flat_map(|package| &package.targets) {
            let root = &target.src_path;
            let is_built = root.strip_prefix(&project.root).is_ok_and(&is_built);
            targets.add_file(root, true, false, is_built);
        }
        targets
    }

    pub fn why_not_seen(&self, root: &Utf8Path, mutant: &Mutant) -> Reason {
        let path = resolve(&root.join(&mutant.source.path));
        let mut parts = self.conditional.get(&path).into_iter().flatten();
        let is_conditional = parts.any(|part| part.contains(&mutant.range.start));
        let has = |files: &BTreeSet<_>, is_gated| files.contains(&(path.clone(), is_gated));
        let is_in_built = has(&self.built, false) || has(&self.built, true);
        match () {
            () if !is_in_built => Reason::TargetNotBuilt,
            () if is_conditional => Reason::Cfg,
            () if has(&self.built, false) => Reason::Unknown,
            () if has(&self.not_built, false) => Reason::TargetNotBuilt,
            () => Reason::Cfg,
        }
    }

    /// A file that `owns_its_folder` has its modules beside it, as `lib.rs` and `mod.rs` do.
    fn add_file(&mut self, path: &Utf8Path, owns_its_folder: bool, is_gated: bool, is_built: bool) {
        let Ok(source) = Source::read("".into(), path) else { return };
        let files = if is_built { &mut self.built } else { &mut self.not_built };
        if !files.insert((resolve(path), is_gated)) {
            return;
        }
        let Ok(file) = syn::parse_str::<syn::File>(&without_preamble(&source.text)) else { return };
        self.conditional
            .entry(resolve(path))
            .or_insert_with(|| conditional_parts(&file, &source.text));
        let beside = path.with_file_name("");
        let folder = if owns_its_folder { beside.clone() } else { path.with_extension("") };
        let place =
            Place { folder, beside, is_gated: is_gated || file.attrs.iter().any(is_cfg), is_built };
        self.add_items(&file.items, &place);
    }

    fn add_items(&mut self, items: &[Item], place: &Place) {
        for item in items {
            match item {
                Item::Mod(module) => self.add_module(module, place),
                // Such as `cfg_if!` and `cfg_select!`.
                Item::Macro(call)
                    if call
                        .mac
                        .path
                        .segments
                        .iter()
                        .any(|it| it.ident.to_string().contains("cfg")) =>
                {
                    for name in modules_in(call.mac.tokens.clone()) {
                        self.add_named(&name, &Place { is_gated: true, ..place.clone() });
                    }
                }
                _ => {}
            }
        }
    }

    fn add_module(&mut self, module: &syn::ItemMod, place: &Place) {
        let place =
            Place { is_gated: place.is_gated || module.attrs.iter().any(is_cfg), ..place.clone() };
        let name = syn::ext::IdentExt::unraw(&module.ident).to_string();
        let paths = Vec::from_iter(module.attrs.iter().flat_map(|it| paths_in(&it.meta)));
        let has_own_name = !module.attrs.iter().any(|it| it.path().is_ident("path"));
        if let Some((_, items)) = &module.content {
            let folders = paths.iter().map(|path| place.beside.join(path));
            for folder in folders.chain(has_own_name.then(|| place.folder.join(&name))) {
                self.add_items(items, &Place { beside: folder.clone(), folder, ..place.clone() });
            }
            return;
        }
        for path in paths {
            self.add_file(&place.beside.join(path), true, place.is_gated, place.is_built);
        }
        if has_own_name {
            self.add_named(&name, &place);
        }
    }

    fn add_named(&mut self, name: &str, place: &Place) {
        let Place { folder, is_gated, is_built, .. } = place;
        self.add_file(&folder.join(format!("{name}.rs")), false, *is_gated, *is_built);
        self.add_file(&folder.join(name).join("mod.rs"), true, *is_gated, *is_built);
    }
}

/// The context of a `mod` item.
#[derive(Clone)]
struct Place {
    /// Where its file is looked for. A `#[path]` is relative to `beside`.
    folder: Utf8PathBuf,
    beside: Utf8PathBuf,
    is_gated: bool,
    is_built: bool,
}

fn is_cfg(attribute: &Attribute) -> bool {
    attribute.path().is_ident("cfg") || attribute.path().is_ident("cfg_attr")
}

/// The values of `path`, in a `cfg_attr` too.
fn paths_in(meta: &Meta) -> Vec<String> {
    match meta {
        Meta::NameValue(syn::MetaNameValue { path, value: Expr::Lit(value), .. })
            if let Lit::Str(text) = &value.lit
                && path.is_ident("path") =>
        {
            vec![text.value()]
        }
        Meta::List(list) if list.path.is_ident("cfg_attr") => {
            let inner = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            inner.iter().flatten().skip(1).flat_map(paths_in).collect()
        }
        _ => Vec::new(),
    }
}

fn modules_in(tokens: TokenStream) -> Vec<String> {
    let (mut names, mut follows_mod) = (Vec::new(), false);
    for token in tokens {
        match &token {
            TokenTree::Group(group) => names.extend(modules_in(group.stream())),
            TokenTree::Ident(name) if follows_mod => names.push(name.to_string()),
            _ => {}
        }
        follows_mod = matches!(token, TokenTree::Ident(word) if word == "mod");
    }
    names
}

/// For each `cfg`, the item, statement or arm that it stands in.
fn conditional_parts(file: &syn::File, text: &str) -> Vec<Range<usize>> {
    struct Places(Vec<usize>);
    impl Visit<'_> for Places {
        fn visit_attribute(&mut self, attribute: &Attribute) {
            self.0.extend(is_cfg(attribute).then(|| attribute.pound_token.span.byte_range().start));
        }
    }
    let mut places = Places(Vec::new());
    places.visit_file(file);
    let code = (!places.0.is_empty()).then(|| Code::of(text)).flatten();
    let units = code.map(|code| code.units).unwrap_or_default();
    let around = |at: usize| units.iter().rfind(|unit| unit.contains(&at)).cloned();
    places.0.into_iter().map(|at| around(at).unwrap_or(0..text.len())).collect()
}
