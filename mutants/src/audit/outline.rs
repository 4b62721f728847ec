//! A Rust file as a list of items, each without its layout and comments.

use std::collections::BTreeSet;
use std::ops::Range;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::spanned::Spanned;
use syn::{Attribute, ImplItem, TraitItem, UseTree};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Function,
    /// A test function, a doctest, or a macro call that makes tests.
    Test,
    /// A struct, enum or union.
    Type,
    Import,
    /// `mod name;`, or the attributes of a whole file.
    Module,
    /// A macro call, which may define any name.
    Opaque,
    Other,
}

#[derive(Clone, Debug)]
pub struct Item {
    pub kind: Kind,
    pub name: String,
    /// The modules and the `impl` around it. With the name, this is what stays when it is edited.
    pub context: String,
    /// The `impl` that it is in.
    pub owner: Option<Owner>,
    /// Its tokens, and the attributes of all that is around it.
    pub tokens: String,
    /// Every word in it, strings included.
    pub mentions: BTreeSet<String>,
    /// Empty for a doctest.
    pub range: Range<usize>,
}

#[derive(Clone, Debug)]
pub struct Owner {
    pub type_name: String,
    /// For the `impl` of a trait, the words of its first line.
    pub trait_words: Option<BTreeSet<String>>,
}

impl Item {
    pub fn is_same_as(&self, other: &Item) -> bool {
        (self.kind, &self.name, &self.context) == (other.kind, &other.name, &other.context)
    }

    pub fn title(&self) -> String {
        match &self.owner {
            Some(owner) if owner.type_name != self.name => {
                format!("{}::{}", owner.type_name, self.name)
            }
            _ => self.name.clone(),
        }
    }
}

