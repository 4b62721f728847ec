//! The tables that a project commits. They are the same in every run on the same code.

use super::games::Detail;
use super::page::Page;
use crate::mutant::{MutantResult, Verdict};
use crate::report::Report;

/// The first line of every table that is meant to be committed.
pub const MARK: &str = "<!-- Written by `cargo playproof report`. -->\n";

/// Caught, crashed and hung may swap from one run to the next, so they share a column.
const UNDETECTED: [Verdict; 4] =
    [Verdict::Survived, Verdict::Accepted, Verdict::Unviable, Verdict::NotBuilt];

impl Report {
    /// A name and a Markdown page for each game, and one named `generated-mutants`.
    pub fn stable_tables(&self) -> Vec<(&str, String)> {
        let titled = |title: &str| {
            let mut page = Page::markdown();
            page.heading(1, title);
            page
        };
        let mut pages = Vec::new();
        for (name, game) in self.games() {
            let mut page = titled(name);
            self.add_game(&mut page, name, &game, Detail::Stable);
            pages.push((name, page));
        }
        if !self.mutants.is_empty() {
            let mut page = titled("Generated mutants");
            self.add_totals(&mut page);
            pages.push(("generated-mutants", page));
        }
        pages.into_iter().map(|(name, page)| (name, format!("{MARK}\n{}", page.finish()))).collect()
    }

    fn add_totals(&self, page: &mut Page) {
        let row = |(file, mutants): (&str, Vec<&MutantResult>)| {
            let count = |verdict| mutants.iter().filter(|it| it.verdict == verdict).count();
            let undetected = UNDETECTED.map(count);
            let detected = mutants.len() - undetected.iter().sum::<usize>();
            let counts = [mutants.len(), detected].into_iter().chain(undetected);
            [file.to_owned()].into_iter().chain(counts.map(|count| count.to_string())).collect()
        };
        page.table(
            &["file", "mutants", "detected", "survived", "accepted", "unviable", "not built"],
            self.files().into_iter().chain([("all", self.mutants.iter().collect())]).map(row),
        );
        // With no line numbers, so that moving code does not make the table stale.
        let survivors = [Verdict::Survived, Verdict::Accepted].map(|it| self.with_verdict(it));
        let rows = survivors.into_iter().flatten().map(|mutant| {
            let reason = mutant.reason.as_deref().unwrap_or("NOT ACCEPTED");
            vec![mutant.file.clone(), mutant.description().to_owned(), reason.to_owned()]
        });
        page.table(&["file", "survivor", "reason"], rows);
    }
}
