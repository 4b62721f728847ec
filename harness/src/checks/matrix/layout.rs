//! Crosses a plan's schedules with its situations, into rows, cells and runs.

use std::ops::Range;

use playproof_reports::script::{Asked, Start};
use serde_json::Value;

use super::measure::rounded;
use super::plan::Plan;
use super::schedule::{CellSchedule, Frames, Pace};
use super::timeline::SLACK_SECONDS;
use crate::game::{Input, View};
use crate::play::Player;

const SITUATIONS_MAX: usize = 10_000;
const RUNS_MAX: usize = 2_000_000;

/// Over a day of game time at 1,000 fps.
const RUN_FRAMES_MAX: f64 = 1e8;

/// Something other than time that a matrix varies.
pub(super) struct Axis {
    pub name: String,
    pub choices: Vec<Choice>,
}

/// One value on an axis.
pub(super) enum Choice {
    Level(usize),
    Seed(u64),
    Situation(Value),
}

/// One game to build and play.
pub(super) struct Run {
    pub start: Start,
    pub pace: Pace,
    /// Its index among the layout's cells.
    pub cell: usize,
}

pub(super) struct CellLayout {
    pub row: usize,
    pub label: String,
    pub fps: Option<f64>,
    pub runs: Range<usize>,
}

pub(super) struct RowLayout {
    /// The schedule and the situation.
    pub name: String,
    pub cells: Range<usize>,
}

#[derive(Default)]
pub(super) struct Layout {
    pub runs: Vec<Run>,
    pub cells: Vec<CellLayout>,
    pub rows: Vec<RowLayout>,
    /// The runs of each situation.
    pub situations: Vec<Range<usize>>,
    /// Whether the old clock was left out because the game has no use for it.
    pub lacks_clock: bool,
}

pub(super) const NO_CLOCK: &str = "the game does not read `start.clock_seconds()`";

impl Layout {
    pub fn of<I: Input, V: View>(plan: &Plan<I, V>, player: &Player<I, V>) -> Result<Self, String> {
        let seconds = plan.timeline.seconds;
        if seconds <= SLACK_SECONDS {
            return Err(format!("its script lasts {seconds} seconds, so add a `wait`"));
        }
        let situations = situations(&plan.start, &plan.axes)?;
        let asked = asked_by_game(plan, player, &situations)?;
        let rows = plan.schedules.rows(&plan.timeline, asked.clock)?;
        let lacks_clock = !asked.clock && plan.schedules.kinds.contains(&Frames::OldClock);
        let schedules = || rows.iter().flat_map(|(_, schedules)| schedules);
        let runs = situations.len() * schedules().map(|cell| cell.paces.len()).sum::<usize>();
        let fps = schedules().map(|cell| cell.mean_fps).fold(0.0, f64::max);
        let frames = seconds * fps.max(1.0 / plan.timeline.frame_cap_seconds);
        if runs == 0 {
            let cause = if lacks_clock { NO_CLOCK } else { "every schedule is left out" };
            return Err(format!("the matrix is empty: {cause}"));
        } else if runs > RUNS_MAX {
            return Err(format!("it has {runs} runs, and the limit is {RUNS_MAX}"));
        } else if frames > RUN_FRAMES_MAX {
            let fps = rounded(frames / seconds);
            return Err(format!(
                "{seconds} s at {fps} fps is over the limit of {RUN_FRAMES_MAX} frames a run"
            ));
        }
        let mut layout =
            Layout { lacks_clock, runs: Vec::with_capacity(runs), ..Layout::default() };
        for (situation, start) in &situations {
            let first_run = layout.runs.len();
            for (schedule, schedules) in &rows {
                layout.add_row(format!("{schedule}{situation}"), schedules, start);
            }
            layout.situations.push(first_run..layout.runs.len());
        }
        Ok(layout)
    }

    fn add_row(&mut self, name: String, schedules: &[CellSchedule], start: &Start) {
        let (row, first_cell) = (self.rows.len(), self.cells.len());
        for CellSchedule { label, fps, clock_seconds, paces, .. } in schedules {
            let start = match clock_seconds {
                Some(seconds) => start.clone().with_clock_seconds(*seconds),
                None => start.clone(),
            };
            let (cell, first_run) = (self.cells.len(), self.runs.len());
            let run = |pace: &Pace| Run { start: start.clone(), pace: pace.clone(), cell };
            self.runs.extend(paces.iter().map(run));
            let runs = first_run..self.runs.len();
            self.cells.push(CellLayout { row, label: label.clone(), fps: *fps, runs });
        }
        self.rows.push(RowLayout { name, cells: first_cell..self.cells.len() });
    }

    /// Where a run is, in words: `[steady, 24 fps]`.
    pub fn place(&self, run: usize) -> String {
        let cell = &self.cells[self.runs[run].cell];
        format!("[{}, {}]", self.rows[cell.row].name, cell.label)
    }
}

/// Every combination of the axes' values, each with what it adds to a row's name.
fn situations(start: &Start, axes: &[Axis]) -> Result<Vec<(String, Start)>, String> {
    let mut situations = vec![(String::new(), start.clone())];
    for Axis { name, choices } in axes {
        if situations.len() * choices.len() > SITUATIONS_MAX {
            return Err(format!("with the axis {name} there are over {SITUATIONS_MAX} situations"));
        }
        let choose = |(words, start): &(String, Start), choice: &Choice| {
            let mut start = start.clone();
            let value = match choice {
                Choice::Level(level) => {
                    start.level = *level;
                    level.to_string()
                }
                Choice::Seed(seed) => {
                    start.seed = *seed;
                    seed.to_string()
                }
                Choice::Situation(value) => {
                    start = start.with_situation(name, value.clone());
                    value.as_str().map_or_else(|| value.to_string(), str::to_owned)
                }
            };
            let is_varied = choices.len() > 1;
            (if is_varied { format!("{words}, {name}={value}") } else { words.clone() }, start)
        };
        let crossed = situations.iter().flat_map(|was| choices.iter().map(|new| choose(was, new)));
        situations = crossed.collect();
    }
    Ok(situations)
}

/// Builds the game in each situation to see what it reads. An axis that it ignores, perhaps through
/// a typing error, would otherwise pass without having been tested.
fn asked_by_game<I: Input, V: View>(
    plan: &Plan<I, V>,
    player: &Player<I, V>,
    situations: &[(String, Start)],
) -> Result<Asked, String> {
    let mut built = Ok(());
    let asked = Asked::during(|| {
        built = situations.iter().try_for_each(|(situation, start)| {
            (player.with_game(start, drop))
                .map_err(|panic| format!("building the game{situation} panicked: {panic}"))
        });
    });
    built?;
    let is_own = |axis: &&Axis| matches!(axis.choices[0], Choice::Situation(_));
    match plan.axes.iter().filter(is_own).find(|axis| !asked.situations.contains(&axis.name)) {
        Some(Axis { name, .. }) => {
            Err(format!("the game does not read `start.situation({name:?})` while it is built"))
        }
        None => Ok(asked),
    }
}
