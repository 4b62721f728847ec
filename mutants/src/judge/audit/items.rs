//! Lists a file's functions and constants, under names that stay the same when it is edited.

use std::ops::Range;

use quote::ToTokens;
use syn::spanned::Spanned;
use syn::{ImplItem, TraitItem};

#[derive(Debug, PartialEq)]
pub struct Item {
    /// The inline modules around it.
    pub modules: String,
    /// With the type and the trait that it belongs to.
    pub name: String,
    pub range: Range<usize>,
}

/// Empty if the text is not Rust.
pub fn of(text: &str) -> Vec<Item> {
    let mut found = Vec::new();
    // `parse_file` would cut off a byte order mark, and so move every offset.
    let file = syn::parse_str::<syn::File>(&crate::source::tokens::without_preamble(text));
    file.iter().for_each(|file| add_all(&file.items, "", &mut found));
    found
}

fn add_all(items: &[syn::Item], modules: &str, found: &mut Vec<Item>) {
    for item in items {
        let mut add = |owner: &str, name: &syn::Ident, syntax: &dyn Spanned| {
            let (modules, range) = (modules.to_owned(), syntax.span().byte_range());
            found.push(Item { modules, name: format!("{owner}{name}"), range });
        };
        match item {
            syn::Item::Fn(syn::ItemFn { sig: syn::Signature { ident, .. }, .. })
            | syn::Item::Const(syn::ItemConst { ident, .. })
            | syn::Item::Static(syn::ItemStatic { ident, .. })
            | syn::Item::Struct(syn::ItemStruct { ident, .. })
            | syn::Item::Union(syn::ItemUnion { ident, .. })
            | syn::Item::Type(syn::ItemType { ident, .. })
            | syn::Item::Enum(syn::ItemEnum { ident, .. }) => add("", ident, item),
            syn::Item::Mod(syn::ItemMod { ident, content: Some((_, items)), .. }) => {
                add_all(items, &format!("{modules}{ident}::"), found);
            }
            syn::Item::Impl(block) => {
                let implemented = block.trait_.as_ref().map(|(path, _)| path).to_token_stream();
                let owner = format!("<{} as {implemented}>::", block.self_ty.to_token_stream());
                for member in &block.items {
                    match member {
                        ImplItem::Fn(it) => add(&owner, &it.sig.ident, member),
                        ImplItem::Const(it) => add(&owner, &it.ident, member),
                        ImplItem::Type(it) => add(&owner, &it.ident, member),
                        _ => {}
                    }
                }
            }
            syn::Item::Trait(block) => {
                let owner = format!("{}::", block.ident);
                for member in &block.items {
                    match member {
                        TraitItem::Fn(it) => add(&owner, &it.sig.ident, member),
                        TraitItem::Const(it) => add(&owner, &it.ident, member),
                        _ => {}
                    }
                }
            }
            _ => {}
        }
    }
}
