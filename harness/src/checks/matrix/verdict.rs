//! Compares a matrix's runs with each other, and says what they showed.

use std::cmp::Reverse;
use std::fmt::Write;
use std::ops::Range;

use playproof_reports::matrix::{Cell, Failure, Matrix, Outcome, Row};
use playproof_reports::replay;

use super::layout::{CellLayout, Layout, NO_CLOCK, Run};
use super::measure::{Measure, Reading, rounded, rounded_beside};
use super::plan::Plan;
use super::run::{Fault, Played, Severity};
use super::schedule::{Pace, REFERENCE_FPS};
use super::timeline::Clock;
use crate::checks::{Finding, Status, Subject};
use crate::game::{Input, Script, Step, View};
use crate::play::{self, Stop};
use crate::shrink::{Space, shrink};
use crate::tell::story;

/// What rows call the real game, beside its controls.
const SHIPPED: &str = "shipped";

/// How many steps are shown, up to the first bad frame. The replay has them all.
const STEPS_SHOWN_MAX: usize = 4;

/// Shrinking may play as many steps as the matrix did, and at least this many.
const SHRINK_STEPS_MIN: usize = 100_000;

/// The check's result, or why the runs showed nothing.
pub(super) fn finding<I: Input, V: View>(
    plan: &Plan<I, V>,
    name: &str,
    subject: &Subject<I, V>,
    layout: &Layout,
    mut played: Vec<Played>,
) -> Result<Finding, String> {
    let mut untested = Ok(());
    for runs in &layout.situations {
        for (index, measure) in plan.measures.iter().enumerate() {
            untested = untested.and(compare(measure, index, runs.clone(), layout, &mut played));
        }
    }
    // The first run with each kind of fault, the worst kind first.
    let faults = played.iter().enumerate().filter_map(|(run, p)| Some((run, p.fault.as_ref()?)));
    let mut shown = Vec::from_iter(faults);
    shown.sort_by_key(|(_, fault)| Reverse(fault.severity));
    shown.dedup_by_key(|(_, fault)| fault.severity);

    let matrix = matrix(plan, name, subject, layout, &played);
    let mut found = match shown[..] {
        [] => Finding::new(
            Status::Held,
            untested.map(|()| coverage(&plan.measures, layout, &played))?,
        ),
        [(_, Fault { severity: Severity::Plan, reason, .. }), ..] => return Err(reason.clone()),
        [(run, fault), ..] => {
            let has_only_panics = shown.iter().all(|(_, fault)| fault.severity == Severity::Panic);
            let status = if has_only_panics { Status::Undecided } else { Status::Broke };
            if subject.options.mode.is_verdict_only {
                // The runs after the first failure were skipped, so there is no matrix to show.
                return Ok(Finding::new(status, describe(layout, run, fault)));
            }
            let mut found = Finding::new(status, headline(name, layout, &matrix));
            let mut script = script(plan, &layout.runs[run], fault);
            let text = &mut found.message;
            _ = write!(text, "\n{matrix}\n{}", describe(layout, run, fault));
            if let (Some(script), Some(stop)) = (&mut script, &fault.stop) {
                // A control shows only the headline, so shrinking its script would be wasted.
                if subject.control.is_none() {
                    text.extend(shorten(subject, script, stop, frames(&played)));
                }
                let story = story::tell(&subject.player, script);
                let lines = Vec::from_iter(story.lines().filter(|line| !line.is_empty()));
                let last = &lines[lines.len().saturating_sub(STEPS_SHOWN_MAX)..];
                last.iter().for_each(|line| _ = write!(text, "\n{line}"));
            }
            for (run, fault) in &shown[1..] {
                _ = write!(text, "\n{}", describe(layout, *run, fault));
            }
            text.extend(hint(plan, &played));
            found.evidence.script = script.and_then(|script| script.to_json().ok());
            found
        }
    };
    found.evidence.matrix = Some(matrix);
    Ok(found)
}

