//! The cells of a frame-rate matrix, and how they read as text.

use std::collections::BTreeMap;
use std::fmt;

use serde::{Deserialize, Serialize};

/// The longest strip. A longer row shares each mark among neighbours, and the worst one shows.
const STRIP_MARKS_MAX: usize = 72;

/// The width beyond which a row's words move to a line of their own.
const LINE_COLUMNS_MAX: usize = 100;

/// How many ranges or labels one outcome lists.
const PLACES_SHOWN_MAX: usize = 8;

/// One script's results under many frame schedules.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Matrix {
    /// The name of its check, such as `maze::corridor`.
    pub name: String,
    /// A row for each game, kind of schedule and situation.
    pub rows: Vec<Row>,
}

/// One kind of schedule, played by one game in one situation.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Row {
    /// The game, the schedule and any situation: `zone steady`, `shipped wobble, network=false`.
    pub name: String,
    /// The negative control that played this row, which is meant to fail. `None` for the real game.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub control: Option<String>,
    /// Its cells. Those with a rate come slowest first.
    pub cells: Vec<Cell>,
}

/// One simulated machine, such as a frame rate. It may be run several times, and the worst run
/// counts.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Cell {
    /// What sets it apart within its row: `24 fps`, `0.25 s`, `7 days`.
    pub label: String,
    /// Its frame rate, in a row of rates.
    pub fps: Option<f64>,
    /// How its worst run ended.
    pub outcome: Outcome,
    /// How many runs were played.
    pub runs: usize,
    /// How many of them broke or stalled.
    pub runs_failed: usize,
    /// What the worst run measured, by name. A run that ended early measured nothing.
    #[serde(default, skip_serializing_if = "BTreeMap::is_empty")]
    pub measurements: BTreeMap<String, f64>,
    /// What went wrong in the worst run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub failure: Option<Failure>,
}

/// How a run ended, from best to worst.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    /// Every check held.
    Ok,
    /// Every check held, but the measure of progress stayed under its threshold.
    Stalled,
    /// A check failed, or the game panicked.
    Broke,
}

/// Why a run was not ok.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Failure {
    /// In words: `never_in_a_wall broke`, `height is 142.5, not 150 by design`.
    pub reason: String,
    /// The first bad frame, counted from 1. For a stall or a measurement, the frame that settled it.
    pub frame: usize,
    /// How long that frame lasted.
    pub frame_seconds: f64,
    /// The script's time when that frame ended.
    pub at_seconds: f64,
}

/// Joins the parts that have one name, in an order that does not depend on theirs: matrices by
/// name, and within each the controls' rows by name and then the real game's.
pub fn merge(parts: impl IntoIterator<Item = Matrix>) -> Vec<Matrix> {
    let mut merged = BTreeMap::<String, Vec<Row>>::new();
    for part in parts {
        merged.entry(part.name).or_default().extend(part.rows);
    }
    let matrices = merged.into_iter().map(|(name, mut rows)| {
        rows.sort_by_cached_key(|row| (row.control.is_none(), row.control.clone()));
        Matrix { name, rows }
    });
    matrices.collect()
}

impl Row {
    /// The worst outcome among its cells.
    pub fn outcome(&self) -> Outcome {
        worst(&self.cells)
    }

    /// Where it fails, in words: `breaks at 23-24 fps; stalls from 66`, or `ok`.
    pub fn summary(&self) -> String {
        let mut clauses = Vec::new();
        for (outcome, verb) in [(Outcome::Broke, "breaks"), (Outcome::Stalled, "stalls")] {
            let failed = self.cells.iter().filter(|cell| cell.outcome == outcome);
            let labels: Vec<_> = failed.map(|cell| cell.label.clone()).collect();
            let place = match self.rates() {
                _ if labels.is_empty() => continue,
                None => format!("at {}", listed(labels)),
                Some(_) if labels.len() == self.cells.len() => "at every rate".to_owned(),
                Some(_) => self.ranges(outcome, if clauses.is_empty() { " fps" } else { "" }),
            };
            clauses.push(format!("{verb} {place}"));
        }
        if clauses.is_empty() { "ok".to_owned() } else { clauses.join("; ") }
    }

    /// The lowest and highest rate, if this is a row of several rates.
    fn rates(&self) -> Option<(f64, f64)> {
        match &self.cells[..] {
            [first, .., last] => first.fps.zip(last.fps),
            _ => None,
        }
    }

    fn ranges(&self, outcome: Outcome, unit: &str) -> String {
        let stretches = self.cells.chunk_by(|cell, next| cell.outcome == next.outcome);
        let rate = |cell: &Cell| cell.fps.map_or_else(|| cell.label.clone(), |fps| fps.to_string());
        let mut ranges = Vec::new();
        for stretch in stretches.filter(|stretch| stretch[0].outcome == outcome) {
            let (first, last) = (&stretch[0], &stretch[stretch.len() - 1]);
            ranges.push(match stretch.len() {
                1 => rate(first),
                _ if Some(last) == self.cells.last() => format!("from {}", rate(first)),
                _ => format!("{}-{}", rate(first), rate(last)),
            });
        }
        let at = if ranges[0].starts_with("from") { "" } else { "at " };
        let last_shown = ranges.len().min(PLACES_SHOWN_MAX) - 1;
        ranges[last_shown] += unit;
        format!("{at}{}", listed(ranges))
    }

