//! What the program prints: progress, then a table or lines of JSON.

use std::io::{self, Write};

use indicatif::{HumanCount, ProgressBar, ProgressStyle};
use playproof::search::Progress;
use tabled::builder::Builder;
use tabled::settings::object::Columns;
use tabled::settings::{Alignment, Style};

use crate::Options;
use crate::prove::{LevelResult, Replayed, Verdict};

/// Where no bar can be drawn, as in a CI log, a search reports at each multiple of this.
const LOGGED_STATES: usize = 10_000_000;

/// A longer title or script is cut short in a table of several levels.
const CELL_WIDTH_MAX: usize = 40;

pub struct Output<'a> {
    options: &'a Options,
    bar: ProgressBar,
    results: Vec<LevelResult>,
}

impl<'a> Output<'a> {
    pub fn new(options: &'a Options, levels: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:20} {pos}/{len} {elapsed} {msg}");
        let bar = ProgressBar::new(levels as u64).with_style(style.expect("a valid template"));
        Output { options, bar, results: Vec::new() }
    }

    /// Shows how far the search of one level has come.
    pub fn watcher(&self, level: usize) -> impl Fn(Progress) + Sync + use<> {
        use std::sync::atomic::{AtomicUsize, Ordering};
        let (bar, logged) = (self.bar.clone(), AtomicUsize::new(0));
        bar.set_message(format!("level {level}"));
        move |Progress { states, depth, .. }| {
            let line =
                format!("level {level}: {} states, {depth} moves deep", HumanCount(states as u64));
            let due = states / LOGGED_STATES;
            if bar.is_hidden() && logged.swap(due, Ordering::Relaxed) < due {
                eprintln!("{line}");
            }
            bar.set_message(line);
        }
    }

    /// JSON is printed at once, so that an interrupted run loses nothing.
    pub fn add(&mut self, result: LevelResult) -> io::Result<()> {
        self.bar.inc(1);
        if self.options.json {
            let line = serde_json::to_string(&result)?;
            return self.bar.suspend(|| {
                if let (Verdict::Invalid, Some(reason)) = (result.verdict, &result.reason) {
                    eprintln!("{reason}");
                }
                writeln!(io::stdout(), "{line}")
            });
        }
        self.results.push(result);
        Ok(())
    }

    pub fn finish(self) -> io::Result<()> {
        self.bar.finish_and_clear();
        if self.options.json {
            return Ok(());
        }
        let mut out = io::stdout().lock();
        for line in self.table().lines() {
            writeln!(out, "{}", line.trim_end())?;
        }
        writeln!(out)?;
        for result in &self.results {
            for note in notes(result, self.results.len() == 1) {
                writeln!(out, "level {}: {note}", result.level)?;
            }
        }
        let tally = Verdict::ALL.into_iter().filter_map(|verdict| {
            let count = self.results.iter().filter(|result| result.verdict == verdict).count();
            (count > 0).then(|| format!("{count} {}", verdict.name()))
        });
        writeln!(out, "{}", Vec::from_iter(tally).join(", "))
    }

    fn table(&self) -> String {
        let mut heads = vec!["level", "title", "verdict", "moves"];
        if self.options.exhaust {
            heads.extend(["shortest solutions", "states", "dead states"]);
        }
        let numbers = Columns::new(3..heads.len());
        heads.push("solution");
        let mut table = Builder::from_iter([heads]);
        for result in &self.results {
            let mut row = vec![result.level.to_string(), cell(&result.title)];
            row.extend([result.verdict.name().to_owned(), number(result.moves)]);
            if let Some(counts) = &result.counts {
                let more = if counts.shortest_solutions_capped { "+" } else { "" };
                row.push(number(counts.shortest_solutions) + more);
                row.extend([number(counts.states), number(counts.dead_states)]);
            }
            row.push(cell(result.solution.as_deref().unwrap_or_default()));
            table.push_record(row);
        }
        table.build().with(Style::psql()).modify(numbers, Alignment::right()).to_string()
    }
}

/// What has no room in the table. Whole scripts are given only for a level that is shown alone.
fn notes(result: &LevelResult, is_alone: bool) -> impl Iterator<Item = String> {
    let solution =
        result.solution.as_ref().filter(|steps| is_alone && steps.len() > CELL_WIDTH_MAX);
    let way_in = result.counts.as_ref().and_then(|counts| counts.way_to_dead_state.as_ref());
    let way_in = way_in.filter(|steps| is_alone && !steps.is_empty());
    let replayed = result.replayed.as_ref().map(|replayed| match replayed {
        Replayed::WinsInMoves(moves) => format!("the given solution wins at move {moves}"),
        Replayed::Fails(why) => format!("the given solution {why}"),
    });
    let solution = solution.map(|steps| format!("solved by {steps}"));
    let way_in = way_in.map(|steps| format!("stuck after {steps}"));
    [result.reason.clone(), solution, way_in, replayed].into_iter().flatten()
}

fn number(known: Option<impl ToString>) -> String {
    known.map_or("-".to_owned(), |number| number.to_string())
}

/// Text from a file, shortened and without control characters.
fn cell(text: &str) -> String {
    let mut shown = text.replace(char::is_control, " ");
    if shown.chars().count() > CELL_WIDTH_MAX {
        shown = shown.chars().take(CELL_WIDTH_MAX - 3).chain("...".chars()).collect();
    }
    shown
}
