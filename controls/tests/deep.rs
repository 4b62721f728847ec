//! A default sweep, with no hint, finds bugs that lie deep in a game, and passes each fixed version.

use playproof::Outcome;
use playproof_controls::sweeps::Version::{Broken, Fixed};
use playproof_controls::sweeps::deep::*;

/// The length of the expert's shortest script, which the fixed version passes.
fn expert_steps<G: DeepGame>() -> usize {
    let scripts = |version| (0..40).filter_map(move |seed| G::expert_script(version, seed, 500));
    assert_eq!(scripts(Fixed).count(), 0);
    scripts(Broken).map(|steps| steps.len()).min().unwrap()
}

/// A sweep can miss, so this takes the first of three seeds that does not.
fn is_found_and_shrunk<G: DeepGame>() {
    let fixed = G::suite(Fixed).runs(500).results().remove(0);
    assert_eq!(fixed.outcome, Outcome::Passed, "{}", fixed.message);
    let script = |seed| G::suite(Broken).seed(seed).results().remove(0).evidence.script;
    let steps = (0..3).find_map(script).expect("no sweep found the bug").steps.len();
    assert!(steps <= 3 * expert_steps::<G>(), "{steps} steps");
}

macro_rules! found {
    ($($test:ident: $game:ty,)*) => {$(
        #[test]
        fn $test() {
            is_found_and_shrunk::<$game>();
        }
    )*};
}

found! {
    an_item_is_duplicated_by_a_full_vault: Vault,
    money_overflows_after_eighty_sectors: Freighter,
    a_hook_slips_through_a_corner: Heist,
    a_top_tower_sells_for_too_much: Towers,
    a_card_is_lost_at_the_boss: Deck,
    the_last_lap_is_finished_in_reverse: Rally,
    the_last_recipe_keeps_an_ingredient: Crafting,
    the_last_key_is_taken_twice: Manor,
}

/// No sweep finds this one yet. The benchmark counts it as a miss.
#[test]
fn food_appears_under_a_long_snake_for_an_expert() {
    assert!(expert_steps::<Snake>() > 50);
}
