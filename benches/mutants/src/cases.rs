//! The projects that are measured, and where they come from.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::tools::{REPOSITORY, output};

pub struct Case {
    pub group: &'static str,
    pub name: &'static str,
    origin: Origin,
    /// The files to mutate, or all.
    pub files: &'static [&'static str],
    /// What to pass to every cargo command.
    pub cargo_arguments: &'static [&'static str],
    /// cargo-mutants judges one of this many shards, and its time is scaled.
    pub shards: Option<usize>,
    pub gamma: Option<Gamma>,
}

/// cargo-gamma's best settings for a case.
#[derive(Clone, Copy)]
pub struct Gamma {
    pub opt_level: &'static str,
    pub arguments: &'static [&'static str],
}

enum Origin {
    /// Published crates. Several are put back into the one workspace that they were released from.
    Published {
        names: &'static [&'static str],
        version: &'static str,
    },
    ThisRepository,
    /// A crate of this many functions, each with its test.
    Generated {
        functions: usize,
    },
}

const fn published(
    group: &'static str,
    names: &'static [&'static str],
    version: &'static str,
    shards: usize,
) -> Case {
    let origin = Origin::Published { names, version };
    Case {
        group,
        name: names[0],
        origin,
        files: &[],
        cargo_arguments: &[],
        shards: Some(shards),
        gamma: None,
    }
}

const fn public(
    name: &'static [&'static str],
    version: &'static str,
    files: &'static [&'static str],
    opt_level: &'static str,
) -> Case {
    let gamma = Some(Gamma { opt_level, arguments: &[] });
    Case { files, cargo_arguments: &["--tests"], gamma, ..published("public", name, version, 5) }
}

const fn generated(name: &'static str, functions: usize) -> Case {
    let origin = Origin::Generated { functions };
    Case {
        group: "scale",
        name,
        origin,
        files: &[],
        cargo_arguments: &[],
        shards: None,
        gamma: None,
    }
}

const BRACKET_FILES: [&str; 4] =
    ["src/circle_bresenham.rs", "src/line_bresenham.rs", "src/distance.rs", "src/rect.rs"];
const BRACKET_LIB: [&str; 4] =
    ["bracket-noise", "bracket-color", "bracket-geometry", "bracket-algorithm-traits"];

pub const ALL: [Case; 11] = [
    public(&["simple-easing"], "1.1.1", &[], "0"),
    public(&["bracket-geometry"], "0.8.7", &BRACKET_FILES, "0"),
    public(&["sudoku"], "0.8.0", &["src/solver.rs"], "1"),
    published("more", &["hex2d"], "1.1.0", 10),
    published("more", &["semver"], "1.0.28", 10),
    published("more", &["fixedbitset"], "0.5.9", 16),
    published("more", &["cozy-chess-types"], "0.2.2", 8),
    Case { name: "bracket-lib", ..published("more", &BRACKET_LIB, "0.8.7", 80) },
    Case {
        group: "games",
        name: "games",
        origin: Origin::ThisRepository,
        files: &[],
        cargo_arguments: &["--tests"],
        shards: Some(40),
        gamma: Some(Gamma {
            opt_level: "0",
            arguments: &[
                "--package=playproof-core",
                "--test-package=playproof-core",
                "--test-package=playproof-suites",
                "--exclude-file=**/controls.rs",
            ],
        }),
    },
    generated("200-functions", 200),
    generated("2000-functions", 2000),
];

impl Case {
    /// A fresh copy, with its dependencies downloaded.
    pub fn fetch(&self) -> Result<TempDir> {
        let project = TempDir::with_prefix("bench")?;
        let folder = project.path();
        match self.origin {
            Origin::Published { names: [name], version } => download(name, version, folder)?,
            Origin::Published { names, version } => {
                let mut manifest = format!(
                    "[workspace]\nresolver = \"2\"\nmembers = {names:?}\n[patch.crates-io]\n"
                );
                for name in names {
                    download(name, version, &folder.join(name))?;
                    writeln!(manifest, "{name} = {{ path = \"{name}\" }}")?;
                }
                fs::write(folder.join("Cargo.toml"), manifest)?;
            }
            Origin::ThisRepository => {
                for file in
                    output(Command::new("git").arg("ls-files").current_dir(REPOSITORY))?.lines()
                {
                    copy(&Path::new(REPOSITORY).join(file), &folder.join(file))?;
                }
            }
            Origin::Generated { functions } => generate(functions, folder)?,
        }
        output(Command::new("cargo").arg("fetch").current_dir(folder))?;
        Ok(project)
    }
}

fn download(name: &str, version: &str, to: &Path) -> Result<()> {
    let user = TempDir::with_prefix("bench")?;
    write_package(user.path(), &format!("{name} = \"={version}\""), "")?;
    let metadata =
        output(Command::new("cargo").args(["metadata", "--format-version=1"]).current_dir(&user))?;
    let metadata: serde_json::Value = serde_json::from_str(&metadata)?;
    let package = metadata["packages"]
        .as_array()
        .into_iter()
        .flatten()
        .find(|package| package["name"] == name);
    let folder = package.and_then(|package| Path::new(package["manifest_path"].as_str()?).parent());
    copy(folder.with_context(|| format!("cargo did not download {name}"))?, to)
}

fn generate(functions: usize, folder: &Path) -> Result<()> {
    const FUNCTIONS_A_FILE: usize = 20;
    let files = 0..functions / FUNCTIONS_A_FILE;
    write_package(
        folder,
        "",
        &String::from_iter(files.clone().map(|file| format!("pub mod rules_{file};\n"))),
    )?;
    for file in files {
        let mut text = String::new();
        for number in 0..FUNCTIONS_A_FILE {
            let bonus = file * FUNCTIONS_A_FILE + number + 2;
            let rule = format!("if hits > 3 {{ hits * {bonus} }} else {{ hits + {bonus} }}");
            writeln!(text, "pub fn score_{number}(hits: u64) -> u64 {{\n    {rule}\n}}")?;
            let claim =
                format!("[score_{number}(1), score_{number}(5)], [{}, {}]", 1 + bonus, 5 * bonus);
            writeln!(text, "#[test]\nfn scores_{number}() {{\n    assert_eq!({claim});\n}}")?;
        }
        fs::write(folder.join(format!("src/rules_{file}.rs")), text)?;
    }
    Ok(())
}

fn write_package(folder: &Path, dependencies: &str, library: &str) -> Result<()> {
    fs::create_dir_all(folder.join("src"))?;
    let manifest = format!(
        "[package]\nname = \"bench\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n{dependencies}"
    );
    fs::write(folder.join("Cargo.toml"), manifest)?;
    Ok(fs::write(folder.join("src/lib.rs"), library)?)
}

fn copy(from: &Path, to: &Path) -> Result<()> {
    if from.is_dir() {
        return fs::read_dir(from)?.try_for_each(|entry| {
            let name = entry?.file_name();
            copy(&from.join(&name), &to.join(&name))
        });
    }
    fs::create_dir_all(to.parent().context("a file has a folder")?)?;
    fs::copy(from, to).map(drop).with_context(|| format!("cannot copy {}", from.display()))
}
