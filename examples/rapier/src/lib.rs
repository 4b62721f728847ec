//! A ball shot at a thin wall, in rapier2d.

use rapier2d::prelude::*;

/// Where the wall stands, in metres from the gun.
pub const WALL_X: f32 = 5.0;

/// A longer frame is played in slow motion.
pub const FRAME_SECONDS_MAX: f32 = 0.25;

/// A shooting range without gravity.
pub struct Range {
    world: PhysicsWorld,
    ball: RigidBodyHandle,
}

impl Range {
    /// A ball of 20 cm at rest, and a wall 10 cm thick.
    pub fn new(has_continuous_collision: bool) -> Self {
        let mut world = PhysicsWorld::new();
        world.gravity = Vector::ZERO;
        world.integration_parameters.max_ccd_substeps = has_continuous_collision.into();
        let wall = RigidBodyBuilder::fixed().translation(Vector::new(WALL_X, 0.0));
        world.insert(wall, ColliderBuilder::cuboid(0.05, 50.0));
        let (ball, _) = world.insert(RigidBodyBuilder::dynamic(), ColliderBuilder::ball(0.1));
        Range { world, ball }
    }

    /// Puts the ball back in the gun, and sends it towards the wall.
    pub fn shoot(&mut self, metres_a_second: f32) {
        self.world.bodies[self.ball].set_translation(Vector::ZERO, true);
        self.push(metres_a_second);
    }

    /// Sets the ball's speed where it is, as a character controller might in every frame.
    pub fn push(&mut self, metres_a_second: f32) {
        self.world.bodies[self.ball].set_linvel(Vector::new(metres_a_second, 0.0), true);
    }

    /// Takes one step of the physics, as long as the frame, up to [`FRAME_SECONDS_MAX`].
    pub fn advance(&mut self, seconds: f32) {
        self.world.integration_parameters.dt = seconds.min(FRAME_SECONDS_MAX);
        self.world.step();
    }

    /// How far the ball is from the gun.
    pub fn ball_x(&self) -> f32 {
        self.world.bodies[self.ball].translation().x
    }
}
