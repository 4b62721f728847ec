//! Which files the tests of a mutant may depend on. In doubt, they may.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::fs::{self, File};
use std::io::Read;
use std::sync::Arc;

use anyhow::Result;
use cargo_metadata::Package;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use super::git::between;
use crate::config::{self, Config};
use crate::exit::usage;
use crate::mutant::Source;
use crate::named::Named;
use crate::output;
use crate::project::Project;
use crate::scratch::{Scratch, normalise};

/// Files that are for people and other tools, unless a source file names them or their folder.
const PROSE: &str = "*.md LICENSE* COPYING* /docs/ /.github/ /.ci/ /.gitlab-ci.yml .gitignore \
                     .gitattributes .editorconfig *rustfmt.toml .vscode/ .idea/ .DS_Store";

/// What cargo and rustup look for in the folders above a workspace too.
pub const SETTINGS: [&str; 4] =
    [".cargo/config.toml", ".cargo/config", "rust-toolchain.toml", "rust-toolchain"];

pub struct Inputs<'a> {
    pub project: &'a Project,
    /// The workspace's files and links, without what Playproof has written.
    pub files: BTreeSet<&'a Utf8Path>,
    pub sources: Vec<Arc<Source>>,
    /// The folders of path dependencies that are no members of the workspace.
    pub outsiders: BTreeSet<Utf8PathBuf>,
    /// For each package, whatever stands between quotes and slashes in its sources.
    pieces: BTreeMap<&'a str, HashSet<String>>,
    /// `playproof.toml` and the catalogs.
    own: BTreeSet<Utf8PathBuf>,
    prose: Gitignore,
    unread: Gitignore,
}

/// The packages that are built to judge some mutant.
#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Build {
    pub testers: Vec<String>,
    packages: BTreeSet<String>,
}

impl<'a> Inputs<'a> {
    pub fn new(
        project: &'a Project,
        scratch: &'a Scratch,
        config: &Config,
        named: &[Named],
    ) -> Result<Self> {
        let root = &project.root;
        let files = scratch.paths().filter(|path| {
            let full = root.join(path);
            (full.is_symlink() || !full.is_dir()) && !output::is_ours(&full, head)
        });
        let mut sources = scratch.sources(project);
        sources.retain(|source| source.path.extension() == Some("rs"));
        let mut pieces = BTreeMap::<_, HashSet<_>>::new();
        for source in &sources {
            let Some(package) = project.package_of(&source.path) else { continue };
            let found = source.text.split(['"', '/', '\\']).filter(|it| !it.contains('\n'));
            pieces.entry(package.name.as_str()).or_default().extend(found.map(str::to_owned));
        }
        let catalogs = named.iter().map(|named| named.catalog.clone());
        Ok(Inputs {
            project,
            files: files.collect(),
            sources,
            outsiders: outsiders(project),
            pieces,
            own: catalogs.chain([config::FILE_NAME.into()]).collect(),
            prose: patterns(PROSE.split_whitespace())?,
            unread: patterns(config.unread.iter().map(String::as_str))?,
        })
    }

    pub fn build_for(&self, package: &str) -> Build {
        Build {
            testers: self.project.testers_of(package),
            packages: self.project.built_for(package),
        }
    }

