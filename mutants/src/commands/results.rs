//! Turns what the judge found into a report.

use std::collections::BTreeMap;

use anyhow::Result;
use playproof_reports::level::counted;
use playproof_reports::mutant::{Change, MutantResult, NamedResult, Position, Verdict};
use playproof_reports::report::{Cause, Report};

use crate::judge::audit::History;
use crate::judge::{Findings, Judgement};
use crate::list::accepted::Accepted;
use crate::list::named::Named;
use crate::project::config::{self, Acceptance};
use crate::source::Mutant;

pub const NOTHING_TO_JUDGE: &str =
    "This diff or shard has no mutants, so there is nothing to judge.";

/// `mutants` and `judgements` have the generated mutants, and after them the named ones.
pub fn add_mutants(
    report: &mut Report,
    mutants: &[Mutant],
    named: &[Named],
    judgements: Vec<Option<Judgement>>,
    accepted: &[Accepted<'_>],
    histories: &BTreeMap<usize, History>,
) {
    let mut judgements = judgements.into_iter();
    let generated = mutants[..mutants.len() - named.len()].iter().zip(judgements.by_ref());
    let mut results = Vec::from_iter(generated.map(|(mutant, judged)| {
        let (judged, source) = (judged?, &mutant.source);
        report.sources.entry(source.name()).or_insert_with(|| source.text.clone());
        Some(result(mutant, judged))
    }));
    for (entry, indices) in accepted {
        for &index in indices {
            match &mut results[index] {
                Some(result) if result.verdict == Verdict::Survived => {
                    result.verdict = Verdict::Accepted;
                    result.reason = Some(entry.reason.trim().to_owned());
                }
                Some(result) if result.verdict == Verdict::NotBuilt => {
                    result.reason = Some(entry.reason.trim().to_owned());
                }
                Some(result) if result.verdict.is_detected() => {
                    report.notices.push(stale(entry, "that mutant is detected"));
                }
                _ => {}
            }
        }
    }
    for (&index, &history) in histories {
        let (Some(result), Some(scope)) = (&mut results[index], &mut report.scope) else {
            continue;
        };
        result.is_old = history == History::Old;
        result.was_detected = history == History::WasDetected;
        if let Some(change) =
            history.cause(scope.since.as_deref().unwrap_or_default(), result.verdict)
        {
            scope.add(Cause { file: result.file.clone(), change, mutants: 1 });
        }
    }
    report.mutants = results.into_iter().flatten().collect();
    let named = named.iter().zip(judgements);
    report.named_mutants = named.filter_map(|(named, it)| Some(named_result(named, it?))).collect();
}

pub fn stale(entry: &Acceptance, why: &str) -> String {
    format!(
        "{}: the [[accept]] entry for \"{}\" in {} is stale: {why}. `cargo playproof accept --prune` removes it.",
        config::FILE_NAME,
        entry.mutant,
        entry.file
    )
}

/// Everything but the judgements. Fails if a real build has contradicted one of them.
pub fn add_findings(report: &mut Report, findings: Findings) -> Result<()> {
    report.set_checks(findings.checks.into_values());
    report.notices.extend(findings.flaky.notices());
    report.notices.extend((findings.played_out > 0).then(|| {
        format!(
            "Playing out {} took {:.0} s. `--minimum-test-timeout` sets how long each may last.",
            counted(findings.played_out as u64, "suspected hang"),
            findings.playing_out_time.as_secs_f64()
        )
    }));
    report.notices.extend(findings.rebuilt.iter().map(|(reason, &count)| {
        format!("{} had to be built one by one, because {reason}.", counted(count as u64, "mutant"))
    }));
    report.notices.extend(findings.notices);
    anyhow::ensure!(
        findings.disagreements.is_empty(),
        "woven and rebuilt verdicts differ, which is a bug in Playproof or a flaky test:\n  {}",
        findings.disagreements.join("\n  ")
    );
    report.notices.extend((findings.verified > 0).then(|| {
        format!("{} woven verdicts were checked by a real build, and all agree.", findings.verified)
    }));
    Ok(())
}

fn result(mutant: &Mutant, judgement: Judgement) -> MutantResult {
    let source = &mutant.source;
    let position = |offset| {
        let (line, column) = source.line_and_column(offset);
        Position { line, column }
    };
    let lines = source.lines_around(&mutant.range);
    let change = || Change {
        before: source.text[lines.clone()].to_owned(),
        after: mutant.apply_within(lines),
    };
    MutantResult {
        name: mutant.name.clone(),
        verdict: judgement.verdict,
        file: source.name(),
        start: position(mutant.range.start),
        end: position(mutant.range.end),
        replacement: mutant.replacement.clone(),
        change: (judgement.verdict == Verdict::Survived).then(change),
        failed_checks: judgement.failed.into_iter().collect(),
        reached_by: judgement.reached_by,
        rebuilt: !judgement.is_woven,
        reason: None,
        is_old: false,
        was_detected: false,
    }
}

fn named_result(named: &Named, judgement: Judgement) -> NamedResult {
    let Mutant { name, source, range, .. } = &named.mutant;
    NamedResult {
        id: name.clone(),
        game: named.game.clone(),
        description: named.description.clone(),
        file: source.name(),
        line: source.line_and_column(range.start).0,
        expected: named.expected,
        verdict: judgement.verdict,
        failed_checks: judgement.failed.into_iter().collect(),
    }
}
