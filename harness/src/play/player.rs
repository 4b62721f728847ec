//! Plays scripts.
//!
//! Sweeps and matrices have loops of their own, for speed. They report the same [`Stop`].

use std::sync::Arc;

use super::{AnyGame, Cause, Factory, Panic, Stop, Watch, budgeted, guarded};
use crate::game::{Input, Script, Start, View};

pub(crate) struct Player<I, V> {
    pub factory: Factory<I, V>,
    pub watch: Watch,
}

impl<I: Input, V: View> Player<I, V> {
    /// Hands a fresh game to `drive`, under a step budget, and catches a panic.
    #[inline(always)]
    pub fn with_game<T>(
        &self,
        start: &Start,
        drive: impl FnOnce(AnyGame<I, V>) -> T,
    ) -> Result<T, Panic> {
        guarded(|| budgeted(|| drive(self.factory.build(start))))
    }

    /// Plays a script for as long as `see` returns true. It is given the number of steps played and
    /// the view, beginning with the fresh game's. The caller must be under a [`Watch`].
    pub fn play(&self, script: &Script<I>, mut see: impl FnMut(usize, V) -> bool) -> Option<Stop> {
        let mut step = 0;
        let ended = self.with_game(&script.start, |mut game| {
            let mut view = game.view();
            while game.verify().is_ok() && see(step, view) && step < script.steps.len() {
                step += 1;
                view = game.play(&script.steps[step - 1]);
            }
            game.verify()
        });
        ended.map_err(Cause::from).flatten().err().map(|cause| Stop { step, cause })
    }

    /// What `show` makes of the views after each number of steps in `wanted`, which rise. No later
    /// step is played. A panic ends the list early, and a hang leaves it empty.
    pub fn views<T: Send + 'static>(
        self: &Arc<Self>,
        script: &Script<I>,
        wanted: Vec<usize>,
        show: impl Fn(&V) -> T + Send + 'static,
    ) -> Vec<T> {
        let (player, script, mut shown) = (Arc::clone(self), script.clone(), Vec::new());
        if wanted.is_empty() {
            return shown;
        }
        let shown = self.watch.run(move || {
            player.play(&script, |step, view| {
                shown.extend((wanted[shown.len()] == step).then(|| show(&view)));
                shown.len() < wanted.len()
            });
            shown
        });
        shown.unwrap_or_default()
    }
}
