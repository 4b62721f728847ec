//! `cargo playproof report` and `audit`: list the mutants, judge them, and write the report.

use std::collections::{BTreeMap, BTreeSet};
use std::thread;

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use clap::Args;
use playproof_reports::mutant::Verdict;
use playproof_reports::report::{Report, Scope, Shard};

use crate::build::cargo::Toolchain;
use crate::build::scratch::Scratch;
use crate::commands::{console, results};
use crate::exit::{Exit, usage};
use crate::files::digest;
use crate::judge::audit::{Comparison, History, Inputs, VerdictCache};
use crate::judge::suites::Suites;
use crate::judge::{Findings, Judge, Judgement};
use crate::list;
use crate::list::accepted::{self, Accepted};
use crate::list::named::{self, Named};
use crate::list::shard;
use crate::project::Project;
use crate::project::config::Config;
use crate::project::git::Changes;
use crate::project::options::{Operators, Options};
use crate::project::output::{CACHE_FILE, DEFAULT_FOLDER, Output};
use crate::source::Mutant;

#[derive(Debug, Args)]
pub struct Audit {
    /// Fail only on survivors that are new since this branch or commit, or in a changed function
    #[arg(long, value_name = "REF")]
    pub since: Option<String>,
    /// Where verdicts are remembered [default: beside the scratch builds]
    #[arg(long, value_name = "DIR")]
    pub cache_dir: Option<Utf8PathBuf>,
    /// Neither use nor keep remembered verdicts
    #[arg(long)]
    pub no_cache: bool,
    #[command(flatten)]
    pub options: Options,
}

pub fn run(options: &Options, audit: Option<&Audit>) -> Result<Exit> {
    let project = &Project::open(options)?;
    let mut options = options.clone();
    // Named mutants are sharded too, so sharding happens after listing rather than in the filter.
    let (shard, sharding) = (options.filter.shard.take(), options.filter.sharding.take());
    let sharding = sharding.as_ref().or(project.config.sharding.as_ref());
    let shard = shard.map(|text| shard::parse(&text, sharding)).transpose()?;
    let run = Run { options, project, given: None, audit, shard };
    let mut report = blank_report(&run.options, project);
    if run.options.list {
        return run.print_list(&mut report).map(|()| Exit::Clean);
    }
    let folder = run.options.output.clone().unwrap_or_else(|| project.root.join(DEFAULT_FOLDER));
    let output = Output::for_report(folder);
    // An earlier run's files must not pass for this one's if it is killed.
    output.clear()?;
    let outcome = run.fill(&mut report);
    report.error = outcome.as_ref().err().map(|error| format!("{error:#}"));
    let written = output.write(&report);
    let text = match &report.scope {
        Some(scope) => scope.to_text() + "\n" + &report.problems_to_text(),
        None if audit.is_some() => report.problems_to_text(),
        None => report.to_text(),
    };
    // In a sharded run only `merge` reports to GitHub, so that it happens once.
    console::show(&report, &text, report.shard.is_none())?;
    outcome.and(written)?;
    eprintln!("Wrote {}", output.main_file());
    Ok(Exit::after(&report))
}

/// Lists the mutants of a run. It is called after the project's lock has been taken.
pub type Lister<'a> = &'a dyn Fn() -> Result<Vec<Mutant>>;

/// Judges these generated mutants and no others, as `mutants` does.
pub fn judge_listed(
    options: &Options,
    project: &Project,
    list: Lister<'_>,
    report: &mut Report,
) -> Result<()> {
    Run { options: options.clone(), project, given: Some(list), audit: None, shard: None }
        .fill(report)
}

pub fn blank_report(options: &Options, project: &Project) -> Report {
    let root = &project.root;
    let repository = root.ancestors().find(|folder| folder.join(".git").exists());
    let way = repository.and_then(|repository| root.strip_prefix(repository).ok());
    let mut flags = options.flags();
    // Otherwise the command that reruns one mutant would also run all that `examine_re` matches.
    flags.extend((!project.config.examine_re.is_empty()).then(|| "--re-alone".to_owned()));
    Report {
        project: root.file_name().unwrap_or_default().to_owned(),
        folder: way.into_iter().flatten().flat_map(|part| [part, "/"]).collect(),
        flags,
        notices: Vec::from_iter(project.config.lints_notice()),
        has_check_matrix: options.check_matrix,
        ..Report::default()
    }
}

struct Run<'a> {
    options: Options,
    project: &'a Project,
    given: Option<Lister<'a>>,
    audit: Option<&'a Audit>,
    shard: Option<Shard>,
}

