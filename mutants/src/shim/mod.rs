//! This program as cargo calls it: in place of rustc and rustdoc, and as the runner of tests.
//!
//! Wrapping the compilers adds the runtime without touching a manifest or the user's `RUSTFLAGS`.
//! Being the runner shows exactly how cargo would start each test program.

use std::collections::BTreeSet;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::{Duration, Instant};
use std::{env, fs};

use anyhow::{Context, Result};
use serde::{Deserialize, Serialize};

use crate::switch::Switch;

/// The first argument of the process guard.
pub const GUARD: &str = "--as-guard";
/// The first argument of the test runner. The folder for its records follows.
pub const RUNNER: &str = "--as-runner";
/// The folder that holds the compiled runtime. Set only for the compiler shims.
pub const RUNTIME_DIR: &str = "PLAYPROOF_RUNTIME_DIR";
/// The user's own `RUSTC_WRAPPER`, such as sccache.
pub const INNER_WRAPPER: &str = "PLAYPROOF_INNER_WRAPPER";
/// The user's own `RUSTDOC`.
pub const INNER_RUSTDOC: &str = "PLAYPROOF_INNER_RUSTDOC";
/// An [`Optimised`], as JSON.
pub const OPTIMISED: &str = "PLAYPROOF_OPTIMISED";
/// The extension of the file beside an unoptimised test program that holds its seconds of building.
pub const BUILD_TIME_EXTENSION: &str = "seconds";
const IN_RUSTDOC: &str = "PLAYPROOF_IN_RUSTDOC";

pub const RUNTIME_CRATE: &str = "__playproof";

/// What is optimised, where the user's profile optimises nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Optimised {
    /// The packages of which everything is, but for two kinds of target that are slow to optimise:
    /// unit tests, which hold a second copy of the library, and users of the harness, which hold much
    /// of its generic code.
    pub packages: BTreeSet<String>,
    /// The crate names of further test programs.
    pub tests: BTreeSet<String>,
}

impl Optimised {
    fn includes(&self, crate_name: &OsStr, arguments: &[OsString]) -> bool {
        let is_test = is_test(arguments);
        // Cargo sets this variable for integration tests alone.
        let is_unit_test = is_test && env::var_os("CARGO_TARGET_TMPDIR").is_none();
        let uses_harness =
            arguments.iter().any(|argument| argument.as_encoded_bytes().starts_with(b"playproof="));
        let is_in_packages =
            env::var("CARGO_PKG_NAME").is_ok_and(|name| self.packages.contains(&name));
        (is_in_packages && !is_unit_test && !uses_harness)
            || (is_test && self.tests.iter().any(|test| crate_name == test.as_str()))
    }
}

/// How cargo started a test program.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Launch {
    pub program: PathBuf,
    pub arguments: Vec<String>,
    pub folder: PathBuf,
    pub variables: Vec<(OsString, OsString)>,
    /// For a doctest, whether it exited with success. A `should_panic` one passes by failing.
    pub doctest_succeeded: Option<bool>,
    /// How long it took to build, if it is unoptimised.
    pub plain_build_time: Option<Duration>,
}

/// Plays the part that the arguments call for, or returns `None` if the user called us.
pub fn play_part(arguments: &[OsString]) -> Option<Result<ExitCode>> {
    let (first, rest) = arguments.split_first()?;
    if first == GUARD {
        crate::process::guard();
        return Some(Ok(ExitCode::SUCCESS));
    }
    if let (true, [records, program, arguments @ ..]) = (first == RUNNER, rest) {
        return Some(run_test(records.as_ref(), program.as_ref(), arguments));
    }
    let runtime = PathBuf::from(env::var_os(RUNTIME_DIR)?);
    let is_option = first.as_encoded_bytes().starts_with(b"-");
    if is_option && arguments.iter().any(|argument| argument == "--crate-name") {
        return Some(rustdoc(&runtime, arguments));
    }
    let is_compiler = first == "rustc" || Path::new(first).components().count() > 1;
    is_compiler.then(|| rustc(&runtime, first, rest))
}

fn rustc(runtime: &Path, compiler: &OsStr, arguments: &[OsString]) -> Result<ExitCode> {
    let wrapper = env::var_os(INNER_WRAPPER).filter(|wrapper| !wrapper.is_empty());
    let mut command = Command::new(wrapper.as_deref().unwrap_or(compiler));
    command.args(wrapper.is_some().then_some(compiler));
    let (before, from_name) = arguments
        .split_at(arguments.iter().position(|argument| argument == "--crate-name").unwrap_or(0));
    // These go before cargo's, since the first `--forbid` of a lint would be the last word on it.
    command
        .args(before)
        .args(["--force-warn=deprecated", "--force-warn=long-running-const-eval"])
        .args(from_name);
    // Without a crate name, cargo is only asking about the compiler.
    let Some(crate_name) = value_after(arguments, "--crate-name").filter(|name| *name != "___")
    else {
        return finish(command);
    };
    link_runtime(&mut command, runtime, arguments);
    let is_harness = crate_name == "playproof" && !is_test(arguments);
    command.args(is_harness.then_some("--cfg=playproof_woven"));
    let optimised: Optimised =
        env::var(OPTIMISED).map_or(Ok(Optimised::default()), |json| serde_json::from_str(&json))?;
    let is_plain = !sets(arguments, "opt-level");
    let is_sped_up = is_plain && (is_harness || optimised.includes(crate_name, arguments));
    if is_sped_up {
        command.arg("-Copt-level=1");
        // Optimising would switch assertions and overflow checks off.
        command.args((!sets(arguments, "debug-assertions")).then_some("-Cdebug-assertions=on"));
    }
    let started = Instant::now();
    let exit = finish(command)?;
    if let Some(program) = program_path(crate_name, arguments).filter(|_| is_test(arguments)) {
        let seconds =
            (is_plain && !is_sped_up).then(|| started.elapsed().as_secs_f64().to_string());
        fs::write(program.with_extension(BUILD_TIME_EXTENSION), seconds.unwrap_or_default())?;
    }
    Ok(exit)
}

