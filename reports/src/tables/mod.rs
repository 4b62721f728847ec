//! A report as tables, for a terminal and in Markdown.

mod page;

use std::collections::BTreeMap;

use crate::check::{CheckResult, Outcome};
use crate::level::counted;
use crate::mutant::{Expectation, MutantResult, NamedResult, Verdict};
use crate::report::Report;
use page::Page;

/// How many lines of each side of a survivor's edit are shown.
const CHANGE_LINES_MAX: usize = 6;

impl Report {
    /// The whole report, for a terminal.
    pub fn to_text(&self) -> String {
        let mut page = Page::terminal();
        self.add_games(&mut page);
        self.add_mutants(&mut page);
        self.add_conclusion(&mut page);
        page.finish()
    }

    /// The generated mutants alone, for a terminal.
    pub fn mutants_to_text(&self) -> String {
        let mut page = Page::terminal();
        self.add_mutants(&mut page);
        self.add_conclusion(&mut page);
        page.finish()
    }

    /// The whole report, as Markdown.
    pub fn to_markdown(&self) -> String {
        let mut page = Page::markdown();
        page.heading(1, "Playproof report");
        self.add_conclusion(&mut page);
        self.error.iter().for_each(|error| page.verbatim("text", error));
        self.add_games(&mut page);
        self.add_mutants(&mut page);
        page.finish()
    }

    /// Each game's name, and its survival table as Markdown. It is the same in every run.
    pub fn survival_tables(&self) -> impl Iterator<Item = (&str, String)> {
        self.named_by_game().into_iter().map(|(game, named)| {
            let mut page = Page::markdown();
            add_survival_table(&mut page, 1, game, &named);
            (game, page.finish())
        })
    }

    fn named_by_game(&self) -> BTreeMap<&str, Vec<&NamedResult>> {
        group(&self.named_mutants, |named| &named.game)
    }

    fn add_games(&self, page: &mut Page) {
        let is_plain = |check: &&CheckResult| check.kind == "test";
        let suites = group(self.checks.iter().filter(|check| !is_plain(check)), CheckResult::suite);
        let mut named = self.named_by_game();
        for (suite, checks) in suites {
            let (controls, checks): (Vec<_>, Vec<_>) =
                checks.into_iter().partition(|check| check.trips.is_some());
            let short = |name: &str| {
                name.strip_prefix(suite)
                    .and_then(|name| name.strip_prefix("::"))
                    .unwrap_or(name)
                    .to_owned()
            };
            page.heading(2, &format!("{suite}: checks"));
            let rows = checks.iter().map(|check| {
                vec![
                    short(&check.name),
                    check.kind.clone(),
                    outcome(check, "passed"),
                    covered(check),
                ]
            });
            page.table(&["check", "kind", "result", "covered"], rows);
            if !controls.is_empty() {
                page.heading(2, &format!("{suite}: negative controls"));
                let rows = controls.iter().map(|control| {
                    let name = short(&control.name).trim_start_matches("control::").to_owned();
                    vec![
                        name,
                        short(control.trips.as_deref().unwrap_or_default()),
                        outcome(control, "tripped"),
                    ]
                });
                page.table(&["control", "must trip", "result"], rows);
            }
            for matrix in
                self.matrices.iter().filter(|matrix| matrix.name.split("::").next() == Some(suite))
            {
                page.verbatim("text", &matrix.to_string());
            }
            named.remove(suite).iter().for_each(|named| add_survival_table(page, 2, suite, named));
        }
        named.iter().for_each(|(game, named)| add_survival_table(page, 2, game, named));
        for check in self.checks.iter().filter(|check| check.outcome == Outcome::Failed) {
            page.heading(2, &format!("Failed: {}", check.name));
            if !check.message.is_empty() {
                page.verbatim("text", &check.message);
            }
        }
    }

