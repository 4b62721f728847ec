//! Stackup's suite.

mod suite;

use playproof_core::stackup::Shipped;
use playproof_core::stackup::controls::{
    CentreAndWidth, KeepsClock, KeepsWhole, Nudged, PlaysOn, PraisesOnly, Regrows, TouchLands,
};
use suite::{checks, under};

fn main() -> std::process::ExitCode {
    checks(Shipped)
        .control("keeps_whole", "never_pokes_out", under(KeepsWhole))
        .control("touch_lands", "touching_edges_end_the_run", under(TouchLands))
        .control("praises_only", "fifty_close_drops_cost_nothing", under(PraisesOnly))
        .control("regrows", "never_grows", under(Regrows))
        .control("centre_and_width", "fifty_aligned_drops_cost_nothing", under(CentreAndWidth))
        .control("nudged", "swing_agrees_at_any_frame_rate", under(Nudged::default()))
        .control("keeps_clock", "enters_from_the_far_edge", under(KeepsClock))
        .control("plays_on", "a_miss_ends_the_run", under(PlaysOn))
        .run()
}
