//! Which generated mutants a run judges.

mod cargo_mutants;
mod filter;
mod operators;
mod skips;

use std::thread;

use anyhow::Result;

use crate::cli::Options;
use crate::mutant::{Mutant, Source};
use crate::project::Project;
use cargo_mutants::CargoMutants;

/// cargo-mutants' list in its order, and after it the game operators' if they are on.
pub fn generated(
    options: &Options,
    project: &Project,
    has_game_operators: bool,
) -> Result<Vec<Mutant>> {
    let lister = CargoMutants::find_or_install(options)?;
    // Each question makes cargo-mutants parse the whole workspace.
    let (mutants, files) = thread::scope(|scope| {
        let files = has_game_operators.then(|| scope.spawn(|| lister.files()));
        let mutants = lister.mutants(&project.root);
        (mutants, files.map(|files| files.join().expect("listing the files does not panic")))
    });
    let mut mutants = mutants?;
    if let Some(files) = files {
        let mut ours = Vec::new();
        for file in files? {
            let source = Source::read(&project.root, &file.path)?;
            ours.extend(operators::mutants(
                &source,
                &file.package,
                &project.config.skipped_calls(),
            )?);
        }
        mutants.extend(filter::apply(ours, &options.filter, &project.config)?);
    }
    Ok(mutants)
}
