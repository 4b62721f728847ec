//! What cargo-mutants leaves alone, and so the game operators do too.

use syn::punctuated::Punctuated;
use syn::{Attribute, Meta, Path, Signature, Token};

/// `#[cfg(test)]`, any `#[test]`, and `#[mutants::skip]`, also within `cfg_attr`.
pub fn by_attributes(attributes: &[Attribute]) -> bool {
    attributes.iter().any(|attribute| {
        let lists = |wanted: &[&str]| {
            let inner = attribute.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated);
            inner.is_ok_and(|inner| inner.iter().any(|meta| is(meta.path(), wanted)))
        };
        let path = attribute.path();
        ends_with(path, "test")
            || is(path, &["mutants", "skip"])
            || (is(path, &["cfg"]) && lists(&["test"]))
            || (is(path, &["cfg_attr"]) && lists(&["mutants", "skip"]))
    })
}

/// Unsafe functions, and constructors.
pub fn by_signature(signature: &Signature, is_method: bool) -> bool {
    matches!(signature.safety, syn::Safety::Unsafe(_)) || (is_method && signature.ident == "new")
}

pub fn ends_with(path: &Path, name: &str) -> bool {
    path.segments.last().is_some_and(|segment| segment.ident == name)
}

fn is(path: &Path, names: &[&str]) -> bool {
    path.segments.iter().map(|segment| &segment.ident).eq(names)
}
