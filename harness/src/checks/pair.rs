//! Checks that play a second game beside the first, and compare the two after every step.

use std::mem::discriminant;
use std::sync::Arc;

use serde::Serialize;

use super::sweeping::Sweeping;
use super::{Check, Finding, Kind, Subject};
use crate::game::{Game, Input, Start, Step, View};
use crate::play::{AnyGame, Cause, Erased, Factory, Judge, Player};
use crate::shape::{fingerprint, json};
use crate::tell::story::{Difference, differences};

/// Two fresh games may agree by luck: half the time, if a hash orders two items.
const DETERMINISM_ATTEMPTS: usize = 16;

/// The view's `==`, if the suite compares with it.
type Equality<V> = Option<fn(&V, &V) -> bool>;

/// Says how the second game's view differs from the first's.
type Compare<V, W> = dyn Fn(Equality<V>, &V, &W) -> Option<String> + Send + Sync;

/// Builds the second game, given the first one's factory.
type Second<I, V, W> = dyn Fn(&Factory<I, V>, &Start) -> AnyGame<I, W> + Send + Sync;

/// It has a sweep of its own, so that a second game that panics or hangs fails no other check.
pub(crate) struct PairCheck<I, V, W> {
    label: &'static str,
    attempts: usize,
    /// Whether the second game is saved and loaded before each view.
    saves: bool,
    second: Arc<Second<I, V, W>>,
    compare: Arc<Compare<V, W>>,
}

impl<I: Input, V: View> PairCheck<I, V, V> {
    pub fn determinism() -> Self {
        let compare: Arc<Compare<V, V>> = Arc::new(|eq, now, second| {
            difference_by(eq, now, second, ["in one game", "in another"])
        });
        let (attempts, second) = (DETERMINISM_ATTEMPTS, Arc::new(Factory::build));
        PairCheck { label: "determinism", attempts, saves: false, second, compare }
    }

    pub fn saving() -> Self {
        let compare: Arc<Compare<V, V>> = Arc::new(|eq, now, second| {
            difference_by(eq, now, second, ["without saving", "with it"])
        });
        PairCheck {
            label: "saving",
            attempts: 1,
            saves: true,
            second: Arc::new(Factory::build),
            compare,
        }
    }
}

impl<I: Input, V: View, W: View> PairCheck<I, V, W> {
    pub fn model(model: Factory<I, W>, part: impl Fn(&V) -> W + Send + Sync + 'static) -> Self {
        PairCheck {
            label: "model",
            attempts: 1,
            saves: false,
            second: Arc::new(move |_, start| model.build(start)),
            compare: Arc::new(move |_, now, model| {
                difference(&part(now), model, ["in the game", "in the model"])
            }),
        }
    }

    fn pair_judge(&self, player: &Player<I, V>) -> Judge<I, V> {
        let (second, compare) = (Arc::clone(&self.second), Arc::clone(&self.compare));
        let (plain, saves) = (player.factory.clone(), self.saves);
        let factory = player.factory.replaced(move |start| {
            let (first, second) = (plain.build(start), second(&plain, start));
            let (compare, eq) = (Arc::clone(&compare), plain.eq);
            Box::new(Pair {
                first,
                second,
                saves,
                compare,
                eq,
                steps: 0,
                frames: 0,
                difference: None,
            })
        });
        let player = Arc::new(Player { factory, watch: player.watch });
        Judge { player, rules: Vec::new(), attempts: self.attempts }
    }
}

impl<I: Input, V: View, W: View> Check<I, V> for PairCheck<I, V, W> {
    fn kind(&self) -> Kind {
        Kind::Pair(self.label)
    }

    fn run(&self, name: &str, subject: &Subject<I, V>) -> Finding {
        let judge = self.pair_judge(&subject.player);
        Sweeping::new(judge).verdict(name, subject, None)
    }

    fn judge(&self, subject: &Subject<I, V>) -> Option<Judge<I, V>> {
        Some(self.pair_judge(&subject.player))
    }
}

