//! Says which checks a long run is waiting for, and what usually helps.

use std::sync::{Arc, Mutex};
use std::thread;
use std::time::Duration;

use crate::play::lock;

/// How long a target runs before it says so.
pub(super) const NOTE_AFTER: Duration = Duration::from_secs(15);

/// The names of the tests that have begun and not ended.
#[derive(Clone, Default)]
pub(super) struct Running(Arc<Mutex<Vec<String>>>);

impl Running {
    pub fn during<T>(&self, name: &str, test: impl FnOnce() -> T) -> T {
        lock(&self.0).push(name.to_owned());
        let result = test();
        lock(&self.0).retain(|running| running != name);
        result
    }

    /// Hands `say` a note, once, if some test is running after `delay`.
    pub fn note_after(&self, delay: Duration, say: impl FnOnce(String) + Send + 'static) {
        let running = self.clone();
        thread::spawn(move || {
            thread::sleep(delay);
            let names = lock(&running.0).join(", ");
            if !names.is_empty() {
                say(format!(
                    "\nnote: still running after {} s: {names}\n  \
                     unoptimised code is the usual cause: in Cargo.toml, set `opt-level = 1` under \
                     `[profile.test]`\n  \
                     or do less: `.runs(..)` in a sweep, `.rates(..)` in a matrix, `.clones()` in \
                     a level, `.compares_with_eq()` for determinism",
                    delay.as_secs()
                ));
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    fn note(running: &Running) -> Option<String> {
        let (sender, receiver) = mpsc::channel();
        running.note_after(Duration::ZERO, move |note| _ = sender.send(note));
        receiver.recv().ok()
    }

    #[test]
    fn the_note_names_only_the_tests_that_are_still_running() {
        let running = Running::default();
        running.during("game::done", || ());
        assert_eq!(
            running.during("game::slow", || note(&running)).unwrap(),
            "
note: still running after 0 s: game::slow
  unoptimised code is the usual cause: in Cargo.toml, set `opt-level = 1` under `[profile.test]`
  or do less: `.runs(..)` in a sweep, `.rates(..)` in a matrix, `.clones()` in a level, \
  `.compares_with_eq()` for determinism"
        );
        assert_eq!(note(&running), None);
    }
}
