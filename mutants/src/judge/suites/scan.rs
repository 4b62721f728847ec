//! Works out from a package's source which suites should run, and which never can.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Package, Target};
use serde::Deserialize;

use super::Fault;
use super::selection::Selection;
use super::summary::{Built, Chain, CrateSummary, Function, Place, identity, is_suite};
use crate::project::Project;
use crate::project::config::read_toml;

const HARNESSES: [&str; 2] = ["playproof", "playproof-bevy"];

pub struct PackageScan<'a> {
    package: &'a Package,
    selection: Selection,
    /// Every target but the library. Empty if the package does not depend on the harness, even
    /// indirectly.
    programs: Vec<Program<'a>>,
    /// Its own library, and after that those of the members that it depends on.
    libraries: Vec<CrateSummary>,
}

struct Program<'a> {
    target: &'a Target,
    summary: CrateSummary,
    /// Whether libtest supplies its `main`.
    has_libtest: bool,
}

/// Whether a suite that the source builds is expected to run.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Expected {
    /// No entry point reaches it.
    Unreached,
    /// It is reached, and may be only for `Suite::results`.
    Inspected,
    /// It is reached, but the user's arguments, `cfg` or a condition may leave it out.
    Optional,
    /// It must run.
    Required,
}

/// What `cargo metadata` does not say of a manifest.
#[derive(Deserialize)]
struct Manifest {
    #[serde(default)]
    test: Vec<Declared>,
}

#[derive(Deserialize)]
struct Declared {
    name: String,
    harness: Option<bool>,
}

impl<'a> PackageScan<'a> {
    pub fn of(project: &'a Project, package: &'a Package) -> Result<Self> {
        let selection = Selection::of(project, package);
        let members = members_under(project, package);
        let mut dependencies = members.iter().flat_map(|member| &member.dependencies);
        let (mut programs, mut libraries) = (Vec::new(), Vec::new());
        if dependencies.any(|it| HARNESSES.contains(&it.name.as_str())) {
            let manifest: Manifest = read_toml(&package.manifest_path)?;
            for target in package.targets.iter().filter(|it| !is_library(it)) {
                let declared = manifest.test.iter().find(|it| it.name == target.name);
                let has_libtest = declared.and_then(|it| it.harness).unwrap_or(true);
                let summary = CrateSummary::read(&target.src_path, &selection);
                programs.push(Program { target, summary, has_libtest });
            }
            for member in members.iter().filter(|it| !HARNESSES.contains(&it.name.as_str())) {
                let targets = member.targets.iter().filter(|it| is_library(it));
                let selection = Selection::of(project, member);
                libraries.extend(targets.map(|it| CrateSummary::read(&it.src_path, &selection)));
            }
        }
        Ok(PackageScan { package, selection, programs, libraries })
    }

    pub fn folder(&self) -> Utf8PathBuf {
        self.package.manifest_path.with_file_name("")
    }

    pub fn summaries(&self) -> impl Iterator<Item = &CrateSummary> {
        self.programs.iter().map(|program| &program.summary).chain(&self.libraries)
    }

