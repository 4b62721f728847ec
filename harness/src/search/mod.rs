//! Exhaustive search: shortest solutions, unsolvable levels and soft-locks.
//!
//! A [`Level`] makes a test of it, for any turn-based [`Game`](crate::Game):
//!
//! ```
//! use playproof::search::Level;
//! use playproof::{Game, Suite};
//!
//! struct Frog(i32);
//!
//! impl Game for Frog {
//!     type Input = i32;
//!     type View = i32;
//!     fn input(&mut self, hop: &i32) {
//!         self.0 = (self.0 + hop).clamp(0, 9);
//!     }
//!     fn tick(&mut self, _seconds: f64) {}
//!     fn view(&mut self) -> i32 {
//!         self.0
//!     }
//! }
//!
//! fn main() -> std::process::ExitCode {
//!     let pond = Level::new([3, -2], |&stone| stone, |&stone| stone == 5);
//!     Suite::new("frog", |_start| Frog(0)).level("pond", pond.par(5).never_stuck()).run()
//! }
//! ```
//!
//! Outside a suite, [`Search`] answers the same questions about anything that implements [`Rules`].
//!
//! ```
//! use playproof::search::{Answer, Rules, Search};
//!
//! /// Reach 10 by adding 3 or doubling, without passing 12.
//! struct Ten;
//!
//! impl Rules for Ten {
//!     type State = u8;
//!     type Input = &'static str;
//!     fn moves(&self, &number: &u8, mut play: impl FnMut(&'static str, u8)) {
//!         for (input, next) in [("add", number + 3), ("double", number * 2)] {
//!             if next <= 12 {
//!                 play(input, next);
//!             }
//!         }
//!     }
//!     fn is_won(&self, &number: &u8) -> bool {
//!         number == 10
//!     }
//! }
//!
//! let Answer::Solved { shortest, .. } = Search::new(&Ten, 2).solve() else { panic!() };
//! assert_eq!(shortest, ["add", "double"]);
//!
//! let graph = Search::new(&Ten, 2).explore()?;
//! assert_eq!(graph.way_to_dead_state(), Some(vec!["add", "add"]));
//! # Ok::<(), playproof::search::GaveUp>(())
//! ```

mod answer;
mod engine;
mod graph;
mod level;
mod replay;
mod rules;
mod visited;

pub use answer::{Answer, GaveUp, Limit, Progress};
use engine::{End, Job, Limits, Watcher};
pub use graph::Graph;
pub use level::Level;
pub use playproof_reports::level::{LevelProof, LevelVerdict};
pub use replay::{Replay, Replayed};
pub use rules::{Rules, State};
pub use visited::Visited;

/// A breadth-first search from one state.
///
/// It compares whole states, never hashes alone. A search that takes over a millisecond spreads
/// over rayon's current pool; its answer is the same for any number of threads. A panic in the
/// game is passed on.
#[must_use = "a search does nothing until `solve`, `visit` or `explore` is called"]
pub struct Search<'a, R: Rules> {
    rules: &'a R,
    start: R::State,
    limits: Limits,
    watcher: Option<Box<Watcher<'a>>>,
}

impl<'a, R: Rules> Search<'a, R> {
    /// A search of the states that `rules` lead to from `start`.
    pub fn new(rules: &'a R, start: R::State) -> Self {
        let limits = Limits { states: engine::STATES_MAX, bytes: 2 << 30 };
        Search { rules, start, limits, watcher: None }
    }

    /// Gives up rather than hold more states than this. Default, and at most: 2³¹ - 1.
    pub fn states_max(mut self, states: usize) -> Self {
        self.limits.states = states.min(engine::STATES_MAX);
        self
    }

    /// Gives up rather than hold more memory than this; see [`Rules::heap_bytes`]. Default: 2 GiB.
    pub fn bytes_max(mut self, bytes: u64) -> Self {
        self.limits.bytes = bytes;
        self
    }

    /// Calls `watcher` about ten times a second while the search runs. Default: nothing is called.
    pub fn on_progress(mut self, watcher: impl Fn(Progress) + Send + Sync + 'a) -> Self {
        self.watcher = Some(Box::new(watcher));
        self
    }

    /// Searches until the first win, skipping what [`Rules::is_hopeless`] rules out.
    pub fn solve(self) -> Answer<R::Input> {
        self.finish(Job::Solve).map_or_else(Answer::GaveUp, |visited| visited.answer())
    }

    /// Finds every reachable state.
    pub fn visit(self) -> Result<Visited<'a, R>, GaveUp> {
        self.finish(Job::Visit)
    }

    /// Finds every reachable state and keeps the moves between them, for counting solutions and
    /// finding dead states. That takes about 8 more bytes a move and 16 a state.
    pub fn explore(self) -> Result<Graph<'a, R>, GaveUp> {
        self.finish(Job::Explore).map(Graph::new)
    }

    fn finish(self, job: Job) -> Result<Visited<'a, R>, GaveUp> {
        let (visited, end) = self.run(job);
        visited.unless_cut_short(end)
    }

    /// What was found, which may not be all.
    fn run(self, job: Job) -> (Visited<'a, R>, End) {
        let Search { rules, start, limits, watcher } = self;
        let (store, end) = engine::run(rules, start, job, limits, watcher.as_deref());
        (Visited { rules, store }, end)
    }
}
