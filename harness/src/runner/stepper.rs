//! `--replay FILE`: plays a script and prints every step with all that it changed.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use playproof_reports::check::Outcome;
use playproof_reports::replay;
use playproof_reports::script::Script;

use crate::game::{Input, View};
use crate::options::Options;
use crate::story::{action, changes, json};
use crate::suite::Suite;
use crate::sweep::{self, Cause};
use crate::watch::{self, Hang};

/// Actions up to this long leave the changes beside them in one column.
const ACTION_COLUMN_MAX: usize = 32;

pub(super) fn step_through<I: Input, V: View>(
    suite: &Arc<Suite<I, V>>,
    file: &Path,
    options: &Options,
) -> Result<Outcome, String> {
    let script: Script<I> =
        replay::read(&find(file, options)).map_err(|error| error.to_string())?;
    let (script, seconds_max) = (Arc::new(script), suite.step_seconds_max);
    say(format_args!("{} plays {} from {}", suite.name, file.display(), json(&script.start)));
    let (played, playing) = (Arc::clone(suite), Arc::clone(&script));
    let mut failures = match watch::run(seconds_max, move || print_steps(&played, &playing)) {
        Ok(Ok(failures)) => failures,
        Ok(Err(panic)) => return Ok(stopped(panic)),
        Err(hang) => {
            print_unfinished(&script, hang.step);
            return Ok(stopped(Hang::describe(hang.step, seconds_max)));
        }
    };
    for twin in &suite.sweep.twins {
        let (paired, attempts) = (twin.paired_with(suite, &suite.factory), twin.attempts);
        let script = Arc::clone(&script);
        let crash = watch::run(seconds_max, move || {
            (0..attempts).find_map(|_| sweep::judge(&paired, &[], &script, |_, _| {}).crash)
        });
        failures.extend(match crash {
            Ok(crash) => crash.map(|(step, cause)| failure(&twin.name, step, &cause)),
            Err(hang) => Some(format!("{}: {}", twin.name, Hang::describe(hang.step, seconds_max))),
        });
    }
    if failures.is_empty() {
        say("no rule broke (scenarios' assertions and matrices' measurements were not tested)");
        return Ok(Outcome::Passed);
    }
    Ok(stopped(failures.join("\n")))
}

/// Cargo starts a test in its package, but the user may have typed the path from the workspace.
fn find(file: &Path, options: &Options) -> PathBuf {
    let folders = options.package.iter().flat_map(|package| package.ancestors());
    let elsewhere = folders.map(|folder| folder.join(file)).find(|path| path.exists());
    elsewhere.filter(|_| !file.exists()).unwrap_or_else(|| file.to_owned())
}

/// Returns a line for each rule that broke, or one for the game's panic.
fn print_steps<I: Input, V: View>(
    suite: &Suite<I, V>,
    script: &Script<I>,
) -> Result<Vec<String>, String> {
    let rules: Vec<_> = suite.rules.iter().filter(|rule| rule.is_invariant()).collect();
    let widths = script.steps.iter().map(|step| action(step).chars().count());
    let width = widths.max().unwrap_or(0).min(ACTION_COLUMN_MAX);
    let (mut was, mut number) = (None, 0);
    let judged = sweep::judge_to_the_end(&suite.factory, &rules, script, |view, broken| {
        let now = json(view);
        match &was {
            None => say(format_args!("  at the start: {now}")),
            Some(was) => {
                let (action, changed) = (action(&script.steps[number - 1]), changes(was, &now));
                say(format!("{number:>3}. {action:width$}    {}", changed.join(", ")).trim_end());
            }
        }
        for &rule in broken {
            say(format_args!("     ^ {} fails here", rules[rule].name));
        }
        (was, number) = (Some(now), number + 1);
    });
    let broken = rules
        .iter()
        .zip(judged.broken)
        .filter_map(|(rule, broken)| broken.map(|(step, cause)| failure(&rule.name, step, &cause)));
    match judged.crash {
        None => Ok(broken.collect()),
        Some((step, cause)) => {
            print_unfinished(script, step);
            Err(failure("the game", step, &cause))
        }
    }
}

fn print_unfinished<I: Input>(script: &Script<I>, step: usize) {
    if step > 0 {
        say(format_args!("{step:>3}. {}", action(&script.steps[step - 1])));
    }
}

fn failure(name: &str, step: usize, cause: &Cause) -> String {
    let moment = if step == 0 { "at the start".to_owned() } else { format!("at step {step}") };
    match cause {
        Cause::Panic(panic) => format!("{name} panicked {moment}: {panic}"),
        Cause::Differs(difference) => format!("{name} broke: {difference}"),
        Cause::Broke | Cause::Hang => format!("{name} broke {moment}"),
    }
}

fn stopped(why: String) -> Outcome {
    say(why);
    Outcome::Failed
}

/// Prints a line. Unlike `println!`, it does not panic when piped into `head`.
fn say(line: impl Display) {
    _ = writeln!(io::stdout(), "{line}");
}
