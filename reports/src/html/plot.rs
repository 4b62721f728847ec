//! A matrix's measurements, plotted against the frame rate.

use std::collections::BTreeSet;

use maud::{Markup, html};

use crate::matrix::Row;

/// The style sheet has this many colours for lines.
const COLOURS: usize = 8;

/// Rates that span more than this factor are spaced by their logarithm.
const LINEAR_SPAN_MAX: f64 = 20.0;

pub fn measurements(rows: &[&Row]) -> Markup {
    let cells = rows.iter().flat_map(|row| &row.cells);
    let names: BTreeSet<_> = cells.flat_map(|cell| cell.measurements.keys()).collect();
    html! { div.plots { @for name in names { (plot(name, rows)) } } }
}

fn plot(name: &str, rows: &[&Row]) -> Markup {
    let points = |row: &Row| -> Vec<(f64, f64)> {
        let points = row.cells.iter().filter_map(|it| Some((it.fps?, *it.measurements.get(name)?)));
        points.filter(|(_, value)| value.is_finite()).collect()
    };
    let lines = rows.iter().map(|row| (*row, points(row)));
    let lines: Vec<_> = lines.filter(|(_, points)| !points.is_empty()).collect();
    let span = |of: fn(&(f64, f64)) -> f64| {
        let values = lines.iter().flat_map(|(_, points)| points).map(of);
        values.fold((f64::MAX, f64::MIN), |(low, high), value| (low.min(value), high.max(value)))
    };
    let ((slowest, fastest), (low, high)) = (span(|point| point.0), span(|point| point.1));
    let is_log = fastest > slowest * LINEAR_SPAN_MAX && slowest > 0.0;
    let spaced = |rate: f64| if is_log { rate.ln() } else { rate };
    // Treat a nearly constant series as flat, or the plot would magnify rounding errors.
    let is_flat = high - low <= 1e-9 * high.abs().max(low.abs());
    let place = |&(rate, value): &(f64, f64)| {
        let x = (spaced(rate) - spaced(slowest)) / (spaced(fastest) - spaced(slowest));
        let y = if is_flat { 0.5 } else { (high - value) / (high - low) };
        format!("{:.1},{:.1}", if x.is_finite() { x * 1e3 } else { 500.0 }, y * 1e3)
    };
    // A stroke of no length is a dot, and stays round when the picture is stretched.
    let dots = |points: &[(f64, f64)]| {
        String::from_iter(points.iter().map(|it| format!("M{}h0", place(it))))
    };
    let class = |index: usize| format!("series-{}", index % COLOURS);
    html! {
        @if !lines.is_empty() {
            figure.plot {
                figcaption { code { (name) } " against the frame rate" }
                div.y.flat[is_flat] { span { (number(high)) } @if !is_flat { span { (number(low)) } } }
                svg viewBox="0 0 1000 1000" preserveAspectRatio="none" role="img"
                    aria-label={ (name) " lies between " (number(low)) " and " (number(high)) } {
                    // Dashed lines go on top, so that one which agrees with the real game still shows.
                    @for (index, (row, points)) in lines.iter().enumerate().rev() {
                        g.(class(index)).control[row.control.is_some()] {
                            title { (row.name) }
                            polyline points=(Vec::from_iter(points.iter().map(place)).join(" ")) {}
                            @if points.len() <= 40 { path d=(dots(points)) {} }
                        }
                    }
                }
                div.x {
                    span { (number(slowest)) " fps" }
                    @if is_log { span { "logarithmic" } }
                    span { (number(fastest)) " fps" }
                }
                p.key {
                    @for (index, (row, _)) in lines.iter().enumerate() { span.(class(index)).control[row.control.is_some()] { (row.name) } }
                }
            }
        }
    }
}

/// Rounded to five significant digits.
pub fn number(value: f64) -> String {
    let rounded = format!("{value:.4e}").parse().unwrap_or(value);
    match rounded == 0.0 || (1e-4..1e9).contains(&rounded.abs()) {
        true => rounded.to_string(),
        false => format!("{rounded:e}"),
    }
}
