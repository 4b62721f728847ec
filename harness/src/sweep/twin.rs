//! Checks that play a second game beside the first, and compare the two after every step.

use std::mem::discriminant;
use std::sync::Arc;

use playproof_reports::script::Start;
use serde::Serialize;

use super::Sweep;
use crate::check::{Check, Finding, Subject};
use crate::game::{self, AnyGame, Erased, Factory, Game, Input, View};
use crate::guard::{Panic, raise};
use crate::shape::{fingerprint, json};
use crate::story::{Difference, differences};
use crate::suite::Suite;

/// The place of the panic by which a pair reports a difference. Unwinding lets sweeps, shrinking
/// and replays treat a pair as any other game.
pub(super) const DIFFERS: &str = "a difference between twins";

/// Two fresh games may agree by luck: half the time, if a hash orders two items.
const DETERMINISM_ATTEMPTS: usize = 16;

/// The view's `==`, if the suite compares with it.
pub(super) type Equality<V> = Option<fn(&V, &V) -> bool>;

type Pairing<I, V> =
    Arc<dyn Fn(&Factory<I, V>, &Start, Equality<V>) -> AnyGame<I, V> + Send + Sync>;

/// A second game that must stay level with the first.
pub(crate) struct Twin<I, V> {
    pub name: String,
    /// How often a script is played before it counts as passing.
    pub attempts: usize,
    pairing: Pairing<I, V>,
}

impl<I: Input, V: View> Twin<I, V> {
    /// Builds the games of `factory` each with this twin beside it.
    pub fn paired_with(&self, suite: &Suite<I, V>, factory: &Arc<Factory<I, V>>) -> Factory<I, V> {
        let (pairing, factory) = (Arc::clone(&self.pairing), Arc::clone(factory));
        let eq = suite.sweep.eq;
        Box::new(move |start| pairing(&factory, start, eq))
    }
}

impl<I: Input, V: View> Suite<I, V> {
    /// Two fresh games that play the same script must show the same views, bit for bit.
    /// A failure names the first step, frame and field that differ.
    pub fn deterministic(self, name: &str) -> Self {
        self.with_twin(name, "determinism", DETERMINISM_ATTEMPTS, |factory, start, eq| {
            Pair::boxed(factory(start), factory(start), move |now, twin| {
                difference_by(eq, now, &twin.view(), ["in one game", "in another"])
            })
        })
    }

    /// A game that goes through [`Game::save_and_load`] at the start and after every step must
    /// show the same views as one that never does, as rollback netcode needs.
    pub fn survives_saving(self, name: &str) -> Self {
        self.with_twin(name, "saving", 1, |factory, start, eq| {
            Pair::boxed(factory(start), factory(start), move |now, twin| {
                twin.save_and_load();
                difference_by(eq, now, &twin.view(), ["without saving", "with it"])
            })
        })
    }

    /// The game must agree, after every step, with a simpler model that is given the same steps.
    /// `part` turns the game's view into the model's; round there what need not agree exactly.
    pub fn matches_model<M>(
        self,
        name: &str,
        build: impl Fn(&Start) -> M + Send + Sync + 'static,
        part: impl Fn(&V) -> M::View + Send + Sync + 'static,
    ) -> Self
    where
        M: Game<Input = I> + 'static,
    {
        let (model, part) = (game::factory(build), Arc::new(part));
        self.with_twin(name, "model", 1, move |factory, start, _| {
            let part = Arc::clone(&part);
            Pair::boxed(factory(start), model(start), move |now, model| {
                difference(&part(now), &model.view(), ["in the game", "in the model"])
            })
        })
    }

    /// Lets [`deterministic`](Self::deterministic) and [`survives_saving`](Self::survives_saving)
    /// compare views with `==`, which is far quicker for a large view, and sees what serde hides.
    /// A field that `==` ignores is then not compared. Two views that each hold a NaN are never
    /// `==`, so serde compares those. Default: every view is compared through serde.
    pub fn compares_with_eq(mut self) -> Self
    where
        V: PartialEq,
    {
        self.sweep.eq = Some(V::eq);
        self
    }

