//! Reports made up for the renderers' tests.

use playproof_reports::check::CheckResult;
use playproof_reports::report::Report;
use serde_json::{Value, from_value, json};

/// Markup in every format that is written.
pub const MARKUP: &str = "</script><img src=x onerror=\"document.title='run'\"><!-- ]]> | `a` [b](c) &lt; %0A\n::error::\u{1b}[1m ##[x]";

const SOURCE: &str = "// Scores.\npub fn bonus(streak: u32) -> u32 {\n    /* 🐉 */ streak + 1\n}\n";

fn check(name: &str, kind: &str, more: Value) -> CheckResult {
    let mut check = json!({ "name": name, "kind": kind, "outcome": "passed", "message": "fine" });
    check.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    from_value(check).unwrap()
}

fn mutant(file: &str, description: &str, verdict: &str, tests: &[&str]) -> Value {
    let has_passed = ["survived", "accepted"].contains(&verdict);
    json!({
        "name": format!("{file}:3:20: {description}"),
        "verdict": verdict,
        "file": file,
        "start": { "line": 3, "column": 20 },
        "end": { "line": 3, "column": 21 },
        "replacement": "-",
        "change": has_passed.then(|| json!({ "before": "streak + 1", "after": "streak - 1" })),
        "failed_checks": if has_passed { &[] } else { tests },
        "reached_by": has_passed.then_some(tests),
        "rebuilt": false,
        "reason": (verdict == "accepted").then_some("Only the sound depends on it"),
    })
}

fn row(name: &str, control: Option<&str>) -> Value {
    let cells = (10..=144).map(|fps| {
        let outcome = match (control, fps) {
            (Some(_), 23..=24) => "broke",
            (Some(_), 66..) => "stalled",
            _ => "ok",
        };
        let failure =
            json!({ "reason": name, "frame": 7, "frame_seconds": 0.04, "at_seconds": 0.28 });
        json!({
            "label": format!("{fps} fps"), "fps": fps, "outcome": outcome, "runs": 1,
            "runs_failed": u8::from(outcome != "ok"),
            "measurements": { "height": 150.0 - control.map_or(0.0, |_| 90.0 / f64::from(fps)) },
            "failure": (outcome != "ok").then_some(failure),
        })
    });
    json!({ "name": name, "control": control, "cells": Vec::from_iter(cells) })
}

/// One of everything. `text` is added to each name, message and source.
pub fn report(text: &str) -> Report {
    let file = format!("src/score{text}.rs");
    let (grows, lands) = (format!("maze::never_grows{text}"), "maze::lands");
    let frames = ["@..", ".@.", "..@"]
        .map(|it| json!({ "step": format!("Right{text}"), "picture": it.to_owned() + text }));
    let level = json!({
        "level": { "verdict": "solved", "moves": 2, "states": 3 },
        "film": { "steps_skipped": 0, "frames": frames },
    });
    let rows = [row(&format!("zone steady{text}"), Some("zone")), row("shipped steady", None)];
    let described = |what: &str| format!("replace + with {what} in bonus{text}");
    let named = |id: &str, verdict: &str, failed: &[&str]| {
        json!({
            "id": id.to_owned() + text, "game": "maze", "description": format!("No bonus is paid{text}"),
            "file": file, "line": 3, "expected": "detected", "verdict": verdict, "failed_checks": failed,
        })
    };
    let mut report = Report {
        project: format!("arcade{text}"),
        folder: "my game/".into(),
        notices: vec![format!("Mind the gap{text}")],
        named_mutants: from_value(json!([
            named("no-bonus", "caught", &[&grows, lands]),
            named("unseen", "survived", &[])
        ]))
        .unwrap(),
        mutants: from_value(json!([
            mutant(&file, &described("-"), "survived", &[lands]),
            mutant(&file, &described("*"), "caught", &[&grows]),
            mutant(&file, &described("/"), "hung", &[&grows, lands]),
            mutant(&file, &described("%"), "crashed", &[&grows]),
            mutant("src/sound.rs", &described("|"), "survived", &[]),
            mutant("src/sound.rs", &described("&"), "accepted", &[lands]),
            mutant("src/sound.rs", &described("^"), "unviable", &[]),
            mutant("src/sound.rs", &described("<<"), "not-built", &[]),
        ]))
        .unwrap(),
        has_check_matrix: true,
        sources: [file.as_str(), "src/sound.rs"]
            .map(|it| (it.into(), SOURCE.to_owned() + text))
            .into(),
        ..Report::default()
    };
    report.set_checks([
        check("maze::control::zone", "control", json!({ "trips": "maze::corridor", "outcome": "failed", "message": format!("corridor stayed green{text}") })),
        check("maze::corridor", "matrix", json!({ "matrix": { "name": "maze::corridor", "rows": rows } })),
        check("maze::first", "level", level),
        check(lands, "scenario", json!({})),
        check(&grows, "always", json!({ "message": format!("2000 runs{text}") })),
    ]);
    report
}

/// So many mutants in 200 files, every other one a survivor.
pub fn large(count: usize) -> Report {
    let mut report = report("");
    let file = |index: usize| format!("src/part_{}.rs", index % 200);
    let mutants = (0..count).map(|index| {
        let (description, test) =
            (format!("replace + with - in f{index}"), format!("test_{}", index % 499));
        mutant(&file(index), &description, ["survived", "caught"][index % 2], &[&test])
    });
    report.mutants = from_value(mutants.collect()).unwrap();
    report.sources = (0..200).map(|index| (file(index), SOURCE.repeat(150))).collect();
    report
}
