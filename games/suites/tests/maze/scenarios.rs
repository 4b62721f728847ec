//! The game from start to end, played by hand.

use playproof::{Play, Start};
use playproof_core::maze::Direction::{self, Left, Right, Up};
use playproof_core::maze::{Gait, Phase};

use crate::adapter::{CORRIDOR, DEAD_END, Scene};

type Player<'a> = Play<'a, Direction, Scene>;

fn start_on(play: &mut Player, level: usize) -> Scene {
    let mut start = Start::default();
    start.level = level;
    play.restart_from(start)
}

pub fn waits_for_the_first_steer(play: &mut Player) {
    let (fresh, later) = (play.view(), play.wait(1.0));
    assert_eq!(later, fresh);
    assert_eq!((later.phase, later.lives, later.score), (Phase::Ready, 3, 0));
    assert_eq!(play.input(Right).phase, Phase::Playing);
}

pub fn stops_before_the_block(play: &mut Player) {
    play.input(Right);
    let between = play.wait(0.1);
    // A key that is pressed between two middles changes nothing until the next.
    play.input(Left);
    assert!(play.frame(0.01).player.0 > between.player.0);
    play.input(Right);
    let stopped = play.wait(1.0);
    assert_eq!((stopped.player, stopped.gait), ((6.0, 7.0), Gait::Stopped));
    assert_eq!((stopped.decisions, stopped.score), (6, 50));
    play.input(Left);
    let back = play.wait(0.25);
    assert_eq!((back.decided_at.x, back.score), (5, 50));
}

pub fn the_last_pellet_wins(play: &mut Player) {
    start_on(play, CORRIDOR);
    play.input(Right);
    let nearly = play.wait(7.6);
    assert_eq!((nearly.phase, nearly.pellets), (Phase::Playing, 1));
    let won = play.wait(0.1);
    assert_eq!((won.phase, won.score), (Phase::Won, 400));
    play.input(Left);
    let later = play.wait(0.5);
    assert_eq!((later.phase, later.squares()), (Phase::Won, 40.0));
}

pub fn the_third_catch_loses(play: &mut Player) {
    let fresh = start_on(play, DEAD_END);
    for lives in [2, 1] {
        play.input(Left);
        let caught = play.wait(1.0);
        assert_eq!((caught.phase, caught.lives, caught.score), (Phase::Ready, lives, 10));
        assert_eq!((caught.player, caught.ghost), (fresh.player, fresh.ghost));
    }
    play.input(Up);
    play.wait(1.0);
    play.input(Up);
    let lost = play.wait(1.0);
    assert_eq!((lost.phase, lost.lives), (Phase::Lost, 0));
}
