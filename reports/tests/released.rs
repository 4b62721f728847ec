//! Files that released versions wrote still open, whole. The files in `format-1/` never change.

use playproof_reports::replay::from_text;
use playproof_reports::report::Report;
use playproof_reports::script::Step;
use serde_json::Value;

/// The file is a report on the reference games, cut down to one entry of each kind.
#[test]
fn a_report_of_format_1_loses_nothing() {
    let text = include_str!("format-1/report.json");
    let report: Report = serde_json::from_str(text).unwrap();
    let written: Value = serde_json::from_str(&serde_json::to_string(&report).unwrap()).unwrap();
    assert_eq!(written, serde_json::from_str::<Value>(text).unwrap());
}

#[test]
fn a_replay_of_format_1_has_every_step() {
    let script = from_text::<String>(include_str!("format-1/solution.replay")).unwrap();
    let moves = [("Right", 7), ("Left", 3), ("Down", 3), ("Right", 5)];
    let steps = moves.map(|(way, times)| vec![Step::Input(way.to_owned()); times]);
    assert_eq!(script.steps, steps.concat());
}
