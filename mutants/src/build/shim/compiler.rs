//! In place of rustc and rustdoc. This adds the runtime without touching a manifest or `RUSTFLAGS`.

use std::collections::{BTreeMap, BTreeSet};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};
use std::time::Instant;
use std::{env, fs};

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::argfile::Arguments;
use super::{
    BUILD_TIME_EXTENSION, IN_RUSTDOC, INNER_RUSTDOC, INNER_WRAPPER, MOVED_FLAGS, OPTIMISED,
    RUNTIME_CRATE, finish, from_variable,
};

/// What we optimise, when the user's profile optimises nothing.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Optimised {
    /// The packages to optimise. Two kinds of target are left out as too slow to optimise: unit
    /// tests, which hold a second copy of the library, and users of the harness, which instantiate
    /// much of its generic code.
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

/// `line` is a workspace wrapper if there is one, then the compiler, then its arguments.
pub fn rustc(runtime: &Path, line: &[OsString]) -> Result<ExitCode> {
    let is_program = |word: &&OsString| !matches!(word.as_encoded_bytes(), [b'-' | b'@', ..]);
    let (programs, given) = line.split_at(line.iter().take_while(is_program).count());
    let wrapper = env::var_os(INNER_WRAPPER).filter(|wrapper| !wrapper.is_empty());
    let mut programs = wrapper.iter().chain(programs);
    let mut command = Command::new(programs.next().map_or("rustc".as_ref(), OsString::as_os_str));
    command.args(programs);

    let mut arguments = read(given)?;
    let theirs = &arguments.words.clone();
    // Without a crate name, cargo is only asking about the compiler.
    let Some(crate_name) = value_after(theirs, "--crate-name").filter(|name| *name != "___") else {
        command.args(given);
        return finish(command);
    };
    let words = &mut arguments.words;
    // These go before cargo's flags, since a lint's level cannot be changed after a `--forbid`.
    let warnings = ["--force-warn=deprecated", "--force-warn=long-running-const-eval"];
    words.splice(..0, warnings.map(OsString::from));
    words.extend(link_runtime(runtime, theirs));
    let is_harness = crate_name == "playproof" && !is_test(theirs);
    words.extend(is_harness.then(|| "--cfg=playproof_woven".into()));
    let optimised: Optimised = from_variable(OPTIMISED)?;
    let is_plain = !sets(theirs, "opt-level");
    let is_sped_up = is_plain && (is_harness || optimised.includes(crate_name, theirs));
    if is_sped_up {
        words.push("-Copt-level=1".into());
        // Optimising would switch assertions and overflow checks off.
        words.extend((!sets(theirs, "debug-assertions")).then(|| "-Cdebug-assertions=on".into()));
    }
    let started = Instant::now();
    let exit = arguments.pass_to(command)?;
    if let Some(program) = program_path(crate_name, theirs).filter(|_| is_test(theirs)) {
        let seconds =
            (is_plain && !is_sped_up).then(|| started.elapsed().as_secs_f64().to_string());
        fs::write(program.with_extension(BUILD_TIME_EXTENSION), seconds.unwrap_or_default())?;
    }
    Ok(exit)
}

/// Returns `None` if these are not the arguments that cargo gives rustdoc.
pub fn rustdoc(runtime: &Path, given: &[OsString]) -> Result<Option<ExitCode>> {
    let mut arguments = read(given)?;
    let Some(crate_name) = value_after(&arguments.words, "--crate-name") else { return Ok(None) };
    let mut command = Command::new(env::var_os(INNER_RUSTDOC).unwrap_or_else(|| "rustdoc".into()));
    command.env(IN_RUSTDOC, crate_name);
    arguments.words.extend(link_runtime(runtime, &arguments.words));
    arguments.pass_to(command).map(Some)
}

fn read(given: &[OsString]) -> Result<Arguments> {
    let mut arguments = Arguments::read(given);
    let moved: BTreeMap<String, String> = from_variable(MOVED_FLAGS)?;
    for word in &mut arguments.words {
        if let Some(flag) = word.to_str().and_then(|word| moved.get(word)) {
            *word = flag.into();
        }
    }
    Ok(arguments)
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

fn link_runtime(runtime: &Path, arguments: &[OsString]) -> Vec<OsString> {
    let library = runtime.join(format!("lib{RUNTIME_CRATE}.rlib"));
    let mut added = vec![
        format!("--extern={RUNTIME_CRATE}={}", library.display()).into(),
        format!("-Ldependency={}", runtime.display()).into(),
    ];
    added.extend((!sets(arguments, "--cap-lints")).then(|| "--cap-lints=allow".into()));
    added
}
