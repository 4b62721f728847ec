//! Where cargo keeps the running program, and what it builds beside it.

use std::path::{Path, PathBuf};
use std::{env, io};

/// The variable in which cargo and nextest tell a program where its dynamic libraries are.
const LIBRARY_PATH: &str = cfg_select! {
    windows => "PATH",
    target_os = "macos" => "DYLD_FALLBACK_LIBRARY_PATH",
    _ => "LD_LIBRARY_PATH",
};

/// `target/PROFILE`, or `target/TRIPLE/PROFILE` under `--target`.
pub(crate) fn profile_folder() -> io::Result<PathBuf> {
    let program = env::current_exe()?;
    let built_in = profile_folder_of(&program);
    // With `build.build-dir` the program lies outside `target`, and only this variable leads there.
    let libraries = env::var_os(LIBRARY_PATH).unwrap_or_default();
    let in_target = env::split_paths(&libraries).find(|folder| {
        folder.file_name() == built_in.file_name() && folder.join(".cargo-lock").exists()
    });
    Ok(in_target.unwrap_or_else(|| built_in.to_owned()))
}

/// A test is in `PROFILE/build/PACKAGE/HASH/out`, and an example that is run in `PROFILE/examples`.
fn profile_folder_of(program: &Path) -> &Path {
    let beside = program.parent().unwrap_or(program);
    let build = beside.ancestors().nth(3).filter(|it| it.ends_with("build"));
    let below_profile = match beside.file_name().and_then(|name| name.to_str()) {
        Some("out") => build,
        Some("examples" | "deps") => Some(beside),
        _ => None,
    };
    below_profile.and_then(Path::parent).unwrap_or(beside)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_profile_is_found_above_every_kind_of_program() {
        for (program, profile) in [
            ("target/debug/build/game/1f/out/suite-1f", "target/debug"),
            ("build/wasm/build/build/out/1f/out/suite-1f", "build/wasm/build"),
            ("target/release/examples/suite", "target/release"),
            ("target/debug/deps/suite-1f", "target/debug"),
            ("target/debug/suite", "target/debug"),
            ("copied/far/away/out/suite", "copied/far/away/out"),
        ] {
            assert_eq!(profile_folder_of(Path::new(program)), Path::new(profile));
        }
    }
}
