//! How well each tester shrinks a bug whose shortest script has 20 steps, and in how many replays.

use std::sync::Arc;

use playproof_controls::sweeps::Version;
use playproof_controls::sweeps::dungeon::Dungeon;
use playproof_controls::sweeps::level::Level;

use crate::games::{Counted, Purse, Subject};
use crate::testers::{Job, Tester};

const SEEDS: u64 = 30;
const MINIMUM: usize = 20;

/// Enough for every tester to find these bugs.
const RUNS: usize = 200_000;

pub fn run() {
    println!(
        "\nShrinking: seeds of {SEEDS} that reached {MINIMUM} steps (and the median and most replays)\n"
    );
    println!("| | Open room | Winding maze | Hidden counter |");
    println!("|---|---|---|---|");
    let dungeon = |level| Dungeon::new(Version::Broken, &Arc::new(level));
    // With several threads, a run begun after the first failure would be counted as a replay.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build().unwrap();
    for tester in [Tester::Ours, Tester::Proptest, Tester::StateMachine, Tester::Hegel] {
        let cells = pool.install(|| {
            [
                cell(tester, |_| dungeon(Level::open_room(MINIMUM / 2))),
                cell(tester, |seed| dungeon(Level::winding_maze(seed, MINIMUM))),
                cell(tester, |_| Purse::default()),
            ]
        });
        println!("| {} | {} |", tester.name(), cells.join(" | "));
    }
}

fn cell<G: Subject>(tester: Tester, game: impl Fn(u64) -> G) -> String {
    let (mut minimal, mut replays) = (0, Vec::new());
    for seed in 0..SEEDS {
        let game = Counted::new(game(seed));
        tester.test(&game, Job { runs: RUNS, steps: 200, seed, shrinks: true });
        let tally = game.tally();
        minimal += usize::from(tally.shortest.expect("every tester finds this bug") == MINIMUM);
        replays.push(tally.replays);
    }
    replays.sort_unstable();
    format!("{minimal} ({}, {})", replays[replays.len() / 2], replays[replays.len() - 1])
}
