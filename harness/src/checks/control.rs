//! Negative controls: wrong games that a check must notice.

use std::sync::Arc;

use super::{Check, Finding, Kind, Status, Subject};
use crate::game::{Input, View};
use crate::options::Options;
use crate::play::Factory;

pub(crate) struct Control<I, V> {
    pub name: String,
    /// The check that must fail on this game.
    pub trips: String,
    pub factory: Factory<I, V>,
}

impl<I: Input, V: View> Check<I, V> for Control<I, V> {
    fn kind(&self) -> Kind {
        Kind::Control
    }

    fn trips(&self) -> Option<&str> {
        Some(&self.trips)
    }

    fn run(&self, _: &str, Subject { suite, .. }: &Subject<I, V>) -> Finding {
        let (name, trips, wrong) = (&self.name, &self.trips, self.factory.clone());
        // Controls come last in `suite.checks`, so an index into `known` is valid there too.
        let known = suite.names(|kind| kind != Kind::Control);
        let Some(check) = known.iter().position(|check| check == trips) else {
            let known = known.join(", ");
            return Finding::undecided(format!(
                "the control {name} must trip {trips}, but the suite's checks are: {known}"
            ));
        };
        let factory = suite.factory.replaced(move |start| wrong.build(start));
        // Default options: a control reads and saves no replays, and a nightly seed cannot flake it.
        let mut subject = Subject::new(suite, factory, Options::default(), |check| check == trips);
        subject.control = Some(name.clone());
        let found = Arc::new(subject).run(check);
        let said = &found.message;
        let (status, message) = match found.status {
            Status::Broke => (Status::Held, said.lines().next().unwrap_or_default().to_owned()),
            Status::Held => (
                Status::Broke,
                format!(
                    "{trips} stayed green on the control {name} ({said}), so it cannot see this bug"
                ),
            ),
            Status::Undecided | Status::Interrupted => (
                Status::Undecided,
                format!("{trips} could not be carried out on the control {name}:\n{said}"),
            ),
        };
        Finding { status, message, ..found }
    }
}
