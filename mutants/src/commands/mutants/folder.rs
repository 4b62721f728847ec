//! `mutants.out`.

use std::collections::BTreeSet;
use std::fs::{self, File, TryLockError};
use std::io;

use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8PathBuf;
use playproof_reports::mutant::Verdict::{
    self, Accepted, Caught, Crashed, Hung, NotBuilt, Survived, Unviable,
};
use playproof_reports::report::Report;
use serde_json::Value;

use crate::exit::usage;
use crate::files;
use crate::files::write_atomically;
use crate::list::Described;
use crate::project::Project;
use crate::project::options::Options;
use crate::project::output::{REPORT, to_json};

/// The lists that cargo-mutants writes, and one more.
const LISTS: [(&str, &[Verdict]); 5] = [
    ("caught.txt", &[Caught, Crashed]),
    ("missed.txt", &[Survived, Accepted]),
    ("timeout.txt", &[Hung]),
    ("unviable.txt", &[Unviable]),
    ("not_built.txt", &[NotBuilt]),
];

const SETTLED: &str = "previously_caught.txt";

pub struct Folder(Utf8PathBuf);

impl Folder {
    pub fn new(options: &Options, project: &Project) -> Self {
        let parent = options.output.as_ref().or(project.config.output.as_ref());
        Folder(parent.unwrap_or(&project.root).join("mutants.out"))
    }

    pub fn main_file(&self) -> Utf8PathBuf {
        self.0.join("missed.txt")
    }

    /// The names that earlier runs found caught or unviable.
    pub fn settled(&self) -> Result<BTreeSet<String>> {
        // Two mutants may share a name, and one that was caught must not hide one that was not.
        let open = self.names_in(&["missed.txt", "timeout.txt", "not_built.txt"])?;
        Ok(&self.names_in(&["caught.txt", "unviable.txt", SETTLED])? - &open)
    }

    fn names_in(&self, lists: &[&str]) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        for path in lists.iter().map(|list| self.0.join(list)).filter(|path| path.is_file()) {
            let text = fs::read_to_string(&path)
                .map_err(|error| usage(format!("--iterate cannot read {path}: {error}")))?;
            names.extend(text.lines().filter(|line| !line.is_empty()).map(str::to_owned));
        }
        Ok(names)
    }

    /// Leaves the folder empty. As in cargo-mutants, what it held moves to `mutants.out.old`.
    pub fn clear(&self) -> Result<()> {
        let folder = &self.0;
        let cleared = if folder.is_dir() { self.set_aside() } else { Ok(()) };
        cleared
            .map_err(|error| usage(format!("cannot empty the output folder {folder}: {error}")))?;
        fs::create_dir_all(folder)
            .map_err(|error| usage(format!("cannot create the output folder {folder}: {error}")))
    }

    fn set_aside(&self) -> io::Result<()> {
        let (folder, old) = (&self.0, self.0.with_added_extension("old"));
        if let Ok(lock) = File::open(folder.join("lock.json"))
            && let Err(TryLockError::WouldBlock) = lock.try_lock()
        {
            eprintln!("Waiting for the cargo-mutants that writes into {folder} to end");
            lock.lock()?;
        }
        let moved = files::remove(&old).and_then(|()| fs::rename(folder, &old));
        // A mounted volume cannot be moved, nor on Windows a folder that some program has open.
        moved.or_else(|_| folder.read_dir_utf8()?.try_for_each(|it| files::remove(it?.path())))
    }

    pub fn write_settled(&self, names: &BTreeSet<String>) -> Result<()> {
        self.write(SETTLED, &String::from_iter(names.iter().map(|name| format!("{name}\n"))))
    }

    pub fn write_mutants(&self, described: &[Described]) -> Result<()> {
        self.write("mutants.json", &to_json(&described)?)
    }

    /// Writes the list again too, since a run that waits for this one has cleared the folder.
    pub fn write_outcomes(&self, described: &[Described], outcomes: &Value) -> Result<()> {
        self.write_mutants(described)?;
        self.write("outcomes.json", &to_json(outcomes)?)
    }

    pub fn write_report(&self, report: &Report) -> Result<()> {
        for (name, verdicts) in LISTS {
            let listed = report.mutants.iter().filter(|mutant| verdicts.contains(&mutant.verdict));
            self.write(name, &String::from_iter(listed.map(|it| format!("{}\n", it.name))))?;
        }
        self.write(REPORT, &to_json(report)?)
    }

    fn write(&self, name: &str, text: &str) -> Result<()> {
        let path = self.0.join(name);
        write_atomically(&path, text).with_context(|| format!("cannot write {path}"))
    }
}
