//! Tests and mutants that behave badly when they run.
#![deny(warnings)]

use std::sync::atomic::{AtomicU8, Ordering};
use std::sync::mpsc::Sender;

/// ```
/// let mut lives = 3;
/// behaviour::die(&mut lives);
/// assert_eq!(lives, 2);
/// ```
pub fn die(lives: &mut u8) {
    *lives = lives.saturating_sub(1);
}

/// ```should_panic
/// behaviour::cheat();
/// ```
pub fn cheat() {
    panic!("no");
}

pub fn toggle(light: &mut u8) {
    *light ^= 1;
}

pub fn count_frame(frames: &mut u8) {
    *frames <<= 1;
}

pub fn announce(to: &Sender<()>) {
    to.send(()).unwrap();
}

pub fn spread(fire: &mut Vec<u8>, mut fuel: u8) {
    while fuel.count_ones().ne(&0) {
        fire.extend_from_within(..);
        fuel &= fuel.saturating_sub(1);
    }
}

pub fn descend(depth: u64, floors: &mut u64) {
    if depth.ne(&1) {
        descend(depth >> 1, floors);
        *floors = floors.saturating_add(1);
    }
}

/// The mutant does 256 times the work, and is as right.
pub fn settle(rounds: u32, dust: &mut u32) {
    for round in 0..rounds >> 4 {
        *dust = round.min(1);
    }
}

pub fn quit_unless(is_playing: bool) {
    if !is_playing {
        std::process::exit(0);
    }
}

static PLAYERS: AtomicU8 = AtomicU8::new(0);

pub fn join(seat: &mut u8) {
    *seat = PLAYERS.fetch_add(1, Ordering::SeqCst);
}

pub fn exit_status(status: &mut i32) {
    *status = 7;
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hears() {
        let (to, from) = std::sync::mpsc::channel();
        announce(&to);
        from.recv().unwrap();
    }

    #[test]
    fn spreads() {
        let mut fire = vec![1];
        spread(&mut fire, 3);
        assert_eq!(fire.len(), 4);
    }

    #[test]
    fn descends() {
        let mut floors = 0;
        descend(4, &mut floors);
        assert_eq!(floors, 2);
    }

    #[test]
    fn settles() {
        let mut dust = 0;
        settle(1 << 19, &mut dust);
        assert_eq!(dust, 1);
    }

    static SEATS: std::sync::Mutex<Vec<u8>> = std::sync::Mutex::new(Vec::new());

    /// Alone, neither test that calls this can see two players in one seat.
    fn takes_a_free_seat() {
        let (mut seats, mut seat) = (SEATS.lock().unwrap(), 0);
        join(&mut seat);
        assert!(!seats.contains(&seat));
        seats.push(seat);
    }

    #[test]
    fn first_player() {
        takes_a_free_seat();
    }

    #[test]
    fn second_player() {
        takes_a_free_seat();
    }
}
