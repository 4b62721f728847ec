//! Applies the user's cargo configuration to a copy of the workspace.
//!
//! Cargo is started in the user's folder, and so finds every setting by itself. One more file,
//! given as `--config`, overrides those that must differ.

use std::collections::BTreeMap;
use std::io::Write;
use std::process::Command;
use std::{env, fs};

use anyhow::{Context, Result};
use cargo_metadata::camino::Utf8Path;
use toml::{Table, Value};

use super::relocation::{Relocation, Use};
use crate::build::shim::{self, Runners};
use crate::project::cargo_config::{
    Config, Kind, PATH_KEYS, Runner, Settings, anchor, discover, edit_strings, merge, variable_for,
    words,
};

/// The keys whose values reach tests and build scripts.
const VARIABLE_KEYS: [&str; 3] = ["env.*", "env.*.value", "target.*.*.rustc-env.*"];

/// The beginnings of the variables that say where tools keep their own files.
const TOOLS_VARIABLES: [&str; 6] =
    ["CARGO_HOME", "RUSTUP_", "SCCACHE_", "PLAYPROOF_", "XDG_CACHE_HOME", "USERPROFILE"];

const SEARCH_PATHS: [&str; 4] =
    ["PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "DYLD_FALLBACK_LIBRARY_PATH"];

/// The name of the link to this program, in the parent of the build folders.
pub fn runner_name() -> String {
    format!("runner{}", env::consts::EXE_SUFFIX)
}

pub struct Overlay<'a> {
    config: &'a Config,
    relocation: Relocation<'a>,
    table: Table,
}

impl<'a> Overlay<'a> {
    pub fn new(config: &'a Config, relocation: Relocation<'a>) -> Self {
        let mut overlay = Overlay { config, relocation, table: Table::new() };
        let found = merged(config.found.iter().map(|(_, settings)| settings));
        overlay.table = changes("", &found, overlay.relocated(&found));
        let given = overlay.relocated(&config.given.table);
        merge(&mut overlay.table, given);
        overlay
    }

    pub fn set(&mut self, key: &[&str], value: impl Into<Value>) {
        let nest = |value, name: &&str| Table::from_iter([((*name).to_owned(), value)]).into();
        if let Value::Table(table) = key.iter().rfold(value.into(), nest) {
            merge(&mut self.table, table);
        }
    }

    fn relocated(&self, table: &Table) -> Table {
        let (mut all, relocation) = (Value::Table(table.clone()), &self.relocation);
        for (key, _) in PATH_KEYS.iter().filter(|(_, kind)| *kind != Kind::Output) {
            edit_strings(&mut all, key, &mut |path| *path = relocation.path(path, Use::Read));
        }
        for key in VARIABLE_KEYS {
            edit_strings(&mut all, key, &mut |text| *text = relocation.text(text, Use::Any));
        }
        let Value::Table(table) = all else { unreachable!("only its parts were edited") };
        table
    }

    /// Makes this program the runner wherever the user has one. With `records`, it is the runner
    /// for the first triple in any case.
    pub fn set_runners(
        &mut self,
        triples: &[String],
        records: Option<&Utf8Path>,
        command: &mut Command,
    ) -> Result<()> {
        let mut runners = self.config.merged.runners.clone();
        for triple in triples {
            runners.extend(self.config.runner(triple).map(|runner| (triple.clone(), runner)));
            // nextest would prefer this variable to our configuration file.
            command.env_remove(variable_for(&format!("target.{triple}.runner")));
        }
        if let Some(host) =
            triples.first().filter(|it| records.is_some() && !runners.contains_key(*it))
        {
            // Leave evaluating `cfg`s to cargo: our key applies when none of the user's does.
            let cfgs = runners.keys().filter_map(|key| key.strip_prefix("cfg(")?.strip_suffix(')'));
            let key = match Vec::from_iter(cfgs).join(", ") {
                cfgs if cfgs.is_empty() => host.clone(),
                cfgs => format!("cfg(not(any({cfgs})))"),
            };
            runners.entry(key).or_insert(Runner { words: Vec::new(), is_string: false });
        }
        let us = env::current_exe()?.to_string_lossy().into_owned();
        let mut users = Vec::new();
        for (index, (key, Runner { words, is_string })) in runners.into_iter().enumerate() {
            let ours = match is_string {
                // Cargo splits a string at spaces, so use a relative path, which has none.
                true => format!("../{} {} {index}", runner_name(), shim::RUNNER).into(),
                false => Value::from(vec![&us, shim::RUNNER, &index.to_string()]),
            };
            self.set(&["target", &key, "runner"], ours);
            let moved = words.iter().enumerate().map(|(at, word)| match at {
                0 => self.relocation.path(word, Use::Read),
                _ => self.relocation.text(word, Use::Any),
            });
            users.push(moved.collect());
        }
        let runners = Runners { users, records: records.map(Into::into) };
        command.env(shim::RUNNERS, serde_json::to_string(&runners)?);
        Ok(())
    }

