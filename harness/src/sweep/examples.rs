//! The user's scenarios, replays and solutions, as far as a sweep may play them.

use rustc_hash::FxHashSet;

use super::{Settings, Source};
use crate::game::{Input, Script, Start, Step};
use crate::shape::fingerprint;

/// A script that a sweep starts from, and takes pieces of.
pub(crate) struct Example<I> {
    pub(super) start: Start,
    pub(super) steps: Vec<Step<I>>,
    /// How many of the first steps may be played in any state.
    pub(super) portable: usize,
}

impl<I: Input, V> Settings<I, V> {
    /// A failure on something that the sweep would never play might be no bug, as with a scenario's
    /// cheat. So a script ends before its first input that is in none of the lists, unless it
    /// `is_tested` by the rules as it stands. Its frames are given lengths that the sweep allows.
    pub fn example(&self, script: Script<I>, is_tested: bool) -> Option<Example<I>> {
        let lists = self.sources.iter().filter_map(|source| match source {
            Source::List(all) => Some(all),
            _ => None,
        });
        let listed = FxHashSet::from_iter(lists.flatten().filter_map(|it| fingerprint(it).ok()));
        let is_portable = |step: &Step<I>| match (step, &self.frame_seconds) {
            (Step::Input(input), _) => fingerprint(input).is_ok_and(|it| listed.contains(&it)),
            (Step::Frame(seconds), Some(range)) => (range.start..=range.end).contains(seconds),
            (Step::Frame(_), None) => false,
        };
        let allowed = |step| match step {
            Step::Frame(seconds) if !is_tested => {
                self.frame_seconds.as_ref().map(|it| Step::Frame(seconds.clamp(it.start, it.end)))
            }
            step => Some(step),
        };
        let mut steps = Vec::from_iter(script.steps.into_iter().filter_map(allowed));
        let portable = steps.iter().take_while(|step| is_portable(step)).count();
        if !is_tested {
            steps.truncate(portable);
        }
        let is_swept = script.start.level < self.levels;
        (is_swept && !steps.is_empty()).then_some(Example { start: script.start, steps, portable })
    }
}
