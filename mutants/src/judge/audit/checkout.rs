//! The project as it was at an earlier revision, in a folder of ours.
//!
//! It holds what `git stash --include-untracked` and a checkout would leave, so ignored files stay.
//! The workspace is copied. What surrounds it is symlinked, so that relative paths out of it still
//! resolve.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};

use crate::build::scratch::{self, Scratch};
use crate::files;
use crate::project::external::ExternalInputs;
use crate::project::git::Changes;
use crate::project::{Project, cargo_config};

/// A file of this size is an asset. It is linked, since the checkout is only ever read.
const LINKED_BYTES_MIN: u64 = 1 << 20;

pub struct Checkout {
    /// The user's folder that contains everything the project uses. `folder` is our version of it.
    real: Utf8PathBuf,
    folder: Utf8PathBuf,
}

enum Part {
    Folder,
    Copy,
    Link(Utf8PathBuf),
}

impl Checkout {
    pub fn make(project: &Project, scratch: &Scratch, changes: &Changes) -> Result<Checkout> {
        let ExternalInputs { packages, settings, .. } = ExternalInputs::of(project)?;
        let home = cargo_config::home(&project.folder);
        // Cargo finds these from the checkout by itself, and must not find them twice.
        let is_found_anyway = |folder: &Utf8Path| {
            home.as_deref() == Some(folder)
                || (folder.ends_with(".cargo")
                    && folder.parent().is_some_and(|it| scratch.folder.starts_with(it)))
        };
        let settings = settings.iter().filter(|it| !it.parent().is_some_and(is_found_anyway));
        let used = Vec::from_iter(settings.chain(&packages).map(|it| files::normalise(it)));
        let holds_all = |folder: &&Utf8Path| used.iter().all(|path| path.starts_with(folder));
        let real = changes.top().ancestors().find(holds_all).unwrap_or(changes.top());
        let folder = scratch.folder.join("revision").join(real.file_name().unwrap_or("root"));
        let checkout = Checkout { real: real.to_owned(), folder };

        let mut parts = checkout.plan(project, scratch, changes)?;
        parts.retain(|path, part| !matches!(part, Part::Link(_)) || !is_found_anyway(path));
        checkout
            .build(&parts, scratch)
            .with_context(|| format!("cannot write in {}", checkout.folder))?;
        changes.check_out(|top| checkout.path_of(top), &scratch.folder.join("revision.index"))?;
        checkout.redirect_settings(changes.top(), &parts, changes)?;
        Ok(checkout)
    }

    /// Maps an absolute path into the checkout. A path outside `real` is returned unchanged.
    pub fn path_of(&self, real: &Utf8Path) -> Utf8PathBuf {
        let inside = files::within(&self.real, real);
        inside.map_or_else(|| real.to_owned(), |path| files::normalise(&self.folder.join(path)))
    }

    /// Decides whether each unchanged path becomes a folder, a copy or a link.
    fn plan(
        &self,
        project: &Project,
        scratch: &Scratch,
        changes: &Changes,
    ) -> Result<BTreeMap<Utf8PathBuf, Part>> {
        let (root, changed) = (&project.root, BTreeSet::from_iter(changes.paths()));
        let outside = changed.iter().filter(|path| !path.starts_with(root)).chain([root]);
        let opened = outside.flat_map(|path| path.ancestors().skip(1));
        let opened = BTreeSet::from_iter(opened.filter(|it| it.starts_with(&self.real)));
        let mut parts = BTreeMap::new();
        for &folder in &opened {
            let entries = folder.read_dir_utf8().into_iter().flatten().flatten();
            parts.extend(entries.map(|it| (it.path().to_owned(), Part::Link(it.into_path()))));
        }
        parts.extend(opened.into_iter().chain([&**root]).map(|it| (it.to_owned(), Part::Folder)));
        for path in scratch.paths().map(|path| root.join(path)) {
            let is_in_a_folder =
                path.parent().is_some_and(|it| matches!(parts.get(it), Some(Part::Folder)));
            let Ok(data) = path.symlink_metadata() else { continue };
            let part = match () {
                () if !is_in_a_folder => continue,
                () if data.is_dir() => Part::Folder,
                () if data.is_symlink() => {
                    let target = path.read_link_utf8()?;
                    let full = files::normalise(&path.with_file_name(&target));
                    let is_at_home = target.is_relative() && full.starts_with(&self.real);
                    Part::Link(if is_at_home { target } else { self.path_of(&full) })
                }
                () if cfg!(unix) && data.len() >= LINKED_BYTES_MIN => Part::Link(path.clone()),
                () => Part::Copy,
            };
            parts.insert(path, part);
        }
        parts.retain(|path, _| !path.ancestors().any(|it| changed.contains(it)));
        Ok(parts)
    }

