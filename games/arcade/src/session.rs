//! One game being played or watched, and what all four share: pausing, restarting and recording.

use anyhow::{Context, Result};
use macroquad::prelude::{Rect, vec2};
use playproof_core::keys::{COMMANDS, Command};
use playproof_reports::replay::{self, STEPS_MAX};
use playproof_reports::script::{Script, Start, Step};
use serde_json::{Value, json};

use crate::button::{Action, Button};
use crate::clock::{HeldKeys, Metronome};
use crate::events::Event;
use crate::games::Cabinet;
use crate::options::Options;
use crate::paint::{self, AMBER, BANNER_BUTTON, INK, MUTED, PANEL, STAGE};
use crate::playback::Playback;

const HEADER: Rect = Rect { x: 8.0, y: 8.0, w: 944.0, h: 48.0 };

/// A [`Session`] of any game.
pub trait AnySession {
    /// Acts on an event, and hands back a command that is for the arcade to carry out.
    fn handle(&mut self, event: &Event, options: &mut Options) -> Option<Command>;
    fn update(&mut self, seconds: f64, options: &mut Options);
    /// Plays the next step of the replay being watched, and says whether there was one.
    fn step(&mut self) -> bool;
    fn draw(&self, options: &Options);
    /// What has been played, as the text of a replay file.
    fn replay(&self) -> Result<String>;
    fn describe(&self) -> Value;
}

pub struct Session<C: Cabinet> {
    cabinet: C,
    /// Every step that the game has been given.
    recording: Script<C::Input>,
    /// If there is one, it plays instead of the player.
    playback: Option<Playback<C::Input>>,
    is_paused: bool,
    held: HeldKeys,
    /// The frames of the computer that was picked.
    computer: Metronome,
}

impl<C: Cabinet> Session<C> {
    /// A new game, or the start of a replay.
    pub fn open(options: &Options, replay: Option<&str>) -> Result<Box<dyn AnySession>> {
        let session = match replay.map(replay::from_text).transpose()? {
            Some(Script { start, steps }) => Self::new(start, Some(Playback::new(steps))),
            None => Self::new(options.start(C::TITLE), None),
        };
        Ok(Box::new(session?))
    }

    fn new(start: Start, playback: Option<Playback<C::Input>>) -> Result<Self> {
        let cabinet = C::new(&start).with_context(|| {
            let levels = (0..).take_while(|&level| C::on_level(level).is_some()).count();
            // A file counts from 0, and a person from 1.
            let first = usize::from(playback.is_none());
            let (asked, last) = (start.level + first, levels - 1 + first);
            format!("there is no level {asked}: the levels of {} are {first} to {last}", C::TITLE)
        })?;
        Ok(Session {
            cabinet,
            recording: Script::new(start),
            playback,
            is_paused: false,
            held: HeldKeys::default(),
            computer: Metronome::default(),
        })
    }

    fn restart(&mut self, options: &Options) {
        let mut start = self.recording.start.clone();
        match &mut self.playback {
            Some(playback) => playback.rewind(),
            None => start.seed = options.start(C::TITLE).seed,
        }
        *self =
            Self::new(start, self.playback.take()).expect("it has started on this level before");
    }

    /// The only way into the game, so that a recording misses nothing.
    fn play(&mut self, step: Step<C::Input>) {
        match step {
            Step::Input(input) => self.cabinet.input(input),
            Step::Frame(seconds) => self.cabinet.tick(seconds),
        }
        if self.recording.steps.len() < STEPS_MAX {
            self.recording.steps.push(step);
        }
    }

    fn is_live(&self) -> bool {
        self.playback.is_none() && !self.is_paused && self.cabinet.ending().is_none()
    }

    /// What a key does, and whether it repeats.
    fn binding(&self, name: &str) -> Option<(Action<C::Input>, bool)> {
        match C::KEYS.find(name).filter(|_| self.is_live()) {
            Some(input) => Some((Action::Play(input), C::KEYS.repeats(name))),
            None => Some((Action::Command(COMMANDS.find(name)?), COMMANDS.repeats(name))),
        }
    }

    fn act(&mut self, action: Action<C::Input>, options: &mut Options) -> Option<Command> {
        match action {
            Action::Play(input) if self.is_live() => self.play(Step::Input(input)),
            Action::Play(_) => {}
            Action::Command(Command::Pause) => self.is_paused.toggle(),
            Action::Command(Command::Restart) => match self.restart_input() {
                Some(input) => {
                    self.is_paused = false;
                    self.play(Step::Input(input));
                }
                None => self.restart(options),
            },
            Action::Command(Command::Step) => self.is_paused |= self.step(),
            Action::Command(Command::Computer(fps)) if C::PICKS_COMPUTER => {
                (options.fps, self.computer) = (fps, Metronome::default());
            }
            Action::Command(Command::Compare) if C::PICKS_COMPUTER => {
                options.compare = cfg!(feature = "controls") && !options.compare;
            }
            Action::Command(command) => return Some(command),
        }
        None
    }

    /// The game's own way to restart, if it has one and is being played.
    fn restart_input(&self) -> Option<C::Input> {
        C::KEYS.find("r").filter(|_| self.playback.is_none())
    }

