//! `cargo playproof merge`: joins the reports of a run's shards.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use cargo_metadata::camino::Utf8PathBuf;
use clap::Args;
use playproof_reports::check::Outcome;
use playproof_reports::report::{Report, Shard};

use crate::commands::console;
use crate::commands::results::NOTHING_TO_JUDGE;
use crate::exit::{Exit, usage};
use crate::list::shard::join;
use crate::project::output::{self, Output};

#[derive(Debug, Args)]
pub struct Merge {
    /// The folder that each shard wrote into, or its report.json
    #[arg(value_name = "SHARD", required = true)]
    pub shards: Vec<Utf8PathBuf>,
    /// The folder to write into
    #[arg(short, long, value_name = "DIR", default_value = output::DEFAULT_FOLDER)]
    pub output: Utf8PathBuf,
}

pub fn run(request: &Merge) -> Result<Exit> {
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
