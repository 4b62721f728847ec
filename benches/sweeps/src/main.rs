//! Sweeps beside proptest, proptest-state-machine and hegeltest.
//!
//! The arguments choose among `deep`, `throughput`, `finding` and `shrinking`. With none, all run.
//! `ROWS=text` keeps only the rows of `deep` and `finding` that contain the text.

mod deep;
mod finding;
mod games;
mod shrinking;
mod testers;
mod throughput;

use std::process::ExitCode;

const PARTS: [(&str, fn()); 4] = [
    ("deep", deep::run),
    ("throughput", throughput::run),
    ("finding", finding::run),
    ("shrinking", shrinking::run),
];

fn main() -> ExitCode {
    let wanted: Vec<_> = std::env::args().skip(1).collect();
    if let Some(unknown) = wanted.iter().find(|word| PARTS.iter().all(|(name, _)| name != word)) {
        eprintln!("error: `{unknown}` is not deep, throughput, finding or shrinking");
        return ExitCode::FAILURE;
    }
    // The peers fail by panicking, thousands of times.
    let print = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        if panic.payload_as_str() != Some(testers::BUG) {
            print(panic)
        }
    }));
    for (name, run) in PARTS {
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            run();
        }
    }
    ExitCode::SUCCESS
}
