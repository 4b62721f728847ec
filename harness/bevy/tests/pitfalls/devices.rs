use bevy_input::keyboard::{Key, KeyboardInput};
use bevy_input::mouse::{AccumulatedMouseMotion, AccumulatedMouseScroll};
use bevy_input::prelude::*;
use playproof_bevy::Input::*;

use super::*;

/// The view after each frame, given the inputs before each.
fn frames<G: Game<Input = Input>>(mut game: G, script: &[&[Input]]) -> Vec<G::View> {
    let play = |inputs: &&[Input]| {
        inputs.iter().for_each(|input| game.input(input));
        game.tick(0.01);
        game.view()
    };
    script.iter().map(play).collect()
}

fn edges<B: Copy + Eq + std::hash::Hash + Send + Sync>(
    buttons: &ButtonInput<B>,
    button: B,
) -> String {
    let states =
        [buttons.just_pressed(button), buttons.pressed(button), buttons.just_released(button)];
    states.iter().zip("v#^".chars()).filter_map(|(is_so, mark)| is_so.then_some(mark)).collect()
}

#[test]
fn a_key_is_just_pressed_for_one_frame_and_held_until_it_is_let_go() {
    let key = KeyCode::KeyW;
    let game = headless(|app| app).view(move |keys: Res<ButtonInput<KeyCode>>| edges(&keys, key));
    let script: [&[Input]; _] = [
        &[Press(key)],
        &[],
        &[Press(key)],
        &[Release(key)],
        &[Tap(key)],
        &[Press(key)],
        &[LoseFocus],
        &[Press(key)],
    ];
    assert_eq!(frames(game, &script), ["v#", "#", "#", "^", "v^", "v#", "^", "v#"]);
}

#[test]
fn so_is_a_mouse_button() {
    let left = MouseButton::Left;
    let game = headless(|app| app)
        .view(move |buttons: Res<ButtonInput<MouseButton>>| edges(&buttons, left));
    let script: [&[Input]; _] =
        [&[PressMouse(left)], &[], &[ReleaseMouse(left)], &[Click(left)], &[]];
    assert_eq!(frames(game, &script), ["v#", "#", "^", "v^", ""]);
}

#[test]
fn motion_and_scrolling_add_up_within_a_frame() {
    let game = headless(|app| app).view(
        |motion: Res<AccumulatedMouseMotion>, scroll: Res<AccumulatedMouseScroll>| {
            [motion.delta.x, motion.delta.y, scroll.delta.x, scroll.delta.y]
        },
    );
    let script: [&[Input]; _] =
        [&[MoveMouse(1.0, 2.0), MoveMouse(3.0, 0.0), Scroll(0.0, -1.0)], &[]];
    assert_eq!(frames(game, &script), [[4.0, 2.0, 0.0, -1.0], [0.0; 4]]);
}

#[test]
fn the_messages_are_those_of_a_real_keyboard() {
    let game = headless(|app| app).view(|mut messages: MessageReader<KeyboardInput>| {
        let told = |it: &KeyboardInput| format!("{:?} {:?} {}", it.state, it.text, it.repeat);
        Vec::from_iter(messages.read().map(told))
    });
    let key = KeyCode::KeyA;
    assert_eq!(
        frames(game, &[&[Release(key), Press(key), Press(key), Release(key), Release(key)]]),
        [["Pressed Some(\"a\") false", "Pressed Some(\"a\") true", "Released None false"]]
    );
}

#[test]
fn keys_have_their_meanings() {
    let character = |text: &str| Key::Character(text.into());
    for (code, meaning) in [
        (KeyCode::Digit7, character("7")),
        (KeyCode::Slash, character("/")),
        (KeyCode::Space, Key::Space),
        (KeyCode::ArrowLeft, Key::ArrowLeft),
        (KeyCode::ShiftRight, Key::Shift),
        (KeyCode::NumpadEnter, Key::Enter),
        (KeyCode::F5, Key::F5),
    ] {
        let game = headless(|app| app)
            .view(|keys: Res<ButtonInput<Key>>| Vec::from_iter(keys.get_pressed().cloned()));
        assert_eq!(frames(game, &[&[Press(code)]]), [[meaning]]);
    }
}
