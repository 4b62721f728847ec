//! Runs the woven tests with no mutant on, to learn which sites each reaches and how long it takes.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::OnceLock;
use std::time::Duration;

use anyhow::Result;
use cargo_metadata::camino::Utf8Path;

use super::flaky::FlakyTests;
use super::pool;
use super::trial::{Purpose, TIGHT_STACK, Trial, TrialResult, Worker};
use crate::build::process::Stack;
use crate::build::shim::Launch;
use crate::build::switch::{Site, Steps, Switch};

/// How often a failing program is run before it is believed to fail every time.
pub const ATTEMPTS: usize = 3;

/// One test, or one whole test program, that passes unmutated.
#[derive(Debug)]
pub struct TestSet {
    /// The index of its program.
    pub launch: usize,
    pub test: Option<String>,
    pub steps: Steps,
    pub time: Duration,
    pub stack_bytes: u64,
    /// Whether it passes with a tight stack, once that has been tried.
    fits_tight_stack: OnceLock<bool>,
    sites: Vec<Site>,
}

#[derive(Default)]
pub struct Baseline {
    pub launches: Vec<Launch>,
    pub sets: Vec<TestSet>,
    /// For each site, the sets that reach it.
    reach: HashMap<Site, Vec<usize>>,
    /// Every test by name, and whether it passed in the end.
    pub tests: BTreeMap<String, bool>,
    /// Whether any test ran, with a name or without.
    pub has_tests: bool,
    /// Whether we optimised code that the user's profile leaves unoptimised.
    pub is_sped_up: bool,
    /// Whether the user's profile optimises none of the workspace's code.
    pub is_profile_plain: bool,
    /// If a program failed every time: the sites that its failing tests reach.
    pub failure: Option<Vec<Site>>,
    /// The tests that can be run alone, each with its program's index.
    divisible: Vec<(usize, String)>,
    /// For each program whose tests all pass alone, their number.
    apart: HashMap<usize, usize>,
}

impl Baseline {
    /// Runs each program whole, as cargo would: one at a time, but doctests side by side.
    pub fn run_whole(
        launches: Vec<Launch>,
        workers: &mut [Worker],
        are_independent: bool,
        results: &Utf8Path,
        flaky: &mut FlakyTests,
    ) -> Result<Baseline> {
        let mut baseline = Baseline::default();
        let indices = 0..launches.len();
        let (together, in_turn): (Vec<_>, Vec<_>) = indices
            .partition(|&index| are_independent || launches[index].doctest_succeeded.is_some());
        let trial = |index: usize| recording(&launches[index], None, Purpose::Results(results));
        let attempt = |worker: &mut Worker, &index: &usize| Ok((index, worker.run(trial(index))?));
        let mut attempted = pool::map(&mut workers[..1], &in_turn, attempt)?;
        attempted.extend(pool::map(workers, &together, attempt)?);
        for (index, first) in attempted {
            let (last, mut failures) = until_it_passes(first, &workers[0], trial(index))?;
            if last.has_passed() {
                let names = |tried: &TrialResult| blamed(tried, || launches[index].name());
                if together.contains(&index) && !failures.is_empty() {
                    flaky.extend(names(&failures.remove(0)));
                }
                flaky.extend_seen_alone(failures.iter().flat_map(names));
            }
            baseline.add_program(index, &launches[index], last, &workers[0])?;
        }
        baseline.launches = launches;
        Ok(baseline)
    }

    fn add_program(
        &mut self,
        index: usize,
        launch: &Launch,
        last: TrialResult,
        worker: &Worker,
    ) -> Result<()> {
        let has_passed = last.has_passed();
        self.has_tests |= last.transcript.shows_tests() || last.transcript.runs == 0;
        self.tests.extend(last.transcript.tests.clone());
        if !has_passed {
            let mut sites = Vec::new();
            for name in last.transcript.failed() {
                let alone = worker.run(recording(launch, Some(&name), Purpose::Names))?;
                sites.extend(alone.log.sites);
            }
            self.failure.get_or_insert_default().extend(if sites.is_empty() {
                last.log.sites
            } else {
                sites
            });
        } else {
            if launch.doctest_succeeded.is_none()
                && !launch.arguments.iter().any(|argument| argument == "--exact")
                && !last.log.sites.is_empty()
            {
                self.divisible
                    .extend(last.transcript.tests.keys().map(|name| (index, name.clone())));
            }
            self.add_set(index, None, last);
        }
        Ok(())
    }

