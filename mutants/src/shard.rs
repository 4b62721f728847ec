//! Cuts a run into shards, and joins their reports again.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use cargo_metadata::camino::Utf8PathBuf;
use playproof_reports::check::Outcome;
use playproof_reports::report::{Report, Shard};

use crate::cli::Merge;
use crate::console;
use crate::exit::{Exit, usage};
use crate::output::{self, Output};
use crate::results::NOTHING_TO_JUDGE;

/// Reads `k/n`. The fingerprint of the run is left empty.
pub fn parse(text: &str, sharding: Option<&String>) -> Result<Shard> {
    let numbers = text.split_once('/').and_then(|(index, count)| {
        index
            .trim()
            .parse()
            .ok()
            .zip(count.trim().parse().ok())
            .filter(|(index, count)| index < count)
    });
    let (index, count) = numbers.ok_or_else(|| {
        usage(format!(
            "--shard must be K/N with K counted from 0 and below N, such as 0/4, not {text}"
        ))
    })?;
    let is_round_robin = sharding.is_some_and(|way| way == "round-robin");
    Ok(Shard { index, count, is_round_robin, run: String::new() })
}

/// The shard's part of a list.
pub fn part(shard: &Shard, all: &[usize]) -> Vec<usize> {
    let size = all.len().div_ceil(shard.count);
    let owner = |at: usize| if shard.is_round_robin { at % shard.count } else { at / size };
    (0..all.len()).filter(|&at| owner(at) == shard.index).map(|at| all[at]).collect()
}

/// The inverse of [`part`].
fn join<T>(parts: Vec<Vec<T>>, is_round_robin: bool) -> Vec<T> {
    let mut all = Vec::from_iter(parts.into_iter().flat_map(|part| part.into_iter().enumerate()));
    all.sort_by_key(|(turn, _)| if is_round_robin { *turn } else { 0 });
    all.into_iter().map(|(_, item)| item).collect()
}

pub fn merge(request: &Merge) -> Result<Exit> {
    let read = request.shards.iter().map(|path| Ok((path, output::read_report(path)?)));
    let merged = read.collect::<Result<Vec<_>>>().and_then(in_order).map(joined);
    let output = Output::for_report(request.output.clone());
    let is_an_input = request.shards.iter().any(|path| output.holds(path));
    if is_an_input {
        return Err(usage(format!(
            "{} is one of the shards. Name another folder with -o",
            request.output
        )));
    }
    output.clear()?;
    let report = match &merged {
        Ok(report) => report,
        Err(error) => &Report { error: Some(format!("{error:#}")), ..Report::default() },
    };
    output.write(report)?;
    console::print(&report.scope.iter().map(|scope| scope.to_text()).collect::<String>())?;
    console::show(report, &report.problems_to_text(), true)?;
    let report = merged?;
    eprintln!("Wrote {}", output.main_file());
    let has_failed = report.checks.iter().any(|check| check.outcome == Outcome::Failed);
    match report.error {
        Some(error) if has_failed => Err(Exit::BaselineFailed.because(error)),
        Some(error) => Err(usage(error)),
        None => Ok(Exit::after(&report)),
    }
}

/// Exactly the shards of one run, or an error.
fn in_order(reports: Vec<(&Utf8PathBuf, Report)>) -> Result<Vec<Report>> {
    let mut shards = BTreeMap::<usize, (&Utf8PathBuf, Report)>::new();
    let mut first: Option<(&Utf8PathBuf, Shard)> = None;
    for (path, report) in reports {
        let Some(shard) = report.shard.clone() else {
            return Err(usage(match report.error {
                Some(error) => {
                    format!("the run in {path} stopped before it had its shard: {error}")
                }
                None => format!(
                    "{path} is not a shard. Merge what `audit --shard` or `report --shard` wrote"
                ),
            }));
        };
        let (first_path, ours) = first.get_or_insert((path, shard.clone()));
        if (Shard { index: ours.index, ..shard.clone() }) != *ours || shard.index >= shard.count {
            return Err(usage(format!(
                "{path} (shard {}/{}) and {first_path} (shard {}/{}) are from different runs. Every \
                 shard needs the same files, options, --since and number of shards",
                shard.index, shard.count, ours.index, ours.count
            )));
        }
        if let Some((other, _)) = shards.insert(shard.index, (path, report)) {
            let Shard { index, count, .. } = shard;
            return Err(usage(format!(
                "shard {index}/{count} is given twice, as {other} and as {path}. Give each once"
            )));
        }
    }
    let count = first.map_or(0, |(_, shard)| shard.count);
    let missing = (0..count).filter(|index| !shards.contains_key(index)).take(20);
    let missing = Vec::from_iter(missing.map(|index| format!("{index}/{count}"))).join(", ");
    if !missing.is_empty() {
        return Err(usage(format!(
            "shards are missing: {missing}. Run them, and merge again. They are counted from 0"
        )));
    }
    Ok(shards.into_values().map(|(_, report)| report).collect())
}

fn joined(mut shards: Vec<Report>) -> Report {
    let is_round_robin = shards.iter().flat_map(|it| &it.shard).any(|it| it.is_round_robin);
    let mutants =
        join(shards.iter_mut().map(|it| std::mem::take(&mut it.mutants)).collect(), is_round_robin);
    let named = join(
        shards.iter_mut().map(|it| std::mem::take(&mut it.named_mutants)).collect(),
        is_round_robin,
    );
    let errors = shards
        .iter()
        .enumerate()
        .filter_map(|(index, it)| Some(format!("in shard {index}: {}", it.error.as_ref()?)));
    let error = { errors }.next();
    let mut merged =
        Report { mutants, named_mutants: named, error, shard: None, ..shards.remove(0) };
    for shard in shards {
        merged.sources.extend(shard.sources);
        merged.notices.extend(shard.notices);
        if let Some((scope, more)) = merged.scope.as_mut().zip(shard.scope) {
            scope.remembered += more.remembered;
            more.causes.into_iter().for_each(|cause| scope.add(cause));
        }
        // Every shard runs the tests, and a failure in any of them counts.
        for check in shard.checks {
            match merged.checks.binary_search_by(|it| it.name.cmp(&check.name)) {
                Ok(at) if check.outcome == Outcome::Failed => merged.checks[at] = check,
                Ok(_) => {}
                Err(at) => merged.checks.insert(at, check),
            }
        }
    }
    let has_mutants = !(merged.mutants.is_empty() && merged.named_mutants.is_empty());
    let mut seen = BTreeSet::from_iter(has_mutants.then(|| NOTHING_TO_JUDGE.to_owned()));
    merged.notices.retain(|notice| seen.insert(notice.clone()));
    merged
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn the_parts_join_into_the_whole(length in 0..40usize, count in 1..9usize, is_round_robin: bool) {
            let all = Vec::from_iter(0..length);
            let parts = (0..count).map(|index| part(&Shard { index, count, is_round_robin, run: String::new() }, &all));
            prop_assert_eq!(join(parts.collect(), is_round_robin), all);
        }
    }
}