    /// The user's `rustc`, `rustdoc` or wrapper, if one is set.
    pub fn tool(&self, name: &str) -> Option<String> {
        Some(self.relocation.path(&self.config.tool(name)?, Use::Read))
    }

    /// Moves the paths in the user's environment and compiler flags.
    pub fn set_variables(&self, command: &mut Command) -> Result<()> {
        let mut flags = Vec::new();
        let variables = env::vars_os()
            .filter_map(|(name, value)| name.into_string().ok().zip(value.into_string().ok()));
        for (name, value) in variables {
            let key = name.to_uppercase();
            let is_tools = ["HOME", "CARGO", "_"].contains(&&*key)
                || TOOLS_VARIABLES.iter().any(|start| key.starts_with(start));
            let moved = if key.ends_with("RUSTFLAGS") || key.ends_with("RUSTDOCFLAGS") {
                let words = value.split('\x1f').chain(value.split_whitespace());
                flags.extend(words.map(str::to_owned));
                continue;
            } else if is_tools {
                continue;
            } else if key.starts_with("CARGO_TARGET_") && key.ends_with("_LINKER") {
                self.relocation.path(&anchor(&self.config.folder, &value, Kind::Program), Use::Read)
            } else if SEARCH_PATHS.contains(&&*key) {
                self.relocation.text(&value, Use::Read)
            } else {
                self.relocation.text(&value, Use::Any)
            };
            command.envs((moved != value).then_some((name, moved)));
        }

        // Lists of flags cannot be overridden, only added to, so the shim swaps them.
        let table = &self.config.merged.table;
        let targets =
            table.get("target").and_then(Value::as_table).into_iter().flat_map(Table::values);
        for section in targets.chain(table.get("build")) {
            let lists = ["rustflags", "rustdocflags"].map(|key| words(section.get(key)?));
            flags.extend(lists.into_iter().flatten().flatten());
        }
        let pairs = flags.iter().map(|flag| (flag, self.relocation.text(flag, Use::Read)));
        let moved = BTreeMap::from_iter(pairs.filter(|(flag, moved)| *flag != moved));
        command.env(shim::MOVED_FLAGS, serde_json::to_string(&moved)?);
        Ok(())
    }

    /// Writes the file into `folder`, which is inside the build folder, and passes it to the
    /// command.
    /// Returns whether cargo must be started in that folder rather than the user's.
    pub fn apply(mut self, folder: &Utf8Path, command: &mut Command) -> Result<bool> {
        fs::create_dir_all(folder).with_context(|| format!("cannot create {folder}"))?;
        if let Some(theirs) = self.config.lockfile() {
            let ours = folder.join(theirs.file_name().unwrap_or("Cargo.lock"));
            if theirs.exists() {
                fs::read(&theirs)
                    .and_then(|bytes| fs::write(&ours, bytes))
                    .with_context(|| format!("cannot copy {theirs}"))?;
            }
            self.set(&["resolver", "lockfile-path"], ours.as_str());
            // A test may start cargo too.
            command.env(variable_for("resolver.lockfile-path"), ours);
        }
        let file = folder.join("overlay.toml");
        write_privately(&file, &self.table)?;
        command.arg("--config").arg(file);

        // `paths` can only be added to, and its first entry wins. So cargo must not find the
        // user's files, and gets their settings from one of ours.
        let found = merged(self.config.found.iter().map(|(_, settings)| settings));
        let must_move = self.relocated(&found).get("paths") != found.get("paths");
        if must_move {
            let still_found = discover(folder);
            let hidden = self.config.found.iter().filter(|(file, _)| !still_found.contains(file));
            let hidden = self.relocated(&merged(hidden.map(|(_, settings)| settings)));
            write_privately(&folder.join(".cargo/config.toml"), &hidden)?;
        }
        Ok(must_move)
    }
}

fn merged<'a>(layers: impl Iterator<Item = &'a Settings>) -> Table {
    let mut table = Table::new();
    layers.for_each(|layer| merge(&mut table, layer.table.clone()));
    table
}

/// The strings of `new` that differ from `old`, but for those that a variable overrides.
fn changes(prefix: &str, old: &Table, new: Table) -> Table {
    let changed = new.into_iter().filter_map(|(name, value)| {
        let key = format!("{prefix}{name}");
        let value = match (old.get(&name).filter(|old| **old != value)?, value) {
            (Value::Table(old), Value::Table(new)) => changes(&format!("{key}."), old, new).into(),
            (_, text @ Value::String(_)) if env::var_os(variable_for(&key)).is_none() => text,
            _ => return None,
        };
        Some((name, value))
    });
    changed.collect()
}

/// A configuration may hold tokens, and only its owner can read a temporary file.
fn write_privately(file: &Utf8Path, table: &Table) -> Result<()> {
    let write = || {
        let folder = file.parent().unwrap_or(file);
        fs::create_dir_all(folder)?;
        let mut unfinished = tempfile::NamedTempFile::new_in(folder)?;
        unfinished.write_all(table.to_string().as_bytes())?;
        anyhow::Ok(unfinished.persist(file)?)
    };
    write().map(drop).with_context(|| format!("cannot write {file}"))
}