/// What the project has, before an audit or a shard takes its part.
struct Listing {
    /// The generated mutants, and after them the named ones.
    mutants: Vec<Mutant>,
    named: Vec<Named>,
    changes: Option<Changes>,
}

impl Listing {
    fn first_named(&self) -> usize {
        self.mutants.len() - self.named.len()
    }
}

impl Run<'_> {
    /// Whether named mutants and the suites' own results are wanted too.
    fn is_report(&self) -> bool {
        self.given.is_none()
    }

    fn has_game_operators(&self) -> bool {
        self.options.filter.operators.map_or(self.is_report(), |it| it == Operators::Game)
    }

    fn open_scratch(&self) -> Result<Scratch> {
        Scratch::open(self.project, self.options.testing.work_dir.as_deref())
    }

    fn print_list(&self, report: &mut Report) -> Result<()> {
        let (config, scratch) = (Config::read(&self.project.root)?, self.open_scratch()?);
        let listing = self.list(&config, report)?;
        let inputs = Inputs::of(self.project, &scratch, &config, &self.options.testing)?;
        let chosen = self.choose(Some(&inputs), &listing, &config, report);
        let names = chosen.into_iter().map(|index| format!("{}\n", listing.mutants[index].name));
        console::print(&String::from_iter(names))
    }

    fn list(&self, config: &Config, report: &mut Report) -> Result<Listing> {
        let (options, project) = (&self.options, self.project);
        let since = self.audit.and_then(|audit| audit.since.as_ref());
        let changes = since.map(|since| Changes::since(&project.root, since)).transpose()?;
        let (mut named, mut mutants) = match self.given {
            Some(list) => (Vec::new(), list()?),
            None => (
                named::read_all(project, config)?,
                list::generated(options, project, self.has_game_operators())?,
            ),
        };
        report.notices.extend(list::narrow_named(&mut named, options, project)?);
        mutants.iter_mut().for_each(|mutant| mutant.runs_every_test = options.check_matrix);
        // A survival table counts the checks that fail. An audit needs only the verdict.
        let runs_every_test = options.check_matrix || self.audit.is_none();
        mutants.extend(named.iter().map(|it| Mutant { runs_every_test, ..it.mutant.clone() }));
        if mutants.is_empty() && !options.filter.may_be_empty() {
            return Err(usage(format!(
                "no mutants were found in {}, so nothing was tested. Check the filters",
                project.root
            )));
        }
        Ok(Listing { mutants, named, changes })
    }

    /// The indices of the mutants in this run's shard, or of all of them, in order.
    fn choose(
        &self,
        inputs: Option<&Inputs<'_>>,
        listing: &Listing,
        config: &Config,
        report: &mut Report,
    ) -> Vec<usize> {
        let listed = listing.mutants.len();
        let all = Vec::from_iter(0..listed);
        let since = self.audit.map(|audit| audit.since.clone());
        report.scope =
            since.clone().map(|since| Scope { since, listed, chosen: listed, ..Scope::default() });
        let Some((mut shard, inputs)) = self.shard.clone().zip(inputs) else { return all };
        let mutants =
            listing.mutants.iter().map(|it| (&it.name, &it.replacement, it.runs_every_test));
        shard.run = digest((&inputs.shared, Vec::from_iter(mutants), &config.accept, since));
        let (generated, named) = all.split_at(listing.first_named());
        let chosen = [shard::part(&shard, generated), shard::part(&shard, named)].concat();
        eprintln!("Shard {}/{} has {} of the mutants.", shard.index, shard.count, chosen.len());
        report.shard = Some(shard);
        chosen
    }

    fn find_accepted<'a>(
        &self,
        listing: &Listing,
        config: &'a Config,
        report: &mut Report,
    ) -> Result<Vec<Accepted<'a>>> {
        let (generated, project) = (&listing.mutants[..listing.first_named()], self.project);
        let accepted = accepted::find_all(&config.accept, generated, &self.options, project)?;
        let is_whole_list = !self.options.filter.is_narrowed() && self.has_game_operators();
        for (entry, meant) in &accepted {
            if meant.is_empty() && is_whole_list && accepted::covers(generated, project, entry) {
                report.notices.push(results::stale(entry, "there is no such mutant"));
            }
        }
        Ok(accepted)
    }

    fn fill(&self, report: &mut Report) -> Result<()> {
        let (project, testing) = (self.project, &self.options.testing);
        let (config, scratch) = (Config::read(&project.root)?, self.open_scratch()?);
        let stamp = scratch.stamp();
        let (toolchain, listing) = thread::scope(|scope| {
            let toolchain = scope.spawn(|| Toolchain::prepare(project, &scratch));
            let listing = self.list(&config, report);
            (toolchain.join().expect("preparing the toolchain does not panic"), listing)
        });
        let (listing, toolchain) = (listing?, toolchain?);
        let mutants = &listing.mutants;
        let accepted = self.find_accepted(&listing, &config, report)?;

        let takes_a_part = self.audit.is_some() || self.shard.is_some();
        let inputs =
            takes_a_part.then(|| Inputs::of(project, &scratch, &config, testing)).transpose()?;
        let chosen = self.choose(inputs.as_ref(), &listing, &config, report);
        report.notices.extend(chosen.is_empty().then(|| results::NOTHING_TO_JUDGE.to_owned()));
        if mutants.is_empty() {
            return Ok(());
        }

        let cache = self.audit.filter(|audit| !audit.no_cache);
        let cache =
            cache.map(|it| it.cache_dir.as_ref().unwrap_or(&scratch.folder).join(CACHE_FILE));
        let verdict_cache = match &inputs {
            Some(inputs) => {
                VerdictCache::open(cache.as_deref(), inputs, &toolchain, &mut report.notices)?
            }
            None => VerdictCache::default(),
        };
        let mut judgements = vec![None; mutants.len()];
        // Only a verdict that is found now can be checked against a real build.
        let left = match testing.verify {
            0 => verdict_cache.recall(mutants, &chosen, &mut judgements),
            _ => chosen.clone(),
        };
        report.scope.iter_mut().for_each(|scope| scope.remembered = chosen.len() - left.len());

        let unjudged = Vec::from_iter(left.iter().map(|&index| mutants[index].clone()));
        let (killers, mut findings) = (verdict_cache.last_killers(&unjudged), Findings::default());
        let also_tested = match self.is_report() {
            true => project.tested_by_a_report(mutants, &self.options.filter),
            false => Vec::new(),
        };
        let tested = also_tested.iter().chain(unjudged.iter().map(|it| &it.package));
        let suites = Suites::find(project, &BTreeSet::from_iter(tested))?;
        let outcome =
            Judge::new(project, &scratch, &toolchain, &unjudged, &killers, testing.verify)?
                .run(&also_tested, &mut findings);
        for (index, judgement) in left.into_iter().zip(std::mem::take(&mut findings.judgements)) {
            judgements[index] = judgement;
        }
        let is_reliable = findings.flaky.names().is_empty();
        let outcome = outcome.and(results::add_findings(report, findings));
        let outcome = suites.have_run(outcome, &report.checks);
        // A file that was saved during the run may have been tested in either state.
        if outcome.is_ok() && is_reliable && scratch.stamp() == stamp {
            verdict_cache.keep(mutants, &judgements, &mut report.notices);
        }

        let mut histories = BTreeMap::new();
        let outcome = outcome.and_then(|()| {
            let found = Found { listing: &listing, judgements: &judgements, accepted: &accepted };
            histories = self.compare(&found, scratch, cache.as_deref(), &mut report.notices)?;
            Ok(())
        });
        results::add_mutants(report, mutants, &listing.named, judgements, &accepted, &histories);
        outcome
    }

    /// What the revision of `--since` says of the mutants that would need attention.
    fn compare(
        &self,
        Found { listing, judgements, accepted }: &Found<'_>,
        scratch: Scratch,
        cache: Option<&Utf8Path>,
        notices: &mut Vec<String>,
    ) -> Result<BTreeMap<usize, History>> {
        let Some(changes) = &listing.changes else { return Ok(BTreeMap::new()) };
        let accepted = BTreeSet::from_iter(accepted.iter().flat_map(|(_, meant)| meant));
        let mutants = &listing.mutants[..listing.first_named()];
        let [survivors, not_built] = &[Verdict::Survived, Verdict::NotBuilt].map(|verdict| {
            let has_it =
                |&it: &usize| judgements[it].as_ref().is_some_and(|it| it.verdict == verdict);
            Vec::from_iter((0..mutants.len()).filter(has_it).filter(|it| !accepted.contains(it)))
        });
        let (options, has_game_operators) = (&self.options, self.has_game_operators());
        Comparison { changes, options, has_game_operators, mutants, survivors, not_built, cache }
            .histories(self.project, scratch, notices)
    }
}

/// What a run has found, before it is put into the report.
struct Found<'a> {
    listing: &'a Listing,
    judgements: &'a [Option<Judgement>],
    accepted: &'a [Accepted<'a>],
}
