//! `cargo playproof init`: gives a package the dev-dependency, a test target and a first suite.

mod gitignore;
mod manifest;
mod source;
mod workflow;

use std::fs;

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use cargo_metadata::{Dependency, DependencyKind, Edition, Package, Target};
use clap::Args;
use toml_edit::{Array, InlineTable, Value};

use self::manifest::Manifest;
use self::source::{Source, way_to};
use crate::commands::console;
use crate::exit::usage;
use crate::files::{normalise, write_atomically};
use crate::project::Project;
use crate::project::options::{Options, not_blank};
use crate::project::output::DEFAULT_FOLDER;

const HARNESS: &str = "playproof";
const SUITE: &str = include_str!("suite.rs.in");

/// Everything is worked out before anything is written, so that a refusal changes nothing.
#[derive(Default)]
struct Plan {
    files: Vec<(Utf8PathBuf, String)>,
    done: Vec<String>,
    notes: Vec<String>,
}

#[derive(Debug, Args)]
pub struct Init {
    /// A folder inside the project
    #[arg(short, long, default_value = ".")]
    pub dir: Utf8PathBuf,
    /// The package that holds the game's rules [default: the one around the folder]
    #[arg(short, long)]
    pub package: Option<String>,
    /// The name of the test target, and of its file in tests/
    #[arg(long, default_value = "playproof", value_parser = target_name)]
    pub name: String,
    /// Also write a GitHub workflow that audits every change
    #[arg(long)]
    pub ci: bool,
    /// Depend on the Playproof in this folder [default: where this program came from]
    #[arg(long, value_name = "DIR", conflicts_with = "git")]
    pub path: Option<Utf8PathBuf>,
    /// Depend on the Playproof in this git repository
    #[arg(long, value_name = "URL", value_parser = git_url)]
    pub git: Option<String>,
    /// The commit to take from that repository [default: its newest]
    #[arg(long, requires = "git", conflicts_with = "path", value_parser = not_blank)]
    pub rev: Option<String>,
}

fn target_name(text: &str) -> Result<String> {
    let is_plain = text.chars().all(|it| it.is_alphanumeric() || it == '_' || it == '-');
    anyhow::ensure!(
        is_plain && text.starts_with(char::is_alphabetic),
        "start with a letter, and use only letters, digits, `_` and `-`"
    );
    Ok(text.to_owned())
}

fn git_url(text: &str) -> Result<String> {
    anyhow::ensure!(
        text.contains("://"),
        "cargo needs a whole URL, such as https://host/playproof, ssh://git@host/playproof or file:///folder"
    );
    Ok(text.to_owned())
}

pub fn run(request: &Init) -> Result<()> {
    let project = Project::open(&Options::for_listing(&request.dir))?;
    let (root, package) = (&project.root, choose_package(request, &project)?);
    let mut manifests = Manifests::read(package, root)?;
    let mut plan = Plan::default();

    let source = plan.add_harness(request, package, &mut manifests)?;
    add_serde(package, &mut manifests);
    plan.add_suite(&request.name, package, &mut manifests.own, root)?;
    plan.ignore_output(root);
    if request.ci {
        plan.add_workflow(&source, root);
    }
    plan.notes.extend(advice_on_library(package));

    // Cargo cannot read a manifest that names what is not there yet, so the package's goes last.
    for manifest in manifests.above.iter().chain([&manifests.own]) {
        if let Some(text) = manifest.edited() {
            plan.done.push(format!("Edited {}", way_to(&manifest.path, root)));
            plan.files.push((manifest.path.clone(), text));
        }
    }
    for (path, text) in &plan.files {
        save(path, text).map_err(|error| usage(format!("cannot write {path}: {error}")))?;
    }
    let selects = match project.metadata.packages.len() {
        1 => String::new(),
        _ => format!(" -p {}", package.name),
    };
    let notes = String::from_iter(plan.notes.iter().map(|note| format!("\nnote: {note}\n")));
    console::print(&format!(
        "{}\n{notes}\nNext:\n  cargo test{selects} --test {}\n  cargo playproof report{selects}\n",
        plan.done.join("\n"),
        request.name
    ))
}

