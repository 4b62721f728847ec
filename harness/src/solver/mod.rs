//! Breadth-first search over a game's states. Users reach it as `playproof::search`.

mod answer;
mod engine;
mod graph;
mod replay;
mod rules;
mod visited;

pub use answer::{Answer, GaveUp, Limit, Progress};
pub(crate) use engine::{End, Job};
use engine::{Limits, Watcher};
pub use graph::Graph;
pub(crate) use replay::Driver;
pub use replay::{Replay, Replayed};
pub use rules::{Rules, State};
pub use visited::Visited;

/// The default limit on memory.
pub(crate) const BYTES_MAX: u64 = 2 << 30;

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
        let limits = Limits { states: engine::STATES_MAX, bytes: BYTES_MAX };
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
        match end {
            End::Exhausted | End::Won => Ok(visited),
            End::GaveUp(limit) => Err(visited.gave_up(limit)),
            End::Panicked(id, panic) => {
                panic!("the game panicked at depth {} of a search: {panic}", visited.depth_of(id))
            }
        }
    }

    /// What was found, which may not be all.
    pub(crate) fn run(self, job: Job) -> (Visited<'a, R>, End) {
        let Search { rules, start, limits, watcher } = self;
        let (store, end) = engine::run(rules, start, job, limits, watcher.as_deref());
        (Visited { rules, store }, end)
    }
}
