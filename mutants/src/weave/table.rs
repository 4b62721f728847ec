//! Array literals, whose mutants each change one element. A copy of a long one for each of its
//! mutants would make the woven source grow as the square of its length.

use std::ops::Range;

use syn::{Expr, Type};

use super::copy::one_line;
use crate::source::{Mutant, range_of};

/// Up to this length a table is copied whole, which compiles whatever its elements are.
const COPIED_ELEMENTS_MAX: usize = 16;

/// A value of the form `[a, b]` or `&[a, b]`.
#[derive(Debug)]
pub struct Table {
    /// The type of the array itself, with its length, on one line.
    pub array_type: String,
    pub array: Range<usize>,
    elements: Vec<Range<usize>>,
    is_borrowed: bool,
}

impl Table {
    pub fn of(type_name: &Type, value: &Expr) -> Option<Table> {
        let (type_name, value, is_borrowed) = match (type_name, value) {
            (Type::Reference(to), Expr::Reference(of)) => (&*to.elem, &*of.expr, true),
            _ => (type_name, value, false),
        };
        let (
            Type::Array(syn::TypeArray { elem, .. }) | Type::Slice(syn::TypeSlice { elem, .. }),
            Expr::Array(array),
        ) = (type_name, value)
        else {
            return None;
        };
        Some(Table {
            array_type: format!("[{}; {}]", quote::quote!(#elem), array.elems.len()),
            array: range_of(value),
            elements: array.elems.iter().map(range_of).collect(),
            is_borrowed,
        })
    }

    /// Whether its mutants are written as [`patched`](Self::patched). A `cfg` could move elements,
    /// and what an element borrows would not outlive an assignment.
    pub fn is_patched(&self, text: &str) -> bool {
        self.elements.len() > COPIED_ELEMENTS_MAX && !text[self.array.clone()].contains(['#', '&'])
    }

    /// The value under `mutant`, made from the constant `array`, which holds the real one. `None` if
    /// the edit is not within one element.
    pub fn patched(&self, array: &str, mutant: &Mutant) -> Option<String> {
        let index = self.elements.partition_point(|element| element.end < mutant.range.end);
        let element = self.elements.get(index).filter(|it| it.start <= mutant.range.start)?;
        let element = one_line(&mutant.apply_within(element.clone()))?;
        let borrow = if self.is_borrowed { "&" } else { "" };
        Some(format!("{borrow}{{ let mut __it = {array}; __it[{index}] = {element}; __it }}"))
    }
}
