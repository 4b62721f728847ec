//! The audit: which mutants a change calls into question, and which verdicts are known already.

mod git;
mod graph;
mod inputs;
mod memory;
mod outline;
mod scope;
mod world;

use std::collections::BTreeMap;

use anyhow::Result;
use cargo_metadata::camino::Utf8Path;
use playproof_reports::report::Scope;

use crate::cli::Testing;
use crate::config::Config;
use crate::lab::Judgement;
use crate::mutant::Mutant;
use crate::named::Named;
use crate::scratch::digest;
pub use git::Changes;
use inputs::Build;
pub use inputs::Inputs;
use memory::Memory;
use scope::Chooser;
use world::{Surroundings, World};

pub const CACHE_FILE: &str = "playproof.verdicts";

/// A run's mutants, by what is built to judge them.
pub struct Auditor<'a> {
    inputs: &'a Inputs<'a>,
    mutants: &'a [Mutant],
    builds: BTreeMap<Build, Vec<usize>>,
}

/// The cache, and the world of each build when the run began.
pub struct Cache<'a> {
    auditor: &'a Auditor<'a>,
    memory: Memory,
    worlds: Vec<(&'a Build, World, Vec<usize>)>,
}

impl<'a> Auditor<'a> {
    /// `mutants` are the generated ones, and after them the named ones.
    pub fn new(inputs: &'a Inputs<'a>, mutants: &'a [Mutant]) -> Self {
        let mut packages = BTreeMap::<_, Vec<_>>::new();
        for (index, mutant) in mutants.iter().enumerate() {
            packages.entry(&mutant.package).or_default().push(index);
        }
        let mut builds = BTreeMap::<_, Vec<_>>::new();
        for (package, indices) in packages {
            builds.entry(inputs.build_for(package)).or_default().extend(indices);
        }
        Auditor { inputs, mutants, builds }
    }

    /// The indices of the mutants that these changes call into question. `scope` gets the reasons.
    pub fn choose(
        &self,
        changes: &Changes,
        config: &Config,
        named: &[Named],
        scope: &mut Scope,
    ) -> Result<Vec<usize>> {
        let Auditor { inputs, mutants, builds } = self;
        let graph = Default::default();
        let choice = Chooser { inputs, changes, config, mutants, named, builds, graph }.choose()?;
        scope.causes = choice.causes;
        Ok(Vec::from_iter(choice.chosen))
    }

    /// The same on every machine that judges these mutants on the same files with the same options.
    pub fn fingerprint(&self, chosen: &[usize], testing: &Testing) -> Result<String> {
        let inputs = self.inputs;
        let read = inputs
            .files
            .iter()
            .filter(|it| self.builds.keys().any(|build| inputs.may_read(build, it)));
        let files = read.map(|path| Ok((path, world::contents(&inputs.project.root.join(path))?)));
        let mutants = chosen.iter().map(|&index| &self.mutants[index]);
        let mutants =
            Vec::from_iter(mutants.map(|it| (&it.name, &it.replacement, it.runs_every_test)));
        Ok(digest((files.collect::<Result<Vec<_>>>()?, mutants, world::options(inputs, testing))))
    }

    /// `None` if nothing can safely be remembered.
    pub fn open_cache(
        &'a self,
        path: &Utf8Path,
        chosen: &[usize],
        testing: &Testing,
        notices: &mut Vec<String>,
    ) -> Result<Option<Cache<'a>>> {
        let project = self.inputs.project;
        let mut dependencies = project.metadata.packages.iter().flat_map(|it| &it.dependencies);
        let may_fetch =
            !self.inputs.outsiders.is_empty() || dependencies.any(|it| it.path.is_none());
        if may_fetch && !project.root.join("Cargo.lock").exists() {
            notices.push(
                "No verdict is remembered, since without a Cargo.lock the dependencies may change \
                 unseen. Run `cargo generate-lockfile`."
                    .to_owned(),
            );
            return Ok(None);
        }
        let (memory, notice) = Memory::read(path);
        notices.extend(notice);
        let surroundings = Surroundings::new(self.inputs, testing)?;
        let mut worlds = Vec::new();
        for (build, indices) in &self.builds {
            let indices = indices.iter().copied().filter(|it| chosen.binary_search(it).is_ok());
            let indices = Vec::from_iter(indices);
            if !indices.is_empty() {
                worlds.push((build, surroundings.world(build)?, indices));
            }
        }
        Ok(Some(Cache { auditor: self, memory, worlds }))
    }
}

impl Cache<'_> {
    /// Fills in the verdicts that still hold. `judgements` has a place for each of the run's mutants.
    pub fn recall(&self, judgements: &mut [Option<Judgement>]) {
        for (_, world, indices) in &self.worlds {
            let mutants = Vec::from_iter(indices.iter().map(|&it| &self.auditor.mutants[it]));
            for (&index, judgement) in indices.iter().zip(self.memory.recall(world, &mutants)) {
                judgements[index] = judgement;
            }
        }
    }

    pub fn keep(mut self, judgements: &[Option<Judgement>]) -> Result<()> {
        for (build, world, indices) in self.worlds {
            let mutants = self.auditor.mutants;
            let verdicts =
                indices.iter().filter_map(|&it| Some((&mutants[it], judgements[it].as_ref()?)));
            self.memory.add(&build.testers, world, verdicts);
        }
        self.memory.write()
    }
}
