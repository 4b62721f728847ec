//! Rewrites sources so that one build holds every mutant, each behind a switch.
//!
//! The technique is known as mutant schemata. Line numbers never change.
//!
//! - A *switch* is a `match` that runs either the original code or one mutant's *arm*.
//! - A *site* is a switch's number, by which the runtime knows it.
//! - A *marker* triggers a compiler warning, to show that `cfg` kept the code around it.
//! - A *placement* says where a mutant's switch is. It starts on the smallest expression that keeps
//!   the edit's meaning. After a compile error that is not clearly the mutant's fault, the mutant
//!   gets a copy of the whole function body, and after another it is rebuilt.

mod blame;
mod calls;
mod const_fn;
mod constants;
mod copy;
mod file;
mod inference;
mod macros;
mod outline;
mod splice;
mod syntax;
mod table;
#[cfg(test)]
mod tests;
mod usage;

use std::collections::BTreeMap;
use std::sync::Arc;

use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};

use crate::build::switch::Site;
use crate::source::{Mutant, Source};
use constants::Constants;
use file::{File, Switches};
use outline::Outline;
use splice::{Text, splice};

/// Where a mutant's switch goes. A mutant is only ever demoted to a later variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Placement {
    /// Behind a switch on the nearest expression, arm or constant.
    Near,
    /// Behind a switch at the top of its function, with its own copy of the whole body.
    Body,
    /// Not woven: it is judged by making the real edit.
    Rebuild,
    /// Known not to compile.
    Unviable,
}

/// What a piece of woven text is for. Numbers are indices of mutants.
#[derive(Debug)]
enum Label {
    /// The code that runs when this mutant is on.
    Arm(usize),
    /// A constant's value under this mutant. The compiler evaluates it exactly when it would
    /// evaluate the real edit.
    Value(usize),
    /// Code that exists, or is changed, for the sake of these mutants.
    Around(Vec<usize>),
    /// These mutants are in the build if this is.
    Marker(Vec<usize>),
}

/// Numbers the switches.
struct Sites {
    of_mutant: Vec<Option<Site>>,
    count: Site,
}

impl Sites {
    fn add(&mut self, mutants: &[usize]) -> Site {
        self.count += Site::from(!mutants.is_empty());
        mutants.iter().for_each(|&mutant| self.of_mutant[mutant] = Some(self.count));
        self.count
    }
}

/// The mutants of a run, and how each is to be woven.
pub struct Weaver<'a> {
    mutants: &'a [Mutant],
    files: BTreeMap<Utf8PathBuf, File>,
    constants: Constants,
    placements: Vec<Placement>,
}

/// One attempt at weaving.
pub struct Woven {
    files: BTreeMap<Utf8PathBuf, Text<Label>>,
    /// For each mutant that is woven, its switch.
    pub sites: Vec<Option<Site>>,
    /// The mutants that have a marker.
    marked: Vec<usize>,
}

impl Woven {
    pub fn files(&self) -> impl Iterator<Item = (&Utf8Path, &str)> {
        self.files.iter().map(|(path, text)| (path.as_path(), text.as_str()))
    }
}

impl<'a> Weaver<'a> {
    /// `sources` are all the Rust files of the workspace, any of which may use a constant.
    pub fn new(mutants: &'a [Mutant], sources: &[Arc<Source>]) -> Self {
        let mut files = BTreeMap::new();
        let mut unparsed = Vec::new();
        for Mutant { source, .. } in mutants {
            if !files.contains_key(&source.path) && !unparsed.contains(&&source.path) {
                match File::parse(source) {
                    Some(file) => _ = files.insert(source.path.clone(), file),
                    None => unparsed.push(&source.path),
                }
            }
        }
        let constants = Constants::plan(mutants, sources, &mut files);
        Weaver { mutants, files, constants, placements: vec![Placement::Near; mutants.len()] }
    }

    pub fn placement(&self, mutant: usize) -> Placement {
        self.placements[mutant]
    }

    /// Gives up on weaving a mutant. Returns whether it was woven until now.
    pub fn unweave(&mut self, mutant: usize) -> bool {
        self.demote(mutant, Placement::Rebuild)
    }

    fn demote(&mut self, mutant: usize, placement: Placement) -> bool {
        let before = self.placements[mutant];
        self.placements[mutant] = before.max(placement);
        before < placement
    }

    /// For a failure that no mutant can be blamed for: undoes the weaving whose effects reach
    /// beyond one function (constants, `const fn`s, iterator types). Returns whether there was any.
    pub fn undo_nonlocal_weaving(&mut self) -> bool {
        let mut has_changed = false;
        for file in self.files.values_mut() {
            has_changed |= file.dropped_consts.drain(..).count() > 0;
        }
        for (index, mutant) in self.mutants.iter().enumerate() {
            let file = self.files.get(&mutant.source.path);
            if file.is_none_or(|file| {
                !file.runs_at_runtime(&mutant.range)
                    || (self.placements[index] == Placement::Body && file.changes_a_type(mutant))
            }) {
                has_changed |= self.unweave(index);
            }
        }
        has_changed
    }

    pub fn weave(&mut self) -> Woven {
        let mut sites = Sites { of_mutant: vec![None; self.mutants.len()], count: 0 };
        let mut constant_wraps = self.constants.wraps(&self.placements, &mut sites);
        let mut switches: BTreeMap<&Utf8Path, Switches> = BTreeMap::new();
        for (index, mutant) in self.mutants.iter().enumerate() {
            let (path, before) = (mutant.source.path.as_path(), self.placements[index]);
            let is_constant = sites.of_mutant[index].is_some();
            let allowed = if is_constant { Placement::Rebuild } else { before };
            let placed = match self.files.get(path) {
                Some(file) => file.place(index, mutant, allowed, switches.entry(path).or_default()),
                None => Placement::Rebuild,
            };
            if !is_constant {
                self.placements[index] = before.max(placed);
            }
        }
        let mut woven = Woven { files: BTreeMap::new(), sites: Vec::new(), marked: Vec::new() };
        for (path, file) in &self.files {
            let switches = switches.remove(path.as_path()).unwrap_or_default();
            woven.marked.extend(switches.marked());
            let mut wraps = file.wraps(switches, self.mutants, &mut sites);
            wraps.extend(constant_wraps.remove(path).unwrap_or_default());
            woven.files.insert(path.clone(), splice(&file.base_text(), wraps));
        }
        woven.sites = sites.of_mutant;
        // Otherwise proc-macro2 keeps the text of every arm ever parsed, though no span refers to
        // it.
        proc_macro2::extra::invalidate_current_thread_spans();
        woven
    }
}

impl File {
    fn parse(source: &Arc<Source>) -> Option<File> {
        let syntax = (source.path.extension() == Some("rs"))
            .then(|| syn::parse_str(&source.text).ok())??;
        Some(File {
            source: Arc::clone(source),
            outline: Outline::of_file(&syntax),
            dropped_consts: Vec::new(),
        })
    }
}
