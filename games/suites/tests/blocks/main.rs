//! The suites of falling blocks, and of the keys of every game.

mod adapter;
mod keyboard;
mod resting_places;
mod scenarios;

use adapter::{BOARDS, SHELF, View, under};
use playproof::matrix::Expect;
use playproof::{Dice, Suite, Suites};
use playproof_core::blocks::Input::{self, HardDrop, Left, Right, SoftDrop, Turn, TurnBack};
use playproof_core::blocks::controls::{
    ClearsOneRow, DropsRemainder, RejectsAbove, SkipsACell, Tunnels, WipesTheRowAbove, WrongEntry,
};
use playproof_core::blocks::{Shipped, WIDTH};

fn main() -> std::process::ExitCode {
    let blocks = sweep()
        .scenario("table_matches_the_drawings", scenarios::table_matches_the_drawings)
        .scenario("pieces_enter_from_above", scenarios::pieces_enter_from_above)
        .scenario("each_bag_holds_all_seven", scenarios::each_bag_holds_all_seven)
        .scenario("walls_stop_moves_and_turns", scenarios::walls_stop_moves_and_turns)
        .scenario("an_i_in_the_well_clears_four", scenarios::an_i_in_the_well_clears_four)
        .scenario("has_162_resting_places", |_| resting_places::has_162())
        .frame_rates("gravity", |plan| {
            // The piece falls one row onto the shelf, and locks a second later. The script ends a
            // millisecond after that, so a game that loses any time between rows is late.
            let has_fallen = |now: &View| now.pieces_locked > 0 || now.piece.unwrap().y >= 0;
            plan.levels([SHELF])
                .wait(2.001)
                .time_until("first_row", has_fallen, Expect::value(1))
                .ends("locked", |now| now.pieces_locked == 1)
                .seeds_per_cell(1)
        })
        .control("wrong_entry", "table_matches_the_drawings", under(WrongEntry))
        .control("rejects_above", "pieces_enter_from_above", under(RejectsAbove))
        .control("skips_a_cell", "nothing_overlaps", under(SkipsACell))
        .control("tunnels", "a_hard_drop_is_soft_drops", under(Tunnels))
        .control("clears_one_row", "no_full_row_remains", under(ClearsOneRow))
        .control("wipes_the_row_above", "cells_are_conserved", under(WipesTheRowAbove))
        .control("drops_remainder", "gravity", under(DropsRemainder));
    Suites::new().with(blocks).with(keyboard::suite()).run()
}

fn sweep() -> Suite<Input, View> {
    Suite::new("blocks", under(Shipped))
        .inputs([HardDrop, Left, Right, Turn, TurnBack, SoftDrop])
        .inputs_from_view(head_for_the_well)
        .sweep_levels(BOARDS)
        .frame_seconds(1.0 / 144.0..1.5)
        .steps_max(50)
        .each_step("cells_are_conserved", |was, now| {
            now.pile.cells + 10 * now.lines + 4 * was.pieces_locked
                == was.pile.cells + 10 * was.lines + 4 * now.pieces_locked
        })
        .always("nothing_overlaps", |now| {
            now.cells.is_none_or(|cells| !cells.iter().any(|&cell| now.pile.blocks(cell)))
        })
        .always("no_full_row_remains", |now| !now.pile.has_full_row)
        .always("a_hard_drop_is_soft_drops", |now| now.drops_agree.unwrap_or(true))
        .each_step("the_next_piece_comes_next", |was, now| {
            now.pieces_locked != was.pieces_locked + 1
                || now.piece.is_none_or(|piece| piece.shape == was.next)
        })
        .each_step("an_ended_game_stands_still", |was, now| {
            was.piece.is_some() || (now.piece, now.pile, now.score) == (None, was.pile, was.score)
        })
        .sometimes("clears_one_line", |now| now.cleared == 1)
        .sometimes("clears_two_lines", |now| now.cleared == 2)
        .sometimes("clears_four_lines", |now| now.cleared == 4)
        .sometimes("tops_out", |now| now.piece.is_none())
}

/// Stands a piece up and drops it by the right side. Blind play would hardly ever fill a row.
fn head_for_the_well(now: &View, _: &mut Dice) -> Option<Input> {
    let (piece, cells) = (now.piece?, now.cells?);
    let is_at_the_side = cells.iter().any(|&[x, _]| x == WIDTH - 1);
    Some(match (piece.rotation, is_at_the_side) {
        (0, false) => TurnBack,
        (_, false) => Right,
        (_, true) => HardDrop,
    })
}
