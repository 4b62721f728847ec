//! Brings a copy of the workspace up to date. What is already right keeps its time, so that cargo
//! does not build it again, and whatever has changed gets a new one.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};
use std::io::{self, BufRead, Read};
use std::time::SystemTime;

use anyhow::{Context, Result, ensure};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};

use super::listing::{Entries, Entry, unfold};
use super::stamps::{self, Stamp};
use super::{Scratch, walk};
use crate::files::{remove, resolve};

/// After copying more than this, wait one timestamp tick, so that the copies' stamps can be trusted
/// and later runs need not compare their contents.
const AWAITED_BYTES_MIN: u64 = 1 << 20;

/// A copy that was found or made equal to its original.
struct Checked {
    path: Utf8PathBuf,
    bytes: u64,
    stamp: Stamp,
    original: Stamp,
}

impl Scratch {
    /// Makes `tree` a copy of the workspace, but for the given files. As with a real edit, every
    /// name that leads to such a file gets its text, unless that name is given a text of its own.
    pub fn copy_into<'a>(
        &self,
        tree: &Utf8Path,
        edited: impl IntoIterator<Item = (&'a Utf8Path, &'a str)>,
    ) -> Result<()> {
        let edited: BTreeMap<_, _> = edited.into_iter().collect();
        let mut by_original = BTreeMap::new();
        for (&name, &text) in &edited {
            ensure!(name.is_relative(), "{name} is not a path within the workspace");
            by_original.entry(self.original(name)).or_insert((name, text));
        }
        let disputed = self.disputed(edited.iter().map(|(name, text)| (*name, *text)));
        let disputed = BTreeSet::from_iter(disputed.into_iter().flat_map(Utf8Path::ancestors));
        // Making a link needs a privilege on Windows.
        let entries = self.unfolded(|link| !cfg!(unix) || disputed.contains(link));

        fs::create_dir_all(tree).with_context(|| format!("cannot create {tree}"))?;
        let was_empty = clear(tree, &entries)?;
        let (mut checked, mut written) = (Vec::new(), BTreeSet::new());
        for (path, entry) in entries.iter() {
            let (own_text, to) = (edited.get(path.as_path()).copied(), tree.join(path));
            let copied = match entry {
                Entry::Folder => fs::create_dir_all(&to),
                Entry::Rewritten(text) => write_if_changed(&to, own_text.unwrap_or(text)),
                Entry::File(from) => match own_text.or(by_original.get(from).map(|it| it.1)) {
                    Some(text) => {
                        written.insert(from);
                        write_if_changed(&to, text).and_then(|()| copy_mode(from, &to))
                    }
                    None => self.copy_if_changed(from, &to).map(|copy| checked.extend(copy)),
                },
                Entry::Link(_) => Ok(()),
            };
            copied.with_context(|| format!("cannot copy {} to {to}", self.root.join(path)))?;
        }
        for (path, entry) in entries.iter() {
            if let (Entry::Link(target), link) = (entry, tree.join(path))
                && !link.is_symlink()
            {
                if !was_empty {
                    renew(tree, &tree.join(target))?;
                }
                make_link(&way_from(path, target), &link)
                    .with_context(|| format!("cannot create {link}"))?;
            }
        }
        for (_, (name, text)) in by_original.iter().filter(|(from, _)| !written.contains(from)) {
            write_if_changed(&tree.join(name), text)
                .with_context(|| format!("cannot write {name} in {tree}"))?;
        }
        self.remember(checked);
        Ok(())
    }

    /// The paths that are links to one file but are given different texts. They become separate
    /// files in the copy, so a mutant woven into one does not appear in the other, as its real edit
    /// would.
    pub fn disputed<'a>(
        &self,
        edited: impl IntoIterator<Item = (&'a Utf8Path, &'a str)>,
    ) -> BTreeSet<&'a Utf8Path> {
        let mut files = BTreeMap::<_, Vec<_>>::new();
        for (name, text) in edited {
            files.entry(self.original(name)).or_default().push((name, text));
        }
        let disputed =
            files.into_values().filter(|names| names.iter().any(|it| it.1 != names[0].1));
        disputed.flatten().map(|(name, _)| name).collect()
    }

    fn original(&self, name: &Utf8Path) -> Utf8PathBuf {
        resolve(&self.root.join(name))
    }

    /// The entries, with copies in place of the chosen links.
    fn unfolded(&self, is_chosen: impl Fn(&Utf8Path) -> bool) -> Cow<'_, Entries> {
        let mut entries = Cow::Borrowed(&self.entries);
        for (path, entry) in &self.entries {
            if matches!(entry, Entry::Link(_)) && is_chosen(path) {
                entries.to_mut().remove(path);
                unfold(&self.entries, path, path, &mut Vec::new(), entries.to_mut());
            }
        }
        entries
    }

    /// Returns `None` if neither file has changed since they were last found equal.
    fn copy_if_changed(&self, from: &Utf8Path, to: &Utf8Path) -> io::Result<Option<Checked>> {
        let data = from.metadata()?;
        let (original, old) = (Stamp::of(&data), to.metadata().ok());
        let known = old.as_ref().and_then(|old| self.copies.recall(to, &Stamp::of(old)));
        if known.is_some_and(|id| id == original.id) {
            return Ok(None);
        }
        if old.is_some_and(|old| old.len() == data.len()) && are_equal(from, to).unwrap_or(false) {
            copy_mode(from, to)?;
        } else {
            remove(to)?;
            fs::copy(from, to)?;
            copy_mode(from, to)?;
            // Some systems keep the original's time, which would hide the change from cargo.
            set_time(to, SystemTime::now())?;
        }
        let stamp = Stamp::of(&to.metadata()?);
        Ok(Some(Checked { path: to.to_owned(), bytes: data.len(), stamp, original }))
    }

    fn remember(&self, mut checked: Vec<Checked>) {
        checked.retain(|copy| copy.original.is_settled);
        let unsettled = checked.iter().filter(|copy| !copy.stamp.is_settled);
        if unsettled.map(|copy| copy.bytes).sum::<u64>() > AWAITED_BYTES_MIN {
            std::thread::sleep(stamps::TICK);
        }
        for Checked { path, stamp, original, .. } in checked {
            let now = path.metadata().ok().map(|data| Stamp::of(&data));
            if let Some(now) = now.filter(|now| now.id == stamp.id) {
                self.copies.note(&path, now, original.id);
            }
        }
    }
}

