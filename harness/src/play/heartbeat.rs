//! How a game tells the watching thread that it is inside a step.

use std::cell::Cell;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use super::Hang;
use super::factory::{Erased, step_and_view};
use crate::game::{Game, Step};

/// The mark of a thread that is in no game.
const RESTING: usize = 0;

/// Set in a mark by the watcher, and wiped by the thread's next mark.
const SEEN: usize = 1 << (usize::BITS - 1);

/// Where one thread is, on a cache line of its own.
#[derive(Default)]
#[repr(align(128))]
pub(super) struct Heartbeat {
    /// One more than the step being played.
    mark: AtomicUsize,
    run: AtomicUsize,
    /// One more than the number of the check that the thread plays for.
    check: AtomicUsize,
}

thread_local! {
    static HEARTBEAT: Cell<Option<&'static Heartbeat>> = const { Cell::new(None) };
}

impl Heartbeat {
    /// Makes this the current thread's heartbeat.
    pub fn adopt(&'static self) {
        HEARTBEAT.set(Some(self));
    }

    /// Says which check the thread plays for from now on.
    pub fn serve(&self, check: Option<usize>) {
        self.check.store(check.map_or(0, |check| check + 1), Relaxed);
    }

    /// Where the thread is, if it has been in one call to a game since the last poll.
    pub fn poll(&self) -> Option<Hang> {
        let mark = self.mark.fetch_or(SEEN, Relaxed);
        let step = (mark & !SEEN).checked_sub(1).filter(|_| mark & SEEN != 0)?;
        Some(Hang { run: self.run.load(Relaxed), step })
    }
}

/// The check that the current thread plays for, if it is being watched.
pub(super) fn check_served() -> Option<usize> {
    HEARTBEAT.get()?.check.load(Relaxed).checked_sub(1)
}

/// Says which run the current thread plays from now on.
pub(crate) fn begin_run(run: usize) {
    if let Some(heartbeat) = HEARTBEAT.get() {
        heartbeat.run.store(run, Relaxed);
    }
}

/// Says that the current thread has left its game, after a panic skipped the usual mark.
pub(super) fn rest() {
    if let Some(heartbeat) = HEARTBEAT.get() {
        heartbeat.mark.store(RESTING, Relaxed);
    }
}

/// A game that marks its thread's heartbeat around every call.
#[derive(Clone)]
pub(super) struct Watched<G> {
    game: G,
    steps: usize,
    heartbeat: Option<&'static Heartbeat>,
}

/// A macro, since a dev build would not inline a closure, and this is on every hot path.
macro_rules! marked {
    ($heartbeat:expr, $step:expr, $call:expr) => {{
        if let Some(heartbeat) = $heartbeat {
            heartbeat.mark.store($step + 1, Relaxed);
        }
        let result = $call;
        if let Some(heartbeat) = $heartbeat {
            heartbeat.mark.store(RESTING, Relaxed);
        }
        result
    }};
}

impl<G> Watched<G> {
    pub fn build(build: impl FnOnce() -> G) -> Self {
        let heartbeat = HEARTBEAT.get();
        Watched { game: marked!(heartbeat, 0, build()), steps: 0, heartbeat }
    }

    /// Says that the game is played on the current thread from now on.
    pub fn move_here(&mut self) {
        self.heartbeat = HEARTBEAT.get();
    }
}

impl<G: Game> Game for Watched<G> {
    type Input = G::Input;
    type View = G::View;

    fn input(&mut self, input: &G::Input) {
        self.steps += 1;
        marked!(self.heartbeat, self.steps, self.game.input(input))
    }

    fn tick(&mut self, seconds: f64) {
        self.steps += 1;
        marked!(self.heartbeat, self.steps, self.game.tick(seconds))
    }

    fn view(&mut self) -> G::View {
        marked!(self.heartbeat, self.steps, self.game.view())
    }

    fn save_and_load(&mut self) {
        marked!(self.heartbeat, self.steps, self.game.save_and_load())
    }
}

impl<G: Game + 'static> Erased for Watched<G> {
    #[inline(always)]
    fn play(&mut self, step: &Step<G::Input>) -> G::View {
        self.steps += 1;
        marked!(self.heartbeat, self.steps, step_and_view(&mut self.game, step))
    }

    /// Does not clear the mark between steps, which halves the writes.
    fn play_all(&mut self, steps: &[Step<G::Input>], views: &mut Vec<G::View>) {
        let (game, unwatched) = (&mut self.game, AtomicUsize::new(RESTING));
        let (mark, mut step_number) =
            (self.heartbeat.map_or(&unwatched, |heartbeat| &heartbeat.mark), self.steps);
        views.extend(steps.iter().map(move |step| {
            step_number += 1;
            mark.store(step_number + 1, Relaxed);
            step_and_view(game, step)
        }));
        mark.store(RESTING, Relaxed);
        self.steps += steps.len();
    }
}
