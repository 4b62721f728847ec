//! Caches verdicts between runs, keyed by a digest of everything that they may depend on.

use std::collections::BTreeMap;
use std::{fs, io};

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::inputs::Inputs;
use crate::build::cargo::Toolchain;
use crate::files::{digest, write_atomically};
use crate::judge::Judgement;
use crate::source::Mutant;

/// The first line, before the digest of the rest. Its number is the file's format.
const TITLE: &str = "playproof verdicts";
const FORMAT: u32 = 2;

/// How many states of the project are remembered: enough to go between a few branches.
const STATES_MAX: usize = 6;

/// The default remembers nothing.
#[derive(Default)]
pub struct VerdictCache {
    path: Option<Utf8PathBuf>,
    /// The digest of the project's current inputs.
    inputs: String,
    /// The most recently used comes last.
    runs: Vec<Run>,
}

#[derive(Default, Serialize, Deserialize)]
struct Run {
    inputs: String,
    verdicts: BTreeMap<String, Judgement>,
    /// The test that killed each mutant. Even after the inputs change it is tried first, which
    /// affects only the order of tests.
    killers: BTreeMap<String, String>,
}

impl VerdictCache {
    /// A cache file that is unreadable or damaged is ignored, and a notice says why.
    pub fn open(
        path: Option<&Utf8Path>,
        inputs: &Inputs<'_>,
        toolchain: &Toolchain<'_>,
        notices: &mut Vec<String>,
    ) -> Result<VerdictCache> {
        let Some(path) = path else { return Ok(VerdictCache::default()) };
        let inputs = match inputs.on_this_machine(toolchain)? {
            Ok(inputs) => inputs,
            Err(reason) => {
                notices.push(format!("No verdict is remembered, since {reason}."));
                return Ok(VerdictCache::default());
            }
        };
        let runs = match fs::read(path) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(format!("cannot be read ({error})")),
            Ok(bytes) => parse(&String::from_utf8_lossy(&bytes)),
        };
        notices.extend(runs.as_ref().err().map(|cause| {
            format!("The cache {path} {cause}, so no verdict was taken from it. It is rebuilt by this run.")
        }));
        Ok(VerdictCache { path: Some(path.to_owned()), inputs, runs: runs.unwrap_or_default() })
    }

    /// Fills in the verdicts cached for the current inputs. Returns the chosen mutants that have
    /// none.
    pub fn recall(
        &self,
        mutants: &[Mutant],
        chosen: &[usize],
        judgements: &mut [Option<Judgement>],
    ) -> Vec<usize> {
        if let Some(run) = self.runs.iter().find(|run| run.inputs == self.inputs) {
            for &index in chosen {
                judgements[index] = run.verdicts.get(&exact_key(&mutants[index])).cloned();
            }
        }
        chosen.iter().copied().filter(|&index| judgements[index].is_none()).collect()
    }

    pub fn last_killers(&self, mutants: &[Mutant]) -> Vec<Option<String>> {
        let killer =
            |key: String| self.runs.iter().rev().find_map(|run| run.killers.get(&key).cloned());
        mutants.iter().map(loose_key).map(killer).collect()
    }

    pub fn keep(
        mut self,
        mutants: &[Mutant],
        judgements: &[Option<Judgement>],
        notices: &mut Vec<String>,
    ) {
        let Some(path) = self.path else { return };
        let known = self.runs.extract_if(.., |run| run.inputs == self.inputs).next();
        let mut run = Run { inputs: self.inputs, ..known.unwrap_or_default() };
        for (mutant, judgement) in mutants.iter().zip(judgements) {
            let Some(judgement) = judgement else { continue };
            run.killers
                .extend(judgement.killer.iter().map(|it| (loose_key(mutant), it.set.clone())));
            run.verdicts.insert(exact_key(mutant), judgement.clone());
        }
        self.runs.push(run);
        let kept = &self.runs[self.runs.len().saturating_sub(STATES_MAX)..];
        let written = serde_json::to_string(kept).map_err(Into::into).and_then(|body| {
            write_atomically(&path, &format!("{TITLE} {FORMAT} {}\n{body}", digest(&body)))
        });
        let failure = written.err();
        notices.extend(
            failure
                .map(|error| format!("No verdict is remembered: cannot write {path}: {error:#}.")),
        );
    }
}

fn exact_key(mutant: &Mutant) -> String {
    let Mutant { source, range, replacement, runs_every_test, .. } = mutant;
    digest((&source.path, &source.text[range.clone()], range, replacement, runs_every_test))
}

/// A key that stays the same when other lines are edited.
fn loose_key(mutant: &Mutant) -> String {
    let Mutant { source, range, .. } = mutant;
    let line = source.lines_around(&(range.start..range.start));
    digest((&source.path, mutant.description(), range.start - line.start, &source.text[line]))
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
            let body = r#"[{"inputs":"1","verdicts":{},"killers":{}}]"#;
            let text = format!("{TITLE} {FORMAT} {}\n{body}", digest(body));
            prop_assert!(parse(&text).is_ok());
            let at = at.index(text.len());
            let changed = [&text[..at], &letter, &text[at + 1..]].concat();
            prop_assert!(changed == text || parse(&changed).is_err());
            prop_assert!(parse(&text[..at]).is_err());
        }
    }
}
