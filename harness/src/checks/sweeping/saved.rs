//! Plays a suite's saved replays, before its sweep.
//!
//! A file that is named after a check is played for that check alone, so that a file which one
//! process has just saved cannot change what another reports. Every other file, such as a panic's
//! or a recording of real play, is played for them all.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::{Origin, Sweeping};
use crate::checks::{Finding, Kind, Subject};
use crate::game::{Input, View};
use crate::play::{Failure, Judge, RuleId};
use crate::tell::replays::{self, file_word};

/// The failures of some files, each with its file, or why one cannot be read.
pub(super) type Replayed<I> = Result<Vec<(Failure<I>, PathBuf)>, String>;

impl<I: Input, V: View> Sweeping<I, V> {
    /// The failure of `check` on a saved replay, if there is one.
    pub(super) fn saved_verdict(
        &self,
        check: &str,
        subject: &Subject<I, V>,
        rule: Option<RuleId>,
    ) -> Option<Finding> {
        let report = |replayed: &Replayed<I>| match replayed {
            Err(error) => Some(Finding::undecided(error)),
            Ok(failures) => {
                let is_relevant = |it: &&(Failure<I>, _)| [rule, None].contains(&it.0.cause.rule());
                let (failure, file) = failures.iter().find(is_relevant)?;
                Some(self.report(check, subject, failure, Origin::Saved(file)))
            }
        };
        let (judge, own_topic) = (&self.judge, file_word(check));
        let own = play_files(subject, &Arc::new(judge.with_only(rule)), |topic| topic == own_topic);
        report(&own).or_else(|| {
            report(self.replayed.get_or_init(|| {
                let checks = subject.suite.names(Kind::sweeps);
                play_files(subject, judge, |topic| checks.iter().all(|it| file_word(it) != topic))
            }))
        })
    }
}

/// Plays the files whose topic `is_wanted`, up to the first on which the game cannot go on.
fn play_files<I: Input, V: View>(
    subject: &Subject<I, V>,
    judge: &Arc<Judge<I, V>>,
    is_wanted: impl Fn(&str) -> bool,
) -> Replayed<I> {
    let Some(package) = subject.options.package.as_deref() else { return Ok(Vec::new()) };
    let shown = |path: &Path| replays::shown(path, Some(package));
    let folder = replays::saved_folder(package, &subject.suite.name);
    let files = replays::list(&folder)
        .map_err(|error| format!("cannot read {}: {error}", shown(&folder).display()))?;
    let mut failures = Vec::new();
    for path in files.iter().filter(|file| is_wanted(replays::topic(file).unwrap_or_default())) {
        let script = replays::read(path, &shown(path)).map_err(|error| error.to_string())?;
        let stops = judge.failures(&script).into_iter();
        failures.extend(stops.map(|stop| (Failure::new(script.clone(), stop), shown(path))));
        if failures.last().is_some_and(|(last, _)| last.cause.rule().is_none()) {
            break;
        }
    }
    Ok(failures)
}
