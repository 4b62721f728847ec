//! Gets the list of mutants from cargo-mutants, installing it if need be.

use std::collections::{HashMap, HashSet};
use std::env::consts::EXE_SUFFIX;
use std::fs::{self, File};
use std::process::{Command, Stdio};
use std::sync::Arc;

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::semver::{Version, VersionReq};
use serde::Deserialize;
use serde::de::DeserializeOwned;

use crate::cli::Options;
use crate::exit::{Exit, usage};
use crate::mutant::{Genre, Mutant, Source};
use crate::{cargo, scratch};

/// The version that we install. Any with the same major and minor number will do.
const PINNED: &str = "27.1.0";

#[derive(Deserialize)]
struct Listed {
    name: String,
    package: String,
    file: Utf8PathBuf,
    span: Span,
    replacement: String,
    genre: Genre,
}

#[derive(Deserialize)]
struct Span {
    start: Place,
    end: Place,
}

#[derive(Deserialize)]
struct Place {
    line: usize,
    column: usize,
}

/// A source file that the filters let through.
#[derive(Deserialize)]
pub struct ListedFile {
    pub package: String,
    pub path: Utf8PathBuf,
}

/// The program, and the options that it lists by.
pub struct CargoMutants<'a> {
    program: Utf8PathBuf,
    options: &'a Options,
}

impl<'a> CargoMutants<'a> {
    pub fn find_or_install(options: &'a Options) -> Result<Self> {
        Ok(CargoMutants { program: find_or_install()?, options })
    }

    pub fn mutants(&self, root: &Utf8Path) -> Result<Vec<Mutant>> {
        let mut sources: HashMap<Utf8PathBuf, Arc<Source>> = HashMap::new();
        let locate = |Listed { name, package, file, span, replacement, genre }| {
            let file = scratch::normalise(&file);
            if !sources.contains_key(&file) {
                sources.insert(file.clone(), Source::read(root, &file)?);
            }
            let source = Arc::clone(&sources[&file]);
            let offset = |place: &Place| {
                source
                    .offset(place.line, place.column)
                    .with_context(|| format!("{file} changed while it was read"))
            };
            let range = offset(&span.start)?..offset(&span.end)?;
            Ok(Mutant { name, package, source, range, replacement, genre, runs_every_test: false })
        };
        let (listed, warnings) = self.ask::<Listed>("--list")?;
        eprint!("{warnings}");
        listed.into_iter().map(locate).collect()
    }

    /// Each file once, though both a library and a program may include it.
    pub fn files(&self) -> Result<Vec<ListedFile>> {
        let (mut files, mut seen) = (self.ask::<ListedFile>("--list-files")?.0, HashSet::new());
        files.retain_mut(|file| {
            file.path = scratch::normalise(&file.path);
            seen.insert(file.path.clone())
        });
        Ok(files)
    }

    /// Returns the list, and what was said on stderr.
    fn ask<T: DeserializeOwned>(&self, question: &str) -> Result<(Vec<T>, String)> {
        let filter = &self.options.filter;
        let mut command = Command::new(&self.program);
        command
            .args(["mutants", question, "--json", "--colors=never"])
            .arg(format!("--dir={}", self.options.dir));
        let lists = [
            ("file", &filter.file),
            ("exclude", &filter.exclude),
            ("re", &filter.re),
            ("exclude-re", &filter.exclude_re),
            ("package", &filter.package),
        ];
        for (flag, values) in lists {
            command.args(values.iter().map(|value| format!("--{flag}={value}")));
        }
        command.args(filter.in_diff.iter().map(|path| format!("--in-diff={path}")));
        command.args(filter.config.iter().map(|path| format!("--config={path}")));
        command.args(filter.shard.iter().map(|shard| format!("--shard={shard}")));
        command.args(filter.sharding.iter().map(|sharding| format!("--sharding={sharding}")));
        command
            .args(filter.workspace.then_some("--workspace"))
            .args(filter.no_config.then_some("--no-config"));
        let output = command
            .env("RUST_BACKTRACE", "0")
            .stdin(Stdio::inherit())
            .output()
            .context("cannot start cargo-mutants")?;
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
        // For a diff that touches no mutant it prints nothing at all.
        let json = if output.stdout.is_empty() { b"[]" } else { &output.stdout[..] };
        Ok((serde_json::from_slice(json).context("cannot read cargo-mutants' list")?, said))
    }
}

fn find_or_install() -> Result<Utf8PathBuf> {
    let on_path = Utf8PathBuf::from("cargo-mutants");
    if is_suitable(&on_path) {
        return Ok(on_path);
    }
    let folder = scratch::cache_dir()?.join(format!("cargo-mutants-{PINNED}"));
    let installed = folder.join(format!("bin/cargo-mutants{EXE_SUFFIX}"));
    let cannot_install = |cause: String| {
        usage(format!(
            "cannot install cargo-mutants {PINNED} into {folder}: {cause}.\n\
             Install it yourself with `cargo install --locked cargo-mutants@{PINNED}`, and run this again."
        ))
    };
    if is_suitable(&installed) {
        return Ok(installed);
    }
    let lock = fs::create_dir_all(&folder).and_then(|()| File::create(folder.join("lock")));
    let _lock = lock
        .and_then(|lock| lock.lock().map(|()| lock))
        .map_err(|error| cannot_install(error.to_string()))?;
    if !is_suitable(&installed) {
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
    Ok(installed)
}

fn is_suitable(program: &Utf8Path) -> bool {
    let version = || {
        let output = Command::new(program).args(["mutants", "--version"]).output().ok()?;
        Version::parse(String::from_utf8_lossy(&output.stdout).split_whitespace().last()?).ok()
    };
    version().is_some_and(|version| {
        VersionReq::parse(&format!("~{PINNED}")).is_ok_and(|wanted| wanted.matches(&version))
    })
}
