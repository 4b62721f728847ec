//! Things to click or tap.

use macroquad::prelude::{Rect, Vec2, mouse_position};
use playproof_core::keys::Command;

use crate::paint::{self, AMBER, INK, NIGHT, RAISED};

/// What a key, a button or a tap asks for.
#[derive(Clone, Copy)]
pub enum Action<I> {
    Play(I),
    Command(Command),
}

pub struct Button<I> {
    pub area: Rect,
    pub label: String,
    pub action: Action<I>,
    /// Whether it is the chosen one of several, or the obvious thing to do.
    pub is_lit: bool,
}

impl<I> Button<I> {
    pub fn play(area: Rect, label: &str, input: I) -> Self {
        Button { area, label: label.to_owned(), action: Action::Play(input), is_lit: false }
    }

    pub fn command(area: Rect, label: &str, command: Command) -> Self {
        Button { area, label: label.to_owned(), action: Action::Command(command), is_lit: false }
    }

    pub fn lit(self, is_lit: bool) -> Self {
        Button { is_lit, ..self }
    }

    pub fn draw(&self) {
        let (face, ink) = if self.is_lit { (AMBER, NIGHT) } else { (RAISED, INK) };
        let glow = if is_under_mouse(self.area) { 0.15 } else { 0.0 };
        paint::rounded(self.area, 8.0, paint::mix(face, INK, glow));
        paint::centred(&self.label, self.area.center(), 16.0, ink);
    }
}

pub fn is_under_mouse(area: Rect) -> bool {
    area.contains(paint::on_stage(Vec2::from(mouse_position())))
}