/// Fails each of one situation's runs whose measurement is off. An error if none was compared.
fn compare<V>(
    measure: &Measure<V>,
    index: usize,
    runs: Range<usize>,
    layout: &Layout,
    played: &mut [Played],
) -> Result<(), String> {
    let Measure { name, expect, .. } = measure;
    let reading = |run: usize| Some((run, (*played[run].readings.get(index)?)?));
    let readings = Vec::from_iter(runs.filter_map(reading));
    let distance_from_reference = |(run, reading): &&(usize, Reading)| {
        let Run { pace, cell, .. } = &layout.runs[*run];
        let off = layout.cells[*cell].fps.map_or(f64::INFINITY, |fps| (fps - REFERENCE_FPS).abs());
        let is_doubtful = played[*run].fault.is_some() || !reading.value.is_finite();
        // The bits of positive floats are in the same order as the floats.
        (is_doubtful, off.is_infinite(), !matches!(pace, Pace::Steady(_)), off.to_bits())
    };
    let Some(&(reference_run, reference)) = readings.iter().min_by_key(distance_from_reference)
    else {
        return Err(format!(
            "{name} was not measured: the matrix has only runs with spikes, which can skip over a peak"
        ));
    };
    let (expected, source) = match expect.designed {
        Some(value) => (Reading::exact(value, Clock::default()), "by design".to_owned()),
        None => (reference, format!("as in {}", layout.place(reference_run))),
    };
    for (run, reading) in &readings {
        if let Some(value) = expect.agreeing_value(reading, &expected) {
            played[*run].readings[index] = Some(Reading::exact(value, reading.clock));
            continue;
        }
        let value = rounded_beside(reading.value, expected.value);
        let mut reason = format!("{name} is {value}");
        if value.is_finite() {
            _ = write!(reason, ", not {} {source}", rounded_beside(expected.value, reading.value));
            let allowed = expect.allowance(expected.value);
            if allowed > 0.0 {
                _ = write!(reason, ", give or take {}", rounded(allowed));
            }
        }
        played[*run].blame(Fault::new(Severity::Result, reason, reading.clock));
    }
    match (readings.len(), expect.designed) {
        (1, None) => Err(format!("{name} was measured in one run only, so nothing was compared")),
        _ => Ok(()),
    }
}

fn matrix<I: Input, V: View>(
    plan: &Plan<I, V>,
    name: &str,
    subject: &Subject<I, V>,
    layout: &Layout,
    played: &[Played],
) -> Matrix {
    let rows = layout.rows.iter().map(|row| Row {
        name: format!("{} {}", subject.control.as_deref().unwrap_or(SHIPPED), row.name),
        control: subject.control.clone(),
        cells: Vec::from_iter(
            layout.cells[row.cells.clone()].iter().map(|at| cell(&plan.measures, at, played)),
        ),
    });
    Matrix { name: subject.suite.test_name(name), rows: rows.collect() }
}

fn cell<V>(measures: &[Measure<V>], layout: &CellLayout, played: &[Played]) -> Cell {
    let runs = &played[layout.runs.clone()];
    let severity = |run: &&Played| run.fault.as_ref().map(|fault| fault.severity);
    let worst = runs.iter().min_by_key(|run| Reverse(severity(run))).expect("a cell has a run");
    let measured = measures.iter().zip(&worst.readings).filter_map(|(measure, reading)| {
        // JSON has no NaN, and the failure's reason tells of one.
        let reading = reading.filter(|reading| reading.value.is_finite())?;
        Some((measure.name.clone(), reading.value))
    });
    Cell {
        label: layout.label.clone(),
        fps: layout.fps,
        outcome: match severity(&worst) {
            None => Outcome::Ok,
            Some(Severity::Stall) => Outcome::Stalled,
            Some(_) => Outcome::Broke,
        },
        runs: runs.len(),
        runs_failed: runs.iter().filter(|run| run.fault.is_some()).count(),
        measurements: measured.collect(),
        failure: worst.fault.as_ref().map(|Fault { reason, clock, .. }| Failure {
            reason: reason.clone(),
            frame: clock.frames,
            frame_seconds: clock.frame_seconds,
            at_seconds: clock.seconds,
        }),
    }
}

fn frames(played: &[Played]) -> usize {
    played.iter().map(|run| run.frames).sum()
}

