//! Every kind of check, with its default settings, on a small game and on a large one. Arguments
//! pick the rows whose names contain them.

mod cave;

use std::hint::black_box;
use std::time::Instant;

use cave::{Cave, KEYS, Key};
use playproof::Outcome::{self, Failed, Passed};
use playproof::matrix::{Expect, Recording};
use playproof::proptest::sample::select;
use playproof::search::Level;
use playproof::{Dice, Game, Suite};

/// The sides of the small cave and of the large one.
const SIDES: [usize; 2] = [4, 32];

type Checks = Suite<Key, Cave>;

fn suite(side: usize) -> Checks {
    Suite::new("cave", move |_| Cave::new(side))
}

fn with_a_rule(suite: Checks) -> Checks {
    suite.always("is_inside", |now| now.miner.0 < now.side)
}

fn sweep(side: usize) -> Checks {
    with_a_rule(suite(side).inputs(KEYS))
}

/// Reach the far corner. Only the miner's place counts, so there is a state for each tile.
fn crossing() -> Level<Key, Cave, (usize, usize)> {
    let moves = [Key::Left, Key::Right, Key::Up, Key::Down];
    Level::new(moves, |now: &Cave| now.miner, |now| now.miner == (now.side - 1, now.side - 1))
}

/// A name, how it must end, and the suite for a cave's side.
type Case = (&'static str, Outcome, fn(usize) -> Checks);

const CASES: &[Case] = &[
    ("A sweep with one rule", Passed, sweep),
    ("A sweep with 30 rules", Passed, |side| {
        (1..30).fold(sweep(side), |suite, rule| {
            suite.each_step(&format!("rule_{rule}"), |was, now| was.seconds <= now.seconds)
        })
    }),
    ("Inputs from a strategy", Passed, |side| {
        with_a_rule(suite(side).inputs_from_strategy(|| select(&KEYS[..])))
    }),
    ("Inputs from the view", Passed, |side| {
        with_a_rule(suite(side).inputs_from_view(|_, dice| dice.pick(&KEYS).copied()))
    }),
    ("A hint, by replay", Passed, |side| sweep(side).explore(|now| now.miner)),
    ("A hint, by clone", Passed, |side| sweep(side).explore(|now| now.miner).clones::<Cave>()),
    ("`deterministic`", Passed, |side| suite(side).inputs(KEYS).deterministic("twice")),
    ("`deterministic`, with `==`", Passed, |side| {
        suite(side).inputs(KEYS).compares_with_eq().deterministic("twice")
    }),
    ("`survives_saving`", Passed, |side| suite(side).inputs(KEYS).survives_saving("saved")),
    ("`matches_model`", Passed, |side| {
        suite(side).inputs(KEYS).matches_model("model", move |_| Cave::new(side), Cave::clone)
    }),
    ("A shallow failure, shrunk", Failed, |side| {
        suite(side).inputs(KEYS).always("is_light", |now| now.carried() < 3)
    }),
    ("A deep failure, shrunk", Failed, |side| {
        let suite = suite(side).inputs(KEYS).steps_max(5000);
        suite.always("is_light", |now| (now.carried() as usize) < 2 * now.side)
    }),
    ("A control", Passed, |side| {
        let suite = suite(side).inputs(KEYS).runs(20).always("has_bats", |now| now.bats.len() > 1);
        suite.control("no_bats", "has_bats", |_| Cave::new(2))
    }),
    ("A scenario of ten minutes", Passed, |side| {
        with_a_rule(suite(side).inputs(KEYS).runs(1))
            .scenario("idles", |play| assert!(play.wait(600.0).seconds > 599.0))
    }),
    ("A matrix of 2 s", Passed, |side| {
        with_a_rule(suite(side).inputs(KEYS).runs(1)).frame_rates("clock", |plan| {
            plan.wait(2.0).at_end("seconds", |now| now.seconds, Expect::value(2).within(0.01))
        })
    }),
    ("A matrix of 2 s that fails everywhere", Failed, |side| {
        let suite = suite(side).inputs(KEYS).runs(1).always("is_early", |now| now.seconds < 1.9);
        suite.frame_rates("clock", |plan| plan.wait(2.0))
    }),
    ("An hour of recorded frames", Passed, |side| {
        let hour = Recording::seconds("hour", (0..216_000).map(|at| [0.015, 0.018][at % 2]));
        with_a_rule(suite(side).inputs(KEYS).runs(1))
            .frame_rates("clock", move |plan| plan.wait(2.0).only([]).recorded(hour))
    }),
    ("A level, by replay", Passed, |side| suite(side).level("across", crossing().never_stuck())),
    ("A level, by clone", Passed, |side| {
        suite(side).level("across", crossing().never_stuck().clones::<Cave>())
    }),
];

/// As many steps and views as a default sweep has, on one thread and with no harness.
fn play_bare(side: usize) {
    let mut dice = Dice::new(0);
    for _ in 0..2000 {
        let mut cave = Cave::new(side);
        for _ in 0..200 {
            match KEYS.get(dice.below(2 * KEYS.len())) {
                Some(key) => cave.input(key),
                None => cave.tick(1.0 / 60.0),
            }
            black_box(cave.view());
        }
    }
}

fn print_row(name: &str, work: impl Fn(usize)) {
    let mut wanted = std::env::args().skip(1);
    if wanted.len() == 0 || wanted.any(|part| name.contains(&part)) {
        let [small, large] = SIDES.map(|side| {
            let began = Instant::now();
            work(side);
            began.elapsed().as_secs_f64() * 1e3
        });
        println!("| {name} | {small:.1} | {large:.1} |");
    }
}

fn main() {
    println!("| Milliseconds | Small | Large |\n|---|---|---|");
    print_row("The steps of a sweep in a bare loop", play_bare);
    for &(name, expected, build) in CASES {
        print_row(name, |side| {
            let results = build(side).results();
            let failure = results.iter().find(|result| result.outcome != Passed);
            assert_eq!(failure.map_or(Passed, |it| it.outcome), expected, "{name}: {failure:?}");
        });
    }
}
