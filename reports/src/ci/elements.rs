//! The JSON of mutation-testing-elements, which Stryker's viewer and dashboard read.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::mutant::{MutantResult, Verdict};
use crate::report::Report;

impl Report {
    /// The generated mutants, in version 2 of the mutation-testing-elements schema.
    pub fn to_mutation_testing_json(&self) -> String {
        let mut files = BTreeMap::<&str, Vec<Value>>::new();
        let mut tests: BTreeSet<_> = self.checks.iter().map(|check| &check.name).collect();
        for (id, mutant) in self.mutants.iter().enumerate() {
            files.entry(&mutant.file).or_default().push(element(id, mutant));
            tests.extend(mutant.failed_checks.iter().chain(mutant.reached_by.iter().flatten()));
        }
        let files = files.into_iter().map(|(file, mutants)| {
            let source = self.sources.get(file).map_or("", String::as_str);
            (file, json!({ "language": "rust", "source": source, "mutants": mutants }))
        });
        let tests = Vec::from_iter(tests.iter().map(|name| json!({ "id": name, "name": name })));
        let report = json!({
            "schemaVersion": "2",
            // Any survivor that is not accepted fails a run.
            "thresholds": { "high": 100, "low": 80 },
            "framework": { "name": "Playproof", "version": env!("CARGO_PKG_VERSION") },
            "files": BTreeMap::from_iter(files),
            "testFiles": { "": { "tests": tests } },
        });
        format!("{report}\n")
    }
}

fn element(id: usize, mutant: &MutantResult) -> Value {
    let (status, reason) = match mutant.verdict {
        Verdict::Caught => ("Killed", None),
        // The schema's `RuntimeError` would count against the tests.
        Verdict::Crashed => ("Killed", Some("A test process died")),
        Verdict::Hung => ("Timeout", None),
        Verdict::Survived if mutant.reached_by.as_ref().is_some_and(Vec::is_empty) => {
            ("NoCoverage", None)
        }
        Verdict::Survived => ("Survived", None),
        Verdict::Accepted => ("Ignored", mutant.reason.as_deref()),
        Verdict::Unviable => ("CompileError", None),
        Verdict::NotBuilt => ("Ignored", Some("Left out of the build by cfg")),
    };
    let mut element = json!({
        "id": id.to_string(),
        "mutatorName": mutant.description().split(' ').next(),
        "description": mutant.description(),
        "replacement": mutant.replacement,
        "location": { "start": mutant.start, "end": mutant.end },
        "status": status,
        "killedBy": mutant.failed_checks,
    });
    if let Some(reason) = reason {
        element["statusReason"] = reason.into();
    }
    if let Some(tests) = &mutant.reached_by {
        element["coveredBy"] = json!(tests);
    }
    element
}
