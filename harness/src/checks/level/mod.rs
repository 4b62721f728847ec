//! Level proofs as checks of a suite.

mod audit;
mod prover;
mod recording;

use std::path::PathBuf;
use std::sync::Arc;

use super::{Finding, Subject};
use crate::game::{Game, Input, Start, View};
use crate::play::{Claim, Cloner, Rule, RuleList, budgeted};
use crate::solver::{BYTES_MAX, Driver, Rules, State};
use prover::Prover;

/// Proves a level from its first state with the user's [`Rules`], whose type this hides.
type ByRules<I, V, S> = dyn Fn(&Level<I, V, S>, &str, &Subject<I, V>, S) -> Finding + Send + Sync;

/// How to search a level, and what must be true of it. By default: that it can be won.
///
/// `S` is the state that the search compares. Describe the game once, then call
/// [`index`](Self::index) for each level and give the result to
/// [`Suite::level`](crate::Suite::level).
#[must_use = "a level is searched only once it is given to `Suite::level`"]
pub struct Level<I, V, S> {
    driver: Driver<I, V, S>,
    by_rules: Option<Arc<ByRules<I, V, S>>>,
    cloner: Option<Arc<Cloner<I, V>>>,
    rules: RuleList<S>,
    /// Each need is stored as the rule "this never happens", which every solution must break.
    needs: RuleList<S>,
    plan: Plan,
}

#[derive(Clone, Default)]
struct Plan {
    start: Start,
    states_max: usize,
    bytes_max: u64,
    stops_at_first_win: bool,
    recordings: Option<PathBuf>,
    is_unsolvable: bool,
    par: Option<usize>,
    shortest_solutions: Option<u64>,
    states: Option<usize>,
    dead_states: Option<usize>,
}

impl<I, V, S> Clone for Level<I, V, S> {
    fn clone(&self) -> Self {
        let (by_rules, cloner) = (self.by_rules.clone(), self.cloner.clone());
        let (rules, needs) = (self.rules.clone(), self.needs.clone());
        Level {
            driver: self.driver.clone(),
            by_rules,
            cloner,
            rules,
            needs,
            plan: self.plan.clone(),
        }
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
        let driver = Driver::new(inputs, state_of, is_won);
        let plan = Plan { states_max: 2_000_000, bytes_max: BYTES_MAX, ..Plan::default() };
        Level { driver, by_rules: None, cloner: None, rules: Vec::new(), needs: Vec::new(), plan }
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

    /// Clones the game instead of replaying it, as [`Suite::clones`](crate::Suite::clones) does for
    /// every level. The check fails if the game is not a `G`. Default: as the suite does.
    pub fn clones<G: Game<Input = I, View = V> + Clone + Send + 'static>(mut self) -> Self {
        self.cloner = Some(Cloner::of::<G>());
        self
    }

    /// The fast path: steps states with the [`Rules`] that `build` gives, without building games.
    /// The playable game is then played beside them on sampled scripts and must agree. A negative
    /// control is still searched through its own game. Default: none.
    pub fn rules<R>(mut self, build: impl Fn(&Start) -> R + Send + Sync + 'static) -> Self
    where
        R: Rules<State = S, Input = I> + 'static,
    {
        self.by_rules = Some(Arc::new(move |level, name, subject, start| {
            let rules = budgeted(|| build(&level.plan.start));
            Prover::prove(level, name, subject, &rules, start, |state| state)
        }));
        self
    }

    /// Gives up rather than hold more states than this. Default: 2,000,000.
    pub fn states_max(mut self, states: usize) -> Self {
        self.plan.states_max = states;
        self
    }

    /// Gives up rather than hold more memory than this. Default: 2 GiB.
    pub fn bytes_max(mut self, bytes: u64) -> Self {
        self.plan.bytes_max = bytes;
        self
    }

    /// Searches only as far as a shortest solution, skipping what [`Rules::is_hopeless`] rules out.
    /// Of the claims, only `par` and `unsolvable` can then be made. Default: every state is visited.
    pub fn stop_at_first_win(mut self) -> Self {
        self.plan.stops_at_first_win = true;
        self
    }

    /// Keeps a solution in `folder`, relative to the package's, as `NAME.replay`. It must win the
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
        Rule::add(&mut self.rules, name, Claim::Always(Box::new(holds)));
        self
    }

    /// A rule that holds between the states before and after every move that changes the state.
    pub fn each_move(
        mut self,
        name: &str,
        holds: impl Fn(&S, &S) -> bool + Send + Sync + 'static,
    ) -> Self {
        Rule::add(&mut self.rules, name, Claim::EachStep(Box::new(holds)));
        self
    }

    /// A mechanic that the level needs: every solution, however long, passes a state in which
    /// `is_it` holds.
    pub fn needs(mut self, name: &str, is_it: impl Fn(&S) -> bool + Send + Sync + 'static) -> Self {
        Rule::add(&mut self.needs, name, Claim::Always(Box::new(move |now: &S| !is_it(now))));
        self
    }

    /// Like [`needs`](Self::needs), for a move given as the states before and after it.
    pub fn needs_move(
        mut self,
        name: &str,
        is_it: impl Fn(&S, &S) -> bool + Send + Sync + 'static,
    ) -> Self {
        let never = move |was: &S, now: &S| !is_it(was, now);
        Rule::add(&mut self.needs, name, Claim::EachStep(Box::new(never)));
        self
    }
}
