//! Decides what a copy of the workspace holds. No link in it leads to a file of the user's.

use std::collections::BTreeMap;
use std::fs::{File, FileType};

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};

use super::walk;
use crate::files::resolve;
use crate::project::Project;

const VCS_FOLDERS: [&str; 6] = [".bzr", ".git", ".hg", ".jj", ".pijul", ".svn"];

/// By their paths from the top of the copy, parents first.
pub type Entries = BTreeMap<Utf8PathBuf, Entry>;

#[derive(Clone)]
pub enum Entry {
    Folder,
    /// The original, by a path without links.
    File(Utf8PathBuf),
    /// A file that must differ in the copy.
    Rewritten(String),
    /// What it leads to, from the top of the copy. Only a device has an absolute path.
    Link(Utf8PathBuf),
}

/// Whether a tool keeps this folder for itself.
pub fn is_tools_folder(path: &Utf8Path) -> bool {
    is_vcs(path) || is_cache(path)
}

fn is_vcs(path: &Utf8Path) -> bool {
    path.file_name().is_some_and(|name| VCS_FOLDERS.contains(&name))
}

fn is_cache(path: &Utf8Path) -> bool {
    path.join("CACHEDIR.TAG").exists()
}

struct Lister<'a, F> {
    root: &'a Utf8Path,
    enters: F,
    entries: Entries,
    /// The workspace and what is copied from outside it, each with its place in the copy.
    places: BTreeMap<Utf8PathBuf, Utf8PathBuf>,
}

pub fn list(project: &Project, work_dir: &Utf8Path) -> Result<Entries> {
    let (root, copies_vcs) = (&project.root, project.config.copy_vcs);
    let metadata = &project.metadata;
    let mut left_out =
        vec![metadata.target_directory.clone(), work_dir.to_owned(), root.join("playproof.out")];
    left_out.extend(metadata.build_directory.clone());
    left_out.extend(Vec::from_iter(left_out.iter().map(|path| resolve(path))));
    let enters = move |path: &Utf8Path| {
        let is_output = path.file_name().is_some_and(|name| name.starts_with("mutants.out"))
            || is_cache(path)
            || left_out.iter().any(|out| out == path);
        !is_output && (copies_vcs || !is_vcs(path))
    };
    let found = walk(root, project.config.gitignore, enters.clone())?;
    let real_root = resolve(root);
    let places = BTreeMap::from([(real_root.clone(), Utf8PathBuf::new())]);
    let mut lister = Lister { root, enters, entries: Entries::new(), places };
    for (path, kind) in found {
        lister.add(&path, &real_root.join(&path), kind)?;
    }
    Ok(lister.entries)
}

impl<F: Fn(&Utf8Path) -> bool> Lister<'_, F> {
    fn add(&mut self, path: &Utf8Path, original: &Utf8Path, kind: FileType) -> Result<()> {
        let entry = match () {
            () if kind.is_symlink() => return self.add_link(path, original),
            () if kind.is_dir() => Entry::Folder,
            () if !kind.is_file() => return Ok(()),
            () => (path.file_name() == Some("Cargo.toml"))
                .then(|| {
                    crate::build::scratch::manifest::relocate(&self.root.join(path), self.root)
                })
                .flatten()
                .map_or_else(|| Entry::File(original.to_owned()), Entry::Rewritten),
        };
        self.entries.insert(path.to_owned(), entry);
        Ok(())
    }

    fn add_link(&mut self, path: &Utf8Path, link: &Utf8Path) -> Result<()> {
        let written = link.read_link_utf8().with_context(|| format!("cannot follow {link}"))?;
        let target = resolve(&link.with_file_name(written));
        let place = target.ancestors().find_map(|above| {
            let below = target.strip_prefix(above).ok()?;
            Some(self.places.get(above)?.iter().chain(below).collect())
        });
        if let Some(place) = place {
            self.entries.insert(path.to_owned(), Entry::Link(place));
            return Ok(());
        }
        // A link that leads nowhere is left out, or a test could create its target.
        let Ok(kind) = target.metadata().map(|data| data.file_type()) else { return Ok(()) };
        let holds_everything = target.parent().is_none()
            || std::env::home_dir()
                .and_then(|home| home.canonicalize().ok())
                .is_some_and(|home| home.starts_with(&target));
        if !kind.is_dir() && !kind.is_file() {
            self.entries.insert(path.to_owned(), Entry::Link(target));
        } else if !holds_everything {
            self.add_external(path, &target, kind)?;
            self.places.insert(target, path.to_owned());
        }
        Ok(())
    }

    /// What cannot be read is left out, since the tests cannot read it either.
    fn add_external(&mut self, path: &Utf8Path, original: &Utf8Path, kind: FileType) -> Result<()> {
        if let Some(place) = self.places.get(original) {
            self.entries.insert(path.to_owned(), Entry::Link(place.clone()));
            return Ok(());
        }
        if kind.is_file() && File::open(original).is_err() {
            return Ok(());
        }
        self.add(path, original, kind)?;
        if kind.is_dir() {
            self.places.insert(original.to_owned(), path.to_owned());
            let children = original.read_dir_utf8().into_iter().flatten().flatten();
            let children = children.filter(|child| (self.enters)(child.path()));
            // In order, so that the same name gets the copy in every run.
            for (name, child) in
                BTreeMap::from_iter(children.map(|it| (it.file_name().to_owned(), it)))
            {
                self.add_external(&path.join(name), child.path(), child.file_type()?)?;
            }
        }
        Ok(())
    }
}

/// The entry at `top` and those that it holds, each also with its path from there.
pub fn below<'a>(
    entries: &'a Entries,
    top: &Utf8Path,
) -> impl Iterator<Item = (&'a Utf8PathBuf, &'a Entry, &'a Utf8Path)> {
    let onwards = entries.range(top.to_owned()..);
    onwards.map_while(move |(path, entry)| Some((path, entry, path.strip_prefix(top).ok()?)))
}

/// Adds a copy of `from` and all that it holds as `to`, with copies in place of links. `followed`
/// holds the links on the way here: one that leads in a circle would never end, and is left out.
pub fn unfold<'a>(
    entries: &'a Entries,
    from: &Utf8Path,
    to: &Utf8Path,
    followed: &mut Vec<&'a Utf8Path>,
    unfolded: &mut Entries,
) {
    for (path, entry, rest) in below(entries, from) {
        let place = Utf8PathBuf::from_iter(to.iter().chain(rest));
        match entry {
            Entry::Link(target)
                if followed.contains(&path.as_path()) || path.starts_with(target) => {}
            Entry::Link(target) => {
                followed.push(path);
                unfold(entries, target, &place, followed, unfolded);
                followed.pop();
            }
            _ => _ = unfolded.insert(place, entry.clone()),
        }
    }
}
