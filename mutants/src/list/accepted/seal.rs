//! An entry's `seal`: a digest of the code around a mutant, and of the mutant's place in it.

use std::ops::Range;

use crate::source::tokens::Code;

/// The seals that fit an edit of these bytes: by its statement or match arm, then by each that
/// lies around that, up to the whole file.
pub fn all<'a>(code: &'a Code<'_>, edit: &Range<usize>) -> impl Iterator<Item = String> + 'a {
    let edit = code.indices(edit);
    let Range { start, end } = edit;
    let units = code.units.iter().rev().map(|unit| code.indices(unit));
    let around = units.filter(move |unit| unit.start <= start && end <= unit.end);
    around.chain(std::iter::once(0..code.tokens.len())).map(move |unit| {
        let mut text = format!("{} {}", start - unit.start, end - unit.start);
        for (word, is_joined) in code.tokens[unit].iter().map(|token| token.meaning()) {
            text.extend([if is_joined { "" } else { "\0" }, word]);
        }
        format!("{:016x}", fnv(&text))
    })
}

/// FNV-1a. Users commit these digests, and the standard library's may change with any release.
fn fnv(text: &str) -> u64 {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    text.bytes().fold(0xcbf2_9ce4_8422_2325, step)
}
