//! Shrinks a sweep's failure, describes it, and saves it.

use std::path::Path;

use super::{Sweeping, seed_note};
use crate::checks::{Finding, Status, Subject};
use crate::game::{Input, Script, Start, View};
use crate::play::{Cause, Failure};
use crate::shape::json;
use crate::shrink::{self, Shrunk};
use crate::sweep::Lineage;
use crate::tell::{replays, story};

pub(super) enum Origin<'a> {
    Run(&'a Lineage),
    Saved(&'a Path),
}

impl<I: Input, V: View> Sweeping<I, V> {
    pub(super) fn report(
        &self,
        check: &str,
        subject: &Subject<I, V>,
        found: &Failure<I>,
        origin: Origin<'_>,
    ) -> Finding {
        let (sweep, Subject { player, options, .. }) = (self.sweep(subject), subject);
        // Every replay of a hang would cost the whole time limit, and a thread.
        let may_shrink = !options.mode.is_verdict_only && !matches!(found.cause, Cause::Hang);
        let (Failure { script, cause }, shrunk) = match origin {
            Origin::Run(lineage) if may_shrink => {
                let oracle = sweep.judge.with_only(found.cause.rule());
                shrink::shrink(oracle, player.watch, sweep.shrink_space(lineage), found)
            }
            _ => (found.clone(), Shrunk::NotTried),
        };
        let place = match origin {
            Origin::Saved(file) => format!("in the saved replay {}", file.display()),
            Origin::Run(Lineage { run, .. }) => {
                let size = shrunk.describe(found.script.steps.len(), script.steps.len());
                let of = if sweep.time.is_some() {
                    String::new()
                } else {
                    format!(" of {}", sweep.runs)
                };
                format!("in run {}{of}{} ({size})", run + 1, seed_note(options))
            }
        };
        let own = (cause.rule().is_some() || sweep.is_pair()).then_some(check);
        let (status, headline) = match &cause {
            Cause::Broke(_) => (Status::Broke, format!("{check} broke {place}")),
            Cause::Differs(how) => (Status::Broke, format!("{check} broke {place}: {how}")),
            Cause::Panic(panic, _) => {
                let culprit = own.unwrap_or("the game");
                (Status::Undecided, format!("{culprit} panicked {place}: {panic}"))
            }
            Cause::Hang => (
                Status::Undecided,
                format!("{} {place}", player.watch.describe(script.steps.len())),
            ),
        };
        let mut finding = Finding::new(status, headline);
        if options.mode.is_verdict_only {
            return finding;
        }
        if script.start != Start::default() {
            finding.message += &format!("\n  from {}", json(&script.start));
        }
        finding.message += &match cause {
            // The views of a game that did not fail would be misleading.
            _ if shrunk == Shrunk::NeverRepeated => story::describe(&script, &[]),
            Cause::Hang => story::tell_hang(player, &script),
            _ => story::tell(player, &script),
        };
        // So would a replay or a film of a script that may not fail again.
        finding.evidence.script = script.to_json().ok().filter(|_| shrunk.doubt().is_none());
        let topic = own.unwrap_or(if matches!(cause, Cause::Hang) { "hang" } else { "panic" });
        match (origin, shrunk.doubt()) {
            (Origin::Saved(file), _) => finding.evidence.replay = Some(file.to_owned()),
            (_, Some(doubt)) => finding.message += &format!("\n{doubt}"),
            (_, None) => save(subject, topic, &script, &mut finding),
        }
        finding
    }
}

fn save<I: Input, V>(
    Subject { suite, options, .. }: &Subject<I, V>,
    topic: &str,
    script: &Script<I>,
    finding: &mut Finding,
) {
    // A game that fails as soon as it is built needs no file to do so again.
    let is_worth_it = !script.steps.is_empty() || script.start != Start::default();
    let package = options.package.as_deref();
    let Some(package) = package.filter(|_| options.may_save && is_worth_it) else { return };
    let folder = replays::saved_folder(package, &suite.name);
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
