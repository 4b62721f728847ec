//! Starts, scripts and coverage, as the harness uses them.

use playproof_reports::check::Coverage;
use playproof_reports::script::{Asked, Script, Start, Step};
use serde_json::{json, to_value};

fn varied() -> Start {
    Start::default().with_situation("online", true).with_clock_seconds(60.0).with_situation("hp", 3)
}

#[test]
fn a_start_stores_its_clock_and_situation_only_if_it_has_them() {
    assert_eq!(to_value(Start::default()).unwrap(), json!({ "seed": 0, "level": 0 }));
    assert_eq!(
        to_value(varied()).unwrap(),
        json!({ "seed": 0, "level": 0, "clock_seconds": 60.0, "situation": { "online": true, "hp": 3 } })
    );
}

#[test]
fn what_a_game_reads_of_its_start_is_noted() {
    let start = varied();
    let asked = Asked::during(|| {
        assert_eq!(start.clock_seconds(), 60.0);
        assert_eq!(start.situation("online"), Some(true));
    });
    assert_eq!(asked, Asked { clock: true, situations: ["online".to_owned()].into() });
    assert_eq!(Asked::during(|| ()), Asked::default());
}

#[test]
fn a_script_keeps_its_start_and_steps_as_json() {
    let script = Script { start: varied(), steps: vec![Step::Input((1, 2)), Step::Frame(0.5)] };
    let steps = vec![Step::Input(json!([1, 2])), Step::Frame(0.5)];
    assert_eq!(script.to_json().unwrap(), Script { start: varied(), steps });
}

#[test]
fn coverage_says_when_its_states_are_a_lower_bound() {
    let mut coverage = Coverage { runs: 1, steps: 200, states: 7, ..Coverage::default() };
    assert_eq!(coverage.to_string(), "1 run, 200 steps, at least 7 distinct states");
    coverage.is_every_state = true;
    assert_eq!(coverage.to_string(), "1 run, 200 steps, 7 distinct states");
}
