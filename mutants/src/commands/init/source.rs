//! Where a project takes the harness from.

use std::{env, fmt, fs};

use anyhow::Result;
use cargo_metadata::Dependency;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use toml_edit::{DocumentMut, InlineTable, Item, Value};

use super::{HARNESS, Init};
use crate::exit::usage;
use crate::files::normalise;

const VERSION: &str = env!("CARGO_PKG_VERSION");
const CRATES_IO: &str = "registry+https://github.com/rust-lang/crates.io-index";
/// The keys by which cargo picks a commit.
const PINS: [&str; 3] = ["rev", "tag", "branch"];

#[derive(Debug, PartialEq, Eq)]
pub enum Source {
    /// The harness's own folder, from the root of the file system.
    Folder(Utf8PathBuf),
    Git {
        url: String,
        pin: Option<(&'static str, String)>,
    },
    /// A version on crates.io.
    Registry(String),
}

impl Source {
    /// What `--path` or `--git` names.
    pub fn asked(request: &Init) -> Result<Option<Source>> {
        if let Some(path) = &request.path {
            let folder = harness_in(&normalise(&cargo_metadata::camino::absolute_utf8(path)?));
            let missing = || usage(format!("{path} holds no copy of Playproof"));
            return Ok(Some(Source::Folder(folder.ok_or_else(missing)?)));
        }
        let pin = request.rev.clone().map(|rev| ("rev", rev));
        Ok(request.git.clone().map(|url| Source::Git { url, pin }))
    }

    /// Where this program came from.
    pub fn of_this_copy() -> Result<Source> {
        Source::of_copy(receipt().as_deref(), env!("CARGO_MANIFEST_DIR").into()).ok_or_else(|| {
            usage(
                "cannot find the Playproof that this program was built from. \
                 Say where it is with `--path FOLDER` or `--git URL`",
            )
        })
    }

    fn of_copy(receipt: Option<&str>, built_in: &Utf8Path) -> Option<Source> {
        if receipt == Some(CRATES_IO) {
            return Some(Source::Registry(VERSION.to_owned()));
        }
        // Cargo marks what it has downloaded, and may delete it at any time.
        let is_cached = built_in.ancestors().take(2).any(|it| it.join(".cargo-ok").exists());
        let beside = || harness_in(built_in.parent()?).filter(|_| !is_cached).map(Source::Folder);
        receipt.and_then(Source::from_git_id).or_else(beside)
    }

    /// Reads cargo's `git+URL?branch=NAME#COMMIT`, in which the last two parts are optional.
    fn from_git_id(id: &str) -> Option<Source> {
        let id = id.strip_prefix("git+")?;
        let (id, commit) = id.split_once('#').map_or((id, None), |(id, it)| (id, Some(it)));
        let (url, query) = id.split_once('?').unwrap_or((id, ""));
        let (key, name) = query.split_once('=').unwrap_or_default();
        let named =
            PINS.into_iter().find(|it| *it == key).map(|key| (key, name.replace("%2F", "/")));
        let pin = commit.map(|commit| ("rev", commit.to_owned())).or(named);
        Some(Source::Git { url: without_login(url), pin })
    }

    /// A dependency as cargo has read it.
    pub fn resolved(dependency: &Dependency) -> Source {
        let git = || Source::from_git_id(&dependency.source.as_ref()?.repr);
        let found = dependency.path.clone().map(Source::Folder).or_else(git);
        found.unwrap_or_else(|| Source::Registry(dependency.req.to_string()))
    }

    /// A dependency as it is written in the manifest in `folder`.
    pub fn written(entry: &Item, folder: &Utf8Path) -> Source {
        let text = |key: &str| entry.get(key).and_then(Item::as_str).map(str::to_owned);
        if let Some(path) = text("path") {
            Source::Folder(normalise(&folder.join(path)))
        } else if let Some(url) = text("git") {
            Source::Git { url, pin: PINS.into_iter().find_map(|key| Some((key, text(key)?))) }
        } else {
            Source::Registry(
                text("version").or(entry.as_str().map(str::to_owned)).unwrap_or_default(),
            )
        }
    }