    /// Whether the run may lack some of the package's suites or checks, on purpose.
    pub fn is_partial(&self) -> bool {
        let is_left_out = |it: &Program<'_>| {
            let has_no_main = it.summary.main().is_none_or(|main| main.branches);
            it.target.is_test() && !it.has_libtest && (has_no_main || !self.runs(it))
        };
        self.selection.filters_tests
            || self.programs.iter().any(is_left_out)
            || self.expectations().values().any(|(_, expected)| *expected == Expected::Optional)
    }

    fn runs(&self, Program { target, .. }: &Program<'_>) -> bool {
        target.is_test()
            && self.selection.wants(target)
            && (target.test || self.selection.names(target))
    }

    /// Whether one of the targets includes this file.
    pub fn includes(&self, file: &Utf8Path) -> bool {
        self.summaries().any(|summary| summary.files.contains(&identity(file)))
    }

    /// Whether this file is part of an integration test that runs whole. A library's suites may be
    /// for others to run.
    pub fn expects_suites_in(&self, file: &Utf8Path) -> bool {
        let file = identity(file);
        !self.selection.filters_tests
            && self.programs.iter().any(|it| self.runs(it) && it.summary.files.contains(&file))
            && !self.libraries.iter().any(|library| library.files.contains(&file))
    }

    /// The faults that show in the source alone.
    pub fn faults(&self) -> Vec<Fault> {
        let wanted = self.programs.iter().filter(|it| {
            it.target.is_test() && self.selection.wants(it.target) && !it.summary.has_gaps
        });
        let mut faults = Vec::new();
        for program in wanted {
            let graph = Graph::new(&program.summary, &self.libraries);
            let (target, manifest) =
                (program.target.name.clone(), self.package.manifest_path.clone());
            match graph.suite_main().map(|main| main.place.clone()) {
                Some(place) if program.has_libtest => {
                    faults.push(Fault::MainIgnored { place, target, manifest });
                }
                Some(place) if !self.runs(program) => {
                    faults.push(Fault::SwitchedOff { place, target, manifest });
                }
                _ if self.runs(program) => faults.extend(graph.drops(|_| true)),
                _ => {}
            }
        }
        // Outside tests, a suite may be run as a demo, so its result may be dropped.
        let has_library = self.package.targets.iter().any(is_library);
        let programs = self.programs.iter().filter(|it| it.target.is_bin()).map(|it| &it.summary);
        for summary in self.libraries.first().filter(|_| has_library).into_iter().chain(programs) {
            faults.extend(Graph::new(summary, &self.libraries).drops(|function| function.is_test));
        }
        faults
    }

    /// The files under `tests/` that hold a suite and that none of this package's targets includes.
    pub fn strays(&self) -> Vec<Place> {
        if self.programs.is_empty() && self.libraries.is_empty()
            || !self.selection.wants_every_target()
            || self.summaries().any(|summary| summary.has_gaps)
        {
            return Vec::new();
        }
        let tests = self.folder().join("tests");
        let mut walker = ignore::WalkBuilder::new(&tests);
        walker
            .sort_by_file_name(Ord::cmp)
            .filter_entry(|it| !it.path().join("Cargo.toml").exists());
        let files =
            walker.build().flatten().filter_map(|it| Utf8PathBuf::try_from(it.into_path()).ok());
        let files =
            files.filter(|file| file.extension() == Some("rs") && !self.may_use(file, &tests));
        let place = |file: Utf8PathBuf| {
            let summary = CrateSummary::read(&file, &self.selection);
            let graph = Graph::new(&summary, &self.libraries);
            let is_inspected = summary.functions.iter().any(|it| it.calls_results);
            let functions = summary.functions.iter().filter(|it| !it.may_be_left_out);
            let built =
                functions.flat_map(|it| &it.builds).find(|_| !is_inspected && graph.knows_suites);
            graph.suite_main().map(|main| &main.place).or(built.map(|it| &it.place)).cloned()
        };
        files.filter_map(place).collect()
    }

    /// Whether a target includes the file, or names it as a macro or a test of compile errors would.
    fn may_use(&self, file: &Utf8Path, tests: &Utf8Path) -> bool {
        let way = file.strip_prefix(tests).unwrap_or(file).with_extension("");
        let folders = way.parent().into_iter().flatten().map(|folder| format!("tests/{folder}"));
        let names = Vec::from_iter(folders.take(1).chain(file.file_name().map(str::to_owned)));
        self.includes(file)
            || self.summaries().any(|summary| {
                (summary.loose_words.contains("mod")
                    && way.iter().any(|word| summary.loose_words.contains(word)))
                    || summary
                        .strings
                        .iter()
                        .any(|text| names.iter().any(|name| text.contains(name)))
            })
    }

    /// Each call of `Suite::new`, with the strongest expectation that any target has of it.
    pub fn expectations(&self) -> BTreeMap<&Place, (&Built, Expected)> {
        let mut expectations = BTreeMap::new();
        for program in &self.programs {
            let graph = Graph::new(&program.summary, &self.libraries);
            for (built, expected) in graph.expectations(program, self.runs(program)) {
                let known = expectations.entry(&built.place).or_insert((built, expected));
                known.1 = expected.max(known.1);
            }
        }
        expectations
    }
}

/// The functions of a target and of the libraries under it. Functions of one name count as one.
struct Graph<'a> {
    own: &'a CrateSummary,
    by_name: HashMap<&'a str, Vec<&'a Function>>,
    loose_words: Vec<&'a str>,
    /// Whether `Suite` is surely the harness's.
    knows_suites: bool,
}

impl<'a> Graph<'a> {
    fn new(own: &'a CrateSummary, libraries: &'a [CrateSummary]) -> Self {
        let summaries = || libraries.iter().chain([own]);
        let mut by_name = HashMap::<_, Vec<_>>::new();
        for function in summaries().flat_map(|summary| &summary.functions) {
            by_name.entry(function.name.as_str()).or_default().push(function);
        }
        let loose_words = summaries().flat_map(|it| &it.loose_words).map(String::as_str).collect();
        Graph { own, by_name, loose_words, knows_suites: !summaries().any(|it| it.has_own_suite) }
    }

    fn named(&self, name: &str) -> &[&'a Function] {
        self.by_name.get(name).map_or(&[], Vec::as_slice)
    }

