//! Matches the `[[accept]]` entries of `playproof.toml` to mutants.
//!
//! An entry names no line, and its code is compared as tokens, without what a formatter changes.

mod fragment;
mod seal;
mod squeezed;

use std::cell::OnceCell;
use std::collections::{HashMap, HashSet};

use anyhow::Result;
use cargo_metadata::camino::Utf8Path;

use crate::exit::usage;
use crate::list;
use crate::project::Project;
use crate::project::config::{self, Acceptance};
use crate::project::options::Options;
use crate::source::Mutant;
use crate::source::tokens::Code;
use squeezed::{Squeezed, is_layout};

/// A long quotation in a mutant's name is cut at a place that depends on the layout. This much of
/// the name always comes before the cut.
const LETTERS_BEFORE_CUT: usize = 30;

/// The beginnings of the names that quote source, each with the word that ends the quotation.
const QUOTING: [(&str, &str); 4] = [
    ("delete match arm ", " in "),
    ("delete statement ", " in "),
    ("drop factor ", " in "),
    ("replace match guard ", " with "),
];

pub struct Matcher<'a> {
    mutants: &'a [Mutant],
    /// In the order of their places.
    by_name: HashMap<(&'a Utf8Path, String), Vec<usize>>,
    files: HashMap<&'a Utf8Path, File<'a>>,
}

/// A file is read only if an entry is about it.
#[derive(Default)]
struct File<'a> {
    code: OnceCell<Option<Code<'a>>>,
    squeezed: OnceCell<Squeezed>,
}

impl<'a> Matcher<'a> {
    pub fn new(mutants: &'a [Mutant]) -> Self {
        let (mut by_name, mut files) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (index, mutant) in mutants.iter().enumerate() {
            let path = mutant.source.path.as_path();
            by_name.entry((path, unquoted(mutant.description()))).or_default().push(index);
            files.entry(path).or_default();
        }
        for indices in by_name.values_mut() {
            indices.sort_by_key(|&index| (mutants[index].range.start, mutants[index].range.end));
        }
        Matcher { mutants, by_name, files }
    }

    fn code(&self, index: usize) -> Option<&Code<'a>> {
        let source = &self.mutants[index].source;
        self.files[&*source.path].code.get_or_init(|| Code::of(&source.text)).as_ref()
    }

    fn seals(&self, index: usize) -> impl Iterator<Item = String> {
        let range = &self.mutants[index].range;
        self.code(index).into_iter().flat_map(|code| seal::all(code, range))
    }

    /// The indices of the mutants that have the entry's name, in the order of their places.
    fn named_by(&self, entry: &Acceptance) -> Vec<usize> {
        let named = self.by_name.get(&(entry.file.as_path(), unquoted(&entry.mutant)));
        // A seal covers what the name quotes.
        let has_name = |&index: &usize| {
            entry.seal.is_some() || are_alike(self.mutants[index].description(), &entry.mutant)
        };
        named.into_iter().flatten().copied().filter(has_name).collect()
    }

    fn has_code(&self, index: usize, entry: &Acceptance) -> bool {
        let Mutant { source, range, .. } = &self.mutants[index];
        let surrounds = |fragment: &String| {
            self.code(index).is_some_and(|code| {
                fragment::surrounds(fragment, &source.text, code, code.indices(range).start)
            })
        };
        entry.code.as_ref().is_none_or(surrounds)
            && entry.seal.as_ref().is_none_or(|seal| self.seals(index).any(|it| it == *seal))
    }

    /// The indices of the mutants that fit the entry but for its `nth`, in the order of their places.
    pub fn fitting(&self, entry: &Acceptance) -> Vec<usize> {
        self.named_by(entry).into_iter().filter(|&index| self.has_code(index, entry)).collect()
    }

    fn meant_by(&self, entry: &Acceptance) -> Vec<usize> {
        let mut found = self.fitting(entry);
        if let Some(nth) = entry.nth {
            let chosen = self.nth(entry, nth.get(), &found);
            found.retain(|&index| Some(index) == chosen);
        } else if entry.seal.is_some() && !found.iter().all(|&index| self.is_same(index, found[0]))
        {
            // The code has been duplicated since, and we cannot tell which copy was accepted.
            found.clear();
        }
        found
    }

    fn nth(&self, entry: &Acceptance, nth: usize, fitting: &[usize]) -> Option<usize> {
        let mut counted = self.named_by(entry);
        counted.retain(|index| {
            let Mutant { source, range, .. } = &self.mutants[*index];
            let squeezed =
                self.files[&*source.path].squeezed.get_or_init(|| Squeezed::of(&source.text));
            fitting.contains(index)
                || entry.code.as_ref().is_some_and(|code| squeezed.has_around(code, range.start))
        });
        // `accept` wrote `nth` with a whole line as `code`, and only if several mutants matched. If
        // just one is left, we cannot tell which of them it is.
        let has_lost_duplicates =
            matches!(counted[..], [only] if entry.code.as_deref() == Some(self.line(only)));
        counted.get(nth - 1).copied().filter(|_| !has_lost_duplicates)
    }

    /// A file that both a library and a program include has each of its mutants listed twice.
    pub fn is_same(&self, one: usize, other: usize) -> bool {
        let (one, other) = (&self.mutants[one], &self.mutants[other]);
        (&one.range, &one.replacement) == (&other.range, &other.replacement)
    }

    fn line(&self, index: usize) -> &str {
        let Mutant { source, range, .. } = &self.mutants[index];
        source.text[source.lines_around(&(range.start..range.start))].trim()
    }

    /// The indices of the mutants that the entry accepts. It must not let several survivors through.
    pub fn only_meant_by(&self, entry: &Acceptance) -> Result<Vec<usize>> {
        let found = self.meant_by(entry);
        let names = Vec::from_iter(found.iter().map(|&index| self.mutants[index].name.as_str()));
        if names.iter().all(|name| *name == names[0]) {
            return Ok(found);
        }
        Err(usage(format!(
            "in {}: one [[accept]] entry matches {} mutants. Give it a `code` that surrounds only \
             one, or say which with `nth`:\n  {}",
            config::FILE_NAME,
            found.len(),
            names.join("\n  ")
        )))
    }

    /// The entry that means this mutant and no other.
    pub fn entry_for(&self, index: usize, reason: &str) -> Acceptance {
        let mutant = &self.mutants[index];
        let mut entry = Acceptance {
            file: mutant.source.path.clone(),
            mutant: mutant.description().to_owned(),
            code: Some(self.line(index).to_owned()),
            nth: None,
            seal: None,
            reason: reason.trim().to_owned(),
        };
        // A line may hold nothing that outlives formatting, such as a lone brace.
        if !self.has_code(index, &entry) {
            entry.code = None;
        }
        // Mutants of the same name are told apart by their surrounding code, since rustfmt changes
        // lines.
        let named = &self.by_name[&(entry.file.as_path(), unquoted(&entry.mutant))];
        let others = named.iter().filter(|&&other| !self.is_same(index, other));
        let shared = HashSet::<_>::from_iter(others.flat_map(|&other| self.seals(other)));
        entry.seal = self.seals(index).find(|seal| !shared.contains(seal));
        entry
    }
}

