//! Gives Bevy's clocks the script's frames in place of the wall clock's.

use std::time::Duration;

use bevy_ecs::world::World;
use bevy_time::{Fixed, Real, Time, TimeUpdateStrategy, Virtual};

/// The longest frame that Bevy's virtual time counts, unless the game sets another `max_delta`.
/// Give it to a matrix's `frame_cap`.
pub const FRAME_CAP_SECONDS: f64 = 0.25;

#[derive(Default)]
pub(crate) struct Clock {
    /// What rounding to a `Duration` has left over. Without it, 60 frames of 1/60 s are not 1 s.
    owed_nanoseconds: f64,
}

impl Clock {
    /// Sets every clock as if the program had run for this long.
    pub fn aged(world: &mut World, seconds: f64) -> Clock {
        let age = Duration::from_secs_f64(seconds);
        advance::<Real>(world, age);
        advance::<Virtual>(world, age);
        advance::<Fixed>(world, age);
        advance::<()>(world, age);
        Clock::default()
    }

    pub fn set_next_frame(&mut self, world: &mut World, seconds: f64) {
        let exact = seconds * 1e9 + self.owed_nanoseconds;
        let whole = exact.round_ties_even();
        self.owed_nanoseconds = exact - whole;
        *world.resource_mut() =
            TimeUpdateStrategy::ManualDuration(Duration::from_nanos(whole as u64));
    }
}

fn advance<Kind: Default + Send + Sync + 'static>(world: &mut World, age: Duration) {
    let mut time = world.resource_mut::<Time<Kind>>();
    time.advance_by(age);
    // Or the first frame would seem to have lasted that long.
    time.advance_by(Duration::ZERO);
}