fn choose_package<'a>(request: &Init, project: &'a Project) -> Result<&'a Package> {
    let packages = &project.metadata.packages;
    let here = request.dir.canonicalize_utf8()?;
    let around = || {
        let folders =
            packages.iter().filter_map(|it| Some((folder_of(it).canonicalize().ok()?, it)));
        let holders = folders.filter(|(folder, _)| here.starts_with(folder));
        holders.max_by_key(|(folder, _)| folder.components().count()).map(|(_, package)| package)
    };
    let chosen = match (&request.package, &packages[..]) {
        (Some(name), _) => packages.iter().find(|package| package.name == *name),
        (None, [only]) => Some(only),
        (None, _) => around(),
    };
    chosen.ok_or_else(|| {
        let names = Vec::from_iter(packages.iter().map(|package| package.name.as_str())).join(", ");
        usage(match &request.package {
            _ if packages.is_empty() => "this workspace has no package yet".to_owned(),
            Some(name) => format!("{name} is not in the workspace, which has: {names}"),
            None => format!("say with `-p` which package holds the game's rules: {names}"),
        })
    })
}

fn folder_of(package: &Package) -> &Utf8Path {
    package.manifest_path.parent().expect("a manifest is in a folder")
}

fn repository_of(root: &Utf8Path) -> &Utf8Path {
    root.ancestors().find(|it| it.join(".git").exists()).unwrap_or(root)
}

struct Manifests {
    own: Manifest,
    /// The workspace's, if it is another file.
    above: Option<Manifest>,
}

impl Manifests {
    fn read(package: &Package, root: &Utf8Path) -> Result<Self> {
        let above = Some(root.join("Cargo.toml")).filter(|path| *path != package.manifest_path);
        Ok(Manifests {
            own: Manifest::read(&package.manifest_path)?,
            above: above.as_deref().map(Manifest::read).transpose()?,
        })
    }

    fn root(&mut self) -> &mut Manifest {
        self.above.as_mut().unwrap_or(&mut self.own)
    }
}

/// The package's dependencies on a crate that its tests can always use.
fn usable<'a>(package: &'a Package, name: &'a str) -> impl Iterator<Item = &'a Dependency> {
    package.dependencies.iter().filter(move |it| {
        it.name == name && it.kind != DependencyKind::Build && !it.optional && it.target.is_none()
    })
}

fn inherited() -> InlineTable {
    InlineTable::from_iter([("workspace", true)])
}

impl Plan {
    /// Returns where the harness comes from in the end.
    fn add_harness(
        &mut self,
        request: &Init,
        package: &Package,
        manifests: &mut Manifests,
    ) -> Result<Source> {
        let asked = Source::asked(request)?;
        let is_there = usable(package, HARNESS).next().is_some();
        let root = manifests.root();
        let shared = root.shared(HARNESS).map(|entry| Source::written(entry, root.folder()));
        let own = usable(package, HARNESS).next().map(Source::resolved);
        if let Some(kept) = own.or(shared) {
            if asked.is_some_and(|asked| asked != kept) {
                return Err(usage(format!(
                    "the project already takes {HARNESS} from {kept}. Change that in Cargo.toml"
                )));
            }
            if !is_there {
                manifests.own.add_dev_dependency(HARNESS, inherited().into());
            }
            self.done.push(format!("Kept the dependency on {HARNESS}, from {kept}"));
            return Ok(kept);
        }

        let source = asked.map_or_else(Source::of_this_copy, Ok)?;
        let base = root.folder().to_owned();
        if let Some(reports) = source.unpublished_reports() {
            root.add_patch("playproof-reports", reports.entry(&base, &base));
        }
        // Or cargo would take a copy that is kept inside the workspace for a member of it.
        if let Some(inside) = source.checkout().and_then(|it| it.strip_prefix(&base).ok()) {
            root.exclude(inside);
        }
        let entry = match root.shares_dependencies() {
            true => {
                root.add_shared(HARNESS, source.entry(&base, &base));
                inherited().into()
            }
            false => source.entry(folder_of(package), &base),
        };
        manifests.own.add_dev_dependency(HARNESS, entry);
        self.done.push(format!("Added the dev-dependency {HARNESS}, from {source}"));
        Ok(source)
    }

    fn add_suite(
        &mut self,
        name: &str,
        package: &Package,
        manifest: &mut Manifest,
        root: &Utf8Path,
    ) -> Result<()> {
        let target = package.targets.iter().find(|it| it.is_test() && it.name == name);
        let path = target.map_or_else(
            || normalise(&folder_of(package).join(format!("tests/{name}.rs"))),
            |target| target.src_path.clone(),
        );
        let (shown, text) = (way_to(&path, root), suite(package));
        if manifest.has_harnessless_test(name) {
            self.done.push(format!("Kept {shown}"));
            return Ok(());
        }
        // An interrupted `init` leaves the suite without its target.
        let is_ours = fs::read_to_string(&path).is_ok_and(|old| old == text);
        if (target.is_some() || path.symlink_metadata().is_ok()) && !is_ours {
            return Err(usage(format!(
                "{shown} is already there. Give the suite another name with `--name`"
            )));
        }
        manifest.add_test(name, package.edition);
        self.done.push(format!("Wrote {shown}"));
        self.files.push((path, text));
        Ok(())
    }

