//! What must be true of Stackup, under any rules.

use playproof::{Dice, Game, Play, Start, Suite};
use playproof_core::stackup::{Block, Landing, Rules, Swing, Tap, Tower};
use serde::Serialize;

#[derive(Clone, PartialEq, Serialize)]
pub struct View {
    top: Block,
    width: f64,
    height: u32,
    score: u32,
    streak: u32,
    is_over: bool,
    offset: f64,
    speed: f64,
    /// What the latest step dropped.
    landing: Option<Landing>,
}

pub struct Stackup<R> {
    tower: Tower<R>,
    landing: Option<Landing>,
}

impl<R: Rules> Game for Stackup<R> {
    type Input = Tap;
    type View = View;

    fn input(&mut self, tap: &Tap) {
        self.landing = self.tower.apply(*tap);
    }

    fn tick(&mut self, seconds: f64) {
        self.landing = None;
        self.tower.advance(seconds);
    }

    fn view(&mut self) -> View {
        let Stackup { tower, landing } = self;
        View {
            top: tower.top(),
            width: tower.top().width(),
            height: tower.height(),
            score: tower.score(),
            streak: tower.streak(),
            is_over: tower.is_over(),
            offset: tower.offset(),
            speed: tower.speed(),
            landing: *landing,
        }
    }
}

/// The level whose base has edges and a width that binary cannot hold.
const AWKWARD_LEVEL: usize = 1;

const BILLIONTH: f64 = 1e-9;

pub fn under<R: Rules + Copy>(rules: R) -> impl Fn(&Start) -> Stackup<R> {
    move |start| {
        let base = Tower::numbered_base(start.level).expect("no such level");
        Stackup { tower: Tower::with_rules(rules, base), landing: None }
    }
}

/// Plays like someone who is good at it: a blind drop would end most runs at once.
fn aim(now: &View, dice: &mut Dice) -> Option<Tap> {
    Some(match dice.below(20) {
        0 => Tap::Drop,
        1..8 => Tap::DropAt(now.width * dice.between(-0.05..0.05)),
        _ => Tap::DropAt(now.width * dice.between(-0.4..0.4)),
    })
}

/// The rules that a sweep tests after every step.
pub fn sweep<R: Rules + Copy + Send + Sync + 'static>(rules: R) -> Suite<Tap, View> {
    let has_landed = |was: &View, now: &View| now.height > was.height;
    Suite::new("stackup", under(rules))
        .inputs_from_view(aim)
        .steps_max(60)
        .always("has_width", |now| now.width > 0.0)
        .always("swing_stays_in_reach", |now| now.offset.abs() <= Swing::REACH)
        .each_step("never_grows", |was, now| now.width <= was.width)
        .each_step("never_pokes_out", |was, now| {
            was.top.left <= now.top.left && now.top.right <= was.top.right
        })
        .always("slice_is_the_overhang", |now| {
            now.landing.is_none_or(|Landing { dropped, kept, sliced, .. }| {
                let kept_width = if kept.is_some() { now.width } else { 0.0 };
                sliced == (dropped.right - dropped.left) - kept_width && sliced >= 0.0
            })
        })
        .each_step("perfect_drops_lose_nothing", |was, now| {
            now.landing.is_none_or(|landing| !landing.is_perfect || now.top == was.top)
        })
        .each_step("scores_and_streaks", |was, now| {
            let earned = (now.height - was.height, now.score - was.score, now.streak);
            earned
                == match now.landing {
                    None => (0, 0, was.streak),
                    Some(Landing { kept: None, .. }) => (0, 0, 0),
                    Some(Landing { is_perfect: false, .. }) => (1, 1, 0),
                    Some(Landing { is_perfect: true, .. }) => (1, 4, was.streak + 1),
                }
        })
        .each_step("a_miss_ends_the_run", |was, now| {
            now.is_over
                == (was.is_over || now.landing.is_some_and(|landing| landing.kept.is_none()))
        })
        .each_step("an_ended_run_stands_still", |was, now| {
            !was.is_over || *now == View { landing: None, ..*was }
        })
        .each_step("enters_from_the_far_edge", move |was, now| {
            !has_landed(was, now) || now.offset == -Swing::REACH
        })
        .each_step("speeds_up_with_height", move |was, now| {
            has_landed(was, now) == (now.speed > was.speed)
        })
        .sometimes("builds_a_streak", |now| now.streak >= 3)
        .sometimes("gets_narrow", |now| now.width < 2.0)
        .sometimes("misses", |now| now.is_over)
}

