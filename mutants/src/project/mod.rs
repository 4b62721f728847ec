//! Reads the user's workspace, and the settings for building and testing it.
//!
//! [`Project`] combines cargo's metadata, the command line and `.cargo/mutants.toml`. A package's
//! *testers* are the packages whose tests judge its mutants. The submodules read the other inputs
//! (cargo's configuration, `playproof.toml`, diffs, git) and write the output folder.

pub mod cargo_config;
pub mod config;
pub mod diff;
pub mod external;
pub mod git;
mod mutants_config;
pub mod options;
pub mod output;

use std::collections::BTreeSet;
use std::num::NonZeroUsize;
use std::time::Duration;

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Metadata, MetadataCommand, Package};

pub use self::mutants_config::MutantsConfig;
use self::options::{Filter, Options, TestTool};
use crate::exit::usage;
use crate::files;
use crate::source::Mutant;

/// The time and memory that a child process may use.
#[derive(Clone, Copy, Debug, Default)]
pub struct Limits {
    /// How long the child may be busy, in CPU time, and how long blocked, on the wall clock.
    pub time: Option<Duration>,
    /// What any one process may use. Memory that is only reserved does not count.
    pub memory_bytes: Option<u64>,
}

#[derive(Debug)]
pub struct Project {
    pub root: Utf8PathBuf,
    /// Where the user's cargo would start. A member may have a configuration of its own.
    pub folder: Utf8PathBuf,
    /// The user's own workspace, if this is a checkout of it at an earlier revision.
    pub user_root: Option<Utf8PathBuf>,
    pub metadata: Metadata,
    pub config: MutantsConfig,
    pub tool: TestTool,
    pub profile: Option<String>,
    /// Features and `-C` arguments.
    pub build_arguments: Vec<String>,
    pub test_arguments: Vec<String>,
    /// The packages whose tests judge every mutant. Empty if each package judges its own.
    test_packages: Vec<String>,
    timeout: Option<Duration>,
    timeout_floor: Duration,
    /// The time limit for rebuilding a mutant.
    pub build_timeout: Option<Duration>,
    /// Otherwise, that limit as a multiple of the unmutated build's time.
    pub build_timeout_multiplier: Option<f64>,
    memory_bytes: u64,
    pub jobs: usize,
}

impl Project {
    pub fn open(options: &Options) -> Result<Project> {
        let (dir, testing) = (&options.dir, &options.testing);
        if !dir.is_dir() {
            return Err(usage(format!("{dir} is not a folder")));
        }
        let metadata = MetadataCommand::new().current_dir(dir).no_deps().exec().map_err(
            |error| match error {
                cargo_metadata::Error::CargoMetadata { stderr } => {
                    usage(stderr.trim().trim_start_matches("error: "))
                }
                other => other.into(),
            },
        )?;
        let root = metadata.workspace_root.clone();
        let inside = files::within(&root, &Utf8PathBuf::try_from(std::path::absolute(dir)?)?);
        let folder = files::normalise(&root.join(inside.unwrap_or_default()));
        let default_config = Some(root.join(".cargo/mutants.toml"))
            .filter(|path| path.exists() && !options.filter.no_config);
        let config = match options.filter.config.clone().or(default_config) {
            Some(path) => MutantsConfig::read(&path)?,
            None => MutantsConfig::default(),
        };
        let config = config.overridden_by(options);

        let features = testing.features.iter().chain(&config.features);
        let mut build_arguments: Vec<_> =
            features.map(|feature| format!("--features={feature}")).collect();
        build_arguments
            .extend((testing.all_features || config.all_features).then(|| "--all-features".into()));
        let no_defaults = testing.no_default_features || config.no_default_features;
        build_arguments.extend(no_defaults.then(|| "--no-default-features".into()));
        build_arguments
            .extend(testing.cargo_arg.iter().chain(&config.additional_cargo_args).cloned());

        let members = || metadata.packages.iter().map(|package| package.name.to_string());
        let test_packages = match (testing.test_workspace, config.test_workspace) {
            (Some(true), _) => members().collect(),
            _ if !testing.test_package.is_empty() => testing.test_package.clone(),
            (None, Some(true)) => members().collect(),
            _ => config.test_package.clone(),
        };
        if let Some(unknown) =
            test_packages.iter().find(|&name| !members().any(|member| member == *name))
        {
            let members = Vec::from_iter(members()).join(", ");
            return Err(usage(format!(
                "the test package {unknown} is not in the workspace, which has: {members}"
            )));
        }
        let configured_floor = Duration::from_secs_f64(config.minimum_test_timeout.unwrap_or(20.0));
        Ok(Project {
            tool: testing.test_tool.or(config.test_tool).unwrap_or_default(),
            profile: testing.profile.clone().or(config.profile.clone()),
            build_arguments,
            test_arguments: [
                &testing.cargo_test_arg[..],
                &testing.cargo_test_args,
                &config.additional_cargo_test_args,
            ]
            .concat(),
            test_packages,
            timeout: testing.timeout,
            timeout_floor: testing.minimum_test_timeout.unwrap_or(configured_floor),
            build_timeout: testing.build_timeout,
            build_timeout_multiplier: testing
                .build_timeout_multiplier
                .or(config.build_timeout_multiplier),
            memory_bytes: testing.memory_limit.saturating_mul(1 << 20),
            jobs: testing
                .jobs
                .or_else(|| std::thread::available_parallelism().ok())
                .map_or(1, NonZeroUsize::get),
            root,
            folder,
            user_root: None,
            metadata,
            config,
        })
    }

