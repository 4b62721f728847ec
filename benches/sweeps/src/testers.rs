//! Each tool, set up as well as we know how, testing one game's rule after every move.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::iter;
use std::marker::PhantomData;
use std::panic::{self, AssertUnwindSafe};

use hegel::generators as gs;
use hegel::{Database, HealthCheck, Hegel, Phase, Settings, Verbosity};
use playproof::Suite;
use playproof_controls::sweeps::level::Move;
use proptest::collection::{SizeRange, vec};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngAlgorithm, RngSeed, TestRunner};
use proptest_state_machine::{ReferenceStateMachine, Sequential, StateMachineTest};

use crate::games::Subject;

/// The message of the panic by which a peer's test fails.
pub const BUG: &str = "the rule broke";

/// The longest that a peer holds a key.
pub const HOLD_MAX: usize = 32;

/// One sweep.
#[derive(Clone, Copy)]
pub struct Job {
    pub runs: usize,
    pub steps: usize,
    pub seed: u64,
    /// A peer cannot shrink below its least length, so for shrinking its runs are of any length.
    pub shrinks: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Tester {
    Ours,
    OursByReplay,
    OursByClone,
    OursOnStrategy,
    Proptest,
    ProptestHolding,
    StateMachine,
    StateMachineOneOf,
    Hegel,
    HegelTargeting,
}

impl Tester {
    pub fn name(self) -> &'static str {
        match self {
            Tester::Ours => "Playproof, no hint",
            Tester::OursByReplay => "Playproof, hint, by replay",
            Tester::OursByClone => "Playproof, hint, by clone",
            Tester::OursOnStrategy => "Playproof, proptest's strategy",
            Tester::Proptest => "proptest, flat",
            Tester::ProptestHolding => "proptest, held keys",
            Tester::StateMachine => "proptest-state-machine, flat",
            Tester::StateMachineOneOf => "proptest-state-machine, `prop_oneof!` as in its manual",
            Tester::Hegel => "hegeltest",
            Tester::HegelTargeting => "hegeltest, targeting states seen",
        }
    }

    pub fn test<G: Subject>(self, game: &G, job: Job) {
        let ours = |suite: Suite<Move, G::View>| _ = suite.always("holds", G::holds).results();
        let exploring = || suite(game, job).inputs(Move::ALL).explore(|view| *view);
        let length = if job.shrinks { 0..=job.steps } else { job.steps..=job.steps };
        match self {
            Tester::Ours => ours(suite(game, job).inputs(Move::ALL)),
            Tester::OursByReplay => ours(exploring()),
            Tester::OursByClone => ours(exploring().clones::<G>()),
            Tester::OursOnStrategy => ours(suite(game, job).inputs_from_strategy(any_move)),
            Tester::Proptest => {
                _ = runner(job).run(&vec(any_move(), length), |moves| verdict(game, moves));
            }
            Tester::ProptestHolding => {
                // Half of the presses are taps, and there are always enough to fill a run.
                let presses = vec((any_move(), any::<bool>(), 1..=HOLD_MAX), length);
                _ = runner(job).run(&presses, |presses| {
                    let held = presses.into_iter().flat_map(|(step, is_held, count)| {
                        iter::repeat_n(step, if is_held { count } else { 1 })
                    });
                    verdict(game, held.take(job.steps))
                });
            }
            Tester::StateMachine => state_machine(game, job, length.into(), Machine::transitions),
            Tester::StateMachineOneOf => state_machine(game, job, length.into(), |_| {
                let [up, right, down, left] = Move::ALL.map(Just);
                prop_oneof![up, right, down, left].boxed()
            }),
            Tester::Hegel => hegel(game, job, false),
            Tester::HegelTargeting => hegel(game, job, true),
        }
    }
}

pub fn suite<G: Subject>(game: &G, job: Job) -> Suite<Move, G::View> {
    let game = game.clone();
    let suite = Suite::new("bench", move |_| game.clone()).turn_based();
    let suite = suite.runs(job.runs).seed(job.seed);
    // By default a sweep has 200 steps for each run, and chooses the lengths itself.
    if job.steps == 200 { suite } else { suite.steps_max(job.steps) }
}

/// The cheapest strategy for a move: no union and no box.
fn any_move() -> impl Strategy<Value = Move> {
    (0..4u8).prop_map(|index| Move::ALL[index as usize])
}

