//! Games that work at 60 fps and fail on some other computer. Each models a kind of bug that was
//! reported against a real game or engine, and `tests/frames.rs` has the matrix that finds it.

pub mod collisions;
pub mod fixed_step;
pub mod jumps;
pub mod motion;
pub mod timers;

/// Which version of a game to build.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Version {
    /// The one with the bug.
    Broken,
    /// The one without.
    Fixed,
}

/// Implements [`Game`](playproof::Game) for a model with no inputs and a method `step`, whose view
/// is one of its fields.
macro_rules! runs_by_itself {
    ($model:ty, $field:ident: $view:ty) => {
        impl playproof::Game for $model {
            type Input = ();
            type View = $view;

            fn input(&mut self, _: &()) {}

            fn tick(&mut self, seconds: f64) {
                self.step(seconds);
            }

            fn view(&mut self) -> $view {
                self.$field
            }
        }
    };
}
use runs_by_itself;
