//! `cargo playproof accept`: edits `playproof.toml`, and keeps the user's comments and layout.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::fs;

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use clap::{ArgGroup, Args};
use playproof_reports::level::counted;
use playproof_reports::mutant::{MutantResult, Verdict};
use playproof_reports::report::Report;
use toml_edit::{DocumentMut, Item, Table, value};

use crate::commands::console;
use crate::exit::usage;
use crate::list::accepted::Matcher;
use crate::project::config::{self, Acceptance, Config};
use crate::project::options::{Options, not_blank};
use crate::project::{Project, output};
use crate::source::Mutant;
use crate::{files, list};

#[derive(Debug, Args)]
#[command(group = ArgGroup::new("what").args(["mutants", "all", "prune", "seal"]).required(true).multiple(true))]
pub struct Accept {
    /// A survivor's whole name, as the report has it
    #[arg(value_name = "MUTANT", requires = "reason")]
    pub mutants: Vec<String>,
    /// Every survivor of the last `audit` or `report`
    #[arg(long, requires = "reason")]
    pub all: bool,
    /// Why no test can or should notice it
    #[arg(long, value_parser = not_blank)]
    pub reason: Option<String>,
    /// Remove the entries that have gone stale
    #[arg(long)]
    pub prune: bool,
    /// Tie the entries that have no `seal` to their code as it is now, so that any edit to it lapses them
    #[arg(long)]
    pub seal: bool,
    /// A folder inside the project
    #[arg(short, long, default_value = ".")]
    pub dir: Utf8PathBuf,
    /// The folder that the last run wrote into [default: `playproof.out` in the workspace root]
    #[arg(short, long, value_name = "DIR")]
    pub output: Option<Utf8PathBuf>,
}

pub fn run(request: &Accept) -> Result<()> {
    let options = Options::for_listing(&request.dir);
    let project = Project::open(&options)?;
    let config = Config::read(&project.root)?;
    let mutants = list::generated(&options, &project, true)?;
    let matcher = Matcher::new(&mutants);
    let folder =
        request.output.clone().unwrap_or_else(|| project.root.join(output::DEFAULT_FOLDER));
    let last = || {
        output::read_report(&folder).map_err(|error| {
            usage(format!(
                "{error:#}. Run `cargo playproof audit` first, and give -o here as there"
            ))
        })
    };

    let mut chosen = BTreeSet::new();
    for name in &request.mutants {
        chosen.extend(find(name.trim(), &mutants)?);
    }
    if request.all {
        chosen.extend(survivors(&last()?, &mutants)?);
    }
    let meant = config.accept.iter().map(|entry| matcher.only_meant_by(entry));
    let meant = meant.collect::<Result<Vec<_>>>()?;
    let asked = chosen.len();
    meant.iter().flatten().for_each(|index| _ = chosen.remove(index));
    let detected = request.prune.then(|| last().ok()).flatten().map(|it| detected(&it, &mutants));
    let is_stale = |found: &Vec<usize>| {
        request.prune
            && found.iter().all(|it| detected.as_ref().is_some_and(|all| all.contains(it)))
    };
    let stale = Vec::from_iter(meant.iter().map(is_stale));

    let reason = request.reason.as_deref().unwrap_or_default();
    let mut chosen = Vec::from_iter(chosen);
    chosen.sort_by_key(|&index| (&mutants[index].source.path, mutants[index].range.start));
    let asked_anew = chosen.len();
    let mut entries = Vec::from_iter(chosen.iter().map(|&index| matcher.entry_for(index, reason)));
    // A mutant that is listed twice needs one entry.
    let mut seen = HashSet::new();
    entries.retain(|it| seen.insert((it.file.clone(), it.mutant.clone(), it.seal.clone())));
    let seal = |((entry, meant), is_stale): ((&Acceptance, &Vec<usize>), &bool)| {
        let is_due = request.seal && entry.seal.is_none() && !is_stale;
        let only =
            meant.first().filter(|&&it| meant.iter().all(|&other| matcher.is_same(it, other)));
        only.filter(|_| is_due).map(|&index| matcher.entry_for(index, &entry.reason))
    };
    let sealed = Vec::from_iter(config.accept.iter().zip(&meant).zip(&stale).map(seal));
    let sealed_count = sealed.iter().flatten().count();
    let removed = stale.iter().filter(|is_stale| **is_stale).count();
    let path = project.root.join(config::FILE_NAME);
    if removed + sealed_count + entries.len() > 0 {
        edit(&path, &stale, &sealed, &entries).with_context(|| format!("cannot write {path}"))?;
    }
    let mut said = Vec::new();
    if request.reason.is_some() {
        said.push(format!("{} accepted", counted(entries.len() as u64, "survivor")));
        said.extend((asked > asked_anew).then(|| format!("{} already there", asked - asked_anew)));
    }
    said.extend(request.prune.then(|| format!("{removed} stale removed")));
    said.extend(request.seal.then(|| format!("{sealed_count} sealed")));
    console::print(&format!("{}: {}.\n", config::FILE_NAME, said.join(", ")))
}

