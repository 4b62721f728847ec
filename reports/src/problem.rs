//! What a report says in words, once for every renderer: what needs attention, and what to run.

#![cfg_attr(
    not(all(feature = "ci", feature = "html", feature = "tables")),
    allow(dead_code, reason = "each renderer uses a part")
)]

use std::collections::BTreeMap;

use crate::check::{CheckResult, Outcome};
use crate::level::counted;
use crate::mutant::{Expectation, MutantResult, NamedResult, Position, Verdict};
use crate::report::{Report, Scope};

/// How many tests a sentence names.
const TESTS_NAMED_MAX: usize = 3;

/// The reasons for which a run fails.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Stopped,
    FailedCheck,
    NamedMutant,
    Survivor,
}

/// One reason why the run fails.
pub struct Problem<'a> {
    pub kind: Kind,
    pub title: String,
    pub detail: String,
    pub place: Option<Place<'a>>,
}

#[derive(Clone, Copy)]
pub struct Place<'a> {
    pub file: &'a str,
    pub start: Position,
    pub end: Position,
}

impl Report {
    /// The worst first. Empty just when the report [is clean](Report::is_clean).
    pub(crate) fn problems(&self) -> impl Iterator<Item = Problem<'_>> {
        let stopped = self.error.iter().map(|error| Problem {
            kind: Kind::Stopped,
            title: "The run stopped before it was through".to_owned(),
            detail: error.clone(),
            place: None,
        });
        let failed = self.checks.iter().filter(|check| check.outcome == Outcome::Failed);
        let surprises = self.named_mutants.iter().filter(|named| !named.is_as_declared());
        let survivors = self.needing_attention().map(|mutant| self.survivor(mutant));
        stopped.chain(failed.map(failure)).chain(surprises.map(surprise)).chain(survivors)
    }

    pub(crate) fn survivor<'a>(&self, mutant: &'a MutantResult) -> Problem<'a> {
        Problem {
            kind: Kind::Survivor,
            title: match mutant.verdict {
                Verdict::NotBuilt => format!("No longer built: {}", mutant.description()),
                _ => format!("Survived: {}", mutant.description()),
            },
            detail: format!("{}\nagain: {}", reach(mutant), self.rerun_command(mutant)),
            place: Some(Place { file: &mutant.file, start: mutant.start, end: mutant.end }),
        }
    }

    /// The command that judges this mutant alone.
    pub(crate) fn rerun_command(&self, mutant: &MutantResult) -> String {
        let mut pattern = String::from("^");
        for letter in mutant.name.chars() {
            match letter {
                // Shells disagree on how to write a quote within quotes.
                '\'' => pattern += r"\x27",
                _ if r"\.+*?()|[]{}^$".contains(letter) => pattern.extend(['\\', letter]),
                _ => pattern.push(letter),
            }
        }
        format!("cargo playproof mutants --operators game{} -F '{pattern}$'", self.quoted_flags())
    }

    /// The command that accepts this survivor.
    pub(crate) fn accept_command(&self, mutant: &MutantResult) -> String {
        format!("cargo playproof accept {} --reason '...'", quoted(&mutant.name))
    }

    fn quoted_flags(&self) -> String {
        self.flags.iter().map(|flag| format!(" {}", quoted(flag))).collect()
    }

    /// Whether each named mutant lists every check that fails on it.
    pub(crate) fn counts_failed_checks(&self) -> bool {
        self.scope.is_none() || self.has_check_matrix
    }

    /// The outcome in one sentence.
    pub(crate) fn conclusion(&self) -> String {
        let survivors = self.with_verdict(Verdict::Survived).count();
        let surprises = self.named_mutants.iter().filter(|named| !named.is_as_declared()).count();
        let failed = self.checks.iter().filter(|check| check.outcome == Outcome::Failed).count();
        let detected = self.mutants.iter().filter(|mutant| mutant.verdict.is_detected()).count();
        let mut parts =
            vec![format!("{} passed", counted((self.checks.len() - failed) as u64, "test"))];
        parts.extend((failed > 0).then(|| format!("{failed} failed")));
        let named = counted((self.named_mutants.len() - surprises) as u64, "named mutant");
        parts.extend((!self.named_mutants.is_empty()).then(|| format!("{named} as declared")));
        parts.extend((surprises > 0).then(|| format!("{surprises} not as declared")));
        parts.push(format!(
            "{detected} of {} detected, {survivors} survived",
            counted(self.mutants.len() as u64, "generated mutant")
        ));
        let old = self.mutants.iter().filter(|mutant| mutant.is_old).count();
        parts.extend((old > 0).then(|| format!("{old} of them from before the change")));
        let lost = self.needing_attention().filter(|it| it.verdict == Verdict::NotBuilt).count();
        parts.extend((lost > 0).then(|| format!("{lost} no longer built")));
        match (&self.error, self.is_clean()) {
            (Some(_), _) => "Stopped by an error: this run proves nothing.".to_owned(),
            (None, true) => format!("Clean: {}.", parts.join(", ")),
            (None, false) => format!("Needs attention: {}.", parts.join(", ")),
        }
    }

    /// Each game's checks, controls and named mutants, by its name. Plain tests belong to none.
    pub(crate) fn games(&self) -> BTreeMap<&str, Game<'_>> {
        let mut games = BTreeMap::<_, Game<'_>>::new();
        for check in self.checks.iter().filter(|check| check.kind != "test") {
            let game = games.entry(check.suite()).or_default();
            if check.trips.is_some() { &mut game.controls } else { &mut game.checks }.push(check);
        }
        for named in &self.named_mutants {
            // An id is often written with hyphens where a suite's name has underscores.
            let is_it = |suite: &&str| suite.replace('_', "-") == named.game.replace('_', "-");
            let name = games.keys().copied().find(is_it).unwrap_or(&named.game);
            games.entry(name).or_default().named.push(named);
        }
        games
    }

    /// What each test does against the mutants, if the report has the check matrix.
    pub(crate) fn catches(&self) -> BTreeMap<&str, Catches> {
        let tests = self.checks.iter().filter(|check| check.trips.is_none());
        let mut catches: BTreeMap<_, _> =
            tests.map(|check| (check.name.as_str(), Catches::default())).collect();
        let named = self.named_mutants.iter().map(|named| &named.failed_checks);
        for failed in self.mutants.iter().map(|mutant| &mutant.failed_checks).chain(named) {
            for check in failed {
                let catches = catches.entry(check).or_default();
                catches.all += 1;
                catches.alone += usize::from(failed.len() == 1);
            }
        }
        catches
    }

    /// The generated mutants of each file.
    pub(crate) fn files(&self) -> BTreeMap<&str, Vec<&MutantResult>> {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        self.mutants.iter().for_each(|mutant| files.entry(&*mutant.file).or_default().push(mutant));
        files
    }
}

