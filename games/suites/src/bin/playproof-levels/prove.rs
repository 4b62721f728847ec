//! Searches one level, with the smallest positions that hold it.

use playproof::search::{Answer, Progress, Search};
use playproof_core::puzzle::{AnyPosition, Cell, Direction, Listed, Packed, Position};
use playproof_suites::collection::Entry;
use playproof_suites::lurd;
use playproof_suites::puzzles::{Puzzle, Searched};
use serde::Serialize;

use crate::Options;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verdict {
    Solved,
    Unsolvable,
    GaveUp,
    #[default]
    Invalid,
}

impl Verdict {
    pub const ALL: [Verdict; 4] = [Self::Solved, Self::Unsolvable, Self::GaveUp, Self::Invalid];

    pub fn name(self) -> &'static str {
        ["solved", "unsolvable", "gave-up", "invalid"][self as usize]
    }
}

impl Serialize for Verdict {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.name())
    }
}

/// What is known about a level: a line of JSON, or a row of the table.
#[derive(Default, Serialize)]
pub struct LevelResult {
    pub level: usize,
    pub title: String,
    pub verdict: Verdict,
    pub moves: Option<usize>,
    pub solution: Option<String>,
    #[serde(flatten)]
    pub counts: Option<Counts>,
    /// Why the level is invalid or was given up on.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub replayed: Option<Replayed>,
}

/// What `--exhaust` adds. Nothing is known unless every state was visited.
#[derive(Default, Serialize)]
pub struct Counts {
    pub states: Option<usize>,
    pub dead_states: Option<usize>,
    pub shortest_solutions: Option<u64>,
    /// Whether there are even more shortest solutions than 64 bits can count.
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    pub shortest_solutions_capped: bool,
    pub way_to_dead_state: Option<String>,
}

/// How a solution from a file went.
#[derive(Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Replayed {
    WinsInMoves(usize),
    Fails(String),
}

impl LevelResult {
    pub fn is_proved(&self) -> bool {
        self.verdict == Verdict::Solved && !matches!(self.replayed, Some(Replayed::Fails(_)))
    }
}

type Watcher<'a> = &'a (dyn Fn(Progress) + Sync);

pub fn level<L: Puzzle + Clone>(
    number: usize,
    entry: Entry<L>,
    options: &Options,
    watcher: Watcher<'_>,
) -> LevelResult {
    let mut counts = options.exhaust.then(Counts::default);
    let mut result = LevelResult { level: number, title: entry.title, ..LevelResult::default() };
    match entry.level {
        Err(problem) => result.reason = Some(format!("{}:{problem}", options.file.display())),
        Ok(level) => {
            let sizes = [
                search::<L, Packed<1>>,
                search::<L, Packed<2>>,
                search::<L, Listed<[Cell; 8]>>,
                search::<L, AnyPosition>,
            ];
            let answer = sizes.iter().find_map(|it| it(&level, options, watcher, counts.as_mut()));
            match answer.expect("the last size holds any level") {
                Answer::Solved { shortest, .. } => {
                    let played =
                        lurd::play(&level, &shortest).expect("the game refused a solution");
                    result.verdict = Verdict::Solved;
                    (result.moves, result.solution) = (Some(played.len()), Some(played));
                }
                Answer::Unsolvable { .. } => result.verdict = Verdict::Unsolvable,
                Answer::GaveUp(why) => {
                    (result.verdict, result.reason) = (Verdict::GaveUp, Some(why.to_string()));
                }
            }
            result.replayed = entry.solution.map(|text| {
                match lurd::read(&text).and_then(|steps| lurd::play(&level, &steps)) {
                    Ok(played) => Replayed::WinsInMoves(played.len()),
                    Err(bad) => Replayed::Fails(bad.to_string()),
                }
            });
        }
    }
    LevelResult { counts, ..result }
}

/// `None` if the level's positions do not fit in a `P`.
fn search<L: Puzzle + Clone, P: Position>(
    level: &L,
    options: &Options,
    watcher: Watcher<'_>,
    counts: Option<&mut Counts>,
) -> Option<Answer<Direction>> {
    let (rules, start) = Searched::<L, P>::new(level.clone())?;
    let search = Search::new(&rules, start)
        .states_max(options.max_states.map_or(usize::MAX, usize::from))
        .bytes_max(u64::from(options.max_memory.get()) << 20)
        .on_progress(watcher);
    let Some(counts) = counts else { return Some(search.solve()) };
    Some(search.explore().map_or_else(Answer::GaveUp, |graph| {
        let solutions = graph.shortest_solutions();
        *counts = Counts {
            states: Some(graph.state_count()),
            dead_states: Some(graph.dead_states()),
            shortest_solutions: Some(solutions),
            shortest_solutions_capped: solutions == u64::MAX,
            way_to_dead_state: graph.way_to_dead_state().map(|steps| lurd::write(level, &steps)),
        };
        graph.answer()
    }))
}