    fn strip(&self) -> String {
        let cells_per_mark = self.cells.len().div_ceil(STRIP_MARKS_MAX).max(1);
        let marks = self.cells.chunks(cells_per_mark).map(|cells| match worst(cells) {
            Outcome::Ok => '.',
            Outcome::Stalled => '~',
            Outcome::Broke => 'X',
        });
        let marks = String::from_iter(marks);
        match self.rates() {
            Some((lowest, highest)) => format!("{lowest:>3} {marks} {highest} fps"),
            None => format!("    {marks}"),
        }
    }
}

fn worst(cells: &[Cell]) -> Outcome {
    cells.iter().map(|cell| cell.outcome).max().unwrap_or(Outcome::Ok)
}

/// `a`, `a and b`, `a, b and c`.
fn listed(mut places: Vec<String>) -> String {
    if places.len() > PLACES_SHOWN_MAX {
        let more = places.drain(PLACES_SHOWN_MAX..).count();
        places.push(format!("{more} more"));
    }
    let last = places.pop().unwrap_or_default();
    if places.is_empty() { last } else { format!("{} and {last}", places.join(", ")) }
}

/// Plain text with no final line break: a legend, then each row's strip and its ranges in words.
impl fmt::Display for Matrix {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}  (. ok, ~ stalled, X broke)", self.name)?;
        let width = self.rows.iter().map(|row| row.name.chars().count()).max().unwrap_or(0);
        for row in &self.rows {
            let line = format!("  {:width$}  {}", row.name, row.strip());
            let words = row.summary();
            if row.outcome() == Outcome::Ok {
                write!(out, "\n{line}")?;
            } else if line.chars().count() + 2 + words.chars().count() <= LINE_COLUMNS_MAX {
                write!(out, "\n{line}  {words}")?;
            } else {
                write!(out, "\n{line}\n  {:width$}      {words}", "")?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A row from 10 fps up, drawn as its own strip.
    fn row(name: &str, control: Option<&str>, marks: &str) -> Row {
        let cells = marks.chars().zip(10..).map(|(mark, fps)| Cell {
            label: format!("{fps} fps"),
            fps: Some(f64::from(fps)),
            outcome: match mark {
                'X' => Outcome::Broke,
                '~' => Outcome::Stalled,
                _ => Outcome::Ok,
            },
            runs: 1,
            runs_failed: usize::from(mark != '.'),
            measurements: BTreeMap::new(),
            failure: None,
        });
        Row { name: name.to_owned(), control: control.map(str::to_owned), cells: cells.collect() }
    }

    #[test]
    fn failing_ranges_read_as_words() {
        for (marks, words) in [
            ("....", "ok"),
            ("X", "breaks at 10 fps"),
            ("XXX", "breaks at every rate"),
            (".XX.~~", "breaks at 11-12 fps; stalls from 14"),
            ("..~~", "stalls from 12 fps"),
            ("...~", "stalls at 13 fps"),
            ("XX.X.XX", "breaks at 10-11, 13 and from 15 fps"),
            ("X.X.X.X.X.X.X.X.X.X.", "breaks at 10, 12, 14, 16, 18, 20, 22, 24 fps and 2 more"),
        ] {
            assert_eq!(row("", None, marks).summary(), words);
        }
    }

    #[test]
    fn a_long_strip_is_halved_without_hiding_a_failure() {
        let marks = format!("{}X{}{}", ".".repeat(13), ".".repeat(42), "~".repeat(79));
        let mut spikes = row("spikes", None, ".XX");
        for (cell, label) in spikes.cells.iter_mut().zip(["0.25 s", "1 s", "5 s"]) {
            (cell.label, cell.fps) = (label.to_owned(), None);
        }
        let rows = vec![row("steady", None, &marks), row("few", None, ".."), spikes];
        assert_eq!(
            Matrix { name: "maze::corridor".to_owned(), rows }.to_string(),
            "maze::corridor  (. ok, ~ stalled, X broke)
  steady   10 ......X.....................~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~~ 144 fps
              breaks at 23 fps; stalls from 66
  few      10 .. 11 fps
  spikes      .XX  breaks at 1 s and 5 s"
        );
    }

    #[test]
    fn parts_of_one_name_merge_with_the_controls_first() {
        let part = |name: &str, control: Option<&str>| {
            let game = control.unwrap_or("shipped");
            let rows =
                ["wobble", "steady"].map(|kind| row(&format!("{game} {kind}"), control, "."));
            Matrix { name: name.to_owned(), rows: rows.into() }
        };
        let merged = merge([part("b", None), part("a", None), part("b", Some("zone"))]);
        assert_eq!(Vec::from_iter(merged.iter().map(|matrix| &matrix.name)), ["a", "b"]);
        assert_eq!(
            Vec::from_iter(merged[1].rows.iter().map(|row| &row.name)),
            ["zone wobble", "zone steady", "shipped wobble", "shipped steady"]
        );
    }
}
