//! Named conditions on a game's views, or on a level's states.

use std::sync::Arc;

/// `views.windows(2).any(..)`, counting the `steps` looked at. Iterators are slow in a dev build.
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
pub(crate) trait OnView<V>: Fn(&V) -> bool + Send + Sync {
    fn gives_among(&self, wanted: bool, views: &[V], steps: &mut usize) -> bool {
        any_step!(views, steps, |_was, now| (*self)(now) == wanted)
    }
}

impl<V, F: Fn(&V) -> bool + Send + Sync> OnView<V> for F {}

/// A test of the views before and after a step.
pub(crate) trait OnStep<V>: Fn(&V, &V) -> bool + Send + Sync {
    fn fails_among(&self, views: &[V], steps: &mut usize) -> bool {
        any_step!(views, steps, |was, now| !self(was, now))
    }
}

impl<V, F: Fn(&V, &V) -> bool + Send + Sync> OnStep<V> for F {}

pub(crate) enum Claim<V> {
    /// Holds in every view.
    Always(Box<dyn OnView<V>>),
    /// Holds between the views before and after every step.
    EachStep(Box<dyn OnStep<V>>),
    /// Holds in at least one view of a sweep.
    Sometimes(Box<dyn OnView<V>>),
}

/// A rule's place in the list to which it was added.
pub(crate) type RuleId = usize;

pub(crate) type RuleList<V> = Vec<Arc<Rule<V>>>;

pub(crate) struct Rule<V> {
    pub id: RuleId,
    pub name: String,
    claim: Claim<V>,
}

impl<V> Rule<V> {
    pub fn add(list: &mut RuleList<V>, name: &str, claim: Claim<V>) -> RuleId {
        list.push_mut(Arc::new(Rule { id: list.len(), name: name.to_owned(), claim })).id
    }

    /// Whether this view decides the rule: it breaks an invariant, or meets a `sometimes`.
    /// `was` is `None` for the view of a fresh game.
    #[inline(always)]
    pub fn is_decided_by(&self, was: Option<&V>, now: &V) -> bool {
        match (&self.claim, was) {
            (Claim::Always(holds), _) => !(**holds)(now),
            (Claim::EachStep(holds), Some(was)) => !(**holds)(was, now),
            (Claim::EachStep(_), None) => false,
            (Claim::Sometimes(holds), _) => (**holds)(now),
        }
    }

    /// Whether one of the steps between `views` decides the rule. `steps` counts those looked at,
    /// so it ends on the one that decided the rule, or made it panic.
    pub fn is_decided_among(&self, views: &[V], steps: &mut usize) -> bool {
        // `Box` implements these traits too, but its loop would make a dynamic call at every step.
        match &self.claim {
            Claim::Always(holds) => (**holds).gives_among(false, views, steps),
            Claim::EachStep(holds) => (**holds).fails_among(views, steps),
            Claim::Sometimes(holds) => (**holds).gives_among(true, views, steps),
        }
    }

    /// Whether the rule must hold throughout.
    pub fn is_invariant(&self) -> bool {
        !matches!(self.claim, Claim::Sometimes(_))
    }

    /// Whether it compares two views.
    pub fn is_on_steps(&self) -> bool {
        matches!(self.claim, Claim::EachStep(_))
    }
}