    /// The functions reachable from these. If `is_sure`, only through calls that always happen.
    fn reach(&self, mut queue: Vec<&'a Function>, is_sure: bool) -> Vec<&'a Function> {
        let (mut reached, mut seen) = (Vec::new(), HashSet::new());
        while let Some(function) = queue.pop() {
            let is_closed = is_sure && (function.branches || function.may_be_left_out);
            if !is_closed && seen.insert(std::ptr::from_ref(function)) {
                reached.push(function);
                let words = function.words.iter().filter(|(_, is_plain)| **is_plain || !is_sure);
                queue.extend(words.flat_map(|(word, _)| self.named(word)).filter(|it| !it.is_main));
            }
        }
        reached
    }

    /// Whether it, or what it calls, runs a suite.
    fn runs_suite(&self, function: &'a Function) -> bool {
        let reached = self.reach(vec![function], false);
        let has_suite = |it: &&Function| is_suite(&it.returns) || !it.builds.is_empty();
        reached.iter().any(|it| it.calls_run)
            && (self.own.hides_suites || reached.iter().any(has_suite))
    }

    /// The target's `main`, if it is a suite's and no test calls it.
    fn suite_main(&self) -> Option<&'a Function> {
        let is_called = |it: &Function| it.words.contains_key("main") && !it.is_main;
        // The suite may come from a crate outside the workspace, so any computed exit code counts.
        let gives_code = |main: &Function| {
            main.returns == "ExitCode" && main.words.keys().any(|word| word != "SUCCESS")
        };
        let main =
            self.own.main().filter(|it| !it.is_test && !self.own.functions.iter().any(is_called));
        main.filter(|main| gives_code(main) || self.runs_suite(main))
    }

    fn drops(&self, is_wanted: fn(&Function) -> bool) -> Vec<Fault> {
        let functions = self
            .own
            .functions
            .iter()
            .filter(|it| is_wanted(it) && !it.may_be_left_out && !it.expects_panic);
        let drops = functions.flat_map(|function| &function.drops).filter(|_| self.knows_suites);
        drops.filter_map(|(chain, place)| self.fault_in(chain, place.clone())).collect()
    }

    fn fault_in(&self, Chain { function, methods }: &Chain, place: Place) -> Option<Fault> {
        let callees = function.as_deref().map(|name| self.named(name));
        if callees.is_some_and(<[_]>::is_empty) {
            return None;
        }
        let mut callees = callees.into_iter().flatten();
        if !callees.clone().all(|it| is_suite(&it.returns)) {
            let gives_code = callees.all(|it| it.returns == "ExitCode" && self.runs_suite(it));
            return (gives_code && methods.is_empty()).then_some(Fault::CodeDropped { place });
        }
        let builders = methods.strip_suffix(&["run".to_owned()]);
        // A method of the user's own may do anything with the suite.
        let is_builder = |name: &String| {
            name != "run"
                && name != "results"
                && self.named(name).iter().all(|it| !it.calls_run && !it.calls_results)
        };
        builders.unwrap_or(methods).iter().all(is_builder).then_some(match builders {
            Some(_) => Fault::CodeDropped { place },
            None => Fault::SuiteDropped { place },
        })
    }

    fn expectations(&self, program: &Program<'_>, is_run: bool) -> Vec<(&'a Built, Expected)> {
        let has_own_main = !(program.target.is_test() && program.has_libtest);
        // Where a macro makes `main`, it may collect the tests as libtest does.
        let calls_tests = !(program.target.is_test() && has_own_main && self.own.main().is_some());
        let is_root = |it: &&Function| {
            it.is_registered || (it.is_main && has_own_main) || (it.is_test && calls_tests)
        };
        let mut roots = Vec::from_iter(self.own.functions.iter().filter(is_root));
        roots.extend(self.loose_words.iter().flat_map(|word| self.named(word)));
        let reached = self.reach(roots, false);
        let sure =
            self.reach(Vec::from_iter(self.own.main().filter(|_| has_own_main && is_run)), true);
        let is_inspected = reached.iter().any(|it| it.calls_results);
        let is_among = |all: &[&Function], one| all.iter().any(|it| std::ptr::eq(*it, one));
        let expected = |function: &'a Function, built: &Built| match () {
            () if self.own.has_gaps || !self.knows_suites => Expected::Optional,
            () if !is_among(&reached, function) && !function.may_be_left_out => Expected::Unreached,
            () if is_inspected && !reached.iter().any(|it| it.calls_run) => Expected::Inspected,
            () if is_among(&sure, function) && !built.is_in_closure && !is_inspected => {
                Expected::Required
            }
            () => Expected::Optional,
        };
        let functions = self.by_name.values().flatten();
        functions
            .flat_map(|&it| it.builds.iter().map(move |built| (built, expected(it, built))))
            .collect()
    }
}

fn is_library(target: &Target) -> bool {
    !(target.is_test()
        || target.is_bin()
        || target.is_example()
        || target.is_bench()
        || target.is_custom_build())
}

/// The package, and the members that it depends on, however far down.
fn members_under<'a>(project: &'a Project, package: &'a Package) -> Vec<&'a Package> {
    let (mut members, mut seen, mut queue) = (Vec::new(), BTreeSet::new(), vec![package]);
    while let Some(member) = queue.pop() {
        if seen.insert(&member.name) {
            members.push(member);
            queue.extend(member.dependencies.iter().filter_map(|it| project.member(&it.name)));
        }
    }
    members
}
