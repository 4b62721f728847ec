//! Shrinks a sweep's failure, describes it, and saves it.

use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use playproof_reports::script::{Script, Start};

use super::Sweep;
use super::judge::Cause;
use super::shrink::{self, Shrunk};
use crate::check::{Finding, Status};
use crate::game::{Input, View};
use crate::shape::json;
use crate::watch::{self, Hang, lock};
use crate::{mutation, replays, story};

/// A script that ends in a failure.
#[derive(Clone)]
pub(super) struct Failure<I> {
    pub cause: Cause,
    pub script: Script<I>,
    pub origin: Origin,
}

#[derive(Clone)]
pub(super) enum Origin {
    /// A run of the sweep. Its `lineage` is every run that generated some of its steps.
    Run {
        run: usize,
        lineage: Vec<usize>,
    },
    Saved(PathBuf),
}

/// The report of `check`, which fails because the suite's `rule` did, or else the game itself.
pub(super) fn report<I: Input, V: View>(
    sweep: &Arc<Sweep<I, V>>,
    check: &str,
    rule: Option<usize>,
    found: &Failure<I>,
) -> Finding {
    let (failure, shrunk) = match (&found.cause, &found.origin) {
        // Every replay of a hang would cost the whole time limit, and a thread.
        (Cause::Hang, _) | (_, Origin::Saved(_)) => (found.clone(), None),
        _ if mutation::is_on() => (found.clone(), None),
        _ => shrink_watched(sweep, rule, found),
    };
    let place = match &failure.origin {
        Origin::Saved(file) => format!("in the saved replay {}", file.display()),
        Origin::Run { run, .. } => {
            let size = size(found.script.steps.len(), failure.script.steps.len(), shrunk);
            format!("in run {} of {}{} ({size})", run + 1, sweep.runs, sweep.seed_note())
        }
    };
    let culprit = if rule.is_some() || sweep.plays_twin() { check } else { "the game" };
    let mut finding = match &failure.cause {
        Cause::Broke => Finding::new(Status::Broke, format!("{check} broke {place}")),
        Cause::Differs(how) => Finding::new(Status::Broke, format!("{check} broke {place}: {how}")),
        Cause::Panic(panic) => {
            Finding::new(Status::Undecided, format!("{culprit} panicked {place}: {panic}"))
        }
        Cause::Hang => {
            let hang = Hang::describe(failure.script.steps.len(), sweep.suite.step_seconds_max);
            Finding::new(Status::Undecided, format!("{hang} {place}"))
        }
    };
    if mutation::is_on() {
        return finding;
    }
    finding.message += &tell(sweep, &failure, shrunk);
    let doubt = shrunk.and_then(Shrunk::doubt);
    // A replay or a film of a script that may not fail again would show a game with nothing wrong.
    finding.evidence.script = failure.script.to_json().ok().filter(|_| doubt.is_none());
    match (&failure.origin, doubt) {
        (Origin::Saved(file), _) => finding.evidence.replay = Some(file.clone()),
        (_, Some(doubt)) => finding.message += &format!("\n{doubt}"),
        (_, None) => {
            let topic = match failure.cause {
                _ if rule.is_some() || sweep.plays_twin() => check,
                Cause::Hang => "hang",
                _ => "panic",
            };
            save(sweep, topic, &failure.script, &mut finding);
        }
    }
    finding
}

fn shrink_watched<I: Input, V: View>(
    sweep: &Arc<Sweep<I, V>>,
    rule: Option<usize>,
    found: &Failure<I>,
) -> (Failure<I>, Option<Shrunk>) {
    // A shorter script may hang the game, and then the best so far must outlive the shrinker.
    let best = Arc::new(Mutex::new(found.clone()));
    let (played, kept) = (Arc::clone(sweep), Arc::clone(&best));
    let shrunk =
        watch::run(sweep.suite.step_seconds_max, move || shrink::shrink(&played, rule, &kept));
    let best = lock(&best).clone();
    (best, Some(shrunk.unwrap_or(Shrunk::UntilHang)))
}

fn size(before: usize, after: usize, shrunk: Option<Shrunk>) -> String {
    let steps = if before == 1 { "1 step".to_owned() } else { format!("{before} steps") };
    let ending = match shrunk {
        None | Some(Shrunk::NeverRepeated) => return format!("{steps}, not shrunk"),
        Some(Shrunk::UntilBudget) => ", where shrinking ran out of budget",
        Some(Shrunk::UntilHang) => ", where another script hung the game",
        Some(_) if before == after => return steps,
        Some(_) => "",
    };
    format!("shrunk from {steps} to {after}{ending}")
}

/// The start, if it matters, and the steps.
fn tell<I: Input, V: View>(
    sweep: &Sweep<I, V>,
    failure: &Failure<I>,
    shrunk: Option<Shrunk>,
) -> String {
    let start = match &failure.script.start {
        start if *start == Start::default() => String::new(),
        start => format!("\n  from {}", json(start)),
    };
    let (factory, script) = (Arc::clone(&sweep.plain_factory), failure.script.clone());
    let tell = match failure.cause {
        // The changes in another game would not be those of the game that failed.
        _ if shrunk == Some(Shrunk::NeverRepeated) => return start + &story::tell_steps(&script),
        Cause::Hang => story::tell_hang,
        _ => story::tell,
    };
    let told = watch::run(sweep.suite.step_seconds_max, move || tell(&factory, &script));
    start + &told.unwrap_or_else(|_| story::tell_steps(&failure.script))
}

fn save<I: Input, V: View>(
    sweep: &Sweep<I, V>,
    topic: &str,
    script: &Script<I>,
    finding: &mut Finding,
) {
    // A game that fails as soon as it is built needs no file to do so again.
    let is_worth_it = !script.steps.is_empty() || script.start != Start::default();
    let package = sweep.options.package.as_deref();
    let Some(package) = package.filter(|_| sweep.options.may_save && is_worth_it) else { return };
    let folder = replays::saved_folder(package, &sweep.suite.name);
    let headline = finding.message.lines().next().unwrap_or_default();
    let note = format!("{headline}\nThis script now runs before every sweep. Commit it.");
    finding.message += &match replays::write(&folder, topic, script, &note) {
        Ok(path) => {
            let path = finding.evidence.replay.insert(replays::shown(&path, Some(package)));
            format!("\nsaved: {}", path.display())
        }
        Err(error) => {
            let folder = replays::shown(&folder, Some(package));
            format!("\nnot saved: cannot write into {}: {error}", folder.display())
        }
    };
}
