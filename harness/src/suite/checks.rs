//! The builder's methods that add a check.

use super::Suite;
use crate::checks::control::Control;
use crate::checks::level::Level;
use crate::checks::matrix::Plan;
use crate::checks::pair::PairCheck;
use crate::checks::scenario::{Play, Scenario};
use crate::checks::sweeping::RuleCheck;
use crate::checks::{Check, Kind};
use crate::game::{Game, Input, Start, View};
use crate::play::{Claim, Factory, Rule};
use crate::solver::State;

/// What must be true of the game.
impl<I: Input, V: View> Suite<I, V> {
    /// A rule that must hold in every view of every run.
    pub fn always(self, name: &str, holds: impl Fn(&V) -> bool + Send + Sync + 'static) -> Self {
        self.with_rule(name, "always", Claim::Always(Box::new(holds)))
    }

    /// A rule that must hold between the views before and after every step.
    pub fn each_step(
        self,
        name: &str,
        holds: impl Fn(&V, &V) -> bool + Send + Sync + 'static,
    ) -> Self {
        self.with_rule(name, "each step", Claim::EachStep(Box::new(holds)))
    }

    /// A situation that the sweep must get to at least once. It shows that the other rules were
    /// tested where it matters.
    pub fn sometimes(self, name: &str, holds: impl Fn(&V) -> bool + Send + Sync + 'static) -> Self {
        self.with_rule(name, "sometimes", Claim::Sometimes(Box::new(holds)))
    }

    /// Two fresh games that play the same script must show the same views, bit for bit.
    /// A failure names the first step, frame and field that differ.
    pub fn deterministic(self, name: &str) -> Self {
        self.with_check(name, PairCheck::determinism())
    }

    /// A game that goes through [`Game::save_and_load`] at the start and after every step must
    /// show the same views as one that never does, as rollback netcode needs.
    pub fn survives_saving(self, name: &str) -> Self {
        self.with_check(name, PairCheck::saving())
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
        self.with_check(name, PairCheck::model(Factory::new(build), part))
    }

    /// Adds a hand-written scenario, which fails by panicking, as any test does.
    /// A failure shows the steps played and what each changed.
    pub fn scenario(
        self,
        name: &str,
        scenario: impl Fn(&mut Play<'_, I, V>) + Send + Sync + 'static,
    ) -> Self {
        self.with_check(name, Scenario(scenario))
    }

    /// Adds a frame-rate matrix: the script in the [`Plan`] is played under every frame schedule,
    /// with the suite's `always` and `each_step` rules tested after every frame and input.
    pub fn frame_rates(self, name: &str, plan: impl FnOnce(Plan<I, V>) -> Plan<I, V>) -> Self {
        self.with_check(name, plan(Plan::new()))
    }

    /// Adds a test that searches every state of a level. It fails if the level cannot be won, if
    /// one of its claims is false, or if the search gives up.
    pub fn level<S: State + 'static>(self, name: &str, level: Level<I, V, S>) -> Self {
        self.with_check(name, level)
    }

    /// Adds a negative control: a game that is wrong on purpose, on which the check named `trips`
    /// must fail. This proves that the check can fail at all.
    ///
    /// The test is named `suite::control::name`. It fails if the check stays green, and also if
    /// the wrong game panics, which shows nothing about the check.
    pub fn control<G>(
        self,
        name: &str,
        trips: &str,
        build: impl Fn(&Start) -> G + Send + Sync + 'static,
    ) -> Self
    where
        G: Game<Input = I, View = V> + 'static,
    {
        let (trips, factory) = (trips.to_owned(), Factory::new(build));
        self.with_check(&format!("control::{name}"), Control { name: name.into(), trips, factory })
    }

    fn with_rule(mut self, name: &str, label: &'static str, claim: Claim<V>) -> Self {
        let rule = Rule::add(&mut self.definition.rules, name, claim);
        self.with_check(name, RuleCheck(label, rule))
    }

    fn with_check(mut self, name: &str, check: impl Check<I, V> + 'static) -> Self {
        let (checks, is_control) = (&mut self.definition.checks, check.kind() == Kind::Control);
        // Controls come after the checks that they test.
        let place =
            checks.partition_point(|(_, other)| is_control || other.kind() != Kind::Control);
        checks.insert(place, (name.to_owned(), Box::new(check)));
        self
    }
}