    fn add_mutants(&self, page: &mut Page) {
        if self.mutants.is_empty() {
            return;
        }
        page.heading(2, "Generated mutants");
        let has = |verdict: &Verdict| self.with_verdict(*verdict).next().is_some();
        let verdicts: Vec<_> = Verdict::ALL
            .into_iter()
            .filter(|verdict| *verdict == Verdict::Survived || has(verdict))
            .collect();
        let mut files = Vec::from_iter(group(&self.mutants, |mutant| &mutant.file));
        files.extend((files.len() > 1).then(|| ("all", self.mutants.iter().collect())));
        let rows = files.iter().map(|(file, mutants)| {
            let count = |verdict: &Verdict| {
                mutants.iter().filter(|mutant| mutant.verdict == *verdict).count().to_string()
            };
            [file.to_string(), mutants.len().to_string()]
                .into_iter()
                .chain(verdicts.iter().map(count))
                .collect()
        });
        let names: Vec<_> = verdicts.iter().map(Verdict::to_string).collect();
        page.table(
            &Vec::from_iter(
                ["file", "mutants"].into_iter().chain(names.iter().map(String::as_str)),
            ),
            rows,
        );

        for (verdict, title) in [
            (Verdict::NotBuilt, "Left out of the build"),
            (Verdict::Accepted, "Accepted survivors"),
            (Verdict::Survived, "Survivors"),
        ] {
            if has(&verdict) {
                page.heading(2, title);
                let entries: Vec<_> = self.with_verdict(verdict).map(entry).collect();
                page.verbatim("diff", &entries.join("\n"));
            }
        }
    }

    fn add_conclusion(&self, page: &mut Page) {
        self.notices.iter().for_each(|notice| page.paragraph(&format!("Note: {notice}")));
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
        page.paragraph(&match (&self.error, self.is_clean()) {
            (Some(_), _) => "Stopped by an error: this run proves nothing.".to_owned(),
            (None, true) => format!("Clean: {}.", parts.join(", ")),
            (None, false) => format!("Needs attention: {}.", parts.join(", ")),
        });
    }
}

fn group<'a, T>(
    items: impl IntoIterator<Item = &'a T>,
    key: impl Fn(&'a T) -> &'a str,
) -> BTreeMap<&'a str, Vec<&'a T>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    items.into_iter().for_each(|item| groups.entry(key(item)).or_default().push(item));
    groups
}

fn outcome(check: &CheckResult, passed: &str) -> String {
    if check.outcome == Outcome::Passed { passed } else { "FAILED" }.to_owned()
}

fn covered(check: &CheckResult) -> String {
    match &check.evidence.level {
        Some(proof) => proof.to_string(),
        None if check.outcome == Outcome::Passed => {
            check.message.lines().next().unwrap_or_default().to_owned()
        }
        None => String::new(),
    }
}

fn add_survival_table(page: &mut Page, level: usize, game: &str, named: &[&NamedResult]) {
    page.heading(level, &format!("{game}: named mutants"));
    let rows = named.iter().map(|named| {
        let verdict = match (named.is_as_declared(), named.expected) {
            (true, Expectation::Detected) => named.verdict.to_string(),
            (true, Expectation::Survives) => format!("{}, as it should", named.verdict),
            (false, Expectation::Detected) => format!("{}, BUT MUST BE DETECTED", named.verdict),
            (false, Expectation::Survives) => format!("{}, BUT MUST SURVIVE", named.verdict),
        };
        vec![
            named.id.clone(),
            named.description.clone(),
            verdict,
            named.failed_checks.len().to_string(),
        ]
    });
    page.table(&["mutant", "change", "verdict", "failed checks"], rows);
}

fn entry(mutant: &MutantResult) -> String {
    let mut text = mutant.name.clone();
    if let Some(reason) = &mutant.reason {
        return format!("{text}\n    {reason}");
    }
    if mutant.reached_by.as_ref().is_some_and(Vec::is_empty) {
        text += "  (no test runs this code)";
    }
    for (mark, side) in
        mutant.change.iter().flat_map(|change| [('-', &change.before), ('+', &change.after)])
    {
        let lines =
            side.lines().take(CHANGE_LINES_MAX).map(|line| format!("\n{mark}   {}", line.trim()));
        text.extend(
            lines.chain(
                (side.lines().count() > CHANGE_LINES_MAX).then(|| format!("\n{mark}   ...")),
            ),
        );
    }
    text
}
