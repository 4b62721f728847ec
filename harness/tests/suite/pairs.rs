//! Determinism, saving and reference models. The gallery has their everyday cases.

use std::collections::HashSet;
use std::sync::atomic::{AtomicU64, Ordering};

use playproof::{Game, Suite};

use crate::toy::*;

#[test]
fn a_difference_in_the_last_bit_names_its_step_frame_and_field() {
    static BUILT: AtomicU64 = AtomicU64::new(0);
    struct Drifting {
        frames: u64,
        is_odd: bool,
    }
    impl Game for Drifting {
        type Input = ();
        type View = (u64, f64);
        fn input(&mut self, (): &()) {}
        fn tick(&mut self, _: f64) {
            self.frames += 1;
        }
        fn view(&mut self) -> (u64, f64) {
            (self.frames, if self.is_odd && self.frames > 1 { 1.0f64.next_up() } else { 1.0 })
        }
    }
    let build =
        |_: &_| Drifting { frames: 0, is_odd: BUILT.fetch_add(1, Ordering::Relaxed) % 2 == 1 };
    assert_eq!(
        failure(&only(Suite::new("toy", build).deterministic("repeats"))),
        "repeats broke in run 1 of 2000 (2 steps): after step 2 (frame 2), [1] is 1.0 in one game \
         but 1.0000000000000002 in another
  1. frame of 0.1 s    [0]: 0 -> 1
  2. frame of 0.1 s    [0]: 1 -> 2"
    );
}

#[test]
fn a_hash_set_or_a_nan_in_the_view_is_no_difference() {
    let suite = Suite::new("toy", |start| {
        toy((HashSet::new(), f64::NAN), |(seen, _), key: &u8| _ = seen.insert(*key))(start)
    });
    pass(&only(suite.inputs(0..20).runs(20).deterministic("repeats")));
}

#[test]
fn a_view_that_cannot_be_serialised_is_never_taken_for_equal() {
    struct Opaque;
    impl serde::Serialize for Opaque {
        fn serialize<S: serde::Serializer>(&self, _: S) -> Result<S::Ok, S::Error> {
            Err(serde::ser::Error::custom("it is secret"))
        }
    }
    impl Game for Opaque {
        type Input = ();
        type View = Opaque;
        fn input(&mut self, (): &()) {}
        fn tick(&mut self, _: f64) {}
        fn view(&mut self) -> Opaque {
            Opaque
        }
    }
    let result = only(Suite::new("toy", |_| Opaque).deterministic("repeats"));
    assert!(failure(&result).contains("the view cannot be serialised: it is secret"));
}

#[test]
fn saving_fails_alone_if_the_game_cannot_save() {
    let suite = adder().inputs([1]).runs(5).survives_saving("saves");
    let results = suite.always("positive", |sum| *sum >= 0).results();
    assert!(failure(&results[0]).starts_with(
        "saves panicked in run 1 of 5 (0 steps): the game does not implement `Game::save_and_load`"
    ));
    pass(&results[1]);
}

#[test]
fn a_model_is_compared_with_its_part_of_the_view() {
    let suite = |model: fn(&mut bool, &i32)| {
        let suite = adder().inputs([2, 3]).runs(20);
        only(suite.matches_model("parity", toy(false, model), |sum| sum % 2 == 1))
    };
    pass(&suite(|is_odd, more| *is_odd ^= more % 2 == 1));
    assert_eq!(
        failure(&suite(|is_odd, more| *is_odd |= more % 2 == 1)),
        "parity broke in run 1 of 20 (shrunk from 3 steps to 2): after step 2, the view is false \
         in the game but true in the model
  1. 3    0 -> 3
  2. 3    3 -> 6"
    );
}

#[test]
fn a_control_can_trip_a_model() {
    let suite = adder().inputs([1]).runs(5);
    let suite = suite.matches_model("adds", toy(0, |sum, more| *sum += more), |sum| *sum);
    let results = suite.control("subtracts", "adds", toy(0, |sum, more| *sum -= more)).results();
    pass(&results[0]);
    assert_eq!(
        pass(&results[1]),
        "adds broke in run 1 of 5 (1 step): after step 1, the view is -1 in the game but 1 in the \
         model"
    );
}

#[test]
fn comparing_with_eq_still_finds_a_difference_and_forgives_a_nan() {
    static TICKETS: AtomicU64 = AtomicU64::new(0);
    let repeats = |step: fn(&mut (u64, f64), &u8)| {
        let suite = Suite::new("toy", toy((0, f64::NAN), step)).inputs([0]).runs(5);
        only(suite.deterministic("repeats").compares_with_eq())
    };
    pass(&repeats(|(count, _), _| *count += 1));
    let drawn = repeats(|view, _| *view = (TICKETS.fetch_add(1, Ordering::Relaxed), 0.0));
    assert!(failure(&drawn).contains("after step 1, [0] is "));
}

#[test]
fn what_only_eq_tells_apart_is_a_difference() {
    #[derive(Clone, Debug, PartialEq, serde::Serialize, serde::Deserialize)]
    #[serde(untagged)]
    enum Hero {
        Alive(f64),
        Dead(f64),
        Hiding(#[serde(skip)] f64, u8),
    }
    use Hero::*;
    let repeats = |views: [Hero; 2]| {
        let built = AtomicU64::new(0);
        let build = move |start: &_| {
            let view = views[built.fetch_add(1, Ordering::Relaxed) as usize % 2].clone();
            toy(view, |_, (): &()| {})(start)
        };
        only(Suite::new("toy", build).runs(1).compares_with_eq().deterministic("repeats"))
    };
    assert_eq!(
        failure(&repeats([Alive(1.0), Dead(1.0)])).lines().next().unwrap(),
        "repeats broke in run 1 of 1 (0 steps): at the start, the views are not `==`, though \
         serde shows 1.0 both in one game and in another: look for an untagged enum or a skipped \
         field"
    );
    for views in [
        [Alive(f64::NAN), Dead(f64::NAN)],
        [Hiding(1.0, 0), Hiding(2.0, 0)],
        [Hiding(1.0, 0), Hiding(f64::NAN, 0)],
    ] {
        assert!(failure(&repeats(views)).contains("the views are not `==`"));
    }
    for view in [Dead(1.0), Dead(f64::NAN), Hiding(f64::NAN, 0)] {
        pass(&repeats([view.clone(), view]));
    }
}

#[test]
fn what_eq_ignores_is_a_difference_only_by_default() {
    static TICKETS: AtomicU64 = AtomicU64::new(0);
    #[derive(Clone, Debug, serde::Serialize, serde::Deserialize)]
    struct Ticket(u64);
    impl PartialEq for Ticket {
        fn eq(&self, _: &Ticket) -> bool {
            true
        }
    }
    let draw = |ticket: &mut Ticket, _: &u8| ticket.0 = TICKETS.fetch_add(1, Ordering::Relaxed);
    let suite = || Suite::new("toy", toy(Ticket(0), draw)).inputs([0]).deterministic("repeats");
    assert!(failure(&only(suite())).starts_with("repeats broke"));
    pass(&only(suite().runs(5).compares_with_eq()));
}

#[test]
fn hash_sets_with_other_members_are_a_difference() {
    static BUILT: AtomicU64 = AtomicU64::new(0);
    let build = |start: &_| {
        let member = BUILT.fetch_add(1, Ordering::Relaxed);
        toy(HashSet::from([member]), |_, (): &()| {})(start)
    };
    let message = only(Suite::new("toy", build).deterministic("repeats"));
    assert!(failure(&message).contains("in one game but"), "{message:?}");
}
