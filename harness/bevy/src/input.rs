//! A keyboard and a mouse that write the messages which a window would.

use bevy_ecs::entity::Entity;
use bevy_ecs::world::World;
use bevy_input::ButtonState::{self, Pressed, Released};
use bevy_input::keyboard::{Key, KeyCode, KeyboardFocusLost, KeyboardInput, NativeKey};
use bevy_input::mouse::{MouseButton, MouseButtonInput, MouseMotion, MouseScrollUnit, MouseWheel};
use bevy_input::touch::TouchPhase;
use serde::de::value::{Error, StrDeserializer};
use serde::{Deserialize, Serialize};

/// There is no window for a message to name.
const WINDOW: Entity = Entity::PLACEHOLDER;

/// Something that the player does. The game sees it in the next frame.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub enum Input {
    /// A key goes down and stays down. If it is down already, it repeats.
    Press(KeyCode),
    /// A key comes up, if it is down.
    Release(KeyCode),
    /// A key goes down and up again before the next frame.
    Tap(KeyCode),
    /// A mouse button goes down and stays down.
    PressMouse(MouseButton),
    /// A mouse button comes up, if it is down.
    ReleaseMouse(MouseButton),
    /// A mouse button goes down and up again before the next frame.
    Click(MouseButton),
    /// The mouse moves by this much, to the right and down.
    MoveMouse(f32, f32),
    /// The wheel turns by this many lines, sideways and up.
    Scroll(f32, f32),
    /// The player switches to another window, which lets go of every key.
    LoseFocus,
}

/// What is held down. A generated script must not do what no device can, such as release a key twice.
#[derive(Default)]
pub(crate) struct Devices {
    keys: Vec<KeyCode>,
    buttons: Vec<MouseButton>,
}

impl Devices {
    pub fn apply(&mut self, world: &mut World, input: Input) {
        match input {
            Input::Press(key) => self.key(world, key, Pressed),
            Input::Release(key) => self.key(world, key, Released),
            Input::Tap(key) => {
                self.key(world, key, Pressed);
                self.key(world, key, Released);
            }
            Input::PressMouse(button) => self.button(world, button, Pressed),
            Input::ReleaseMouse(button) => self.button(world, button, Released),
            Input::Click(button) => {
                self.button(world, button, Pressed);
                self.button(world, button, Released);
            }
            Input::MoveMouse(x, y) => _ = world.write_message(MouseMotion { delta: (x, y).into() }),
            Input::Scroll(x, y) => {
                let (unit, phase) = (MouseScrollUnit::Line, TouchPhase::Moved);
                world.write_message(MouseWheel { unit, x, y, window: WINDOW, phase });
            }
            Input::LoseFocus => {
                while let Some(&key) = self.keys.first() {
                    self.key(world, key, Released);
                }
                world.write_message(KeyboardFocusLost);
            }
        }
    }

    fn key(&mut self, world: &mut World, key_code: KeyCode, state: ButtonState) {
        let has_moved = moves(&mut self.keys, key_code, state);
        if has_moved || state.is_pressed() {
            let logical_key = meaning(key_code);
            let text = match &logical_key {
                _ if !state.is_pressed() => None,
                Key::Character(text) => Some(text.clone()),
                Key::Space => Some(" ".into()),
                _ => None,
            };
            let repeat = !has_moved;
            world.write_message(KeyboardInput {
                key_code,
                logical_key,
                state,
                text,
                repeat,
                window: WINDOW,
            });
        }
    }

    fn button(&mut self, world: &mut World, button: MouseButton, state: ButtonState) {
        if moves(&mut self.buttons, button, state) {
            world.write_message(MouseButtonInput { button, state, window: WINDOW });
        }
    }
}

/// Records a button's new state, and returns whether it had another.
fn moves<B: PartialEq>(held: &mut Vec<B>, button: B, state: ButtonState) -> bool {
    match (held.iter().position(|it| *it == button), state) {
        (None, Pressed) => held.push(button),
        (Some(index), Released) => _ = held.remove(index),
        _ => return false,
    }
    true
}

/// What a key means on a US keyboard, with no modifier.
fn meaning(code: KeyCode) -> Key {
    let name = format!("{code:?}");
    let character = match code {
        KeyCode::Backquote => Some("`"),
        KeyCode::Backslash => Some("\\"),
        KeyCode::BracketLeft => Some("["),
        KeyCode::BracketRight => Some("]"),
        KeyCode::Comma => Some(","),
        KeyCode::Equal => Some("="),
        KeyCode::Minus => Some("-"),
        KeyCode::Period => Some("."),
        KeyCode::Quote => Some("'"),
        KeyCode::Semicolon => Some(";"),
        KeyCode::Slash => Some("/"),
        _ => ["Key", "Digit", "Numpad"].iter().find_map(|row| name.strip_prefix(row)),
    };
    if let Some(character) = character.filter(|it| it.len() == 1) {
        return Key::Character(character.to_lowercase().as_str().into());
    }
    // The other keys mean what they are called, on whichever side they are.
    let names = [Some(&*name), name.strip_suffix("Left"), name.strip_suffix("Right"), character];
    let named = |name| Key::deserialize(StrDeserializer::<Error>::new(name)).ok();
    names
        .into_iter()
        .flatten()
        .find_map(named)
        .unwrap_or(Key::Unidentified(NativeKey::Unidentified))
}
