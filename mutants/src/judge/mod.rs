//! Runs the tests against every mutant and gives it a verdict.
//!
//! Mutants are judged in the woven build where possible. If a result there could differ from that
//! of the real edit, the mutant is rebuilt instead.
//!
//! - A *test set* is one test, or one whole test program.
//! - A *trial* is one run of one test set, with a mutant on or with none.
//! - The *baseline* records what each test set reaches and costs with no mutant on.
//! - A *session* judges all the mutants that the same packages' tests apply to.

pub mod audit;
mod baseline;
mod batch;
mod decide;
mod evidence;
mod flaky;
mod journal;
mod left_out;
mod nextest;
mod order;
mod pace;
mod pool;
mod prepare;
mod progress;
mod rebuild;
mod repeat;
mod round;
mod session;
pub mod suites;
mod transcript;
mod trial;
mod woven;

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::sync::Arc;
use std::time::Duration;

use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8Path;
use playproof_reports::check::{CheckResult, Evidence, Outcome};
use playproof_reports::mutant::Verdict;

use serde::{Deserialize, Serialize};

use crate::build::cargo::{BuildDir, Toolchain};
use crate::build::runtime::SITES_MAX;
use crate::build::scratch::Scratch;
use crate::exit::{Exit, usage};
use crate::project::Project;
use crate::source::{Mutant, Source};
use crate::weave::Weaver;
use flaky::FlakyTests;
use journal::Journal;
use nextest::NextestRules;
use progress::Progress;
use session::Session;

/// Text that, in a file that also has a `../`, suggests that a package compiles another's file.
const FOREIGN_CODE: [&str; 5] =
    ["[path", ", path", "include!", "doc = include_str!", "doc=include_str!"];

/// A verdict, and how it was reached.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Judgement {
    pub verdict: Verdict,
    /// The first tests that failed, or all of them if the mutant asks for that.
    pub failed: BTreeSet<String>,
    pub is_woven: bool,
    /// For a woven survivor, the tests that run the mutated code.
    pub reached_by: Option<Vec<String>>,
    /// The tests behind a kill, unless it was confirmed by repeated runs alone. If they turn out to
    /// be flaky, the kill is withdrawn.
    pub killer: Option<Killer>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Killer {
    /// The test or the program that was run.
    pub set: String,
    tests: BTreeSet<String>,
}

impl Judgement {
    fn woven(verdict: Verdict) -> Self {
        Judgement {
            verdict,
            failed: BTreeSet::new(),
            is_woven: true,
            reached_by: None,
            killer: None,
        }
    }

    fn depends_on_flaky(&self, flaky: &FlakyTests) -> bool {
        self.killer.as_ref().is_some_and(|killer| killer.tests.is_subset(flaky.names()))
    }
}

/// What a run found. After an error it holds what was found until then.
#[derive(Debug, Default)]
pub struct Findings {
    /// One for each mutant, in order.
    pub judgements: Vec<Option<Judgement>>,
    /// The unmutated tests by name, harness checks and plain tests alike.
    pub checks: BTreeMap<String, CheckResult>,
    pub flaky: FlakyTests,
    /// How many mutants got a build of their own, for each reason.
    pub rebuilt: BTreeMap<String, usize>,
    /// How many suspected hangs had to be played out, and how long that took.
    pub played_out: usize,
    pub playing_out_time: Duration,
    pub notices: BTreeSet<String>,
    /// How many woven verdicts were checked by a real build, and those that differed.
    pub verified: usize,
    pub disagreements: Vec<String>,
    has_tests: bool,
}

impl Findings {
    fn add_checks(&mut self, results: &Utf8Path, tests: &BTreeMap<String, bool>) -> Result<()> {
        let mut written = BTreeMap::new();
        for file in results.read_dir_utf8()? {
            let file = file?.into_path();
            if file.extension() == Some("json") {
                let result: CheckResult = serde_json::from_slice(&fs::read(&file)?)
                    .with_context(|| format!("cannot read {file}"))?;
                // A flaky check has written more than one result.
                if result.outcome == Outcome::Passed || !written.contains_key(&result.name) {
                    written.insert(result.name.clone(), result);
                }
            }
        }
        for (name, &has_passed) in tests {
            let outcome = if has_passed { Outcome::Passed } else { Outcome::Failed };
            let (name, kind, evidence) = (name.clone(), "test".to_owned(), Evidence::default());
            written.entry(name.clone()).or_insert(CheckResult {
                name,
                kind,
                outcome,
                message: String::new(),
                trips: None,
                evidence,
            });
        }
        self.checks.extend(written);
        Ok(())
    }
}

