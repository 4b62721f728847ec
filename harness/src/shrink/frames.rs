//! The passes that make frames fewer and rounder. They keep to the allowed range of frame times.

use std::iter;

use super::{Id, Shrinker};
use crate::game::{Input, Step, View};

/// Frame times are rounded to no finer than a microsecond.
const DECIMALS_MAX: u32 = 6;

impl<I: Input, V: View> Shrinker<'_, I, V> {
    fn seconds(&self, id: Id) -> Option<f64> {
        match self.known[id] {
            Step::Frame(seconds) => Some(seconds),
            Step::Input(_) => None,
        }
    }

    fn longest_frame(&self) -> f64 {
        self.space.frame_seconds.as_ref().map_or(0.0, |range| range.end)
    }

    /// A frame of `seconds`, if that length is allowed.
    fn frame(&mut self, seconds: f64) -> Option<Id> {
        let range = self.space.frame_seconds.as_ref()?;
        (range.start..=range.end).contains(&seconds).then(|| self.id(Step::Frame(seconds)))
    }

    /// Makes every frame as long as it may be, so that fewer are needed for time to pass.
    pub(super) fn lengthen_frames(&mut self) {
        if let Some(longest) = self.frame(self.longest_frame()) {
            self.attempt(self.replacing(longest, |_, id| self.seconds(id).is_some()));
        }
    }

    /// Cuts each wait into as few frames as will hold it, or else joins two of its frames.
    pub(super) fn merge_frames(&mut self) {
        let mut end = self.steps.len();
        while end > 0 && self.has_budget() {
            let times = self.steps[..end].iter().rev().map_while(|&id| self.seconds(id));
            let times: Vec<_> = times.collect();
            let is_whole_wait = self.steps.get(end).is_none_or(|&id| self.seconds(id).is_none());
            let lengths = [if is_whole_wait { times.len() } else { 0 }, times.len().min(2)];
            let merged = lengths.into_iter().find(|&length| {
                length >= 2 && self.recut(end - length, end, times[..length].iter().sum())
            });
            end = (end - merged.unwrap_or(1)).min(self.steps.len());
        }
    }

    /// Tries fewer frames from `start` to `end`: the longest allowed, or `seconds` split evenly.
    fn recut(&mut self, start: usize, end: usize, seconds: f64) -> bool {
        let longest = self.longest_frame();
        let count = ((seconds / longest).ceil() as usize).max(1);
        count < end - start
            && [longest, seconds / count as f64].into_iter().any(|each| {
                self.frame(each).is_some_and(|frame| {
                    let mut steps = self.steps.clone();
                    steps.splice(start..end, iter::repeat_n(frame, count));
                    self.attempt(steps)
                })
            })
    }

    /// Gives frames times with fewer decimals: all equal frames together, then one by one.
    pub(super) fn round_frames(&mut self) {
        for same in self.distinct_steps() {
            self.round(same, |_, id| id == same);
        }
        for place in 0..self.steps.len() {
            let Some(&frame) = self.steps.get(place) else { break };
            self.round(frame, |at, _| at == place);
        }
    }

    fn round(&mut self, frame: Id, is_replaced: impl Fn(usize, Id) -> bool) {
        let Some(seconds) = self.seconds(frame) else { return };
        for decimals in 0..=DECIMALS_MAX {
            let scale = f64::from(10_u32.pow(decimals));
            let nearest = (seconds * scale).round();
            if nearest / scale == seconds {
                return;
            }
            let other_side = nearest + (seconds * scale - nearest).signum();
            for rounded in [nearest / scale, other_side / scale] {
                if let Some(rounder) = self.frame(rounded)
                    && self.attempt(self.replacing(rounder, &is_replaced))
                {
                    return;
                }
            }
        }
    }
}