    /// The packages whose tests judge a mutant of `package`.
    pub fn testers_of(&self, package: &str) -> Vec<String> {
        match self.test_packages.is_empty() {
            true => vec![package.to_owned()],
            false => self.test_packages.clone(),
        }
    }

    /// The members that may be built to judge a mutant of `package`.
    pub fn built_for(&self, package: &str) -> BTreeSet<String> {
        let (mut built, mut queue) = (BTreeSet::new(), self.testers_of(package));
        queue.push(package.to_owned());
        while let Some(name) = queue.pop() {
            if let Some(member) = self.member(&name).filter(|_| built.insert(name.clone())) {
                queue.extend(member.dependencies.iter().map(|it| it.name.clone()));
            }
        }
        built
    }

    pub fn member(&self, name: &str) -> Option<&Package> {
        self.metadata.packages.iter().find(|package| *package.name == name)
    }

    /// The packages whose tests a report runs, even if none of their mutants is judged.
    pub fn tested_by_a_report(&self, mutants: &[Mutant], filter: &Filter) -> Vec<String> {
        let suites = self.harness_users().filter(|_| filter.package.is_empty());
        let mutated = mutants.iter().map(|it| it.package.as_str());
        let packages = BTreeSet::from_iter(suites.map(|it| it.name.as_str()).chain(mutated));
        packages.into_iter().map(str::to_owned).collect()
    }

    /// The packages that may have suites, unless the user has said whose tests to run.
    pub fn harness_users(&self) -> impl Iterator<Item = &Package> {
        let uses_harness = |package: &&Package| {
            package.dependencies.iter().any(|dependency| dependency.name == "playproof")
        };
        self.metadata.packages.iter().filter(uses_harness).filter(|_| self.test_packages.is_empty())
    }

    /// The innermost package whose folder holds this file.
    pub fn package_of(&self, file: &Utf8Path) -> Option<&Package> {
        let holds = |package: &&Package| {
            package
                .manifest_path
                .parent()
                .is_some_and(|folder| self.root.join(file).starts_with(folder))
        };
        self.metadata
            .packages
            .iter()
            .filter(holds)
            .max_by_key(|package| package.manifest_path.as_str().len())
    }

    /// The limits on the unmutated tests. They get the mutants' memory limit, so that a limit that
    /// is too low fails the baseline instead of killing mutants.
    pub fn baseline_limits(&self) -> Limits {
        Limits { time: self.timeout, memory_bytes: Some(self.memory_bytes) }
    }

    /// The limits on a mutant's tests. The time limit is computed as in cargo-mutants.
    pub fn mutant_limits(&self, unmutated: Duration) -> Limits {
        let scaled = unmutated.as_secs_f64() * self.config.timeout_multiplier.unwrap_or(5.0);
        let scaled = Duration::try_from_secs_f64(scaled.ceil()).unwrap_or_default();
        let time = self.timeout.or(Some(scaled.max(self.timeout_floor)));
        Limits { time, ..self.baseline_limits() }
    }
}
