//! The user's scenarios, replays and solutions, as far as a sweep may play them.

use rustc_hash::FxHashSet;

use super::{Settings, Source};
use crate::game::{Input, Script, Start, Step};
use crate::shape::fingerprint;

/// A script that a sweep starts from, and takes pieces of.
pub(crate) struct Example<I> {
    pub(super) start: Start,
    pub(super) steps: Vec<Step<I>>,
    /// How many of the first steps are frames or listed inputs, which may be played in any state.
    pub(super) listed_steps: usize,
}

impl<I: Input, V> Settings<I, V> {
    /// A failure on something that the sweep would never play might be no bug, as with a scenario's
    /// cheat. So frames are given lengths that the sweep allows, and a script ends before its first
    /// input that is in none of the lists. One that a sweep `has_generated` may also have inputs from
    /// a strategy or from the view.
    pub fn example(&self, script: Script<I>, has_generated: bool) -> Option<Example<I>> {
        let lists = self.sources.iter().filter_map(|source| match source {
            Source::List(all) => Some(all),
            _ => None,
        });
        let listed = FxHashSet::from_iter(lists.flatten().filter_map(|it| fingerprint(it).ok()));
        let is_listed = |step: &&Step<I>| match step {
            Step::Input(input) => fingerprint(input).is_ok_and(|it| listed.contains(&it)),
            Step::Frame(_) => true,
        };
        let allowed = |step| match step {
            Step::Frame(seconds) => {
                self.frame_seconds.as_ref().map(|it| Step::Frame(seconds.clamp(it.start, it.end)))
            }
            input => Some(input),
        };
        let mut steps = Vec::from_iter(script.steps.into_iter().filter_map(allowed));
        let listed_steps = steps.iter().take_while(is_listed).count();
        if !has_generated || self.sources.iter().all(|it| matches!(it, Source::List(_))) {
            steps.truncate(listed_steps);
        }
        // A sweep sets no situation and no clock.
        let mut start = Start::default();
        (start.seed, start.level) = (script.start.seed, script.start.level);
        let is_swept = start == script.start && start.level < self.levels;
        (is_swept && !steps.is_empty()).then_some(Example { start, steps, listed_steps })
    }
}
