//! Frame-rate matrices: one script, played under many frame schedules.
//!
//! [`Suite::frame_rates`] adds one, and [`Plan`] holds everything that it can say.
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

use crate::check::{Check, Finding, Status, Subject};
use crate::game::{Input, View};
use crate::suite::Suite;
use layout::Layout;
use run::Player;

impl<I: Input, V: View> Suite<I, V> {
    /// Adds a frame-rate matrix: the script in the [`Plan`] is played under every frame schedule,
    /// with the suite's `always` and `each_step` rules tested after every frame and input.
    pub fn frame_rates(self, name: &str, plan: impl FnOnce(Plan<I, V>) -> Plan<I, V>) -> Self {
        self.with_check(name, plan(Plan::new()))
    }
}

impl<I: Input, V: View> Check<I, V> for Plan<I, V> {
    fn kind(&self) -> &'static str {
        "frame rates"
    }

    fn run(&self, subject: &Subject<'_, I, V>) -> Finding {
        let player = Player::new(self, subject);
        let found =
            player.has_checks().and_then(|()| Layout::of(self, subject)).and_then(|layout| {
                let played = player.play_all(&layout.runs);
                verdict::finding(self, subject, &layout, played)
            });
        found.unwrap_or_else(|cause| {
            Finding::new(Status::Undecided, format!("{} cannot run: {cause}", subject.check))
        })
    }
}
