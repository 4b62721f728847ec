//! Narrows the game operators' mutants by name, diff and shard, as cargo-mutants narrows its own.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use flickzeug::Line;
use regex::RegexSet;

use crate::cli::Filter;
use crate::exit::{Exit, usage};
use crate::mutant::Mutant;
use crate::project::MutantsConfig;

pub fn apply(
    mut mutants: Vec<Mutant>,
    filter: &Filter,
    config: &MutantsConfig,
) -> Result<Vec<Mutant>> {
    let wanted = RegexSet::new(filter.re.iter().chain(&config.examine_re)).map_err(usage)?;
    let unwanted =
        RegexSet::new(filter.exclude_re.iter().chain(&config.exclude_re)).map_err(usage)?;
    mutants.retain(|mutant| {
        (wanted.is_empty() || wanted.is_match(&mutant.name)) && !unwanted.is_match(&mutant.name)
    });
    if let Some(diff) = &filter.in_diff {
        let changed = changed_lines(diff).map_err(|error| {
            Exit::DiffUnreadable.because(format!("cannot read {diff}: {error}"))
        })?;
        mutants.retain(|Mutant { source, range, .. }| {
            let lines = source.line_and_column(range.start).0..=source.line_and_column(range.end).0;
            changed.get(&source.path).is_some_and(|changed| changed.range(lines).next().is_some())
        });
    }
    // cargo-mutants has already refused a shard that is not `k/n` with k below n.
    let shard = filter.shard.as_ref().and_then(|shard| shard.split_once('/'));
    if let Some((Ok(part), Ok(parts))) =
        shard.map(|(part, parts)| (part.parse::<usize>(), parts.parse::<usize>()))
    {
        let is_round_robin = filter
            .sharding
            .as_ref()
            .or(config.sharding.as_ref())
            .is_some_and(|way| way == "round-robin");
        let size = mutants.len().div_ceil(parts);
        let is_ours =
            |index: usize| part == if is_round_robin { index % parts } else { index / size };
        mutants = mutants
            .into_iter()
            .enumerate()
            .filter(|(index, _)| is_ours(*index))
            .map(|(_, mutant)| mutant)
            .collect();
    }
    Ok(mutants)
}

/// For each file, the lines that the diff adds, and those on either side of what it removes.
fn changed_lines(path: &Utf8Path) -> Result<HashMap<Utf8PathBuf, BTreeSet<usize>>> {
    let bytes = std::fs::read(path)?;
    let text = String::from_utf8_lossy(&bytes);
    let mut changed: HashMap<_, BTreeSet<_>> = HashMap::new();
    if text.trim().is_empty() {
        return Ok(changed);
    }
    for diff in flickzeug::patch_from_str(&text)? {
        let file = diff.modified().unwrap_or_default();
        let lines = changed.entry(file.strip_prefix("b/").unwrap_or(file).into()).or_default();
        for hunk in diff.hunks() {
            let mut next = hunk.new_range().start();
            for line in hunk.lines() {
                match line {
                    Line::Delete(_) => lines.extend([next.saturating_sub(1), next]),
                    Line::Insert(_) => _ = lines.insert(next),
                    Line::Context(_) => {}
                }
                next += usize::from(!matches!(line, Line::Delete(_)));
            }
        }
    }
    Ok(changed)
}
