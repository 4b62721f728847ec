//! Runs cargo on a scratch copy.

mod build_dir;
mod overlay;
mod relocation;
mod seed;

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

pub use self::build_dir::BuildDir;
use self::overlay::Overlay;
use self::relocation::Relocation;
use self::seed::Seeds;
use crate::build::process::{self, Ending, Limits, Tail};
use crate::build::scratch::{self, Scratch};
use crate::build::shim::{self, Launch, Optimised};
use crate::build::switch::Switch;
use crate::exit::usage;
use crate::files;
use crate::project::Project;
use crate::project::cargo_config::{self, Config};
use crate::project::options::TestTool;

/// The user's options that are left out, and whether each takes a value. We read what cargo prints,
/// build elsewhere, and pass on `--config` with its paths moved.
const REPLACED_OPTIONS: [(&str, bool); 5] = [
    ("--config", true),
    ("--target-dir", true),
    ("--color", true),
    ("--quiet", false),
    ("-q", false),
];

pub fn program() -> OsString {
    env::var_os("CARGO").unwrap_or_else(|| "cargo".into())
}

/// Whether rustc has been computing a constant for so long that it may never finish.
pub fn is_slow_constant(said: &Diagnostic) -> bool {
    said.message == "constant evaluation is taking a long time"
}

