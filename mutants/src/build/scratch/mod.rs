//! Our own copies of the workspace. The user's files are only ever read.

mod copy;
mod listing;
pub mod manifest;
mod stamps;

use std::fs::{self, File, TryLockError};
use std::io;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};

pub use self::copy::{make_link, set_time};
pub use self::listing::is_tools_folder;
use self::listing::{Entries, Entry};
use self::stamps::{Stamp, StampCache};
use crate::files::{cache_dir, digest, normalise, remove};
use crate::project::Project;
use crate::source::Source;

/// A project's builds are kept for the next run, and removed when it has not been used this long.
const KEEP_UNUSED: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// In a project's folder: the path of the workspace. It is locked while a run uses the folder.
const LOCK_FILE: &str = "playproof.lock";

/// The folder in which one project is copied and built, and the list of what is copied.
pub struct Scratch {
    pub folder: Utf8PathBuf,
    root: Utf8PathBuf,
    entries: Entries,
    /// For each copied file, the stamp of the original that it equals.
    copies: StampCache,
    digests: StampCache,
    /// Declared last, so that the caches above are saved on drop while it is still held.
    _lock: File,
}

impl Scratch {
    /// Takes the project's folder, waiting for any other run to finish with it.
    pub fn open(project: &Project, work_dir: Option<&Utf8Path>) -> Result<Scratch> {
        let root = &project.root;
        let all = work_dir
            .map_or_else(|| Ok(cache_dir()?.join("projects")), |dir| anyhow::Ok(dir.to_owned()))?;
        let all = normalise(&Utf8PathBuf::try_from(std::path::absolute(all)?)?);
        let folder = all.join(digest(root));
        let lock = || {
            fs::create_dir_all(&folder)?;
            let lock = File::options().append(true).create(true).open(folder.join(LOCK_FILE))?;
            if let Err(TryLockError::WouldBlock) = lock.try_lock() {
                eprintln!("Waiting for another run on {root} to end");
                lock.lock()?;
            }
            lock.set_len(0)?;
            io::Write::write_all(&mut &lock, root.as_str().as_bytes())?;
            io::Result::Ok(lock)
        };
        let _lock = lock().with_context(|| format!("cannot use the work folder {folder}"))?;
        remove_unused(&all);
        let entries = listing::list(project, &all)?;
        let [copies, digests] =
            ["copies.json", "digests.json"].map(|name| StampCache::open(folder.join(name)));
        Ok(Scratch { folder, root: root.clone(), entries, copies, digests, _lock })
    }

    /// The same folder and builds, for another state of the project.
    pub fn reopen(self, project: &Project) -> Result<Scratch> {
        let entries = listing::list(project, self.folder.parent().unwrap_or(&self.folder))?;
        Ok(Scratch { root: project.root.clone(), entries, ..self })
    }

    /// An empty folder of ours.
    pub fn fresh_folder(&self, name: &str) -> Result<Utf8PathBuf> {
        let folder = self.folder.join(name);
        remove(&folder)
            .and_then(|()| fs::create_dir_all(&folder))
            .with_context(|| format!("cannot create {folder}"))?;
        Ok(folder)
    }

    /// The digest of a file's contents, in the workspace or not. It is read only if it has changed.
    pub fn digest_of(&self, path: &Utf8Path) -> Result<String> {
        let read = || {
            let data = path.metadata()?;
            if !data.is_file() {
                // Reading a pipe might never end.
                return Err(io::Error::other("it is not a file"));
            }
            let stamp = Stamp::of(&data);
            if let Some(digest) = self.digests.recall(path, &stamp) {
                return Ok(digest);
            }
            let digest = stamps::digest_contents(path)?;
            self.digests.note(path, stamp, digest.clone());
            Ok(digest)
        };
        read().with_context(|| format!("cannot read {path}"))
    }

    /// Changes when any of the user's files does.
    pub fn stamp(&self) -> Vec<(&Utf8Path, u64, Option<SystemTime>)> {
        let files = self.entries.iter().filter(|(_, entry)| !matches!(entry, Entry::Folder));
        let stamps = files
            .filter_map(|(path, _)| Some((path.as_path(), self.root.join(path).metadata().ok()?)));
        stamps.map(|(path, data)| (path, data.len(), stamps::changed(&data))).collect()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Utf8Path> {
        self.entries.keys().map(Utf8PathBuf::as_path)
    }

    /// The packages' Rust files, and their Markdown files, which may hold doctests.
    pub fn sources(&self, project: &Project) -> Vec<Arc<Source>> {
        let mut paths = Vec::from_iter(self.paths().map(Utf8Path::to_owned));
        // A linked folder may lie in no package, or in another, and still hold this one's code.
        for (link, entry) in &self.entries {
            if let Entry::Link(target) = entry
                && !link.starts_with(target)
            {
                let behind = listing::below(&self.entries, target).map(|(_, _, rest)| rest);
                let code = behind.filter(|rest| rest.extension() == Some("rs"));
                paths.extend(code.map(|rest| link.join(rest)));
            }
        }
        let paths = paths.iter().filter(|path| {
            matches!(path.extension(), Some("rs" | "md")) && project.package_of(path).is_some()
        });
        // What is not UTF-8 is not a source file, whatever its name.
        paths.filter_map(|path| Source::read(&self.root, path).ok()).collect()
    }
}

/// When anything under `folder` last changed.
pub fn last_change(folder: &Utf8Path) -> Option<SystemTime> {
    let paths = walk(folder, false, |_| true).ok()?.into_iter().map(|(path, _)| folder.join(path));
    paths
        .chain([folder.to_owned()])
        .filter_map(|path| path.symlink_metadata().and_then(|data| data.modified()).ok())
        .max()
}

/// Everything under `folder` that `enters` accepts, relative to it, parents first.
pub fn walk(
    folder: &Utf8Path,
    obeys_gitignore: bool,
    enters: impl Fn(&Utf8Path) -> bool + Send + Sync + 'static,
) -> Result<Vec<(Utf8PathBuf, fs::FileType)>> {
    let mut walker = ignore::WalkBuilder::new(folder);
    walker.standard_filters(obeys_gitignore).hidden(false).ignore(false);
    walker.filter_entry(move |entry| Utf8Path::from_path(entry.path()).is_some_and(&enters));
    let found = walker.build().skip(1).map(|entry| {
        let entry = entry.with_context(|| format!("cannot list {folder}"))?;
        let path =
            Utf8Path::from_path(entry.path()).and_then(|path| path.strip_prefix(folder).ok());
        path.map(Utf8Path::to_owned)
            .zip(entry.file_type())
            .with_context(|| format!("cannot list {}", entry.path().display()))
    });
    found.collect()
}

fn remove_unused(all: &Utf8Path) {
    for folder in all.read_dir_utf8().into_iter().flatten().flatten().map(|entry| entry.into_path())
    {
        let Ok(lock) = File::open(folder.join(LOCK_FILE)) else { continue };
        let Ok(root) = io::read_to_string(&lock) else { continue };
        let age = lock
            .metadata()
            .and_then(|data| data.modified())
            .ok()
            .and_then(|used| used.elapsed().ok());
        let is_ours = folder.file_name() == Some(&digest(Utf8Path::new(&root)));
        if is_ours
            && (!Utf8Path::new(&root).exists() || age > Some(KEEP_UNUSED))
            && lock.try_lock().is_ok()
        {
            // What cannot be removed now is tried again by the next run.
            let _ = fs::remove_dir_all(&folder);
        }
    }
}
