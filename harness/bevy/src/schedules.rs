//! Makes an app's schedules quick, repeatable, and panic where Bevy would silently skip a system.

use std::any::TypeId;
use std::mem;

use bevy_ecs::prelude::*;
use bevy_ecs::schedule::{SingleThreadedExecutor, SystemWithAccess};
use bevy_ecs::system::{Adapt, AdapterSystem, RunSystemError};
use bevy_ecs::utils::prelude::DebugName;

use crate::errors;

pub(crate) struct Settings {
    pub shuffle_seed: Option<u64>,
    pub checks_singles: bool,
}

impl Settings {
    pub fn apply(&self, world: &mut World) {
        errors::make_strict(world);
        for (_, schedule) in world.get_resource_or_init::<Schedules>().iter_mut() {
            // The harness runs a game on each core, and threads within one cannot be replayed.
            schedule.set_executor(SingleThreadedExecutor::new());
            let mut settings = schedule.get_build_settings();
            settings.shuffle_seed = self.shuffle_seed;
            schedule.set_build_settings(settings);
            if self.checks_singles {
                check_singles(schedule);
            }
        }
    }
}

fn check_singles(schedule: &mut Schedule) {
    let systems = &mut schedule.graph_mut().systems;
    // The executor knows `ApplyDeferred` by its type.
    let others =
        systems.iter().filter(|(_, it, _)| it.system_type() != TypeId::of::<ApplyDeferred>());
    for key in Vec::from_iter(others.map(|(key, ..)| key)) {
        let slot = systems.get_mut(key).expect("the key was just listed");
        let system = mem::replace(slot, SystemWithAccess::new(Box::new(ApplyDeferred)));
        let name = system.name();
        let checked = AdapterSystem::new(SinglesChecked(name.clone()), system, name);
        *slot = SystemWithAccess::new(Box::new(checked));
    }
}

/// Panics where Bevy would skip the system of this name because a `Single` has several matches.
struct SinglesChecked(DebugName);

impl Adapt<SystemWithAccess> for SinglesChecked {
    type In = ();
    type Out = ();

    #[inline]
    fn adapt(
        &mut self,
        (): (),
        run: impl FnOnce(()) -> Result<(), RunSystemError>,
    ) -> Result<(), RunSystemError> {
        match run(()) {
            // Only the message tells this from no match, which is the usual way to say "not now".
            Err(RunSystemError::Skipped(why)) if why.message == "Multiple matching entities" => {
                panic!(
                    "the system {} was skipped: several entities match its {}",
                    self.0,
                    why.param.shortname()
                )
            }
            outcome => outcome,
        }
    }
}