fn value_after<'a>(arguments: &'a [OsString], option: &str) -> Option<&'a OsString> {
    arguments.iter().skip_while(|argument| *argument != option).nth(1)
}

/// A test with `harness = false` gets `--cfg test` in place of `--test`.
fn is_test(arguments: &[OsString]) -> bool {
    arguments.iter().any(|argument| argument == "--test")
        || arguments.windows(2).any(|pair| pair == ["--cfg", "test"])
}

fn program_path(crate_name: &OsStr, arguments: &[OsString]) -> Option<PathBuf> {
    let hash =
        arguments.iter().find_map(|argument| argument.to_str()?.strip_prefix("extra-filename="))?;
    Some(
        Path::new(value_after(arguments, "--out-dir")?)
            .join(format!("{}{hash}", crate_name.display())),
    )
}

fn sets(arguments: &[OsString], option: &str) -> bool {
    arguments
        .iter()
        .any(|argument| argument.to_string_lossy().trim_start_matches("-C").starts_with(option))
}

fn rustdoc(runtime: &Path, arguments: &[OsString]) -> Result<ExitCode> {
    let mut command = Command::new(env::var_os(INNER_RUSTDOC).unwrap_or_else(|| "rustdoc".into()));
    command.args(arguments).env(IN_RUSTDOC, "1");
    link_runtime(&mut command, runtime, arguments);
    finish(command)
}

fn link_runtime(command: &mut Command, runtime: &Path, arguments: &[OsString]) {
    let library = runtime.join(format!("lib{RUNTIME_CRATE}.rlib"));
    command.arg(format!("--extern={RUNTIME_CRATE}={}", library.display()));
    command.arg(format!("-Ldependency={}", runtime.display()));
    if !sets(arguments, "--cap-lints") {
        command.arg("--cap-lints=allow");
    }
}

fn finish(mut command: Command) -> Result<ExitCode> {
    let status = command
        .status()
        .with_context(|| format!("cannot start {}", command.get_program().display()))?;
    Ok(ExitCode::from(status.code().map_or(u8::MAX, |code| code.try_into().unwrap_or(u8::MAX))))
}

/// Records the launch. Only what cannot wait is run: nextest's listing, and doctests, whose
/// outcome rustdoc must judge and whose programs it then deletes.
fn run_test(records: &Path, program: &Path, arguments: &[OsString]) -> Result<ExitCode> {
    let is_doctest = env::var_os(IN_RUSTDOC).is_some();
    let mut launch = Launch {
        program: program.to_owned(),
        arguments: arguments
            .iter()
            .map(|argument| argument.to_string_lossy().into_owned())
            .collect(),
        folder: env::current_dir()?,
        variables: env::vars_os().collect(),
        doctest_succeeded: None,
        plain_build_time: None,
    };
    let (file, record) = tempfile::Builder::new().suffix(".json").tempfile_in(records)?.keep()?;
    if is_doctest {
        launch.program = record.with_extension(format!("doctest{}", env::consts::EXE_SUFFIX));
        fs::copy(program, &launch.program)?;
        // Merged doctests share one process under a runner, unless they are told where they are.
        launch.variables.push(("RUSTDOC_DOCTEST_BIN_PATH".into(), launch.program.clone().into()));
    }
    let mut exit = ExitCode::SUCCESS;
    let is_listing = launch.arguments.iter().any(|argument| argument == "--list");
    if is_doctest || is_listing {
        let mut command = launch.command();
        Switch::Off.set(command.args(arguments));
        exit = finish(command)?;
        launch.doctest_succeeded = Some(exit == ExitCode::SUCCESS);
    }
    match is_listing {
        true => fs::remove_file(record)?,
        false => serde_json::to_writer(std::io::BufWriter::new(file), &launch)?,
    }
    Ok(exit)
}

impl Launch {
    /// The name of the crate that the program was built from.
    pub fn crate_name(&self) -> String {
        let stem = self.program.file_stem().unwrap_or_default().to_string_lossy();
        stem.rsplit_once('-').map_or(&*stem, |(name, _hash)| name).to_owned()
    }

    /// The command, without its arguments.
    pub fn command(&self) -> Command {
        let mut command = Command::new(&self.program);
        command
            .current_dir(&self.folder)
            .envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }
}
