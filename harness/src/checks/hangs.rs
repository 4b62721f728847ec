//! Watches a check for hangs, and finds the script that leads to one.

use std::sync::{Arc, Mutex};

use super::{Finding, Kind, Subject};
use crate::game::{Game, Input, Script, Step, View};
use crate::play::{AnyGame, Erased, Hang, lock};
use crate::tell::story;

/// Runs the suite's `index`th check, which fails if the game hangs in it.
pub(super) fn run_watched<I: Input, V: View>(
    subject: &Arc<Subject<I, V>>,
    index: usize,
    kind: Kind,
) -> Finding {
    let (name, watch) = (&subject.suite.checks[index].0, subject.player.watch);
    // Recording would slow a matrix or a search, so those are recorded only once they have hung.
    let mut first_hang = None;
    if kind != Kind::Scenario {
        let subject = Arc::clone(subject);
        match watch.run(move || subject.run_bare(index)) {
            Ok(found) => return found,
            Err(hang) => first_hang = Some(hang),
        }
    }
    let latest = Latest::default();
    let recording = recording(subject, Arc::clone(&latest));
    let headline = |hang: Hang| format!("{} in {name}", watch.describe(hang.step));
    // One thread plays one game at a time, and reaches the same hang on every machine.
    match (watch.run_on(1, move || recording.run_bare(index)), first_hang) {
        (Ok(found), None) => found,
        (Ok(_), Some(hang)) => Finding::undecided(headline(hang) + ", but it did not hang again"),
        (Err(hang), _) => {
            let mut found = Finding::undecided(headline(hang));
            if let Some(script) = lock(&latest).as_ref().map(|script| lock(script).clone()) {
                found.message += &story::tell_hang(&subject.player, &script);
                found.evidence.script = script.to_json().ok();
            }
            found
        }
    }
}

/// The script so far of the game that was last built or stepped.
type Latest<I> = Arc<Mutex<Option<Arc<Mutex<Script<I>>>>>>;

fn recording<I: Input, V: View>(subject: &Subject<I, V>, latest: Latest<I>) -> Subject<I, V> {
    let plain = subject.player.factory.clone();
    let factory = subject.player.factory.replaced(move |start| {
        let script = Arc::new(Mutex::new(Script::new(start.clone())));
        *lock(&latest) = Some(Arc::clone(&script));
        Box::new(Recorded { game: plain.build(start), script, latest: Arc::clone(&latest) })
    });
    let recording = Subject::new(&subject.suite, factory, subject.options.clone(), |_| false);
    Subject { control: subject.control.clone(), ..recording }
}

struct Recorded<I, V> {
    game: AnyGame<I, V>,
    script: Arc<Mutex<Script<I>>>,
    latest: Latest<I>,
}

impl<I, V> Recorded<I, V> {
    fn record(&self, step: Step<I>) {
        lock(&self.script).steps.push(step);
        *lock(&self.latest) = Some(Arc::clone(&self.script));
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
}

impl<I: Input, V: View> Erased for Recorded<I, V> {}