pub fn checks<R: Rules + Copy + Send + Sync + 'static>(rules: R) -> Suite<Tap, View> {
    sweep(rules)
        .scenario("touching_edges_end_the_run", |play| {
            for offset in [100.0, -100.0, 100.0 + BILLIONTH, -100.0 - BILLIONTH] {
                play.restart();
                assert!(play.input(Tap::DropAt(offset)).is_over, "a drop at {offset} landed");
            }
        })
        .scenario("a_billionth_of_overlap_lands", |play| {
            for offset in [100.0 - BILLIONTH, BILLIONTH - 100.0] {
                play.restart();
                let now = play.input(Tap::DropAt(offset));
                assert!(
                    !now.is_over && (now.width / BILLIONTH - 1.0).abs() < 1e-3,
                    "{} was kept",
                    now.width
                );
            }
        })
        .scenario("fifty_aligned_drops_cost_nothing", |play| fifty_perfect_drops(play, 0.0))
        .scenario("fifty_close_drops_cost_nothing", |play| fifty_perfect_drops(play, 0.4))
        .scenario("tolerance_is_a_capped_share", |play| {
            for (width, tolerance) in [(100.0, 2.0), (25.0, 1.0), (2.0, 0.08)] {
                for (offset, is_perfect) in
                    [(tolerance, true), (-tolerance, true), (tolerance + BILLIONTH, false)]
                {
                    play.restart();
                    assert_eq!(play.input(Tap::DropAt(100.0 - width)).width, width);
                    let landing = play.input(Tap::DropAt(offset)).landing;
                    assert_eq!(
                        landing.map(|landing| landing.is_perfect),
                        Some(is_perfect),
                        "{offset} off {width}"
                    );
                }
            }
        })
        .scenario("the_first_drop_is_not_free", |play| {
            let now = play.input(Tap::Drop);
            assert_eq!((now.is_over, now.score), (true, 0));
        })
        .scenario("a_drop_falls_from_where_it_swings", |play| {
            assert_eq!(play.frame(1.0).offset, -30.0);
            assert_eq!(play.input(Tap::Drop).top, Block { left: -50.0, right: 20.0 });
        })
        .scenario("swing_turns_at_both_ends", |play| {
            let offsets = [1.25; 5].map(|seconds| play.frame(seconds).offset);
            assert_eq!(offsets, [0.0, 150.0, 0.0, -150.0, 0.0]);
        })
        .scenario("a_landing_restarts_a_faster_swing", |play| {
            for (offset, speed) in [(-24.0, 126.0), (-18.0, 132.0)] {
                play.wait(0.7);
                play.input(Tap::DropAt(0.0));
                let now = play.frame(1.0);
                assert_eq!((now.offset, now.speed), (offset, speed));
            }
        })
        .scenario("swing_agrees_at_any_frame_rate", |play| {
            // These frame times add up exactly, so any difference is the game's.
            let offsets = [1024, 256, 64, 16]
                .map(|fps| offset_after(play, vec![1.0 / fps as f64; fps * 15 / 4]));
            assert!(
                offsets.iter().all(|offset| offset.to_bits() == offsets[0].to_bits()),
                "{offsets:?}"
            );
        })
        .scenario("a_ragged_frame_rate_lands_in_the_same_place", |play| {
            let ragged = [0.013, 0.0, 0.21, 0.002, 0.025].repeat(15);
            let (ragged, whole) = (offset_after(play, ragged), offset_after(play, vec![3.75]));
            assert!((ragged - whole).abs() < BILLIONTH, "{ragged} is not {whole}");
        })
        .scenario("swing_never_outruns_its_speed", |play| {
            let (mut dice, mut was) = (Dice::new(1), play.view());
            for _ in 0..20_000 {
                let seconds = dice.between(0.0..0.02);
                let now = play.frame(seconds);
                let moved = (now.offset - was.offset).abs();
                assert!(
                    moved <= now.speed * seconds + BILLIONTH,
                    "it moved {moved} in {seconds} s"
                );
                was = now;
            }
        })
}

/// Compares bits: a tolerance would forgive the slow loss that this looks for.
fn fifty_perfect_drops(play: &mut Play<'_, Tap, View>, error: f64) {
    let mut start = Start::default();
    start.level = AWKWARD_LEVEL;
    let was = play.restart_from(start);
    assert_eq!(was.top, Block { left: 0.333_333_333_333_333_3, right: 128.233_333_333_333_35 });
    for offset in [error, -error].repeat(25) {
        play.input(Tap::DropAt(offset));
    }
    let now = play.view();
    assert_eq!(now.streak, 50, "not every drop was perfect");
    assert!(
        now.width.to_bits() == was.width.to_bits(),
        "{} units were lost",
        was.width - now.width
    );
}

fn offset_after(play: &mut Play<'_, Tap, View>, frames: Vec<f64>) -> f64 {
    let start = play.restart();
    frames.into_iter().fold(start, |_, seconds| play.frame(seconds)).offset
}
