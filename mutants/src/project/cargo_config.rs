//! Reads cargo's configuration as cargo does: files, what they include, variables and `--config`.
//!
//! Cargo prints it only on nightly, and `cargo-config2` knows neither `include`, `--config` nor `patch`.

use std::collections::{BTreeMap, BTreeSet};
use std::env;

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use serde::Deserialize;
use toml::{Table, Value};

use crate::exit::usage;
use crate::files::normalise;
use crate::project::Project;
use crate::project::config::read_toml;

/// What a value is to cargo.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// A file or folder that is only read.
    Input,
    /// A path if it has a slash, and otherwise a name to look for on `PATH`.
    Program,
    /// A path that cargo writes.
    Output,
}

/// The keys that hold paths, but for `env` and runners. `*` is any name, or any item of a list.
pub const PATH_KEYS: [(&str, Kind); 14] = [
    ("paths.*", Kind::Input),
    ("patch.*.*.path", Kind::Input),
    ("path-bases.*", Kind::Input),
    ("source.*.directory", Kind::Input),
    ("source.*.local-registry", Kind::Input),
    ("http.cainfo", Kind::Input),
    ("http.proxy-cainfo", Kind::Input),
    ("build.rustc", Kind::Program),
    ("build.rustdoc", Kind::Program),
    ("build.rustc-wrapper", Kind::Program),
    ("build.rustc-workspace-wrapper", Kind::Program),
    ("target.*.linker", Kind::Program),
    ("host.linker", Kind::Program),
    ("resolver.lockfile-path", Kind::Output),
];

/// A `target.*.runner`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Runner {
    pub words: Vec<String>,
    /// Cargo lets only a string override a string, and only a list a list.
    pub is_string: bool,
}

/// What some files or arguments say, with every path made absolute.
#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// All but the runners.
    pub table: Table,
    /// By triple or `cfg(..)`.
    pub runners: BTreeMap<String, Runner>,
}

/// The configuration that cargo has when it is started in some folder.
#[derive(Debug, Default)]
pub struct Config {
    pub folder: Utf8PathBuf,
    /// Each file that cargo finds by itself, lowest precedence first, with what it includes.
    pub found: Vec<(Utf8PathBuf, Settings)>,
    /// From `--config`.
    pub given: Settings,
    /// Both together.
    pub merged: Settings,
    files: Vec<Utf8PathBuf>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`include` must list paths, or tables with a `path`")]
enum Include {
    Path(Utf8PathBuf),
    Table {
        path: Utf8PathBuf,
        #[serde(default)]
        optional: bool,
    },
}

impl Config {
    /// For cargo started in `folder`, with the project's arguments.
    pub fn of(project: &Project, folder: &Utf8Path) -> Result<Config> {
        Config::load(folder, &values_of("--config", project))
    }

    fn load(folder: &Utf8Path, arguments: &[&str]) -> Result<Config> {
        let mut config = Config { folder: folder.to_owned(), ..Config::default() };
        for file in discover(folder) {
            let settings = config.read(&file, &mut BTreeSet::new())?;
            config.merged.merge(settings.clone());
            config.found.push((file, settings));
        }
        for argument in arguments {
            let (file, seen) = (folder.join(argument), &mut BTreeSet::new());
            let settings = if file.is_file() {
                config.read(&file, seen)?
            } else {
                let table = argument.parse().map_err(|error: toml::de::Error| {
                    let cause = error.message();
                    usage(format!("--config {argument} is neither a file nor KEY=VALUE: {cause}"))
                })?;
                config.settle(table, None, seen)?
            };
            config.given.merge(settings);
        }
        config.merged.merge(config.given.clone());
        Ok(config)
    }

    /// Every file that cargo loads, included ones too.
    pub fn files(&self) -> &[Utf8PathBuf] {
        &self.files
    }

    fn read(&mut self, file: &Utf8Path, seen: &mut BTreeSet<Utf8PathBuf>) -> Result<Settings> {
        if !seen.insert(normalise(file)) {
            return Err(usage(format!("cargo's configuration includes {file} twice")));
        }
        self.files.push(file.to_owned());
        self.settle(read_toml(file)?, Some(file), seen)
    }

    fn settle(
        &mut self,
        mut table: Table,
        file: Option<&Utf8Path>,
        seen: &mut BTreeSet<Utf8PathBuf>,
    ) -> Result<Settings> {
        let above = |levels| file.and_then(|it| it.ancestors().nth(levels)).unwrap_or(&self.folder);
        let (beside, base) = (above(1).to_owned(), above(2).to_owned());
        let includes = table.remove("include").map(Value::try_into::<Vec<Include>>).transpose();
        let includes = includes.map_err(|error| {
            let place = file.map_or("--config", Utf8Path::as_str);
            usage(format!("in {place}: {}", error.message()))
        })?;
        let mut settings = Settings::default();
        for include in includes.into_iter().flatten() {
            match include {
                Include::Table { path, optional: true } if !beside.join(&path).exists() => {}
                Include::Path(path) | Include::Table { path, .. } => {
                    settings.merge(self.read(&beside.join(path), seen)?);
                }
            }
        }
        settings.merge(Settings::anchored(table, &base));
        Ok(settings)
    }