/// Removes what does not belong in the copy. Returns whether there was nothing in it.
fn clear(tree: &Utf8Path, entries: &Entries) -> Result<bool> {
    let mut found = walk(tree, false, |_| true)?;
    let was_empty = found.is_empty();
    found.retain(|(path, kind)| match entries.get(path) {
        Some(Entry::Folder) => !kind.is_dir(),
        Some(Entry::File(_) | Entry::Rewritten(_)) => !kind.is_file(),
        Some(Entry::Link(target)) => {
            !tree.join(path).read_link_utf8().is_ok_and(|old| old == way_from(path, target))
        }
        None => path != "Cargo.lock" || !kind.is_file(),
    });
    for (link, _) in found.iter().filter(|(_, kind)| kind.is_symlink()) {
        renew(tree, &tree.join(link))?;
    }
    for (path, _) in found {
        remove(&tree.join(&path)).with_context(|| format!("cannot remove {path} from {tree}"))?;
    }
    Ok(was_empty)
}

/// Touches everything behind a link that is added or removed. Cargo tracks the files that links
/// resolved to when it built, so it would not otherwise notice.
fn renew(tree: &Utf8Path, behind: &Utf8Path) -> Result<()> {
    let (tree, mut queue, mut seen) = (resolve(tree), vec![behind.to_owned()], BTreeSet::new());
    while let Some(path) = queue.pop().map(|path| resolve(&path)) {
        if !path.starts_with(&tree) || !seen.insert(path.clone()) {
            continue;
        }
        if path.is_file() {
            set_time(&path, SystemTime::now()).with_context(|| format!("cannot touch {path}"))?;
        }
        queue.extend(path.read_dir_utf8().into_iter().flatten().flatten().map(|it| it.into_path()));
    }
    Ok(())
}

/// What a link must say to lead to `target`. Both are from the top of the copy.
fn way_from(link: &Utf8Path, target: &Utf8Path) -> Utf8PathBuf {
    if target.is_absolute() {
        return target.to_owned();
    }
    let folder = link.parent().unwrap_or(link);
    let shared = folder.iter().zip(target).take_while(|(a, b)| a == b).count();
    let up = folder.iter().skip(shared).map(|_| "..");
    let way = Utf8PathBuf::from_iter(up.chain(target.iter().skip(shared)));
    if way.as_str().is_empty() { ".".into() } else { way }
}

fn write_if_changed(path: &Utf8Path, text: &str) -> io::Result<()> {
    let is_as_long = path.metadata().is_ok_and(|data| data.len() == text.len() as u64);
    if is_as_long && fs::read(path).is_ok_and(|old| old == text.as_bytes()) {
        return Ok(());
    }
    remove(path).and_then(|()| fs::write(path, text))
}

fn are_equal(a: &Utf8Path, b: &Utf8Path) -> io::Result<bool> {
    let (mut a, mut b, mut theirs) = (stamps::reader(a)?, File::open(b)?, Vec::new());
    loop {
        let ours = a.fill_buf()?;
        if ours.is_empty() {
            return Ok(b.read(&mut [0])? == 0);
        }
        theirs.resize(ours.len(), 0);
        b.read_exact(&mut theirs)?;
        if ours != theirs {
            return Ok(false);
        }
        a.consume(theirs.len());
    }
}

/// A copy is always writable: version control such as Perforce marks every file read-only.
fn copy_mode(from: &Utf8Path, to: &Utf8Path) -> io::Result<()> {
    let mut mode = from.metadata()?.permissions();
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        mode.set_mode(mode.mode() | 0o200);
    }
    #[cfg(not(unix))]
    #[allow(clippy::permissions_set_readonly_false, reason = "it warns of Unix")]
    mode.set_readonly(false);
    if to.metadata()?.permissions() == mode { Ok(()) } else { fs::set_permissions(to, mode) }
}

pub fn set_time(path: &Utf8Path, time: SystemTime) -> io::Result<()> {
    // Windows needs the right to write, and Unix does not.
    File::options().read(true).write(cfg!(windows)).open(path)?.set_modified(time)
}

pub fn make_link(target: &Utf8Path, link: &Utf8Path) -> io::Result<()> {
    #[cfg(unix)]
    return std::os::unix::fs::symlink(target, link);
    #[cfg(not(unix))]
    fs::copy(link.with_file_name(target), link).map(drop)
}
