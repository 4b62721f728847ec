//! The gallery as a user would write it: the fixed games under test, the broken ones as controls.

use std::process::ExitCode;

use playproof::{Suite, Suites};
use playproof_controls::sweeps::Version::{Broken, Fixed};
use playproof_controls::sweeps::{pause, saving, ties};

fn main() -> ExitCode {
    let arena = Suite::new("arena", |_| pause::Spawner::new(Fixed))
        .inputs([pause::Key::Jump, pause::Key::Pause])
        .each_step("pause_holds", |was, now| !was.is_paused || now.enemies == was.enemies)
        .sometimes("fills_up", |now| now.enemies >= 10)
        .control("fires_on", "pause_holds", |_| pause::Spawner::new(Broken));
    let turret = Suite::new("turret", |_| ties::Turret::new(Fixed))
        .inputs([false, true])
        .runs(200)
        .deterministic("repeats")
        .control("hash_order", "repeats", |_| ties::Turret::new(Broken));
    let gunner = Suite::new("gunner", |_| saving::Gunner::new(Fixed))
        .inputs([saving::Key::Walk, saving::Key::Fire])
        .runs(200)
        .survives_saving("saves")
        .control("forgets_the_cooldown", "saves", |_| saving::Gunner::new(Broken));
    Suites::new().with(arena).with(turret).with(gunner).run()
}
