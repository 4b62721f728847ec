//! Gathers the scripts that the user has written or saved, for a sweep to start from.

use std::sync::Arc;

use crate::checks::Subject;
use crate::game::{Input, View};
use crate::sweep::Example;
use crate::tell::replays;

/// A file that cannot be read, or a scenario that hangs, is left out. Its own check reports that.
pub(super) fn gather<I: Input, V: View>(subject: &Subject<I, V>) -> Vec<Example<I>> {
    let Subject { suite, player, options, .. } = subject;
    let (checks, factory, given) = (Arc::clone(suite), player.factory.clone(), options.clone());
    let written = player.watch.run(move || {
        let scripts = checks.checks.iter().map(|(name, it)| it.example(name, &factory, &given));
        Vec::from_iter(scripts.flatten())
    });
    let written = written.unwrap_or_default().into_iter().map(|script| (script, false));

    let folder = options.package.as_deref().map(|it| replays::saved_folder(it, &suite.name));
    let files = folder.and_then(|folder| replays::list(&folder).ok()).unwrap_or_default();
    let saved = files.iter().filter_map(|file| replays::read(file, file).ok());
    // One that fails may have been saved a moment ago, by a check that runs beside this one.
    let pairs = suite.checks.iter().filter_map(|(_, check)| check.judge(subject));
    let judges = Vec::from_iter(pairs.chain([subject.invariants()]).map(Arc::new));
    let passing = saved.filter(|script| judges.iter().all(|it| it.failures(script).is_empty()));
    let saved = passing.map(|script| (script, true));
    written.chain(saved).filter_map(|(it, is_tested)| suite.sweep.example(it, is_tested)).collect()
}