fn find(name: &str, mutants: &[Mutant]) -> Result<Vec<usize>> {
    let found = Vec::from_iter((0..mutants.len()).filter(|&index| mutants[index].name == name));
    if !found.is_empty() {
        return Ok(found);
    }
    let description = name.split_once(": ").map_or(name, |(_, description)| description);
    let alike =
        mutants.iter().filter(|it| it.description() == description || it.name.starts_with(name));
    let alike = String::from_iter(alike.take(10).map(|mutant| format!("\n  {}", mutant.name)));
    let hint =
        if alike.is_empty() { String::new() } else { format!(". These are like it:{alike}") };
    Err(usage(format!(
        "no mutant is named `{name}`. Give the whole name, as the latest report has it{hint}"
    )))
}

/// For each result, the mutant's index, if its file is still as the report has it.
fn locate<'a>(report: &'a Report, mutants: &[Mutant]) -> Vec<(&'a MutantResult, Option<usize>)> {
    let mut is_current = HashMap::new();
    let mut indices = HashMap::new();
    for (index, Mutant { name, source, range, replacement, .. }) in mutants.iter().enumerate() {
        let is_same = || report.sources.get(&source.name()) == Some(&source.text);
        if *is_current.entry(&source.path).or_insert_with(is_same) {
            indices.insert(
                (name.as_str(), replacement.as_str(), source.line_and_column(range.end)),
                index,
            );
        }
    }
    let index = |it: &MutantResult| {
        indices.get(&(&*it.name, &*it.replacement, (it.end.line, it.end.column))).copied()
    };
    report.mutants.iter().map(|result| (result, index(result))).collect()
}

fn survivors(report: &Report, mutants: &[Mutant]) -> Result<Vec<usize>> {
    if report.error.is_some() {
        return Err(usage(
            "the last run was stopped by an error. Run it again before accepting all",
        ));
    }
    let survivors = locate(report, mutants)
        .into_iter()
        .filter(|(it, _)| it.verdict == Verdict::Survived || it.needs_attention());
    let found = survivors.map(|(result, index)| {
        index.ok_or_else(|| {
            usage(format!(
                "{} has changed since the last run. Run that again before accepting all",
                result.file
            ))
        })
    });
    found.collect()
}

fn detected(report: &Report, mutants: &[Mutant]) -> HashSet<usize> {
    let located = locate(report, mutants).into_iter();
    located.filter(|(it, _)| it.verdict.is_detected()).filter_map(|(_, index)| index).collect()
}

/// `stale` and `sealed` have a place for each entry that the file has.
fn edit(
    path: &Utf8Path,
    stale: &[bool],
    sealed: &[Option<Acceptance>],
    entries: &[Acceptance],
) -> Result<()> {
    let text = if path.exists() { fs::read_to_string(path)? } else { "format = 1\n".to_owned() };
    let mut document: DocumentMut = text.parse()?;
    // `accept = [{ .. }]` means the same as `[[accept]]`.
    let old = document.remove("accept").and_then(|item| item.into_array_of_tables().ok());
    let (mut tables, mut stale) = (old.unwrap_or_default(), stale.iter());
    for (table, sealed) in tables.iter_mut().zip(sealed) {
        if let Some(Acceptance { seal: Some(seal), .. }) = sealed {
            table.remove("nth");
            table["seal"] = value(seal);
        }
    }
    tables.retain(|_| stale.next() != Some(&true));
    for Acceptance { file, mutant, code, seal, reason, .. } in entries {
        let mut table = Table::new();
        table["file"] = value(file.as_str().replace('\\', "/"));
        table["mutant"] = value(mutant);
        code.iter().for_each(|code| table["code"] = value(code));
        seal.iter().for_each(|seal| table["seal"] = value(seal));
        table["reason"] = value(reason);
        tables.push(table);
    }
    document.insert("accept", Item::ArrayOfTables(tables));
    let edited = document.to_string().replace("\r\n", "\n");
    let edited = if text.contains("\r\n") { edited.replace('\n', "\r\n") } else { edited };
    // Through a link, if it is one.
    files::write_atomically(&path.canonicalize_utf8().unwrap_or(path.to_owned()), &edited)
}
