//! `cargo playproof mutants`, which stands in for `cargo mutants`.

mod flags;
mod folder;
mod outcomes;

use std::cell::OnceCell;
use std::env;

use anyhow::Result;
use clap::Command;
use playproof_reports::level::counted;
use playproof_reports::mutant::Verdict;
use playproof_reports::report::Report;

use super::report::{blank_report, judge_listed};
use crate::commands::{completions, console};
use crate::exit::Exit;
use crate::list::{self, CargoMutants, Described, Listed};
use crate::project::Project;
use crate::project::options::{Operators, Options};
use crate::project::output::to_json;
pub use flags::Request;
use flags::{Annotations, Flags};
use folder::Folder;
use outcomes::Outcomes;

/// `cli` gives the whole program's command line, for `--version` and `--completions`.
pub fn run(request: &Request, cli: fn() -> Command) -> Result<Exit> {
    let (mut options, flags) = (request.options()?, &request.flags);
    if let Some(text) = without_project(&options, flags, cli)? {
        return console::print(&text).map(|()| Exit::Clean);
    }
    let project = Project::open(&options)?;
    let folder = Folder::new(&options, &project);
    if flags.iterate {
        options.filter.settled = folder.settled()?;
    }
    if options.list || flags.list_files {
        return console::print(&listing(&options, &project, flags)?).map(|()| Exit::Clean);
    }
    judge(request, &options, &project, &folder)
}

/// The answer to a flag that asks nothing of the project.
fn without_project(
    options: &Options,
    flags: &Flags,
    cli: fn() -> Command,
) -> Result<Option<String>> {
    let question = match flags {
        Flags { version: true, .. } => return Ok(Some(cli().render_version())),
        Flags { completions: Some(shell), .. } => {
            return Ok(Some(completions::script(*shell, cli())));
        }
        Flags { emit_schema: Some(what), .. } => vec![format!("--emit-schema={what}")],
        Flags { mutate_file: Some(file), .. } => {
            let shown = [(flags.json, "--json"), (flags.diff, "--diff")];
            let shown = shown.into_iter().filter(|(is_on, _)| *is_on).map(|(_, it)| it.to_owned());
            let valued =
                [format!("--Zmutate-file={file}"), format!("--line-col={}", flags.line_col)];
            shown.chain(valued).collect()
        }
        _ => return Ok(None),
    };
    Ok(Some(CargoMutants::find_or_install(options)?.answer(&question)?.0))
}

fn list(lister: &CargoMutants<'_>, project: &Project) -> Result<Vec<Listed>> {
    list::with_descriptions(
        lister,
        project,
        lister.options.filter.operators == Some(Operators::Game),
    )
}

fn describe((mutant, described): &Listed) -> Described {
    described.clone().unwrap_or_else(|| Described::of(mutant))
}

fn listing(options: &Options, project: &Project, flags: &Flags) -> Result<String> {
    let lister = CargoMutants::find_or_install(options)?;
    if flags.list_files {
        let mut files = lister.files()?;
        files.iter_mut().for_each(|it| it.path = it.path.as_str().replace('\\', "/").into());
        let lines = files.iter().map(|file| format!("{}\n", file.path));
        return if flags.json { to_json(&files) } else { Ok(lines.collect()) };
    }
    let listed = list(&lister, project)?;
    if flags.json {
        return to_json(&Vec::from_iter(listed.iter().map(describe)));
    }
    let entry = |listed @ (mutant, _): &Listed| {
        let diff = if flags.diff { describe(listed).diff + "\n" } else { String::new() };
        match flags.line_col {
            true => format!("{}\n{diff}", mutant.name),
            false => format!("{}: {}\n{diff}", mutant.source.name(), mutant.description()),
        }
    };
    Ok(listed.iter().map(entry).collect())
}

fn judge(request: &Request, options: &Options, project: &Project, folder: &Folder) -> Result<Exit> {
    let (flags, settled) = (&request.flags, &options.filter.settled);
    let mut report = blank_report(options, project);
    report.notices.extend(request.notices());
    // An earlier run's files must not pass for this one's if it is killed.
    folder.clear()?;
    if flags.iterate {
        folder.write_settled(settled)?;
        report.notices.push(format!(
            "--iterate leaves out {} that earlier runs found caught or unviable. Tests may have \
             changed since, so end with a run without it.",
            counted(settled.len() as u64, "mutant")
        ));
    }
    let (outcomes, found) = (Outcomes::start(), OnceCell::new());
    let lister = || {
        let lister = CargoMutants::find_or_install(options)?;
        let listed = list(&lister, project)?;
        let described = Vec::from_iter(listed.iter().map(describe));
        folder.write_mutants(&described)?;
        found.get_or_init(|| (described, lister.version));
        Ok(listed.into_iter().map(|(mutant, _)| mutant).collect())
    };
    let outcome = judge_listed(options, project, &lister, &mut report);
    report.error = outcome.as_ref().err().map(|error| format!("{error:#}"));
    let written = folder.write_report(&report).and_then(|()| {
        // As in cargo-mutants, a run that could not list its mutants has no outcomes.
        let Some((described, version)) = found.get() else { return Ok(()) };
        let exit = outcome.as_ref().err().map(Exit::of);
        folder.write_outcomes(described, &outcomes.finish(&report, described, version, exit))
    });
    show(&report, flags)?;
    outcome.and(written)?;
    eprintln!("Wrote {}", folder.main_file());
    Ok(Exit::after(&report))
}

fn show(report: &Report, flags: &Flags) -> Result<()> {
    let asked = report.mutants.iter().filter(|mutant| match mutant.verdict {
        Verdict::Unviable => flags.unviable,
        verdict => flags.caught && verdict.is_detected(),
    });
    let lines =
        String::from_iter(asked.map(|it| format!("{:8} {}\n", it.verdict.to_string(), it.name)));
    let gap = if lines.is_empty() { "" } else { "\n" };
    let text = lines + gap + &report.mutants_to_text();
    let annotates = match flags.annotations {
        Annotations::None => false,
        Annotations::Auto => console::is_on_github() || env::var_os("GITHUB_ACTION").is_some(),
        Annotations::Github => true,
    };
    if annotates { console::show_to_github(report, &text) } else { console::print(&text) }
}
