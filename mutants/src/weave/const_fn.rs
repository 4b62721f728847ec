//! A woven `const fn` has lost its keyword, so the compiler no longer asks whether a mutant of it
//! could run at compile time. This asks in its place.

use super::Placement;
use crate::mutant::{Genre, Mutant};

/// What cargo-mutants puts in a body that no `const fn` may call.
const NEVER_CONST: [&str; 3] = ["Default::default()", ".into()", "Box::"];

/// The calls in its replacements that always may be made.
const ALWAYS_CONST: [&str; 5] = ["Some(", "Ok(", "Err(", "String::new()", "vec![]"];

/// The nearest that the mutant can be placed. With `owns_parameter`, the function takes something
/// by value that it may be forbidden to drop.
pub fn placement(mutant: &Mutant, owns_parameter: bool) -> Placement {
    let value = &mutant.replacement;
    match mutant.genre {
        Genre::FnValue if NEVER_CONST.iter().any(|call| value.contains(call)) => {
            Placement::Unviable
        }
        Genre::FnValue => {
            let rest = ALWAYS_CONST.iter().fold(value.clone(), |rest, call| rest.replace(call, ""));
            let has_other_call = rest.contains("::") || rest.contains('!');
            // A function that returns a number cannot have been passing its parameter on.
            let may_drop = owns_parameter
                && !matches!(syn::parse_str(value), Ok(syn::Expr::Lit(_) | syn::Expr::Unary(_)));
            if has_other_call || may_drop { Placement::Rebuild } else { Placement::Near }
        }
        Genre::Free => Placement::Rebuild,
        Genre::MatchArm | Genre::Statement | Genre::StructField if owns_parameter => {
            Placement::Rebuild
        }
        _ => Placement::Near,
    }
}
