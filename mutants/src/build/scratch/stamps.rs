//! Caches facts about files until they change, so that no run reads a large asset twice.

use std::collections::HashMap;
use std::fs::{self, File, Metadata};
use std::hash::{DefaultHasher, Hasher};
use std::io::{self, BufRead, BufReader};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, SystemTime};

use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};

use crate::files::digest;

/// File times advance in ticks, which are shorter than this.
pub const TICK: Duration = Duration::from_millis(20);
/// The same, where a file system counts whole seconds.
const COARSE_TICK: Duration = Duration::from_secs(2);

const BUFFER_BYTES: usize = 64 << 10;

/// One state of a file.
pub struct Stamp {
    pub id: String,
    /// Whether any later edit is sure to change the id. An edit within the same timestamp tick
    /// might not.
    pub is_settled: bool,
}

impl Stamp {
    pub fn of(data: &Metadata) -> Stamp {
        let changed = changed(data);
        let is_settled = changed.is_some_and(|time| {
            let since_epoch = time.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_default();
            let tick = if since_epoch.subsec_nanos() == 0 { COARSE_TICK } else { TICK };
            time.elapsed().is_ok_and(|age| age >= tick)
        });
        #[cfg(unix)]
        let identity = std::os::unix::fs::MetadataExt::ino(data);
        #[cfg(not(unix))]
        let identity = data.created().ok();
        Stamp { id: digest((data.len(), data.modified().ok(), changed, identity)), is_settled }
    }
}

/// When a file last changed. On Unix no program can set this back.
pub fn changed(data: &Metadata) -> Option<SystemTime> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        let time = Duration::new(data.ctime().try_into().ok()?, data.ctime_nsec().try_into().ok()?);
        SystemTime::UNIX_EPOCH.checked_add(time)
    }
    #[cfg(not(unix))]
    data.modified().ok()
}

/// Maps a file to a string, such as its digest, until the file's stamp changes. It is saved between
/// runs.
pub struct StampCache {
    file: Utf8PathBuf,
    state: Mutex<State>,
}

struct State {
    /// A stamp's id, and the fact.
    facts: HashMap<Utf8PathBuf, (String, String)>,
    is_dirty: bool,
}

impl StampCache {
    /// A missing or damaged cache file costs only time.
    pub fn open(file: Utf8PathBuf) -> StampCache {
        let facts = fs::read(&file).ok().and_then(|json| serde_json::from_slice(&json).ok());
        let state = State { facts: facts.unwrap_or_default(), is_dirty: false };
        StampCache { file, state: Mutex::new(state) }
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(|poisoned| poisoned.into_inner())
    }

    pub fn recall(&self, path: &Utf8Path, stamp: &Stamp) -> Option<String> {
        self.state().facts.get(path).filter(|(id, _)| *id == stamp.id).map(|(_, fact)| fact.clone())
    }

    pub fn note(&self, path: &Utf8Path, stamp: Stamp, fact: String) {
        if stamp.is_settled {
            let mut state = self.state();
            state.facts.insert(path.to_owned(), (stamp.id, fact));
            state.is_dirty = true;
        }
    }
}

impl Drop for StampCache {
    fn drop(&mut self) {
        let mut state = self.state();
        if state.is_dirty {
            state.facts.retain(|path, _| path.exists());
            _ = serde_json::to_vec(&state.facts).map(|json| fs::write(&self.file, json));
        }
    }
}

pub fn reader(path: &Utf8Path) -> io::Result<BufReader<File>> {
    Ok(BufReader::with_capacity(BUFFER_BYTES, File::open(path)?))
}

pub fn digest_contents(path: &Utf8Path) -> io::Result<String> {
    let (mut file, mut hasher) = (reader(path)?, DefaultHasher::new());
    loop {
        let bytes = file.fill_buf()?;
        if bytes.is_empty() {
            return Ok(format!("{:016x}", hasher.finish()));
        }
        hasher.write(bytes);
        let count = bytes.len();
        file.consume(count);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fact_outlives_the_run_but_no_edit_and_needs_a_settled_stamp() {
        let folder = tempfile::tempdir().unwrap();
        let top = Utf8Path::from_path(folder.path()).unwrap();
        let (path, open) = (top.join("level"), || StampCache::open(top.join("cache")));
        let stamp = || Stamp::of(&path.metadata().unwrap());
        fs::write(&path, "one").unwrap();
        open().note(&path, Stamp { is_settled: false, ..stamp() }, "early".into());
        assert_eq!(open().recall(&path, &stamp()), None);

        while !stamp().is_settled {
            std::thread::sleep(TICK);
        }
        open().note(&path, stamp(), "known".into());
        assert_eq!(open().recall(&path, &stamp()).as_deref(), Some("known"));
        fs::write(&path, "two").unwrap();
        assert_eq!(open().recall(&path, &stamp()), None);
    }

    #[test]
    fn a_digest_covers_the_last_byte_of_a_long_file() {
        let file = tempfile::NamedTempFile::new().unwrap();
        let ending_in = |last| {
            fs::write(&file, [vec![0; 3 * BUFFER_BYTES], vec![last]].concat()).unwrap();
            digest_contents(Utf8Path::from_path(file.path()).unwrap()).unwrap()
        };
        assert_eq!(ending_in(1), ending_in(1));
        assert_ne!(ending_in(1), ending_in(2));
    }
}
