//! Asks git what has changed.

use std::collections::BTreeSet;
use std::process::{Command, Output};

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};

use crate::exit::Exit;

const DEEPEN: &str = "this clone is shallow. Run `git fetch --unshallow`, or check out with \
                      `fetch-depth: 0` on GitHub or `GIT_DEPTH: 0` on GitLab";

/// The working tree, against the commit at which it parted from a revision.
pub struct Changes {
    root: Utf8PathBuf,
    base: String,
    /// From the workspace root, which those outside it leave by `..`.
    pub paths: BTreeSet<Utf8PathBuf>,
}

impl Changes {
    /// Committed, uncommitted and untracked changes alike.
    pub fn since(root: &Utf8Path, revision: &str) -> Result<Changes> {
        let refuse = |cause: String| {
            Exit::DiffUnreadable.because(format!("cannot audit since {revision}: {cause}"))
        };
        let ask = |arguments: &[&str]| {
            let output = git(root, arguments).map_err(|error| {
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
        let base = base.trim().to_owned();
        let diff = [
            "diff",
            "--name-only",
            "-z",
            "--no-renames",
            "--no-relative",
            "--ignore-submodules=none",
            &base,
            "--",
        ];
        let untracked = ["ls-files", "-z", "--others", "--exclude-standard", "--full-name", ":/"];
        let names = ask(&diff)?.map_err(refuse)? + &ask(&untracked)?.map_err(refuse)?;
        let paths = names.split_terminator('\0').map(|name| between(prefix.into(), name.into()));
        Ok(Changes { root: root.to_owned(), base, paths: paths.collect() })
    }

    /// The text that a file had, which is empty if it was not there.
    pub fn before(&self, path: &Utf8Path) -> Result<String> {
        let name = format!("./{}", path.as_str().replace('\\', "/"));
        let shown = git(&self.root, &["cat-file", "blob", &format!("{}:{name}", self.base)])?;
        if !shown.status.success() {
            // A partial clone may have the name and not the text, and that is no new file.
            let listed =
                git(&self.root, &["--literal-pathspecs", "ls-tree", &self.base, "--", &name])?;
            if !(listed.status.success() && listed.stdout.is_empty()) {
                let said = String::from_utf8_lossy(&shown.stderr);
                return Err(Exit::DiffUnreadable
                    .because(format!("git cannot show the old {path}: {}", said.trim())));
            }
        }
        Ok(String::from_utf8_lossy(&shown.stdout).replace("\r\n", "\n"))
    }
}

/// The way from one folder to a path, both counted from the same place.
pub fn between(folder: &Utf8Path, path: &Utf8Path) -> Utf8PathBuf {
    let shared = folder.iter().zip(path).take_while(|(a, b)| a == b).count();
    folder.iter().skip(shared).map(|_| "..").chain(path.iter().skip(shared)).collect()
}

fn git(folder: &Utf8Path, arguments: &[&str]) -> std::io::Result<Output> {
    // The user's index is only ever read.
    Command::new("git").current_dir(folder).arg("--no-optional-locks").args(arguments).output()
}
