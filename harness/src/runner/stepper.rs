//! `--replay FILE`: plays a script and prints every step with all that it changed.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use playproof_reports::check::Outcome;
use playproof_reports::replay;

use crate::checks::Subject;
use crate::game::{Input, Script, View};
use crate::options::Options;
use crate::play::{Cause, Judge, Stop, Watch};
use crate::shape::json;
use crate::tell::story::{action, changes};

/// Actions up to this long leave the changes beside them in one column.
const ACTION_COLUMN_MAX: usize = 32;

pub(super) fn step_through<I: Input, V: View>(
    subject: &Subject<I, V>,
    file: &Path,
) -> Result<Outcome, String> {
    let (suite, watch) = (&subject.suite, subject.player.watch);
    let script: Script<I> =
        replay::read(&find(file, &subject.options)).map_err(|error| error.to_string())?;
    say(format_args!("{} plays {} from {}", suite.name, file.display(), json(&script.start)));
    let (judge, played) = (subject.invariants(), script.clone());
    let stops = watch.run(move || print_steps(&judge, &played));
    let mut stops = stops.unwrap_or_else(|hang| vec![hang.into()]);
    if let Some(crash) = stops.last().filter(|stop| stop.cause.rule().is_none()) {
        if let Some(step) = script.steps[..crash.step].last() {
            say(format_args!("{:>3}. {}", crash.step, action(step)));
        }
        say(describe(None, crash, watch));
        return Ok(Outcome::Failed);
    }
    stops.sort_by_key(|stop| stop.cause.rule());
    let rule_of = |stop: &Stop| stop.cause.rule().map(|rule| &*suite.rules[rule].name);
    let mut failures =
        Vec::from_iter(stops.iter().map(|stop| describe(rule_of(stop), stop, watch)));
    for (name, check) in &suite.checks {
        let stops = check.judge(subject).map_or_default(|judge| Arc::new(judge).failures(&script));
        failures.extend(stops.iter().map(|stop| describe(Some(name), stop, watch)));
    }
    if failures.is_empty() {
        say("no rule broke (scenarios' assertions and matrices' measurements were not tested)");
        return Ok(Outcome::Passed);
    }
    say(failures.join("\n"));
    Ok(Outcome::Failed)
}

/// Cargo starts a test in its package, but the user may have typed the path from the workspace.
fn find(file: &Path, options: &Options) -> PathBuf {
    let folders = options.package.iter().flat_map(|package| package.ancestors());
    let elsewhere = folders.map(|folder| folder.join(file)).find(|path| path.exists());
    elsewhere.filter(|_| !file.exists()).unwrap_or_else(|| file.to_owned())
}

fn print_steps<I: Input, V: View>(judge: &Judge<I, V>, script: &Script<I>) -> Vec<Stop> {
    let widths = script.steps.iter().map(|step| action(step).chars().count());
    let width = widths.max().unwrap_or(0).min(ACTION_COLUMN_MAX);
    let (mut was, mut number) = (None, 0);
    judge.play(script, |view, stops| {
        let now = json(view);
        match &was {
            None => say(format_args!("  at the start: {now}")),
            Some(was) => {
                let (action, changed) = (action(&script.steps[number - 1]), changes(was, &now));
                say(format!("{number:>3}. {action:width$}    {}", changed.join(", ")).trim_end());
            }
        }
        for rule in &judge.rules {
            if stops.iter().any(|stop| stop.step == number && stop.cause.rule() == Some(rule.id)) {
                say(format_args!("     ^ {} fails here", rule.name));
            }
        }
        (was, number) = (Some(now), number + 1);
        true
    })
}

/// The failure of a check, or else of the game itself.
fn describe(check: Option<&str>, &Stop { step, ref cause }: &Stop, watch: Watch) -> String {
    let name = check.unwrap_or("the game");
    let moment = if step == 0 { "at the start".to_owned() } else { format!("at step {step}") };
    match cause {
        Cause::Broke(_) => format!("{name} broke {moment}"),
        Cause::Differs(difference) => format!("{name} broke: {difference}"),
        Cause::Panic(panic, _) => format!("{name} panicked {moment}: {panic}"),
        Cause::Hang => check.map_or_default(|name| format!("{name}: ")) + &watch.describe(step),
    }
}

/// Prints a line. Unlike `println!`, it does not panic when piped into `head`.
fn say(line: impl Display) {
    _ = writeln!(io::stdout(), "{line}");
}
