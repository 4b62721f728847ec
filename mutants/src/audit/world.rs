//! A digest of everything that a verdict depends on.

use std::collections::{BTreeMap, BTreeSet};
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use serde::{Deserialize, Serialize};

use super::inputs::{Build, Inputs, SETTINGS};
use super::outline::{self, Kind};
use crate::cli::Testing;
use crate::scratch::digest;

/// Variables that say which shell, terminal or CI job this is. They count only if the source names
/// them. Every other variable always counts. A final `*` stands for any ending.
const INCIDENTAL: &str = "_ PWD OLDPWD SHLVL TERM* COLORTERM COLUMNS LINES SSH_* TMUX* WINDOWID WT_* \
    VSCODE_* ITERM_* XDG_SESSION_* HOSTNAME INVOCATION_ID JOURNAL_STREAM SYSTEMD_* MEMORY_PRESSURE_* \
    GITHUB_* RUNNER_* ACTIONS_* INPUT_* CI_* GITLAB_* PLAYPROOF_TRACE PLAYPROOF_WORK_DIR";

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct World {
    /// Of the compiler, the options, the environment, and the files without their test functions.
    pub rest: String,
    /// Of each test function.
    pub tests: BTreeSet<String>,
}

/// What the builds of a run have in common.
pub struct Surroundings<'a> {
    inputs: &'a Inputs<'a>,
    digest: String,
}

impl<'a> Surroundings<'a> {
    pub fn new(inputs: &'a Inputs<'a>, testing: &Testing) -> Result<Self> {
        let root = &inputs.project.root;
        let rustc = env::var_os("RUSTC").unwrap_or_else(|| "rustc".into());
        let compiler = Command::new(rustc).arg("-vV").current_dir(root).output();
        let us = (env!("CARGO_PKG_VERSION"), env::current_exe()?.metadata()?.len());
        let home = env::var("CARGO_HOME").ok().map(Utf8PathBuf::from);
        let home = home.or_else(|| Utf8PathBuf::try_from(dirs::home_dir()?.join(".cargo")).ok());
        let mut settings = Vec::from_iter(
            home.iter().flat_map(|it| ["config.toml", "config"].map(|name| it.join(name))),
        );
        settings.extend(root.ancestors().flat_map(|folder| SETTINGS.map(|name| folder.join(name))));
        // A path dependency may take its dependencies from a workspace above it.
        let above = inputs.outsiders.iter().flat_map(|folder| folder.ancestors());
        settings.extend(above.map(|folder| folder.join("Cargo.toml")));
        let settings = Vec::from_iter(settings.iter().filter_map(|path| fs::read(path).ok()));
        let outsiders = inputs.outsiders.iter().map(|folder| contents(folder));
        let digest = digest((
            compiler.context("cannot start rustc")?.stdout,
            us,
            root.file_name(),
            options(inputs, testing),
            settings,
            outsiders.collect::<Result<Vec<_>>>()?,
        ));
        Ok(Surroundings { inputs, digest })
    }

    pub fn world(&self, build: &Build) -> Result<World> {
        let inputs = self.inputs;
        let (mut files, mut tests) = (Vec::new(), BTreeSet::new());
        for path in inputs.files.iter().filter(|path| inputs.may_read(build, path)) {
            let full = inputs.project.root.join(path);
            let is_called = path.extension() == Some("rs")
                && inputs.package_in(build, path).is_some()
                && !inputs.names(build, path.file_name().unwrap_or_default());
            let text = is_called.then(|| fs::read_to_string(&full).ok()).flatten();
            files.push((
                path,
                match text {
                    Some(text) => {
                        without_tests(&text, |test| _ = tests.insert(digest((path, test))))
                    }
                    None => contents(&full)?,
                },
            ));
        }
        let variables = env::vars_os().filter(|(name, _)| {
            let name = name.to_string_lossy();
            let matches =
                |it: &str| it.strip_suffix('*').map_or(name == it, |it| name.starts_with(it));
            !INCIDENTAL.split_whitespace().any(matches)
                || (name != "_" && inputs.names(build, &name))
        });
        let rest = digest((&self.digest, &build.testers, files, BTreeMap::from_iter(variables)));
        Ok(World { rest, tests })
    }
}

/// The options that may change a verdict.
pub fn options(inputs: &Inputs<'_>, testing: &Testing) -> String {
    let testing = Testing { jobs: None, work_dir: None, verify: 0, ..testing.clone() };
    format!("{testing:?} {:?}", inputs.project.config)
}

/// The digest of a source with its test functions cut out. Each goes to `take`, with its module.
fn without_tests(text: &str, mut take: impl FnMut((&str, &str))) -> String {
    let items =
        text.contains("#[test]").then(|| outline::items(text)).flatten().unwrap_or_default();
    let (mut rest, mut from) = (String::new(), 0);
    for item in items.iter().filter(|item| item.kind == Kind::Test) {
        let parts = text.get(from..item.range.start).zip(text.get(item.range.clone()));
        if let Some((before, test)) = parts.filter(|(_, test)| test.contains("#[test]")) {
            rest += before.trim_end();
            take((&item.context, test));
            from = item.range.end;
        }
    }
    digest(rest + text[from..].trim_end())
}

/// The digest of a file, or of all the files in a folder, behind links too.
pub fn contents(path: &Utf8Path) -> Result<String> {
    let mut walker = ignore::WalkBuilder::new(path);
    walker.standard_filters(false).follow_links(true).sort_by_file_name(Ord::cmp);
    walker.filter_entry(|it| it.file_name() != ".git" && !it.path().join("CACHEDIR.TAG").exists());
    let mut files = Vec::new();
    // A link that leads nowhere, or in a circle, holds nothing more.
    for entry in walker.build().flatten().filter(|entry| entry.path().is_file()) {
        let (full, name) = (entry.path(), entry.path().strip_prefix(path)?.to_owned());
        let bytes = fs::read(full).with_context(|| format!("cannot read {}", full.display()))?;
        files.push((name, digest(bytes)));
    }
    Ok(digest(files))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn split(text: &str) -> (String, Vec<String>) {
        let mut tests = Vec::new();
        (without_tests(text, |(_, test)| tests.push(test.to_owned())), tests)
    }

    #[test]
    fn a_new_test_changes_nothing_else_and_a_new_helper_does() {
        let text = "// é\nfn f() {}\nmod t {\n    #[test]\n    fn a() {}\n}\n";
        let with = |more: &str| split(&text.replace("}\n}", &format!("}}\n\n    {more}\n}}")));
        let tests = ["#[test]\n    fn a() {}", "#[test] fn b() {}"];
        assert_eq!(with(tests[1]), (split(text).0, tests.map(String::from).to_vec()));
        assert_ne!(with("fn b() {}").0, split(text).0);
    }
}
