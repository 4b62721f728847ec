//! Two things that happen at a steady rate, whatever the screen's.

/// How long a key is held before it first repeats.
const FIRST_REPEAT_SECONDS: f64 = 0.18;

/// Cuts the time that passes into equal steps.
#[derive(Default)]
pub struct Metronome {
    banked_seconds: f64,
}

impl Metronome {
    /// How many steps are due once `seconds` more have passed.
    pub fn due(&mut self, seconds: f64, step_seconds: f64) -> usize {
        self.banked_seconds += seconds;
        let steps = (self.banked_seconds / step_seconds).floor().max(0.0);
        self.banked_seconds -= steps * step_seconds;
        steps as usize
    }
}

/// The keys that are down. The latest repeats, and when it goes up the one before takes over.
#[derive(Default)]
pub struct HeldKeys {
    names: Vec<String>,
    /// `None` until time has passed for the latest key.
    repeats: Option<Metronome>,
}

impl HeldKeys {
    pub fn press(&mut self, name: &str) {
        self.release(name);
        self.names.push(name.to_owned());
        self.repeats = None;
    }

    pub fn release(&mut self, name: &str) {
        if self.names.last().is_some_and(|last| last == name) {
            self.repeats = None;
        }
        self.names.retain(|held| held != name);
    }

    /// The repeats that are due once `seconds` more have passed.
    pub fn due(&mut self, seconds: f64, repeat_seconds: f64) -> Vec<String> {
        let Some(name) = self.names.last() else { return Vec::new() };
        let Some(repeats) = &mut self.repeats else {
            // The key went down at some point of this frame, so a slow one must not repeat it.
            let banked_seconds = repeat_seconds - FIRST_REPEAT_SECONDS;
            self.repeats = Some(Metronome { banked_seconds });
            return Vec::new();
        };
        vec![name.clone(); repeats.due(seconds, repeat_seconds)]
    }
}