    /// Runs each test alone, in the programs that reach at least `sites_min` of these sites. A test
    /// that fails alone is only ever run as part of its whole program.
    pub fn run_singly(
        &mut self,
        workers: &mut [Worker],
        sites: &[Site],
        sites_min: usize,
        flaky: &mut FlakyTests,
    ) -> Result<()> {
        let mut counts = HashMap::<usize, usize>::new();
        self.divisible.iter().for_each(|(launch, _)| *counts.entry(*launch).or_default() += 1);
        let is_worth_it = |whole: &&TestSet| {
            let reached = sites.iter().filter(|site| whole.sites.binary_search(site).is_ok());
            // Running a program's only test alone helps only to prove an infinite loop.
            counts.get(&whole.launch).is_some_and(|&tests| tests > 1 || sites_min == 1)
                && reached.count() >= sites_min
        };
        let divided: BTreeSet<_> =
            self.sets.iter().filter(is_worth_it).map(|whole| whole.launch).collect();
        let tests = self.divisible.extract_if(.., |(launch, _)| divided.contains(launch));
        let tests = Vec::from_iter(tests);
        let tried = pool::map(workers, &tests, |worker, (launch, name)| {
            worker.run(recording(&self.launches[*launch], Some(name), Purpose::Names))
        })?;
        let mut interdependent = BTreeSet::new();
        for ((launch, name), first) in tests.into_iter().zip(tried) {
            let trial = recording(&self.launches[launch], Some(&name), Purpose::Names);
            let (last, failures) = until_it_passes(first, &workers[0], trial)?;
            if last.has_passed() && last.transcript.tests.keys().eq([&name]) {
                // With several workers the first attempt ran beside other tests, so it does not
                // count as a failure alone.
                if failures.len() > usize::from(workers.len() > 1) {
                    flaky.extend_seen_alone([name.clone()]);
                }
                flaky.extend((!failures.is_empty()).then(|| name.clone()));
                *self.apart.entry(launch).or_default() += 1;
                self.add_set(launch, Some(name), last);
            } else {
                interdependent.insert(launch);
            }
        }
        self.apart.retain(|launch, _| !interdependent.contains(launch));
        Ok(())
    }

    fn add_set(&mut self, launch: usize, test: Option<String>, tried: TrialResult) {
        for &site in &tried.log.sites {
            self.reach.entry(site).or_default().push(self.sets.len());
        }
        self.sets.push(TestSet {
            launch,
            test,
            steps: tried.log.steps,
            time: tried.time,
            fits_tight_stack: OnceLock::new(),
            stack_bytes: tried.log.stack_bytes,
            sites: tried.log.sites,
        });
    }

    /// The test sets that reach this site: first the single tests, then the whole programs.
    pub fn reaching(&self, site: Site) -> (Vec<usize>, Vec<usize>) {
        let reaching = self.reach.get(&site).into_iter().flatten().copied();
        let singles: Vec<_> = reaching.filter(|&index| self.sets[index].test.is_some()).collect();
        // Whole programs come first in the list.
        let wholes = self.sets.iter().take_while(|set| set.test.is_none()).enumerate();
        let wholes = wholes.filter(|(_, whole)| {
            whole.sites.binary_search(&site).is_ok()
                || singles.iter().any(|&single| self.sets[single].launch == whole.launch)
        });
        let wholes = wholes.map(|(index, _)| index).collect();
        (singles, wholes)
    }

