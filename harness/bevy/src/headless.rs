//! Starts an `App` as Bevy's runner would, and plays it frame by frame.

use bevy_app::{App, AppExit, Plugin, PluginsState};
use bevy_ecs::system::{BoxedSystem, IntoSystem};
use bevy_input::InputPlugin;
use bevy_tasks::{AsyncComputeTaskPool, ComputeTaskPool, IoTaskPool};
use bevy_time::TimePlugin;
use playproof::{Game, Start};
use serde::Serialize;

use crate::clock::Clock;
use crate::input::{Devices, Input};
use crate::schedules::Settings;

/// An app that is about to be played. [`view`](Self::view) starts it.
#[must_use = "an app is no `Game` until `view` is called"]
pub struct Headless {
    app: App,
    age_seconds: f64,
    settings: Settings,
}

impl Headless {
    /// Takes an app with no window, on which neither `finish` nor `update` has been called.
    /// `TimePlugin` and `InputPlugin` are added if they are missing.
    pub fn new(app: App, start: &Start) -> Self {
        let settings = Settings { shuffle_seed: Some(start.seed), checks_singles: true };
        Headless { app, age_seconds: start.clock_seconds(), settings }
    }

    /// The seed that orders the systems which the game leaves unordered. With `None` they run in
    /// the one order that Bevy happens to give them. Default: the start's seed, so that each run of
    /// a sweep tries another order and its replay has the same.
    pub fn shuffle(mut self, seed: Option<u64>) -> Self {
        self.settings.shuffle_seed = seed;
        self
    }

    /// Lets Bevy skip a system whose `Single` matches several entities. Default: that is a panic.
    pub fn allow_crowded_singles(mut self) -> Self {
        self.settings.checks_singles = false;
        self
    }

    /// Starts the app, and plays the first frame, which in Bevy takes no time. After every step,
    /// the system `view` returns what the checks look at. It may take `&mut World`.
    pub fn view<V: 'static, Marker>(self, view: impl IntoSystem<(), V, Marker>) -> Running<V> {
        let Headless { mut app, age_seconds, settings } = self;
        add_if_missing(&mut app, TimePlugin);
        add_if_missing(&mut app, InputPlugin);
        finish_plugins(&mut app);
        app.sub_apps_mut().iter_mut().for_each(|app| settings.apply(app.world_mut()));

        let clock = Clock::aged(app.world_mut(), age_seconds);
        let view = Box::new(IntoSystem::into_system(view));
        let mut running =
            Running { app, view, clock, devices: Devices::default(), has_exited: false };
        running.update(0.0);
        running.view.initialize(running.app.world_mut());
        running
    }
}

fn add_if_missing<P: Plugin>(app: &mut App, plugin: P) {
    if !app.is_plugin_added::<P>() {
        app.add_plugins(plugin);
    }
}

fn finish_plugins(app: &mut App) {
    while app.plugins_state() == PluginsState::Adding {
        // Bevy's own loop ticks the pools regardless, and panics in an app that has none.
        let has_pools = ComputeTaskPool::try_get().is_some()
            && AsyncComputeTaskPool::try_get().is_some()
            && IoTaskPool::try_get().is_some();
        if has_pools {
            bevy_tasks::tick_global_task_pools_on_main_thread();
        }
        std::thread::yield_now();
    }
    app.finish();
    app.cleanup();
}

/// A started app: the [`Game`] that a suite plays.
///
/// After `AppExit::Success` it plays no more frames. `AppExit::Error` is a panic.
pub struct Running<V> {
    app: App,
    view: BoxedSystem<(), V>,
    clock: Clock,
    devices: Devices,
    has_exited: bool,
}

impl<V> Running<V> {
    /// The app, for a `Game` of your own that wraps this one to add inputs or saving.
    pub fn app(&mut self) -> &mut App {
        &mut self.app
    }

    fn update(&mut self, seconds: f64) {
        if self.has_exited {
            return;
        }
        self.clock.set_next_frame(self.app.world_mut(), seconds);
        self.app.update();
        match self.app.should_exit() {
            Some(AppExit::Error(code)) => panic!("the app exited with error {code}"),
            exit => self.has_exited = exit.is_some(),
        }
    }
}

impl<V: Serialize + 'static> Game for Running<V> {
    type Input = Input;
    type View = V;

    fn input(&mut self, input: &Input) {
        self.devices.apply(self.app.world_mut(), *input);
    }

    fn tick(&mut self, seconds: f64) {
        self.update(seconds);
    }

    fn view(&mut self) -> V {
        let view = self.view.run((), self.app.world_mut());
        view.unwrap_or_else(|error| panic!("the view {} cannot run: {error}", self.view.name()))
    }
}
