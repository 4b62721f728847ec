//! How often a default sweep, and proptest, find the bugs of the deep games within 400,000 steps.

use std::cell::Cell;

use playproof::Dice;
use playproof_controls::sweeps::Version::Broken;
use playproof_controls::sweeps::deep::*;
use proptest::collection::vec;
use proptest::prelude::*;

use crate::finding::{SEEDS, STEPS};
use crate::testers::{BUG, HOLD_MAX, Job, runner};

/// The longest script that an expert is given.
const EXPERT_STEPS_MAX: usize = 5000;

pub fn run() {
    println!("\nDeep games: seeds of {SEEDS} that found the bug in {STEPS} steps\n");
    println!(
        "| | Playproof | proptest at its best | Shrunk steps: median, most | Expert's steps |"
    );
    println!("|---|---|---|---|---|");
    row::<Vault>();
    row::<Freighter>();
    row::<Heist>();
    row::<Towers>();
    row::<Deck>();
    row::<Rally>();
    row::<Crafting>();
    row::<Manor>();
    row::<Snake>();
}

fn row<G: DeepGame>() {
    if !G::NAME.contains(&std::env::var("ROWS").unwrap_or_default()) {
        return;
    }
    let shrunk = |seed| G::suite(Broken).seed(seed).results().remove(0).evidence.script;
    let mut lengths = Vec::from_iter((0..SEEDS).filter_map(shrunk).map(|it| it.steps.len()));
    lengths.sort_unstable();
    let shown =
        lengths.last().map_or("-".into(), |most| format!("{}, {most}", lengths[lengths.len() / 2]));
    let setups = [200, 2000, 20_000].into_iter().flat_map(|steps| [(steps, 1), (steps, HOLD_MAX)]);
    let found = setups.map(|(steps, hold)| {
        (0..SEEDS).filter(|&seed| proptest_finds::<G>(steps, hold, seed)).count()
    });
    let expert = (0..200).filter_map(|seed| G::expert_script(Broken, seed, EXPERT_STEPS_MAX));
    let expert = expert.map(|steps| steps.len()).min().expect("the expert shows the bug");
    println!(
        "| {} | {} | {} | {shown} | {expert} |",
        G::NAME,
        lengths.len(),
        found.max().unwrap_or(0)
    );
}

/// Uniform inputs, each held for up to `hold_max` steps, with a frame after every other one.
fn proptest_finds<G: DeepGame>(steps: usize, hold_max: usize, seed: u64) -> bool {
    let (inputs, has_failed) = (G::inputs(), Cell::new(false));
    let presses = vec((0..inputs.len(), 1..=hold_max), steps);
    let job = Job { runs: STEPS / steps, steps, seed, shrinks: false };
    _ = runner(job).run(&(any::<u64>(), presses), |(seed, presses)| {
        let (mut game, mut dice) = (G::new(Broken, seed), Dice::new(!seed));
        let mut was = game.view();
        let held = presses.into_iter().flat_map(|(input, count)| std::iter::repeat_n(input, count));
        for input in held.take(steps) {
            match !G::IS_TURN_BASED && dice.chance(0.5) {
                true => game.tick(dice.between(1.0 / 144.0..0.1)),
                false => game.input(&inputs[input]),
            }
            let now = game.view();
            has_failed.set(has_failed.get() || !G::holds(&was, &now));
            prop_assert!(!has_failed.get(), "{BUG}");
            was = now;
        }
        Ok(())
    });
    has_failed.get()
}
