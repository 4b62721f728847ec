use std::sync::atomic::{AtomicI8, Ordering::SeqCst};

pub const WAVE: [i8; 18] = [0, 1, 2, 3, 4, 3, 2, 1, 0, -1, -2, 0, 0, 0, 0, 0, 0, -128];
pub const TROUGH: i8 = WAVE[10];

pub static KICKS: &[(i8, &str)] = &[(-1, "left"), (-2, "up")];
pub static SLOPES: &[[i8; 2]] = &[
    [-1, 0], [0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [0, 0], // flat
    [0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [0, 0], [0, -4], [0, -5],
];

pub struct Die;

impl Die {
    pub const BONUS: [u8; 17] = [64 >> 1, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 8 >> 1];
}

pub static LIVES: [AtomicI8; 1] = [AtomicI8::new(-3)];

pub struct Stop(pub i8, pub &'static Stop);
pub static ROUTE: [Stop; 2] = [Stop(0, &ROUTE[1]), Stop(-7, &ROUTE[0])];

#[test]
fn lookups() {
    assert_eq!((WAVE[9], TROUGH, KICKS[0].0), (-1, -2, -1));
    assert_eq!((SLOPES[0], SLOPES[16], Die::BONUS[16]), ([-1, 0], [0, -4], 4));
    LIVES[0].fetch_add(1, SeqCst);
    assert_eq!((LIVES[0].load(SeqCst), ROUTE[0].1 .0), (-2, -7));
}