/// What a pass covered, and what it did not.
fn coverage<V>(measures: &[Measure<V>], layout: &Layout, played: &[Played]) -> String {
    let frames = frames(played);
    let mut text = format!("{} cells, {} runs, {frames} frames", layout.cells.len(), played.len());
    for (index, measure) in measures.iter().enumerate() {
        if played.iter().any(|run| run.readings[index].is_none()) {
            _ = write!(text, "; {} is not measured across a spike", measure.name);
        }
    }
    if layout.lacks_clock {
        _ = write!(text, "; no old clock, since {NO_CLOCK}");
    }
    text
}

/// One line that can stand alone, as it does for a control.
fn headline(check: &str, layout: &Layout, matrix: &Matrix) -> String {
    let cells = matrix.rows.iter().flat_map(|row| &row.cells);
    let failed = cells.filter(|cell| cell.outcome != Outcome::Ok).count();
    let mut text = format!("{check} failed in {failed} of {} cells", layout.cells.len());
    let rows = layout.rows.iter().zip(&matrix.rows);
    if let Some((named, row)) = rows.min_by_key(|(_, row)| Reverse(row.outcome())) {
        _ = write!(text, " ({}: {})", named.name, row.summary());
    }
    text
}

fn describe(layout: &Layout, run: usize, Fault { severity, reason, clock, .. }: &Fault) -> String {
    let what = format!("{} {reason}", layout.place(run));
    let (length, time) = (rounded(clock.frame_seconds), rounded(clock.seconds));
    let frame = format!("frame {} ({length} s long, {time} s in)", clock.frames);
    match (severity, clock.frames) {
        (Severity::Stall | Severity::Result, _) => what,
        (_, 0) => format!("{what} before the first frame"),
        _ if clock.steps == clock.steps_at_last_input => {
            format!("{what} on an input after {frame}")
        }
        _ => format!("{what} on {frame}"),
    }
}

/// The run's steps up to its fault, unless they are too many for a replay file.
fn script<I: Input, V>(plan: &Plan<I, V>, run: &Run, fault: &Fault) -> Option<Script<I>> {
    let length = Some(fault.clock.steps).filter(|steps| *steps <= replay::STEPS_MAX)?;
    let mut steps: Vec<Step<I>> = Vec::with_capacity(length);
    plan.timeline.cut(run.pace.clone(), fault.hitches, &mut Clock::default(), |step, _| {
        steps.push(step.clone());
        steps.len() < length
    });
    steps.truncate(length);
    Some(Script { start: run.start.clone(), steps })
}

/// Shrinks a cell's script, and returns a line that says so. It keeps its start, and its frames
/// stay within the lengths that it had, so that it still shows this cell's bug.
fn shorten<I: Input, V: View>(
    subject: &Subject<I, V>,
    script: &mut Script<I>,
    stop: &Stop,
    frames_played: usize,
) -> Option<String> {
    let lengths = script.steps.iter().filter_map(|step| match step {
        Step::Frame(seconds) => Some(*seconds..*seconds),
        Step::Input(_) => None,
    });
    let space = Space {
        frame_seconds: lengths.reduce(|all, one| all.start.min(one.start)..all.end.max(one.end)),
        stocks: Vec::new(),
        may_reset_start: false,
        hint: None,
        steps_max: frames_played.max(SHRINK_STEPS_MIN),
    };
    let oracle = subject.invariants().with_only(stop.cause.rule());
    let found = play::Failure::new(script.clone(), stop.clone());
    let (best, shrunk) = shrink(oracle, subject.player.watch, space, &found);
    let (before, after) = (script.steps.len(), best.script.steps.len());
    (after < before && shrunk.doubt().is_none()).then(|| {
        *script = best.script;
        format!("\n  {}", shrunk.describe(before, after))
    })
}

/// The likely cause, when only results are off and only after a spike.
fn hint<I, V>(plan: &Plan<I, V>, played: &[Played]) -> Option<&'static str> {
    let mut faults = played.iter().filter_map(|run| run.fault.as_ref());
    let has_lost_time =
        faults.all(|fault| fault.severity == Severity::Result && fault.clock.has_hitched);
    (has_lost_time && plan.timeline.frame_cap_seconds.is_infinite()).then_some(
        "\nonly very long frames fail: if the game drops their time on purpose, say so with \
         `.frame_cap(seconds)`",
    )
}
