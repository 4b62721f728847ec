//! Our own copies of the workspace. The user's files are only ever read.

mod stamps;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs::{self, File, TryLockError};
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::io;
use std::sync::{Arc, Mutex};
use std::time::{Duration, SystemTime};

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Component, Utf8Path, Utf8PathBuf};

use self::stamps::{Ledger, Stamp};
use crate::exit::usage;
use crate::mutant::Source;
use crate::project::Project;

/// A project's builds are kept for the next run, and removed when it has not been used this long.
const KEEP_UNUSED: Duration = Duration::from_secs(14 * 24 * 60 * 60);

/// In a project's folder: the path of the workspace. It is locked while a run uses the folder.
const LOCK_FILE: &str = "playproof.lock";

const ASSET_BYTES_MIN: u64 = 1 << 20;

const VCS_FOLDERS: [&str; 6] = [".bzr", ".git", ".hg", ".jj", ".pijul", ".svn"];

pub fn cache_dir() -> Result<Utf8PathBuf> {
    let cache = dirs::cache_dir()
        .ok_or_else(|| usage("there is no cache folder, since HOME is not set"))?;
    Ok(Utf8PathBuf::try_from(cache)?.join("playproof"))
}

/// A short name for a value, the same in every run of one build of this program.
pub fn digest(value: impl Hash) -> String {
    format!("{:016x}", BuildHasherDefault::<DefaultHasher>::default().hash_one(value))
}

/// The path without `.` and, where that is possible, `..`.
pub fn normalise(path: &Utf8Path) -> Utf8PathBuf {
    let mut plain = Utf8PathBuf::new();
    for part in path.components() {
        match part {
            Utf8Component::CurDir => {}
            Utf8Component::ParentDir if plain.file_name().is_some() => _ = plain.pop(),
            _ => plain.push(part),
        }
    }
    plain
}

/// The folder in which one project is copied and built, and the list of what is copied.
pub struct Scratch {
    pub folder: Utf8PathBuf,
    root: Utf8PathBuf,
    entries: BTreeMap<Utf8PathBuf, Entry>,
    /// The copies that this run has compared, and their times then. Assets are read only once.
    compared: Mutex<HashMap<Utf8PathBuf, SystemTime>>,
    digests: Ledger,
    /// Last, so that the ledgers are written while it is held.
    _lock: File,
}

