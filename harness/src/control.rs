//! Negative controls: wrong rules that a check must notice.

use std::sync::Arc;

use playproof_reports::script::Start;

use crate::check::{Finding, Shared, Status};
use crate::draw;
use crate::game::{self, Factory, Game, Input, View};
use crate::options::Options;
use crate::suite::Suite;

pub(crate) struct Control<I, V> {
    pub name: String,
    /// The check that must fail on this game.
    pub trips: String,
    factory: Arc<Factory<I, V>>,
}

impl<I: Input, V: View> Suite<I, V> {
    /// Adds a negative control: a game that is wrong on purpose, on which the check named `trips`
    /// must fail. This proves that the check can fail at all.
    ///
    /// The test is named `suite::control::name`. It fails if the check stays green, and also if
    /// the wrong game panics, which shows nothing about the check.
    pub fn control<G>(
        mut self,
        name: &str,
        trips: &str,
        build: impl Fn(&Start) -> G + Send + Sync + 'static,
    ) -> Self
    where
        G: Game<Input = I, View = V> + 'static,
    {
        let (name, trips) = (name.to_owned(), trips.to_owned());
        self.controls.push(Control { name, trips, factory: Arc::new(game::factory(build)) });
        self
    }
}

impl<I: Input, V: View> Control<I, V> {
    pub fn run(&self, suite: &Arc<Suite<I, V>>) -> Finding {
        let Control { name, trips, factory } = self;
        let Some(check) = suite.checks.iter().position(|(check, _)| check == trips) else {
            let known: Vec<_> = suite.checks.iter().map(|(check, _)| check.as_str()).collect();
            let known = known.join(", ");
            return Finding::new(
                Status::Undecided,
                format!(
                    "the control {name} must trip {trips}, but the suite's checks are: {known}"
                ),
            );
        };
        // Default options: a control reads and saves no replays, and a nightly seed cannot flake it.
        let real = Shared::new(suite, Options::default(), vec![trips.clone()]);
        let wrong = Shared { factory: Arc::clone(factory), control: Some(name.clone()), ..real };
        let found = draw::check(&Arc::new(wrong), check);
        let said = &found.message;
        let (status, message) = match found.status {
            Status::Broke => (Status::Held, said.lines().next().unwrap_or_default().to_owned()),
            Status::Held => (
                Status::Broke,
                format!(
                    "{trips} stayed green on the control {name} ({said}), so it cannot see this bug"
                ),
            ),
            Status::Undecided => (
                Status::Undecided,
                format!("{trips} could not be carried out on the control {name}:\n{said}"),
            ),
        };
        Finding { status, message, ..found }
    }
}
