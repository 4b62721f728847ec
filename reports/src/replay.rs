//! Replay files: a [`Script`] as text that people can read, edit and keep under version control.
//!
//! ```text
//! playproof replay 1
//! # never_grows broke
//! start {"seed":7,"level":0}
//! input "Drop"
//! frame 0.1 x3
//! end
//! ```
//!
//! Values are JSON, so a file carries whatever serde makes of a start or an input. `x3` repeats a
//! step. The closing `end` tells a whole file from one that was cut off.

use std::fmt::Write;
use std::path::{Path, PathBuf};
use std::{fs, io, iter};

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::Deserializer;

use crate::script::{Script, Start, Step};

/// The version of the format that this crate writes, and the newest that it reads.
pub const FORMAT: u32 = 1;

/// How the name of a replay file ends.
pub const EXTENSION: &str = "replay";

/// The most steps that a file may hold, repeats included: over 46 hours at 60 fps.
pub const STEPS_MAX: usize = 10_000_000;

/// What is wrong with the text of a replay.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("line {line}: {cause}")]
pub struct Damage {
    /// The line, counted from 1.
    pub line: usize,
    /// What is wrong there.
    pub cause: String,
}

/// Why a replay file could not be read.
#[derive(Debug, thiserror::Error)]
pub enum ReadError {
    /// The file is missing, locked or not UTF-8.
    #[error("cannot read {}: {source}", path.display())]
    Unreadable {
        /// The file.
        path: PathBuf,
        /// What the system said.
        source: io::Error,
    },
    /// The text is not a replay that this version can play.
    #[error("{}:{}: {}", path.display(), source.line, source.cause)]
    Damaged {
        /// The file.
        path: PathBuf,
        /// Where and why.
        source: Damage,
    },
}

/// The text of a replay file, with `note` as a comment at the top.
///
/// Fails if JSON cannot hold one of the inputs.
pub fn to_text<I: Serialize>(script: &Script<I>, note: &str) -> serde_json::Result<String> {
    let mut text = format!("playproof replay {FORMAT}\n");
    for line in note.split(['\r', '\n']).filter(|line| !line.is_empty()) {
        _ = writeln!(text, "# {line}");
    }
    _ = writeln!(text, "start {}", serde_json::to_string(&script.start)?);
    let lines = script.steps.iter().map(|step| match step {
        Step::Input(input) => serde_json::to_string(input).map(|json| format!("input {json}")),
        Step::Frame(seconds) => Ok(format!("frame {seconds:?}")),
    });
    for same in lines.collect::<Result<Vec<_>, _>>()?.chunk_by(PartialEq::eq) {
        _ = match same.len() {
            1 => writeln!(text, "{}", same[0]),
            count => writeln!(text, "{} x{count}", same[0]),
        };
    }
    Ok(text + "end\n")
}

/// Reads a replay file.
pub fn read<I: DeserializeOwned + Clone>(path: &Path) -> Result<Script<I>, ReadError> {
    let text = fs::read_to_string(path)
        .map_err(|source| ReadError::Unreadable { path: path.to_owned(), source })?;
    from_text(&text).map_err(|source| ReadError::Damaged { path: path.to_owned(), source })
}

/// Reads the text of a replay file.
pub fn from_text<I: DeserializeOwned + Clone>(text: &str) -> Result<Script<I>, Damage> {
    let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
    let lines = (1..).zip(text.split(['\n', '\r']).map(str::trim));
    let mut lines = lines.filter(|(_, text)| !is_blank(text));
    let (mut last_line, header) = lines.next().unwrap_or((1, ""));
    check_header(header).map_err(|cause| Damage { line: last_line, cause })?;
    let mut reader = Reader { start: None, steps: Vec::new(), has_ended: false };
    for (line, text) in lines {
        reader.read_line(text).map_err(|cause| Damage { line, cause })?;
        last_line = line;
    }
    if !reader.has_ended {
        let cause = "no `end` follows this line, so the file may have been cut off".to_owned();
        return Err(Damage { line: last_line, cause });
    }
    Ok(Script { start: reader.start.unwrap_or_default(), steps: reader.steps })
}

