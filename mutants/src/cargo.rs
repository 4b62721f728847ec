//! Runs cargo on a scratch copy.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::process::Command;
use std::time::Duration;
use std::{env, fs};

use anyhow::{Context, Result, bail, ensure};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::diagnostic::{Diagnostic, DiagnosticLevel};
use cargo_metadata::{Artifact, Message};
use playproof_reports::protocol;

use crate::cli::TestTool;
use crate::process::{self, Ending, Limits, Tail};
use crate::project::Project;
use crate::scratch::{self, Scratch};
use crate::shim::{self, Launch, Optimised};
use crate::switch::Switch;

pub fn program() -> OsString {
    env::var_os("CARGO").unwrap_or_else(|| "cargo".into())
}

/// Whether rustc has been computing a constant for so long that it may never finish.
pub fn is_slow_constant(said: &Diagnostic) -> bool {
    said.message == "constant evaluation is taking a long time"
}

/// A copy of the workspace, and the folder that it is built in.
#[derive(Clone, Debug)]
pub struct Bench {
    pub tree: Utf8PathBuf,
    pub target: Utf8PathBuf,
}

/// The project's compiler, with our runtime built by it.
pub struct Toolchain<'a> {
    project: &'a Project,
    host: String,
    /// Holds everything that was built with this compiler and this runtime.
    folder: Utf8PathBuf,
    /// Whether a failing proptest may save its case, because the project keeps such files.
    keeps_regressions: bool,
}

/// What a cargo command said.
#[derive(Debug, Default)]
pub struct Build {
    pub has_compiled: bool,
    pub has_succeeded: bool,
    /// The targets that were built, or were fresh.
    pub artifacts: Vec<Artifact>,
    pub diagnostics: Vec<Diagnostic>,
    /// What it printed that was not JSON.
    pub output: Tail,
}

impl<'a> Toolchain<'a> {
    pub fn prepare(project: &'a Project, scratch: &Scratch) -> Result<Self> {
        let rustc = || {
            let mut command = Command::new(env::var_os("RUSTC").unwrap_or_else(|| "rustc".into()));
            command.current_dir(&project.root);
            command
        };
        let version =
            String::from_utf8(rustc().arg("-vV").output().context("cannot start rustc")?.stdout)?;
        let host = version
            .lines()
            .find_map(|line| line.strip_prefix("host: "))
            .context("rustc -vV names no host")?;
        let source = crate::switch::RUNTIME_FILES;
        let builds = scratch.folder.join("builds");
        let toolchain = Toolchain {
            project,
            host: host.to_owned(),
            folder: builds.join(scratch::digest((&version, source, env!("CARGO_PKG_VERSION")))),
            keeps_regressions: scratch
                .paths()
                .any(|path| path.as_str().contains("proptest-regressions")),
        };
        let runtime = toolchain.runtime_dir();
        if !runtime.exists() {
            let unfinished = scratch.fresh_folder("builds")?.join("unfinished");
            fs::create_dir_all(&toolchain.folder).and_then(|()| fs::create_dir_all(&unfinished))?;
            source
                .iter()
                .try_for_each(|(name, text)| fs::write(unfinished.join(name), text))
                .with_context(|| format!("cannot write in {unfinished}"))?;
            let mut command = rustc();
            command.args([
                "--edition=2021",
                "--crate-type=rlib",
                "-Copt-level=2",
                "-Ccodegen-units=1",
                "--cfg=playproof_woven",
                "--cap-lints=allow",
                "--crate-name",
                shim::RUNTIME_CRATE,
            ]);
            command.arg("--out-dir").arg(&unfinished).arg(unfinished.join("runtime.rs"));
            let output = command.env("PLAYPROOF_STRAY_LOG", toolchain.stray_log()).output()?;
            ensure!(
                output.status.success(),
                "cannot compile the runtime:\n{}",
                String::from_utf8_lossy(&output.stderr)
            );
            fs::rename(unfinished, runtime)?;
        }
        Ok(toolchain)
    }

