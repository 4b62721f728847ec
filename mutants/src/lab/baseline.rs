//! Runs the woven tests with no mutant on, to learn what each reaches and costs.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::time::Duration;

use anyhow::Result;
use cargo_metadata::camino::Utf8Path;

use super::pool;
use super::trial::{Desk, Purpose, Trial, Tried};
use crate::shim::Launch;
use crate::switch::{Site, Steps, Switch};

/// How often a failing program is run before it is believed to fail every time.
const ATTEMPTS: usize = 3;

/// Fewer mutants are judged sooner by their whole program, which stops at its first failure.
const DIVIDED_MUTANTS_MIN: usize = 12;

/// A test, or a whole program, that passes unmutated.
#[derive(Debug)]
pub struct Witness {
    /// The index of its program.
    pub launch: usize,
    pub test: Option<String>,
    pub steps: Steps,
    pub time: Duration,
    sites: Vec<Site>,
}

#[derive(Default)]
pub struct Baseline {
    pub launches: Vec<Launch>,
    pub witnesses: Vec<Witness>,
    /// For each site, the witnesses that reach it.
    reach: HashMap<Site, Vec<usize>>,
    /// Every test by name, and whether it passed in the end.
    pub tests: BTreeMap<String, bool>,
    /// Whether any test ran, with a name or without.
    pub has_tests: bool,
    /// Tests that both passed and failed.
    pub flaky: BTreeSet<String>,
    /// If a program failed every time: the sites that its failing tests reach.
    pub failure: Option<Vec<Site>>,
    /// Programs that can be run test by test, and their tests.
    divisible: Vec<(usize, String)>,
    /// For each program whose tests all pass alone, their number.
    apart: HashMap<usize, usize>,
}

impl Baseline {
    /// Runs each program whole, as cargo would: one at a time, but doctests side by side.
    pub fn run_whole(
        launches: Vec<Launch>,
        desks: &mut [Desk],
        are_independent: bool,
        results: &Utf8Path,
    ) -> Result<Baseline> {
        let mut baseline = Baseline::default();
        let indices = 0..launches.len();
        let (together, in_turn): (Vec<_>, Vec<_>) = indices
            .partition(|&index| are_independent || launches[index].doctest_succeeded.is_some());
        let attempt = |desk: &mut Desk, &index: &usize| {
            let trial = Trial {
                launch: &launches[index],
                test: None,
                switch: Switch::Record,
                purpose: Purpose::Results(results),
            };
            let mut attempts = vec![desk.run(trial)?];
            while attempts.len() < ATTEMPTS && !attempts.iter().any(Tried::has_passed) {
                attempts.push(desk.run(trial)?);
            }
            Ok((index, attempts))
        };
        let mut attempted = pool::map(&mut desks[..1], &in_turn, attempt)?;
        attempted.extend(pool::map(desks, &together, attempt)?);
        for (index, attempts) in attempted {
            baseline.add_program(index, &launches[index], attempts, &desks[0])?;
        }
        baseline.launches = launches;
        Ok(baseline)
    }

    fn add_program(
        &mut self,
        index: usize,
        launch: &Launch,
        mut attempts: Vec<Tried>,
        desk: &Desk,
    ) -> Result<()> {
        let ever_failed: BTreeSet<_> =
            attempts.iter().flat_map(|tried| tried.transcript.failed()).collect();
        let has_flaked_unnamed = ever_failed.is_empty() && attempts.len() > 1;
        let last = attempts.pop().expect("every program is run at least once");
        let has_passed = last.has_passed();
        self.has_tests |= last.transcript.shows_tests() || last.transcript.runs == 0;
        self.tests.extend(last.transcript.tests.clone());
        if !has_passed {
            let mut sites = Vec::new();
            for name in last.transcript.failed() {
                let alone = desk.run(Trial {
                    launch,
                    test: Some(&name),
                    switch: Switch::Record,
                    purpose: Purpose::Names,
                })?;
                sites.extend(alone.log.sites);
            }
            self.failure.get_or_insert_default().extend(if sites.is_empty() {
                last.log.sites
            } else {
                sites
            });
        } else if has_flaked_unnamed {
            self.flaky.insert(name_of(launch));
        } else {
            self.flaky.extend(ever_failed);
            let is_divisible =
                launch.doctest_succeeded.is_none() && last.transcript.tests.len() > 1;
            if is_divisible && !last.log.sites.is_empty() {
                self.divisible
                    .extend(last.transcript.tests.keys().map(|name| (index, name.clone())));
            }
            self.add_witness(index, None, last);
        }
        Ok(())
    }

