//! The pace at which a replay is watched.

use playproof_reports::script::Step;

/// The wait before an input that no frame precedes. Without it, a turn-based replay would be over
/// before anything was drawn.
const BEAT_SECONDS: f64 = 0.25;

/// The longest wait for one frame.
const FRAME_SECONDS_MAX: f64 = 2.0;

/// A replay being watched. Its steps reach the game unchanged, however the screen's frames fall.
pub struct Playback<I> {
    steps: Vec<Step<I>>,
    played: usize,
    banked_seconds: f64,
}

impl<I: Clone> Playback<I> {
    pub fn new(steps: Vec<Step<I>>) -> Self {
        Playback { steps, played: 0, banked_seconds: 0.0 }
    }

    pub fn rewind(&mut self) {
        (self.played, self.banked_seconds) = (0, 0.0);
    }

    /// The next step, due or not.
    pub fn step(&mut self) -> Option<Step<I>> {
        self.steps.get(self.played).cloned().inspect(|_| self.played += 1)
    }

    /// The steps that are due once `seconds` more have passed.
    pub fn due(&mut self, seconds: f64) -> Vec<Step<I>> {
        self.banked_seconds += seconds;
        let first = self.played;
        while let Some(wait) = self.next_wait().filter(|&wait| wait <= self.banked_seconds) {
            self.banked_seconds -= wait;
            self.played += 1;
        }
        self.steps[first..self.played].to_vec()
    }

    fn next_wait(&self) -> Option<f64> {
        Some(match (self.latest(), self.steps.get(self.played)?) {
            (_, Step::Frame(seconds)) => seconds.min(FRAME_SECONDS_MAX),
            (Some(Step::Frame(_)), Step::Input(_)) => 0.0,
            (_, Step::Input(_)) => BEAT_SECONDS,
        })
    }

    /// The step played last.
    pub fn latest(&self) -> Option<&Step<I>> {
        self.steps[..self.played].last()
    }

    /// How many steps have been played, and how many there are.
    pub fn progress(&self) -> (usize, usize) {
        (self.played, self.steps.len())
    }
}
