//! Judges the currently undetected mutants at an earlier revision, to tell new survivors from old
//! ones.

use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use playproof_reports::mutant::Verdict;

use super::checkout::Checkout;
use super::counterpart::{self, Counterpart};
use super::{Inputs, VerdictCache};
use crate::build::cargo::Toolchain;
use crate::build::scratch::Scratch;
use crate::exit::Exit;
use crate::files::normalise;
use crate::judge::{Findings, Judge};
use crate::list;
use crate::list::accepted;
use crate::project::Project;
use crate::project::config::Config;
use crate::project::git::Changes;
use crate::project::options::{Filter, Options};
use crate::source::Mutant;

/// What the earlier revision says of an unaccepted survivor, or of a mutant that is not built.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum History {
    /// It survived there too, in the same code.
    Old,
    NewCode,
    WasAccepted,
    WasDetected,
    /// It did not compile there, or `cfg` left it out.
    WasNotTested,
    /// The revision does not build or pass.
    Unknown,
}

pub struct Comparison<'a> {
    pub changes: &'a Changes,
    pub options: &'a Options,
    pub has_game_operators: bool,
    /// The working tree's generated mutants.
    pub mutants: &'a [Mutant],
    /// The indices of the unaccepted survivors, and of the unaccepted mutants that are not built.
    pub survivors: &'a [usize],
    pub not_built: &'a [usize],
    pub cache: Option<&'a Utf8Path>,
}

