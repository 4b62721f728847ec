//! The whole program: the menu or a game, and notices over either.

use anyhow::{Context, Result, ensure};
use macroquad::prelude::{Rect, clear_background, vec2};
use playproof_core::keys::Command;
use serde_json::{Value, json};

use crate::events::Event;
use crate::games::Title;
use crate::menu::Menu;
use crate::options::Options;
use crate::paint::{self, CORAL, MINT, NIGHT, STAGE};
use crate::platform;
use crate::session::AnySession;

/// A longer gap between frames means that the window was hidden or the computer asleep, and the
/// player was not playing.
const FRAME_SECONDS_MAX: f64 = 0.25;

const NOTICE_SECONDS: f64 = 8.0;
const NOTICE_LETTERS_PER_LINE: usize = 124;

struct Notice {
    text: String,
    is_error: bool,
    seconds_left: f64,
}

pub struct Arcade {
    options: Options,
    menu: Menu,
    /// The game in front of the menu, if there is one.
    session: Option<(Title, Box<dyn AnySession>)>,
    notice: Option<Notice>,
}

impl Arcade {
    pub fn new(options: Options) -> Result<Self> {
        ensure!(
            cfg!(feature = "controls") || !options.compare,
            "this build has no wrong rules to compare with: build it with `--features controls`"
        );
        let mut arcade = Arcade { options, menu: Menu::new(), session: None, notice: None };
        if let Some(title) = arcade.options.game {
            arcade.start(title, None)?;
        }
        Ok(arcade)
    }

    fn start(&mut self, title: Title, replay: Option<&str>) -> Result<()> {
        self.session = Some((title, title.session(&self.options, replay)?));
        self.notice = None;
        Ok(())
    }

    /// Watches a replay of the current game. A file does not say which game it is of.
    pub fn watch(&mut self, name: &str, bytes: &[u8]) -> Result<()> {
        let title = self.session.as_ref().map(|(title, _)| *title);
        let title = title.with_context(|| format!("choose the game first, then open {name}"))?;
        let text = str::from_utf8(bytes).with_context(|| format!("cannot read {name}"))?;
        self.start(title, Some(text)).with_context(|| format!("cannot play {name} in {title}"))
    }

    /// Plays what is left of the replay being watched.
    #[cfg(not(target_arch = "wasm32"))]
    pub fn skip_to_end(&mut self) {
        if let Some((_, session)) = &mut self.session {
            while session.step() {}
        }
    }

    pub fn handle(&mut self, event: &Event) {
        if let Err(error) = self.try_handle(event) {
            self.tell(format!("{error:#}"), true);
        }
    }

    fn try_handle(&mut self, event: &Event) -> Result<()> {
        match (event, &mut self.session) {
            (Event::File { name, bytes }, _) => self.watch(name, bytes)?,
            (_, None) => {
                if let Some(title) = self.menu.handle(event) {
                    self.start(title, None)?;
                }
            }
            (_, Some((title, session))) => match session.handle(event, &mut self.options) {
                Some(Command::Menu) => self.session = None,
                Some(Command::OpenReplay) => {
                    if let Some(advice) = platform::ask_for_replay() {
                        self.tell(advice.to_owned(), false);
                    }
                }
                Some(Command::SaveReplay) => {
                    let file = platform::save_replay(*title, &session.replay()?)?;
                    let text = format!(
                        "Saved {file}. Put it in games/suites/tests/replays/{title}/ to make it a test."
                    );
                    self.tell(text, false);
                }
                _ => {}
            },
        }
        Ok(())
    }

    pub fn tell(&mut self, text: String, is_error: bool) {
        self.notice = Some(Notice { text, is_error, seconds_left: NOTICE_SECONDS });
    }

    pub fn update(&mut self, seconds: f64) {
        let seconds = seconds.clamp(0.0, FRAME_SECONDS_MAX);
        if let Some((_, session)) = &mut self.session {
            session.update(seconds, &mut self.options);
        }
        self.notice.take_if(|notice| {
            notice.seconds_left -= seconds;
            notice.seconds_left <= 0.0
        });
    }

    pub fn draw(&self) {
        clear_background(NIGHT);
        paint::look(STAGE.center(), 1.0);
        match &self.session {
            Some((_, session)) => session.draw(&self.options),
            None => self.menu.draw(),
        }
        if let Some(notice) = &self.notice {
            let letters = Vec::from_iter(notice.text.replace('\n', " ").chars());
            let lines = letters.chunks(NOTICE_LETTERS_PER_LINE).map(String::from_iter);
            let height = 16.0 + 20.0 * lines.len() as f32;
            let area = Rect::new(24.0, STAGE.h - 4.0 - height, STAGE.w - 48.0, height);
            paint::rounded(area, 8.0, if notice.is_error { CORAL } else { MINT });
            for (row, line) in lines.enumerate() {
                let middle = vec2(area.center().x, area.y + 18.0 + 20.0 * row as f32);
                paint::centred(&line, middle, 16.0, NIGHT);
            }
        }
    }

    /// What is on the screen, for tests and for comparing two runs.
    pub fn describe(&self) -> Value {
        let session = self.session.as_ref();
        let mut all = session.map_or_else(|| json!({}), |(_, session)| session.describe());
        all["screen"] = json!(session.map_or("menu".to_owned(), |(title, _)| title.to_string()));
        all["notice"] = json!(self.notice.as_ref().map(|notice| &notice.text));
        all
    }
}
