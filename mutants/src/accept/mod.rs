//! Accepted survivors: which mutant an entry of `playproof.toml` means.
//!
//! An entry names no line, and its text is compared without what a formatter changes.

pub mod command;

use std::collections::HashMap;

use anyhow::Result;
use cargo_metadata::camino::Utf8Path;

use crate::cli::Options;
use crate::config::{self, Acceptance};
use crate::exit::usage;
use crate::list;
use crate::mutant::Mutant;
use crate::project::Project;

/// A long quotation in a mutant's name is cut at a place that depends on the layout. This much of
/// the name always comes before the cut.
const LETTERS_BEFORE_CUT: usize = 30;

pub struct Matcher<'a> {
    mutants: &'a [Mutant],
    by_name: HashMap<(&'a Utf8Path, String), Vec<usize>>,
    sources: HashMap<&'a Utf8Path, std::cell::OnceCell<Squeezed>>,
}

impl<'a> Matcher<'a> {
    pub fn new(mutants: &'a [Mutant]) -> Self {
        let (mut by_name, mut sources) = (HashMap::<_, Vec<_>>::new(), HashMap::new());
        for (index, mutant) in mutants.iter().enumerate() {
            let path = mutant.source.path.as_path();
            by_name.entry((path, name_key(mutant.description()))).or_default().push(index);
            sources.entry(path).or_default();
        }
        Matcher { mutants, by_name, sources }
    }

    /// The indices of the mutants that fit the entry but for its `nth`, in the order of their places.
    pub fn fitting(&self, entry: &Acceptance) -> Vec<usize> {
        let code = entry.code.as_deref().map(|code| Squeezed::of(code).text);
        let named = self.by_name.get(&(entry.file.as_path(), name_key(&entry.mutant)));
        let found = named.into_iter().flatten().copied().filter(|&index| {
            let Mutant { source, range, .. } = &self.mutants[index];
            let squeezed =
                || self.sources[&*source.path].get_or_init(|| Squeezed::of(&source.text));
            code.as_ref().is_none_or(|code| squeezed().has_around(code, range.start))
        });
        let mut found = Vec::from_iter(found);
        found
            .sort_by_key(|&index| (self.mutants[index].range.start, self.mutants[index].range.end));
        found
    }

    fn meant_by(&self, entry: &Acceptance) -> Vec<usize> {
        let found = self.fitting(entry);
        match entry.nth {
            Some(nth) => Vec::from_iter(found.get(nth.get() - 1).copied()),
            None => found,
        }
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
    fn entry_for(&self, index: usize, reason: &str) -> Acceptance {
        let mutant = &self.mutants[index];
        let start = mutant.range.start;
        let line = &mutant.source.text[mutant.source.lines_around(&(start..start))];
        let mut entry = Acceptance {
            file: mutant.source.path.clone(),
            mutant: mutant.description().to_owned(),
            code: Some(line.trim().to_owned()),
            nth: None,
            reason: reason.trim().to_owned(),
        };
        // A line may hold nothing that outlives formatting, such as a lone brace.
        if !self.meant_by(&entry).contains(&index) {
            entry.code = None;
        }
        let alike = self.meant_by(&entry);
        if alike.len() > 1 {
            entry.nth =
                alike.iter().position(|&it| it == index).and_then(|at| (at + 1).try_into().ok());
        }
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
    if !filter.splits_files()
        || entries.iter().all(|it| it.nth.is_none() || matcher.fitting(it).is_empty())
    {
        return entries.iter().map(|entry| Ok((entry, matcher.only_meant_by(entry)?))).collect();
    }
    // `nth` counts the mutants that the filters have left out too.
    let whole = Options { filter: filter.for_whole_files(), ..options.clone() };
    let all = list::generated(&whole, project, true)?;
    let identity = |it: &Mutant| (it.name.clone(), it.range.clone(), it.replacement.clone());
    let indices: HashMap<_, _> = generated.iter().map(identity).zip(0..).collect();
    let mut accepted = find_all(entries, &all, &whole, project)?;
    for (_, meant) in &mut accepted {
        *meant = meant.iter().filter_map(|&it| indices.get(&identity(&all[it])).copied()).collect();
    }
    Ok(accepted)
}

/// Whether a list that no filter has narrowed would have the entry's mutant, if there were one.
pub fn covers(generated: &[Mutant], project: &Project, entry: &Acceptance) -> bool {
    let is_listed = |name: &str| generated.iter().any(|mutant| mutant.package == name);
    !project.root.join(&entry.file).exists()
        || project.package_of(&entry.file).is_none_or(|package| is_listed(&package.name))
}

fn name_key(description: &str) -> String {
    let (head, tail) = description.rsplit_once("...").unwrap_or(("", description));
    let letters = |text: &str| Vec::from_iter(text.chars().filter(|&letter| !is_layout(letter)));
    letters(head).into_iter().take(LETTERS_BEFORE_CUT).chain(letters(tail)).collect()
}

fn is_layout(letter: char) -> bool {
    letter.is_whitespace() || ",;{}".contains(letter)
}

/// Source without line comments, spaces, and the marks that a formatter adds and removes.
struct Squeezed {
    text: String,
    /// For each byte, where its character began in the source.
    offsets: Vec<usize>,
}

impl Squeezed {
    fn of(source: &str) -> Squeezed {
        let (mut text, mut offsets) = (String::new(), Vec::new());
        let (mut is_comment, mut is_string) = (false, false);
        for (at, letter) in source.char_indices() {
            is_string = letter != '\n' && is_string != (letter == '"');
            is_comment =
                letter != '\n' && (is_comment || (!is_string && source[at..].starts_with("//")));
            if !is_comment && !is_layout(letter) {
                text.push(letter);
                offsets.resize(text.len(), at);
            }
        }
        Squeezed { text, offsets }
    }

    fn has_around(&self, code: &str, offset: usize) -> bool {
        let (before, after) = self.text.split_at(self.offsets.partition_point(|&at| at < offset));
        code.char_indices()
            .any(|(cut, _)| before.ends_with(&code[..cut]) && after.starts_with(&code[cut..]))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::mutant::{Genre, Source};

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

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn an_entry_means_its_own_mutant_alone_in_any_layout(
            terms in prop::collection::vec(("[aé]", "[ \n]", "( |\r\n|// note\n|,\n|\\{ ){0,2}"), 2..8),
        ) {
            let was = Vec::from_iter(terms.iter().map(|(term, gap, _)| format!("{term}{gap}"))).join("+ ");
            let now = Vec::from_iter(terms.iter().map(|(term, _, gap)| format!("{gap}{term}{gap}"))).join("+");
            let (was, now) = (pluses(&was), pluses(&format!("fn moved() {{}}\n\n{now}")));
            for index in 0..was.len() {
                let entry = Matcher::new(&was).entry_for(index, "why");
                prop_assert_eq!(Matcher::new(&now).meant_by(&entry), [index]);
            }
        }
    }
}
