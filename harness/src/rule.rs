//! Rules over a game's view, which sweeps and matrices test after every step.

type Condition<V> = Box<dyn Fn(&V) -> bool + Send + Sync>;
type Transition<V> = Box<dyn Fn(&V, &V) -> bool + Send + Sync>;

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
            (Claim::Always(holds), _) => !holds(now),
            (Claim::EachStep(holds), Some(was)) => !holds(was, now),
            (Claim::EachStep(_), None) => false,
            (Claim::Sometimes(holds), _) => holds(now),
        }
    }

    /// Whether the rule must hold throughout.
    pub fn is_invariant(&self) -> bool {
        !matches!(self.claim, Claim::Sometimes(_))
    }
}
