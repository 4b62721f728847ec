//! Matches each current mutant to the same mutant at an earlier revision, even if lines and
//! functions have moved.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use cargo_metadata::camino::Utf8Path;
use similar::{Algorithm, DiffOp};

use super::items;
use crate::source::tokens::{Code, are_same};
use crate::source::{Genre, Mutant};

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Counterpart {
    /// Its index among the earlier mutants.
    pub index: usize,
    /// Whether a token of its function has changed.
    pub is_in_changed_code: bool,
}

/// A function or a constant, and its mutants. Mutants outside any item share one piece: the whole
/// file.
struct Piece<'a> {
    path: &'a Utf8Path,
    modules: String,
    name: String,
    tokens: Vec<(String, bool)>,
    /// Each mutant's index, and the tokens that it replaces.
    mutants: Vec<(usize, Range<usize>)>,
}

type Files<'a> = BTreeMap<&'a Utf8Path, Vec<usize>>;

/// The counterpart of each mutant in `now`, if it has one.
pub fn find(now: &[Mutant], then: &[Mutant]) -> Vec<Option<Counterpart>> {
    let (mut files_now, mut files_then) = (by_file(now), by_file(then));
    let mut found = vec![None; now.len()];
    files_now.retain(|path, ours| {
        let text = &now[ours[0]].source.text;
        let is_same = files_then.get(path).is_some_and(|it| then[it[0]].source.text == *text);
        if is_same {
            let edit = |it: &Mutant| (it.range.clone(), it.replacement.clone());
            let theirs = files_then.remove(path).into_iter().flatten();
            let theirs = HashMap::<_, _>::from_iter(theirs.map(|it| (edit(&then[it]), it)));
            for &index in &*ours {
                let same = theirs.get(&edit(&now[index]));
                found[index] = same.map(|&index| Counterpart { index, is_in_changed_code: false });
            }
        }
        !is_same
    });

    let (pieces_now, pieces_then) = (pieces(now, &files_now), pieces(then, &files_then));
    let places = HashSet::<_>::from_iter(pieces_now.iter().map(Piece::place));
    let mut namesakes = HashMap::<_, Vec<_>>::new();
    pieces_then.iter().for_each(|piece| namesakes.entry(&piece.name).or_default().push(piece));
    for piece in &pieces_now {
        // An item that is gone from its old file or module may have moved here.
        let may_be_it =
            |it: &&&Piece<'_>| it.place() == piece.place() || !places.contains(&it.place());
        let candidates = namesakes.get(&piece.name).into_iter().flatten().filter(may_be_it);
        let likeness = |it: &&&Piece<'_>| (it.place() == piece.place(), shared(piece, it).len());
        let same = candidates.clone().filter(|it| it.tokens == piece.tokens).max_by_key(likeness);
        if let Some(earlier) = same.or_else(|| candidates.max_by_key(likeness)) {
            piece.pair_with(earlier, now, then, &mut found);
        }
    }
    found
}

fn by_file(mutants: &[Mutant]) -> Files<'_> {
    let mut files = Files::new();
    for (index, mutant) in mutants.iter().enumerate() {
        files.entry(&mutant.source.path).or_default().push(index);
    }
    files
}

fn pieces<'a>(mutants: &[Mutant], files: &Files<'a>) -> Vec<Piece<'a>> {
    let mut pieces = Vec::new();
    for (&path, indices) in files {
        let text = &mutants[indices[0]].source.text;
        let Some(code) = Code::of(text) else { continue };
        let (items, mut held) = (items::of(text), BTreeMap::<_, Vec<_>>::new());
        for &index in indices {
            let start = mutants[index].range.start;
            let last = items.partition_point(|item| item.range.start <= start).checked_sub(1);
            held.entry(last.filter(|&it| start < items[it].range.end)).or_default().push(index);
        }
        for (item, indices) in held {
            let (modules, name, bytes) = match item.map(|item| &items[item]) {
                Some(item) => (item.modules.clone(), item.name.clone(), item.range.clone()),
                None => (String::new(), String::new(), 0..text.len()),
            };
            let own = code.indices(&bytes);
            let placed = indices.into_iter().map(|index| {
                let Range { start, end } = code.indices(&mutants[index].range);
                (index, start - own.start..end - own.start)
            });
            let tokens =
                code.tokens[own.clone()].iter().map(|it| (it.text.to_string(), it.is_joined));
            pieces.push(Piece {
                path,
                modules,
                name,
                tokens: tokens.collect(),
                mutants: placed.collect(),
            });
        }
    }
    pieces
}

