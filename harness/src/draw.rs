//! Films failures and solutions, for a game that can draw its view as text.

use std::sync::Arc;

use playproof_reports::film::{Film, Frame};
use playproof_reports::script::Script;
use serde::Deserialize;

use crate::check::{Finding, Shared, Status};
use crate::game::{Input, View, play_step};
use crate::guard::guarded;
use crate::suite::Suite;
use crate::{mutation, story, watch};

/// How many steps a film shows. The last ones matter most.
const STEPS_SHOWN_MAX: usize = 500;

pub(crate) type Draw<V> = Box<dyn Fn(&V) -> String + Send + Sync>;

impl<I: Input, V: View> Suite<I, V> {
    /// Draws a view as lines of text. The report of `cargo playproof` then steps through each
    /// level's solution and each failure, picture by picture. Default: nothing is drawn.
    pub fn draw(mut self, picture: impl Fn(&V) -> String + Send + Sync + 'static) -> Self {
        self.draw = Some(Box::new(picture));
        self
    }

    pub(crate) fn is_drawing(&self) -> bool {
        self.draw.is_some() && !mutation::is_on()
    }
}

/// Runs the suite's `index`th check, and films its failure or else its solution.
pub(crate) fn check<I: Input, V: View>(shared: &Arc<Shared<I, V>>, index: usize) -> Finding {
    let mut found = watch::check(shared, index);
    let script = found.evidence.script.as_ref().or(found.solution.as_ref());
    let script = script.filter(|_| shared.suite.is_drawing());
    if let Some(Ok(script)) = script.map(|script| Script::<I>::deserialize(story::json(script))) {
        // The last step of an undecided run may be one that never returns.
        let ends_badly = found.status == Status::Undecided && found.evidence.script.is_some();
        let (seconds_max, shared) = (shared.suite.step_seconds_max, Arc::clone(shared));
        let filmed = watch::run(seconds_max, move || film(&shared, &script, ends_badly));
        found.evidence.film = filmed.ok().filter(|film| !film.frames.is_empty());
    }
    found
}

fn film<I: Input, V: View>(shared: &Shared<I, V>, script: &Script<I>, ends_badly: bool) -> Film {
    let played = script.steps.len().checked_sub(usize::from(ends_badly));
    let (Some(draw), Some(played)) = (&shared.suite.draw, played) else { return Film::default() };
    let steps_skipped = played.saturating_sub(STEPS_SHOWN_MAX);
    let mut frames = Vec::new();
    // A picture never decides a check, so a panic only ends the film early.
    let _ = guarded(|| {
        let mut game = (shared.factory)(&script.start);
        let mut view = game.view();
        for step in &script.steps[..steps_skipped] {
            view = play_step(&mut game, step);
        }
        let step = if steps_skipped == 0 { "the start" } else { "earlier steps" }.to_owned();
        frames.push(Frame { step, picture: draw(&view) });
        for step in &script.steps[steps_skipped..played] {
            let picture = draw(&play_step(&mut game, step));
            frames.push(Frame { step: story::action(step), picture });
        }
    });
    Film { steps_skipped, frames }
}
