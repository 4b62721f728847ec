//! How often each tester finds a deep bug within 400,000 steps.

use std::sync::Arc;

use playproof_controls::sweeps::Version;
use playproof_controls::sweeps::dungeon::Dungeon;
use playproof_controls::sweeps::level::Level;

use crate::games::Counted;
use crate::testers::{Job, Tester};

pub const SEEDS: u64 = 30;
pub const STEPS: usize = 400_000;

/// Each seed digs another maze, with its spikes this many steps from the entrance.
const MAZE_DEPTH: usize = 120;

pub fn run() {
    use Tester::*;
    println!(
        "\nFinding: seeds of {SEEDS} that found the bug in {STEPS} steps (and the median steps)\n"
    );
    println!("| | Steps a run | Key and door | Winding maze | Winding maze with pits |");
    println!("|---|---|---|---|---|");
    let levels: [fn(u64) -> Level; 3] = [
        |_| Level::key_and_door(),
        |seed| Level::winding_maze(seed, MAZE_DEPTH),
        |seed| Level::winding_maze(seed, MAZE_DEPTH).with_pits(),
    ];
    let short = [
        OursByReplay,
        OursByClone,
        Ours,
        Proptest,
        ProptestHolding,
        StateMachine,
        Hegel,
        HegelTargeting,
    ];
    // For the peers, a few long walks get further than many short ones.
    let long = [Proptest, ProptestHolding, StateMachine, Hegel];
    for (tester, steps) in short.map(|it| (it, 200)).into_iter().chain(long.map(|it| (it, 20_000)))
    {
        let row = format!("| {} | {steps} |", tester.name());
        if row.contains(&std::env::var("ROWS").unwrap_or_default()) {
            println!("{row} {} |", levels.map(|level| cell(tester, steps, level)).join(" | "));
        }
    }
}

fn cell(tester: Tester, steps: usize, level: fn(u64) -> Level) -> String {
    let found = (0..SEEDS).filter_map(|seed| {
        let game = Counted::new(Dungeon::new(Version::Broken, &Arc::new(level(seed))));
        tester.test(&game, Job { runs: STEPS / steps, steps, seed, shrinks: false });
        let tally = game.tally();
        (tally.shortest.is_some() && tally.steps <= STEPS).then_some(tally.steps)
    });
    let mut found: Vec<_> = found.collect();
    found.sort_unstable();
    match found.get(found.len() / 2) {
        Some(median) => format!("{} ({median})", found.len()),
        None => "0".to_owned(),
    }
}