    fn ignore_output(&mut self, root: &Utf8Path) {
        use gitignore::FILE;
        if gitignore::is_settled(repository_of(root), root) {
            return;
        }
        let path = root.join(FILE);
        match gitignore::extended(&path) {
            Ok(text) => {
                self.done.push(format!("Added {DEFAULT_FOLDER} to {FILE}"));
                self.files.push((path, text));
            }
            Err(error) => {
                self.notes.push(format!("add {DEFAULT_FOLDER} to {FILE} yourself: {error}."))
            }
        }
    }

    fn add_workflow(&mut self, source: &Source, root: &Utf8Path) {
        let repository = repository_of(root);
        let path = repository.join(workflow::PATH);
        let shown = way_to(&path, root);
        if path.symlink_metadata().is_ok() {
            self.done.push(format!("Kept {shown}"));
            return;
        }
        if source.is_only_here(repository) {
            self.notes.push(format!(
                "GitHub cannot reach {source}. Before you push, name a git URL in its\n\
                 place, in Cargo.toml and in {shown}."
            ));
        }
        self.done.push(format!("Wrote {shown}"));
        self.files.push((path, workflow::text(source, repository, root)));
    }
}

/// Inputs and views derive serde's traits.
fn add_serde(package: &Package, manifests: &mut Manifests) {
    let derives = |it: &Dependency| it.features.iter().any(|feature| feature == "derive");
    if usable(package, "serde").any(derives) || manifests.own.add_dev_feature("serde", "derive") {
        return;
    }
    let mut entry = match manifests.root().shared("serde") {
        Some(_) => inherited(),
        None => InlineTable::from_iter([("version", "1")]),
    };
    entry.insert("features", Value::Array(Array::from_iter(["derive"])));
    manifests.own.add_dev_dependency("serde", entry.into());
}

fn library(package: &Package) -> Option<&Target> {
    package.targets.iter().find(|it| it.is_lib() || it.is_rlib() || it.is_dylib())
}

fn crate_name(package: &Package) -> String {
    library(package).map_or(package.name.as_str(), |target| &target.name).replace('-', "_")
}

fn suite(package: &Package) -> String {
    let renamed = usable(package, HARNESS).find_map(|it| it.rename.as_deref());
    let harness = renamed.unwrap_or(HARNESS).replace('-', "_");
    let import = match package.edition {
        Edition::E2015 => {
            format!("extern crate {harness};\nextern crate serde;\n\nuse {harness}::")
        }
        _ => format!("use {harness}::"),
    };
    SUITE
        .replace("\r\n", "\n")
        .replace("use playproof::", &import)
        .replace("{crate}", &crate_name(package))
}

fn advice_on_library(package: &Package) -> Option<String> {
    let (name, import) = (&package.name, crate_name(package));
    if library(package).is_some() {
        None
    } else if package.targets.iter().any(|it| it.is_cdylib() || it.is_staticlib()) {
        Some(format!(
            "a test cannot link the library of {name}. Add \"rlib\" to its `crate-type` in Cargo.toml."
        ))
    } else {
        Some(format!(
            "{name} has no library, and a test cannot import from a program. To test your game:\n  \
             1. Create src/lib.rs, and move the `mod` lines of the rules there as `pub mod`.\n  \
             2. In src/main.rs and in the suite, import them with `use {import}::...`.\n\
             Cargo.toml needs no change, and `cargo run` works as before."
        ))
    }
}

/// Writes through a link, and keeps the permissions of a file that is there.
fn save(path: &Utf8Path, text: &str) -> Result<()> {
    let path = path.canonicalize_utf8().unwrap_or(path.to_owned());
    let permissions = path.metadata().map(|old| old.permissions());
    anyhow::ensure!(!permissions.as_ref().is_ok_and(|it| it.readonly()), "it is read-only");
    write_atomically(&path, text)?;
    permissions.into_iter().try_for_each(|old| Ok(fs::set_permissions(&path, old)?))
}
