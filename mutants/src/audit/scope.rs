//! Which mutants a change may have let loose.
//!
//! The answer depends on the change and the sources alone, never on what is remembered, so that
//! an audit gives the same result with a cache as without.

use std::cell::OnceCell;
use std::collections::{BTreeMap, BTreeSet, HashSet};

use anyhow::Result;
use cargo_metadata::TargetKind;
use cargo_metadata::camino::Utf8Path;
use playproof_reports::report::Cause;

use super::git::Changes;
use super::graph::{Graph, Reached, overlap};
use super::inputs::{Build, Inputs};
use super::outline::{self, Item, Kind};
use crate::accept::Matcher;
use crate::config::{self, Config};
use crate::mutant::{Mutant, Source};
use crate::named::Named;
use crate::output;

/// How many items a cause names.
const ITEMS_NAMED_MAX: usize = 4;

/// The mutants in scope, by their indices.
#[derive(Default)]
pub struct Choice {
    pub chosen: BTreeSet<usize>,
    pub causes: Vec<Cause>,
}

pub struct Chooser<'a> {
    pub inputs: &'a Inputs<'a>,
    pub changes: &'a Changes,
    pub config: &'a Config,
    /// The generated mutants, and after them the named ones.
    pub mutants: &'a [Mutant],
    pub named: &'a [Named],
    pub builds: &'a BTreeMap<Build, Vec<usize>>,
    pub graph: OnceCell<Graph>,
}

impl Choice {
    fn add(&mut self, file: &Utf8Path, change: String, mutants: Vec<usize>) {
        if !mutants.is_empty() {
            let file = file.as_str().replace('\\', "/");
            self.causes.push(Cause { file, change, mutants: mutants.len() });
            self.chosen.extend(mutants);
        }
    }
}