fn is_blank(text: &str) -> bool {
    text.is_empty() || text.starts_with('#')
}

fn without_comment(text: &str) -> &str {
    text.split('#').next().unwrap_or_default().trim()
}

fn check_header(line: &str) -> Result<(), String> {
    let line = without_comment(line).to_lowercase();
    let format = match line.split_whitespace().collect::<Vec<_>>()[..] {
        ["playproof", "replay", format] => format.parse::<u32>().ok(),
        _ => None,
    };
    match format {
        Some(1..=FORMAT) => Ok(()),
        Some(newer @ 1..) => Err(format!(
            "this replay has format {newer}, and this Playproof reads up to {FORMAT}: upgrade it"
        )),
        _ => Err(format!("a replay must begin with `playproof replay {FORMAT}`")),
    }
}

struct Reader<I> {
    start: Option<Start>,
    steps: Vec<Step<I>>,
    has_ended: bool,
}

impl<I: DeserializeOwned + Clone> Reader<I> {
    fn read_line(&mut self, line: &str) -> Result<(), String> {
        let (word, rest) = line.split_once(char::is_whitespace).unwrap_or((line, ""));
        match word.to_lowercase().as_str() {
            _ if self.has_ended => return Err("nothing may follow `end`".to_owned()),
            "start" if self.start.is_some() || !self.steps.is_empty() => {
                return Err("`start` may come only once, before the steps".to_owned());
            }
            "start" => self.start = Some(start(rest)?),
            "input" => {
                let (input, rest) = value(rest, "this game's input")?;
                self.push(Step::Input(input), rest)?;
            }
            "frame" => {
                let rest = without_comment(rest);
                let (number, rest) = rest.split_once(char::is_whitespace).unwrap_or((rest, ""));
                let seconds = number.parse().ok().filter(|time| (0.0..=f64::MAX).contains(time));
                let seconds = seconds.ok_or_else(|| {
                    format!("a frame needs its seconds, such as 0.016, but has `{number}`")
                })?;
                self.push(Step::Frame(seconds), rest)?;
            }
            "end" if is_blank(rest.trim()) => self.has_ended = true,
            _ => {
                return Err(format!("expected start, input, frame or end, but found `{line:.40}`"));
            }
        }
        Ok(())
    }

    fn push(&mut self, step: Step<I>, repeat: &str) -> Result<(), String> {
        let count = match without_comment(repeat) {
            "" => 1,
            repeat => (repeat.strip_prefix(['x', 'X']))
                .and_then(|count| count.trim().parse().ok())
                .ok_or_else(|| format!("expected a repeat such as x3, but found `{repeat:.40}`"))?,
        };
        if count > STEPS_MAX - self.steps.len() {
            return Err(format!("a replay may hold at most {STEPS_MAX} steps"));
        }
        self.steps.extend(iter::repeat_n(step, count));
        Ok(())
    }
}

/// Every field of a start has a default, so a misspelt one would silently start another game.
fn start(text: &str) -> Result<Start, String> {
    let (json, rest) = value::<serde_json::Value>(text, "a start")?;
    let mut unknown = None;
    let start = serde_ignored::deserialize(json, |field| unknown = Some(field.to_string()))
        .map_err(|error| format!("this is not a start: {error}"))?;
    match (unknown, without_comment(rest)) {
        (Some(field), _) => Err(format!("a start has no field `{field}`")),
        (None, "") => Ok(start),
        (None, rest) => Err(format!("`{rest:.40}` follows the start")),
    }
}

/// The JSON value at the head of `text`, and what follows it.
fn value<'a, T: DeserializeOwned>(text: &'a str, what: &str) -> Result<(T, &'a str), String> {
    let mut values = Deserializer::from_str(text).into_iter();
    match values.next() {
        Some(Ok(value)) => Ok((value, &text[values.byte_offset()..])),
        Some(Err(error)) => {
            // The place that serde_json appends counts from the value, not from the file.
            let error = error.to_string();
            let cause = error.rsplit_once(" at line ").map_or(error.as_str(), |(cause, _)| cause);
            Err(format!("`{:.40}` is not {what} in JSON: {cause}", text.trim()))
        }
        None => Err(format!("{what} is missing")),
    }
}