    /// The message over the board, and its button. A replay has none, so that its end can be seen.
    fn banner(&self) -> Option<(&str, String, Button<C::Input>)> {
        let button = |label, command| Button::command(BANNER_BUTTON, label, command).lit(true);
        match self.cabinet.ending() {
            _ if self.playback.is_some() => None,
            Some((title, detail)) => {
                Some((title, detail, button("Play again (R)", Command::Restart)))
            }
            None if self.is_paused => {
                Some(("Paused", "Escape or P goes on".to_owned(), button("Go on", Command::Pause)))
            }
            None => None,
        }
    }

    fn buttons(&self, options: &Options) -> Vec<Button<C::Input>> {
        let header = [
            Some(("Menu", Command::Menu)),
            Some(("Open replay", Command::OpenReplay)),
            Some(("Save replay", Command::SaveReplay)),
            Some(("Restart", Command::Restart)),
            Some((if self.is_paused { "Go on" } else { "Pause" }, Command::Pause)),
            self.playback.as_ref().map(|_| ("Step", Command::Step)),
        ];
        let header = (1..).zip(header.into_iter().flatten()).map(|(place, (label, command))| {
            let area = Rect::new(HEADER.right() - 104.0 * place as f32, HEADER.y + 8.0, 96.0, 32.0);
            Button::command(area, label, command)
        });
        let mut own = self.cabinet.buttons(options);
        own.retain(|button| self.is_live() || matches!(button.action, Action::Command(_)));
        header.chain(own).collect()
    }

    fn footer(&self) -> String {
        let Some(playback) = &self.playback else {
            return format!("{}   R restart   P pause   M menu", C::HELP);
        };
        let (played, steps) = playback.progress();
        let latest = match playback.latest() {
            Some(Step::Input(input)) => format!("input {}", json!(input)),
            Some(Step::Frame(seconds)) => format!("frame {seconds:.4} s"),
            None => "the start".to_owned(),
        };
        format!(
            "Replay, step {played} of {steps}: {latest:<24} . step   R again   P pause   M menu"
        )
    }
}

impl<C: Cabinet> AnySession for Session<C> {
    fn handle(&mut self, event: &Event, options: &mut Options) -> Option<Command> {
        let action = match event {
            Event::Press(name) => {
                let (action, repeats) = self.binding(name)?;
                if repeats {
                    self.held.press(name);
                }
                action
            }
            Event::Tap(at) => {
                let on_banner = self.banner().map(|(.., button)| button);
                let mut buttons = on_banner.into_iter().chain(self.buttons(options));
                match buttons.find(|button| button.area.contains(*at)) {
                    Some(button) => button.action,
                    None => Action::Play(self.cabinet.tap(*at, options)?),
                }
            }
            Event::Release(name) => {
                self.held.release(name);
                return None;
            }
            Event::Left => {
                self.held = HeldKeys::default();
                self.is_paused |= self.is_live() && self.cabinet.is_running();
                return None;
            }
            Event::File { .. } => return None,
        };
        self.act(action, options)
    }

    fn update(&mut self, seconds: f64, options: &mut Options) {
        for name in self.held.due(seconds, C::REPEAT_SECONDS) {
            if let Some((action, _)) = self.binding(&name) {
                self.act(action, options);
            }
        }
        let steps = match (&mut self.playback, options.fps.filter(|_| C::PICKS_COMPUTER)) {
            _ if self.is_paused => Vec::new(),
            (Some(playback), _) => playback.due(seconds),
            _ if !self.cabinet.is_running() => Vec::new(),
            (None, Some(fps)) => {
                let frame_seconds = 1.0 / f64::from(fps);
                vec![Step::Frame(frame_seconds); self.computer.due(seconds, frame_seconds)]
            }
            (None, None) => vec![Step::Frame(seconds)],
        };
        steps.into_iter().for_each(|step| self.play(step));
        self.cabinet.animate(seconds as f32);
    }

    fn step(&mut self) -> bool {
        let step = self.playback.as_mut().and_then(Playback::step);
        step.map(|step| self.play(step)).is_some()
    }

    fn draw(&self, options: &Options) {
        self.cabinet.draw_board(options);
        self.cabinet.draw_figures(options, self.is_live());
        paint::rounded(HEADER, 12.0, PANEL);
        paint::text(C::NAME, vec2(HEADER.x + 16.0, HEADER.center().y), 32.0, INK);
        self.buttons(options).iter().for_each(Button::draw);
        let colour = if self.playback.is_some() { AMBER } else { MUTED };
        paint::centred(&self.footer(), vec2(STAGE.center().x, 618.0), 16.0, colour);
        if let Some((title, detail, button)) = self.banner() {
            paint::banner(title, &detail);
            button.draw();
        }
    }

    fn replay(&self) -> Result<String> {
        Ok(replay::to_text(&self.recording, &format!("{}, played in the arcade", C::TITLE))?)
    }

    fn describe(&self) -> Value {
        let progress = self.playback.as_ref().map(Playback::progress);
        json!({
            "is_paused": self.is_paused,
            "steps": self.recording.steps.len(),
            "steps_left": progress.map(|(played, steps)| steps - played),
            "game": self.cabinet.describe(),
            "exact": self.cabinet.exact(),
        })
    }
}
