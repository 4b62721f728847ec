//! Plays a suite's saved replays, before its sweep.
//!
//! A file that is named after a check is played for that check alone, so that a file which one
//! process has just saved cannot change what another reports. Every other file, such as a panic's
//! or a recording of real play, is played for them all.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use playproof_reports::replay::{self, ReadError};
use playproof_reports::script::Script;

use super::Sweep;
use super::failure::{self, Failure, Origin};
use super::judge::{Cause, Judged, judge};
use crate::check::{Finding, Status};
use crate::game::{Input, View};
use crate::replays::{self, file_word};
use crate::watch;

/// A saved replay that failed in some way.
pub(super) struct Replayed<I> {
    file: PathBuf,
    script: Arc<Script<I>>,
    /// The rules that it was played against, by their place in the suite.
    rules: Vec<usize>,
    judged: Judged,
}

/// The failure of `check` on a saved replay, if there is one.
pub(super) fn verdict<I: Input, V: View>(
    sweep: &Arc<Sweep<I, V>>,
    check: &str,
    rule: Option<usize>,
) -> Option<Finding> {
    let suite = &sweep.suite;
    let own_topic = file_word(check);
    let own = play_files(sweep, Vec::from_iter(rule), |topic| topic == own_topic);
    let common = || {
        sweep.replayed.get_or_init(|| {
            let rules = suite.rules.iter().map(|rule| &rule.name);
            let checks = rules.chain(suite.sweep.twins.iter().map(|twin| &twin.name));
            let topics: Vec<_> = checks.map(|check| file_word(check)).collect();
            play_files(sweep, sweep.rules.clone(), |topic| !topics.iter().any(|own| own == topic))
        })
    };
    let report = |replayed: &Result<Vec<Replayed<I>>, String>| match replayed {
        Err(error) => Some(Finding::new(Status::Undecided, error)),
        Ok(replayed) => replayed.iter().find_map(|replayed| {
            let at = replayed.rules.iter().position(|&played| Some(played) == rule);
            let broken = at.and_then(|at| replayed.judged.broken[at].as_ref());
            let (length, cause) = broken.or(replayed.judged.crash.as_ref())?.clone();
            let mut script = Script::clone(&replayed.script);
            script.steps.truncate(length);
            let failure = Failure { cause, script, origin: Origin::Saved(replayed.file.clone()) };
            Some(failure::report(sweep, check, rule.filter(|_| broken.is_some()), &failure))
        }),
    };
    report(&own).or_else(|| report(common()))
}

/// Plays the files whose topic `is_wanted`, up to the first on which the game cannot go on.
fn play_files<I: Input, V: View>(
    sweep: &Arc<Sweep<I, V>>,
    rules: Vec<usize>,
    is_wanted: impl Fn(&str) -> bool,
) -> Result<Vec<Replayed<I>>, String> {
    let Some(package) = sweep.options.package.as_deref() else { return Ok(Vec::new()) };
    let shown = |path: &Path| replays::shown(path, Some(package));
    let folder = replays::saved_folder(package, &sweep.suite.name);
    let files = replays::list(&folder)
        .map_err(|error| format!("cannot read {}: {error}", shown(&folder).display()))?;
    let mut failed = Vec::new();
    for path in files.iter().filter(|file| is_wanted(replays::topic(file).unwrap_or_default())) {
        let script = Arc::new(replay::read(path).map_err(|mut error| {
            let (ReadError::Unreadable { path, .. } | ReadError::Damaged { path, .. }) = &mut error;
            *path = shown(path);
            error.to_string()
        })?);
        let Some(judged) = play(sweep, &rules, &script) else { continue };
        let has_crashed = judged.crash.is_some();
        failed.push(Replayed { file: shown(path), script, rules: rules.clone(), judged });
        if has_crashed {
            break;
        }
    }
    Ok(failed)
}

/// How a script fails, if it does.
fn play<I: Input, V: View>(
    sweep: &Arc<Sweep<I, V>>,
    rules: &[usize],
    script: &Arc<Script<I>>,
) -> Option<Judged> {
    let (played, indices, script) = (Arc::clone(sweep), rules.to_vec(), Arc::clone(script));
    let judged = watch::run(sweep.suite.step_seconds_max, move || {
        let rules: Vec<_> = indices.iter().map(|&rule| &played.suite.rules[rule]).collect();
        (0..played.attempts)
            .map(|_| judge(&played.factory, &rules, &script, |_, _| {}))
            .find(|judged| judged.crash.is_some() || judged.broken.iter().any(Option::is_some))
    });
    judged.unwrap_or_else(|hang| {
        Some(Judged { broken: vec![None; rules.len()], crash: Some((hang.step, Cause::Hang)) })
    })
}
