//! What goes to the terminal, and to GitHub when the terminal is a workflow's log.

use std::io::{self, Write};
use std::{env, fs};

use anyhow::Result;
use playproof_reports::ci::without_commands;
use playproof_reports::report::Report;

pub fn is_on_github() -> bool {
    env::var_os("GITHUB_ACTIONS").is_some_and(|value| value == "true")
}

/// Escapes text from the user's project, so that GitHub cannot read it as a workflow command.
pub fn escaped(text: &str) -> String {
    if is_on_github() { without_commands(text) } else { text.to_owned() }
}

pub fn print(text: &str) -> Result<()> {
    write(&escaped(text))
}

/// Prints a report's text. If `tells_github`, a workflow also gets annotations and a summary.
pub fn show(report: &Report, text: &str, tells_github: bool) -> Result<()> {
    if tells_github && is_on_github() { show_to_github(report, text) } else { print(text) }
}

/// Prints a report's text and its annotations, and adds to the step's summary if there is one.
pub fn show_to_github(report: &Report, text: &str) -> Result<()> {
    write(&without_commands(text))?;
    if let Some(path) = env::var_os("GITHUB_STEP_SUMMARY") {
        let file = fs::File::options().append(true).create(true).open(&path);
        if let Err(error) = file.and_then(|mut file| file.write_all(report.to_summary().as_bytes()))
        {
            eprintln!("warning: cannot write the step summary {}: {error}", path.display());
        }
    }
    write(&report.to_github_annotations())
}

fn write(text: &str) -> Result<()> {
    ignore_broken_pipe(io::stdout().write_all(text.as_bytes()))
}

/// Ignores a closed pipe, as when the output goes to `head`.
pub fn ignore_broken_pipe(written: io::Result<()>) -> Result<()> {
    match written {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        written => Ok(written?),
    }
}