/// An entry of `playproof.toml`, and the indices of the mutants that it accepts.
pub type Accepted<'a> = (&'a Acceptance, Vec<usize>);

/// Each entry's mutants among the `generated` ones, which `options` listed.
pub fn find_all<'a>(
    entries: &'a [Acceptance],
    generated: &[Mutant],
    options: &Options,
    project: &Project,
) -> Result<Vec<Accepted<'a>>> {
    let (matcher, filter) = (Matcher::new(generated), &options.filter);
    let depends_on_duplicates = |entry: &Acceptance| {
        (entry.nth.is_some() || entry.seal.is_some()) && !matcher.fitting(entry).is_empty()
    };
    if !(filter.splits_files() && entries.iter().any(depends_on_duplicates)) {
        return entries.iter().map(|entry| Ok((entry, matcher.only_meant_by(entry)?))).collect();
    }
    // Match against whole files, since a mutant of the same name counts even if it is filtered out.
    let whole = Options { filter: filter.for_whole_files(), ..options.clone() };
    let all = list::generated(&whole, project, true)?;
    let identity = |it: &Mutant| (it.name.clone(), it.range.clone(), it.replacement.clone());
    let mut indices = HashMap::<_, Vec<_>>::new();
    generated
        .iter()
        .zip(0..)
        .for_each(|(it, index)| indices.entry(identity(it)).or_default().push(index));
    let mut accepted = find_all(entries, &all, &whole, project)?;
    for (_, meant) in &mut accepted {
        let here = meant.iter().filter_map(|&it| indices.get(&identity(&all[it])));
        *meant = here.flatten().copied().collect();
        meant.sort_unstable();
        meant.dedup();
    }
    Ok(accepted)
}

/// Whether a list that no filter has narrowed would have the entry's mutant, if there were one.
pub fn covers(generated: &[Mutant], project: &Project, entry: &Acceptance) -> bool {
    let is_listed = |name: &str| generated.iter().any(|mutant| mutant.package == name);
    !project.root.join(&entry.file).exists()
        || project.package_of(&entry.file).is_none_or(|package| is_listed(&package.name))
}

/// Whether two names that are the same [`unquoted`] quote the same source too.
fn are_alike(one: &str, other: &str) -> bool {
    let start = |name| name_key(name).chars().take(LETTERS_BEFORE_CUT).collect::<String>();
    // The layout may also decide whether a quotation is cut at all.
    name_key(one) == name_key(other)
        || (one.contains("...") != other.contains("...") && start(one) == start(other))
}

fn name_key(description: &str) -> String {
    let (head, tail) = description.rsplit_once("...").unwrap_or(("", description));
    let letters = |text: &str| Vec::from_iter(text.chars().filter(|&letter| !is_layout(letter)));
    letters(head).into_iter().take(LETTERS_BEFORE_CUT).chain(letters(tail)).collect()
}