/// `None` if the text is not Rust.
pub fn items(text: &str) -> Option<Vec<Item>> {
    let file: syn::File = syn::parse_str(text).ok()?;
    let (mut items, attributes) = (Vec::new(), &file.attrs);
    let place = Place::default();
    place.add(&mut items, Kind::Module, "the file's attributes", &quote!(#(#attributes)*));
    place.add_all(&mut items, &file.items);
    Some(items)
}

#[derive(Clone, Default)]
struct Place {
    context: String,
    attributes: String,
    owner: Option<Owner>,
}

impl Place {
    fn add_all(&self, out: &mut Vec<Item>, items: &[syn::Item]) {
        use syn::Item as It;
        for item in items {
            let (kind, name) = match item {
                It::Fn(it) if it.attrs.iter().any(marks_a_test) => {
                    (Kind::Test, it.sig.ident.to_string())
                }
                It::Fn(it) => (Kind::Function, it.sig.ident.to_string()),
                It::Struct(syn::ItemStruct { ident, .. })
                | It::Enum(syn::ItemEnum { ident, .. })
                | It::Union(syn::ItemUnion { ident, .. }) => (Kind::Type, ident.to_string()),
                It::Const(syn::ItemConst { ident, .. })
                | It::Static(syn::ItemStatic { ident, .. })
                | It::Type(syn::ItemType { ident, .. })
                | It::Macro(syn::ItemMacro { ident: Some(ident), .. }) => {
                    (Kind::Other, ident.to_string())
                }
                It::Macro(it) => {
                    let makes_tests = it.mac.tokens.to_string().contains("# [test]");
                    let name = format!("{}!", it.mac.path.to_token_stream());
                    (if makes_tests { Kind::Test } else { Kind::Opaque }, name)
                }
                It::Mod(syn::ItemMod { ident, content: None, .. }) => {
                    (Kind::Module, ident.to_string())
                }
                It::Mod(syn::ItemMod { attrs, ident, content: Some((_, items)), .. }) => {
                    self.inside(out, attrs, &quote!(mod #ident)).add_all(out, items);
                    continue;
                }
                It::Use(it) => {
                    let attributes = &it.attrs;
                    self.add_imports(out, &quote!(#(#attributes)*), &it.tree);
                    continue;
                }
                It::Impl(it) => {
                    self.add_impl(out, it);
                    continue;
                }
                It::Trait(it) => {
                    self.add_trait(out, it);
                    continue;
                }
                _ => (Kind::Opaque, "an item".to_owned()),
            };
            self.add(out, kind, &name, item);
        }
    }

    fn add_imports(&self, out: &mut Vec<Item>, above: &TokenStream, tree: &UseTree) {
        let name = match tree {
            UseTree::Path(syn::UsePath { ident, tree, .. }) => {
                return self.add_imports(out, &quote!(#above #ident), tree);
            }
            UseTree::Group(group) => {
                return group.items.iter().for_each(|tree| self.add_imports(out, above, tree));
            }
            UseTree::Name(it) => it.ident.to_string(),
            UseTree::Rename(it) => it.rename.to_string(),
            UseTree::Glob(_) => "*".to_owned(),
        };
        self.add(out, Kind::Import, &name, &quote!(#above #tree));
    }

    fn add_impl(&self, out: &mut Vec<Item>, block: &syn::ItemImpl) {
        let syn::ItemImpl { generics, self_ty, .. } = block;
        let (path, bounds) = (block.trait_.as_ref().map(|(path, _)| path), &generics.where_clause);
        let header = quote!(impl #generics #path for #self_ty #bounds);
        let type_name = match &**self_ty {
            syn::Type::Path(it) => it.path.segments.last().map(|last| last.ident.to_string()),
            _ => None,
        };
        let type_name = type_name.unwrap_or_else(|| self_ty.to_token_stream().to_string());
        let mut place = self.inside(out, &block.attrs, &header);
        let trait_words = path.map(|_| Flat::of(&header).mentions);
        place.owner = Some(Owner { type_name: type_name.clone(), trait_words });
        if block.items.is_empty() && path.is_some() {
            place.add(out, Kind::Other, &type_name, &header);
        }
        for item in &block.items {
            let (kind, name) = match item {
                ImplItem::Fn(it) => (Kind::Function, it.sig.ident.to_string()),
                ImplItem::Const(it) => (Kind::Other, it.ident.to_string()),
                ImplItem::Type(it) => (Kind::Other, it.ident.to_string()),
                _ => (Kind::Other, type_name.clone()),
            };
            place.add(out, kind, &name, item);
        }
    }

    fn add_trait(&self, out: &mut Vec<Item>, block: &syn::ItemTrait) {
        let syn::ItemTrait { ident, generics, supertraits, .. } = block;
        let place = self.inside(out, &block.attrs, &quote!(trait #ident #generics: #supertraits));
        for item in &block.items {
            let (kind, name) = match item {
                TraitItem::Fn(it) => (Kind::Function, &it.sig.ident),
                TraitItem::Const(it) => (Kind::Other, &it.ident),
                _ => (Kind::Other, ident),
            };
            place.add(out, kind, &name.to_string(), item);
        }
    }

    fn inside(&self, out: &mut Vec<Item>, attributes: &[Attribute], header: &TokenStream) -> Place {
        let flat = Flat::of(&quote!(#(#attributes)*));
        self.add_doctest(out, &header.to_string(), &flat.docs);
        Place {
            context: format!("{} {}", self.context, Flat::of(header).tokens),
            attributes: format!("{} {}", self.attributes, flat.tokens),
            owner: None,
        }
    }

    fn add(&self, out: &mut Vec<Item>, kind: Kind, name: &str, item: &impl ToTokens) {
        let stream = item.to_token_stream();
        let Flat { tokens, mut mentions, docs } = Flat::of(&stream);
        self.add_doctest(out, name, &docs);
        mentions.extend(self.owner.iter().map(|owner| owner.type_name.clone()));
        out.push(Item {
            kind,
            name: name.to_owned(),
            context: self.context.clone(),
            owner: self.owner.clone(),
            tokens: format!("{} {tokens}", self.attributes),
            mentions,
            range: if kind == Kind::Module { 0..0 } else { stream.span().byte_range() },
        });
    }

    fn add_doctest(&self, out: &mut Vec<Item>, of: &str, docs: &str) {
        let mut is_fenced = false;
        let code = docs.lines().filter(|line| {
            let is_fence = ["```", "~~~"].iter().any(|fence| line.contains(fence));
            is_fenced ^= is_fence;
            is_fence || is_fenced || line.starts_with("    ")
        });
        let code = Vec::from_iter(code).join("\n");
        if !code.is_empty() {
            out.push(Item {
                kind: Kind::Test,
                name: format!("the doctest of {of}"),
                context: self.context.clone(),
                owner: None,
                mentions: words(&code).collect(),
                tokens: format!("{} {code}", self.attributes),
                range: 0..0,
            });
        }
    }
}

/// `#[test]`, `#[tokio::test]`, `#[rstest]`, `#[test_case(..)]` and their like.
fn marks_a_test(attribute: &Attribute) -> bool {
    attribute.path().segments.last().is_some_and(|last| last.ident.to_string().contains("test"))
}

fn words(text: &str) -> impl Iterator<Item = String> {
    let words = text.split(|letter: char| !letter.is_alphanumeric() && letter != '_');
    words.filter(|word| word.starts_with(|first: char| !first.is_numeric())).map(str::to_owned)
}

/// Tokens as text, with the doc comments taken out.
#[derive(Default)]
struct Flat {
    tokens: String,
    mentions: BTreeSet<String>,
    docs: String,
}

impl Flat {
    fn of(stream: &TokenStream) -> Flat {
        let mut flat = Flat::default();
        flat.add(stream.clone());
        flat
    }

    fn add(&mut self, stream: TokenStream) {
        for tree in stream {
            let TokenTree::Group(group) = &tree else {
                let text = tree.to_string();
                self.mentions.extend(words(&text));
                self.tokens.extend([&text, " "]);
                continue;
            };
            let opening = ["# ", "# ! "].into_iter().find(|mark| self.tokens.ends_with(mark));
            if let Some((opening, doc)) = opening.and_then(|mark| Some((mark, doc_of(group)?))) {
                self.tokens.truncate(self.tokens.len() - opening.len());
                self.docs.extend([&doc, "\n"]);
                continue;
            }
            self.tokens += match group.delimiter() {
                Delimiter::Brace => "{ ",
                Delimiter::Bracket => "[ ",
                Delimiter::Parenthesis | Delimiter::None => "( ",
            };
            let start = self.tokens.len();
            self.add(group.stream());
            // rustfmt adds and removes the last comma, which means something only in `(one,)`.
            if let Some(rest) = self.tokens[start..].strip_suffix(", ")
                && (rest.contains(',') || group.delimiter() != Delimiter::Parenthesis)
            {
                self.tokens.truncate(self.tokens.len() - 2);
            }
            self.tokens += ") ";
        }
    }
}

fn doc_of(group: &proc_macro2::Group) -> Option<String> {
    match &Vec::from_iter(group.stream())[..] {
        [TokenTree::Ident(name), _, TokenTree::Literal(text)] if name == "doc" => {
            match syn::Lit::new(text.clone()) {
                syn::Lit::Str(text) => Some(text.value()),
                _ => None,
            }
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    fn tokens(text: &str) -> Vec<String> {
        items(text).expect("it is Rust").into_iter().map(|item| item.tokens).collect()
    }

    #[test]
    fn what_switches_a_test_off_changes_its_tokens() {
        let test = "/// ```\n/// f()\n/// ```\nfn f() {} mod t { #[test] fn a() { g((1,)) } }";
        for (was, now) in [
            ("mod t", "#[cfg(any())] mod t"),
            ("{ #[test]", "{ #![cfg(any())] #[test]"),
            ("#[test]", "#[test] #[ignore]"),
            ("/// ```\n/// f", "/// ```no_run\n/// f"),
            ("/// ```\n/// f", "#![cfg(any())]\n/// ```\n/// f"),
            ("(1,)", "(1)"),
        ] {
            assert_ne!(tokens(test), tokens(&test.replacen(was, now, 1)), "{now}");
        }
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn layout_and_comments_change_no_tokens(
            gaps in prop::collection::vec("( |\n|\r\n|\t|// é\n|/\\* x \\*/){1,3}", 24),
            doc in "(/// [a-z]{0,5}\n){0,2}",
            comma in ",?",
        ) {
            let plain = "impl A { fn f ( a : u8 , b : u8 ) -> u8 { a + b } }";
            let dressed = plain.replace("fn", &format!("{doc}fn")).replace("u8 )", &format!("u8{comma} )"));
            let mut gaps = gaps.iter().cycle();
            let dressed: String = dressed.replace("/// ", "///").split(' ').map(|word| format!("{word} {}", gaps.next().unwrap())).collect();
            prop_assert_eq!(tokens(&dressed), tokens(plain));
        }
    }

    #[test]
    fn every_kind_of_item_is_found_with_its_kind_and_title() {
        let code = "mod file; table! { a } cases! { #[test] fn a() {} } #[inline] fn plain() {}
            trait Shape { const SIDES: u8; fn area(&self) {} }
            impl Shape for a::Ball<u8> { const SIDES: u8 = 1; type Unit = u8; }
            impl Ball {} impl Copy for Ball {}";
        let items = items(code).unwrap();
        let found =
            Vec::from_iter(items[1..].iter().map(|it| format!("{:?} {}", it.kind, it.title())));
        let expected = "Module file, Opaque table!, Test cases!, Function plain, Other SIDES, \
            Function area, Other Ball::SIDES, Other Ball::Unit, Other Ball";
        assert_eq!(found.join(", "), expected);
        assert!(items[5].is_same_as(&items[5]) && !items[5].is_same_as(&items[7]));
    }

    #[test]
    fn a_doctest_is_the_fenced_and_indented_lines_and_no_prose() {
        let code = "/// before\n/// ```\n/// fenced()\n/// ```\n/// after\n///\n///     indented()\nfn f() {}";
        let items = items(code).unwrap();
        let doctest = items.iter().find(|item| item.range.is_empty() && item.kind != Kind::Module);
        let has = |word| doctest.unwrap().mentions.contains(word);
        assert_eq!(["before", "fenced", "after", "indented"].map(has), [false, true, false, true]);
    }
}