    fn with_twin(
        mut self,
        name: &str,
        kind: &'static str,
        attempts: usize,
        pairing: impl Fn(&Factory<I, V>, &Start, Equality<V>) -> AnyGame<I, V> + Send + Sync + 'static,
    ) -> Self {
        let check = TwinCheck { kind, index: self.sweep.twins.len() };
        self.sweep.twins.push(Twin { name: name.to_owned(), attempts, pairing: Arc::new(pairing) });
        self.with_check(name, check)
    }
}

/// Sweeps on its own, so that a twin that panics or hangs fails no other check.
struct TwinCheck {
    kind: &'static str,
    index: usize,
}

impl<I: Input, V: View> Check<I, V> for TwinCheck {
    fn kind(&self) -> &'static str {
        self.kind
    }

    fn run(&self, subject: &Subject<'_, I, V>) -> Finding {
        let twin = &subject.suite.sweep.twins[self.index];
        let sweep = Sweep {
            factory: Arc::new(twin.paired_with(subject.suite, &subject.shared.factory)),
            rules: Vec::new(),
            attempts: twin.attempts,
            ..Sweep::of_rules(subject.shared)
        };
        Arc::new(sweep).verdict(subject.check, None)
    }

    fn watches_itself(&self) -> bool {
        true
    }
}

struct Pair<I, V, W, C> {
    game: AnyGame<I, V>,
    twin: AnyGame<I, W>,
    /// Given the game's view, says how the twin differs.
    compare: C,
    steps: usize,
    frames: usize,
}

impl<I: Input, V: View, W: View, C> Pair<I, V, W, C>
where
    C: Fn(&V, &mut AnyGame<I, W>) -> Option<String> + 'static,
{
    fn boxed(game: AnyGame<I, V>, twin: AnyGame<I, W>, compare: C) -> AnyGame<I, V> {
        Box::new(Pair { game, twin, compare, steps: 0, frames: 0 })
    }
}

impl<I: Input, V: View, W: View, C> Game for Pair<I, V, W, C>
where
    C: Fn(&V, &mut AnyGame<I, W>) -> Option<String>,
{
    type Input = I;
    type View = V;

    fn input(&mut self, input: &I) {
        self.steps += 1;
        self.game.input(input);
        self.twin.input(input);
    }

    fn tick(&mut self, seconds: f64) {
        (self.steps, self.frames) = (self.steps + 1, self.frames + 1);
        self.game.tick(seconds);
        self.twin.tick(seconds);
    }

    fn view(&mut self) -> V {
        let now = self.game.view();
        let Some(difference) = (self.compare)(&now, &mut self.twin) else { return now };
        let moment = match (self.steps, self.frames) {
            (0, _) => "at the start".to_owned(),
            (steps, 0) => format!("after step {steps}"),
            (steps, frames) => format!("after step {steps} (frame {frames})"),
        };
        raise(Panic { message: format!("{moment}, {difference}"), place: DIFFERS.to_owned() })
    }
}

impl<I: Input, V: View, W: View, C> Erased for Pair<I, V, W, C> where
    C: Fn(&V, &mut AnyGame<I, W>) -> Option<String> + 'static
{
}

/// How two views of one game differ, by `eq` if there is one.
fn difference_by<V: View>(eq: Equality<V>, one: &V, other: &V, sides: [&str; 2]) -> Option<String> {
    let Some(eq) = eq else { return difference(one, other, sides) };
    if eq(one, other) {
        return None;
    }
    difference(one, other, sides).or_else(|| {
        // A view with a NaN in it is not even equal to itself, so `==` says nothing of two such.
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
    let fields = differences(&one, &other);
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
