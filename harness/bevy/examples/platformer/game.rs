//! A hero who runs, jumps and throws, with a camera that follows. Any one bug can be put in.

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_input::prelude::*;
use bevy_time::prelude::*;

const RUN_SPEED: f32 = 6.0;
const JUMP_SPEED: f32 = 10.0;
const GRAVITY: f32 = 20.0;
pub const JUMP_HEIGHT: f32 = JUMP_SPEED * JUMP_SPEED / (2.0 * GRAVITY);

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Bug {
    /// `just_pressed` lasts one frame, which may hold no fixed step or several.
    PressReadInFixedUpdate,
    /// A whole frame is flown at the speed of its end, so long frames lose height.
    JumpDependsOnFrameRate,
    /// The camera may follow the hero before the hero has moved.
    UnorderedCamera,
}

#[derive(Component, Default)]
pub struct Hero {
    pub x: f32,
    pub y: f32,
    pub stones_thrown: u32,
    rise_speed: f32,
    throws_wanted: u32,
}

#[derive(Component, Default)]
pub struct Camera {
    pub x: f32,
}

type Keys<'w> = Res<'w, ButtonInput<KeyCode>>;

pub struct Platformer(pub Option<Bug>);

impl Plugin for Platformer {
    fn build(&self, app: &mut App) {
        let has = |bug| self.0 == Some(bug);
        app.add_systems(Startup, spawn);

        if has(Bug::PressReadInFixedUpdate) {
            app.add_systems(FixedUpdate, read_throws.before(throw));
        } else {
            app.add_systems(
                RunFixedMainLoop,
                read_throws.in_set(RunFixedMainLoopSystems::BeforeFixedMainLoop),
            );
        }
        app.add_systems(FixedUpdate, throw);

        if has(Bug::JumpDependsOnFrameRate) {
            app.add_systems(Update, (jump, fly_at_the_last_speed).chain());
        } else {
            app.add_systems(Update, (jump, fly).chain());
        }

        if has(Bug::UnorderedCamera) {
            app.add_systems(Update, (follow, run));
        } else {
            app.add_systems(Update, (run, follow).chain());
        }
    }
}

fn spawn(mut commands: Commands) {
    commands.spawn(Hero::default());
    commands.spawn(Camera::default());
}

fn read_throws(keys: Keys, mut hero: Single<&mut Hero>) {
    hero.throws_wanted += u32::from(keys.just_pressed(KeyCode::KeyX));
}

fn throw(mut hero: Single<&mut Hero>) {
    hero.stones_thrown += std::mem::take(&mut hero.throws_wanted);
}

fn jump(keys: Keys, mut hero: Single<&mut Hero>) {
    if keys.just_pressed(KeyCode::Space) && hero.y == 0.0 {
        hero.rise_speed = JUMP_SPEED;
    }
}

fn fly(time: Res<Time>, mut hero: Single<&mut Hero>) {
    let first_speed = hero.rise_speed;
    hero.rise_speed -= GRAVITY * time.delta_secs();
    let mean_speed = (first_speed + hero.rise_speed) / 2.0;
    hero.rise(mean_speed * time.delta_secs());
}

fn fly_at_the_last_speed(time: Res<Time>, mut hero: Single<&mut Hero>) {
    hero.rise_speed -= GRAVITY * time.delta_secs();
    let last_speed = hero.rise_speed;
    hero.rise(last_speed * time.delta_secs());
}

impl Hero {
    fn rise(&mut self, distance: f32) {
        self.y += distance;
        if self.y < 0.0 {
            (self.y, self.rise_speed) = (0.0, 0.0);
        }
    }
}

fn run(keys: Keys, time: Res<Time>, mut hero: Single<&mut Hero>) {
    let held = |key| f32::from(keys.pressed(key));
    hero.x +=
        (held(KeyCode::ArrowRight) - held(KeyCode::ArrowLeft)) * RUN_SPEED * time.delta_secs();
}

fn follow(hero: Single<&Hero>, mut camera: Single<&mut Camera>) {
    camera.x = hero.x;
}
