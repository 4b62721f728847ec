//! A level's recorded solution: a replay file that only one command rewrites.

use std::io;
use std::path::{Path, PathBuf};

use playproof_reports::replay::{self, EXTENSION, ReadError};

use crate::game::{Input, Script};
use crate::options::{Options, RECORD};
use crate::tell::{files, replays};

pub(super) const HOW_TO_RECORD: &str = "run the test with PLAYPROOF_RECORD=1";

pub(super) struct Recording {
    path: PathBuf,
    /// The path as a user would type it.
    pub shown: String,
    pub is_asked_for: bool,
    may_write: bool,
}

impl Recording {
    pub fn new(folder: &Path, level: &str, options: &Options) -> Self {
        let file = folder.join(format!("{}.{EXTENSION}", replays::file_word(level)));
        Recording {
            // Without a package, the test runs in its folder.
            path: options.package.clone().unwrap_or_default().join(&file),
            shown: replays::shown(&file, None).display().to_string(),
            is_asked_for: options.records,
            may_write: options.may_save,
        }
    }

    pub fn read<I: Input>(&self) -> Result<Script<I>, String> {
        let shown = &self.shown;
        replays::read(&self.path, Path::new(shown)).map_err(|error| match error {
            ReadError::Unreadable { source, .. } if source.kind() == io::ErrorKind::NotFound => {
                format!("no solution is recorded in {shown}: {HOW_TO_RECORD}")
            }
            error => error.to_string(),
        })
    }

    /// Replaces the file atomically.
    pub fn write<I: Input>(&self, script: &Script<I>, note: &str) -> Result<(), String> {
        if !self.may_write {
            return Err(format!("{RECORD} is set, but CI never records: it would prove nothing"));
        }
        let write = || -> io::Result<()> {
            let folder = self.path.parent().unwrap_or(Path::new("."));
            files::draft(folder, replay::to_text(script, note)?.as_bytes())?.persist(&self.path)?;
            Ok(())
        };
        write().map_err(|error| format!("cannot write {}: {error}", self.shown))
    }
}

#[cfg(test)]
mod tests {
    use playproof_reports::script::{Start, Step};

    use super::*;

    #[test]
    fn a_solution_is_recorded_anew_except_in_ci() {
        let folder = tempfile::tempdir().unwrap();
        let recording = |may_write| Recording {
            path: folder.path().join("solutions/one.replay"),
            shown: "one.replay".to_owned(),
            is_asked_for: true,
            may_write,
        };
        let script =
            |input: u8| Script { start: Start::default(), steps: vec![Step::Input(input)] };
        recording(true).write(&script(1), "").unwrap();
        recording(true).write(&script(2), "").unwrap();
        assert_eq!(
            recording(false).write(&script(3), "").unwrap_err(),
            "PLAYPROOF_RECORD is set, but CI never records: it would prove nothing"
        );
        assert_eq!(recording(false).read(), Ok(script(2)));
    }
}
