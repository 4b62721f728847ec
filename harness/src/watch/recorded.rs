//! Watches a check that knows nothing of hangs, and finds the script that leads to one.

use std::sync::{Arc, Mutex};

use playproof_reports::script::{Script, Step};

use super::{Crew, Hang, lock, run};
use crate::check::{Finding, Shared, Status};
use crate::game::{AnyGame, Erased, Factory, Game, Input, View};
use crate::{mutation, story};

/// Runs the suite's `index`th check, which fails if the game hangs in it.
pub(crate) fn check<I: Input, V: View>(shared: &Arc<Shared<I, V>>, index: usize) -> Finding {
    let (name, check) = &shared.suite.checks[index];
    if check.watches_itself() || mutation::is_on() {
        return shared.run_check(index, &shared.factory);
    }
    let seconds_max = shared.suite.step_seconds_max;
    // Recording would slow a matrix or a search, so those are recorded only once they have hung.
    let mut first_hang = None;
    if check.kind() != "scenario" {
        let shared = Arc::clone(shared);
        match run(seconds_max, move || shared.run_check(index, &shared.factory)) {
            Ok(found) => return found,
            Err(hang) => first_hang = Some(hang),
        }
    }
    let latest = Latest::default();
    let (factory, again) = (recording(&shared.factory, &latest), Arc::clone(shared));
    // One thread plays one game at a time, and comes to the same hang on every machine.
    let recorded = Crew::hire(1).watch(seconds_max, move || again.run_check(index, &factory));
    let headline = |hang: Hang| format!("{} in {name}", Hang::describe(hang.step, seconds_max));
    match (recorded, first_hang) {
        (Ok(found), None) => found,
        (Ok(_), Some(hang)) => {
            Finding::new(Status::Undecided, headline(hang) + ", but it did not hang again")
        }
        (Err(hang), _) => {
            let mut found = Finding::new(Status::Undecided, headline(hang));
            if let Some(script) = lock(&latest).as_ref().map(|tape| lock(tape).clone()) {
                found.evidence.script = script.to_json().ok();
                let (factory, unplayed) = (Arc::clone(&shared.factory), story::tell_steps(&script));
                let told = run(seconds_max, move || story::tell_hang(&factory, &script));
                found.message += &told.unwrap_or(unplayed);
            }
            found
        }
    }
}

/// One game's script so far.
type Tape<I> = Arc<Mutex<Script<I>>>;

/// The tape of the game that was last built or stepped.
type Latest<I> = Arc<Mutex<Option<Tape<I>>>>;

fn recording<I: Input, V: View>(factory: &Arc<Factory<I, V>>, latest: &Latest<I>) -> Factory<I, V> {
    let (factory, latest) = (Arc::clone(factory), Arc::clone(latest));
    Box::new(move |start| {
        let tape = Arc::new(Mutex::new(Script::new(start.clone())));
        *lock(&latest) = Some(Arc::clone(&tape));
        Box::new(Recorded { game: factory(start), tape, latest: Arc::clone(&latest) })
    })
}

struct Recorded<I, V> {
    game: AnyGame<I, V>,
    tape: Tape<I>,
    latest: Latest<I>,
}

impl<I, V> Recorded<I, V> {
    fn record(&self, step: Step<I>) {
        lock(&self.tape).steps.push(step);
        *lock(&self.latest) = Some(Arc::clone(&self.tape));
    }
}

impl<I: Input, V: View> Game for Recorded<I, V> {
    type Input = I;
    type View = V;

    fn input(&mut self, input: &I) {
        self.record(Step::Input(input.clone()));
        self.game.input(input);
    }

    fn tick(&mut self, seconds: f64) {
        self.record(Step::Frame(seconds));
        self.game.tick(seconds);
    }

    fn view(&mut self) -> V {
        self.game.view()
    }

    fn save_and_load(&mut self) {
        self.game.save_and_load();
    }
}

impl<I: Input, V: View> Erased for Recorded<I, V> {}
