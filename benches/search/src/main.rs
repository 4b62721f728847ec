//! Playproof's search beside pathfinding, stateright and a hand-written one.
//!
//! Each argument is the number of a Microban level, `switches` or `replay`.
//! Default: `1 94 36 7 switches replay`.

mod memory;
mod peers;
mod race;
mod replay;

use std::fmt::Debug;

use anyhow::{Context, anyhow};
use playproof::search::Search;
use playproof_core::puzzle::{Packed, Position, switches};
use playproof_suites::collection;
use playproof_suites::puzzles::{Puzzle, Searched};

const MICROBAN: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/levels/microban.txt");

/// A larger level of the switch puzzle than the game has, whose state takes 16 bytes.
const HALL: [&str; 9] = [
    "##############",
    "#@.....#.....#",
    "#.$..$.A...b.#",
    "#..a...#..#..#",
    "#...$..#.c...#",
    "#......#.....#",
    "###B######C###",
    "  #...A...E#",
    "  ##########",
];

fn main() -> anyhow::Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(2).build_global()?;
    let mut chosen: Vec<String> = std::env::args().skip(1).collect();
    if chosen.is_empty() {
        chosen = ["1", "94", "36", "7", "switches", "replay"].map(String::from).into();
    }
    for name in chosen {
        match name.as_str() {
            "switches" => switch_puzzle()?,
            "replay" => replay::race()?,
            number => microban(number.parse().with_context(|| format!("{name} is no level"))?)?,
        }
    }
    Ok(())
}

fn microban(number: usize) -> anyhow::Result<()> {
    let bytes = std::fs::read(MICROBAN).with_context(|| format!("cannot read {MICROBAN}"))?;
    let mut entries = (1..).zip(collection::sokoban(&collection::decode(&bytes))?);
    let (_, entry) = entries.find(|&(at, _)| at == number).context("Microban has no such level")?;
    against_peers::<_, Packed<1>>(&format!("Microban {number}"), &entry.level?)
}

fn switch_puzzle() -> anyhow::Result<()> {
    let last = &switches::built_in_levels()[5];
    against_peers::<_, Packed<1>>("The switch puzzle, level 6", last)?;
    against_peers::<_, Packed<2>>(
        "The switch puzzle, a hall",
        &switches::Level::from_rows("", &HALL)?,
    )
}

fn against_peers<L, P>(title: &str, level: &L) -> anyhow::Result<()>
where
    L: Puzzle + Clone + Send + 'static,
    P: Position + Debug + 'static,
{
    let (rules, start) = Searched::<L, P>::new(level.clone())
        .ok_or_else(|| anyhow!("{title} needs more than {} bytes a state", size_of::<P>()))?;
    let search = || Search::new(&rules, start.clone());
    let visit = || {
        let visited = search().visit().expect("within the limits");
        let _ = std::hint::black_box(visited.answer());
        visited.state_count()
    };
    let explore = || search().explore().expect("within the limits").proof().states;
    let one_thread = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
    let engines: [race::Engine<'_>; _] = [
        ("playproof, 2 threads", &visit),
        ("playproof, 1 thread", &|| one_thread.install(visit)),
        ("playproof, also counting solutions and dead states", &explore),
        ("hand-written FxHashMap", &|| peers::hand_written(level, &start)),
        ("pathfinding bfs", &|| peers::pathfinding(level, &start)),
        ("stateright, 2 threads", &|| peers::stateright(level, &start)),
    ];
    race::race(title, &engines)
}