impl Comparison<'_> {
    /// A mutant that is not built has a history only if it was detected.
    pub fn histories(
        &self,
        project: &Project,
        scratch: Scratch,
        notices: &mut Vec<String>,
    ) -> Result<BTreeMap<usize, History>> {
        let all_are = |history| self.survivors.iter().map(|&index| (index, history)).collect();
        if (self.survivors.is_empty() && self.not_built.is_empty())
            || self.changes.paths().next().is_none()
        {
            return Ok(all_are(History::Old));
        }
        let checkout = Checkout::make(project, &scratch, self.changes)?;
        match self.judge_in(&checkout, &project.root, scratch, notices) {
            Err(error) if Exit::of(&error) != Exit::Internal => {
                let cause = error.to_string();
                notices.push(format!(
                    "{} does not build or pass, so every survivor that is not accepted counts: {}",
                    self.changes.revision,
                    cause.lines().next().unwrap_or_default().trim_end_matches(':')
                ));
                Ok(all_are(History::Unknown))
            }
            histories => histories,
        }
    }

    fn options_for(&self, checkout: &Checkout) -> Result<Options> {
        let moved = |path: &Utf8PathBuf| {
            anyhow::Ok(
                checkout.path_of(&normalise(&Utf8PathBuf::try_from(std::path::absolute(path)?)?)),
            )
        };
        // These filters refer to line numbers in the working tree, so they are dropped.
        let (re, exclude_re, in_diff) = Default::default();
        let config = self.options.filter.config.as_ref().map(moved).transpose()?;
        let filter = Filter { re, exclude_re, in_diff, config, ..self.options.filter.clone() };
        Ok(Options { dir: moved(&self.options.dir)?, filter, ..self.options.clone() })
    }

    fn judge_in(
        &self,
        checkout: &Checkout,
        root: &Utf8Path,
        scratch: Scratch,
        notices: &mut Vec<String>,
    ) -> Result<BTreeMap<usize, History>> {
        let options = self.options_for(checkout)?;
        let mut project = Project::open(&options)?;
        project.user_root = Some(root.to_owned());
        let config = Config::read(&project.root)?;
        let then = list::generated(&options, &project, self.has_game_operators)?;
        let accepted = accepted::find_all(&config.accept, &then, &options, &project)?;
        let accepted = HashSet::<_>::from_iter(accepted.into_iter().flat_map(|(_, meant)| meant));
        let counterparts = counterpart::find(self.mutants, &then);

        let (mut histories, mut asked) = (BTreeMap::new(), BTreeMap::new());
        for &index in self.survivors {
            match counterparts[index].filter(|it| !it.is_in_changed_code) {
                Some(it) if accepted.contains(&it.index) => {
                    _ = histories.insert(index, History::WasAccepted)
                }
                Some(it) => _ = asked.insert(index, it.index),
                None => _ = histories.insert(index, History::NewCode),
            }
        }
        // Skip a mutant whose counterpart also matches one that is built: its code was only copied
        // under another `cfg`.
        let others = (0..counterparts.len()).filter(|it| self.not_built.binary_search(it).is_err());
        let others = HashSet::<_>::from_iter(others.filter_map(|it| Some(counterparts[it]?.index)));
        for &index in self.not_built {
            let lost = counterparts[index].filter(|it| !others.contains(&it.index));
            asked.extend(lost.map(|Counterpart { index: earlier, .. }| (index, earlier)));
        }
        if asked.is_empty() {
            return Ok(histories);
        }

        let scratch = scratch.reopen(&project)?;
        let chosen = Vec::from_iter(BTreeSet::from_iter(asked.values().copied()));
        let verdicts = self.verdicts(&project, &scratch, &config, &then, &chosen, notices)?;
        for (index, earlier) in asked {
            let history = match (verdicts[&earlier], self.not_built.binary_search(&index).is_ok()) {
                (verdict, _) if verdict.is_detected() => History::WasDetected,
                (_, true) => continue,
                (Verdict::Survived, _) => History::Old,
                _ => History::WasNotTested,
            };
            histories.insert(index, history);
        }
        Ok(histories)
    }

    fn verdicts(
        &self,
        project: &Project,
        scratch: &Scratch,
        config: &Config,
        mutants: &[Mutant],
        chosen: &[usize],
        notices: &mut Vec<String>,
    ) -> Result<BTreeMap<usize, Verdict>> {
        let toolchain = Toolchain::prepare(project, scratch)?;
        let inputs = Inputs::of(project, scratch, config, &self.options.testing)?;
        let cache = VerdictCache::open(self.cache, &inputs, &toolchain, &mut Vec::new())?;
        let mut judgements = vec![None; mutants.len()];
        let left = cache.recall(mutants, chosen, &mut judgements);
        if !left.is_empty() {
            eprintln!(
                "Judging {} of the mutants as they were at {}",
                left.len(),
                self.changes.revision
            );
            let unjudged = Vec::from_iter(left.iter().map(|&index| mutants[index].clone()));
            let (killers, mut findings) = (cache.last_killers(&unjudged), Findings::default());
            let tested = project.tested_by_a_report(mutants, &self.options.filter);
            Judge::new(project, scratch, &toolchain, &unjudged, &killers, 0)?
                .run(&tested, &mut findings)?;
            left.iter().zip(findings.judgements).for_each(|(&index, it)| judgements[index] = it);
            if findings.flaky.names().is_empty() {
                cache.keep(mutants, &judgements, notices);
            }
        }
        let verdict = |&index: &usize| Some((index, judgements[index].as_ref()?.verdict));
        Ok(chosen.iter().filter_map(verdict).collect())
    }
}

impl History {
    /// Why such a mutant fails the audit, worded for the report's table.
    pub fn cause(self, revision: &str, verdict: Verdict) -> Option<String> {
        Some(match self {
            History::Old => return None,
            History::NewCode => "survivors in new or changed code".to_owned(),
            History::WasAccepted => format!("survivors that were accepted at {revision}"),
            History::WasDetected if verdict == Verdict::NotBuilt => {
                format!("detected at {revision}, and now left out by cfg")
            }
            History::WasDetected => format!("survivors that were detected at {revision}"),
            History::WasNotTested => format!("survivors that were not built at {revision}"),
            History::Unknown => format!("survivors, and {revision} does not build or pass"),
        })
    }
}
