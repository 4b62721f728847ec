//! Rules over a game's view, which sweeps and matrices test after every step.

use std::ops::Deref;

/// `views.windows(2).any(..)`, counting the `steps` looked at, for which a dev build makes no call.
macro_rules! any_step {
    ($views:expr, $steps:expr, |$was:ident, $now:ident| $test:expr) => {{
        let mut views = $views;
        while let [$was, rest @ ..] = views
            && let [$now, ..] = rest
        {
            *$steps += 1;
            if $test {
                return true;
            }
            views = rest;
        }
        false
    }};
}

/// A test of one view. Its loop is compiled anew for each rule, with the rule inlined.
trait OnView<V>: Fn(&V) -> bool + Send + Sync {
    fn gives_among(&self, wanted: bool, views: &[V], steps: &mut usize) -> bool {
        any_step!(views, steps, |_was, now| (*self)(now) == wanted)
    }
}

impl<V, F: Fn(&V) -> bool + Send + Sync> OnView<V> for F {}

/// A test of the views before and after a step.
trait OnStep<V>: Fn(&V, &V) -> bool + Send + Sync {
    fn fails_among(&self, views: &[V], steps: &mut usize) -> bool {
        any_step!(views, steps, |was, now| !self(was, now))
    }
}

impl<V, F: Fn(&V, &V) -> bool + Send + Sync> OnStep<V> for F {}

pub(crate) struct Condition<V>(Box<dyn OnView<V>>);

impl<V> Condition<V> {
    pub fn new(holds: impl Fn(&V) -> bool + Send + Sync + 'static) -> Self {
        Condition(Box::new(holds))
    }
}

impl<V> Deref for Condition<V> {
    type Target = dyn Fn(&V) -> bool + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

pub(crate) struct Transition<V>(Box<dyn OnStep<V>>);

impl<V> Transition<V> {
    pub fn new(holds: impl Fn(&V, &V) -> bool + Send + Sync + 'static) -> Self {
        Transition(Box::new(holds))
    }
}

impl<V> Deref for Transition<V> {
    type Target = dyn Fn(&V, &V) -> bool + Send + Sync;

    fn deref(&self) -> &Self::Target {
        &*self.0
    }
}

/// What a rule claims.
pub(crate) enum Claim<V> {
    /// Holds in every view.
    Always(Condition<V>),
    /// Holds between the views before and after every step.
    EachStep(Transition<V>),
    /// Holds in at least one view of a sweep.
    Sometimes(Condition<V>),
}

/// A named claim.
pub(crate) struct Rule<V> {
    pub name: String,
    pub claim: Claim<V>,
}

impl<V> Rule<V> {
    /// Whether this moment settles the rule: it breaks an invariant, or meets a `sometimes`.
    /// `was` is `None` for the view of a fresh game.
    #[inline(always)]
    pub fn is_settled_by(&self, was: Option<&V>, now: &V) -> bool {
        match (&self.claim, was) {
            (Claim::Always(holds), _) => !holds.0(now),
            (Claim::EachStep(holds), Some(was)) => !holds.0(was, now),
            (Claim::EachStep(_), None) => false,
            (Claim::Sometimes(holds), _) => holds.0(now),
        }
    }

    /// Whether one of the steps between `views` settles the rule. `steps` counts those looked at,
    /// so it ends on the one that settled the rule, or made it panic.
    pub fn is_settled_among(&self, views: &[V], steps: &mut usize) -> bool {
        // A box is a function too, and its own loop would call through the pointer at every step.
        match &self.claim {
            Claim::Always(holds) => (*holds.0).gives_among(false, views, steps),
            Claim::EachStep(holds) => (*holds.0).fails_among(views, steps),
            Claim::Sometimes(holds) => (*holds.0).gives_among(true, views, steps),
        }
    }

    /// Whether the rule must hold throughout.
    pub fn is_invariant(&self) -> bool {
        !matches!(self.claim, Claim::Sometimes(_))
    }
}
