//! The code of `docs/tutorial.md`, with its bug.

#![expect(dead_code, reason = "`main` is only shown")]

use playproof::matrix::Expect;

mod revolver {
    pub struct Gun {
        pub loaded: u32,
        pub spare: u32,
        reload_seconds_left: Option<f64>,
    }

    impl Gun {
        pub fn with_spare(spare: u32) -> Self {
            Gun { loaded: 6, spare, reload_seconds_left: None }
        }

        pub fn fire(&mut self) {
            self.loaded = self.loaded.saturating_sub(1);
        }

        pub fn reload(&mut self) {
            self.reload_seconds_left.get_or_insert(0.5);
        }

        pub fn advance(&mut self, seconds: f64) {
            self.reload_seconds_left = self.reload_seconds_left.map(|left| left - seconds);
            if self.reload_seconds_left.take_if(|left| *left <= 0.0).is_some() {
                let taken = self.spare.min(6);
                self.loaded += taken;
                self.spare -= taken;
            }
        }
    }
}

use playproof::{Game, Suite};
use revolver::Gun;
use serde::{Deserialize, Serialize};

struct Play(Gun);

#[derive(Clone, Serialize, Deserialize)]
enum Input {
    Fire,
    Reload,
}

#[derive(Serialize)]
struct View {
    loaded: u32,
    spare: u32,
}

impl Game for Play {
    type Input = Input;
    type View = View;

    fn input(&mut self, input: &Input) {
        match input {
            Input::Fire => self.0.fire(),
            Input::Reload => self.0.reload(),
        }
    }

    fn tick(&mut self, seconds: f64) {
        self.0.advance(seconds);
    }

    fn view(&mut self) -> View {
        View { loaded: self.0.loaded, spare: self.0.spare }
    }
}

fn main() -> std::process::ExitCode {
    Suite::new("revolver", |_start| Play(Gun::with_spare(12)))
        .inputs([Input::Fire, Input::Reload])
        .always("holds_six", |now| now.loaded <= 6)
        .sometimes("runs_dry", |now| now.loaded + now.spare == 0)
        .run()
}

#[test]
fn the_tutorial_shows_the_real_failure_and_its_later_checks_see_the_bug_too() {
    let suite = Suite::new("revolver", |_start| Play(Gun::with_spare(12)))
        .inputs([Input::Fire, Input::Reload])
        .always("holds_six", |now| now.loaded <= 6)
        .scenario("reload_refills", |play| {
            assert_eq!(play.input(Input::Fire).loaded, 5);
            play.input(Input::Reload);
            assert_eq!(play.frame(0.5).loaded, 6);
        })
        .frame_rates("reload_time", |plan| {
            let plan = plan.input(Input::Fire).input(Input::Reload).wait(1.0);
            plan.time_until("reloaded", |now| now.spare == 11, Expect::value(0.5))
        });
    let results = suite.results();
    assert!(results.iter().all(|result| result.outcome == playproof::Outcome::Failed));
    let page = include_str!("../../../docs/tutorial.md").replace('\r', "");
    assert!(page.contains(&results[0].message), "{}", results[0].message);
}
