//! cargo-mutants' configuration file, `.cargo/mutants.toml`.

use std::time::Duration;

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;

use super::config::read_toml;
use super::options::{Options, TestTool, checked_factor};
use crate::exit::usage;

/// The file's keys. Those that the command line can also set may have been overridden.
#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct MutantsConfig {
    pub(super) additional_cargo_args: Vec<String>,
    pub(super) additional_cargo_test_args: Vec<String>,
    pub(super) all_features: bool,
    pub(super) features: Vec<String>,
    pub(super) no_default_features: bool,
    pub(super) profile: Option<String>,
    pub(super) test_package: Vec<String>,
    pub(super) test_workspace: Option<bool>,
    pub(super) test_tool: Option<TestTool>,
    pub(super) minimum_test_timeout: Option<f64>,
    pub(super) timeout_multiplier: Option<f64>,
    pub(super) build_timeout_multiplier: Option<f64>,
    cap_lints: Option<bool>,
    skip_calls: Vec<String>,
    skip_calls_defaults: Option<bool>,
    pub examine_re: Vec<String>,
    pub exclude_re: Vec<String>,
    pub sharding: Option<String>,
    pub copy_vcs: bool,
    pub gitignore: bool,
    pub output: Option<Utf8PathBuf>,
    // cargo-mutants applies these three as it lists.
    #[serde(rename = "error_values")]
    _error_values: Vec<String>,
    #[serde(rename = "examine_globs")]
    _examine_globs: Vec<String>,
    #[serde(rename = "exclude_globs")]
    _exclude_globs: Vec<String>,
    /// It only saves a first build, and ours are kept between runs.
    #[serde(rename = "copy_target")]
    _copy_target: bool,
}

impl MutantsConfig {
    pub(super) fn read(path: &Utf8Path) -> Result<Self> {
        let config: MutantsConfig = read_toml(path)?;
        let refuse = |key: &str, error: anyhow::Error| usage(format!("in {path}: {key}: {error}"));
        for (key, factor) in [
            ("timeout_multiplier", config.timeout_multiplier),
            ("build_timeout_multiplier", config.build_timeout_multiplier),
        ] {
            factor.map(checked_factor).transpose().map_err(|error| refuse(key, error))?;
        }
        let floor = config.minimum_test_timeout.map(Duration::try_from_secs_f64).transpose();
        floor.map_err(|error| refuse("minimum_test_timeout", error.into()))?;
        Ok(config)
    }

    pub(super) fn overridden_by(mut self, Options { filter, testing, .. }: &Options) -> Self {
        self.skip_calls.extend_from_slice(&filter.skip_calls);
        self.skip_calls_defaults = filter.skip_calls_defaults.or(self.skip_calls_defaults);
        self.timeout_multiplier = testing.timeout_multiplier.or(self.timeout_multiplier);
        self.cap_lints = testing.cap_lints.or(self.cap_lints);
        self.copy_vcs = testing.copy_vcs.unwrap_or(self.copy_vcs);
        self.gitignore = testing.gitignore.unwrap_or(self.gitignore);
        self
    }

    /// What to tell a user who has asked for lints that can fail a mutant's build.
    pub fn lints_notice(&self) -> Option<String> {
        let notice = "--cap-lints=false (`cap_lints = false`) has no effect: lints are always \
                      capped, so a mutant that only breaks a lint is tested like any other.";
        (self.cap_lints == Some(false)).then(|| notice.to_owned())
    }

    /// The functions whose calls are not mutated.
    pub fn skipped_calls(&self) -> Vec<&str> {
        let default = self.skip_calls_defaults.unwrap_or(true).then_some("with_capacity");
        self.skip_calls.iter().map(String::as_str).chain(default).collect()
    }
}
