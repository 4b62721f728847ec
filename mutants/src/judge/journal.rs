//! Keeps verdicts as they come, so that an interrupted run goes on where it stopped.
//!
//! A journal is used only for the same files, options, compiler and environment, and is removed
//! when its run ends.

use std::collections::{BTreeMap, HashMap};
use std::fs::{self, File};
use std::io::Write;

use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8PathBuf;

use super::flaky::FlakyTests;
use super::{Judge, Judgement};
use crate::build::scratch;
use crate::files;
use crate::project::external::ExternalInputs;

/// Variables that a shell changes by itself.
const VOLATILE_VARIABLES: [&str; 4] = ["_", "OLDPWD", "SHLVL", "PLAYPROOF_TRACE"];

pub struct Journal {
    path: Utf8PathBuf,
    file: File,
    earlier: HashMap<usize, Judgement>,
}

impl Journal {
    pub fn open(judge: &Judge<'_>) -> Result<Journal> {
        let path = judge.scratch.folder.join("journal");
        let key = key(judge)?;
        let text = fs::read_to_string(&path).unwrap_or_default();
        let entries = text.strip_prefix(&key).unwrap_or_default().lines();
        // The last line may be cut off.
        let earlier: HashMap<_, _> =
            entries.filter_map(|line| serde_json::from_str(line).ok()).collect();
        let open = || {
            if earlier.is_empty() {
                fs::write(&path, &key)?;
            }
            File::options().append(true).open(&path)
        };
        let file = open().with_context(|| format!("cannot write {path}"))?;
        Ok(Journal { path, file, earlier })
    }

    pub fn resumed(&self) -> usize {
        self.earlier.len()
    }

    /// The interrupted run's judgement, unless its kill came from tests now known to be flaky.
    pub fn earlier(&self, mutant: usize, flaky: &FlakyTests) -> Option<Judgement> {
        self.earlier.get(&mutant).filter(|judgement| !judgement.depends_on_flaky(flaky)).cloned()
    }

    pub fn add(&self, mutant: usize, judgement: &Judgement) -> Result<()> {
        let line = format!("\n{}", serde_json::to_string(&(mutant, judgement))?);
        (&self.file)
            .write_all(line.as_bytes())
            .with_context(|| format!("cannot write {}", self.path))
    }

    pub fn close(self) -> Result<()> {
        drop(self.file);
        fs::remove_file(&self.path).with_context(|| format!("cannot remove {}", self.path))
    }
}

fn key(judge: &Judge<'_>) -> Result<String> {
    let project = judge.project;
    let ExternalInputs { packages, settings, .. } = ExternalInputs::of(project)?;
    let outside = Vec::from_iter(packages.iter().map(|folder| scratch::last_change(folder)));
    let settings = Vec::from_iter(settings.iter().map(|file| judge.scratch.digest_of(file).ok()));
    let variables: BTreeMap<_, _> = std::env::vars_os()
        .filter(|(name, _)| !VOLATILE_VARIABLES.iter().any(|volatile| name == volatile))
        .collect();
    let mutants: Vec<_> = judge
        .mutants
        .iter()
        .map(|mutant| (&mutant.name, &mutant.range, &mutant.replacement))
        .collect();
    Ok(files::digest((
        judge.scratch.stamp(),
        (outside, settings),
        variables,
        mutants,
        format!("{project:?}"),
        &judge.build_dir.tree,
    )))
}