/// The project's compiler, with our runtime built by it.
pub struct Toolchain<'a> {
    project: &'a Project,
    config: Config,
    /// The host's triple, then any other that the tests are built for.
    triples: Vec<String>,
    /// Cargo's home and our work folder.
    tools_folders: Vec<Utf8PathBuf>,
    seeds: Seeds,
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
        let config = Config::of(project, &project.folder)?;
        let version = ask(rustc(&config).arg("-vV"))?;
        let host = version
            .lines()
            .find_map(|line| line.strip_prefix("host: "))
            .context("rustc -vV names no host")?;
        let source = crate::build::switch::RUNTIME_FILES;
        let builds = scratch.folder.join("builds");
        let toolchain = Toolchain {
            project,
            triples: triples(host, project, &config),
            tools_folders: cargo_config::home(&config.folder)
                .into_iter()
                .chain([scratch.folder.clone()])
                .collect(),
            seeds: Seeds::find(project, scratch, &config),
            // Cargo does not build again for another wrapper, though that may change the code.
            folder: builds.join(files::digest((
                &version,
                source,
                env!("CARGO_PKG_VERSION"),
                config.tool("rustc-wrapper"),
            ))),
            keeps_regressions: scratch
                .paths()
                .any(|path| path.as_str().contains("proptest-regressions")),
            config,
        };
        let runtime = toolchain.runtime_dir();
        if !runtime.exists() {
            let unfinished = scratch.fresh_folder("builds")?.join("unfinished");
            fs::create_dir_all(&toolchain.folder).and_then(|()| fs::create_dir_all(&unfinished))?;
            source
                .iter()
                .try_for_each(|(name, text)| fs::write(unfinished.join(name), text))
                .with_context(|| format!("cannot write in {unfinished}"))?;
            let mut command = rustc(&toolchain.config);
            command.args([
                "--edition=2021",
                "--crate-type=rlib",
                "-Copt-level=2",
                // The first build waits for this one, so it uses every core.
                "-Ccodegen-units=4",
                "-Clto=off",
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
        if toolchain.config.merged.runners.values().any(|runner| runner.is_string) {
            let us = Utf8PathBuf::try_from(env::current_exe()?)?;
            let link = toolchain.folder.join(overlay::runner_name());
            files::remove(&link)
                .and_then(|()| scratch::make_link(&us, &link))
                .with_context(|| format!("cannot create {link}"))?;
        }
        Ok(toolchain)
    }

    /// Changes with the compiler and its wrapper.
    pub fn version(&self) -> &str {
        self.folder.file_name().unwrap_or_default()
    }

    /// Why no mutant can be woven, if that is known before any build. It completes "because …".
    pub fn why_not_woven(&self) -> Option<String> {
        let (host, others) = self.triples.split_first()?;
        let others = Some(others.join(" and ")).filter(|others| !others.is_empty())?;
        Some(format!("the tests are built for {others}, and this machine is {host}"))
    }

    fn runtime_dir(&self) -> Utf8PathBuf {
        self.folder.join("runtime")
    }

    /// Where woven code logs when our environment variables did not reach it, as in a build script.
    pub fn stray_log(&self) -> Utf8PathBuf {
        self.folder.join("stray.log")
    }

    pub fn build_dir(&self, name: &str) -> BuildDir {
        // Some projects read their folder's name.
        let tree = self
            .folder
            .join(name)
            .join("tree")
            .join(self.project.root.file_name().unwrap_or("root"));
        BuildDir { tree, target: self.folder.join(name).join("target") }
    }

    /// The command that builds these packages' tests and, unless given `--no-run`, runs them.
    pub fn test(
        &self,
        build_dir: &BuildDir,
        packages: &[String],
        ours: &[&str],
    ) -> Result<Command> {
        self.command(build_dir, packages, ours, |overlay, command| {
            overlay.set_runners(&self.triples, None, command)
        })
    }

    fn command(
        &self,
        build_dir: &BuildDir,
        packages: &[String],
        ours: &[&str],
        adjust: impl FnOnce(&mut Overlay<'_>, &mut Command) -> Result<()>,
    ) -> Result<Command> {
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
        command.args(words).args([json, "--color=never"]);
        command.arg("--manifest-path").arg(build_dir.tree.join("Cargo.toml"));
        command.args(project.profile.iter().map(|profile| format!("{profile_flag}={profile}")));
        self.configure(build_dir, &mut command, adjust)?;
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
        command.args(ours.iter().filter(|flag| !is_theirs(flag)));
        let test_arguments = project.test_arguments.iter().filter(|_| !ours.contains(&"--no-run"));
        command.args(passed_on(project.build_arguments.iter().chain(test_arguments)));

        command.envs(self.seeds.variable(project, packages));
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

    /// Gives cargo the user's configuration, adjusted for this build folder.
    fn configure(
        &self,
        build_dir: &BuildDir,
        command: &mut Command,
        adjust: impl FnOnce(&mut Overlay<'_>, &mut Command) -> Result<()>,
    ) -> Result<()> {
        let Project { root, metadata, profile, .. } = self.project;
        let relocation = Relocation {
            root,
            user_root: self.project.user_root.as_deref(),
            target: &metadata.target_directory,
            build_dir,
            fixed: &self.tools_folders,
        };
        let mut overlay = Overlay::new(&self.config, relocation);
        overlay.set_variables(command)?;
        overlay.set(&["profile", profile.as_deref().unwrap_or("test"), "debug"], 0);
        // Markers are read from warnings, and test results from the lines that tests print.
        overlay.set(&["build", "warnings"], "warn");
        overlay.set(&["term", "quiet"], false);
        overlay.set(&["term", "verbose"], false);
        command.env("NEXTEST_STATUS_LEVEL", "pass");
        overlay.set(&["build", "build-dir"], build_dir.target.as_str());
        command
            .env("CARGO_TARGET_DIR", &build_dir.target)
            .env("CARGO_BUILD_BUILD_DIR", &build_dir.target);

        let tools = [("RUSTC", "rustc"), ("RUSTC_WORKSPACE_WRAPPER", "rustc-workspace-wrapper")];
        let wrapped = [(shim::INNER_WRAPPER, "rustc-wrapper"), (shim::INNER_RUSTDOC, "rustdoc")];
        // When nested in another Playproof run, these two are that run's shims, and the variables
        // already name the user's tools.
        let wrapped = wrapped.into_iter().filter(|_| env::var_os(shim::RUNTIME_DIR).is_none());
        for (variable, tool) in tools.into_iter().chain(wrapped) {
            command.envs(overlay.tool(tool).map(|tool| (variable, tool)));
        }
        let us = env::current_exe()?;
        command.env("RUSTC_WRAPPER", &us).env("RUSTDOC", &us);
        command.env(shim::RUNTIME_DIR, self.runtime_dir());

        adjust(&mut overlay, command)?;
        let folder = build_dir.target.with_file_name("cargo");
        if !overlay.apply(&folder, command)? {
            command.current_dir(&self.config.folder);
            return Ok(());
        }
        command.current_dir(folder);
        command.envs(cargo_config::home(&self.config.folder).map(|home| ("CARGO_HOME", home)));
        if env::var_os("RUSTUP_TOOLCHAIN").is_none() {
            // rustup too goes by the current folder.
            command
                .env("RUSTUP_TOOLCHAIN", ask(rustc(&self.config).arg("--print=sysroot"))?.trim());
        }
        Ok(())
    }

    /// Builds the tests, and returns how cargo would start each program. Only doctests are run. It
    /// gives up at a diagnostic that `is_fatal`.
    pub fn capture(
        &self,
        build_dir: &BuildDir,
        packages: &[String],
        optimised: &Optimised,
        records: &Utf8Path,
        is_fatal: impl Fn(&Diagnostic) -> bool,
    ) -> Result<(Build, Vec<Launch>)> {
        // In a cross build only the host's tests could be recorded, and verdicts would miss the
        // rest.
        let is_woven = self.why_not_woven().is_none();
        let ours = if is_woven { "--no-fail-fast" } else { "--no-run" };
        let mut command = self.command(build_dir, packages, &[ours], |overlay, command| {
            // A run of a few mutants optimises nothing, and the next such run will differ little.
            // This also makes cargo keep the two kinds of build apart. sccache refuses the variable.
            overlay.set(&["build", "incremental"], optimised.packages.is_empty());
            command.env_remove("CARGO_INCREMENTAL");
            overlay.set_runners(&self.triples, is_woven.then_some(records), command)
        })?;
        command.env(shim::OPTIMISED, serde_json::to_string(optimised)?);
        let mut results = Vec::new();
        let read = |line: &str| results.extend(line.starts_with("test ").then(|| line.to_owned()));
        let build = Build::run(command, Limits::default(), read, is_fatal)?.0;
        self.refuse_originals(&build)?;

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
        shim::name_doctests(&mut launches, &results);
        launches.sort_by_cached_key(|launch| {
            (
                launch.doctest.is_some().then(|| launch.name()),
                launch.program.clone(),
                launch.arguments.clone(),
            )
        });
        Ok((build, launches))
    }

    /// No test would see the mutants of a member that is built from the user's own files.
    fn refuse_originals(&self, build: &Build) -> Result<()> {
        let is_built =
            |path: &Utf8Path| build.artifacts.iter().any(|built| built.manifest_path == path);
        match self.project.metadata.packages.iter().find(|it| is_built(&it.manifest_path)) {
            Some(member) => Err(usage(format!(
                "cargo builds {} from {} rather than from the copy that holds its mutants. Something \
                 outside the workspace leads there: a path dependency, or `paths` in cargo's configuration",
                member.name, member.manifest_path
            ))),
            None => Ok(()),
        }
    }
}

fn rustc(config: &Config) -> Command {
    let mut command = Command::new(config.tool("rustc").unwrap_or_else(|| "rustc".into()));
    command.current_dir(&config.folder);
    command
}

/// What the compiler prints.
fn ask(rustc: &mut Command) -> Result<String> {
    let name = rustc.get_program().display().to_string();
    let output = rustc.output().map_err(|error| usage(format!("cannot start {name}: {error}")))?;
    if !output.status.success() {
        return Err(usage(format!(
            "{name} failed: {}",
            String::from_utf8_lossy(&output.stderr).trim()
        )));
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn triples(host: &str, project: &Project, config: &Config) -> Vec<String> {
    let mut others =
        Vec::from_iter(cargo_config::values_of("--target", project).into_iter().map(str::to_owned));
    if others.is_empty() {
        others = config
            .get("build", "target")
            .and_then(|it| cargo_config::words(&it))
            .unwrap_or_default();
    }
    others.retain(|triple| triple != host && triple != "host-tuple");
    [vec![host.to_owned()], others].concat()
}

/// The user's arguments without [`REPLACED_OPTIONS`].
fn passed_on<'a>(mut arguments: impl Iterator<Item = &'a String>) -> Vec<&'a String> {
    let mut kept = Vec::new();
    while let Some(argument) = arguments.next() {
        let name = argument.split('=').next().unwrap_or_default();
        match REPLACED_OPTIONS.iter().find(|(option, _)| *option == name) {
            Some((_, true)) if name == argument => _ = arguments.next(),
            Some(_) => {}
            None => kept.push(argument),
        }
        if argument == "--" {
            kept.extend(&mut arguments);
        }
    }
    kept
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
    pub fn error_text(&self) -> String {
        let errors = self.errors().filter_map(|error| error.rendered.as_deref()).take(5);
        errors.collect::<String>() + &self.output.text()
    }
}
