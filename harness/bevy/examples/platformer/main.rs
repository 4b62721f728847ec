//! Shows what a suite says of three bugs in a platformer, and of the game with all three fixed.

mod game;
mod suite;

use std::process::ExitCode;

use playproof::Outcome;

fn main() -> ExitCode {
    let mut is_as_told = true;
    for (bug, finder) in suite::FINDERS {
        println!("== With the bug {bug:?}\n");
        let mut results = suite::suite(Some(bug)).results();
        results.retain(|result| result.outcome == Outcome::Failed);
        results.iter().for_each(|result| println!("{}\n", result.message));
        is_as_told &= matches!(&results[..], [only] if only.name.ends_with(finder));
    }
    println!("== Fixed\n");
    for result in suite::suite(None).results() {
        println!("{:?}: {}", result.outcome, result.name);
        is_as_told &= result.outcome == Outcome::Passed;
    }
    if is_as_told { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}
