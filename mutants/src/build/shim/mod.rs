//! This program as cargo calls it: in place of rustc and rustdoc, and as the runner of tests.

mod argfile;
mod compiler;
mod doctest;
mod runner;

use std::env;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};
use serde::de::DeserializeOwned;

pub use self::compiler::Optimised;
pub use self::doctest::name_doctests;
pub use self::runner::{Launch, Runners};
use super::process;

/// The first argument of the test runner. An index into [`Runners::users`] follows.
pub const RUNNER: &str = "--as-runner";
/// A [`Runners`], as JSON.
pub const RUNNERS: &str = "PLAYPROOF_RUNNERS";
/// The folder that holds the compiled runtime. Set only for the compiler shims.
pub const RUNTIME_DIR: &str = "PLAYPROOF_RUNTIME_DIR";
/// The user's own wrapper of rustc, such as sccache.
pub const INNER_WRAPPER: &str = "PLAYPROOF_INNER_WRAPPER";
/// The user's own rustdoc.
pub const INNER_RUSTDOC: &str = "PLAYPROOF_INNER_RUSTDOC";
/// The user's compiler flags that name a path in the workspace, each mapped to its version for the
/// copy, as JSON.
pub const MOVED_FLAGS: &str = "PLAYPROOF_MOVED_FLAGS";
/// An [`Optimised`], as JSON.
pub const OPTIMISED: &str = "PLAYPROOF_OPTIMISED";
/// The extension of the file beside an unoptimised test program that holds its seconds of building.
pub const BUILD_TIME_EXTENSION: &str = "seconds";
/// The crate whose doctests are being run.
const IN_RUSTDOC: &str = "PLAYPROOF_IN_RUSTDOC";

pub const RUNTIME_CRATE: &str = "__playproof";

/// Acts as a shim or as the guard, if the arguments ask for that. `None` if the user called us.
pub fn dispatch(arguments: &[OsString]) -> Option<Result<ExitCode>> {
    let (first, rest) = arguments.split_first()?;
    if first == process::GUARD_ARGUMENT {
        process::guard();
        return Some(Ok(ExitCode::SUCCESS));
    }
    if let (true, [index, program, arguments @ ..]) = (first == RUNNER, rest) {
        return Some(runner::run_test(index, program.as_ref(), arguments));
    }
    let runtime = PathBuf::from(env::var_os(RUNTIME_DIR)?);
    if let [b'-' | b'@', ..] = first.as_encoded_bytes() {
        return compiler::rustdoc(&runtime, arguments).transpose();
    }
    let is_in = |variable| env::var_os(variable).as_ref() == Some(first);
    let is_compiler = first == "rustc"
        || Path::new(first).components().count() > 1
        || is_in("RUSTC")
        || is_in("RUSTC_WORKSPACE_WRAPPER");
    is_compiler.then(|| compiler::rustc(&runtime, arguments))
}

fn from_variable<T: DeserializeOwned + Default>(name: &str) -> Result<T> {
    let Ok(json) = env::var(name) else { return Ok(T::default()) };
    serde_json::from_str(&json).with_context(|| format!("cannot read {name}"))
}

fn cannot_start(command: &Command) -> String {
    format!("cannot start {}", command.get_program().display())
}

fn finish(mut command: Command) -> Result<ExitCode> {
    let status = command.status().with_context(|| cannot_start(&command))?;
    Ok(ExitCode::from(status.code().map_or(u8::MAX, |code| code.try_into().unwrap_or(u8::MAX))))
}
