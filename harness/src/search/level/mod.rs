//! Level proofs as checks of a suite.

mod audit;
mod erased;
mod judge;
mod recording;

use std::path::PathBuf;
use std::sync::Arc;

use playproof_reports::script::Start;

use super::replay::Driver;
use super::{Rules, State};
use crate::cloning;
use crate::game::{Game, Input, View};
use crate::suite::Suite;
use erased::AnyRules;

type Condition<S> = Arc<dyn Fn(&S) -> bool + Send + Sync>;
type Transition<S> = Arc<dyn Fn(&S, &S) -> bool + Send + Sync>;
type RulesFor<I, S> = Arc<dyn Fn(&Start) -> AnyRules<I, S> + Send + Sync>;

/// How to search a level, and what must be true of it. By default: that it can be won.
///
/// `S` is the state that the search compares. Describe the game once, then call
/// [`index`](Self::index) for each level and give the result to [`Suite::level`].
#[must_use = "a level is searched only once it is given to `Suite::level`"]
pub struct Level<I, V, S> {
    driver: Driver<I, V, S>,
    rules: Option<RulesFor<I, S>>,
    plan: Plan<S>,
}

#[derive(Clone)]
struct Plan<S> {
    start: Start,
    states_max: usize,
    bytes_max: Option<u64>,
    stops_at_first_win: bool,
    recordings: Option<PathBuf>,
    is_unsolvable: bool,
    par: Option<usize>,
    shortest_solutions: Option<u64>,
    states: Option<usize>,
    dead_states: Option<usize>,
    always: Vec<(String, Condition<S>)>,
    each_move: Vec<(String, Transition<S>)>,
    needs: Vec<(String, Condition<S>)>,
    needs_move: Vec<(String, Transition<S>)>,
}

impl<I, V, S: Clone> Clone for Level<I, V, S> {
    fn clone(&self) -> Self {
        Level { driver: self.driver.clone(), rules: self.rules.clone(), plan: self.plan.clone() }
    }
}

impl<I: Input, V: View> Suite<I, V> {
    /// Adds a test that searches every state of a level. It fails if the level cannot be won, if
    /// one of its claims is false, or if the search gives up.
    pub fn level<S: State + 'static>(self, name: &str, level: Level<I, V, S>) -> Self {
        self.with_check(name, level)
    }
}

