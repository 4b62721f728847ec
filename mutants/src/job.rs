//! The two jobs, `mutants` and `report`, from the options to the exit code.

use std::io::Write;
use std::thread;

use anyhow::Result;
use playproof_reports::mutant::{Change, MutantResult, NamedResult, Position, Verdict};
use playproof_reports::report::Report;

use crate::cargo::Toolchain;
use crate::cli::{Job, Operators, Options};
use crate::config::{self, Config};
use crate::exit::{Exit, usage};
use crate::lab::{Findings, Judgement, Lab};
use crate::list;
use crate::mutant::Mutant;
use crate::named::{self, Named};
use crate::output::Output;
use crate::project::Project;
use crate::scratch::Scratch;

pub fn run(job: &Job) -> Result<Exit> {
    let (Job::Report(options) | Job::Mutants(options)) = job;
    let project = Project::open(options)?;
    let is_report = matches!(job, Job::Report(_));
    if options.list {
        let names: String =
            list::generated(options, &project, has_game_operators(options, is_report))?
                .iter()
                .map(|mutant| mutant.name.clone() + "\n")
                .collect();
        return print(&names).map(|()| Exit::Clean);
    }
    let output = Output::new(options, &project, is_report);
    // An earlier run's files must not pass for this one's if it is killed.
    output.clear()?;
    let name = project.root.file_name().unwrap_or_default().to_owned();
    let mut report = Report { project: name, ..Report::default() };
    let outcome = fill(&mut report, options, &project, is_report);
    report.error = outcome.as_ref().err().map(|error| format!("{error:#}"));
    let written = output.write(&report);
    print(&if is_report { report.to_text() } else { report.mutants_to_text() })?;
    outcome.and(written)?;
    eprintln!("Wrote {}", output.main_file());
    Ok(if report.is_clean() { Exit::Clean } else { Exit::Survivors })
}

fn has_game_operators(options: &Options, is_report: bool) -> bool {
    options.filter.operators.map_or(is_report, |operators| operators == Operators::Game)
}

fn print(text: &str) -> Result<()> {
    match std::io::stdout().write_all(text.as_bytes()) {
        Err(error) if error.kind() == std::io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}

fn fill(report: &mut Report, options: &Options, project: &Project, is_report: bool) -> Result<()> {
    let config = Config::read(&project.root)?;
    let mut named = if is_report { named::read_all(project, &config)? } else { Vec::new() };
    let scratch = Scratch::open(project, options.testing.work_dir.as_deref())?;
    let (toolchain, listed) = thread::scope(|scope| {
        let toolchain = scope.spawn(|| Toolchain::prepare(project, &scratch));
        let listed = list::generated(options, project, has_game_operators(options, is_report));
        (toolchain.join().expect("preparing the toolchain does not panic"), listed)
    });
    let (mut generated, toolchain) = (listed?, toolchain?);
    report.has_check_matrix = options.check_matrix;
    for mutant in &mut generated {
        mutant.runs_every_test = options.check_matrix;
        report.sources.entry(mutant.source.name()).or_insert_with(|| mutant.source.text.clone());
    }
    let accepted = config.find_accepted(&generated)?;
    if options.filter.is_narrowed() {
        let count = named.len();
        named.retain(|named| {
            generated.iter().any(|mutant| mutant.source.path == named.mutant.source.path)
        });
        report.notices.extend((named.len() < count).then(|| {
            format!("{} named mutants are in other files, and were left out.", count - named.len())
        }));
    }
    if generated.is_empty() && named.is_empty() {
        if !options.filter.may_be_empty() {
            return Err(usage(format!(
                "no mutants were found in {}, so nothing was tested. Check the filters",
                project.root
            )));
        }
        report
            .notices
            .push("This diff or shard has no mutants, so there is nothing to judge.".into());
        return Ok(());
    }

    let mutants: Vec<Mutant> =
        generated.iter().chain(named.iter().map(|named| &named.mutant)).cloned().collect();
    let has_all_suites = is_report && options.filter.package.is_empty();
    let also_tested: Vec<_> = project
        .harness_users()
        .filter(|_| has_all_suites)
        .map(|package| package.name.to_string())
        .collect();
    let mut findings = Findings::default();
    let outcome = Lab::new(project, &scratch, &toolchain, &mutants, options.testing.verify)
        .run(&also_tested, &mut findings);

    let mut judgements = findings.judgements.into_iter();
    let mut results: Vec<_> = generated
        .iter()
        .zip(judgements.by_ref())
        .map(|(mutant, judged)| Some(result(mutant, judged?)))
        .collect();
    report.named_mutants = named
        .into_iter()
        .zip(judgements)
        .filter_map(|(named, judged)| Some(named_result(named, judged?)))
        .collect();
    for (entry, index) in config.accept.iter().zip(accepted) {
        let entry_name = format!(
            "{}: the [[accept]] entry for \"{}\" in {}",
            config::FILE_NAME,
            entry.mutant,
            entry.file
        );
        match index.map(|index| results.get_mut(index).and_then(Option::as_mut)) {
            Some(Some(result)) if result.verdict == Verdict::Survived => {
                (result.verdict, result.reason) =
                    (Verdict::Accepted, Some(entry.reason.trim().to_owned()));
            }
            Some(Some(result)) if result.verdict.is_detected() => {
                report.notices.push(format!("{entry_name} is stale: that mutant is detected."))
            }
            None if !options.filter.is_narrowed() && has_game_operators(options, is_report) => {
                report.notices.push(format!("{entry_name} is stale: there is no such mutant."))
            }
            _ => {}
        }
    }
    report.mutants = results.into_iter().flatten().collect();
    report.set_checks(findings.checks.into_values());
    report.notices.extend(findings.flaky.iter().map(|test| {
        format!(
            "{test} is flaky: it both passed and failed with no mutant on, so it killed nothing."
        )
    }));
    report.notices.extend(findings.notices);
    outcome?;
    if !findings.disagreements.is_empty() {
        anyhow::bail!(
            "woven and rebuilt verdicts differ, which is a bug in Playproof or a flaky test:\n  {}",
            findings.disagreements.join("\n  ")
        );
    }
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
    }
}

fn named_result(
    Named { game, description, expected, mutant }: Named,
    judgement: Judgement,
) -> NamedResult {
    let failed_checks = judgement.failed.into_iter().collect();
    NamedResult {
        file: mutant.source.name(),
        line: mutant.source.line_and_column(mutant.range.start).0,
        id: mutant.name,
        game,
        description,
        expected,
        verdict: judgement.verdict,
        failed_checks,
    }
}
