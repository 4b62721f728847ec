use std::collections::BTreeSet;

use playproof_reports::mutant::{Change, Verdict};
use playproof_reports::report::Report;
use serde_json::{Value, json};

use crate::{parsed, sample};

fn run(report: &Report) -> Value {
    parsed(&report.to_sarif())["runs"][0].take()
}

fn fingerprints(report: &Report) -> Vec<String> {
    let print = |result: &Value| {
        result["partialFingerprints"]["primaryLocationLineHash"].as_str().unwrap().to_owned()
    };
    run(report)["results"].as_array().unwrap().iter().map(print).collect()
}

#[test]
fn results_are_placed_from_the_repositorys_root() {
    let run = run(&sample::report(""));
    let rules = run["results"].as_array().unwrap().iter().map(|result| &result["ruleId"]);
    assert_eq!(Vec::from_iter(rules), ["failed-check", "named-mutant", "survivor", "survivor"]);
    assert_eq!(
        run["results"][2]["locations"][0]["physicalLocation"],
        json!({
            "artifactLocation": { "uri": "my%20game/src/score.rs" },
            "region": { "startLine": 3, "startColumn": 20, "endLine": 3, "endColumn": 21 },
        })
    );
}

#[test]
fn the_log_names_its_schema() {
    let log = parsed(&Report::default().to_sarif());
    assert_eq!(log["$schema"], "https://json.schemastore.org/sarif-2.1.0.json");
}

#[test]
fn braces_are_doubled_so_that_none_is_a_placeholder() {
    let run = run(&sample::report(" {0}"));
    assert_eq!(
        run["results"][0]["message"]["text"],
        "The control zone does not trip maze::corridor\ncorridor stayed green {{0}}"
    );
}

#[test]
fn fingerprints_stay_when_lines_move_or_are_indented() {
    let mut report = sample::report("");
    let before = fingerprints(&report);
    report.named_mutants.iter_mut().for_each(|named| named.line += 7);
    for mutant in &mut report.mutants {
        mutant.name = mutant.name.replace(":3:20:", ":10:24:");
        (mutant.start.line, mutant.start.column) = (10, 24);
        mutant.change.iter_mut().for_each(|change| change.before.insert_str(0, "    "));
    }
    assert_eq!(fingerprints(&report), before);
}

#[test]
fn survivors_of_one_name_each_have_a_fingerprint_of_their_own() {
    let mut report = Report { mutants: sample::report("").mutants, ..Report::default() };
    report.mutants = vec![report.mutants[0].clone(); 3];
    report.mutants.iter_mut().zip(1..).for_each(|(mutant, line)| mutant.start.line = line);
    report.mutants[0].change = Some(Change { before: "a + b".into(), after: "a - b".into() });
    let before = fingerprints(&report);
    assert_eq!(BTreeSet::from_iter(&before).len(), 3);
    report.mutants[0].verdict = Verdict::Caught;
    assert_eq!(fingerprints(&report), before[1..]);
}

#[test]
fn results_beyond_what_github_keeps_are_counted_and_the_worst_stay() {
    let notes = |run: &Value| run["invocations"][0]["toolExecutionNotifications"].clone();
    let (full, over) = (run(&sample::large(2 * 4998)), run(&sample::large(2 * 5001)));
    assert_eq!(notes(&full), json!([]));
    assert_eq!(over["results"], full["results"]);
    assert_eq!(over["results"].as_array().unwrap().len(), 5000);
    assert_eq!(over["results"][0]["ruleId"], "failed-check");
    let text = "GitHub keeps 5000 results, so this leaves out 3 more: see report.json";
    assert_eq!(notes(&over), json!([{ "level": "warning", "message": { "text": text } }]));
}
