//! `outcomes.json`, in cargo-mutants' shape.
//!
//! A woven mutant has no build, command or log of its own, so those fields stay empty.

use std::time::SystemTime;

use cargo_metadata::semver::Version;
use playproof_reports::mutant::Verdict;
use playproof_reports::report::Report;
use serde_json::{Value, json};

use crate::exit::Exit;
use crate::list::Described;

pub struct Outcomes {
    start_time: String,
}

impl Outcomes {
    pub fn start() -> Self {
        Outcomes { start_time: now() }
    }

    /// `stopped` is the exit code of the error that ended the run, if one did.
    pub fn finish(
        self,
        report: &Report,
        listed: &[Described],
        version: &Version,
        stopped: Option<Exit>,
    ) -> Value {
        let baseline = match stopped {
            Some(Exit::BaselineFailed) => Some("Failure"),
            _ => (!report.mutants.is_empty()).then_some("Success"),
        };
        let mut outcomes = Vec::from_iter(baseline.map(|it| outcome("Baseline".into(), it)));
        // The results are in the list's order, and lack those that an error left unjudged.
        let mut listed = listed.iter();
        for result in &report.mutants {
            let mut described = listed.find(|it| it.is_of(result)).cloned();
            described.iter_mut().for_each(|it| it.diff.clear());
            let outcome = outcome(json!({ "Mutant": described }), summary(result.verdict));
            outcomes.push_mut(outcome)["verdict"] = json!(result.verdict);
        }
        let count =
            |wanted| report.mutants.iter().filter(|it| summary(it.verdict) == wanted).count();
        json!({
            "outcomes": outcomes,
            "total_mutants": report.mutants.len(),
            "missed": count("MissedMutant"),
            "caught": count("CaughtMutant"),
            "timeout": count("Timeout"),
            "unviable": count("Unviable"),
            "success": count("Success"),
            "start_time": self.start_time,
            // cargo-mutants leaves it out of a run that did not come to its end.
            "end_time": stopped.is_none_or(|exit| exit == Exit::BaselineFailed).then(now),
            "cargo_mutants_version": version.to_string(),
            "playproof_version": env!("CARGO_PKG_VERSION"),
            "error": report.error,
        })
    }
}

fn outcome(scenario: Value, summary: &str) -> Value {
    json!({
        "scenario": scenario,
        "summary": summary,
        "log_path": null,
        "diff_path": null,
        "phase_results": [],
    })
}

fn summary(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Caught | Verdict::Crashed => "CaughtMutant",
        Verdict::Survived | Verdict::Accepted => "MissedMutant",
        Verdict::Hung => "Timeout",
        Verdict::Unviable => "Unviable",
        // cargo-mutants' word for a mutant whose build went through and that no test was put to.
        Verdict::NotBuilt => "Success",
    }
}

fn now() -> String {
    humantime::format_rfc3339_micros(SystemTime::now()).to_string()
}
