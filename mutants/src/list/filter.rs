//! Applies the same filters to standard, game and named mutants.

use anyhow::Result;
use globset::{GlobBuilder, GlobSet};
use playproof_reports::level::counted;
use playproof_reports::report::Shard;
use regex::RegexSet;

use super::Listed;
use crate::exit::usage;
use crate::list::named::Named;
use crate::list::shard;
use crate::project::diff::{Changed, Diff};
use crate::project::options::{Filter, Options};
use crate::project::{MutantsConfig, Project};
use crate::source::{Mutant, Source};

pub struct Filters<'a> {
    filter: &'a Filter,
    wanted: RegexSet,
    unwanted: RegexSet,
    changed: Option<Changed>,
    shard: Option<Shard>,
}

impl<'a> Filters<'a> {
    pub fn new(filter: &'a Filter, config: &MutantsConfig) -> Result<Self> {
        let is_replaced = filter.re_alone && !filter.re.is_empty();
        let configured = config.examine_re.iter().filter(|_| !is_replaced);
        let sharding = filter.sharding.as_ref().or(config.sharding.as_ref());
        Ok(Filters {
            filter,
            wanted: regexes("-F or `examine_re`", filter.re.iter().chain(configured))?,
            unwanted: regexes(
                "-E or `exclude_re`",
                filter.exclude_re.iter().chain(&config.exclude_re),
            )?,
            changed: filter.in_diff.as_ref().map(Diff::changed).transpose()?,
            shard: filter.shard.as_ref().map(|text| shard::parse(text, sharding)).transpose()?,
        })
    }

    /// Whether the regexes let through a mutant that goes by these names.
    fn allows(&self, names: &[&str]) -> bool {
        let matches = |regexes: &RegexSet| names.iter().any(|name| regexes.is_match(name));
        (self.wanted.is_empty() || matches(&self.wanted)) && !matches(&self.unwanted)
    }

    /// Those of a file's mutants that the diff touches. cargo-mutants filters its own.
    pub fn in_diff(&self, source: &Source, mut mutants: Vec<Mutant>) -> Result<Vec<Mutant>> {
        if let Some(changed) = self.changed.as_ref().filter(|_| !mutants.is_empty()) {
            changed.check(source)?;
            mutants.retain(|mutant| changed.touches(mutant));
        }
        Ok(mutants)
    }

    /// The shard's part of those whose names are wanted.
    pub fn apply(&self, mut listed: Vec<Listed>) -> Vec<Listed> {
        listed
            .retain(|(it, _)| self.allows(&[&it.name]) && !self.filter.settled.contains(&it.name));
        let Some(shard) = &self.shard else { return listed };
        let part = shard::part(shard, &Vec::from_iter(0..listed.len()));
        let numbered = listed.into_iter().enumerate();
        numbered.filter(|(index, _)| part.binary_search(index).is_ok()).map(|(_, it)| it).collect()
    }
}

/// Drops the named mutants that the filters leave out, and returns a notice if there are any.
///
/// The configuration's `examine_re` and globs say where mutants are generated, so they take away
/// none that a catalog asks for.
pub fn narrow_named(
    named: &mut Vec<Named>,
    Options { filter, .. }: &Options,
    project: &Project,
) -> Result<Option<String>> {
    let filters =
        Filters { wanted: regexes("-F", &filter.re)?, ..Filters::new(filter, &project.config)? };
    let (files, excluded) = (globs("-f", &filter.file)?, globs("-e", &filter.exclude)?);
    if let Some(changed) = &filters.changed {
        named.iter().try_for_each(|it| changed.check(&it.mutant.source))?;
    }
    let before = named.len();
    named.retain(|Named { mutant, .. }| {
        let (file, (line, column)) =
            (mutant.source.name(), mutant.source.line_and_column(mutant.range.start));
        filters.allows(&[&mutant.name, &format!("{file}:{line}:{column}: {}", mutant.name)])
            && (files.is_empty() || files.is_match(&file))
            && !excluded.is_match(&file)
            && (filter.package.is_empty() || filter.package.contains(&mutant.package))
            && filters.changed.as_ref().is_none_or(|changed| changed.touches(mutant))
    });
    let left_out = (before - named.len()) as u64;
    Ok((left_out > 0)
        .then(|| format!("The filters left out {}.", counted(left_out, "named mutant"))))
}

fn regexes<'a>(origin: &str, texts: impl IntoIterator<Item = &'a String>) -> Result<RegexSet> {
    RegexSet::new(texts).map_err(|error| usage(format!("in {origin}: {error}")))
}

/// As in cargo-mutants, a glob without a slash fits the name of a file or of any folder above it.
fn globs(flag: &str, texts: &[String]) -> Result<GlobSet> {
    let patterns = texts.iter().flat_map(|text| match text.contains(std::path::is_separator) {
        true => vec![text.replace(std::path::MAIN_SEPARATOR, "/")],
        false => vec![format!("**/{text}"), format!("**/{text}/**")],
    });
    let globs = patterns.map(|pattern| GlobBuilder::new(&pattern).literal_separator(true).build());
    let set = globs.collect::<Result<Vec<_>, _>>().and_then(GlobSet::new);
    set.map_err(|error| usage(format!("in {flag}: {error}")))
}
