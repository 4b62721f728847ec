//! The ways in which a headless app misleads a test, and that the adapter does not fall for them.

mod devices;
mod systems;
mod time;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use playproof::{Game, Outcome, Start, Suite};
use playproof_bevy::{Headless, Input};

/// What the systems of a test have seen.
#[derive(Resource, Default)]
struct Log(Vec<String>);

fn log(log: Res<Log>) -> String {
    log.0.join(" ")
}

fn app(build: impl FnOnce(&mut App) -> &mut App) -> App {
    let mut app = App::new();
    build(app.init_resource::<Log>());
    app
}

fn headless(build: impl FnOnce(&mut App) -> &mut App) -> Headless {
    Headless::new(app(build), &Start::default())
}

/// The message of a small sweep that fails, with one rule that always holds.
fn failure<G: Game<Input = Input> + 'static>(
    build: impl Fn(&Start) -> G + Send + Sync + 'static,
) -> Option<String> {
    let tap = Input::Tap(bevy_input::keyboard::KeyCode::Space);
    let suite = Suite::new("app", build).inputs([tap]).runs(8).steps_max(20);
    let result = suite.always("plays", |_| true).results().remove(0);
    (result.outcome == Outcome::Failed).then_some(result.message)
}

#[test]
fn plugins_are_waited_for_finished_and_cleaned_up_before_the_first_frame() {
    use std::sync::atomic::{AtomicU32, Ordering};

    struct Slow(AtomicU32);
    impl Plugin for Slow {
        fn build(&self, app: &mut App) {
            app.add_systems(Startup, |mut log: ResMut<Log>| log.0.push("startup".into()));
        }
        fn ready(&self, _: &App) -> bool {
            self.0.fetch_add(1, Ordering::Relaxed) == 2
        }
        fn finish(&self, app: &mut App) {
            app.world_mut().resource_mut::<Log>().0.push(format!("finish:{:?}", self.0));
        }
        fn cleanup(&self, app: &mut App) {
            app.world_mut().resource_mut::<Log>().0.push("cleanup".into());
        }
    }
    let mut game = headless(|app| app.add_plugins(Slow(0.into()))).view(log);
    assert_eq!(game.view(), "finish:3 cleanup startup");
}

#[test]
fn an_app_may_bring_its_own_time_and_input_plugins() {
    let plugins = (TaskPoolPlugin::default(), bevy_time::TimePlugin, bevy_input::InputPlugin);
    let mut game = headless(|app| app.add_plugins(plugins))
        .view(|time: Res<bevy_time::Time>| time.elapsed_secs());
    game.tick(0.125);
    assert_eq!(game.view(), 0.125);
}

#[test]
fn a_view_may_take_the_whole_world() {
    #[derive(Component)]
    struct Coin;
    let mut game =
        headless(|app| app).view(|world: &mut World| world.query::<&Coin>().iter(world).count());
    game.app().world_mut().spawn_batch([Coin, Coin]);
    assert_eq!(game.view(), 2);
}

#[test]
fn an_app_that_has_exited_plays_no_more_and_an_error_fails() {
    let exits = |exit: AppExit| {
        let system = move |mut log: ResMut<Log>, mut exits: MessageWriter<AppExit>| {
            log.0.push("frame".into());
            if log.0.len() == 2 {
                exits.write(exit.clone());
            }
        };
        headless(|app| app.add_systems(Update, system)).view(log)
    };
    let mut game = exits(AppExit::Success);
    (0..5).for_each(|_| game.tick(0.1));
    assert_eq!(game.view(), "frame frame");
    let message = failure(move |_| exits(AppExit::from_code(3))).unwrap();
    assert!(message.contains("the app exited with error 3"), "{message}");
}
