//! The manual's short examples, each among the names that it takes for granted.

#![expect(dead_code, reason = "they are compiled, and other tests show what they do")]

use std::process::ExitCode;

use playproof::matrix::{Plan, Recording};
use playproof::{Game, Suite};
use serde::{Deserialize, Serialize};

#[derive(Clone, Serialize, Deserialize)]
enum Key {
    Jump,
    Pause,
    Next,
    Left,
    Up,
    Right,
    Down,
}

/// Stands in for the game and the view of every example.
#[derive(Clone, Default, Serialize)]
struct Anything {
    x: usize,
    y: i32,
    position: Position,
    enemies: u32,
    slide: u32,
    has_key: bool,
    is_in_a_wall: bool,
    is_paused: bool,
    is_won: bool,
}

impl Game for Anything {
    type Input = Key;
    type View = Anything;

    fn input(&mut self, _key: &Key) {}

    fn tick(&mut self, _seconds: f64) {}

    fn view(&mut self) -> Anything {
        self.clone()
    }
}

impl Anything {
    fn new() -> Self {
        Self::default()
    }
}

fn sweeps() -> ExitCode {
    type Spawner = Anything;
    Suite::new("arena", |_start| Spawner::new())
        .inputs([Key::Jump, Key::Pause])
        .each_step("pause_holds", |was, now| !was.is_paused || now.enemies == was.enemies)
        .sometimes("fills_up", |now| now.enemies >= 10)
        .run()
}

fn deep_bugs(suite: Suite<Key, Anything>) -> Suite<Key, Anything> {
    suite.explore(|hero| (hero.x, hero.y, hero.has_key))
}

fn frame_rates() -> ExitCode {
    type Hero = Anything;
    use playproof::matrix::Expect;

    Suite::new("hero", |_start| Hero::new())
        .always("never_in_a_wall", |now| !now.is_in_a_wall)
        .frame_rates("runs", |plan| plan.input(Key::Right).wait(5.0))
        .frame_rates("jumps", |plan| {
            let plan = plan.input(Key::Jump).wait(1.0);
            plan.highest("height", |now| now.y, Expect::value(150).within(2.5))
        })
        .run()
}

fn recorded_frames(plan: Plan<Key, Anything>) -> Plan<Key, Anything> {
    plan.recorded(Recording::file("tests/steam-deck.csv"))
        .recorded(Recording::file("tests/laptop.csv").application("hero.exe"))
        .recorded(Recording::seconds("stutter", [0.016, 0.016, 0.12]))
}

fn situations() -> Suite<Key, Anything> {
    use Key as Say;
    enum Remote {}
    impl Remote {
        #[expect(clippy::new_ret_no_self, reason = "a stand-in")]
        fn new(_has_network: bool, _level: usize) -> Anything {
            Anything::new()
        }
    }
    Suite::new("remote", |start| {
        Remote::new(start.situation("network").unwrap_or(true), start.level)
    })
    .frame_rates("advances", |plan| {
        plan.across("network", [true, false])
            .levels(0..3)
            .game_seeds([1, 2])
            .input(Say::Next)
            .wait(2.0)
            .ends("moved_on", |now| now.slide == 1)
    })
}

#[derive(Clone, PartialEq, Eq, Hash, Serialize, Default, Copy)]
struct Position {
    has_key: bool,
}

fn levels() -> ExitCode {
    use Key::{Down, Left, Right, Up};
    type Board = Anything;
    enum Boxes {}
    impl Boxes {
        fn on_level(_level: usize) -> Anything {
            Anything::new()
        }
    }
    use playproof::search::Level;

    let level =
        Level::new([Left, Up, Right, Down], |view: &Board| view.position, |view| view.is_won)
            .recorded_in("tests/solutions");

    Suite::new("boxes", |start| Boxes::on_level(start.level))
        .level("first_door", level.index(0).par(18))
        .level("vault", level.index(1).never_stuck().needs("the key", |at| at.has_key))
        .run()
}

fn reports() -> ExitCode {
    type Walker = Anything;
    Suite::new("walk", |_start| Walker::new())
        .draw(|now| ".".repeat(now.x) + "@")
        .always("stays_on_the_ledge", |now| now.x < 9)
        .run()
}

mod game_loops {
    use playproof::matrix::Expect;
    use playproof::{Game, Suite};

    use crate::rules::{Hero, Input};

    struct Play(Hero);

    impl Game for Play {
        type Input = Input;
        type View = Hero;

        fn input(&mut self, input: &Input) {
            self.0.press(input);
        }

        fn tick(&mut self, seconds: f64) {
            self.0.advance(seconds);
        }

        fn view(&mut self) -> Hero {
            self.0.clone()
        }
    }

    fn main() -> std::process::ExitCode {
        Suite::new("hero", |_start| Play(Hero::default()))
            .inputs([Input::Jump])
            .always("above_the_ground", |now| now.height >= 0.0)
            .frame_rates("jump", |plan| {
                let plan = plan.input(Input::Jump).wait(1.5);
                plan.highest("height", |now| now.height, Expect::value(150).within(2.5))
            })
            .run()
    }
}
