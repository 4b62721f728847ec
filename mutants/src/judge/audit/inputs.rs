//! A digest of everything that a verdict may depend on. No guess is made at what a test reads.

use std::collections::{BTreeMap, BTreeSet};
use std::env;
use std::fs::File;
use std::io::Read;

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::build::cargo::Toolchain;
use crate::build::scratch::Scratch;
use crate::exit::usage;
use crate::files::{digest, resolve};
use crate::project::config::{self, Config};
use crate::project::external::ExternalInputs;
use crate::project::options::Testing;
use crate::project::{Project, output};

/// Variables that say which shell, terminal or CI job this is. They count only if the source names
/// them. Every other variable always counts. A final `*` stands for any ending.
const INCIDENTAL: &str = "_ PWD OLDPWD SHLVL TERM* COLORTERM COLUMNS LINES SSH_* TMUX* WINDOWID WT_* \
    VSCODE_* ITERM_* XDG_SESSION_* HOSTNAME INVOCATION_ID JOURNAL_STREAM SYSTEMD_* MEMORY_PRESSURE_* \
    GITHUB_* RUNNER_* ACTIONS_* INPUT_* CI_* GITLAB_* PLAYPROOF_TRACE PLAYPROOF_WORK_DIR";

/// How many files a folder outside the workspace may hold, for verdicts still to be remembered.
const WATCHED_FILES_MAX: usize = 100_000;

pub struct Inputs<'a> {
    project: &'a Project,
    scratch: &'a Scratch,
    /// The strings in the workspace's Rust files.
    strings: BTreeSet<String>,
    /// The digest of the workspace's files and the options, which is the same on every machine.
    pub shared: String,
}

impl<'a> Inputs<'a> {
    pub fn of(
        project: &'a Project,
        scratch: &'a Scratch,
        config: &Config,
        testing: &Testing,
    ) -> Result<Self> {
        let sources = scratch.sources(project);
        let pieces = sources.iter().filter(|it| it.path.extension() == Some("rs"));
        let pieces =
            pieces.flat_map(|source| source.text.split('"').filter(|it| !it.contains('\n')));
        let strings = BTreeSet::from_iter(pieces.map(str::to_owned));
        let mut inputs = Inputs { project, scratch, strings, shared: String::new() };

        let unread = patterns(&config.unread)?;
        // `playproof.toml` is left out unless the source names it. Otherwise accepting a survivor
        // would invalidate every cached verdict.
        let reads_settings = inputs.strings.iter().any(|it| it.ends_with(config::FILE_NAME));
        let mut files = Vec::new();
        for path in scratch.paths().filter(|path| reads_settings || *path != config::FILE_NAME) {
            let full = project.root.join(path);
            let is_code = path.extension() == Some("rs") || path.file_stem() == Some("Cargo");
            if (full.is_symlink() || !full.is_dir())
                && (is_code || !unread.matched_path_or_any_parents(path, false).is_ignore())
                && !output::is_ours(&full, head)
            {
                let target = full.read_link().ok().filter(|target| target.is_relative());
                files.push((path, target, inputs.contents(&full)?));
            }
        }
        let testing = Testing { jobs: None, work_dir: None, verify: 0, ..testing.clone() };
        let folder = project.folder.strip_prefix(&project.root).ok();
        inputs.shared = digest((files, folder, format!("{testing:?} {:?}", project.config)));
        Ok(inputs)
    }

    /// Extends `shared` with the compiler, the environment and files outside the workspace. The
    /// inner error says why something could change unnoticed.
    pub fn on_this_machine(&self, toolchain: &Toolchain<'_>) -> Result<Result<String, String>> {
        let Inputs { project, scratch, .. } = self;
        let external = ExternalInputs::of(project)?;
        let mut dependencies = project.metadata.packages.iter().flat_map(|it| &it.dependencies);
        let may_fetch = !external.packages.is_empty() || dependencies.any(|it| it.path.is_none());
        if may_fetch && !project.root.join("Cargo.lock").exists() {
            return Ok(Err("without a Cargo.lock the dependencies may change unseen. Run `cargo \
                           generate-lockfile`"
                .to_owned()));
        }
        let variables = BTreeMap::from_iter(env::vars_os().filter(|(name, _)| {
            let name = name.to_string_lossy();
            let matches =
                |it: &str| it.strip_suffix('*').map_or(name == it, |it| name.starts_with(it));
            !INCIDENTAL.split_whitespace().any(matches)
                || (name != "_" && self.strings.contains(&*name))
        }));
        let values = variables.values().filter_map(|value| value.to_str());
        let named = values.chain(external.words.iter().chain(&self.strings).map(String::as_str));
        let named = named.map(Utf8Path::new).filter(|it| it.is_absolute() && it.is_file());
        // What cannot be read cannot matter to a test either.
        let named = Vec::from_iter(named.map(|file| scratch.digest_of(file).ok()));
        let mut folders = Vec::new();
        for folder in self.named_folders(&external) {
            let Some(stamps) = stamps_in(&folder) else {
                return Ok(Err(format!("the project names {folder}, which is too large to watch")));
            };
            folders.push(stamps);
        }
        let settings = external.settings.iter().map(|file| scratch.digest_of(file));
        let packages = external.packages.iter().map(|folder| self.contents(folder));
        let us = scratch.digest_of(&Utf8PathBuf::try_from(env::current_exe()?)?)?;
        Ok(Ok(digest((
            (&self.shared, project.root.file_name(), toolchain.version(), us),
            (&variables, named, folders),
            settings.collect::<Result<Vec<_>>>()?,
            packages.collect::<Result<BTreeSet<_>>>()?,
        ))))
    }