/// Two games that take the same steps. Its view is the first one's.
struct Pair<I, V, W> {
    first: AnyGame<I, V>,
    second: AnyGame<I, W>,
    compare: Arc<Compare<V, W>>,
    saves: bool,
    eq: Equality<V>,
    steps: usize,
    frames: usize,
    difference: Option<String>,
}

impl<I: Input, V: View, W: View> Game for Pair<I, V, W> {
    type Input = I;
    type View = V;

    fn input(&mut self, input: &I) {
        self.steps += 1;
        self.first.input(input);
        self.second.input(input);
    }

    fn tick(&mut self, seconds: f64) {
        (self.steps, self.frames) = (self.steps + 1, self.frames + 1);
        self.first.tick(seconds);
        self.second.tick(seconds);
    }

    fn view(&mut self) -> V {
        let (now, second) = self.views();
        if let Some(difference) = (self.compare)(self.eq, &now, &second) {
            self.difference = Some(difference);
        }
        now
    }
}

impl<I: Input, V: View, W: View> Pair<I, V, W> {
    fn views(&mut self) -> (V, W) {
        let now = self.first.view();
        if self.saves {
            self.second.save_and_load();
        }
        (now, self.second.view())
    }
}

impl<I: Input, V: View, W: View> Erased for Pair<I, V, W> {
    /// The views were compared when these steps were first played.
    fn replay(&mut self, steps: &[Step<I>]) {
        for step in steps {
            match step {
                Step::Input(input) => self.input(input),
                Step::Frame(seconds) => self.tick(*seconds),
            }
            self.views();
        }
    }

    #[inline(always)]
    fn verify(&self) -> Result<(), Cause> {
        let Some(difference) = &self.difference else { return Ok(()) };
        std::hint::cold_path();
        Err(Cause::Differs(match (self.steps, self.frames) {
            (0, _) => format!("at the start, {difference}"),
            (steps, 0) => format!("after step {steps}, {difference}"),
            (steps, frames) => format!("after step {steps} (frame {frames}), {difference}"),
        }))
    }
}

/// How two views of one game differ, by `eq` if there is one.
fn difference_by<V: View>(eq: Equality<V>, one: &V, other: &V, sides: [&str; 2]) -> Option<String> {
    let Some(eq) = eq else { return difference(one, other, sides) };
    if eq(one, other) {
        return None;
    }
    difference(one, other, sides).or_else(|| {
        // A view with a NaN in it is not even equal to itself, so `==` cannot compare two of them.
        let may_be_nan_alone =
            !eq(one, one) && !eq(other, other) && discriminant(one) == discriminant(other);
        let ([here, there], shown) = (sides, json(one));
        (!may_be_nan_alone).then(|| {
            format!(
                "the views are not `==`, though serde shows {shown} both {here} and {there}: \
                 look for an untagged enum or a skipped field"
            )
        })
    })
}

/// The first field in which two views differ, in words that end with `sides`.
fn difference<T: Serialize>(one: &T, other: &T, sides: [&str; 2]) -> Option<String> {
    match (fingerprint(one), fingerprint(other)) {
        (Ok(one), Ok(other)) if one == other => return None,
        (Err(error), _) | (_, Err(error)) => panic!("the view cannot be serialised: {error}"),
        _ => {}
    }
    let (one, other) = (json(one), json(other));
    let fields = differences("", &one, &other);
    let whole = Difference { path: String::new(), was: &one, now: &other };
    let Difference { path, was, now } = fields.first().unwrap_or(&whole);
    let field = if path.is_empty() { "the view" } else { path };
    let more = match fields.len() {
        0 | 1 => String::new(),
        2 => ", and 1 more field differs".to_owned(),
        count => format!(", and {} more fields differ", count - 1),
    };
    Some(format!("{field} is {was} {} but {now} {}{more}", sides[0], sides[1]))
}
