//! Where the moving block is.

/// The moving block's path: a triangle wave of the time since it entered. Nothing is carried from
/// frame to frame but the clock, so every frame rate sees the same swing.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Swing {
    /// In units a second.
    pub speed: f64,
    /// The time since this block entered.
    pub seconds: f64,
}

impl Swing {
    /// How far the block goes to each side: well clear of the widest tower.
    pub const REACH: f64 = 150.0;
    const FIRST_SPEED: f64 = 120.0;
    const SPEED_PER_BLOCK: f64 = 6.0;

    /// The swing of the block that enters above a tower of this height.
    pub fn above(height: u32) -> Swing {
        Swing { speed: Self::FIRST_SPEED + Self::SPEED_PER_BLOCK * f64::from(height), seconds: 0.0 }
    }

    /// How far right of the tower's top block the moving one is.
    pub fn offset(self) -> f64 {
        let crossing = 2.0 * Self::REACH;
        let travelled = (self.speed * self.seconds) % (2.0 * crossing);
        Self::REACH - (travelled - crossing).abs()
    }
}