    fn runtime_dir(&self) -> Utf8PathBuf {
        self.folder.join("runtime")
    }

    /// Where woven code logs when it runs out of reach of our switch.
    pub fn stray_log(&self) -> Utf8PathBuf {
        self.folder.join("stray.log")
    }

    pub fn bench(&self, name: &str) -> Bench {
        // Some projects read their folder's name.
        let tree = self
            .folder
            .join(name)
            .join("tree")
            .join(self.project.root.file_name().unwrap_or("root"));
        Bench { tree, target: self.folder.join(name).join("target") }
    }

    /// The command that builds these packages' tests and, unless given `--no-run`, runs them.
    pub fn test(&self, bench: &Bench, packages: &[String], ours: &[&str]) -> Result<Command> {
        let project = self.project;
        let mut command = Command::new(program());
        let (words, profile_flag, json): (&[_], _, _) = match project.tool {
            TestTool::Cargo => (&["test"], "--profile", "--message-format=json"),
            TestTool::Nextest => (
                &["nextest", "run", "--no-tests=pass"],
                "--cargo-profile",
                "--cargo-message-format=json",
            ),
        };
        // Cargo finds its configuration from the current folder, so that stays the user's.
        command.current_dir(&project.root).args(words).args([json, "--color=never"]);
        command.arg("--manifest-path").arg(bench.tree.join("Cargo.toml"));
        command.args(project.profile.iter().map(|profile| format!("{profile_flag}={profile}")));
        command.arg(format!("--config=profile.{}.debug=0", self.profile()));
        let versioned =
            project.metadata.packages.iter().filter(|package| packages.contains(&package.name));
        command.args(
            versioned.map(|package| format!("--package={}@{}", package.name, package.version)),
        );
        // Cargo refuses a flag that is given twice.
        let is_theirs = |flag: &str| {
            project
                .build_arguments
                .iter()
                .chain(&project.test_arguments)
                .any(|theirs| theirs == flag)
        };
        command.args(ours.iter().filter(|flag| !is_theirs(flag))).args(&project.build_arguments);
        if !ours.contains(&"--no-run") {
            command.args(&project.test_arguments);
        }

        let us = env::current_exe()?;
        command.env("CARGO_TARGET_DIR", &bench.target).env("CARGO_BUILD_BUILD_DIR", &bench.target);
        command
            .env("RUSTC_WRAPPER", &us)
            .env("RUSTDOC", &us)
            .env(shim::RUNTIME_DIR, self.runtime_dir());
        if env::var_os(shim::RUNTIME_DIR).is_none() {
            command
                .envs(env::var_os("RUSTC_WRAPPER").map(|wrapper| (shim::INNER_WRAPPER, wrapper)));
            command.envs(env::var_os("RUSTDOC").map(|rustdoc| (shim::INNER_RUSTDOC, rustdoc)));
        }
        // A backtrace, a shrunk case and a new snapshot all cost time, and no one will read them.
        command.envs([
            ("RUST_BACKTRACE", "0"),
            ("INSTA_UPDATE", "no"),
            ("INSTA_FORCE_PASS", "0"),
            ("PROPTEST_MAX_SHRINK_ITERS", "0"),
        ]);
        command.envs(
            (!self.keeps_regressions).then_some(("PROPTEST_DISABLE_FAILURE_PERSISTENCE", "1")),
        );
        for variable in
            [protocol::RESULTS_DIR, protocol::MUTATING, protocol::FAIL_FAST, shim::OPTIMISED]
        {
            command.env_remove(variable);
        }
        Switch::clear(&mut command);
        Ok(command)
    }

    fn profile(&self) -> &str {
        self.project.profile.as_deref().unwrap_or("test")
    }

