//! `playproof.toml`: accepted survivors, and where the named mutants are.

use std::fs;
use std::num::NonZeroUsize;

use anyhow::Result;
use cargo_metadata::camino::{Utf8Path, Utf8PathBuf};
use serde::de::{DeserializeOwned, Error};
use serde::{Deserialize, Deserializer};

use crate::exit::usage;

pub const FILE_NAME: &str = "playproof.toml";

/// Reads a file of the user's. An error names the file, the line and the cause.
pub fn read_toml<T: DeserializeOwned>(path: &Utf8Path) -> Result<T> {
    let text =
        fs::read_to_string(path).map_err(|error| usage(format!("cannot read {path}: {error}")))?;
    toml::from_str(&text)
        .map_err(|error| usage(format!("in {path}: {}", error.to_string().trim_end())))
}

/// The `format` key. A file without one is in format 1.
#[derive(Debug, Default)]
pub struct Format;

impl<'de> Deserialize<'de> for Format {
    fn deserialize<D: Deserializer<'de>>(input: D) -> Result<Self, D::Error> {
        match u32::deserialize(input)? {
            1 => Ok(Format),
            other => Err(Error::custom(format!(
                "this Playproof reads format 1, not {other}; a newer one may"
            ))),
        }
    }
}

/// A path from the workspace root, typed with either kind of slash.
pub fn portable_path<'de, D: Deserializer<'de>>(input: D) -> Result<Utf8PathBuf, D::Error> {
    Ok(crate::files::normalise(
        String::deserialize(input)?.trim().replace('\\', "/").as_str().into(),
    ))
}

pub fn not_blank<'de, D: Deserializer<'de>>(input: D) -> Result<String, D::Error> {
    let text = String::deserialize(input)?;
    if text.trim().is_empty() { Err(Error::custom("this must not be blank")) } else { Ok(text) }
}

#[derive(Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Config {
    #[serde(rename = "format")]
    _format: Format,
    /// Files of named mutants, or folders of such files.
    pub catalogs: Vec<String>,
    /// Files that no test reads, as lines of a `.gitignore`. A change to them keeps verdicts.
    pub unread: Vec<String>,
    pub accept: Vec<Acceptance>,
}

/// A survivor that the user has looked at. It names no line, so it outlives moved code.
#[derive(Debug, PartialEq, Eq, Hash, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Acceptance {
    #[serde(deserialize_with = "portable_path")]
    pub file: Utf8PathBuf,
    /// The mutant's name after its place.
    pub mutant: String,
    /// Source text around the edit, to tell apart mutants of one name.
    pub code: Option<String>,
    /// Which of several that fit all the above, counted from 1.
    pub nth: Option<NonZeroUsize>,
    /// A digest of the statement around the edit, as `accept` found it.
    pub seal: Option<String>,
    #[serde(deserialize_with = "not_blank")]
    pub reason: String,
}

impl Config {
    pub fn read(root: &Utf8Path) -> Result<Config> {
        let path = root.join(FILE_NAME);
        if path.exists() { read_toml(&path) } else { Ok(Config::default()) }
    }
}
