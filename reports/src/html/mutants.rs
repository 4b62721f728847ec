//! The generated mutants: their totals by file, their data for the script, and the check matrix.

use std::collections::HashMap;

use maud::{Markup, PreEscaped, html};
use serde_json::json;

use super::{bar, table};
use crate::level::counted;
use crate::mutant::Verdict;
use crate::problem::Catches;
use crate::report::Report;

/// With more files than this, their table starts folded.
const FILES_UNFOLDED_MAX: usize = 30;

pub fn section(report: &Report) -> Markup {
    let files = report.files();
    let mut totals = Vec::from_iter(files.iter().map(|(file, mutants)| {
        let count = |verdict| mutants.iter().filter(|it| it.verdict == verdict).count();
        let detected = mutants.iter().filter(|it| it.verdict.is_detected()).count();
        (file, mutants.len(), detected, count(Verdict::Accepted), count(Verdict::Survived))
    }));
    totals.sort_by_key(|(.., survived)| std::cmp::Reverse(*survived));
    let rows = totals.iter().map(|&(file, all, detected, accepted, survived)| {
        let rest = all - detected - accepted - survived;
        html! {
            td { button.link type="button" data-file=(file) { code { (file) } } }
            td.number.bad[survived > 0].muted[survived == 0] { (survived) }
            td.number.muted[accepted == 0] { (accepted) }
            td.number { (detected) }
            td.number { (all) }
            td.share { (bar(&[("good", detected), ("warn", accepted), ("bad", survived), ("rest", rest)])) }
        }
    });
    html! {
        section #mutants {
            h2 { "Generated mutants" }
            details.card open[files.len() <= FILES_UNFOLDED_MAX] {
                summary { (counted(files.len() as u64, "file")) }
                (table(&["File", "#Survived", "#Accepted", "#Detected", "#All", ""], rows))
            }
            div #survivors .filters {
                label { "File" select #file {
                    option value="" { "All files" }
                    @for file in files.keys() { option value=(file) { (file) } }
                } }
                label { "Verdict" select #verdict {
                    option value="" { "All verdicts" }
                    @for verdict in Verdict::ALL {
                        @let count = report.with_verdict(verdict).count();
                        @if count > 0 { option value=(verdict) { (verdict) " (" (count) ")" } }
                    }
                } }
                label { "Search" input #search type="search" placeholder="Function, change or test"; }
            }
            p #count .muted aria-live="polite" {}
            noscript { p { "Listing the mutants needs JavaScript. report.md has the survivors." } }
            div #list {}
            button #more type="button" hidden { "Show more" }
        }
    }
}

pub fn check_matrix(report: &Report) -> Markup {
    let mut catches = Vec::from_iter(report.catches());
    catches.sort_by_key(|(_, it)| (it.all > 0, std::cmp::Reverse((it.alone, it.all))));
    let most = catches.iter().map(|(_, it)| it.all).max().unwrap_or(0);
    let idle = catches.iter().filter(|(_, it)| it.all == 0).count();
    let rows = catches.iter().map(|&(check, Catches { all, alone })| {
        html! {
            td { code { (check) } @if all == 0 { " " span.badge.warn { "catches nothing" } } }
            td.number { (all) }
            td.number.muted[alone == 0] { (alone) }
            td.share { (bar(&[("warn", alone), ("accent", all - alone), ("none", most - all)])) }
        }
    });
    html! {
        section #check-matrix {
            h2 { "Checks against mutants" }
            details.card open[catches.len() <= FILES_UNFOLDED_MAX] {
                summary { (counted(catches.len() as u64, "check")) ", of which " (idle) " caught nothing" }
                (table(&["Check", "#Catches", "#Alone", ""], rows))
            }
            div.card {
                div.heading {
                    h3 { "Which check catches which mutant" }
                    p.legend { i.hit {} "catches it" i.alone {} "alone catches it" }
                }
                div.filters { label { "Mutants" select #grid-file {} } }
                div #grid .scroll tabindex="0" {}
                button #grid-more type="button" hidden { "Show more" }
            }
        }
    }
}

/// What `mutants.js` reads. A test is named once, and then by its number.
pub fn data(report: &Report) -> Markup {
    let (mut tests, mut numbers) = (Vec::new(), HashMap::new());
    let mut numbered = |names: &[String]| {
        Vec::from_iter(names.iter().map(|name| match numbers.get(name) {
            Some(&number) => number,
            None => {
                numbers.insert(name.clone(), tests.len());
                tests.push(name.clone());
                tests.len() - 1
            }
        }))
    };
    let mutants = Vec::from_iter(report.mutants.iter().map(|it| {
        let has_passed = matches!(it.verdict, Verdict::Survived | Verdict::Accepted);
        json!([
            it.file,
            it.description(),
            it.verdict,
            [it.start.line, it.start.column, it.end.line, it.end.column],
            it.replacement,
            numbered(&it.failed_checks),
            it.reached_by.as_deref().map(&mut numbered),
            it.reason,
            has_passed.then(|| report.rerun_command(it)),
            (it.verdict == Verdict::Survived || it.needs_attention())
                .then(|| report.accept_command(it)),
        ])
    }));
    let named = report.named_mutants.iter().map(|it| json!([it.id, numbered(&it.failed_checks)]));
    let named = Vec::from_iter(named);
    let data =
        json!({ "mutants": mutants, "named": named, "tests": tests, "sources": report.sources });
    // In JSON a `<` stands only within a string, where its escape means the same and ends no element.
    PreEscaped(data.to_string().replace('<', "\\u003c"))
}
