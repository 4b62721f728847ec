//! Whether a mutant of a `const fn` would still compile as one.
//!
//! Weaving removes the `const` keyword, so the compiler no longer checks that.

use syn::Expr;

use super::Placement;
use super::calls::{self, Call, DEFAULT};
use crate::source::{Genre, Mutant};

/// The best placement that the mutant can have. `owns_parameter` means that the function takes a
/// value that a `const fn` may not be allowed to drop.
pub fn placement(mutant: &Mutant, owns_parameter: bool) -> Placement {
    match mutant.genre {
        Genre::FnValue => syn::parse_str(&mutant.replacement)
            .map_or(Placement::Rebuild, |value| placement_of_value(&value, owns_parameter)),
        Genre::Free => Placement::Rebuild,
        Genre::MatchArm | Genre::Statement | Genre::StructField if owns_parameter => {
            Placement::Rebuild
        }
        _ => Placement::Near,
    }
}

fn placement_of_value(value: &Expr, owns_parameter: bool) -> Placement {
    let calls = calls::all_in(value);
    // A function that returns a number cannot have been passing its parameter on.
    let may_drop = owns_parameter && !matches!(value, Expr::Lit(_) | Expr::Unary(_));
    if calls.iter().any(is_never_const) {
        Placement::Unviable
    } else if may_drop || !calls.iter().all(is_always_const) {
        Placement::Rebuild
    } else {
        Placement::Near
    }
}

fn is_never_const(call: &Call) -> bool {
    matches!(call.name.as_str(), DEFAULT | ".into" | "Box::new" | "Box::leak")
}

fn is_always_const(call: &Call) -> bool {
    matches!(
        (call.name.as_str(), call.has_arguments),
        ("Some" | "Ok" | "Err" | "String::new", _) | ("vec!", false)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_value_is_woven_only_if_each_of_its_calls_is_known_to_be_const() {
        for (value, placement) in [
            ("Some(Ok(vec![]))", Placement::Near),
            ("Err(\"Default::default()!\")", Placement::Near),
            ("Err(\"lost\".to_owned())", Placement::Rebuild),
            ("Err(lost())", Placement::Rebuild),
            ("vec![1]", Placement::Rebuild),
            ("vec![Default :: default ()]", Placement::Unviable),
        ] {
            let found = placement_of_value(&syn::parse_str(value).unwrap(), false);
            assert_eq!(found, placement, "{value}");
        }
    }
}
