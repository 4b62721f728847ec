//! Playproof's four reference games behind one menu, on the desktop and in a browser.
//!
//! No rule lives here. Keys go through the tables in `playproof_core::keys`, inputs and frames go
//! to the core's games, and what comes back is drawn.

mod arcade;
mod button;
mod clock;
mod events;
mod games;
mod menu;
mod options;
mod paint;
mod platform;
mod playback;
mod session;
#[cfg(test)]
mod tests;

use std::cell::RefCell;
use std::process::ExitCode;
use std::rc::Rc;

use macroquad::prelude::{Conf, get_time, next_frame};

use crate::arcade::Arcade;

fn main() -> ExitCode {
    platform::run()
}

/// Opens the window and runs the arcade in it. On the web this returns at once.
fn show(arcade: Rc<RefCell<Arcade>>) {
    let window = Conf {
        window_title: "Playproof arcade".to_owned(),
        window_width: paint::STAGE.w as i32,
        window_height: paint::STAGE.h as i32,
        high_dpi: true,
        sample_count: 4,
        ..Conf::default()
    };
    macroquad::Window::from_config(window, async move {
        let listener = events::Listener::new();
        let mut was = get_time();
        loop {
            let now = get_time();
            {
                let mut arcade = arcade.borrow_mut();
                listener.take().iter().for_each(|event| arcade.handle(event));
                arcade.update(now - was);
                arcade.draw();
            }
            was = now;
            next_frame().await;
        }
    });
}