    /// The folders outside the workspace whose absolute path is in the source, in cargo's
    /// configuration, or in a variable that the source names.
    fn named_folders(&self, external: &ExternalInputs) -> BTreeSet<Utf8PathBuf> {
        let values = env::vars_os().filter_map(|(name, value)| {
            self.strings.contains(name.to_str()?).then(|| value.into_string().ok())?
        });
        let paths = self.strings.iter().chain(&external.words).cloned().chain(values);
        let folders = paths.map(Utf8PathBuf::from).filter(|it| it.is_absolute() && it.is_dir());
        // Those that hold the project or our own files, such as `/` and the home folder, always change.
        let ours = [&self.project.root, &self.scratch.folder].map(|it| resolve(it));
        let is_apart = |folder: &Utf8PathBuf| {
            *folder != env::temp_dir()
                && ours.iter().all(|it| !it.starts_with(folder) && !folder.starts_with(it))
        };
        folders.map(|folder| resolve(&folder)).filter(is_apart).collect()
    }

    /// The digest of a file, or of all the files in a folder, behind links too.
    fn contents(&self, path: &Utf8Path) -> Result<String> {
        let file = |path: &Utf8Path| {
            anyhow::Ok((self.scratch.digest_of(&resolve(path))?, is_program(path)))
        };
        if path.is_file() {
            return Ok(digest(file(path)?));
        }
        let mut walker = ignore::WalkBuilder::new(path);
        walker.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp);
        let work = self.scratch.folder.clone();
        walker.filter_entry(move |it| {
            it.file_name() != ".git"
                && it.path() != work
                && !it.path().join("CACHEDIR.TAG").exists()
        });
        let mut files = Vec::new();
        // Broken and circular links are skipped: they lead to no further files.
        for entry in walker.build().flatten().filter(|entry| entry.path().is_file()) {
            let full = Utf8PathBuf::try_from(entry.into_path())?;
            files.push((full.strip_prefix(path)?.to_owned(), file(&full)?));
        }
        Ok(digest(files))
    }
}

/// A digest of the names, sizes and times of all that is in a folder. `None` if there is too much.
fn stamps_in(folder: &Utf8Path) -> Option<String> {
    let mut walker = ignore::WalkBuilder::new(folder);
    walker.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp);
    let stamps = walker.build().flatten().take(WATCHED_FILES_MAX + 1).map(|entry| {
        let stamp = entry.metadata().ok().map(|data| (data.len(), data.modified().ok()));
        (entry.into_path(), stamp)
    });
    let stamps = Vec::from_iter(stamps);
    (stamps.len() <= WATCHED_FILES_MAX).then(|| digest(stamps))
}

#[cfg(unix)]
fn is_program(path: &Utf8Path) -> bool {
    use std::os::unix::fs::PermissionsExt;
    path.metadata().is_ok_and(|data| data.permissions().mode() & 0o100 != 0)
}

#[cfg(not(unix))]
fn is_program(_path: &Utf8Path) -> bool {
    false
}

/// The beginning of a file, which is empty if it cannot be read.
fn head(path: &Utf8Path) -> Vec<u8> {
    let mut bytes = Vec::new();
    _ = File::open(path).and_then(|file| file.take(64).read_to_end(&mut bytes));
    bytes
}

fn patterns(lines: &[String]) -> Result<Gitignore> {
    let refuse = |error| usage(format!("in {}, under `unread`: {error}", config::FILE_NAME));
    let mut builder = GitignoreBuilder::new("");
    for line in lines {
        builder.add_line(None, &line.trim().replace('\\', "/")).map_err(refuse)?;
    }
    builder.build().map_err(refuse)
}