enum Entry {
    Folder,
    File,
    /// A file that must differ in the copy.
    Rewritten(String),
    Link(Utf8PathBuf),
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
        let entries = list_entries(project, &all)?;
        let digests = Ledger::open(folder.join("digests.json"));
        Ok(Scratch {
            folder,
            root: root.clone(),
            entries,
            compared: Mutex::default(),
            digests,
            _lock,
        })
    }

    /// An empty folder of ours.
    pub fn fresh_folder(&self, name: &str) -> Result<Utf8PathBuf> {
        let folder = self.folder.join(name);
        remove(&folder)
            .and_then(|()| fs::create_dir_all(&folder))
            .with_context(|| format!("cannot create {folder}"))?;
        Ok(folder)
    }

    fn copy_unless_compared(&self, from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
        let compared = || self.compared.lock().expect("no worker panics while it holds this");
        let time = || to.metadata()?.modified();
        if time().is_ok_and(|time| compared().get(to) == Some(&time)) {
            return Ok(());
        }
        copy_if_changed(from, to)?;
        // An edit within one tick of the clock would keep the time, but no source is this large.
        if to.metadata()?.len() > ASSET_BYTES_MIN {
            compared().insert(to.to_owned(), time()?);
        }
        Ok(())
    }

    /// The digest of a file's contents, in the workspace or not. It is read only if it has changed.
    #[allow(dead_code, reason = "for the audit")]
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
        stamps.map(|(path, data)| (path, data.len(), data.modified().ok())).collect()
    }

    pub fn paths(&self) -> impl Iterator<Item = &Utf8Path> {
        self.entries.keys().map(Utf8PathBuf::as_path)
    }

    /// The packages' Rust files, and their Markdown files, which may hold doctests.
    pub fn sources(&self, project: &Project) -> Vec<Arc<Source>> {
        let paths = self.paths().filter(|path| {
            matches!(path.extension(), Some("rs" | "md")) && project.package_of(path).is_some()
        });
        // What is not UTF-8 is not a source file, whatever its name.
        paths.filter_map(|path| Source::read(&self.root, path).ok()).collect()
    }

    /// Makes `tree` a copy of the workspace, but for the given files. A file that is already right
    /// is left alone, so that cargo does not build it again.
    pub fn copy_into<'a>(
        &self,
        tree: &Utf8Path,
        edited: impl IntoIterator<Item = (&'a Utf8Path, &'a str)>,
    ) -> Result<()> {
        let edited: BTreeMap<_, _> = edited.into_iter().collect();
        fs::create_dir_all(tree).with_context(|| format!("cannot create {tree}"))?;
        // A link is replaced by what it leads to if an edit lies behind it: it may lead to the user's files.
        let opened: BTreeSet<_> = edited.keys().flat_map(|path| path.ancestors()).collect();
        for (path, kind) in walk(tree, false, |_| true)? {
            let is_kept = match self.entries.get(&path) {
                Some(Entry::Folder) => kind.is_dir(),
                Some(Entry::File | Entry::Rewritten(_)) => kind.is_file(),
                Some(Entry::Link(target)) => {
                    !opened.contains(path.as_path())
                        && tree.join(&path).read_link_utf8().is_ok_and(|old| old == *target)
                }
                None => path == "Cargo.lock",
            };
            if !is_kept {
                remove(&tree.join(&path))
                    .with_context(|| format!("cannot remove {path} from {tree}"))?;
            }
        }
        for (path, entry) in &self.entries {
            let (from, to) = (self.root.join(path), tree.join(path));
            let copied = match entry {
                Entry::Link(_) if opened.contains(path.as_path()) => copy_all(&from, &to),
                _ if edited.contains_key(path.as_path()) => Ok(()),
                Entry::Folder => fs::create_dir_all(&to),
                Entry::File => self.copy_unless_compared(&from, &to),
                Entry::Rewritten(text) => write_if_changed(&to, text),
                Entry::Link(_) if to.is_symlink() => Ok(()),
                Entry::Link(target) => link(target, &from, &to),
            };
            copied.with_context(|| format!("cannot copy {from} to {to}"))?;
        }
        for (path, text) in edited {
            write_if_changed(&tree.join(path), text)
                .with_context(|| format!("cannot write {path} in {tree}"))?;
        }
        Ok(())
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

fn list_entries(project: &Project, work_dir: &Utf8Path) -> Result<BTreeMap<Utf8PathBuf, Entry>> {
    let (root, copies_vcs) = (&project.root, project.config.copy_vcs);
    let left_out = [
        project.metadata.target_directory.clone(),
        work_dir.to_owned(),
        root.join("playproof.out"),
    ];
    let enters = move |path: &Utf8Path| {
        let name = path.file_name().unwrap_or_default();
        let is_output = name.starts_with("mutants.out")
            || path.join("CACHEDIR.TAG").exists()
            || left_out.iter().any(|out| out == path);
        !is_output && (copies_vcs || !VCS_FOLDERS.contains(&name))
    };
    let mut entries = BTreeMap::new();
    for (path, kind) in walk(root, project.config.gitignore, enters)? {
        let full = root.join(&path);
        let entry = match () {
            () if kind.is_dir() => Entry::Folder,
            () if kind.is_symlink() => {
                let target = full.read_link_utf8()?;
                let absolute = normalise(&full.with_file_name(&target));
                Entry::Link(if target.is_relative() && absolute.starts_with(root) {
                    target
                } else {
                    absolute
                })
            }
            () if !kind.is_file() => continue,
            () if path.file_name() == Some("Cargo.toml") => {
                crate::manifest::relocate(&full, root).map_or(Entry::File, Entry::Rewritten)
            }
            () => Entry::File,
        };
        entries.insert(path, entry);
    }
    Ok(entries)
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

pub fn remove(path: &Utf8Path) -> io::Result<()> {
    match path.symlink_metadata() {
        Ok(data) if data.is_dir() => fs::remove_dir_all(path),
        Ok(_) => fs::remove_file(path),
        Err(_) => Ok(()),
    }
}

fn write_if_changed(path: &Utf8Path, text: &str) -> io::Result<()> {
    if fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        Ok(())
    } else {
        fs::write(path, text)
    }
}

fn copy_if_changed(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    let (bytes, mode) = (fs::read(from)?, from.metadata()?.permissions());
    if !fs::read(to).is_ok_and(|old| old == bytes) {
        remove(to)?;
        // Not `fs::copy`, which on some systems keeps the old time and so hides the change from cargo.
        fs::write(to, bytes)?;
    }
    if mode.readonly() { Ok(()) } else { fs::set_permissions(to, mode) }
}

fn copy_all(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    if !from.is_dir() {
        return copy_if_changed(from, to);
    }
    fs::create_dir_all(to)?;
    from.read_dir_utf8()?.try_for_each(|entry| {
        entry.and_then(|entry| copy_all(entry.path(), &to.join(entry.file_name())))
    })
}

#[cfg(unix)]
fn link(target: &Utf8Path, _original: &Utf8Path, link: &Utf8Path) -> io::Result<()> {
    std::os::unix::fs::symlink(target, link)
}

/// Making a link needs a privilege on Windows.
#[cfg(not(unix))]
fn link(_target: &Utf8Path, original: &Utf8Path, link: &Utf8Path) -> io::Result<()> {
    copy_all(original, link)
}
