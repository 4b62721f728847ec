//! The report as one web page that needs no other file.
//!
//! What is bounded by the number of checks is written as HTML. The mutants, of which there may be
//! tens of thousands, go in as data, and the page's script draws only those in view.

mod games;
mod matrix;
mod mutants;
mod plot;

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::check::Outcome;
use crate::level::counted;
use crate::mutant::Verdict;
use crate::problem::{self, Kind};
use crate::report::{Report, Scope};

/// How many survivors the top of the page names.
const SURVIVORS_NAMED_MAX: usize = 5;

/// Nothing is fetched, whatever a name or a source file holds.
const POLICY: &str = "default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'";

impl Report {
    /// The whole report as a page that works offline, in light and dark, and on a phone.
    pub fn to_html(&self) -> String {
        let kind = if self.scope.is_some() { "audit" } else { "report" };
        let games = self.games();
        let page = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    meta http-equiv="Content-Security-Policy" content=(POLICY);
                    title { (self.project) ": Playproof " (kind) }
                    style { (PreEscaped(include_str!("page.css"))) }
                }
                body {
                    nav aria-label="Sections" {
                        a.brand href="#top" { "Playproof" }
                        @if !self.is_clean() { a href="#attention" { "Attention" } }
                        @for (index, name) in games.keys().enumerate() {
                            a href={ "#game-" (index) } { (name) }
                        }
                        @if !self.mutants.is_empty() { a href="#mutants" { "Mutants" } }
                        @if self.has_check_matrix { a href="#check-matrix" { "Check matrix" } }
                    }
                    main #top {
                        (self.header(kind))
                        (self.attention())
                        @if let Some(chosen) = &self.scope { (scope(chosen)) }
                        @for (index, (name, game)) in games.iter().enumerate() {
                            (games::section(self, index, name, game))
                        }
                        @if !self.mutants.is_empty() { (mutants::section(self)) }
                        @if self.has_check_matrix { (mutants::check_matrix(self)) }
                        footer { "Playproof " (env!("CARGO_PKG_VERSION")) }
                    }
                    script #data type="application/json" { (mutants::data(self)) }
                    script { (PreEscaped(include_str!("games.js"))) }
                    script { (PreEscaped(include_str!("mutants.js"))) }
                }
            }
        };
        page.into_string()
    }

    fn header(&self, kind: &str) -> Markup {
        let passed = |is_control: bool| {
            let checks = self.checks.iter().filter(|check| check.trips.is_some() == is_control);
            let passed = checks.clone().filter(|check| check.outcome == Outcome::Passed);
            (passed.count(), checks.count())
        };
        let declared = self.named_mutants.iter().filter(|named| named.is_as_declared()).count();
        let detected = self.mutants.iter().filter(|mutant| mutant.verdict.is_detected()).count();
        let [survived, accepted] =
            [Verdict::Survived, Verdict::Accepted].map(|it| self.with_verdict(it).count());
        let judged = detected + survived + accepted;
        let tiles = [
            ("tests pass", passed(false), 0),
            ("controls trip their check", passed(true), 0),
            ("named mutants as declared", (declared, self.named_mutants.len()), 0),
            ("generated mutants detected", (detected, judged), accepted),
        ];
        html! {
            header {
                p.eyebrow {
                    (self.project) " · " (kind)
                    @if let Some(shard) = &self.shard { " · shard " (shard.index) "/" (shard.count) }
                }
                h1.(tone(self.is_clean())) {
                    @match self.problems().count() {
                        _ if self.error.is_some() => "Stopped by an error: this run proves nothing",
                        0 => "Nothing needs attention",
                        1 => "1 thing needs attention",
                        count => { (count) " things need attention" },
                    }
                }
                div.tiles {
                    @for (what, (good, all), accepted) in tiles {
                        @if all > 0 {
                            div.tile {
                                p { b { (good) } " of " (all) }
                                p.muted { (what) @if accepted > 0 { ", " (accepted) " accepted" } }
                                (bar(&[("good", good), ("warn", accepted), ("bad", all - good - accepted)]))
                            }
                        }
                    }
                }
            }
        }
    }

    fn attention(&self) -> Markup {
        let survivors = self.needing_attention().count();
        let named = self.mutants.iter().enumerate().filter(|(_, it)| it.needs_attention());
        let of = |kind| self.problems().find(|problem| problem.kind == kind);
        html! {
            @if !self.is_clean() {
                section #attention aria-label="Needs attention" {
                    @if let Some(stopped) = of(Kind::Stopped) {
                        div.card.alarm { h3 { (stopped.title) } pre tabindex="0" { (stopped.detail) } }
                    }
                    @for check in self.checks.iter().filter(|it| it.outcome == Outcome::Failed) {
                        div.card.alarm {
                            h3 { (problem::failure(check).title) }
                            @if !check.message.is_empty() { pre tabindex="0" { (check.message) } }
                            @if let Some(film) = &check.evidence.film { (games::film(film)) }
                        }
                    }
                    @for named in self.named_mutants.iter().filter(|it| !it.is_as_declared()) {
                        div.card.alarm {
                            h3 { (problem::surprise(named).title) }
                            p { (named.description) " " code.muted { (named.file) ":" (named.line) } }
                        }
                    }
                    @if survivors > 0 {
                        div.card.alarm {
                            h3 { "No test notices " (counted(survivors as u64, "change")) " to the code" }
                            ul.survivors {
                                @for (index, mutant) in named.take(SURVIVORS_NAMED_MAX) {
                                    li {
                                        a href={ "#mutant-" (index) } { (mutant.description()) }
                                        code.muted { (mutant.file) ":" (mutant.start.line) }
                                    }
                                }
                            }
                            p { a href="#survivors" { "See every survivor in its source" } }
                        }
                    }
                }
            }
            @if !self.notices.is_empty() {
                details.card.notes open[self.notices.len() <= SURVIVORS_NAMED_MAX] {
                    summary { (counted(self.notices.len() as u64, "note")) }
                    ul { @for notice in &self.notices { li { (notice) } } }
                }
            }
        }
    }
}

fn scope(scope: &Scope) -> Markup {
    let rows = scope.causes.iter().map(|cause| {
        html! { td { code { (cause.file) } } td { (cause.change) } td.number { (cause.mutants) } }
    });
    html! { section #scope .card { h3 { (scope.summary()) } (table(&["File", "Change", "#Mutants"], rows)) } }
}

fn tone(is_good: bool) -> &'static str {
    if is_good { "good" } else { "bad" }
}

/// A bar of parts, each a class and a size. The numbers always stand beside it.
fn bar(parts: &[(&str, usize)]) -> Markup {
    html! {
        span.bar aria-hidden="true" {
            @for (class, size) in parts.iter().filter(|(_, size)| *size > 0) {
                i.(class) style={ "flex-grow:" (size) } {}
            }
        }
    }
}

/// A heading that begins with `#` is over numbers. A table with no rows is left out.
fn table(headings: &[&str], rows: impl IntoIterator<Item = Markup>) -> Markup {
    let rows = Vec::from_iter(rows);
    html! {
        @if !rows.is_empty() {
            div.scroll {
                table {
                    thead { tr {
                        @for heading in headings {
                            th.number[heading.starts_with('#')] { (heading.trim_start_matches('#')) }
                        }
                    } }
                    tbody { @for row in rows { tr { (row) } } }
                }
            }
        }
    }
}