    /// Creates the planned parts, keeping those that are already up to date.
    fn build(&self, parts: &BTreeMap<Utf8PathBuf, Part>, scratch: &Scratch) -> Result<()> {
        fs::create_dir_all(&self.folder)?;
        for (path, kind) in scratch::walk(&self.folder, false, |_| true)? {
            let (real, ours) = (self.real.join(&path), self.folder.join(&path));
            let is_right = match parts.get(&real) {
                Some(Part::Folder) => kind.is_dir(),
                Some(Part::Link(target)) => ours.read_link_utf8().is_ok_and(|old| old == *target),
                Some(Part::Copy) => {
                    kind.is_file()
                        && real.metadata()?.permissions() == ours.metadata()?.permissions()
                        && scratch.digest_of(&real)? == scratch.digest_of(&ours)?
                }
                None => false,
            };
            if !is_right {
                files::remove(&ours)?;
            }
        }
        for (real, part) in parts {
            let ours = self.folder.join(real.strip_prefix(&self.real)?);
            match part {
                _ if ours.symlink_metadata().is_ok() => {}
                Part::Folder => fs::create_dir(&ours)?,
                Part::Copy => _ = fs::copy(real, &ours)?,
                Part::Link(target) => link(target, real, &ours)?,
            }
        }
        Ok(())
    }

    /// Rewrites absolute paths into the repository, which would otherwise lead to the user's
    /// current files.
    fn redirect_settings(
        &self,
        top: &Utf8Path,
        parts: &BTreeMap<Utf8PathBuf, Part>,
        changes: &Changes,
    ) -> Result<()> {
        let copied = parts.iter().filter(|(_, part)| matches!(part, Part::Copy));
        for real in copied.map(|(path, _)| path.clone()).chain(changes.paths()) {
            let ours = self.folder.join(real.strip_prefix(&self.real)?);
            let is_setting = real.ends_with("Cargo.toml") || real.iter().any(|it| it == ".cargo");
            let text = (is_setting && !ours.is_symlink()).then(|| fs::read_to_string(&ours).ok());
            let Some(text) = text.flatten() else { continue };
            let redirected = ["/", "\"", "'"].iter().fold(text.clone(), |text, end| {
                let starts = ["\"", "'"].iter();
                starts.fold(text, |text, start| {
                    text.replace(
                        &format!("{start}{top}{end}"),
                        &format!("{start}{}{end}", self.path_of(top)),
                    )
                })
            });
            if redirected != text {
                files::remove(&ours).and_then(|()| fs::write(&ours, redirected))?;
            }
        }
        Ok(())
    }
}

#[cfg(unix)]
fn link(target: &Utf8Path, _real: &Utf8Path, link: &Utf8Path) -> std::io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Creating a symlink needs a privilege on Windows. Without it, a revision that needs the link's
/// target fails to build, and then every survivor fails the audit.
#[cfg(not(unix))]
fn link(target: &Utf8Path, real: &Utf8Path, link: &Utf8Path) -> std::io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};
    _ = if real.is_dir() { symlink_dir(target, link) } else { symlink_file(target, link) };
    Ok(())
}