    /// The value of a key of two parts. `--config` beats a variable, which beats a file.
    pub fn get(&self, section: &str, name: &str) -> Option<Value> {
        let within = |settings: &Settings| settings.table.get(section)?.get(name).cloned();
        let key = format!("{section}.{name}");
        let from_variable = || {
            let text = env::var(variable_for(&key)).ok()?;
            let kind = PATH_KEYS.iter().find(|(it, _)| *it == key);
            Some(kind.map_or(text.clone(), |(_, kind)| anchor(&self.folder, &text, *kind)).into())
        };
        within(&self.given).or_else(from_variable).or_else(|| within(&self.merged))
    }

    /// `rustc`, `rustdoc` or a wrapper, if one is set. Each has a variable that beats all else.
    pub fn tool(&self, name: &str) -> Option<String> {
        let tool = match env::var(name.to_uppercase().replace('-', "_")) {
            Ok(tool) => anchor(&self.folder, &tool, Kind::Program),
            Err(_) => self.get("build", name)?.as_str()?.to_owned(),
        };
        Some(tool).filter(|tool| !tool.is_empty())
    }

    /// The runner that is set for a triple by its name.
    pub fn runner(&self, triple: &str) -> Option<Runner> {
        let in_files = self.merged.runners.get(triple);
        match env::var(variable_for(&format!("target.{triple}.runner"))) {
            Ok(text) if !self.given.runners.contains_key(triple) => {
                let runner = Runner::anchored(&text.into(), &self.folder)?;
                Some(Runner { is_string: in_files.is_some_and(|it| it.is_string), ..runner })
            }
            _ => in_files.cloned(),
        }
    }

    /// Where `resolver.lockfile-path` puts `Cargo.lock`.
    pub fn lockfile(&self) -> Option<Utf8PathBuf> {
        Some(self.get("resolver", "lockfile-path")?.as_str()?.into())
    }
}

impl Settings {
    fn anchored(table: Table, base: &Utf8Path) -> Settings {
        let (mut all, mut runners) = (Value::Table(table), BTreeMap::new());
        for (key, kind) in PATH_KEYS {
            edit_strings(&mut all, key, &mut |text| *text = anchor(base, text, kind));
        }
        for (_, variable) in entries(&mut all, "env") {
            if variable.get("relative") == Some(&Value::Boolean(true)) {
                edit_strings(variable, "value", &mut |text| *text = base.join(&text).into());
            }
        }
        for (name, target) in entries(&mut all, "target") {
            // One that is malformed stays, for cargo to complain of.
            if let Some(runner) = target.get("runner").and_then(|it| Runner::anchored(it, base)) {
                runners.insert(name.clone(), runner);
                target.as_table_mut().and_then(|target| target.remove("runner"));
            }
        }
        let Value::Table(table) = all else { unreachable!("only its parts were edited") };
        Settings { table, runners }
    }

    pub fn merge(&mut self, stronger: Settings) {
        merge(&mut self.table, stronger.table);
        self.runners.extend(stronger.runners);
    }
}

impl Runner {
    fn anchored(value: &Value, base: &Utf8Path) -> Option<Runner> {
        let mut words = words(value)?;
        let program = words.first_mut()?;
        *program = anchor(base, program, Kind::Program);
        Some(Runner { words, is_string: value.is_str() })
    }
}

/// The files that cargo finds from a folder, lowest precedence first.
pub fn discover(folder: &Utf8Path) -> Vec<Utf8PathBuf> {
    let mut folders = Vec::from_iter(folder.ancestors().map(|it| it.join(".cargo")));
    let real = |path: &Utf8Path| path.canonicalize_utf8().unwrap_or_else(|_| path.to_owned());
    let home = home(folder).filter(|home| !folders.iter().any(|it| real(it) == real(home)));
    folders.extend(home);
    let files = folders.iter().rev().filter_map(|folder| {
        ["config", "config.toml"].into_iter().map(|name| folder.join(name)).find(|it| it.is_file())
    });
    files.collect()
}

pub fn home(folder: &Utf8Path) -> Option<Utf8PathBuf> {
    match env::var("CARGO_HOME") {
        Ok(home) if !home.is_empty() => Some(folder.join(home)),
        _ => Utf8PathBuf::try_from(env::home_dir()?.join(".cargo")).ok(),
    }
}

/// What the user's arguments to cargo give for an option.
pub fn values_of<'a>(option: &str, project: &'a Project) -> Vec<&'a str> {
    let all = project.build_arguments.iter().chain(&project.test_arguments);
    let mut arguments = all.map(String::as_str).take_while(|argument| *argument != "--");
    let mut values = Vec::new();
    while let Some(argument) = arguments.next() {
        values.extend(match argument.strip_prefix(option) {
            Some("") => arguments.next(),
            rest => rest.and_then(|rest| rest.strip_prefix('=')),
        });
    }
    values
}