pub fn runner(job: Job) -> TestRunner {
    TestRunner::new(Config {
        cases: job.runs as u32,
        rng_algorithm: RngAlgorithm::XorShift,
        rng_seed: RngSeed::Fixed(job.seed),
        failure_persistence: None,
        max_shrink_iters: if job.shrinks { 1_000_000 } else { 0 },
        ..Config::default()
    })
}

fn verdict<G: Subject>(
    game: &G,
    moves: impl IntoIterator<Item = Move>,
) -> Result<(), TestCaseError> {
    let mut game = game.clone();
    for step in moves {
        game.input(&step);
        if !G::holds(&game.view()) {
            return Err(TestCaseError::fail(BUG));
        }
    }
    Ok(())
}

/// Its reference state is the fresh game, which no transition changes: no model costs less.
struct Machine<G>(PhantomData<G>);

impl<G: Subject> ReferenceStateMachine for Machine<G> {
    type State = G;
    type Transition = Move;

    fn init_state() -> BoxedStrategy<G> {
        unreachable!("`Sequential::new` is given the fresh game")
    }

    fn transitions(_: &G) -> BoxedStrategy<Move> {
        any_move().boxed()
    }

    fn apply(fresh: G, _: &Move) -> G {
        fresh
    }
}

impl<G: Subject> StateMachineTest for Machine<G> {
    type SystemUnderTest = G;
    type Reference = Self;

    fn init_test(fresh: &G) -> G {
        fresh.clone()
    }

    fn apply(mut game: G, _: &G, step: Move) -> G {
        game.input(&step);
        if !G::holds(&game.view()) {
            panic::panic_any(BUG);
        }
        game
    }
}

fn state_machine<G: Subject>(
    game: &G,
    job: Job,
    length: SizeRange,
    moves: impl Fn(&G) -> BoxedStrategy<Move> + Send + Sync + 'static,
) {
    let fresh = game.clone();
    let strategy = Sequential::new(
        length,
        move || Just(fresh.clone()).boxed(),
        Machine::<G>::preconditions,
        moves,
        <Machine<G> as ReferenceStateMachine>::apply,
    );
    _ = runner(job).run(&strategy, |(fresh, moves, seen)| {
        // Only its shrinker resets this counter, and it panics on one that is left set.
        Machine::<G>::test_sequential(
            Config::default(),
            fresh,
            moves,
            seen.filter(|_| job.shrinks),
        );
        Ok(())
    });
}

fn hegel<G: Subject>(game: &G, job: Job, is_targeting: bool) {
    let phases =
        [(Phase::Generate, true), (Phase::Target, is_targeting), (Phase::Shrink, job.shrinks)];
    let settings = Settings::new()
        .test_cases(job.runs as u64)
        .seed(Some(job.seed))
        .database(Database::Disabled)
        .verbosity(Verbosity::Quiet)
        .print_blob(false)
        .unbounded_choices(true)
        .suppress_health_check(HealthCheck::all())
        .phases(phases.into_iter().filter_map(|(phase, is_on)| is_on.then_some(phase)));
    let test = |case: hegel::TestCase| {
        let (mut game, mut seen) = (game.clone(), HashSet::new());
        let moves = gs::vecs(gs::integers::<usize>().max_value(3)).max_size(job.steps);
        // Left to itself it draws short lists, and it cannot shrink a list below its least size.
        let length = match job.shrinks {
            true => case.draw_silent(gs::integers::<usize>().max_value(job.steps)),
            false => job.steps,
        };
        for index in case.draw_silent(moves.min_size(length)) {
            game.input(&Move::ALL[index]);
            let view = game.view();
            if !G::holds(&view) {
                panic::panic_any(BUG);
            }
            if is_targeting {
                seen.insert(BuildHasherDefault::<DefaultHasher>::new().hash_one(view));
            }
        }
        if is_targeting {
            case.target(seen.len() as f64);
        }
    };
    if let Err(panic) =
        panic::catch_unwind(AssertUnwindSafe(|| Hegel::new(test).settings(settings).run()))
    {
        let message = panic.downcast_ref::<String>().map_or(BUG, String::as_str);
        assert!(message.contains(BUG), "hegeltest did not finish: {message}");
    }
}