    /// The package of the build whose folder holds the file.
    pub fn package_in(&self, build: &Build, path: &Utf8Path) -> Option<&'a Package> {
        let package = self.project.package_of(path).filter(|_| !path.starts_with(".."));
        package.filter(|package| build.packages.contains(package.name.as_str()))
    }

    /// Whether a source of the build has this as a string, or as a part of a path.
    pub fn names(&self, build: &Build, word: &str) -> bool {
        let mut pieces = build.packages.iter().filter_map(|name| self.pieces.get(name.as_str()));
        pieces.any(|pieces| pieces.contains(word))
    }

    pub fn is_outsiders(&self, path: &Utf8Path) -> bool {
        let full = normalise(&self.project.root.join(path));
        self.outsiders.iter().any(|folder| full.starts_with(folder))
    }

    /// Whether building or running the tests may read this file.
    pub fn may_read(&self, build: &Build, path: &Utf8Path) -> bool {
        let (name, is_built) =
            (path.file_name().unwrap_or(""), self.package_in(build, path).is_some());
        let is_code = path.extension() == Some("rs") || name == "Cargo.toml";
        let is_setting = path == "Cargo.toml"
            || path == "Cargo.lock"
            || SETTINGS.iter().any(|it| path.ends_with(it));
        if (is_built && is_code) || is_setting || self.is_outsiders(path) {
            return true;
        }
        let matches = |patterns: &Gitignore| {
            !path.starts_with("..") && patterns.matched_path_or_any_parents(path, false).is_ignore()
        };
        if matches(&self.unread) {
            return false;
        }
        if self.own.contains(path) {
            return self.names(build, name);
        }
        if matches(&self.prose) {
            return path.iter().any(|part| self.names(build, part));
        }
        let mut folders = path.ancestors().skip(1).filter(|folder| !folder.as_str().is_empty());
        let is_elsewhere = path.starts_with("..")
            || folders.any(|folder| self.project.root.join(folder).join("Cargo.toml").exists());
        is_built || !is_elsewhere || self.names(build, name) || self.names_the_way_to(build, path)
    }

    /// To read a file of another package, code must name the folder at which their paths part.
    fn names_the_way_to(&self, build: &Build, path: &Utf8Path) -> bool {
        build.packages.iter().filter_map(|name| self.project.member(name)).any(|package| {
            let way = between(folder_of(package), &normalise(&self.project.root.join(path)));
            let turning = way.iter().find(|part| *part != "..").unwrap_or_default();
            self.pieces.get(package.name.as_str()).is_some_and(|pieces| pieces.contains(turning))
        })
    }
}

fn folder_of(package: &Package) -> &Utf8Path {
    package.manifest_path.parent().unwrap_or(&package.manifest_path)
}

/// The beginning of a file, which is empty if it cannot be read.
fn head(path: &Utf8Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut bytes));
    bytes
}

fn patterns<'a>(lines: impl Iterator<Item = &'a str>) -> Result<Gitignore> {
    let refuse = |error| usage(format!("in {}, under `unread`: {error}", config::FILE_NAME));
    let mut builder = GitignoreBuilder::new("");
    for line in lines {
        builder.add_line(None, &line.trim().replace('\\', "/")).map_err(refuse)?;
    }
    builder.build().map_err(refuse)
}

/// Follows every `path` in every manifest and in cargo's settings, those of patches too.
fn outsiders(project: &Project) -> BTreeSet<Utf8PathBuf> {
    let members: BTreeSet<_> = project.metadata.packages.iter().map(folder_of).collect();
    let folders = members.iter().copied().chain([&*project.root]);
    let mut queue: Vec<_> = folders.map(|it| (it.to_owned(), "Cargo.toml")).collect();
    queue.extend(project.root.ancestors().map(|it| (it.to_owned(), SETTINGS[0])));
    let mut found = BTreeSet::new();
    while let Some((folder, file)) = queue.pop() {
        let table = fs::read_to_string(folder.join(file)).ok().and_then(|it| it.parse().ok());
        let mut values = Vec::from_iter(table.map(toml::Value::Table));
        while let Some(value) = values.pop() {
            if let Some(path) = value.get("path").and_then(toml::Value::as_str) {
                let mut path = normalise(&folder.join(path));
                let is_own_target = path.is_file() && path.starts_with(&folder);
                if path.is_file() {
                    path.pop();
                }
                if !is_own_target && !members.contains(&*path) && found.insert(path.clone()) {
                    // It may take its dependencies from a workspace above it.
                    queue.extend(path.ancestors().map(|it| (it.to_owned(), "Cargo.toml")));
                }
            }
            match value {
                toml::Value::Array(items) => values.extend(items),
                toml::Value::Table(table) => values.extend(table.into_iter().map(|(_, it)| it)),
                _ => {}
            }
        }
    }
    found
}
