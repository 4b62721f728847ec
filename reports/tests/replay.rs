//! The replay file format.

use playproof_reports::replay::{from_text, read, to_text};
use playproof_reports::script::{Script, Start, Step};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Key {
    Drop,
    Say(String),
    Aim { x: f64 },
}

const CLEAN: &str = "playproof replay 1\nstart {\"seed\":7}\ninput \"Drop\"\nframe 0.1 x2\nend\n";

fn script(seed: u64, steps: Vec<Step<Key>>) -> Script<Key> {
    let mut start = Start::default();
    start.seed = seed;
    Script { start, steps }
}

fn clean() -> Script<Key> {
    script(7, vec![Step::Input(Key::Drop), Step::Frame(0.1), Step::Frame(0.1)])
}

#[test]
fn a_script_is_written_a_step_a_line_with_repeats_counted() {
    let start = serde_json::to_string(&clean().start).unwrap();
    assert_eq!(
        to_text(&clean(), "one\ntwo").unwrap(),
        format!(
            "playproof replay 1\n# one\n# two\nstart {start}\ninput \"Drop\"\nframe 0.1 x2\nend\n"
        )
    );
}

#[test]
fn a_file_reads_the_same_however_it_was_saved_or_typed() {
    for text in [
        CLEAN.to_owned(),
        format!("\u{feff}{}", CLEAN.replace('\n', "\r\n")),
        CLEAN.replace('\n', "\r"),
        CLEAN.replace('\n', "  # why\n\n\t").replace(' ', " \t"),
        format!("# A title\n{}", CLEAN.trim_end()),
        CLEAN.replace("frame 0.1 x", "FRAME .1 X ").replace("playproof", "Playproof"),
    ] {
        assert_eq!(from_text(&text), Ok(clean()), "{text:?}");
    }
}

#[test]
fn damage_is_reported_with_its_line_and_cause() {
    for (good, bad, expected) in [
        (CLEAN, "", "line 1: a replay must begin with `playproof replay 1`"),
        (
            "replay 1",
            "replay 2",
            "line 1: this replay has format 2, and this Playproof reads up to 1: upgrade it",
        ),
        ("seed", "sead", "line 2: a start has no field `sead`"),
        ("7}", "7} 8", "line 2: `8` follows the start"),
        (
            "Drop",
            "Jump",
            "line 3: `\"Jump\"` is not this game's input in JSON: unknown variant `Jump`, \
             expected one of `Drop`, `Say`, `Aim`",
        ),
        (" \"Drop\"", "", "line 3: this game's input is missing"),
        ("0.1", "0,1", "line 4: a frame needs its seconds, such as 0.016, but has `0,1`"),
        ("0.1", "-1", "line 4: a frame needs its seconds, such as 0.016, but has `-1`"),
        ("0.1", "inf", "line 4: a frame needs its seconds, such as 0.016, but has `inf`"),
        ("x2", "ms", "line 4: expected a repeat such as x3, but found `ms`"),
        ("x2", "x99999999999", "line 4: a replay may hold at most 10000000 steps"),
        ("end\n", "", "line 4: no `end` follows this line, so the file may have been cut off"),
        ("end", "start {}", "line 5: `start` may come only once, before the steps"),
        ("end", "=======", "line 5: expected start, input, frame or end, but found `=======`"),
        ("end", "end\nframe 1", "line 6: nothing may follow `end`"),
    ] {
        let damage = from_text::<Key>(&CLEAN.replace(good, bad)).unwrap_err();
        assert_eq!(damage.to_string(), expected);
    }
}

#[test]
fn an_error_in_a_file_names_its_path() {
    let error = |path: &str| read::<Key>(path.as_ref()).unwrap_err().to_string();
    assert_eq!(error("Cargo.toml"), "Cargo.toml:1: a replay must begin with `playproof replay 1`");
    assert!(error("missing.replay").starts_with("cannot read missing.replay: "));
}

fn any_step() -> impl Strategy<Value = Step<Key>> {
    prop_oneof![
        Just(Step::Input(Key::Drop)),
        "[#x2 \"\\\\\r\n\u{2028}é]{0,6}".prop_map(|text| Step::Input(Key::Say(text))),
        prop::num::f64::NORMAL.prop_map(|x| Step::Input(Key::Aim { x })),
        prop::num::f64::POSITIVE.prop_map(Step::Frame),
    ]
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_script_is_read_back_exactly(
        seed: u64,
        steps in prop::collection::vec(any_step(), 0..12),
        note in "[a\r\n#]{0,6}",
    ) {
        let script = script(seed, steps);
        prop_assert_eq!(from_text(&to_text(&script, &note).unwrap()), Ok(script));
    }

    #[test]
    fn a_file_that_was_cut_off_is_never_taken_for_whole(length in 0..CLEAN.trim_end().len()) {
        prop_assert!(from_text::<Key>(&CLEAN[..length]).is_err());
    }

    #[test]
    fn damage_is_always_placed_inside_the_file(at in 0..CLEAN.len(), noise in "\\PC{1,4}") {
        let text = format!("{}{noise}{}", &CLEAN[..at], &CLEAN[at + 1..]);
        if let Err(damage) = from_text::<Key>(&text) {
            prop_assert!((1..=text.lines().count()).contains(&damage.line));
        }
    }
}

#[test]
fn a_late_start_words_after_end_and_one_step_too_many_are_refused() {
    let line_of_damage = |body: &str| {
        from_text::<()>(&format!("playproof replay 1\n{body}")).err().map(|damage| damage.line)
    };
    assert_eq!(line_of_damage("frame 1\nstart {}\nend"), Some(3));
    assert_eq!(line_of_damage("start {}\nstart {}\nend"), Some(3));
    assert_eq!(line_of_damage("end of level"), Some(2));
    assert_eq!(line_of_damage("frame 1\nframe 1 x10000000\nend"), Some(3));
}
