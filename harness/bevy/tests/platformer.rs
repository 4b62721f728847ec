//! The example's suite on the fixed game, with each bug as a control.

#[path = "../examples/platformer/game.rs"]
mod game;
#[path = "../examples/platformer/suite.rs"]
mod suite;

fn main() -> std::process::ExitCode {
    let mut checks = suite::suite(None);
    for (bug, finder) in suite::FINDERS {
        checks =
            checks.control(&format!("{bug:?}"), finder, move |start| suite::play(Some(bug), start));
    }
    checks.run()
}
