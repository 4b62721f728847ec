//! Lists the mutants that a run judges, then filters and shards them.
//!
//! - *Generated* mutants come from cargo-mutants and from our game operators.
//! - *Named* mutants are find-and-replace edits from the user's catalogs.
//! - An *accepted* mutant is a survivor that `playproof.toml` allows, with a reason.

pub mod accepted;
mod cargo_mutants;
mod described;
mod filter;
pub mod named;
mod operators;
pub mod shard;
mod skips;

use std::collections::HashMap;
use std::thread;

use anyhow::Result;

use crate::project::Project;
use crate::project::options::Options;
use crate::source::{Mutant, Source};
pub use cargo_mutants::CargoMutants;
pub use described::Described;
use filter::Filters;
pub use filter::narrow_named;

/// A generated mutant, and what cargo-mutants said of it if it is one of theirs.
pub type Listed = (Mutant, Option<Described>);

/// cargo-mutants' list in its order, and after it the game operators' if they are on.
pub fn generated(
    options: &Options,
    project: &Project,
    has_game_operators: bool,
) -> Result<Vec<Mutant>> {
    let lister = CargoMutants::find_or_install(options)?;
    let listed = with_descriptions(&lister, project, has_game_operators)?;
    Ok(listed.into_iter().map(|(mutant, _)| mutant).collect())
}

/// The same list, from this lister and by its options.
pub fn with_descriptions(
    lister: &CargoMutants<'_>,
    project: &Project,
    has_game_operators: bool,
) -> Result<Vec<Listed>> {
    let filters = Filters::new(&lister.options.filter, &project.config)?;
    // Each call makes cargo-mutants parse the whole workspace, so the two run in parallel.
    let (described, files) = thread::scope(|scope| {
        let files = has_game_operators.then(|| scope.spawn(|| lister.files()));
        let described = lister.mutants();
        (described, files.map(|files| files.join().expect("listing the files does not panic")))
    });
    let mut sources = HashMap::new();
    let located = described?
        .into_iter()
        .map(|described| Ok((described.locate(&project.root, &mut sources)?, Some(described))));
    // The lists are sharded separately, so that enabling game operators moves no standard mutant to
    // another shard.
    let mut listed = filters.apply(located.collect::<Result<_>>()?);
    let mut ours = Vec::new();
    for file in files.transpose()?.into_iter().flatten() {
        let source = Source::read(&project.root, &file.path)?;
        let found = operators::mutants(&source, &file.package, &project.config.skipped_calls())?;
        ours.extend(filters.in_diff(&source, found)?.into_iter().map(|mutant| (mutant, None)));
    }
    listed.extend(filters.apply(ours));
    Ok(listed)
}
