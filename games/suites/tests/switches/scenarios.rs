//! Undo, restart and the way through all six levels.

use playproof::search::{Answer, Search};
use playproof::{Play, Suite};
use playproof_core::puzzle::switches::{Input, Phase};
use playproof_core::tile_map::TilePos;
use playproof_suites::puzzles::Searched;

use crate::adapter::{DOWN, LEFT, RIGHT, Seen, State, UP, levels};

pub fn play(suite: Suite<Input, Seen>) -> Suite<Input, Seen> {
    suite
        .scenario("a_refused_move_is_not_counted", |play| {
            let fresh = play.view();
            assert_eq!(play.input(UP), fresh);
            assert_eq!(play.input(Input::Undo), fresh);
            assert_eq!(play.input(Input::Next), fresh);
        })
        .scenario("undo_takes_back_a_move_and_its_count", |play| {
            let before_push = repeat(play, [RIGHT], 3);
            assert_ne!(play.input(RIGHT).boxes, before_push.boxes);
            assert_eq!(play.input(Input::Undo), before_push);
        })
        .scenario("undo_reaches_fifty_moves_back", |play| {
            let oldest = play.input(DOWN);
            assert_eq!(repeat(play, [RIGHT, LEFT], 25).moves, 51);
            let undone = repeat(play, [Input::Undo], 50);
            assert_eq!((undone.player, undone.moves), (oldest.player, 1));
            assert_eq!(play.input(Input::Undo), undone);
        })
        .scenario("restart_forgets_moves_and_history", |play| {
            let fresh = play.view();
            repeat(play, [RIGHT], 5);
            assert_eq!(play.input(Input::Restart), fresh);
            assert_eq!(play.input(Input::Undo), fresh);
        })
        .scenario("a_tap_steps_towards_its_tile", |play| {
            let stepped = play.input(Input::Tap(TilePos { x: 9, y: 4 }));
            assert_eq!(stepped.player, TilePos { x: 2, y: 1 });
            assert_eq!(play.input(Input::Tap(stepped.player)), stepped);
        })
        .scenario("a_won_level_waits_for_next", |play| {
            let won = solve(play, 0);
            assert_eq!(won.phase, Phase::LevelWon);
            assert_eq!(play.input(LEFT), won);
            assert_eq!(play.input(Input::Undo).phase, Phase::Playing);
            play.input(RIGHT);
            let next = play.input(Input::Next);
            assert_eq!((next.level, next.moves, next.total_moves, next.undos_left), (1, 0, 18, 0));
            assert_eq!(play.input(Input::Restart), next);
        })
        .scenario("the_total_follows_the_last_level", |play| {
            let fresh = play.view();
            let mut moves = Vec::new();
            for level in 0..6 {
                moves.push(solve(play, level).moves);
                play.input(Input::Next);
            }
            assert!(moves.is_sorted(), "the levels must grow longer: {moves:?}");
            let end = play.view();
            assert_eq!((end.phase, end.total_moves), (Phase::Finished, moves.iter().sum()));
            assert_eq!(end.undos_left, 0);
            assert_eq!(play.input(Input::Undo), end);
            assert_eq!(play.input(Input::Next), fresh);
        })
}

fn repeat<const N: usize>(
    play: &mut Play<'_, Input, Seen>,
    inputs: [Input; N],
    times: usize,
) -> Seen {
    inputs.repeat(times).into_iter().for_each(|input| _ = play.input(input));
    play.view()
}

fn solve(play: &mut Play<'_, Input, Seen>, level: usize) -> Seen {
    let (rules, start) = Searched::<_, State>::new(levels()[level].clone()).expect("it fits");
    let Answer::Solved { shortest, .. } = Search::new(&rules, start).states_max(20_000).solve()
    else {
        panic!("level {level} was not solved")
    };
    shortest.into_iter().for_each(|direction| _ = play.input(Input::Step(direction)));
    play.view()
}
