//! Follows one run's measurements and progress from view to view.

use super::measure::{Probe, Reading, rounded, rounded_beside};
use super::plan::Plan;
use super::run::{Fault, Played, Severity};
use super::timeline::Clock;

/// One measurement, and what is known of it so far. It holds the user's closure itself, since
/// any further indirection would cost time on every frame.
enum Track<'a, V> {
    AtEnd(&'a dyn Fn(&V) -> f64),
    Peak(&'a dyn Fn(&V) -> f64, Reading),
    Event(&'a dyn Fn(&V) -> bool, Option<Reading>),
    Progress { read: &'a dyn Fn(&V) -> f64, threshold: f64, best: f64 },
}

pub(super) struct Tracker<'a, V> {
    /// The plan's measures in order, then its measures of progress.
    tracks: Vec<Track<'a, V>>,
    names: Vec<&'a str>,
    was_seconds: f64,
    /// Whether anything is still waited for, so that the next view matters.
    pub is_open: bool,
}

impl<'a, V> Tracker<'a, V> {
    /// Fails if something waited for is already true in the `fresh` game.
    pub fn new<I>(plan: &'a Plan<I, V>, fresh: &V) -> Result<Self, String> {
        let clock = Clock::default();
        let (mut tracks, mut names) = (Vec::new(), Vec::new());
        for measure in &plan.measures {
            let name = measure.name.as_str();
            names.push(name);
            tracks.push(match &measure.probe {
                Probe::AtEnd(read) => Track::AtEnd(&**read),
                Probe::Highest(read) => Track::Peak(&**read, Reading::exact(read(fresh), clock)),
                Probe::TimeUntil(has_happened) if has_happened(fresh) => {
                    return Err(format!("{name} has happened before the script begins"));
                }
                Probe::TimeUntil(has_happened) => Track::Event(&**has_happened, None),
            });
        }
        for progress in &plan.progress {
            let (name, read, threshold) = (&progress.name, &*progress.read, progress.threshold);
            // `max` ignores a NaN, which is no progress.
            let best = read(fresh).max(f64::NEG_INFINITY);
            if best >= threshold {
                return Err(format!(
                    "{name} starts at {best}, so reaching {threshold} shows nothing"
                ));
            }
            names.push(name);
            tracks.push(Track::Progress { read, threshold, best });
        }
        Ok(Tracker { tracks, names, was_seconds: 0.0, is_open: true })
    }

    #[inline(always)]
    pub fn see(&mut self, view: &V, clock: &Clock) {
        let mut is_open = false;
        let mut tracks = self.tracks.as_mut_slice();
        while let [track, rest @ ..] = tracks {
            match track {
                Track::Progress { read, threshold, best } if *best < *threshold => {
                    let value = read(view);
                    if value > *best {
                        *best = value;
                    }
                    is_open = true;
                }
                Track::Peak(read, peak) => {
                    let value = read(view);
                    // No later value is above a NaN, so none hides it.
                    if value > peak.value || value.is_nan() {
                        *peak = Reading::exact(value, *clock);
                    }
                    is_open = true;
                }
                Track::Event(has_happened, time @ None) => match has_happened(view) {
                    true => *time = Some(Reading::of_event(self.was_seconds, *clock)),
                    false => is_open = true,
                },
                _ => {}
            }
            tracks = rest;
        }
        (self.was_seconds, self.is_open) = (clock.seconds, is_open);
    }

    /// Reads the `last` view, and if need be the one a moment later.
    pub fn finish(self, last: &V, clock: Clock, play_on: impl FnOnce() -> V) -> Played {
        let mut played = Played::default();
        let mut blame = |severity, what: String| {
            played.blame(Fault::new(
                severity,
                format!("{what} in {} s", rounded(clock.seconds)),
                clock,
            ));
        };
        let mut readings = Vec::new();
        for (track, name) in self.tracks.iter().zip(self.names) {
            match *track {
                Track::AtEnd(read) => readings.push(Some(Reading::exact(read(last), clock))),
                Track::Peak(_, peak) => readings.push((!clock.has_hitched).then_some(peak)),
                Track::Event(_, time) => {
                    readings.push(time);
                    if time.is_none() {
                        blame(Severity::Result, format!("{name} never happened"));
                    }
                }
                Track::Progress { threshold, best, .. } if best < threshold => {
                    let best = rounded_beside(best, threshold);
                    blame(Severity::Stall, format!("{name} reached {best} of {threshold}"));
                }
                Track::Progress { .. } => {}
            }
        }
        let just_after = std::cell::LazyCell::new(play_on);
        for (track, reading) in self.tracks.iter().zip(&mut readings) {
            if let (Track::AtEnd(read), Some(reading)) = (track, reading) {
                reading.just_after = read(&just_after);
            }
        }
        Played { readings, ..played }
    }
}
