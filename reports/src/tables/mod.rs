//! A report as tables, for a terminal and in Markdown.

mod games;
mod page;
mod stable;

use crate::check::Outcome;
use crate::mutant::{MutantResult, Verdict};
use crate::problem::{self, Kind};
use crate::report::{Report, Scope};
use page::Page;
pub use stable::MARK;

/// How many lines of each side of a survivor's edit are shown.
const CHANGE_LINES_MAX: usize = 6;

/// Thousands of accepted or not-built mutants would bury the survivors in every CI log.
const EXCUSED_MUTANTS_MAX: usize = 100;

/// GitHub drops a step summary of more than 1 MiB, so a summary is bounded in each of these.
const SUMMARY_ROWS_MAX: usize = 100;
const SUMMARY_LETTERS_MAX: usize = 1500;

impl Report {
    /// The whole report, for a terminal.
    pub fn to_text(&self) -> String {
        let mut page = Page::terminal();
        self.add_details(&mut page, EXCUSED_MUTANTS_MAX);
        self.add_conclusion(&mut page);
        page.finish()
    }

    /// The generated mutants alone, for a terminal.
    pub fn mutants_to_text(&self) -> String {
        let mut page = Page::terminal();
        // No HTML page is written with this output, so it must list everything itself.
        self.add_mutants(&mut page, usize::MAX);
        self.add_conclusion(&mut page);
        page.finish()
    }

    /// What fails an audit and what to do about it, for a terminal.
    pub fn problems_to_text(&self) -> String {
        let mut page = Page::terminal();
        self.add_failures(&mut page);
        for problem in self.problems().filter(|problem| problem.kind == Kind::NamedMutant) {
            page.heading(2, &problem.title);
            let place = problem.place.map(|place| format!("{}:{}: ", place.file, place.start.line));
            page.paragraph(&(place.unwrap_or_default() + &problem.detail));
        }
        self.add_mutants(&mut page, EXCUSED_MUTANTS_MAX);
        if let Some(first) = self.needing_attention().next() {
            let (rerun, accept) = (self.rerun_command(first), self.accept_command(first));
            page.verbatim(
                "text",
                &format!(
                    "Add a test that notices each survivor, and try it with\n  {rerun}\n\
                     If one changes nothing, say why with\n  {accept}"
                ),
            );
        }
        self.add_conclusion(&mut page);
        page.finish()
    }

    /// The whole report, as Markdown.
    pub fn to_markdown(&self) -> String {
        let mut page = Page::markdown();
        page.heading(1, "Playproof report");
        self.add_conclusion(&mut page);
        self.error.iter().for_each(|error| page.verbatim("text", error));
        self.scope.iter().for_each(|scope| add_scope(&mut page, scope));
        self.add_details(&mut page, usize::MAX);
        page.finish()
    }

    /// What needs attention, as Markdown of a bounded size, for a step summary or a comment.
    pub fn to_summary(&self) -> String {
        let mut page = Page::markdown();
        page.heading(2, "Playproof");
        self.add_conclusion(&mut page);
        self.scope.iter().for_each(|scope| add_scope(&mut page, scope));
        let cut = |text: &str| String::from_iter(text.chars().take(SUMMARY_LETTERS_MAX));
        let mut problems = self.problems();
        let mut survivors = self.needing_attention();
        for problem in problems.by_ref().take(SUMMARY_ROWS_MAX) {
            page.heading(3, &cut(&problem.title));
            if problem.kind == Kind::Survivor {
                survivors.next().iter().for_each(|it| page.verbatim("diff", &cut(&entry(it))));
            }
            page.verbatim("text", &cut(&problem.detail));
        }
        add_remainder(&mut page, problems.count());
        page.finish()
    }

    fn add_details(&self, page: &mut Page, excused_max: usize) {
        for (name, game) in self.games() {
            self.add_game(page, name, &game, games::Detail::Full);
        }
        self.add_failures(page);
        self.add_check_matrix(page);
        self.add_mutants(page, excused_max);
    }

