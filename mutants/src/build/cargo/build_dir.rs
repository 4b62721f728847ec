//! A copy of the workspace, and the folder that it is built in.

use std::collections::BTreeSet;
use std::fs;

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};

use crate::build::scratch;
use crate::build::scratch::manifest;
use crate::files;

#[derive(Clone, Debug)]
pub struct BuildDir {
    pub tree: Utf8PathBuf,
    pub target: Utf8PathBuf,
}

impl BuildDir {
    /// Fills a new target folder from `other`'s, so that dependencies are compiled only once.
    /// Workspace packages are not copied, since their source differs between build folders.
    pub fn copy_dependencies_from(&self, other: &BuildDir) -> Result<()> {
        if self.target.exists() || !other.target.exists() || !other.tree.exists() {
            return Ok(());
        }
        let unfinished = self.target.with_extension("unfinished");
        let borrow = || {
            files::remove(&unfinished)?;
            fs::create_dir_all(&unfinished)?;
            for path in other.dependencies()? {
                copy_with_times(&other.target.join(&path), &unfinished.join(&path))?;
            }
            anyhow::Ok(fs::rename(&unfinished, &self.target)?)
        };
        borrow().with_context(|| format!("cannot prepare {}", self.target))
    }

    /// Cargo keeps all that it knows of a package in `[TRIPLE/]PROFILE/build/PACKAGE`. Should that
    /// change, nothing is found here, and dependencies are merely compiled again.
    fn dependencies(&self) -> Result<Vec<Utf8PathBuf>> {
        let files = scratch::walk(&self.tree, false, |_| true)?;
        let manifests = files.iter().filter(|(path, _)| path.file_name() == Some("Cargo.toml"));
        let local: BTreeSet<_> = manifests
            .map(|(path, _)| self.tree.join(path))
            .filter(|path| !manifest::is_vendored(path))
            .filter_map(|path| manifest::package_name(&path))
            .collect();
        let children = |folder: &Utf8PathBuf| {
            let entries = self.target.join(folder).read_dir_utf8().into_iter().flatten().flatten();
            Vec::from_iter(entries.map(|entry| folder.join(entry.file_name())))
        };
        let mut profiles = children(&Utf8PathBuf::new());
        // Tests write into this one.
        profiles.retain(|folder| folder != "tmp");
        profiles.extend(Vec::from_iter(profiles.iter().flat_map(children)));
        let mut packages =
            Vec::from_iter(profiles.iter().flat_map(|it| children(&it.join("build"))));
        packages.retain(|path| {
            // `debug/build/build` is a package's folder, if one is called so.
            let is_nested = path.iter().rev().nth(2) == Some("build");
            !is_nested && path.file_name().is_some_and(|name| !local.contains(name))
        });
        Ok(packages)
    }
}

fn copy_with_times(from: &Utf8Path, to: &Utf8Path) -> std::io::Result<()> {
    let data = from.symlink_metadata()?;
    if data.is_dir() {
        fs::create_dir_all(to)?;
        for entry in from.read_dir_utf8()? {
            let entry = entry?;
            copy_with_times(entry.path(), &to.join(entry.file_name()))?;
        }
    } else if data.is_symlink() {
        // Build scripts link a shared library's names.
        scratch::make_link(&from.read_link_utf8()?, to)
            .or_else(|_| fs::copy(from, to).map(drop))?;
    } else if data.is_file() {
        // rustc replaces a library and never writes into one, so a hard link is as good as a copy.
        if !(from.extension() == Some("rlib") && fs::hard_link(from, to).is_ok()) {
            fs::copy(from, to)?;
            // Where a copy cannot be written, on Windows, it has kept its time.
            scratch::set_time(to, data.modified()?)
                .or_else(|error| if data.permissions().readonly() { Ok(()) } else { Err(error) })?;
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use std::process::Command;

    use cargo_metadata::Message;

    use super::*;

    /// Each package that was needed, and whether cargo found it fresh.
    fn build(build_dir: &BuildDir) -> Vec<(String, bool)> {
        let mut command = Command::new(crate::build::cargo::program());
        command.current_dir(&build_dir.tree).args(["build", "--message-format=json"]);
        command
            .env("CARGO_TARGET_DIR", &build_dir.target)
            .env("CARGO_BUILD_BUILD_DIR", &build_dir.target);
        let output = command.output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        let built = Message::parse_stream(&output.stdout[..]).filter_map(|it| match it.unwrap() {
            Message::CompilerArtifact(artifact) => Some((artifact.target.name, artifact.fresh)),
            _ => None,
        });
        built.collect()
    }

    #[test]
    fn a_new_bench_compiles_the_workspace_again_but_not_its_dependencies() {
        let folder = tempfile::tempdir().unwrap();
        let top = Utf8Path::from_path(folder.path()).unwrap();
        let package = |folder: &Utf8Path, name: &str, rest: &str| {
            fs::create_dir_all(folder.join("src")).unwrap();
            fs::write(folder.join("src/lib.rs"), "").unwrap();
            let head = format!("[package]\nname = '{name}'\nedition = '2024'\n");
            fs::write(folder.join("Cargo.toml"), head + rest).unwrap();
        };
        package(&top.join("engine"), "engine", "");
        // Both trees are older than the first build, so that their times give nothing away.
        let [first, second] = ["first", "second"].map(|name| {
            let build_dir = BuildDir {
                tree: top.join(name).join("tree"),
                target: top.join(name).join("target"),
            };
            let rest = format!("[workspace]\n[dependencies]\nengine.path = '{top}/engine'");
            package(&build_dir.tree, "my-game", &rest);
            build_dir
        });
        assert_eq!(build(&first), [("engine".into(), false), ("my_game".into(), false)]);
        second.copy_dependencies_from(&first).unwrap();
        assert_eq!(build(&second), [("engine".into(), true), ("my_game".into(), false)]);
    }
}
