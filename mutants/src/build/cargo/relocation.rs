//! Turns paths into the user's workspace into paths into a copy of it.

use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};

use super::BuildDir;
use crate::build::scratch::is_tools_folder;
use crate::files::within;

/// What can stand before and after a path in a flag, a list or a URL.
const DELIMITERS: [char; 7] = ['=', ',', ';', ':', ' ', '"', '\''];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    /// If the copy lacks it, the original will do.
    Read,
    /// A test may write there.
    Any,
}

pub struct Relocation<'a> {
    pub root: &'a Utf8Path,
    /// The user's own workspace, if `root` is a checkout of it at an earlier revision.
    pub user_root: Option<&'a Utf8Path>,
    pub target: &'a Utf8Path,
    pub build_dir: &'a BuildDir,
    /// Folders of cargo's and of ours, which may lie in the workspace without being part of it.
    pub fixed: &'a [Utf8PathBuf],
}

impl Relocation<'_> {
    pub fn path(&self, path: &str, usage: Use) -> String {
        let moved = self.moved(path, usage).or_else(|| self.of_user_root()?.moved(path, usage));
        moved.unwrap_or_else(|| path.to_owned())
    }

    fn of_user_root(&self) -> Option<Relocation<'_>> {
        Some(Relocation { root: self.user_root?, user_root: None, ..*self })
    }

    fn moved(&self, text: &str, usage: Use) -> Option<String> {
        let path = Some(Utf8Path::new(text)).filter(|path| path.is_absolute())?;
        let inside = within(self.root, path)?;
        let is_fixed = |folder: &Utf8PathBuf| {
            within(folder, path).is_some() && within(folder, self.root).is_none()
        };
        if self.fixed.iter().any(is_fixed) {
            return None;
        }
        let (top, rest) = match within(self.target, path).filter(|_| usage == Use::Any) {
            Some(built) if within(self.target, self.root).is_none() => {
                (&self.build_dir.target, built)
            }
            _ => {
                let is_missing = path.exists() && !self.build_dir.tree.join(&inside).exists();
                let is_tools = || inside.ancestors().any(|it| is_tools_folder(&self.root.join(it)));
                if is_missing && (usage == Use::Read || is_tools()) {
                    return None;
                }
                (&self.build_dir.tree, inside)
            }
        };
        let mut moved = Utf8PathBuf::from_iter(top.iter().chain(&rest));
        // Code that appends a name relies on the final slash.
        if text.ends_with(std::path::is_separator) {
            moved.push("");
        }
        Some(moved.into())
    }

    /// A path, or a text with paths in it.
    pub fn text(&self, text: &str, usage: Use) -> String {
        let text = &self.of_user_root().map_or_else(|| text.to_owned(), |it| it.text(text, usage));
        let root = self.root.as_str();
        let starts = |root: &str| Vec::from_iter(text.match_indices(root).map(|(at, _)| at));
        let mut starts = [starts(root), starts(&root.replace('\\', "/"))].concat();
        starts.sort_unstable();
        starts.dedup();
        if starts.is_empty() {
            return self.path(text, usage);
        }
        let (mut moved, mut done) = (String::new(), 0);
        for start in starts {
            let before = text[..start].rsplit(DELIMITERS).next().unwrap_or_default();
            if start < done || before.trim_end_matches('/').contains(std::path::is_separator) {
                continue;
            }
            let after = start + root.len();
            // `/game` and `/game two` are different folders, but a space may also end a path.
            let is_sibling =
                text[after..].starts_with(' ') && Utf8Path::new(&text[start..]).exists();
            let end = text[after..].find(DELIMITERS).map_or(text.len(), |at| after + at);
            if !is_sibling {
                moved += &text[done..start];
                moved += &self.path(&text[start..end], usage);
                done = end;
            }
        }
        moved + &text[done..]
    }
}

#[cfg(all(test, unix))]
mod tests {
    use std::fs;

    use super::*;

    #[test]
    fn what_leads_into_the_workspace_leads_into_the_copy_and_nothing_else_does() {
        let folder = tempfile::tempdir().unwrap();
        let top = Utf8Path::from_path(folder.path()).unwrap();
        for path in ["game/.git", "game/ignored", "game/work", "game two", "copy"] {
            fs::create_dir_all(top.join(path)).unwrap();
        }
        std::os::unix::fs::symlink("game", top.join("alias")).unwrap();
        let relocation = Relocation {
            root: &top.join("game"),
            user_root: None,
            target: &top.join("game/target"),
            build_dir: &BuildDir { tree: top.join("copy"), target: top.join("built") },
            fixed: &[top.join("game/work")],
        };
        let moved = |text: &str, usage| {
            relocation.text(&text.replace('~', top.as_str()), usage).replace(top.as_str(), "~")
        };
        for (text, expected) in [
            ("~/game/.", "~/copy"),
            ("~/game/", "~/copy/"),
            ("~/game/my saves/1", "~/copy/my saves/1"),
            ("~/alias/save", "~/copy/save"),
            ("~/game/ignored", "~/copy/ignored"),
            ("~/game/target/saves", "~/built/saves"),
            ("/bin:~/game/a:~/game", "/bin:~/copy/a:~/copy"),
            ("sqlite://~/game/db?mode=rw", "sqlite://~/copy/db?mode=rw"),
            ("-Clink-arg=-T~/game/x.ld", "-Clink-arg=-T~/copy/x.ld"),
        ] {
            assert_eq!(moved(text, Use::Any), expected);
        }
        for text in [
            "game",
            "~/games",
            "~/game two",
            "/mnt~/game",
            "~/game/../x",
            "~/game/.git",
            "~/game/work/x",
        ] {
            assert_eq!(moved(text, Use::Any), text);
        }
        assert_eq!(moved("~/game/ignored", Use::Read), "~/game/ignored");
    }
}