    fn add_failures(&self, page: &mut Page) {
        for check in self.checks.iter().filter(|check| check.outcome == Outcome::Failed) {
            page.heading(2, &problem::failure(check).title);
            page.verbatim("text", &check.message);
        }
    }

    fn add_check_matrix(&self, page: &mut Page) {
        if self.has_check_matrix {
            page.heading(2, "Checks against mutants");
            let rows = self.catches().into_iter().map(|(check, catches)| {
                vec![check.to_owned(), catches.all.to_string(), catches.alone.to_string()]
            });
            page.table(&["check", "catches", "alone"], rows);
        }
    }

    fn add_mutants(&self, page: &mut Page, excused_max: usize) {
        if self.mutants.is_empty() {
            return;
        }
        page.heading(2, "Generated mutants");
        let has = |verdict: &Verdict| self.with_verdict(*verdict).next().is_some();
        let verdicts: Vec<_> = Verdict::ALL
            .into_iter()
            .filter(|verdict| *verdict == Verdict::Survived || has(verdict))
            .collect();
        let mut files = Vec::from_iter(self.files());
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

        for (verdict, needs_attention, title) in [
            (Verdict::NotBuilt, false, "Left out of the build"),
            (Verdict::Accepted, false, "Accepted survivors"),
            (Verdict::Survived, false, "Survivors from before the change"),
            (Verdict::NotBuilt, true, "Detected before the change, and now left out of the build"),
            (Verdict::Survived, true, "Survivors"),
        ] {
            let mutants = self.with_verdict(verdict);
            let mut mutants =
                Vec::from_iter(mutants.filter(|it| it.needs_attention() == needs_attention));
            if !mutants.is_empty() {
                page.heading(2, title);
                mutants.sort_by_key(|it| (&it.file, it.start.line, it.start.column));
                let shown = if needs_attention { usize::MAX } else { excused_max };
                let entries = Vec::from_iter(mutants.iter().copied().take(shown).map(entry));
                page.verbatim("diff", &entries.join("\n"));
                add_remainder(page, mutants.len() - entries.len());
            }
        }
    }

    fn add_conclusion(&self, page: &mut Page) {
        for notice in self.notices.iter().take(SUMMARY_ROWS_MAX) {
            page.paragraph(&format!("Note: {notice}"));
        }
        if let Some(more @ 1..) = self.notices.len().checked_sub(SUMMARY_ROWS_MAX) {
            page.paragraph(&format!("And {more} more notes, which index.html lists."));
        }
        page.paragraph(&self.conclusion());
    }
}

impl Scope {
    /// What is judged and why, for a terminal.
    pub fn to_text(&self) -> String {
        let mut page = Page::terminal();
        add_scope(&mut page, self);
        page.finish()
    }
}

fn add_remainder(page: &mut Page, count: usize) {
    if count > 0 {
        page.paragraph(&format!("And {count} more, which index.html lists."));
    }
}

fn add_scope(page: &mut Page, scope: &Scope) {
    page.paragraph(&scope.summary());
    let shown = scope.causes.iter().take(SUMMARY_ROWS_MAX);
    let rows = shown
        .map(|cause| vec![cause.file.clone(), cause.change.clone(), cause.mutants.to_string()]);
    let more = scope.causes.len().saturating_sub(SUMMARY_ROWS_MAX);
    let more = (more > 0).then(|| vec![format!("and {more} more"), String::new(), String::new()]);
    page.table(&["file", "change", "mutants"], rows.chain(more));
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
        let margin = side.strip_suffix(side.trim_start()).unwrap_or_default();
        let lines = side.lines().take(CHANGE_LINES_MAX).map(|line| {
            let line = line.strip_prefix(margin).unwrap_or(line.trim_start());
            format!("\n{mark}   {}", line.trim_end())
        });
        text.extend(
            lines.chain(
                (side.lines().count() > CHANGE_LINES_MAX).then(|| format!("\n{mark}   ...")),
            ),
        );
    }
    text
}