    /// Runs each test alone, in the programs that enough of these sites lie in to pay for that.
    /// A test that needs the others is left to its whole program.
    pub fn run_singly(&mut self, desks: &mut [Desk], sites: &[Site]) -> Result<()> {
        let is_worth_it = |whole: &&Witness| {
            sites.iter().filter(|site| whole.sites.binary_search(site).is_ok()).count()
                >= DIVIDED_MUTANTS_MIN
        };
        let divided: BTreeSet<_> =
            self.witnesses.iter().filter(is_worth_it).map(|whole| whole.launch).collect();
        let mut tests = std::mem::take(&mut self.divisible);
        tests.retain(|(launch, _)| divided.contains(launch));
        let tried = pool::map(desks, &tests, |desk, (launch, name)| {
            let trial = Trial {
                launch: &self.launches[*launch],
                test: Some(name),
                switch: Switch::Record,
                purpose: Purpose::Names,
            };
            let first = desk.run(trial)?;
            let mut is_flaky = false;
            for _ in (1..ATTEMPTS).filter(|_| !first.has_passed()) {
                is_flaky |= desk.run(trial)?.has_passed();
            }
            Ok((first, is_flaky))
        })?;
        let mut entangled = BTreeSet::new();
        for ((launch, name), (tried, is_flaky)) in tests.into_iter().zip(tried) {
            if tried.has_passed() && tried.transcript.tests.keys().eq([&name]) {
                *self.apart.entry(launch).or_default() += 1;
                self.add_witness(launch, Some(name), tried);
            } else {
                entangled.insert(launch);
                self.flaky.extend(is_flaky.then_some(name));
            }
        }
        self.apart.retain(|launch, _| !entangled.contains(launch));
        Ok(())
    }

    fn add_witness(&mut self, launch: usize, test: Option<String>, tried: Tried) {
        for &site in &tried.log.sites {
            self.reach.entry(site).or_default().push(self.witnesses.len());
        }
        self.witnesses.push(Witness {
            launch,
            test,
            steps: tried.log.steps,
            time: tried.time,
            sites: tried.log.sites,
        });
    }

    /// The witnesses that can tell on a mutant at this site, none of them flaky: single tests, and
    /// whole programs.
    pub fn reaching(&self, site: Site) -> (Vec<usize>, Vec<usize>) {
        let reaching = self.reach.get(&site).into_iter().flatten().copied();
        let singles: Vec<_> = reaching
            .filter(|&index| self.witnesses[index].test.is_some() && !self.is_flaky(index))
            .collect();
        // Whole programs come first in the list.
        let wholes = self.witnesses.iter().take_while(|witness| witness.test.is_none()).enumerate();
        let wholes = wholes.filter(|(index, whole)| {
            let is_reached = whole.sites.binary_search(&site).is_ok()
                || singles.iter().any(|&single| self.witnesses[single].launch == whole.launch);
            is_reached && !self.is_flaky(*index)
        });
        let wholes = wholes.map(|(index, _)| index).collect();
        (singles, wholes)
    }

    /// The single tests of a program that reach a site.
    pub fn singles_in(&self, launch: usize, site: Site) -> Vec<usize> {
        let mut singles = self.reaching(site).0;
        singles.retain(|&single| self.witnesses[single].launch == launch);
        singles
    }

    /// How many tests a program has, or 0 unless each of them is known to pass alone.
    pub fn tests_apart(&self, launch: usize) -> usize {
        self.apart.get(&launch).copied().unwrap_or(0)
    }

    fn is_flaky(&self, witness: usize) -> bool {
        !self.flaky.is_empty() && self.flaky.contains(&self.name(witness))
    }

    /// A test's name, or else its program's.
    pub fn name(&self, witness: usize) -> String {
        let Witness { launch, test, .. } = &self.witnesses[witness];
        test.clone().unwrap_or_else(|| name_of(&self.launches[*launch]))
    }

    /// How long the quickest test that reaches a site takes.
    pub fn least_time_reaching(&self, site: Site) -> Duration {
        let reaching = self.reach.get(&site).into_iter().flatten();
        reaching.map(|&witness| self.witnesses[witness].time).min().unwrap_or_default()
    }

    /// How long `cargo test` would run for.
    pub fn time(&self) -> Duration {
        self.witnesses
            .iter()
            .filter(|witness| witness.test.is_none())
            .map(|witness| witness.time)
            .sum()
    }
}

fn name_of(launch: &Launch) -> String {
    let stem = launch.program.file_stem().unwrap_or_default().to_string_lossy();
    // nextest starts a program once for each test.
    match launch.arguments.iter().skip_while(|argument| *argument != "--exact").nth(1) {
        Some(test) => test.clone(),
        None if launch.doctest_succeeded.is_some() => format!("doctest {stem}"),
        None => launch.crate_name(),
    }
}