/// What all the sessions of a run share.
pub struct Judge<'a> {
    project: &'a Project,
    scratch: &'a Scratch,
    toolchain: &'a Toolchain<'a>,
    mutants: &'a [Mutant],
    sources: Vec<Arc<Source>>,
    /// The woven copy.
    build_dir: BuildDir,
    progress: Progress,
    verify: usize,
    nextest: NextestRules,
    /// For each mutant, the test that killed it in an earlier run. It may be empty.
    last_killers: &'a [Option<String>],
    reads_locations: bool,
}

impl<'a> Judge<'a> {
    pub fn new(
        project: &'a Project,
        scratch: &'a Scratch,
        toolchain: &'a Toolchain<'a>,
        mutants: &'a [Mutant],
        last_killers: &'a [Option<String>],
        verify: usize,
    ) -> Result<Self> {
        let mutated = BTreeSet::from_iter(mutants.iter().map(|mutant| &mutant.package));
        let sources = built_sources(project, scratch, &mutated);
        let testers = mutated.iter().flat_map(|package| project.testers_of(package));
        let tested = BTreeSet::from_iter(testers.chain(mutated.iter().copied().cloned()));
        let is_tested = |source: &&Arc<Source>| {
            source.path.extension() == Some("rs")
                && project
                    .package_of(&source.path)
                    .is_some_and(|package| tested.contains(package.name.as_str()))
        };
        let mention = |words: &[&str]| {
            sources
                .iter()
                .filter(is_tested)
                .any(|source| words.iter().any(|word| source.text.contains(word)))
        };
        let reads_locations = mention(&["Location::caller", "line!()"]);
        let (build_dir, progress) = (toolchain.build_dir("woven"), Progress::new(mutants.len()));
        Ok(Judge {
            project,
            scratch,
            toolchain,
            mutants,
            sources,
            build_dir,
            progress,
            verify,
            nextest: NextestRules::of(project)?,
            last_killers,
            reads_locations,
        })
    }

    /// Judges the mutants, and runs the tests of `also_tested` too.
    pub fn run(&self, also_tested: &[String], findings: &mut Findings) -> Result<()> {
        if self.mutants.len() >= SITES_MAX {
            return Err(usage(format!(
                "{} mutants are too many for one run: use --shard",
                self.mutants.len()
            )));
        }
        findings.judgements = vec![None; self.mutants.len()];
        let mut sessions: BTreeMap<Vec<String>, Vec<usize>> = also_tested
            .iter()
            .map(|package| (self.project.testers_of(package), Vec::new()))
            .collect();
        for (index, mutant) in self.mutants.iter().enumerate() {
            sessions.entry(self.project.testers_of(&mutant.package)).or_default().push(index);
        }
        let mut weaver = Weaver::new(self.mutants, &self.sources);
        let journal = Journal::open(self)?;
        if journal.resumed() > 0 {
            findings.notices.insert(format!(
                "{} verdicts are from an interrupted run on the same files.",
                journal.resumed()
            ));
        }
        for (packages, mutants) in &sessions {
            Session::new(self, packages, mutants, &mut weaver, &journal, findings).run()?;
        }
        journal.close()?;
        if !findings.has_tests {
            findings.judgements.fill(None);
            let packages = Vec::from_iter(sessions.into_keys().flatten()).join(", ");
            return Err(usage(format!(
                "no tests ran in {packages}. If the tests are in another package, name it with --test-package"
            )));
        }
        Ok(())
    }

    /// Weaving keeps line numbers, but the real edit may change them, and a test may notice.
    fn may_notice_moved_lines(&self, mutant: usize) -> bool {
        self.reads_locations && self.mutants[mutant].moves_lines()
    }
}

/// The files that may be compiled to judge these packages' mutants.
fn built_sources(
    project: &Project,
    scratch: &Scratch,
    mutated: &BTreeSet<&String>,
) -> Vec<Arc<Source>> {
    let built = BTreeSet::from_iter(mutated.iter().flat_map(|package| project.built_for(package)));
    let (mut sources, others): (Vec<_>, Vec<_>) =
        scratch.sources(project).into_iter().partition(|source| {
            project.package_of(&source.path).is_some_and(|it| built.contains(it.name.as_str()))
        });
    let may_reach_out = |source: &Arc<Source>| {
        source.text.contains("../") && FOREIGN_CODE.iter().any(|sign| source.text.contains(sign))
    };
    if sources.iter().any(may_reach_out) {
        sources.extend(others);
    }
    sources
}

fn baseline_failed(tested: &rebuild::Tested) -> anyhow::Error {
    let what = if tested.build.has_compiled { "the tests fail" } else { "the tests do not build" };
    Exit::BaselineFailed.because(format!(
        "{what} with no mutant on, so no mutant was judged:\n{}",
        tested.build.error_text()
    ))
}
