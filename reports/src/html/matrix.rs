//! A frame-rate matrix: a column a rate, a row a schedule.

use maud::{Markup, html};

use super::plot;
use crate::matrix::{Cell, Matrix, Outcome, Row};
use crate::problem::short;

/// How many rates an axis names.
const TICKS_MAX: usize = 7;

/// A row of more rates than this is always a strip.
const CHIPS_MAX: usize = 16;

pub fn card(matrix: &Matrix) -> Markup {
    let plotted = Vec::from_iter(matrix.rows.iter().filter(|row| has_rates(row)));
    // A few rates beside a hundred would be slivers, so they are spelled out instead.
    let longest = plotted.iter().map(|row| row.cells.len()).max().unwrap_or(0);
    let is_strip = |row: &&Row| has_rates(row) && row.cells.len() >= (longest / 4).min(CHIPS_MAX);
    let (rated, others): (Vec<_>, Vec<_>) = matrix.rows.iter().partition(is_strip);
    // Every row has every column, so that one rate is one column throughout.
    let mut rates: Vec<_> =
        rated.iter().flat_map(|row| &row.cells).filter_map(|it| it.fps).collect();
    rates.sort_by(f64::total_cmp);
    rates.dedup();
    let column = |cell: &Cell| rates.partition_point(|&rate| Some(rate) < cell.fps) + 1;
    let step = rates.len().div_ceil(TICKS_MAX).max(1);
    let ticks = (0..rates.len()).step_by(if step > 5 { step.next_multiple_of(10) } else { step });
    html! {
        div.card.matrix style={ "--columns:" (rates.len().max(1)) } {
            div.heading {
                h3 { "Frame rates: " code { (short(&matrix.name)) } }
                p.legend { i.ok {} "ok" i.stalled {} "stalled" i.broke {} "broke" }
            }
            div role="grid" aria-label=(matrix.name) {
                @for row in &rated {
                    div.line role="row" {
                        (label(row))
                        div.strip.dense[rates.len() > 40] {
                            @for cell in &row.cells { (square(cell, Some(column(cell)))) }
                        }
                    }
                }
                @if !rates.is_empty() {
                    div.line aria-hidden="true" {
                        span {}
                        div.strip.axis {
                            @for tick in ticks {
                                span style={ "grid-column:" (tick + 1) } { (rates[tick]) @if tick == 0 { " fps" } }
                            }
                        }
                    }
                }
                @for row in &others {
                    div.line role="row" {
                        (label(row))
                        div.chips { @for cell in &row.cells { (square(cell, None)) } }
                    }
                }
            }
            p.readout aria-live="polite" { "Point at a cell, or tab to it and use the arrow keys." }
            (plot::measurements(&plotted))
        }
    }
}

fn has_rates(row: &Row) -> bool {
    !row.cells.is_empty() && row.cells.iter().all(|cell| cell.fps.is_some())
}

fn label(row: &Row) -> Markup {
    let is_alarming = row.control.is_none() && row.outcome() != Outcome::Ok;
    html! {
        div.label role="rowheader" {
            b { (row.name) }
            @if row.control.is_some() { " " span.tag { "control" } }
            @if row.outcome() != Outcome::Ok { small.bad[is_alarming] { (row.summary()) } }
        }
    }
}

/// In its rate's column, or else with its label in it.
fn square(cell: &Cell, column: Option<usize>) -> Markup {
    let outcome = match cell.outcome {
        Outcome::Ok => "ok",
        Outcome::Stalled => "stalled",
        Outcome::Broke => "broke",
    };
    let mut details = format!("{}: {outcome}", cell.label);
    if cell.runs > 1 {
        let runs = if cell.runs_failed > 0 { cell.runs_failed } else { cell.runs };
        details += &format!(" in {runs} of {} runs", cell.runs);
    }
    if let Some(failure) = &cell.failure {
        let (length, at) =
            (plot::number(failure.frame_seconds * 1e3), plot::number(failure.at_seconds));
        details +=
            &format!(". {}, in frame {} ({length} ms, at {at} s)", failure.reason, failure.frame);
    }
    for (name, value) in &cell.measurements {
        details += &format!(". {name} = {value}");
    }
    html! {
        i.(outcome) role="gridcell" aria-label=(details) style=[column.map(|it| format!("grid-column:{it}"))] {
            @if column.is_none() { span { (cell.label) } }
        }
    }
}
