//! A script as a series of pictures, for a game that can draw its view as text.

use std::sync::Arc;

use playproof_reports::film::{Film, Frame};

use super::story::action;
use crate::game::{Input, Script, View};
use crate::play::Player;

/// How many steps a film shows. The last ones matter most.
const STEPS_SHOWN_MAX: usize = 500;

pub(crate) type Draw<V> = Arc<dyn Fn(&V) -> String + Send + Sync>;

/// Films the first `steps` of a script. A panic, even in `draw`, only ends the film early.
pub(crate) fn film<I: Input, V: View>(
    player: &Arc<Player<I, V>>,
    draw: Draw<V>,
    script: &Script<I>,
    steps: usize,
) -> Option<Film> {
    let steps_skipped = steps.saturating_sub(STEPS_SHOWN_MAX);
    let pictures = player.views(script, (steps_skipped..=steps).collect(), move |view| draw(view));
    let first = if steps_skipped == 0 { "the start" } else { "earlier steps" }.to_owned();
    let captions = [first].into_iter().chain(script.steps[steps_skipped..].iter().map(action));
    let frames = captions.zip(pictures).map(|(step, picture)| Frame { step, picture });
    Some(Film { steps_skipped, frames: frames.collect() }).filter(|film| !film.frames.is_empty())
}
