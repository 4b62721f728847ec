//! Frame-rate matrices: one script, played under many frame schedules.
//!
//! [`Suite::frame_rates`](crate::Suite::frame_rates) adds one, and [`Plan`] has all its settings.
//!
//! ```
//! use playproof::matrix::Expect;
//! use playproof::{Game, Outcome, Suite};
//!
//! struct Car {
//!     speed: f64,
//!     x: f64,
//! }
//!
//! impl Game for Car {
//!     type Input = f64;
//!     type View = f64;
//!     fn input(&mut self, speed: &f64) {
//!         self.speed = *speed;
//!     }
//!     fn tick(&mut self, seconds: f64) {
//!         self.x += self.speed * seconds;
//!     }
//!     fn view(&mut self) -> f64 {
//!         self.x
//!     }
//! }
//!
//! let suite = Suite::new("car", |_| Car { speed: 0.0, x: 0.0 }).frame_rates("drives", |plan| {
//!     plan.input(5.0).wait(2.0).at_end("distance", |x| *x, Expect::value(10.0).within(0.001))
//! });
//! assert_eq!(suite.results()[0].outcome, Outcome::Passed);
//! ```

mod layout;
mod measure;
mod plan;
mod recording;
mod run;
mod schedule;
mod timeline;
mod tracker;
mod verdict;

pub use measure::{Expect, Number};
pub use plan::Plan;
pub use playproof_reports::matrix::{Cell, Failure, Matrix, Outcome, Row};
pub use recording::{Recording, Unit};
pub use schedule::Frames;

use super::{Check, Finding, Kind, Subject};
use crate::game::{Input, View};
use layout::Layout;

impl<I: Input, V: View> Check<I, V> for Plan<I, V> {
    fn kind(&self) -> Kind {
        Kind::Matrix
    }

    fn run(&self, name: &str, subject: &Subject<I, V>) -> Finding {
        let judge = subject.invariants();
        let layout =
            self.validate(judge.rules.len()).and_then(|()| Layout::of(self, &judge.player));
        let found = layout.and_then(|layout| {
            let played = run::play_all(self, &judge, &layout.runs, subject.options.mode);
            verdict::finding(self, name, subject, &layout, played)
        });
        found.unwrap_or_else(|cause| Finding::undecided(format!("{name} cannot run: {cause}")))
    }
}
