//! The packages and configuration files outside a workspace that its build depends on.

use std::collections::BTreeSet;
use std::fs;

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use toml::Value;

use crate::files::normalise;
use crate::project::{Project, cargo_config};

/// rustup also looks for these in the folders above a workspace.
const TOOLCHAIN_FILES: [&str; 2] = ["rust-toolchain.toml", "rust-toolchain"];

pub struct ExternalInputs {
    /// The folders of path dependencies and patches that are not workspace members.
    pub packages: BTreeSet<Utf8PathBuf>,
    /// The configuration of cargo and rustup, and the manifests that those packages may inherit from.
    pub settings: Vec<Utf8PathBuf>,
    /// Every string in cargo's configuration, since some name programs and files.
    pub words: Vec<String>,
}

impl ExternalInputs {
    pub fn of(project: &Project) -> Result<ExternalInputs> {
        let cargo = cargo_config::Config::of(project, &project.folder)?;
        let configured = Value::Table(cargo.merged.table.clone());
        let overrides = configured.get("paths").into_iter().flat_map(inside);
        let overrides = overrides.filter_map(|it| Some(Utf8PathBuf::from(it.as_str()?)));
        let patched = configured.get("patch").into_iter().flat_map(paths_in).map(Utf8PathBuf::from);
        let packages = packages(project, overrides.chain(patched));

        let above = project.folder.ancestors();
        let mut settings = cargo.files().to_vec();
        settings.extend(above.flat_map(|folder| TOOLCHAIN_FILES.map(|name| folder.join(name))));
        settings
            .extend(packages.iter().flat_map(|it| it.ancestors()).map(|it| it.join("Cargo.toml")));
        settings.retain(|file| file.is_file());

        let runners = cargo.merged.runners.values().flat_map(|runner| runner.words.clone());
        let texts = inside(&configured).filter_map(|value| Some(value.as_str()?.to_owned()));
        Ok(ExternalInputs { packages, settings, words: texts.chain(runners).collect() })
    }
}

/// Follows every `path` in every manifest.
fn packages(
    project: &Project,
    configured: impl Iterator<Item = Utf8PathBuf>,
) -> BTreeSet<Utf8PathBuf> {
    let members = project.metadata.packages.iter().filter_map(|it| it.manifest_path.parent());
    let members = BTreeSet::from_iter(members);
    let mut found = BTreeSet::from_iter(configured.filter(|it| !members.contains(&**it)));
    let mut queue = Vec::from_iter(members.iter().copied().map(Utf8Path::to_owned));
    queue.extend(found.iter().flat_map(|it| it.ancestors()).map(Utf8Path::to_owned));
    queue.push(project.root.clone());
    while let Some(folder) = queue.pop() {
        let manifest = fs::read_to_string(folder.join("Cargo.toml")).ok();
        let manifest = manifest.and_then(|text| text.parse().ok()).map(Value::Table);
        for path in manifest.iter().flat_map(paths_in) {
            let mut path = normalise(&folder.join(path));
            let is_own_target = path.is_file() && path.starts_with(&folder);
            if path.is_file() {
                path.pop();
            }
            if !is_own_target && !members.contains(&*path) && found.insert(path.clone()) {
                // It may take its dependencies from a workspace above it.
                queue.extend(path.ancestors().map(Utf8Path::to_owned));
            }
        }
    }
    found
}

fn paths_in(value: &Value) -> impl Iterator<Item = &str> {
    inside(value).filter_map(|it| it.get("path")?.as_str())
}

/// The value and everything nested in it.
fn inside(value: &Value) -> impl Iterator<Item = &Value> {
    let mut left = vec![value];
    std::iter::from_fn(move || {
        let value = left.pop()?;
        left.extend(value.as_array().into_iter().flatten());
        left.extend(value.as_table().into_iter().flat_map(|table| table.values()));
        Some(value)
    })
}
