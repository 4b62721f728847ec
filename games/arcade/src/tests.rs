//! The arcade without a window: events and time go in, and its description comes out.

use clap::Parser;
use macroquad::prelude::{Vec2, vec2};
use serde_json::{Value, json};

use crate::arcade::Arcade;
use crate::events::Event;
use crate::games::Title;
use crate::options::Options;
use crate::paint::{BANNER_BUTTON, STAGE};

/// A frame time that adds up exactly.
const FRAME_SECONDS: f64 = 1.0 / 64.0;

fn options(command_line: &str) -> Options {
    Options::parse_from(format!("arcade {command_line}").split_whitespace())
}

struct Player(Arcade);

impl Player {
    fn new(command_line: &str) -> Self {
        Player(Arcade::new(options(command_line)).unwrap())
    }

    fn on(&mut self, event: Event) -> &mut Self {
        self.0.handle(&event);
        self
    }

    fn hold(&mut self, name: &str) -> &mut Self {
        self.on(Event::Press(name.to_owned()))
    }

    fn release(&mut self, name: &str) -> &mut Self {
        self.on(Event::Release(name.to_owned()))
    }

    fn press(&mut self, names: &str) -> &mut Self {
        names.split(' ').fold(self, |player, name| player.hold(name).release(name))
    }

    fn tap(&mut self, at: Vec2) -> &mut Self {
        self.on(Event::Tap(at))
    }

    fn open(&mut self, steps: &str) -> &mut Self {
        let bytes = format!("playproof replay 1\n{steps}\nend\n").into_bytes();
        self.on(Event::File { name: "bug.replay".to_owned(), bytes })
    }

    fn wait(&mut self, seconds: f64) -> &mut Self {
        (0..(seconds / FRAME_SECONDS) as usize).for_each(|_| self.0.update(FRAME_SECONDS));
        self
    }

    fn see(&self, pointer: &str) -> Value {
        self.0.describe().pointer(pointer).unwrap_or_else(|| panic!("no {pointer}")).clone()
    }
}

#[test]
fn the_menu_starts_each_game_by_number_by_arrows_and_by_a_tap() {
    let mut player = Player::new("");
    for (key, game) in [("1", "stackup"), ("2", "maze"), ("3", "switches"), ("4", "blocks")] {
        assert_eq!(player.press(key).see("/screen"), game);
        assert_eq!(player.press("m").see("/screen"), "menu");
    }
    assert_eq!(player.press("right left left enter").see("/screen"), "switches");
    assert_eq!(player.press("m").tap(vec2(700.0, 200.0)).see("/screen"), "maze");
}

#[test]
fn stackup_drops_on_a_tap_stands_still_in_a_pause_and_starts_over() {
    let mut player = Player::new("stackup");
    assert_eq!(player.wait(1.25).tap(vec2(20.0, 300.0)).see("/game/score"), 4);
    let before = player.see("/exact");
    assert_eq!(player.press("escape").wait(1.0).press("space").see("/exact"), before);
    assert_eq!(player.press("p space").see("/game/is_over"), true);
    assert_eq!(player.tap(BANNER_BUTTON.center()).see("/game/score"), 0);
    assert_eq!(player.wait(1.0).press("r").see("/game/offset"), -150.0);
}

#[test]
fn leaving_the_window_pauses_and_lets_go_of_the_keys() {
    let mut player = Player::new("blocks");
    assert_eq!(player.hold("left").on(Event::Left).see("/is_paused"), true);
    assert_eq!(player.press("p").wait(0.5).see("/game/piece/x"), 2);
}

#[test]
fn a_long_sleep_does_not_play_the_game_out() {
    let mut player = Player::new("blocks");
    player.0.update(3600.0);
    assert_eq!(player.see("/game/piece/y"), -1);
}

#[test]
fn a_held_key_walks_on_after_a_delay_and_hands_back_to_the_one_before() {
    let mut player = Player::new("switches");
    assert_eq!(player.press("down").hold("right").wait(0.15).see("/game/player"), json!([2, 2]));
    assert_eq!(player.wait(0.25).see("/game/player"), json!([4, 2]));
    assert_eq!(player.hold("a").wait(0.25).see("/game/player"), json!([2, 2]));
    assert_eq!(player.release("a").wait(0.25).see("/game/player"), json!([3, 2]));
    assert_eq!(player.release("right").wait(1.0).see("/game/player"), json!([3, 2]));
}

#[test]
fn a_held_space_drops_one_piece() {
    assert_eq!(Player::new("blocks").hold("space").wait(1.0).see("/game/pieces_locked"), 1);
}

#[test]
fn the_puzzle_has_taps_and_buttons() {
    let mut player = Player::new("switches");
    let right = vec2(760.0, STAGE.center().y);
    assert_eq!(player.tap(right).tap(right).tap(vec2(5.0, 300.0)).see("/game/moves"), 2);
    assert_eq!(player.tap(vec2(400.0, 570.0)).see("/game/player"), json!([2, 1]));
    assert_eq!(player.tap(vec2(550.0, 570.0)).see("/game/moves"), 0);
    for (key, times) in [("d", 7), ("a", 3), ("s", 3), ("d", 5)] {
        (0..times).for_each(|_| _ = player.press(key));
    }
    assert_eq!(player.tap(BANNER_BUTTON.center()).see("/game/level"), 2);
    assert_eq!(player.press("s r").see("/game/total_moves"), 18);
}

