//! Passes results on to libtest, the subcommand and the closing lines on coverage.

use std::panic::Location;
use std::path::Path;
use std::sync::Mutex;
use std::{env, io};

use libtest_mimic::Failed;
use playproof_reports::check::{CheckResult, Outcome};
use playproof_reports::protocol;

use super::command::Command;
use crate::checks::{Kind, Status};
use crate::options::Options;
use crate::play::{exit, lock};
use crate::tell::{files, replays};

pub(super) struct Reporter {
    pub main: &'static Location<'static>,
    pub options: Options,
    /// The sweeps that passed.
    pub covered: Mutex<Vec<(Kind, CheckResult)>>,
}

impl Reporter {
    pub fn report(
        &self,
        kind: Kind,
        status: Status,
        mut result: CheckResult,
    ) -> Result<(), Failed> {
        // Not handed over: the rule that stopped the sweep reports later, and is the real failure.
        if status == Status::Interrupted {
            return Err(Failed::from(result.message));
        }
        if result.outcome == Outcome::Failed {
            self.add_commands(&mut result);
        }
        hand_over(&result)?;
        match result.outcome {
            Outcome::Passed if result.evidence.coverage.is_some() && result.trips.is_none() => {
                lock(&self.covered).push((kind, result));
                Ok(())
            }
            Outcome::Passed => Ok(()),
            Outcome::Failed if self.options.mode.fails_fast => {
                println!("FAILED\n{}", result.message);
                exit::after_failure()
            }
            Outcome::Failed => Err(Failed::from(result.message)),
        }
    }

    /// Reports a check in which the game is ending the process, and returns what to print.
    pub fn report_exit(&self, mut failed: CheckResult) -> String {
        self.add_commands(&mut failed);
        match hand_over(&failed) {
            Ok(()) => failed.message,
            Err(error) => format!("{}\n{error}", failed.message),
        }
    }

    /// Ends a failure with the commands that step through its script and run it again.
    fn add_commands(&self, result: &mut CheckResult) {
        let command = Command::for_target(self.main);
        // A control's script means nothing to the real game.
        let may_write = result.trips.is_none() && !self.options.mode.is_verdict_only;
        if let Some(script) = &result.evidence.script
            && result.evidence.replay.is_none()
            && may_write
        {
            let check = result.name.split_once("::").map_or("", |(_, check)| check);
            let note = format!("{} failed on this script", result.name);
            let written = replays::scratch_folder(result.suite())
                .and_then(|folder| replays::write(&folder, check, script, &note));
            let package = self.options.package.as_deref();
            match written {
                Ok(path) => result.evidence.replay = Some(replays::shown(&path, package)),
                Err(error) => result.message += &format!("\ncannot write the script: {error}"),
            }
        }
        if let Some(file) = &result.evidence.replay {
            result.message += &format!("\nreplay: {}", command.replay(&result.name, file));
        }
        result.message += &format!("\nagain: {}", command.rerun(&result.name));
    }

    /// A line for each sweep that ran to its end, and below it a line for each `sometimes`.
    pub fn coverage(&self) -> String {
        let mut covered = lock(&self.covered);
        covered.sort_by_key(|(_, result)| result.name.clone());
        let mut text = String::new();
        for suite in covered.chunk_by(|(_, one), (_, other)| one.suite() == other.suite()) {
            // A pair of games has a sweep of its own, whose counts may differ a little.
            let rule = suite.iter().find(|(kind, _)| matches!(kind, Kind::Rule(_)));
            let (_, first) = rule.unwrap_or(&suite[0]);
            text += &format!(
                "{}: {}\n",
                first.suite(),
                first.evidence.coverage.clone().unwrap_or_default()
            );
            for (_, result) in suite {
                if result
                    .evidence
                    .coverage
                    .as_ref()
                    .is_some_and(|coverage| coverage.came_up.is_some())
                {
                    text += &format!("  {} {}\n", result.name, result.message);
                }
            }
        }
        if text.is_empty() { text } else { text + "\n" }
    }
}

/// Leaves a result for the subcommand, if that is what started this process.
fn hand_over(result: &CheckResult) -> Result<(), String> {
    let Some(folder) = env::var_os(protocol::RESULTS_DIR) else { return Ok(()) };
    write_result(result, Path::new(&folder))
        .map_err(|error| format!("cannot write a result into {}: {error}", folder.display()))
}

fn write_result(result: &CheckResult, folder: &Path) -> io::Result<()> {
    let file = files::draft(folder, &serde_json::to_vec(result)?)?;
    let finished = file.path().with_extension("json");
    file.persist(finished)?;
    Ok(())
}
