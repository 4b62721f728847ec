//! Asks git what has changed, and for the files as they were.

use std::collections::HashMap;
use std::io::{Seek, Write};
use std::process::{Command, Output};

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};

use crate::exit::Exit;

const DEEPEN: &str = "this clone is shallow. Run `git fetch --unshallow`, or check out with \
                      `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab";

/// The mode that git gives a submodule.
const SUBMODULE: &str = "160000";

/// The working tree, against the commit at which it parted from a revision.
pub struct Changes {
    pub revision: String,
    /// The outermost, and after it each submodule that has changed.
    repositories: Vec<Repository>,
}

struct Repository {
    top: Utf8PathBuf,
    base: String,
    /// From the top, each with whether it was there at the base.
    changed: Vec<(String, bool)>,
}

impl Changes {
    /// Committed, uncommitted and untracked changes alike.
    pub fn since(root: &Utf8Path, revision: &str) -> Result<Changes> {
        let refuse = |cause: String| {
            Exit::DiffUnreadable.because(format!("cannot audit since {revision}: {cause}"))
        };
        let ask = |arguments: &[&str]| {
            let output = command(root).args(arguments).output().map_err(|error| {
                refuse(format!("git does not start ({error}). Install it, or leave out --since"))
            })?;
            let text = |bytes| String::from_utf8_lossy(bytes).into_owned();
            anyhow::Ok(match output.status.success() {
                true => Ok(text(&output.stdout)),
                false => Err(text(&output.stderr).trim().to_owned()),
            })
        };
        let facts =
            ask(&["rev-parse", "--is-shallow-repository", "--show-prefix"])?.map_err(|said| {
                refuse(format!(
                    "git cannot read {root}. Leave out --since to judge everything.\n{said}"
                ))
            })?;
        let (is_shallow, prefix) = (facts.starts_with("true"), facts.lines().nth(1).unwrap_or(""));
        if ask(&["check-ignore", "--quiet", "Cargo.toml"])?.is_ok() {
            return Err(refuse(format!(
                "git ignores {root}, so it sees no change there. Commit the project, or leave out --since"
            )));
        }
        let commit = format!("{revision}^{{commit}}");
        let commit = ask(&["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])?;
        let commit = commit.map_err(|_| match is_shallow {
            true => refuse(format!("git knows no such revision, and {DEEPEN}")),
            false => refuse(
                "git knows no such revision. Check the spelling or `git fetch` it; \
                 in CI a branch is usually there only as origin/NAME"
                    .into(),
            ),
        })?;
        let base = ask(&["merge-base", commit.trim(), "HEAD"])?.map_err(|_| match is_shallow {
            true => refuse(format!("its history does not meet HEAD's, since {DEEPEN}")),
            false => refuse(
                "it shares no history with HEAD. Name the branch that this one started from".into(),
            ),
        })?;
        let top = root.ancestors().nth(Utf8Path::new(prefix).components().count()).unwrap_or(root);
        let mut changes = Changes { revision: revision.to_owned(), repositories: Vec::new() };
        changes.add(top, base.trim()).map_err(|error| refuse(format!("{error:#}")))?;
        Ok(changes)
    }

    fn add(&mut self, top: &Utf8Path, base: &str) -> Result<()> {
        let names = |arguments: &[&str]| {
            Ok::<_, anyhow::Error>(
                String::from_utf8_lossy(&succeed(command(top).args(arguments))?).into_owned(),
            )
        };
        let diff =
            ["diff", "--name-only", "-z", "--no-renames", "--ignore-submodules=none", base, "--"];
        let changed =
            names(&diff)? + &names(&["ls-files", "-z", "--others", "--exclude-standard"])?;
        let tree = names(&["ls-tree", "-r", "-z", base])?;
        let entries = tree.split_terminator('\0').filter_map(|entry| entry.split_once('\t'));
        let old = HashMap::<_, _>::from_iter(entries.map(|(facts, path)| (path, facts)));
        let index = self.repositories.len();
        self.repositories.push(Repository {
            top: top.to_owned(),
            base: base.to_owned(),
            changed: Vec::new(),
        });
        for path in changed.split_terminator('\0').map(|path| path.trim_end_matches('/')) {
            match old.get(path).and_then(|facts| facts.strip_prefix(SUBMODULE)?.rsplit(' ').next())
            {
                Some(commit) if top.join(path).join(".git").exists() => {
                    self.add(&top.join(path), commit)?
                }
                _ => {
                    self.repositories[index].changed.push((path.to_owned(), old.contains_key(path)))
                }
            }
        }
        Ok(())
    }

    /// The folder of the repository.
    pub fn top(&self) -> &Utf8Path {
        &self.repositories[0].top
    }

    pub fn paths(&self) -> impl Iterator<Item = Utf8PathBuf> {
        self.repositories.iter().flat_map(|it| it.changed.iter().map(|(path, _)| it.top.join(path)))
    }

    /// Writes the changed files as they were, into the folder that `place_of` gives for each
    /// repository. `index` is a file of ours, since the user's is only ever read.
    pub fn check_out(
        &self,
        place_of: impl Fn(&Utf8Path) -> Utf8PathBuf,
        index: &Utf8Path,
    ) -> Result<()> {
        for Repository { top, base, changed } in &self.repositories {
            let git = || {
                let mut git = command(top);
                git.env("GIT_INDEX_FILE", index);
                // These would write into the repository.
                git.args(["-c", "core.splitIndex=false", "-c", "core.fsmonitor=false"]);
                git
            };
            let mut paths = tempfile::tempfile()?;
            changed
                .iter()
                .filter(|(_, was_there)| *was_there)
                .try_for_each(|(path, _)| write!(paths, "{path}\0"))?;
            paths.rewind()?;
            crate::files::remove(index)?;
            let prefix = format!("--prefix={}/", place_of(top));
            let written = succeed(git().args(["read-tree", "--no-sparse-checkout", base]))
                .and_then(|_| {
                    succeed(
                        git()
                            .args(["checkout-index", "--force", "-z", "--stdin", &prefix])
                            .stdin(paths),
                    )
                });
            written.map_err(|error| {
                Exit::DiffUnreadable
                    .because(format!("git cannot show the files of {}: {error}", self.revision))
            })?;
        }
        Ok(())
    }
}

fn command(folder: &Utf8Path) -> Command {
    let mut git = Command::new("git");
    git.current_dir(folder).arg("--no-optional-locks");
    git
}

/// What it prints. The error is what it said.
fn succeed(git: &mut Command) -> Result<Vec<u8>> {
    let Output { status, stdout, stderr } = git.output()?;
    anyhow::ensure!(status.success(), "{}", String::from_utf8_lossy(&stderr).trim());
    Ok(stdout)
}
