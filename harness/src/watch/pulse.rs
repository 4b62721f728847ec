//! How a game tells the watching thread that it is inside a step.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use playproof_reports::script::Step;

use super::Hang;
use crate::game::{Erased, Game, step_and_view};

/// The mark of a thread that is in no game.
const RESTING: usize = 0;

/// Set in a mark by the watcher, and wiped by the thread's next mark.
const SEEN: usize = 1 << (usize::BITS - 1);

/// One thread's signs of life, on a cache line of their own.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Pulse {
    /// One more than the step being played.
    mark: AtomicUsize,
    run: AtomicUsize,
    /// One more than the number of the check that the thread plays for.
    check: AtomicUsize,
}

thread_local! {
    static PULSE: Cell<Option<&'static Pulse>> = const { Cell::new(None) };
}

impl Pulse {
    /// Makes this the current thread's pulse.
    pub fn adopt(&'static self) {
        PULSE.set(Some(self));
    }

    /// Says which check the thread plays for from now on.
    pub fn serve(&self, check: Option<usize>) {
        self.check.store(check.map_or(0, |check| check + 1), Relaxed);
    }

    /// Where the thread is, if it has been in one call to a game since the last look.
    pub fn look(&self) -> Option<Hang> {
        let mark = self.mark.fetch_or(SEEN, Relaxed);
        let step = (mark & !SEEN).checked_sub(1).filter(|_| mark & SEEN != 0)?;
        Some(Hang { run: self.run.load(Relaxed), step })
    }
}

/// The check that the current thread plays for, if it belongs to a crew.
pub(crate) fn check_served() -> Option<usize> {
    PULSE.get()?.check.load(Relaxed).checked_sub(1)
}

/// Says which run the current thread plays from now on.
pub(crate) fn begin_run(run: usize) {
    if let Some(pulse) = PULSE.get() {
        pulse.run.store(run, Relaxed);
    }
}

/// Says that the current thread has left its game, which a panic cannot say itself.
pub(crate) fn rest() {
    if let Some(pulse) = PULSE.get() {
        pulse.mark.store(RESTING, Relaxed);
    }
}

/// A game that marks its thread's pulse around every call.
#[derive(Clone)]
pub(crate) struct Watched<G> {
    game: G,
    steps: usize,
    pulse: Option<&'static Pulse>,
}

/// A macro, since a dev build would not inline a closure, and this is on every hot path.
macro_rules! marked {
    ($pulse:expr, $step:expr, $call:expr) => {{
        if let Some(pulse) = $pulse {
            pulse.mark.store($step + 1, Relaxed);
        }
        let result = $call;
        if let Some(pulse) = $pulse {
            pulse.mark.store(RESTING, Relaxed);
        }
        result
    }};
}

impl<G> Watched<G> {
    pub fn build(build: impl FnOnce() -> G) -> Self {
        let pulse = PULSE.get();
        Watched { game: marked!(pulse, 0, build()), steps: 0, pulse }
    }

    /// Says that the game is played on the current thread from now on.
    pub fn move_here(&mut self) {
        self.pulse = PULSE.get();
    }
}

impl<G: Game> Game for Watched<G> {
    type Input = G::Input;
    type View = G::View;

    fn input(&mut self, input: &G::Input) {
        self.steps += 1;
        marked!(self.pulse, self.steps, self.game.input(input))
    }

    fn tick(&mut self, seconds: f64) {
        self.steps += 1;
        marked!(self.pulse, self.steps, self.game.tick(seconds))
    }

    fn view(&mut self) -> G::View {
        marked!(self.pulse, self.steps, self.game.view())
    }

    fn save_and_load(&mut self) {
        marked!(self.pulse, self.steps, self.game.save_and_load())
    }
}

impl<G: Game + 'static> Erased for Watched<G> {
    #[inline(always)]
    fn play(&mut self, step: &Step<G::Input>) -> G::View {
        self.steps += 1;
        marked!(self.pulse, self.steps, step_and_view(&mut self.game, step))
    }

    /// Never rests between the steps, which halves the marks.
    fn play_all(&mut self, steps: &[Step<G::Input>], views: &mut Vec<G::View>) {
        let (game, unwatched) = (&mut self.game, AtomicUsize::new(RESTING));
        let (mark, mut step_number) =
            (self.pulse.map_or(&unwatched, |pulse| &pulse.mark), self.steps);
        views.extend(steps.iter().map(move |step| {
            step_number += 1;
            mark.store(step_number + 1, Relaxed);
            step_and_view(game, step)
        }));
        mark.store(RESTING, Relaxed);
        self.steps += steps.len();
    }
}