pub fn variable_for(key: &str) -> String {
    format!("CARGO_{}", key.to_uppercase().replace(['.', '-'], "_"))
}

/// A list, or a string that stands for one.
pub fn words(value: &Value) -> Option<Vec<String>> {
    match value {
        Value::String(text) => Some(text.split_whitespace().map(str::to_owned).collect()),
        list => list.clone().try_into().ok(),
    }
}

pub fn anchor(base: &Utf8Path, text: &str, kind: Kind) -> String {
    let is_name = kind == Kind::Program && !text.contains(std::path::is_separator);
    if is_name { text.to_owned() } else { base.join(text).into() }
}

/// Edits each string that a key such as those of [`PATH_KEYS`] leads to.
pub fn edit_strings(value: &mut Value, key: &str, edit: &mut dyn FnMut(&mut String)) {
    let (first, rest) = key.split_once('.').unwrap_or((key, ""));
    match value {
        Value::String(text) if key.is_empty() => edit(text),
        Value::Array(items) if first == "*" => {
            items.iter_mut().for_each(|item| edit_strings(item, rest, edit));
        }
        Value::Table(table) => {
            let fitting = table.iter_mut().filter(|(name, _)| first == "*" || *name == first);
            fitting.for_each(|(_, inner)| edit_strings(inner, rest, edit));
        }
        _ => {}
    }
}

fn entries<'a>(all: &'a mut Value, key: &str) -> impl Iterator<Item = (&'a String, &'a mut Value)> {
    all.get_mut(key).and_then(Value::as_table_mut).into_iter().flat_map(Table::iter_mut)
}

/// Tables are merged key by key and lists are joined, but for those that are one command.
pub fn merge(table: &mut Table, stronger: Table) {
    for (key, value) in stronger {
        match (table.get_mut(&key), value) {
            (Some(Value::Table(old)), Value::Table(new)) => merge(old, new),
            (Some(Value::Array(old)), Value::Array(new)) if key != "credential-provider" => {
                old.extend(new);
            }
            (_, value) => _ = table.insert(key, value),
        }
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;

    fn folder_with(files: &[(&str, &str)]) -> (tempfile::TempDir, Utf8PathBuf) {
        let folder = tempfile::tempdir().unwrap();
        let top = Utf8PathBuf::try_from(folder.path().to_owned()).unwrap();
        for (path, text) in files {
            fs::create_dir_all(top.join(path).parent().unwrap()).unwrap();
            fs::write(top.join(path), text).unwrap();
        }
        (folder, top)
    }

    #[test]
    fn files_are_found_above_included_and_given_and_the_nearest_wins() {
        let includes = "include = ['team/a.toml', { path = 'no.toml', optional = true }]";
        let (_folder, top) = folder_with(&[
            (".cargo/config", "paths = ['far']\nx = { a = 1, b = 1, c = 1, d = 1 }"),
            (".cargo/config.toml", "x.a = 'hidden by the file without an extension'"),
            ("game/.cargo/config.toml", &format!("{includes}\nx.c = 3")),
            ("game/.cargo/team/a.toml", "paths = ['near']\nx = { b = 2, c = 2 }"),
            ("game/ci.toml", "x.d = 4"),
        ]);
        let config = Config::load(&top.join("game"), &["x.d=5", "ci.toml"]).unwrap();
        let files = config.files().iter().filter_map(|file| file.strip_prefix(&top).ok());
        assert_eq!(
            Vec::from_iter(files),
            [".cargo/config", "game/.cargo/config.toml", "game/.cargo/team/a.toml", "game/ci.toml"]
                .map(Utf8Path::new)
        );
        let values = ["a", "b", "c", "d"].map(|name| config.get("x", name).unwrap());
        assert_eq!(values, [1, 2, 3, 4].map(Value::from));
        let paths = words(&config.merged.table["paths"]).unwrap();
        let paths = Vec::from_iter(paths.iter().map(Utf8PathBuf::from));
        assert!(paths.ends_with(&[top.join("far"), top.join("game/.cargo/near")]), "{paths:?}");
    }

    #[test]
    fn a_bad_file_or_argument_is_named() {
        let (_folder, top) = folder_with(&[
            ("loop.toml", "include = ['loop.toml']"),
            ("odd.toml", "include = [1]"),
            ("gone.toml", "include = ['missing.toml']"),
        ]);
        for (argument, complaint) in [
            ("loop.toml", "loop.toml twice"),
            ("odd.toml", "odd.toml: `include` must list paths"),
            ("gone.toml", "missing.toml: "),
            ("typo.toml", "--config typo.toml is neither a file nor KEY=VALUE"),
        ] {
            let error = Config::load(&top, &[argument]).unwrap_err().to_string();
            assert!(error.contains(complaint), "{error}");
        }
    }
}
