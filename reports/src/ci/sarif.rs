//! SARIF 2.1.0, for code scanning.

use std::collections::HashMap;

use serde_json::{Value, json};

use crate::mutant::{Change, Position, Verdict};
use crate::problem::{Kind, Place, Problem};
use crate::report::Report;

const RULES: [(Kind, &str, &str); 3] = [
    (Kind::Survivor, "survivor", "No test notices a change to this code"),
    (Kind::NamedMutant, "named-mutant", "A named mutant has another verdict than it declares"),
    (Kind::FailedCheck, "failed-check", "A test or a negative control fails with no mutant on"),
];

const SCHEMA: &str = "https://json.schemastore.org/sarif-2.1.0.json";

/// GitHub keeps this many results of a run, and refuses a file that has five times as many.
const RESULTS_MAX: usize = 5000;

/// GitHub refuses a result with no place, and a test's is not known.
const NO_PLACE: Place<'_> = {
    let start = Position { line: 1, column: 1 };
    Place { file: "Cargo.toml", start, end: start }
};

impl Report {
    /// A SARIF log with a result for each reason why the run fails, as far as GitHub takes them.
    pub fn to_sarif(&self) -> String {
        let rules = RULES.map(|(_, id, text)| {
            let text = json!({ "text": text });
            json!({ "id": id, "shortDescription": text, "fullDescription": text, "help": text })
        });
        let mut prints = Fingerprints::of(self);
        let mut problems = self.problems().filter_map(|found| Some((rule_of(&found)?, found)));
        let results = problems.by_ref().take(RESULTS_MAX);
        let results = Vec::from_iter(
            results.map(|(rule, found)| self.result(rule, &found, &prints.next(&found))),
        );
        let left_out = Some(problems.count()).filter(|&count| count > 0).map(|count| {
            let text = format!(
                "GitHub keeps {RESULTS_MAX} results, so this leaves out {count} more: see report.json"
            );
            json!({ "level": "warning", "message": message(&text) })
        });
        let stops =
            self.error.iter().map(|error| json!({ "level": "error", "message": message(error) }));
        let log = json!({
            "$schema": SCHEMA,
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": {
                    "name": "Playproof",
                    "semanticVersion": env!("CARGO_PKG_VERSION"),
                    "rules": rules,
                } },
                "invocations": [{
                    "executionSuccessful": self.error.is_none(),
                    "toolExecutionNotifications": Vec::from_iter(stops.chain(left_out)),
                }],
                "columnKind": "unicodeCodePoints",
                "results": results,
            }],
        });
        format!("{log}\n")
    }

    fn result(&self, rule: &str, problem: &Problem<'_>, fingerprint: &str) -> Value {
        let Place { file, start, end } = problem.place.unwrap_or(NO_PLACE);
        json!({
            "ruleId": rule,
            "level": "error",
            "message": message(&problem.message()),
            "locations": [{ "physicalLocation": {
                "artifactLocation": { "uri": uri(&format!("{}{file}", self.folder)) },
                "region": {
                    "startLine": start.line,
                    "startColumn": start.column,
                    "endLine": end.line,
                    "endColumn": end.column,
                },
            } }],
            // The only kind of fingerprint that GitHub reads.
            "partialFingerprints": { "primaryLocationLineHash": fingerprint },
        })
    }
}

fn rule_of(problem: &Problem<'_>) -> Option<&'static str> {
    RULES.iter().find(|(kind, ..)| *kind == problem.kind).map(|(_, rule, _)| *rule)
}

/// Names each problem by what it says and the code that it edits, never by its line, so that an
/// alert stays the same alert when lines move.
struct Fingerprints<'a> {
    /// The survivors' edits, by file, line, column and title.
    changes: HashMap<(&'a str, usize, usize, String), &'a Change>,
    /// How often each hash has come up, since one function may hold the same line twice.
    seen: HashMap<u64, usize>,
}

impl<'a> Fingerprints<'a> {
    fn of(report: &'a Report) -> Self {
        let changes = report.with_verdict(Verdict::Survived).filter_map(|mutant| {
            let (Position { line, column }, title) = (mutant.start, report.survivor(mutant).title);
            Some(((&*mutant.file, line, column, title), mutant.change.as_ref()?))
        });
        Fingerprints { changes: changes.collect(), seen: HashMap::new() }
    }

    fn next(&mut self, problem: &Problem<'a>) -> String {
        let Place { file, start, .. } = problem.place.unwrap_or(NO_PLACE);
        let change = self.changes.get(&(file, start.line, start.column, problem.title.clone()));
        let code = change.into_iter().flat_map(|change| [&*change.before, &change.after]);
        let words = [file, &problem.title].into_iter().chain(code).flat_map(str::split_whitespace);
        // FNV-1a: std's hashers may change from one release to the next.
        let hash = words.flat_map(str::bytes).fold(0xcbf2_9ce4_8422_2325_u64, |hash, byte| {
            (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3)
        });
        let count = self.seen.entry(hash).or_default();
        *count += 1;
        format!("{hash:016x}:{count}")
    }
}

/// Even in SARIF's plain text, `[a](b)` is a link and `{0}` a placeholder.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (").replace('{', "{{").replace('}', "}}") })
}

fn uri(path: &str) -> String {
    let escaped = path.bytes().map(|byte| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    });
    escaped.collect()
}
