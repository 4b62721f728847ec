//! A test target for `tests/sweeps_command_line.rs` to run. The words in `DEMO` choose its suites.

use std::process::ExitCode;
use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;
use std::{env, thread};

use playproof::matrix::{Expect, Frames, Plan};
use playproof::{Game, Suite, Suites};
use playproof_controls::sweeps::Version;
use playproof_controls::sweeps::pause::{Key, Spawner};
use playproof_controls::sweeps::quit::{self, Menu};
use playproof_controls::sweeps::saving::{self, Gunner};

/// Counts its frames, and takes this long over the second.
struct Sleeper(u32, Duration);

impl Game for Sleeper {
    type Input = ();
    type View = u32;

    fn input(&mut self, (): &()) {}

    fn tick(&mut self, _seconds: f64) {
        self.0 += 1;
        if self.0 == 2 {
            thread::sleep(self.1);
        }
    }

    fn view(&mut self) -> u32 {
        self.0
    }
}

/// Every kind of check on a menu in which `key` is pressed.
fn menu(version: Version, key: quit::Key) -> Suite<quit::Key, bool> {
    let quits = move |plan: Plan<_, bool>| {
        let plan = plan.input(key).wait(0.1).only([Frames::Steady]).rates([30]);
        plan.at_end("quits", |quits| u8::from(*quits), Expect::value(1))
    };
    let built_quitting = move |_: &_| {
        let mut menu = Menu::new(version);
        menu.input(&key);
        menu
    };
    Suite::new("menu", move |_| Menu::new(version))
        .inputs([quit::Key::Wait, key])
        .runs(20)
        .always("holds", |_| true)
        .deterministic("repeats")
        .scenario("quits", move |play| _ = play.input(key))
        .frame_rates("cells", quits)
        .sometimes("is_open", |quits| !quits)
        .control("built_quitting", "is_open", built_quitting)
}

fn main() -> ExitCode {
    let words = env::var("DEMO").unwrap_or_default();
    let has = |wanted: &str| words.split(' ').any(|word| word == wanted);
    let version = if has("fixed") { Version::Fixed } else { Version::Broken };
    let keys = if has("no-pause-key") { Key::Jump } else { Key::Pause };
    let mut arena = Suite::new("arena", move |_| Spawner::new(version))
        .inputs([Key::Jump, keys])
        .runs(100)
        .sometimes("fills_up", |now| now.enemies >= 10)
        .each_step("pause_holds", |was, now| !was.is_paused || now.enemies == was.enemies)
        .always("is_bounded", |now| now.enemies <= 200)
        .scenario("starts_empty", |play| assert_eq!(play.view().enemies, 0));
    if has("control") {
        arena = arena.control("fires_on", "pause_holds", |_| Spawner::new(Version::Broken));
    } else if has("pausing-matrix") {
        arena = arena.frame_rates("pauses", |plan| {
            let plan = plan.only([Frames::Steady]).rates([8]).input(Key::Jump);
            plan.wait(2.0).input(Key::Pause).wait(1.0)
        });
    }
    let mut suites = Suites::new().with(arena);
    if has("gunner") {
        let gunner = Suite::new("gunner", |_| Gunner::new(Version::Broken));
        suites = suites.with(gunner.inputs([saving::Key::Fire]).survives_saving("saves"));
    }
    if has("menu") {
        let code = if has("code-3") { 3 } else { 0 };
        let key = if has("thread") { quit::Key::SaveAndQuit } else { quit::Key::Quit(code) };
        suites = Suites::new().with(menu(version, key));
        if has("early") {
            Menu::new(version).input(&key);
        }
    }
    if has("once") {
        static BUILT: AtomicU32 = AtomicU32::new(0);
        let build = |_: &_| Sleeper(10 * BUILT.fetch_add(1, Ordering::Relaxed), Duration::ZERO);
        suites = suites.with(Suite::new("once", build).always("aged", |frames| *frames != 1));
    }
    if has("levels") {
        let suite = Suite::new("levels", |_| Sleeper(0, Duration::ZERO)).sweep_levels(50);
        suites = suites.with(suite.always("holds", |_| true));
    }
    let sleeper =
        |nap| Suite::new("sleeper", move |_| Sleeper(0, nap)).step_seconds_max(0.5).runs(1);
    let counted = |plan: Plan<(), u32>| {
        plan.wait(0.1).only([Frames::Steady]).rates([30]).at_end(
            "frames",
            |frames| *frames,
            Expect::value(6),
        )
    };
    if has("hanging") {
        suites = suites
            .with(sleeper(Duration::MAX).always("counts", |_| true).frame_rates("cells", counted));
    } else if has("slow") {
        suites = suites.with(sleeper(Duration::from_secs(1)).always("counts", |_| true));
    } else if has("matrix") {
        suites = suites.with(sleeper(Duration::ZERO).frame_rates("cells", counted));
    }
    suites.run()
}
