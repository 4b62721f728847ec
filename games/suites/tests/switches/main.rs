//! The suites of the switch puzzle and of the tile map under it.

mod adapter;
mod levels;
mod picture;
mod scenarios;
mod tile_edges;

use adapter::{INPUTS, Seen, under};
use playproof::{Suite, Suites};
use playproof_core::puzzle::controls::{
    ColourBlind, DoorsLag, OnlyBoxesPress, PushesTwo, ShortUndo, SqueezesPast, UndoKeepsCount,
};
use playproof_core::puzzle::switches::{Input, Phase, Shipped, UNDO_MAX};

fn main() -> std::process::ExitCode {
    let switches = levels::prove(scenarios::play(sweep()))
        .control("pushes_two", "special_delivery", under(PushesTwo))
        .control("squeezes_past", "first_door", under(SqueezesPast))
        .control("doors_lag", "own_weight", under(DoorsLag))
        .control("colour_blind", "airlock", under(ColourBlind))
        .control("only_boxes_press", "own_weight", under(OnlyBoxesPress))
        .control("undo_keeps_count", "undo_takes_back_a_move_and_its_count", under(UndoKeepsCount))
        .control("short_undo", "undo_reaches_fifty_moves_back", under(ShortUndo));
    Suites::new().with(switches).with(tile_edges::suite()).run()
}

/// The level proofs cover every step. This mixes in undo and restart, which they leave out.
fn sweep() -> Suite<Input, Seen> {
    Suite::new("switches", under(Shipped))
        .draw(picture::of)
        .inputs(INPUTS)
        .turn_based()
        .sweep_levels(6)
        .runs(120)
        .steps_max(100)
        .always("history_is_bounded", |now| now.undos_left <= UNDO_MAX.min(now.moves as usize))
        .each_step("only_moving_counts", |was, now| {
            now.moves <= was.moves || (now.moves == was.moves + 1 && now.player != was.player)
        })
        .each_step("boxes_are_conserved", |was, now| {
            was.phase != Phase::Playing || now.boxes.len() == was.boxes.len()
        })
        .sometimes("a_box_is_pushed", |now| now.has_pushed)
}