impl Chooser<'_> {
    pub fn choose(&self) -> Result<Choice> {
        let (mut choice, inputs) = (Choice::default(), self.inputs);
        let first_named = self.mutants.len() - self.named.len();
        for path in &self.changes.paths {
            let full = inputs.project.root.join(path);
            let is_gone = full.symlink_metadata().is_err();
            let is_known =
                inputs.files.contains(&**path) || path.starts_with("..") || full.is_dir();
            if !is_known && (!is_gone || output::is_ours(&full, |_| self.old_bytes(path))) {
                continue;
            }
            if path == config::FILE_NAME {
                self.add_settings(&mut choice, path, first_named)?;
            }
            let listed = (0..self.named.len()).filter(|&it| self.named[it].catalog == *path);
            choice.add(
                path,
                "the catalog changed".into(),
                listed.map(|it| first_named + it).collect(),
            );

            let builds = self.builds.iter().filter(|(build, _)| inputs.may_read(build, path));
            let readers = Vec::from_iter(builds.clone().flat_map(|(_, it)| it).copied());
            if readers.is_empty() {
                continue;
            }
            let is_plain_code = builds.clone().all(|(build, _)| self.is_plain_code(build, path));
            let outlines = match is_plain_code {
                true => self.outlines(path, is_gone)?,
                false => None,
            };
            match outlines {
                Some((old, new)) => self.add_code(&mut choice, path, &old, &new, &readers),
                None => {
                    let what = if is_gone { "deleted" } else { "changed" };
                    choice.add(path, format!("{what}, and any test may depend on it"), readers);
                }
            }
        }
        Ok(choice)
    }

    fn old_bytes(&self, path: &Utf8Path) -> Vec<u8> {
        self.changes.before(path).unwrap_or_default().into_bytes()
    }

    fn outlines(&self, path: &Utf8Path, is_gone: bool) -> Result<Option<(Vec<Item>, Vec<Item>)>> {
        let new = match is_gone {
            true => outline::items(""),
            false => Source::read(&self.inputs.project.root, path)
                .ok()
                .and_then(|it| outline::items(&it.text)),
        };
        Ok(outline::items(&self.changes.before(path)?).zip(new))
    }

    /// Whether the file is Rust that tests only call: not run by the build, nor read as data.
    fn is_plain_code(&self, build: &Build, path: &Utf8Path) -> bool {
        let inputs = self.inputs;
        let Some(package) = inputs.package_in(build, path) else { return false };
        let full = inputs.project.root.join(path);
        let is_run_by_build = package.targets.iter().any(|target| {
            let folder = target.src_path.parent().filter(|it| !it.join("Cargo.toml").exists());
            let is_script =
                full == target.src_path || folder.is_some_and(|it| full.starts_with(it));
            target.is_proc_macro() || (target.is_kind(TargetKind::CustomBuild) && is_script)
        });
        let mut dependencies =
            inputs.project.metadata.packages.iter().flat_map(|it| &it.dependencies);
        let serves_a_script = dependencies
            .any(|it| it.kind == cargo_metadata::DependencyKind::Build && *package.name == it.name);
        path.extension() == Some("rs")
            && !(is_run_by_build || serves_a_script || inputs.is_outsiders(path))
            && !inputs.names(build, path.file_name().unwrap_or_default())
    }

    /// A survivor whose entry is gone must fail, and a new entry may be stale already.
    fn add_settings(&self, choice: &mut Choice, path: &Utf8Path, first_named: usize) -> Result<()> {
        let Ok(old) = toml::from_str::<Config>(&self.changes.before(path)?) else {
            choice.add(path, "could not be read before".into(), (0..self.mutants.len()).collect());
            return Ok(());
        };
        if old.catalogs != self.config.catalogs {
            choice.add(
                path,
                "the catalogs changed".into(),
                (first_named..self.mutants.len()).collect(),
            );
        }
        let [old, new] = [&old, self.config].map(|config| HashSet::<_>::from_iter(&config.accept));
        let matcher = Matcher::new(&self.mutants[..first_named]);
        let meant = old.symmetric_difference(&new).flat_map(|entry| matcher.fitting(entry));
        choice.add(
            path,
            "accepted survivors changed".into(),
            Vec::from_iter(BTreeSet::from_iter(meant)),
        );
        Ok(())
    }

    fn add_code(
        &self,
        choice: &mut Choice,
        path: &Utf8Path,
        old: &[Item],
        new: &[Item],
        readers: &[usize],
    ) {
        let here = Vec::from_iter(
            readers.iter().copied().filter(|&it| self.mutants[it].source.path == path),
        );
        let holds = |item: &Item, mutant: usize| overlap(&item.range, &self.mutants[mutant].range);
        let is_mutated = |item: &Item| here.iter().any(|&mutant| holds(item, mutant));
        let ((gone, _), (come, kept)) = (not_in(old, new), not_in(new, old));
        let is_in_use = |item: &Item| {
            kept.iter()
                .any(|other| other.mentions.contains(&item.name) && other.kind != Kind::Import)
        };

        let own = here.iter().copied().filter(|&mutant| {
            come.iter().any(|item| holds(item, mutant))
                || !(come.is_empty() || new.iter().any(|item| holds(item, mutant)))
        });
        let mutated = come.iter().copied().filter(|item| is_mutated(item));
        choice.add(path, format!("changed code: {}", titles(mutated)), own.collect());

        let (mut dropped, mut supports) = (BTreeSet::new(), Vec::new());
        for &item in &gone {
            let successor = come.iter().copied().find(|other| other.is_same_as(item));
            match (item.kind, successor) {
                (Kind::Function, Some(now)) if is_mutated(now) && !may_check_less(item, now) => {
                    dropped.extend(item.mentions.difference(&now.mentions));
                }
                (Kind::Import, None) if !is_in_use(item) => {}
                (Kind::Module | Kind::Import, _)
                    if item.kind == Kind::Module || item.name == "*" =>
                {
                    let change = format!("{} changed, and any test may depend on that", item.name);
                    return choice.add(path, change, readers.to_vec());
                }
                _ => supports.extend([item].into_iter().chain(successor)),
            }
        }
        for &item in come.iter().filter(|item| !gone.iter().any(|other| other.is_same_as(item))) {
            if item.kind == Kind::Module {
                let is_inside = |&mutant: &usize| {
                    self.mutants[mutant]
                        .source
                        .path
                        .with_extension("")
                        .iter()
                        .any(|it| it == item.name)
                };
                let inside = readers.iter().copied().filter(is_inside);
                choice.add(path, format!("new module: {}", item.name), inside.collect());
            // A new test weakens nothing, and nor does a new item unless it hides an older one.
            } else if item.kind != Kind::Test && !is_mutated(item) && is_in_use(item) {
                supports.push(item);
            }
        }

        let among = |reached: Reached<'_>| {
            let is_reached = |mutant: &Mutant| reached.may_hold(&mutant.source.path, &mutant.range);
            Vec::from_iter(readers.iter().copied().filter(|&it| is_reached(&self.mutants[it])))
        };
        if let Some(reached) = (!dropped.is_empty()).then(|| self.graph().behind(dropped)).flatten()
        {
            choice.add(
                path,
                "code that the changed functions no longer call".into(),
                among(reached),
            );
        }
        if !supports.is_empty() {
            let change =
                format!("what tests may have caught through {}", titles(supports.iter().copied()));
            choice.add(path, change, among(self.graph().around(supports)));
        }
    }

    fn graph(&self) -> &Graph {
        let is_built =
            |path| self.builds.keys().any(|it| self.inputs.package_in(it, path).is_some());
        self.graph
            .get_or_init(|| Graph::new(self.inputs.sources.iter().filter(|it| is_built(&it.path))))
    }
}

/// Whether a function outside the tests does a test's work: it makes a suite, or has lost an assertion.
fn may_check_less(was: &Item, now: &Item) -> bool {
    let assertions = |item: &Item| item.tokens.matches("assert").count();
    was.mentions.contains("Suite") || assertions(now) < assertions(was)
}

/// The items that the other list does not have exactly, and those that it has.
fn not_in<'a>(items: &'a [Item], others: &'a [Item]) -> (Vec<&'a Item>, Vec<&'a Item>) {
    let others: HashSet<_> =
        others.iter().map(|item| (&item.context, &item.name, &item.tokens)).collect();
    items.iter().partition(|item| !others.contains(&(&item.context, &item.name, &item.tokens)))
}

fn titles<'a>(items: impl Iterator<Item = &'a Item>) -> String {
    let mut titles = Vec::from_iter(BTreeSet::from_iter(items.map(Item::title)));
    if titles.len() > ITEMS_NAMED_MAX {
        let more = titles.drain(ITEMS_NAMED_MAX..).count();
        titles.push(format!("and {more} more"));
    }
    titles.join(", ")
}
