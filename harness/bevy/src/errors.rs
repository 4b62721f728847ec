//! Makes an error fail the run if either Bevy's default handler or the game's own would panic.

use std::ptr::fn_addr_eq;
use std::sync::OnceLock;

use bevy_ecs::error::{
    self, BevyError, ErrorContext, ErrorHandler, FallbackErrorHandler, Severity,
};
use bevy_ecs::world::World;

/// A handler is a bare `fn` and cannot capture the game's, so each of the game's gets a slot, and
/// a function that reads that slot.
static OWN: [OnceLock<ErrorHandler>; STRICT.len()] = [const { OnceLock::new() }; STRICT.len()];

macro_rules! strict {
    ($($slot:literal)*) => { [$(handle::<$slot>),*] };
}
const STRICT: [ErrorHandler; 16] = strict!(0 1 2 3 4 5 6 7 8 9 10 11 12 13 14 15);

fn handle<const SLOT: usize>(error: BevyError, context: ErrorContext) {
    match error.severity() {
        // A game may log its errors and play on, and Bevy hands panics to the same handler.
        Severity::Panic => error::panic(error, context),
        _ => OWN[SLOT].wait()(error, context),
    }
}

pub(crate) fn make_strict(world: &mut World) {
    let Some(mut handler) = world.get_resource_mut::<FallbackErrorHandler>() else { return };
    let own = handler.0;
    let slot = OWN.iter().position(|slot| fn_addr_eq(*slot.get_or_init(|| own), own));
    handler.0 = STRICT[slot.expect("the apps of one test should have at most 16 error handlers")];
}
