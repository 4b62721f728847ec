//! The example in `docs/game-loops.md`: rules that know nothing of the macroquad loop around them.

mod rules;

use macroquad::prelude::*;
use rules::{Hero, Input};

#[macroquad::main("Hero")]
async fn main() {
    let mut hero = Hero::default();
    loop {
        if is_key_pressed(KeyCode::Space) {
            hero.press(&Input::Jump);
        }
        hero.advance(get_frame_time().into());
        draw_rectangle(100.0, 400.0 - hero.height as f32, 32.0, 32.0, WHITE);
        next_frame().await;
    }
}
