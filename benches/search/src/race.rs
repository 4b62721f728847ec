//! Times engines in turns on one level, and prints their table.

use std::time::{Duration, Instant};

use anyhow::ensure;
use tabled::builder::Builder;
use tabled::settings::Style;

use crate::memory;

/// An engine runs again until it has used this much time.
const TIME_EACH: Duration = Duration::from_secs(2);
const RUNS_MAX: usize = 501;

/// A name, and a search that returns its number of states.
pub type Engine<'a> = (&'a str, &'a dyn Fn() -> usize);

/// Every time is given as a multiple of the first engine's.
pub fn race(title: &str, engines: &[Engine<'_>]) -> anyhow::Result<()> {
    let counted: Vec<_> = engines.iter().map(|(_, search)| memory::peak_of(search)).collect();
    let states = counted[0].0;
    for ((name, _), (found, _)) in engines.iter().zip(&counted) {
        ensure!(*found == states, "{title}: {name} found {found} states, not {states}");
    }
    let mut times = vec![Vec::new(); engines.len()];
    for _ in 0..RUNS_MAX {
        for ((_, search), times) in engines.iter().zip(&mut times) {
            if times.iter().sum::<Duration>() < TIME_EACH {
                let began = Instant::now();
                std::hint::black_box(search());
                times.push(began.elapsed());
            }
        }
    }
    times.iter_mut().for_each(|times| times.sort());
    let median = |times: &[Duration]| times[times.len() / 2];
    let heads = ["engine", "runs", "median", "million states/s", "time / ours", "peak bytes/state"];
    let mut table = Builder::from_iter([heads]);
    for (((name, _), (_, peak)), runs) in engines.iter().zip(counted).zip(&times) {
        table.push_record([
            name.to_string(),
            runs.len().to_string(),
            format!("{:.2?}", median(runs)),
            format!("{:.2}", states as f64 / median(runs).as_secs_f64() / 1e6),
            format!("{:.2}", median(runs).div_duration_f64(median(&times[0]))),
            format!("{:.1}", peak as f64 / states as f64),
        ]);
    }
    println!("{title}: {states} states\n\n{}\n", table.build().with(Style::markdown()));
    Ok(())
}
