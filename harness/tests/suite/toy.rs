//! A game made of two functions, and ways to read a suite's results.

use std::fmt::Debug;

use playproof::{CheckResult, Game, Outcome, Start, Step, Suite};
use serde::Serialize;
use serde::de::DeserializeOwned;

pub trait Data: Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static {}
impl<T: Clone + Debug + Serialize + DeserializeOwned + Send + Sync + 'static> Data for T {}

/// A game whose view is its whole state.
#[derive(Clone)]
pub struct Toy<I, S> {
    state: S,
    input: fn(&mut S, &I),
    tick: fn(&mut S, f64),
}

impl<I: Data, S: Data> Game for Toy<I, S> {
    type Input = I;
    type View = S;

    fn input(&mut self, input: &I) {
        (self.input)(&mut self.state, input);
    }

    fn tick(&mut self, seconds: f64) {
        (self.tick)(&mut self.state, seconds);
    }

    fn view(&mut self) -> S {
        self.state.clone()
    }
}

pub fn timed<I: Data, S: Data>(
    state: S,
    input: fn(&mut S, &I),
    tick: fn(&mut S, f64),
) -> impl Fn(&Start) -> Toy<I, S> + Clone {
    move |_| Toy { state: state.clone(), input, tick }
}

pub fn toy<I: Data, S: Data>(
    state: S,
    input: fn(&mut S, &I),
) -> impl Fn(&Start) -> Toy<I, S> + Clone {
    timed(state, input, |_, _| {})
}

/// A suite on a number that adds up its inputs.
pub fn adder() -> Suite<i32, i32> {
    Suite::new("toy", toy(0, |sum, more| *sum += more)).turn_based()
}

/// The result of a suite's only test.
pub fn only<I: Data, V: Serialize + 'static>(suite: Suite<I, V>) -> CheckResult {
    let [result] = suite.results().try_into().expect("the suite should have one test");
    result
}

#[track_caller]
pub fn failure(result: &CheckResult) -> &str {
    assert_eq!(result.outcome, Outcome::Failed, "{}", result.message);
    &result.message
}

#[track_caller]
pub fn pass(result: &CheckResult) -> &str {
    assert_eq!(result.outcome, Outcome::Passed, "{}", result.message);
    &result.message
}

/// The steps of a failure's script.
#[track_caller]
pub fn steps<I: Data>(result: &CheckResult) -> Vec<Step<I>> {
    let message = failure(result);
    let script = result.evidence.script.as_ref().expect(message);
    serde_json::from_value(serde_json::to_value(&script.steps).unwrap()).unwrap()
}

/// The inputs of a failure whose script has no frames.
#[track_caller]
pub fn inputs<I: Data>(result: &CheckResult) -> Vec<I> {
    let input = |step| match step {
        Step::Input(input) => input,
        Step::Frame(_) => panic!("a frame is left in {}", result.message),
    };
    steps(result).into_iter().map(input).collect()
}

/// A failure's message with the line of this folder's panic left out, as `(at checks.rs)`.
#[track_caller]
pub fn unplaced(result: &CheckResult) -> String {
    let message = failure(result).replace('\\', "/");
    let (before, rest) = message.split_once("(at harness/tests/suite/").expect(&message);
    let (place, after) = rest.split_once(')').unwrap();
    let (file, line) = place.split_once(':').unwrap();
    assert!(line.parse::<u32>().is_ok());
    format!("{before}(at {file}){after}")
}

pub fn on_threads<T: Send>(threads: usize, work: impl FnOnce() -> T + Send) -> T {
    rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap().install(work)
}
