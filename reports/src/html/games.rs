//! One game: its survival table, controls, matrices, level proofs and checks.

use maud::{Markup, html};

use super::{bar, matrix, table, tone};
use crate::check::{CheckResult, Outcome};
use crate::film::Film;
use crate::level::{LevelProof, counted};
use crate::mutant::{Expectation, NamedResult};
use crate::problem::{Game, covered, short};
use crate::report::Report;

pub fn section(report: &Report, index: usize, name: &str, game: &Game<'_>) -> Markup {
    let matrices = report.matrices.iter().filter(|it| it.name.split("::").next() == Some(name));
    let levels: Vec<_> = game
        .checks
        .iter()
        .filter_map(|check| Some((*check, check.evidence.level.as_ref()?)))
        .collect();
    let checks = game.checks.iter().map(|check| {
        html! {
            td { code { (short(&check.name)) } }
            td.muted { (check.kind) }
            td { (outcome(check, "passed")) }
            td.muted { (covered(check)) }
        }
    });
    html! {
        section id={ "game-" (index) } {
            h2 { (name) }
            @if !game.named.is_empty() { (survival(&game.named, report.counts_failed_checks())) }
            @if !game.controls.is_empty() { (controls(&game.controls)) }
            @for one in matrices { (matrix::card(one)) }
            @if !levels.is_empty() {
                div.card {
                    h3 { "Level proofs" }
                    div.levels { @for (check, proof) in levels { (level(check, proof)) } }
                }
            }
            @if !game.checks.is_empty() {
                details.card {
                    summary { (counted(game.checks.len() as u64, "check")) }
                    (table(&["Check", "Kind", "Result", "Covered"], checks))
                }
            }
        }
    }
}

fn survival(named: &[&NamedResult], has_counts: bool) -> Markup {
    let most = named.iter().map(|named| named.failed_checks.len()).max().unwrap_or(0);
    let mut sorted = named.to_vec();
    sorted.sort_by_key(|named| (named.is_as_declared(), most - named.failed_checks.len()));
    let rows = sorted.into_iter().map(|named| {
        let failed = named.failed_checks.len();
        let remark = match (named.is_as_declared(), named.expected) {
            (true, Expectation::Detected) => "",
            (true, Expectation::Survives) => ", as it should",
            (false, Expectation::Detected) => ", but must be detected",
            (false, Expectation::Survives) => ", but must survive",
        };
        html! {
            td { (named.description) " " code.muted { (named.id) } }
            td { span.badge.(tone(named.is_as_declared())) { (named.verdict) (remark) } }
            td.failed {
                @if !has_counts {
                    code { (named.failed_checks.join(", ")) }
                } @else if failed > 0 {
                    details {
                        summary { span { (failed) } (bar(&[("accent", failed), ("none", most - failed)])) }
                        ul { @for check in &named.failed_checks { li { code { (check) } } } }
                    }
                }
            }
        }
    });
    let last = if has_counts { "Checks that fail" } else { "First to fail" };
    html! { div.card.survival { h3 { "Survival table" } (table(&["Mutation", "Result", last], rows)) } }
}

fn controls(controls: &[&CheckResult]) -> Markup {
    let rows = controls.iter().map(|control| {
        html! {
            td { code { (short(&control.name)) } }
            td { code { (short(control.trips.as_deref().unwrap_or_default())) } }
            td { (outcome(control, "tripped")) }
            td.muted {
                @let seen = control.message.lines().next().unwrap_or_default();
                @match &control.evidence.film {
                    Some(pictures) => details { summary { (seen) } (film(pictures)) },
                    None => (seen),
                }
            }
        }
    });
    html! {
        div.card.controls {
            h3 { "Negative controls" }
            (table(&["Wrong rules", "Must trip", "Result", "How it showed"], rows))
        }
    }
}

fn level(check: &CheckResult, proof: &LevelProof) -> Markup {
    html! {
        div.level {
            h4 { code { (short(&check.name)) } " " (outcome(check, "proved")) }
            p.muted { (proof) }
            @if let Some(pictures) = &check.evidence.film { (film(pictures)) }
        }
    }
}

fn outcome(check: &CheckResult, passed: &str) -> Markup {
    let has_passed = check.outcome == Outcome::Passed;
    html! { span.badge.(tone(has_passed)) { @if has_passed { (passed) } @else { "failed" } } }
}

/// The pictures of a script, one in view at a time.
pub fn film(film: &Film) -> Markup {
    let last = film.frames.len().saturating_sub(1);
    html! {
        figure.film data-skipped=(film.steps_skipped) {
            // A browser drops the line break that opens a `pre`, so the picture's own must be the second.
            @for (index, frame) in film.frames.iter().enumerate() {
                pre hidden[index > 0] data-step=(frame.step) { "\n" (frame.picture) }
            }
            div.transport {
                button.back type="button" aria-label="Previous step" { "‹" }
                button.play type="button" { "Play" }
                button.on type="button" aria-label="Next step" { "›" }
                input type="range" min="0" max=(last) value="0" aria-label="Step";
            }
            figcaption aria-live="polite" {}
        }
    }
}