/// The name without the source that it quotes, which comments and layout may change.
fn unquoted(description: &str) -> String {
    let Some((kind, end)) = QUOTING.iter().find(|(kind, _)| description.starts_with(kind)) else {
        return name_key(description);
    };
    format!("{kind}{}", description.rsplit_once(end).map_or("", |(_, rest)| rest))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::source::{Genre, Source};

    fn pluses(text: &str) -> Vec<Mutant> {
        let source = Source::new("a.rs".into(), text);
        let mutant = |(at, _)| Mutant {
            name: format!("a.rs:{at}: replace + with - in f"),
            package: "p".into(),
            source: source.clone(),
            range: at..at + 1,
            replacement: "-".into(),
            genre: Genre::BinaryOperator,
            runs_every_test: false,
        };
        source.text.match_indices('+').map(mutant).collect()
    }

    /// Accepts this plus of the first body, and returns the pluses of the second that it then means.
    fn after_edit(index: usize, was: &str, now: &str) -> Vec<usize> {
        let [was, now] = [was, now].map(|body| pluses(&format!("fn f() {{\n{body}\n}}")));
        let entry = Matcher::new(&was).entry_for(index, "why");
        assert_eq!(Matcher::new(&was).meant_by(&entry), [index]);
        Matcher::new(&now).meant_by(&entry)
    }

    #[test]
    fn an_entry_lapses_when_its_statement_or_its_line_changes() {
        for (was, now) in [
            ("a + b", "a + b - 1"),
            ("a + b", "2 * a + b"),
            ("a + b", "a + b\n- 1"),
            ("a + b", "a + b;"),
            ("g(\na + b,\nc,\n)", "g(\na + b,\nd,\n)"),
            ("if c { a + b }", "if d { a + b }"),
            ("match c {\nA => {\na + b\n}\n}", "match c {\nB => {\na + b\n}\n}"),
        ] {
            assert_eq!(after_edit(0, was, now), [0; 0], "{was} to {now}");
        }
    }

    #[test]
    fn an_entry_outlives_edits_to_other_statements_and_arms() {
        assert_eq!(after_edit(0, "g();\na + b", "h(c + d);\na + b"), [1]);
        let arms = "match c {\nA => a + b,\nB => 1,\n}";
        assert_eq!(after_edit(0, arms, &arms.replace('1', "2")), [0]);
    }

    #[test]
    fn an_entry_never_passes_to_a_duplicate() {
        let duplicates = "if c {\na + b;\n}\nif d {\na + b;\n}";
        assert_eq!(after_edit(0, duplicates, "if d {\na + b;\n}"), [0; 0]);
        assert_eq!(after_edit(0, duplicates, "if d {\na + b;\n}\nif c {\na + b;\n}"), [1]);
        assert_eq!(after_edit(0, "a + b;\na + b;", "a + b;"), [0; 0]);
        assert_eq!(after_edit(0, "a + b;", "a + b;\na + b;"), [0; 0]);
    }

    #[test]
    fn a_stored_nth_counts_as_it_did_and_does_not_pass_to_the_last_duplicate() {
        let meant = |code: &str, nth: usize, body: &str| {
            let text = format!(
                "file='a.rs'\nmutant='replace + with - in f'\ncode='{code}'\nnth={nth}\nreason='Why'"
            );
            let mutants = pluses(&format!("fn f() {{\n{body}\n}}"));
            Matcher::new(&mutants).meant_by(&toml::from_str(&text).unwrap())
        };
        assert_eq!(meant("a + b", 2, "a + bc;\na + b"), [1]);
        assert_eq!(meant("a + b", 1, "a + bc;\na + b"), [0; 0]);
        assert_eq!(meant("a + b;", 1, "a + c;\na + b;"), [0; 0]);
        assert_eq!(meant("+ b", 1, "a + b;"), [0]);
    }

    #[test]
    fn a_name_is_the_same_whether_or_not_its_quotation_is_cut() {
        let whole = "delete statement table(first, second, third) in f";
        assert!(are_alike(whole, "delete statement table( first, second, th... in f"));
        assert!(!are_alike(whole, "delete statement table( first, other, th... in f"));
        assert!(!are_alike(whole, "delete statement table(first, second, fourth) in f"));
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_entry_means_its_own_mutant_alone_in_any_layout(
            terms in prop::collection::vec(("[aé](; a)?", "[ \n]", "( |\r\n|// note\n|/\\* , \\*/){0,2}", any::<bool>()), 2..8),
        ) {
            let was = Vec::from_iter(terms.iter().map(|(term, gap, ..)| format!("{}{gap}", term.replace('é', "g(|| é)")))).join("+ ");
            let now = Vec::from_iter(terms.iter().map(|(term, _, gap, is_broken_up)| {
                format!("{gap}{}{gap}", term.replace('é', if *is_broken_up { "g(|| {\né\n},)" } else { "g(|| é)" }))
            })).join("+");
            let was = pluses(&format!("fn f() {{\n{was}\n}}"));
            let now = pluses(&format!("fn moved() {{}}\n\nfn f() {{ {now} }}"));
            for index in 0..was.len() {
                let entry = Matcher::new(&was).entry_for(index, "why");
                prop_assert_eq!(Matcher::new(&now).meant_by(&entry), [index]);
            }
        }
    }
}