/// Maps the index of each token that both pieces share from `now` to `then`.
fn shared(now: &Piece<'_>, then: &Piece<'_>) -> HashMap<usize, usize> {
    let steps = similar::capture_diff_slices(Algorithm::Patience, &then.tokens, &now.tokens);
    let equal = steps.into_iter().filter(|step| matches!(step, DiffOp::Equal { .. }));
    equal.flat_map(|step| step.new_range().zip(step.old_range())).collect()
}

impl Piece<'_> {
    fn place(&self) -> (&Utf8Path, &str, &str) {
        (self.path, &self.modules, &self.name)
    }

    fn pair_with(
        &self,
        earlier: &Piece<'_>,
        now: &[Mutant],
        then: &[Mutant],
        found: &mut [Option<Counterpart>],
    ) {
        let (is_in_changed_code, places) = (self.tokens != earlier.tokens, shared(self, earlier));
        let mut by_edit = HashMap::<_, Vec<_>>::new();
        for (index, tokens) in &earlier.mutants {
            by_edit
                .entry(earlier.replaced(&then[*index], tokens))
                .or_default()
                .push((*index, tokens));
        }
        for (index, tokens) in &self.mutants {
            let ours = &now[*index];
            let alike = by_edit.get(&self.replaced(ours, tokens)).into_iter().flatten();
            let mut alike =
                alike.filter(|(it, _)| are_same(&then[*it].replacement, &ours.replacement));
            let in_place =
                alike.clone().find(|(_, it)| places.get(&tokens.start) == Some(&it.start));
            // A replaced body matches whatever its first token is, and a moved line matches by its
            // text.
            let elsewhere = || {
                alike.find(|(it, _)| ours.genre == Genre::FnValue || line(&then[*it]) == line(ours))
            };
            let earlier = in_place.or_else(|| is_in_changed_code.then(elsewhere).flatten());
            found[*index] = earlier.map(|&(index, _)| Counterpart { index, is_in_changed_code });
        }
    }

    /// The tokens that a mutant replaces, unless they are a whole body.
    fn replaced(&self, mutant: &Mutant, tokens: &Range<usize>) -> Option<&[(String, bool)]> {
        self.tokens.get(tokens.clone()).filter(|_| mutant.genre != Genre::FnValue)
    }
}

fn line(mutant: &Mutant) -> &str {
    let start = mutant.range.start;
    mutant.source.text[mutant.source.lines_around(&(start..start))].trim()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::Source;

    fn pluses(files: &[(&str, &str)]) -> Vec<Mutant> {
        let sources = files.iter().map(|(path, text)| Source::new((*path).into(), text));
        let of = |source: std::sync::Arc<Source>| {
            let mutant = |(at, _)| Mutant {
                name: String::new(),
                package: "p".into(),
                source: source.clone(),
                range: at..at + 1,
                replacement: "-".into(),
                genre: Genre::BinaryOperator,
                runs_every_test: false,
            };
            Vec::from_iter(source.text.match_indices('+').map(mutant))
        };
        sources.flat_map(of).collect()
    }

    /// Each `+` gives its earlier number, with a `*` if its function has changed, or else a `?`.
    fn paired(now: &[(&str, &str)]) -> String {
        let then = "fn f(a: u8) -> u8 { a + 1 + 2 }\nimpl A { fn f() { g(3 + 4) } }";
        let found = find(&pluses(now), &pluses(&[("a.rs", then)]));
        let shown = found.iter().map(|it| match it {
            Some(it) => format!("{}{}", it.index, if it.is_in_changed_code { "*" } else { "" }),
            None => "?".to_owned(),
        });
        Vec::from_iter(shown).join(" ")
    }

    #[test]
    fn a_mutant_is_followed_through_formatting_moves_and_edits_around_it() {
        let formatted =
            "impl A {\n/// Doc.\nfn f() { g(\n3 + 4,\n) } }\nfn f(a: u8) -> u8 { a+1 // x\n+2 }";
        assert_eq!(paired(&[("a.rs", formatted)]), "2 0 1");
        let edited = "#[cfg(unix)] fn f(a: u8) -> u8 { h(7 + 8); a + 1 + 2 } fn new() { 3 + 4 }";
        assert_eq!(paired(&[("a.rs", edited)]), "? 0* 1* ?");
        let (stayed, moved) =
            ("fn f(a: u8) -> u8 { a + 1 + 2 }", "mod m { impl A { fn f() { g(3 + 4) } } }");
        assert_eq!(paired(&[("a.rs", stayed), ("b.rs", moved)]), "0 1 2");
        assert_eq!(paired(&[("a.rs", stayed), ("copy.rs", stayed)]), "0 1 ? ?");
    }
}