#[test]
fn a_door_slides_open_and_shut() {
    let mut player = Player::new("switches");
    player.press("d d d d d d d");
    let part_way = player.wait(0.1).see("/game/doors/0").as_f64().unwrap();
    assert!((0.3..0.7).contains(&part_way), "{part_way}");
    assert_eq!(player.wait(0.2).see("/game/doors"), json!([1.0, 0.0, 0.0, 0.0]));
    assert_eq!(player.press("u").wait(0.3).see("/game/doors/0"), 0.0);
}

#[test]
fn the_seed_decides_the_floor_and_nothing_else() {
    let [first, again, other] =
        [1, 1, 2].map(|seed| Player::new(&format!("switches --seed {seed}")));
    assert_eq!(first.see("/game/floor"), again.see("/game/floor"));
    assert_ne!(first.see("/game/floor"), other.see("/game/floor"));
    assert_eq!(first.see("/exact"), other.see("/exact"));
}

#[test]
fn the_start_level_is_for_the_named_game_alone() {
    let mut player = Player::new("switches --level 6");
    assert_eq!(player.see("/game/level"), 6);
    assert_eq!(player.press("m 1").see("/screen"), "stackup");
}

#[test]
fn the_picked_computer_decides_the_frames_and_outlasts_a_restart() {
    for (key, fps) in [("1", 12), ("2", 24), ("3", 60), ("4", 120), ("5", 144), ("0", 64)] {
        let mut player = Player::new("maze --fps 30");
        let frames =
            player.press(key).press("r right").wait(1.0).see("/steps").as_i64().unwrap() - 1;
        assert!((fps - 1..=fps).contains(&frames), "{frames} frames at {fps} fps");
    }
}

#[test]
fn a_tap_steers_the_maze_towards_it() {
    let mut player = Player::new("maze");
    assert_eq!(player.tap(STAGE.center()).wait(1.5).see("/game/shipped/player"), json!([6.0, 7.0]));
}

#[test]
fn whatever_is_played_can_be_watched_to_the_same_bits() {
    let keys = ["left", "right", "up", "down", "z", "enter", "p", "p", "2", "0", "r", "space"];
    let dice = macroquad::rand::RandGenerator::new();
    for title in [Title::Stackup, Title::Maze, Title::Switches, Title::Blocks] {
        let mut options = options("");
        let mut played = title.session(&options, None).unwrap();
        let mut longest = 0;
        for _ in 0..100 {
            let key = keys[dice.gen_range(0, keys.len())];
            played.handle(&Event::Press(key.to_owned()), &mut options);
            (0..8).for_each(|_| played.update(dice.gen_range(0.0, 0.1), &mut options));
            let mut watched = title.session(&options, Some(&played.replay().unwrap())).unwrap();
            watched.update(1e6, &mut options);
            assert_eq!(watched.describe()["exact"], played.describe()["exact"], "{title}");
            longest = longest.max(watched.describe()["steps"].as_u64().unwrap());
        }
        assert!(longest > 20, "{title} recorded only {longest} steps");
    }
}

#[test]
fn a_replay_is_paced_and_can_be_stepped_and_begun_again_but_not_played_in() {
    let mut player = Player::new("blocks");
    player.open("input \"Left\" x2\nframe 1\ninput \"HardDrop\"");
    assert_eq!(player.press("space").wait(0.25).see("/steps_left"), 3);
    assert_eq!(player.wait(1.0).see("/steps_left"), 2);
    assert_eq!(player.wait(0.25).see("/game/pieces_locked"), 1);
    assert_eq!(player.press("r .").wait(5.0).see("/steps_left"), 3);
    assert_eq!(player.press("p").wait(5.0).see("/steps_left"), 0);
}

#[test]
fn a_replay_that_cannot_be_played_leaves_the_game_as_it_was_and_says_why() {
    let mut player = Player::new("");
    assert_eq!(player.open("").see("/notice"), "choose the game first, then open bug.replay");
    let before = player.press("1").wait(1.0).see("/exact");
    assert_eq!(
        player.open("input \"Left\"").see("/notice"),
        "cannot play bug.replay in stackup: line 2: `\"Left\"` is not this game's input in JSON: \
         unknown variant `Left`, expected `Drop` or `DropAt`"
    );
    assert_eq!(
        player.open("start {\"level\":2}").see("/notice"),
        "cannot play bug.replay in stackup: there is no level 2: the levels of stackup are 0 to 1"
    );
    assert_eq!(player.see("/exact"), before);
    assert_eq!(player.wait(8.0).see("/notice"), Value::Null);
}

#[cfg(feature = "controls")]
mod controls {
    use super::*;

    #[test]
    fn at_24_fps_the_zone_has_a_ring_on_every_other_square() {
        let mut player = Player::new("maze --compare --fps 24");
        player.press("right").wait(1.5);
        let rings = |columns: &[u8]| Value::from_iter(columns.iter().map(|x| json!([x, 7])));
        assert_eq!(player.see("/game/zone/rings"), rings(&[1, 3, 5, 7]));
        assert_eq!(player.see("/game/shipped/rings"), rings(&[1, 2, 3, 4, 5, 6]));
    }
}