    /// What to write in the manifest in `folder`, of the workspace at `root`.
    pub fn entry(&self, folder: &Utf8Path, root: &Utf8Path) -> Value {
        match self {
            Source::Folder(path) => {
                // A neighbour is likely to move with the project, and anything else to stay put.
                let is_near = root.parent().is_some_and(|parent| path.starts_with(parent));
                let path = if is_near { way_to(path, folder) } else { path.to_string() };
                InlineTable::from_iter([("path", path)]).into()
            }
            Source::Git { url, pin } => {
                InlineTable::from_iter([("git", url.clone())].into_iter().chain(pin.clone())).into()
            }
            Source::Registry(version) => version.into(),
        }
    }

    /// The folder that holds all of Playproof's crates.
    pub fn checkout(&self) -> Option<&Utf8Path> {
        let Source::Folder(folder) = self else { return None };
        folder.parent()
    }

    /// An unpacked harness asks crates.io for `playproof-reports`. This is the one beside it.
    pub fn unpublished_reports(&self) -> Option<Source> {
        let folder = self.checkout()?.join(format!("playproof-reports-{VERSION}"));
        folder.is_dir().then_some(Source::Folder(folder))
    }

    /// The folder of the subcommand that goes with this harness.
    pub fn subcommand(&self) -> Option<Utf8PathBuf> {
        let unpacked = self.checkout()?.join(format!("cargo-playproof-{VERSION}"));
        Some(if unpacked.is_dir() { unpacked } else { unpacked.with_file_name("mutants") })
    }

    /// Whether a clone of the repository on another machine would lack it.
    pub fn is_only_here(&self, repository: &Utf8Path) -> bool {
        match self {
            Source::Folder(folder) => !folder.starts_with(repository),
            Source::Git { url, .. } => url.starts_with("file:"),
            Source::Registry(_) => false,
        }
    }
}

impl fmt::Display for Source {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Source::Folder(folder) => write!(out, "{folder}"),
            Source::Git { url, pin: Some((_, name)) } => write!(out, "{url} at {name}"),
            Source::Git { url, pin: None } => write!(out, "{url}"),
            Source::Registry(version) => write!(out, "crates.io at {version}"),
        }
    }
}

/// The source that `cargo install` recorded for us. Only there is a git URL kept as it was given.
fn receipt() -> Option<String> {
    let program = env::current_exe().ok()?.canonicalize().ok()?;
    let list = fs::read_to_string(program.parent()?.with_file_name(".crates.toml")).ok()?;
    let list: DocumentMut = list.parse().ok()?;
    let start = format!("{} {VERSION} (", env!("CARGO_PKG_NAME"));
    let mut installed = list.get("v1")?.as_table()?.iter();
    installed.find_map(|(id, _)| Some(id.strip_circumfix(&start, ')')?.to_owned()))
}

/// A token that was good for installing must not end up in a manifest. SSH needs its user name.
fn without_login(url: &str) -> String {
    let login = regex::Regex::new("^(https?://)[^/]*@").expect("the pattern is valid");
    login.replace(url, "$1").into_owned()
}

/// The harness, given its own folder, a checkout, or a folder of unpacked packages.
fn harness_in(folder: &Utf8Path) -> Option<Utf8PathBuf> {
    let is_harness = |folder: &Utf8PathBuf| {
        let text = fs::read_to_string(folder.join("Cargo.toml")).unwrap_or_default();
        let manifest: DocumentMut = text.parse().unwrap_or_default();
        manifest.get("package").and_then(|it| it.get("name")?.as_str()) == Some(HARNESS)
    };
    let unpacked = folder.join(format!("{HARNESS}-{VERSION}"));
    [folder.to_owned(), folder.join("harness"), unpacked].into_iter().find(is_harness)
}

/// The way to `path` from `folder`, with the slashes that every system reads.
pub fn way_to(path: &Utf8Path, folder: &Utf8Path) -> String {
    let shared = path.iter().zip(folder).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| "..");
    Vec::from_iter(up.chain(path.iter().skip(shared))).join("/")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_copy_without_a_receipt_never_points_into_cargos_cache() {
        let checkout = tempfile::tempdir().unwrap();
        let checkout = Utf8Path::from_path(checkout.path()).unwrap();
        let (harness, built_in) = (checkout.join("harness"), checkout.join("mutants"));
        assert_eq!(Source::of_copy(None, &built_in), None);

        fs::create_dir(&harness).unwrap();
        fs::write(harness.join("Cargo.toml"), "package.name = 'playproof'").unwrap();
        assert_eq!(Source::of_copy(None, &built_in), Some(Source::Folder(harness)));

        fs::write(checkout.join(".cargo-ok"), "").unwrap();
        assert_eq!(Source::of_copy(None, &built_in), None);
    }
}
