//! The searches for a game that has no compact rules, on the playable switch puzzle.

use std::collections::VecDeque;

use playproof::Game;
use playproof::search::{Replay, Search};
use playproof_core::puzzle::switches::{Input, Phase, Puzzle, built_in_levels};
use playproof_core::puzzle::{Direction, Packed, Position};
use rustc_hash::FxHashSet;

use crate::race;

#[derive(Clone)]
struct Played(Puzzle);

#[derive(serde::Serialize)]
struct Seen {
    #[serde(skip)]
    state: Packed<1>,
    is_won: bool,
}

impl Game for Played {
    type Input = Direction;
    type View = Seen;

    fn input(&mut self, direction: &Direction) {
        self.0.apply(Input::Step(*direction));
    }

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Seen {
        Seen { state: self.0.position().convert(), is_won: self.0.phase() != Phase::Playing }
    }
}

pub fn race() -> anyhow::Result<()> {
    let levels = built_in_levels();
    let build = move || Played(Puzzle::on_levels(levels.clone(), 5).expect("a sixth level"));
    let replay = || Replay::new(build.clone(), Direction::ALL, |it| it.state, |it| it.is_won);
    let visit = |rules: Replay<'_, _, _, _>| {
        Search::new(&rules, rules.start()).visit().expect("within the limits").state_count()
    };
    let engines: [race::Engine<'_>; _] = [
        ("playproof by replay, 2 threads", &|| visit(replay())),
        ("playproof by clone, 2 threads", &|| visit(replay().clones::<Played>())),
        ("hand-written replay", &|| hand_written(&build)),
    ];
    race::race("The playable switch puzzle, level 6", &engines)
}

/// No library searches by replay, so the peer is what one would write: a queue of scripts.
fn hand_written(build: impl Fn() -> Played) -> usize {
    let mut seen = FxHashSet::from_iter([build().view().state]);
    let mut queue = VecDeque::from([Vec::new()]);
    while let Some(script) = queue.pop_front() {
        for direction in Direction::ALL {
            let mut game = build();
            script.iter().chain([&direction]).for_each(|step| game.input(step));
            let Seen { state, is_won } = game.view();
            if seen.insert(state) && !is_won {
                queue.push_back([&script[..], &[direction]].concat());
            }
        }
    }
    seen.len()
}
