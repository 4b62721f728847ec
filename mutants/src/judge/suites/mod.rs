//! Refuses a suite that never ran, and saved replays that no suite plays.
//!
//! `cargo test` passes in all these cases, so its exit code cannot be relied on. Parsing the source
//! finds the suites, and the checks' result files show which of them ran.

mod replays;
mod scan;
mod selection;
mod summary;

use std::collections::BTreeSet;

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use playproof_reports::check::CheckResult;

use crate::exit::usage;
use crate::project::Project;
use scan::{Expected, PackageScan};
use summary::Place;

/// The suites that the tested packages define, and that a run should therefore include.
pub struct Suites<'a> {
    project: &'a Project,
    scans: Vec<PackageScan<'a>>,
}

#[derive(PartialEq)]
enum Fault {
    MainIgnored { place: Place, target: String, manifest: Utf8PathBuf },
    SwitchedOff { place: Place, target: String, manifest: Utf8PathBuf },
    Stray { place: Place },
    CodeDropped { place: Place },
    SuiteDropped { place: Place },
    NotRun { place: Place, suite: String },
    NoSuchSuite { folder: Utf8PathBuf, swept: Vec<String> },
    NoSweep { folder: Utf8PathBuf },
    ReplayMisplaced { file: Utf8PathBuf },
}

impl<'a> Suites<'a> {
    /// Scans the packages whose tests judge mutants of `mutated`. Fails on faults that show in the
    /// source alone.
    pub fn find(project: &'a Project, mutated: &BTreeSet<&String>) -> Result<Self> {
        let tested = BTreeSet::from_iter(mutated.iter().flat_map(|it| project.testers_of(it)));
        let scan = |package| PackageScan::of(project, package);
        let scans = tested.iter().filter_map(|name| project.member(name)).map(scan);
        let suites = Suites { project, scans: scans.collect::<Result<_>>()? };
        let mut faults = Vec::from_iter(suites.scans.iter().flat_map(PackageScan::faults));
        let mut strays = Vec::from_iter(suites.scans.iter().flat_map(PackageScan::strays));
        for package in &project.metadata.packages {
            // One package may include a file of another.
            if !strays.is_empty() {
                let other = scan(package)?;
                strays.retain(|place| !other.includes(&place.file));
            }
        }
        faults.extend(strays.into_iter().map(|place| Fault::Stray { place }));
        if project.package_of("Cargo.toml".into()).is_none() {
            let files = replays::saved_in(&project.root).into_iter();
            let files = files.filter(|file| project.package_of(file).is_none());
            faults.extend(files.map(|file| Fault::ReplayMisplaced { file }));
        }
        suites.refuse(&faults).map(|()| suites)
    }

    /// The run's `outcome`, unless its unmutated `checks` show that something was left out.
    pub fn have_run(&self, outcome: Result<()>, checks: &[CheckResult]) -> Result<()> {
        outcome?;
        let has_run = |suite: &str| {
            let start = format!("{suite}::");
            checks.iter().any(|check| check.kind != "test" && check.name.starts_with(&start))
        };
        let mut faults = Vec::new();
        for scan in &self.scans {
            for (place, (built, expected)) in scan.expectations() {
                if let Some(suite) = built.name.clone().filter(|suite| !has_run(suite))
                    && matches!(expected, Expected::Required | Expected::Unreached)
                    && scan.expects_suites_in(&place.file)
                {
                    faults.push(Fault::NotRun { place: place.clone(), suite });
                }
            }
            faults.extend(replays::unplayed(scan, &self.scans, checks));
        }
        self.refuse(&faults)
    }

    fn refuse(&self, faults: &[Fault]) -> Result<()> {
        let mut seen = BTreeSet::new();
        let messages = faults.iter().map(|fault| fault.message(&self.project.root));
        let messages = Vec::from_iter(messages.filter(|message| seen.insert(message.clone())));
        if messages.is_empty() { Ok(()) } else { Err(usage(messages.join("\n"))) }
    }
}

impl Fault {
    fn message(&self, root: &Utf8Path) -> String {
        let shown =
            |path: &Utf8Path| path.strip_prefix(root).unwrap_or(path).as_str().replace('\\', "/");
        let at = |Place { file, line }: &Place| format!("{}:{line}", shown(file));
        match self {
            Fault::MainIgnored { place, target, manifest } => format!(
                "{}: this suite never runs, since cargo puts libtest's `main` in place of this one. \
                 Give the target `harness = false` in {}:\n  \
                 [[test]]\n  name = \"{target}\"\n  harness = false",
                at(place),
                shown(manifest)
            ),
            Fault::SwitchedOff { place, target, manifest } => format!(
                "{}: this suite never runs, since {} gives the target {target} `test = false`. Remove \
                 that, or use `required-features` for a suite that is to run only on request",
                at(place),
                shown(manifest)
            ),
            Fault::Stray { place } => format!(
                "{}: this suite never runs, since no target includes its file. Name the file in a \
                 `mod` line, or as the `path` of a [[test]] with `harness = false`",
                at(place)
            ),
            Fault::CodeDropped { place } => format!(
                "{}: this suite can never fail, since the exit code that `run` gives is dropped. \
                 Return it from `fn main() -> ExitCode`, and join several suites with `Suites`",
                at(place)
            ),
            Fault::SuiteDropped { place } => format!(
                "{}: this suite is built and never run. End it with `.run()`, and return that from \
                 `fn main() -> ExitCode` in a [[test]] with `harness = false`",
                at(place)
            ),
            Fault::NotRun { place, suite } => format!(
                "{}: the suite {suite} never ran. Run it from the `main` of a [[test]] with \
                 `harness = false`, with `.run()` or `Suites::with`, or delete it",
                at(place)
            ),
            Fault::NoSuchSuite { folder, swept } => format!(
                "{}: these replays are never played, since this package runs no suite of that name. \
                 Rename the folder after its suite{}, or delete it",
                shown(folder),
                if swept.is_empty() { String::new() } else { format!(" ({})", swept.join(", ")) }
            ),
            Fault::NoSweep { folder } => format!(
                "{}: these replays are never played, since their suite has no sweep check to play them. \
                 Give it one, such as `always`, or delete the folder",
                shown(folder)
            ),
            Fault::ReplayMisplaced { file } => format!(
                "{}: this replay is never played. Move it straight into tests/replays/SUITE/ of the \
                 package that runs the suite, or delete it",
                shown(file)
            ),
        }
    }
}
