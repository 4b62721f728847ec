//! Gets the list of mutants from cargo-mutants, installing it if need be.

use std::collections::HashSet;
use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::process::Command;

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::semver::{Version, VersionReq};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::Described;
use crate::build::cargo;
use crate::exit::{Exit, usage};
use crate::files;
use crate::project::options::Options;

/// The version that we install. Any with the same major and minor number will do.
const PINNED: &str = "27.1.0";

/// cargo-mutants' variables. Listing needs none, and a trace would be mixed into the list.
const VARIABLES: [&str; 5] = [
    "CARGO_MUTANTS_JOBS",
    "CARGO_MUTANTS_MINIMUM_TEST_TIMEOUT",
    "CARGO_MUTANTS_OUTPUT",
    "CARGO_MUTANTS_TRACE_LEVEL",
    "CLICOLOR_FORCE",
];

/// A source file that the filters let through.
#[derive(Deserialize, Serialize)]
pub struct ListedFile {
    pub package: String,
    pub path: Utf8PathBuf,
}

/// The program, and the options that it lists by.
pub struct CargoMutants<'a> {
    program: Utf8PathBuf,
    pub version: Version,
    pub options: &'a Options,
}

impl<'a> CargoMutants<'a> {
    pub fn find_or_install(options: &'a Options) -> Result<Self> {
        let (program, version) = find_or_install()?;
        Ok(CargoMutants { program, version, options })
    }

    /// The list before sharding. cargo-mutants does not apply the regexes to deleted struct fields.
    pub fn mutants(&self) -> Result<Vec<Described>> {
        let diff = self.options.filter.in_diff.as_ref().map(|it| it.copy()).transpose()?;
        let mut question = vec!["--list".to_owned()];
        question.extend(diff.iter().map(|path| format!("--in-diff={}", path.display())));
        let (listed, warnings) = self.ask(&question)?;
        eprint!("{warnings}");
        Ok(listed)
    }

    /// Each file once, though both a library and a program may include it.
    pub fn files(&self) -> Result<Vec<ListedFile>> {
        let (mut files, mut seen) =
            (self.ask::<ListedFile>(&["--list-files".into()])?.0, HashSet::new());
        files.retain_mut(|file| {
            file.path = files::normalise(&file.path);
            seen.insert(file.path.clone())
        });
        Ok(files)
    }

    /// What cargo-mutants prints for these arguments, and what it says on stderr.
    pub fn answer(&self, arguments: &[String]) -> Result<(String, String)> {
        let filter = &self.options.filter;
        let mut command = self::command(&self.program);
        command.arg("--colors=never").arg(format!("--dir={}", self.options.dir)).args(arguments);
        let lists = [
            ("file", &filter.file),
            ("exclude", &filter.exclude),
            ("re", &filter.re),
            ("exclude-re", &filter.exclude_re),
            ("package", &filter.package),
            ("error", &filter.error),
            ("skip-calls", &filter.skip_calls),
        ];
        for (flag, values) in lists {
            command.args(values.iter().map(|value| format!("--{flag}={value}")));
        }
        command.args(filter.config.iter().map(|path| format!("--config={path}")));
        command.args(filter.skip_calls_defaults.map(|it| format!("--skip-calls-defaults={it}")));
        command
            .args(filter.workspace.then_some("--workspace"))
            .args(filter.no_config.then_some("--no-config"));
        let output = command.output().context("cannot start cargo-mutants")?;
        let said = String::from_utf8_lossy(&output.stderr).into_owned();
        let exit = match output.status.code() {
            Some(0) => Exit::Clean,
            Some(1) => Exit::Usage,
            Some(5) => Exit::DiffMismatch,
            Some(6) => Exit::DiffUnreadable,
            _ => Exit::Internal,
        };
        if exit != Exit::Clean {
            return Err(exit.because(format!(
                "cargo-mutants could not list the mutants:\n{}",
                said.trim_end()
            )));
        }
        Ok((String::from_utf8(output.stdout)?, said))
    }

    fn ask<T: DeserializeOwned>(&self, question: &[String]) -> Result<(Vec<T>, String)> {
        let (json, said) = self.answer(&[question, &["--json".to_owned()]].concat())?;
        // For a diff that touches no mutant it prints nothing at all.
        let json = if json.is_empty() { "[]" } else { &json };
        Ok((serde_json::from_str(json).context("cannot read cargo-mutants' list")?, said))
    }
}

fn command(program: &Utf8Path) -> Command {
    let mut command = Command::new(program);
    command.arg("mutants").env("RUST_BACKTRACE", "0").env("CARGO_TERM_COLOR", "never");
    VARIABLES.iter().for_each(|variable| _ = command.env_remove(variable));
    command
}

fn find_or_install() -> Result<(Utf8PathBuf, Version)> {
    if let Some(found) = if_suitable("cargo-mutants".into()) {
        return Ok(found);
    }
    let folder = files::cache_dir()?.join(format!("cargo-mutants-{PINNED}"));
    let installed = folder.join(format!("bin/cargo-mutants{EXE_SUFFIX}"));
    let cannot_install = |cause: String| {
        usage(format!(
            "cannot install cargo-mutants {PINNED} into {folder}: {cause}.\n\
             Install it yourself with `cargo install --locked cargo-mutants@{PINNED}`, and run this again."
        ))
    };
    if let Some(found) = if_suitable(&installed) {
        return Ok(found);
    }
    let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
    let _lock = lock
        .and_then(|lock| lock.lock().map(|()| lock))
        .map_err(|error| cannot_install(error.to_string()))?;
    if if_suitable(&installed).is_none() {
        eprintln!(
            "No cargo-mutants {PINNED} on PATH. Installing it into {folder}; this happens once and takes a few minutes."
        );
        let mut command = Command::new(cargo::program());
        command
            .args([
                "install",
                "--quiet",
                "--locked",
                "--force",
                &format!("cargo-mutants@{PINNED}"),
                "--root",
            ])
            .arg(&folder);
        let output = command
            .current_dir(&folder)
            .output()
            .map_err(|error| cannot_install(error.to_string()))?;
        if !output.status.success() {
            return Err(cannot_install(format!(
                "cargo said:\n{}",
                String::from_utf8_lossy(&output.stderr).trim_end()
            )));
        }
    }
    if_suitable(&installed).ok_or_else(|| cannot_install("it does not run".to_owned()))
}

fn if_suitable(program: &Utf8Path) -> Option<(Utf8PathBuf, Version)> {
    let output = command(program).arg("--version").output().ok()?;
    let version =
        String::from_utf8_lossy(&output.stdout).split_whitespace().last()?.parse().ok()?;
    let is_suitable = VersionReq::parse(&format!("~{PINNED}")).ok()?.matches(&version);
    is_suitable.then(|| (program.to_owned(), version))
}