    /// The single tests of a program that reach a site.
    pub fn singles_in(&self, launch: usize, site: Site) -> Vec<usize> {
        let mut singles = self.reaching(site).0;
        singles.retain(|&single| self.sets[single].launch == launch);
        singles
    }

    /// How many tests a program has, or 0 unless each of them is known to pass alone.
    pub fn tests_apart(&self, launch: usize) -> usize {
        self.apart.get(&launch).copied().unwrap_or(0)
    }

    /// The test set for the whole program that `set` belongs to.
    pub fn whole_of(&self, set: usize) -> usize {
        let launch = self.sets[set].launch;
        self.sets.iter().position(|whole| whole.launch == launch).unwrap_or(set)
    }

    /// Whether a program is optimised while the real build is not, so that it is at least as fast
    /// despite its switches.
    pub fn outruns_real_build(&self, launch: usize) -> bool {
        let Launch { plain_build_time, doctest_succeeded, .. } = &self.launches[launch];
        self.is_sped_up
            && self.is_profile_plain
            && plain_build_time.is_none()
            && doctest_succeeded.is_none()
    }

    /// Optimised code uses less stack than the real build and could hide an overflow. So a whole
    /// program gets a much smaller stack, provided that it passes with that unmutated.
    pub fn tight_stack(&self, set: usize, worker: &Worker) -> Option<Stack> {
        let TestSet { test, fits_tight_stack, .. } = &self.sets[set];
        let fits = || {
            let trial = self.trial(set, Switch::Off, Purpose::Names);
            worker.run(Trial { stack: Some(TIGHT_STACK), ..trial }).is_ok_and(|it| it.has_passed())
        };
        (self.is_sped_up && test.is_none() && *fits_tight_stack.get_or_init(fits))
            .then_some(TIGHT_STACK)
    }

    pub fn trial<'a>(&'a self, set: usize, switch: Switch<'a>, purpose: Purpose<'a>) -> Trial<'a> {
        let TestSet { launch, test, .. } = &self.sets[set];
        Trial { switch, ..recording(&self.launches[*launch], test.as_deref(), purpose) }
    }

    /// The tests to blame for a set's trial that did not pass.
    pub fn blamed(&self, set: usize, tried: &TrialResult) -> BTreeSet<String> {
        blamed(tried, || self.name(set))
    }

    /// A test's name, or else its program's.
    pub fn name(&self, set: usize) -> String {
        let TestSet { launch, test, .. } = &self.sets[set];
        test.clone().unwrap_or_else(|| self.launches[*launch].name())
    }

    /// How long the quickest test that reaches a site takes.
    pub fn least_time_reaching(&self, site: Site) -> Duration {
        let reaching = self.reach.get(&site).into_iter().flatten();
        reaching.map(|&set| self.sets[set].time).min().unwrap_or_default()
    }

    /// How long `cargo test` would run for.
    pub fn time(&self) -> Duration {
        self.sets.iter().filter(|set| set.test.is_none()).map(|set| set.time).sum()
    }
}

fn recording<'a>(launch: &'a Launch, test: Option<&'a str>, purpose: Purpose<'a>) -> Trial<'a> {
    Trial { launch, test, switch: Switch::Record, purpose, time: None, stack: None }
}

/// Retries a failed trial while nothing else runs. Returns the last attempt and the earlier
/// failures.
fn until_it_passes(
    mut last: TrialResult,
    worker: &Worker,
    trial: Trial<'_>,
) -> Result<(TrialResult, Vec<TrialResult>)> {
    let mut failures = Vec::new();
    while !last.has_passed() && failures.len() + 1 < ATTEMPTS {
        failures.push(std::mem::replace(&mut last, worker.run(trial)?));
    }
    Ok((last, failures))
}

/// The tests that are named as failed, or else the program.
fn blamed(tried: &TrialResult, program: impl FnOnce() -> String) -> BTreeSet<String> {
    let mut failed = tried.transcript.failed();
    if failed.is_empty() {
        failed.insert(program());
    }
    failed
}
