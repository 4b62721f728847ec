//! Builds games and plays scripts on them, surviving their panics, hangs and exits.

pub(crate) mod exit;
mod factory;
mod guard;
mod heartbeat;
mod judge;
mod player;
mod rule;
mod stop;
mod watch;

pub(crate) use factory::{AnyGame, Cloner, Erased, Factory, Snapshot};
pub(crate) use guard::{Panic, budgeted, guarded, lock, raise};
pub(crate) use heartbeat::begin_run;
pub(crate) use judge::{Judge, Oracle};
pub(crate) use player::Player;
pub(crate) use rule::{Claim, Rule, RuleId, RuleList};
pub(crate) use stop::{Cause, Failure, Stop};
pub(crate) use watch::{Hang, Watch};
