//! Hand-written scenarios.

use super::{Check, Finding, Kind, Status, Subject};
use crate::game::{Input, Script, Start, Step, View};
use crate::options::Options;
use crate::play::{AnyGame, Factory, budgeted, guarded};

/// The length of the frames that a scenario's waits are cut into.
const FRAME_SECONDS: f64 = 1.0 / 60.0;

/// The most steps that one game in a scenario may take: over 46 hours at 60 fps.
const STEPS_MAX: usize = 10_000_000;

/// A scenario is cut off after this many steps when it is played as an example for a sweep.
const EXAMPLE_STEPS_MAX: usize = 10_000;

/// A game being played by hand. Each action returns the view after it.
pub struct Play<'a, I, V> {
    factory: &'a Factory<I, V>,
    game: Option<AnyGame<I, V>>,
    script: Script<I>,
    /// Stays set when the game panics, which tells that apart from a failed assertion.
    in_game: bool,
    steps_max: usize,
}

impl<'a, I: Input, V: View> Play<'a, I, V> {
    fn new(factory: &'a Factory<I, V>, steps_max: usize) -> Self {
        let script = Script::new(Start::default());
        Play { factory, game: None, script, in_game: false, steps_max }
    }

    /// Applies one input.
    pub fn input(&mut self, input: I) -> V {
        self.step(Step::Input(input))
    }

    /// Lets exactly one frame of `seconds` pass.
    #[track_caller]
    pub fn frame(&mut self, seconds: f64) -> V {
        assert!(seconds.is_finite() && seconds >= 0.0, "a frame cannot last {seconds} seconds");
        self.step(Step::Frame(seconds))
    }

    /// Lets `seconds` pass at 60 frames a second, the last frame cut short to end on time.
    #[track_caller]
    pub fn wait(&mut self, seconds: f64) -> V {
        assert!(seconds.is_finite() && seconds >= 0.0, "a wait cannot last {seconds} seconds");
        let mut waited = 0.0;
        while waited + FRAME_SECONDS < seconds {
            self.step(Step::Frame(FRAME_SECONDS));
            waited += FRAME_SECONDS;
        }
        self.step(Step::Frame(seconds - waited))
    }

    /// The game as it is now.
    pub fn view(&mut self) -> V {
        self.with_game(|game, _| game.view())
    }

    /// Throws the game away and starts a fresh one.
    pub fn restart(&mut self) -> V {
        self.restart_from(self.script.start.clone())
    }

    /// Throws the game away and starts a fresh one with another seed or level.
    pub fn restart_from(&mut self, start: Start) -> V {
        self.game = None;
        self.script = Script::new(start);
        self.view()
    }

    fn step(&mut self, step: Step<I>) -> V {
        let steps_max = self.steps_max;
        assert!(
            self.script.steps.len() < steps_max,
            "the game has not ended after {steps_max} steps"
        );
        self.script.steps.push(step);
        self.with_game(|game, steps| game.play(&steps[steps.len() - 1]))
    }

    fn with_game(&mut self, act: impl FnOnce(&mut AnyGame<I, V>, &[Step<I>]) -> V) -> V {
        self.in_game = true;
        let game = self.game.get_or_insert_with(|| self.factory.build(&self.script.start));
        let view = budgeted(|| act(game, &self.script.steps));
        self.in_game = false;
        view
    }
}

pub(crate) struct Scenario<F>(pub F);

impl<I: Input, V: View, F: Fn(&mut Play<'_, I, V>) + Send + Sync> Check<I, V> for Scenario<F> {
    fn kind(&self) -> Kind {
        Kind::Scenario
    }

    fn run(&self, name: &str, subject: &Subject<I, V>) -> Finding {
        let mut play = Play::new(&subject.player.factory, STEPS_MAX);
        let Err(panic) = guarded(|| self.0(&mut play)) else {
            return Finding::new(Status::Held, "");
        };
        let (status, headline) = match play.in_game {
            true => (Status::Undecided, format!("the game panicked in {name}: {panic}")),
            false => (Status::Broke, format!("{name} failed: {panic}")),
        };
        subject.failure(status, &headline, &play.script)
    }

    fn example(&self, _: &str, games: &Factory<I, V>, _: &Options) -> Option<Script<I>> {
        let mut play = Play::new(games, EXAMPLE_STEPS_MAX);
        _ = guarded(|| self.0(&mut play));
        (!play.in_game).then_some(play.script)
    }
}