    /// Builds the tests, and returns how cargo would start each program. Only doctests are run. It
    /// gives up at a diagnostic that `is_fatal`.
    pub fn capture(
        &self,
        bench: &Bench,
        packages: &[String],
        optimised: &Optimised,
        records: &Utf8Path,
        is_fatal: impl Fn(&Diagnostic) -> bool,
    ) -> Result<(Build, Vec<Launch>)> {
        let runner = toml::Value::from(vec![
            Utf8PathBuf::try_from(env::current_exe()?)?.as_str(),
            shim::RUNNER,
            records.as_str(),
        ]);
        let runner = format!("--config=target.{}.runner={runner}", self.host);
        let mut command = self.test(bench, packages, &["--no-fail-fast", &runner])?;
        // A run of a few mutants optimises nothing, and the next such run will differ little. This
        // also makes cargo keep the two kinds of build apart.
        command.env("CARGO_INCREMENTAL", if optimised.packages.is_empty() { "1" } else { "0" });
        command.env(shim::OPTIMISED, serde_json::to_string(optimised)?);
        let build = Build::run(command, Limits::default(), |_| (), is_fatal)?.0;

        let mut launches = Vec::new();
        for record in records.read_dir_utf8()? {
            let record = record?.into_path();
            if record.extension() == Some("json") {
                let mut launch: Launch = serde_json::from_slice(&fs::read(&record)?)
                    .with_context(|| format!("cannot read {record}"))?;
                launch.variables.retain(|(name, value)| env::var_os(name).as_ref() != Some(value));
                let seconds =
                    fs::read_to_string(launch.program.with_extension(shim::BUILD_TIME_EXTENSION));
                launch.plain_build_time = seconds
                    .ok()
                    .and_then(|seconds| seconds.parse().ok())
                    .map(Duration::from_secs_f64);
                launches.push(launch);
                // It holds the whole environment, which may hold secrets.
                fs::remove_file(record)?;
            }
        }
        launches.sort_by(|a, b| (&a.program, &a.arguments).cmp(&(&b.program, &b.arguments)));
        Ok((build, launches))
    }
}

impl Build {
    /// Runs a command from [`Toolchain::test`]. `read` is given the lines that are not cargo's JSON.
    pub fn run(
        command: Command,
        limits: Limits,
        mut read: impl FnMut(&str),
        is_fatal: impl Fn(&Diagnostic) -> bool,
    ) -> Result<(Build, Ending)> {
        let mut build = Build::default();
        let mut is_disk_full = false;
        let mut on_line = |line: &str| {
            is_disk_full |= line.contains("No space left on device")
                || line.contains("not enough space on the disk");
            match line.starts_with("{\"reason\":").then(|| serde_json::from_str(line)) {
                Some(Ok(Message::CompilerMessage(message))) => {
                    if is_fatal(build.diagnostics.push_mut(message.message)) {
                        return ControlFlow::Break(());
                    }
                }
                Some(Ok(Message::BuildFinished(finished))) => build.has_compiled = finished.success,
                Some(Ok(Message::CompilerArtifact(artifact))) => build.artifacts.push(artifact),
                Some(Ok(_)) => {}
                _ => {
                    build.output.push(line);
                    read(line);
                }
            }
            ControlFlow::Continue(())
        };
        let ending = process::run(command, limits, Some(&mut on_line))?;
        build.has_succeeded = ending == Ending::Succeeded;
        if is_disk_full && !build.has_succeeded {
            bail!("the disk is full, so no verdict can be trusted:\n{}", build.output.text());
        }
        Ok((build, ending))
    }

    pub fn errors(&self) -> impl Iterator<Item = &Diagnostic> {
        self.diagnostics.iter().filter(|diagnostic| diagnostic.level == DiagnosticLevel::Error)
    }

    /// The first errors and the last output, for the user.
    pub fn account(&self) -> String {
        let errors = self.errors().filter_map(|error| error.rendered.as_deref()).take(5);
        errors.collect::<String>() + &self.output.text()
    }
}
