//! Gathers the scripts that the user has written or saved, for a sweep to start from.

use std::sync::Arc;

use crate::checks::{Kind, Subject};
use crate::game::{Input, View};
use crate::play::Judge;
use crate::sweep::Example;
use crate::tell::replays;

/// A file that cannot be read, or a scenario that hangs, is left out. Its own check reports that.
pub(super) fn gather<I: Input, V: View>(subject: &Subject<I, V>) -> Vec<Example<I>> {
    let Subject { suite, player, options, .. } = subject;
    let writes_scripts = |index: &usize| !suite.checks[*index].1.kind().sweeps();
    let written = (0..suite.checks.len()).filter(writes_scripts).filter_map(|index| {
        let (shared, games, options) = (Arc::clone(suite), player.factory.clone(), options.clone());
        let example =
            move || shared.checks[index].1.example(&shared.checks[index].0, &games, &options);
        suite.sweep.example(player.watch.run(example).ok()??, false)
    });

    let folder = options.package.as_deref().map(|it| replays::saved_folder(it, &suite.name));
    let files = folder.and_then(|folder| replays::list(&folder).ok()).unwrap_or_default();
    let pairs = suite.checks.iter().filter_map(|(_, check)| check.judge(subject));
    let judges =
        Vec::from_iter(pairs.chain([Judge::new(player, suite.rules.clone())]).map(Arc::new));
    let sweeps = Vec::from_iter(suite.names(Kind::sweeps).into_iter().map(replays::file_word));
    let saved = files.iter().filter_map(|file| {
        let script = replays::read(file, file).ok()?;
        // One that fails may have been saved a moment ago, by a check that runs beside this one.
        let passes = judges.iter().all(|judge| judge.failures(&script).is_empty());
        let is_generated = sweeps.iter().any(|check| replays::topic(file) == Some(check));
        suite.sweep.example(script, is_generated).filter(|_| passes)
    });
    written.chain(saved).collect()
}