#[derive(Default)]
pub struct Game<'a> {
    pub checks: Vec<&'a CheckResult>,
    pub controls: Vec<&'a CheckResult>,
    pub named: Vec<&'a NamedResult>,
}

/// How many mutants a test catches, and how many of those no other does.
#[derive(Clone, Copy, Default)]
pub struct Catches {
    pub all: usize,
    pub alone: usize,
}

impl Scope {
    /// What is judged, in one sentence.
    pub fn summary(&self) -> String {
        let listed = counted(self.listed as u64, "mutant");
        let mut text = match &self.since {
            Some(since) => format!("Scope: {} of {listed}, compared with {since}", self.chosen),
            None => format!("Scope: everything, {listed}"),
        };
        if self.remembered > 0 {
            text += &format!("; {} remembered", counted(self.remembered as u64, "verdict"));
        }
        text + "."
    }
}

/// A check's name within its suite.
pub fn short(name: &str) -> &str {
    name.split_once("::").map_or(name, |(_, name)| name.trim_start_matches("control::"))
}

/// After a pass, one line on what a check covered.
pub fn covered(check: &CheckResult) -> String {
    match &check.evidence.level {
        Some(proof) => proof.to_string(),
        None if check.outcome == Outcome::Passed => {
            check.message.lines().next().unwrap_or_default().to_owned()
        }
        None => String::new(),
    }
}

/// Whether any test runs a survivor's code, which says whether a test or an assertion is missing.
pub fn reach(mutant: &MutantResult) -> String {
    match mutant.reached_by.as_deref() {
        _ if mutant.verdict == Verdict::NotBuilt => {
            "A test detected this before the change. Now cfg leaves the code out.".to_owned()
        }
        None => "Every test passes with this change.".to_owned(),
        Some([]) => "No test runs this code.".to_owned(),
        Some([test]) => format!("{test} runs this code and does not notice the change."),
        Some(tests) => {
            let shown = tests[..tests.len().min(TESTS_NAMED_MAX)].join(", ");
            let more = if tests.len() > TESTS_NAMED_MAX { ", ..." } else { "" };
            format!(
                "{} tests run this code and none notices the change: {shown}{more}",
                tests.len()
            )
        }
    }
}

pub fn failure(check: &CheckResult) -> Problem<'_> {
    let title = match &check.trips {
        Some(trips) => format!("The control {} does not trip {trips}", short(&check.name)),
        None => format!("Failed: {}", check.name),
    };
    Problem { kind: Kind::FailedCheck, title, detail: check.message.clone(), place: None }
}

pub fn surprise(named: &NamedResult) -> Problem<'_> {
    let must = match named.expected {
        Expectation::Detected => "be detected",
        Expectation::Survives => "survive",
    };
    let start = Position { line: named.line, column: 1 };
    Problem {
        kind: Kind::NamedMutant,
        title: format!(
            "The named mutant {} must {must}, but its verdict is {}",
            named.id, named.verdict
        ),
        detail: named.description.clone(),
        place: (named.line > 0).then_some(Place { file: &named.file, start, end: start }),
    }
}

/// One word for a POSIX shell and, unless it holds a quote, for PowerShell.
fn quoted(word: &str) -> String {
    let is_plain = |letter: char| letter.is_ascii_alphanumeric() || "-_=/.".contains(letter);
    match word.chars().all(is_plain) && !word.is_empty() {
        true => word.to_owned(),
        false => format!("'{}'", word.replace('\'', r"'\''")),
    }
}