/// How the level is searched.
impl<I: Input, V: View, S: State + 'static> Level<I, V, S> {
    /// The first level of a game in which a move is one of `inputs`, searched by replay.
    ///
    /// `state_of` must give everything that decides what can happen next, and nothing else: no move
    /// counter, no undo history.
    pub fn new(
        inputs: impl IntoIterator<Item = I>,
        state_of: impl Fn(&V) -> S + Send + Sync + 'static,
        is_won: impl Fn(&V) -> bool + Send + Sync + 'static,
    ) -> Self {
        let plan = Plan {
            start: Start::default(),
            states_max: 2_000_000,
            bytes_max: None,
            stops_at_first_win: false,
            recordings: None,
            is_unsolvable: false,
            par: None,
            shortest_solutions: None,
            states: None,
            dead_states: None,
            always: Vec::new(),
            each_move: Vec::new(),
            needs: Vec::new(),
            needs_move: Vec::new(),
        };
        Level { driver: Driver::new(inputs, state_of, is_won), rules: None, plan }
    }

    /// A copy of this for the level whose [`Start::level`] is `index`. Default: 0.
    pub fn index(&self, index: usize) -> Self {
        let mut level = self.clone();
        level.plan.start.level = index;
        level
    }

    /// The [`Start::seed`] of the game. Default: 0.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.start.seed = seed;
        self
    }

    /// Lets one frame pass after each input, for a game that acts on input in its update.
    /// Default: no frame.
    pub fn frame_seconds(mut self, seconds: f64) -> Self {
        self.driver.frame_seconds = Some(seconds);
        self
    }

    /// Clones the game, if it is a `G`, instead of replaying it. Default: it is replayed.
    pub fn clones<G: Game<Input = I, View = V> + Clone + Send + 'static>(mut self) -> Self {
        self.driver.keep = cloning::keep::<G>;
        self
    }

    /// The fast path: steps states with the [`Rules`] that `build` gives, without building games.
    /// The playable game is then played beside them on sampled walks and must agree. A negative
    /// control is still searched through its own game. Default: none.
    pub fn rules<R>(mut self, build: impl Fn(&Start) -> R + Send + Sync + 'static) -> Self
    where
        R: Rules<State = S, Input = I> + 'static,
    {
        self.rules = Some(Arc::new(move |start| AnyRules::new(build(start))));
        self
    }

    /// Gives up rather than hold more states than this. Default: 2,000,000.
    pub fn states_max(mut self, states: usize) -> Self {
        self.plan.states_max = states;
        self
    }

    /// Gives up rather than hold more memory than this. Default: 2 GiB.
    pub fn bytes_max(mut self, bytes: u64) -> Self {
        self.plan.bytes_max = Some(bytes);
        self
    }

    /// Searches only as far as a shortest solution, skipping what [`Rules::is_hopeless`] rules out.
    /// Of the claims, only `par` and `unsolvable` can then be made. Default: every state is visited.
    pub fn stop_at_first_win(mut self) -> Self {
        self.plan.stops_at_first_win = true;
        self
    }

    /// Keeps a solution in `folder`, counted from the package's, as `NAME.replay`. It must win the
    /// playable game and be a shortest one. `PLAYPROOF_RECORD=1 cargo test` writes it, except in CI.
    /// Default: none is kept.
    pub fn recorded_in(mut self, folder: impl Into<PathBuf>) -> Self {
        self.plan.recordings = Some(folder.into());
        self
    }
}

/// What must be true of the level.
impl<I, V, S> Level<I, V, S> {
    /// It cannot be won.
    pub fn unsolvable(mut self) -> Self {
        self.plan.is_unsolvable = true;
        self
    }

    /// Its shortest solutions have exactly this many moves.
    pub fn par(mut self, moves: usize) -> Self {
        self.plan.par = Some(moves);
        self
    }

    /// It has exactly this many shortest solutions.
    pub fn shortest_solutions(mut self, count: u64) -> Self {
        self.plan.shortest_solutions = Some(count);
        self
    }

    /// Exactly this many states can be reached. A won state is counted and not expanded.
    pub fn states(mut self, count: usize) -> Self {
        self.plan.states = Some(count);
        self
    }

    /// From exactly this many states it can no longer be won.
    pub fn dead_states(mut self, count: usize) -> Self {
        self.plan.dead_states = Some(count);
        self
    }

    /// It has no soft-lock: it can be won from every state that can be reached.
    pub fn never_stuck(self) -> Self {
        self.dead_states(0)
    }

    /// A rule that holds in every state that can be reached.
    pub fn always(
        mut self,
        name: &str,
        holds: impl Fn(&S) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.plan.always.push((name.to_owned(), Arc::new(holds)));
        self
    }

    /// A rule that holds between the states before and after every move that changes the state.
    pub fn each_move(
        mut self,
        name: &str,
        holds: impl Fn(&S, &S) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.plan.each_move.push((name.to_owned(), Arc::new(holds)));
        self
    }

    /// The level's idea: every solution, however long, passes a state in which `is_it` holds.
    pub fn needs(mut self, name: &str, is_it: impl Fn(&S) -> bool + Send + Sync + 'static) -> Self {
        self.plan.needs.push((name.to_owned(), Arc::new(is_it)));
        self
    }

    /// Like [`needs`](Self::needs), for a move given as the states before and after it.
    pub fn needs_move(
        mut self,
        name: &str,
        is_it: impl Fn(&S, &S) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.plan.needs_move.push((name.to_owned(), Arc::new(is_it)));
        self
    }
}
