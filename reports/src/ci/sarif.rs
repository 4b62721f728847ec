//! SARIF 2.1.0, for code scanning.

use serde_json::{Value, json};

use crate::mutant::Position;
use crate::problem::{Kind, Place, Problem};
use crate::report::Report;

const RULES: [(Kind, &str, &str); 3] = [
    (Kind::Survivor, "survivor", "No test notices a change to this code"),
    (Kind::NamedMutant, "named-mutant", "A named mutant has another verdict than it declares"),
    (Kind::FailedCheck, "failed-check", "A test or a negative control fails with no mutant on"),
];

/// GitHub refuses a result with no place, and a test's is not known.
const NO_PLACE: Place<'_> = {
    let start = Position { line: 1, column: 1 };
    Place { file: "Cargo.toml", start, end: start }
};

impl Report {
    /// A SARIF log with a result for each reason why the run fails.
    pub fn to_sarif(&self) -> String {
        let rules = RULES.map(|(_, id, text)| {
            let text = json!({ "text": text });
            json!({ "id": id, "shortDescription": text, "fullDescription": text, "help": text })
        });
        let results: Vec<_> = self.problems().filter_map(|found| self.result(&found)).collect();
        let stops =
            self.error.iter().map(|error| json!({ "level": "error", "message": message(error) }));
        let log = json!({
            "version": "2.1.0",
            "runs": [{
                "tool": { "driver": {
                    "name": "Playproof",
                    "semanticVersion": env!("CARGO_PKG_VERSION"),
                    "rules": rules,
                } },
                "invocations": [{
                    "executionSuccessful": self.error.is_none(),
                    "toolExecutionNotifications": Vec::from_iter(stops),
                }],
                "columnKind": "unicodeCodePoints",
                "results": results,
            }],
        });
        format!("{log}\n")
    }

    fn result(&self, problem: &Problem<'_>) -> Option<Value> {
        let (_, rule, _) = RULES.iter().find(|(kind, ..)| *kind == problem.kind)?;
        let Place { file, start, end } = problem.place.unwrap_or(NO_PLACE);
        Some(json!({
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
        }))
    }
}

/// Even in SARIF's plain text, `[a](b)` is a link.
fn message(text: &str) -> Value {
    json!({ "text": text.replace("](", "] (") })
}

fn uri(path: &str) -> String {
    let escaped = path.bytes().map(|byte| match byte {
        _ if byte.is_ascii_alphanumeric() || b"/-._~".contains(&byte) => char::from(byte).into(),
        _ => format!("%{byte:02X}"),
    });
    escaped.collect()
}
