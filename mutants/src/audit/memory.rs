//! Verdicts of earlier runs, each kept with the world in which it was found.

use std::collections::BTreeMap;
use std::{fs, io};

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::world::World;
use crate::lab::Judgement;
use crate::mutant::Mutant;
use crate::output::write_atomically;
use crate::scratch::digest;

/// The first line, before the digest of the rest. Its number is the file's format.
const TITLE: &str = "playproof verdicts";
const FORMAT: u32 = 1;

/// How many states of the project are remembered: enough to go between a few branches.
const STATES_MAX: usize = 6;

pub struct Memory {
    path: Utf8PathBuf,
    /// The latest last.
    runs: Vec<Run>,
}

#[derive(Serialize, Deserialize)]
struct Run {
    testers: Vec<String>,
    world: World,
    verdicts: BTreeMap<String, Judgement>,
}

impl Memory {
    /// A file that cannot be trusted is as good as none, and the second value says why.
    pub fn read(path: &Utf8Path) -> (Memory, Option<String>) {
        let runs = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(format!("cannot be read ({error})")),
            Ok(bytes) => parse(&String::from_utf8_lossy(&bytes)),
        };
        let notice = runs.as_ref().err().map(|cause| {
            format!("The cache {path} {cause}, so no verdict was taken from it. It is rebuilt by this run.")
        });
        (Memory { path: path.to_owned(), runs: runs.unwrap_or_default() }, notice)
    }

    /// The verdicts that hold in this world, one for each mutant.
    pub fn recall(&self, world: &World, mutants: &[&Mutant]) -> Vec<Option<Judgement>> {
        let runs = self.runs.iter().rev();
        let runs = runs
            .filter(|run| run.world.rest == world.rest && run.world.tests.is_subset(&world.tests));
        let runs = Vec::from_iter(runs);
        let recall = |mutant: &Mutant| {
            let key = (!runs.is_empty()).then(|| key(mutant))?;
            runs.iter().find_map(|run| {
                let judgement = run.verdicts.get(&key)?;
                // A new test undoes no kill, but it may catch a survivor or fail as well.
                let outlives_new_tests = judgement.verdict.is_detected() && !mutant.runs_every_test;
                let has_no_new_tests = run.world.tests.len() == world.tests.len();
                (outlives_new_tests || has_no_new_tests).then(|| judgement.clone())
            })
        };
        mutants.iter().map(|mutant| recall(mutant)).collect()
    }

    pub fn add<'a>(
        &mut self,
        testers: &[String],
        world: World,
        verdicts: impl Iterator<Item = (&'a Mutant, &'a Judgement)>,
    ) {
        let mut run = match self.runs.iter().position(|run| run.world == world) {
            Some(index) => self.runs.remove(index),
            None => Run { testers: testers.to_vec(), world, verdicts: BTreeMap::new() },
        };
        run.verdicts.extend(verdicts.map(|(mutant, judgement)| (key(mutant), judgement.clone())));
        self.runs.push(run);
        let mut states =
            self.runs.iter().enumerate().filter(|(_, run)| run.testers == testers).rev();
        if let Some((oldest, _)) = states.nth(STATES_MAX) {
            self.runs.remove(oldest);
        }
    }

    pub fn write(&self) -> Result<()> {
        let body = serde_json::to_string(&self.runs)?;
        let text = format!("{TITLE} {FORMAT} {}\n{body}", digest(&body));
        write_atomically(&self.path, &text).with_context(|| format!("cannot write {}", self.path))
    }
}

/// All the text up to the edit, since a place alone may come to mean other code.
fn key(mutant: &Mutant) -> String {
    let Mutant { source, range, replacement, runs_every_test, .. } = mutant;
    digest((&source.path, &source.text[..range.end], range.start, replacement, runs_every_test))
}

fn parse(text: &str) -> Result<Vec<Run>, String> {
    let damaged = || "is damaged".to_owned();
    let (first, body) = text.split_once('\n').ok_or_else(damaged)?;
    let (format, sum) =
        first.strip_prefix(TITLE).and_then(|it| it.trim().split_once(' ')).ok_or_else(damaged)?;
    let foreign = || "is from another version of Playproof".to_owned();
    match (format == FORMAT.to_string(), sum == digest(body)) {
        (true, true) => serde_json::from_str(body).map_err(|_| foreign()),
        (true, false) => Err(damaged()),
        (false, _) => Err(foreign()),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn no_changed_letter_and_no_cut_goes_unnoticed(at in any::<prop::sample::Index>(), letter in "[!-~]") {
            let body = r#"[{"testers":[],"world":{"rest":"1","tests":[]},"verdicts":{}}]"#;
            let text = format!("{TITLE} {FORMAT} {}\n{body}", digest(body));
            prop_assert!(parse(&text).is_ok());
            let at = at.index(text.len());
            let changed = [&text[..at], &letter, &text[at + 1..]].concat();
            prop_assert!(changed == text || parse(&changed).is_err());
            prop_assert!(parse(&text[..at]).is_err());
        }
    }
}
