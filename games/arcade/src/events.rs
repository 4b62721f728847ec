//! What the player does, as the window reports it.

use macroquad::input::utils::{register_input_subscriber, repeat_all_miniquad_input};
use macroquad::miniquad::{EventHandler, KeyMods, TouchPhase};
use macroquad::prelude::{KeyCode, MouseButton, Vec2, get_dropped_files, screen_dpi_scale, vec2};
use playproof_core::keys;

use crate::paint;

#[derive(Debug)]
pub enum Event {
    /// The key of this name went down.
    Press(String),
    Release(String),
    /// A click or a touch, on the stage.
    Tap(Vec2),
    /// The window is no longer in front, and will not hear of keys going up.
    Left,
    /// A file was dropped on the window.
    File {
        name: String,
        bytes: Vec<u8>,
    },
}

/// Hears events in the order in which they came. Polling keys once a frame would lose that order,
/// and the second of two presses in a slow frame.
pub struct Listener(usize);

impl Listener {
    pub fn new() -> Self {
        Listener(register_input_subscriber())
    }

    /// The events since the last call.
    pub fn take(&self) -> Vec<Event> {
        let mut heard = Heard(Vec::new());
        repeat_all_miniquad_input(&mut heard, self.0);
        heard.0.extend(get_dropped_files().into_iter().filter_map(|file| {
            let name = file.path?.display().to_string();
            Some(Event::File { name, bytes: file.bytes? })
        }));
        heard.0
    }
}

struct Heard(Vec<Event>);

impl EventHandler for Heard {
    fn update(&mut self) {}

    fn draw(&mut self) {}

    fn key_down_event(&mut self, key: KeyCode, held: KeyMods, is_repeat: bool) {
        // The system's own repeats differ between computers, and its shortcuts are not for us.
        if !(is_repeat || held.ctrl || held.alt || held.logo) {
            self.0.extend(name_of(key).map(Event::Press));
        }
    }

    fn key_up_event(&mut self, key: KeyCode, _held: KeyMods) {
        self.0.extend(name_of(key).map(Event::Release));
    }

    fn mouse_button_down_event(&mut self, button: MouseButton, x: f32, y: f32) {
        if button == MouseButton::Left {
            self.0.push(Event::Tap(paint::on_stage(vec2(x, y) / screen_dpi_scale())));
        }
    }

    /// macroquad reports each touch as a click too. The default would make a second one of it.
    fn touch_event(&mut self, _phase: TouchPhase, _id: u64, _x: f32, _y: f32) {}

    fn window_minimized_event(&mut self) {
        self.0.push(Event::Left);
    }
}

/// Spells a key as a browser does, which is what the core names keys from.
fn name_of(key: KeyCode) -> Option<String> {
    use KeyCode::{Down, KpEnter, Left, Right, Up};
    keys::name_of(&match (key, u8::try_from(key as u16)) {
        (_, Ok(ascii)) => char::from(ascii).to_string(),
        (Left | Right | Up | Down, _) => format!("Arrow{key:?}"),
        (KpEnter, _) => "Enter".to_owned(),
        _ => format!("{key:?}"),
    })
}

#[test]
fn the_windows_keys_get_the_names_in_the_tables() {
    use KeyCode::*;
    let keys = [Space, Left, Up, W, Key2, Period, KpEnter, Escape, Backspace, F2, LeftShift];
    let names = keys.map(|key| name_of(key).unwrap_or_default());
    assert_eq!(names.join(" "), "space left up w 2 . enter escape backspace f2 ");
}
