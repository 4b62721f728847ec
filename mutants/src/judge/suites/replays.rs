//! Saved replays that no suite plays.

use std::fs::File;
use std::io::Read;

use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use playproof_reports::check::CheckResult;
use playproof_reports::replay::EXTENSION;

use super::Fault;
use super::scan::{Expected, PackageScan};

/// The harness truncates a suite's name to this length in a path.
const NAME_LETTERS_MAX: usize = 60;

/// The replay files under a package's `tests/replays`, but for hidden ones, which no suite reads.
pub fn saved_in(package: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut walker = ignore::WalkBuilder::new(package.join("tests/replays"));
    walker.standard_filters(false).hidden(true).follow_links(true).sort_by_file_name(Ord::cmp);
    let files =
        walker.build().flatten().filter_map(|it| Utf8PathBuf::try_from(it.into_path()).ok());
    files.filter(|file| is_replay(file)).collect()
}

/// Games have replay files of their own, so the name alone does not tell.
fn is_replay(file: &Utf8Path) -> bool {
    let mut head = Vec::new();
    file.extension().is_some_and(|it| it.eq_ignore_ascii_case(EXTENSION))
        && File::open(file).and_then(|file| file.take(4096).read_to_end(&mut head)).is_ok()
        && String::from_utf8_lossy(&head).lines().any(|line| {
            let mut words = line.trim_start_matches('\u{feff}').split_whitespace();
            ["playproof", "replay"]
                .iter()
                .all(|it| words.next().is_some_and(|word| word.eq_ignore_ascii_case(it)))
        })
}

/// The folders of this package's replays that were not played. `all` are the tested packages.
pub fn unplayed(
    scan: &PackageScan<'_>,
    all: &[PackageScan<'_>],
    checks: &[CheckResult],
) -> Vec<Fault> {
    let top = scan.folder().join("tests/replays");
    let mut files = saved_in(&scan.folder());
    files.retain(|file| !is_read_by_name(scan, file.strip_prefix(&top).unwrap_or(file)));
    if files.is_empty() {
        return Vec::new();
    }
    // A check does not say which package it is from.
    let is_elsewhere = |suite: &str| {
        let builds = |it: &PackageScan<'_>| {
            it.summaries().flat_map(|it| it.builds()).any(|it| it.name.as_deref() == Some(suite))
        };
        scan.summaries().next().is_none() || (!builds(scan) && all.iter().any(builds))
    };
    let ran = checks.iter().filter(|it| it.kind != "test" && !is_elsewhere(it.suite()));
    let sweeps = ran.clone().filter(|it| it.trips.is_none() && it.evidence.coverage.is_some());
    let mut swept = Vec::from_iter(sweeps.map(|check| folder_name(check.suite())));
    swept.sort();
    swept.dedup();
    let (is_partial, expectations) = (scan.is_partial(), scan.expectations());
    let may_be_left_out = |name: &str| {
        let mut played =
            expectations.values().filter(|(_, expected)| *expected >= Expected::Optional);
        is_partial
            && (scan.summaries().any(|summary| summary.hides_suites || summary.has_gaps)
                || played.any(|(built, _)| {
                    built.name.as_deref().is_none_or(|it| folder_name(it) == name)
                }))
    };
    let fault = |file: &Utf8PathBuf| {
        let folder = file.parent()?.to_owned();
        let Some(name) = folder.file_name().filter(|_| folder.parent() == Some(&top)) else {
            return Some(Fault::ReplayMisplaced { file: file.clone() });
        };
        match () {
            () if swept.iter().any(|it| it == name) || may_be_left_out(name) => None,
            () if ran.clone().any(|it| folder_name(it.suite()) == name) => {
                Some(Fault::NoSweep { folder })
            }
            () => Some(Fault::NoSuchSuite { folder, swept: swept.clone() }),
        }
    };
    let mut faults = Vec::from_iter(files.iter().filter_map(fault));
    faults.dedup();
    faults
}

/// Whether a test may read the file itself. `way` is its path relative to `tests/replays`.
fn is_read_by_name(scan: &PackageScan<'_>, way: &Utf8Path) -> bool {
    let way = Vec::from_iter(way).join("/");
    let names = |text: &String| {
        let named = text.rsplit_once("replays/").map(|(_, rest)| rest.trim_end_matches('/'));
        named
            .and_then(|it| way.strip_prefix(it))
            .is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
            || way.rsplit('/').next() == Some(text)
    };
    scan.summaries().flat_map(|summary| &summary.strings).any(names)
}

/// A suite's folder, as the harness names it.
fn folder_name(suite: &str) -> String {
    let safe = |letter: char| if letter.is_alphanumeric() || letter == '-' { letter } else { '_' };
    suite.chars().map(safe).take(NAME_LETTERS_MAX).collect()
}
