//! Inputs timed in game time, and how a schedule cuts them into frames.

use super::schedule::Pace;
use crate::game::Step;

/// Instants this close are one instant: sixty frames of 1/60 s do not add up to exactly 1.
pub(super) const SLACK_SECONDS: f64 = 1e-9;

const BATCH_FRAMES: usize = 64;

/// A script without its frames.
pub(super) struct Timeline<I> {
    /// Each input with its time, in order. They are steps already, so that no run clones one.
    pub inputs: Vec<(f64, Step<I>)>,
    /// When every run ends.
    pub seconds: f64,
    /// The most that one frame adds to the game's time.
    pub frame_cap_seconds: f64,
}

/// What becomes of a hitch, such as a spike, that would swallow an input or the end of the run.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Hitches {
    /// It ends there, so that the run can be compared with the others.
    Cut,
    /// It is played in full, so that the rules are tested on its whole length.
    Whole,
}

/// How far a run has come.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Clock {
    /// The frames and inputs begun.
    pub steps: usize,
    pub steps_at_last_input: usize,
    pub frames: usize,
    /// The game's time after the latest frame.
    pub seconds: f64,
    pub frame_seconds: f64,
    /// The most that an input came early by, having to come between two frames.
    pub input_lead_seconds: f64,
    pub has_hitched: bool,
    pub has_cut_a_hitch: bool,
}

impl<I> Timeline<I> {
    /// Hands each step of one run to `play`, until it returns false or the time is up.
    ///
    /// As in a real loop, an input comes just before the frame during which it happened. Ending
    /// frames at inputs would be more exact, but a busy script would then never see a long frame.
    #[inline(always)]
    pub fn cut(
        &self,
        mut pace: Pace,
        hitches: Hitches,
        clock: &mut Clock,
        mut play: impl FnMut(&Step<I>, &Clock) -> bool,
    ) {
        let (end, cap, hitch_seconds) =
            (self.seconds, self.frame_cap_seconds, pace.hitch_seconds());
        let mut inputs = &self.inputs[..];
        let mut quiet_until = 0.0;
        // Drawn ahead in batches, which keeps the random numbers off the critical path.
        let mut batch = [0.0; BATCH_FRAMES];
        loop {
            let in_batch = clock.frames % BATCH_FRAMES;
            if in_batch == 0 {
                pace.fill(&mut batch);
            }
            let (now, mut frame) = (clock.seconds, batch[in_batch]);
            let mut then = now + if frame < cap { frame } else { cap };
            if then >= quiet_until || frame >= hitch_seconds {
                let mut due =
                    inputs.iter().take_while(|(at, _)| *at <= now + SLACK_SECONDS).count();
                let is_over = now >= end - SLACK_SECONDS;
                let is_hitch = frame >= hitch_seconds && !is_over;
                let stop = match (is_hitch, hitches) {
                    (false, _) => end,
                    (true, Hitches::Cut) => inputs.get(due).map_or(end, |(at, _)| *at),
                    (true, Hitches::Whole) => f64::INFINITY,
                };
                if then > stop + SLACK_SECONDS {
                    (frame, then) = (stop - now, stop);
                    clock.has_cut_a_hitch |= is_hitch;
                }
                clock.has_hitched |= is_hitch;
                due +=
                    inputs[due..].iter().take_while(|(at, _)| *at < then - SLACK_SECONDS).count();
                for (at, input) in &inputs[..due] {
                    clock.steps += 1;
                    clock.steps_at_last_input = clock.steps;
                    clock.input_lead_seconds = clock.input_lead_seconds.max(at - now);
                    if !play(input, clock) {
                        return;
                    }
                }
                if is_over {
                    return;
                }
                inputs = &inputs[due..];
                quiet_until = inputs.first().map_or(end, |(at, _)| *at) - SLACK_SECONDS;
            }
            clock.steps += 1;
            clock.frames += 1;
            (clock.seconds, clock.frame_seconds) = (then, frame);
            if !play(&Step::Frame(frame), clock) {
                return;
            }
        }
    }

    /// The moments at which a spike is tried: the first frame, the start of the longest wait, just
    /// after some inputs, and evenly through the script.
    pub fn spike_moments(&self) -> Vec<f64> {
        const INPUTS_MAX: usize = 8;
        let times = || self.inputs.iter().map(|(at, _)| *at);
        let waits = times().zip(times().skip(1).chain([self.seconds]));
        let longest = waits.max_by(|a, b| (a.1 - a.0).total_cmp(&(b.1 - b.0))).map(|wait| wait.0);
        let mut moments = Vec::from([0.0, 0.25, 0.5, 0.75].map(|share| share * self.seconds));
        moments.extend(longest);
        moments.extend(times().step_by(self.inputs.len().div_ceil(INPUTS_MAX).max(1)));
        moments.retain(|&at| at < self.seconds);
        moments.sort_by(f64::total_cmp);
        moments.dedup();
        moments
    }
}
