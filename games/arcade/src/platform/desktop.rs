//! The command line and the file system.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;
use std::rc::Rc;

use anyhow::{Context, Result};
use clap::Parser;
use playproof_reports::replay::EXTENSION;

use crate::arcade::Arcade;
use crate::games::Title;
use crate::options::Options;

pub fn run() -> ExitCode {
    match run_with(Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run_with(options: Options) -> Result<()> {
    let mut arcade = Arcade::new(options.clone())?;
    if let Some(path) = &options.replay {
        let name = path.display().to_string();
        arcade.watch(&name, &fs::read(path).with_context(|| format!("cannot read {name}"))?)?;
    }
    if options.no_window {
        arcade.skip_to_end();
        writeln!(io::stdout(), "{}", arcade.describe())?;
    } else {
        crate::show(Rc::new(RefCell::new(arcade)));
    }
    Ok(())
}

/// Returns advice for the player, since there is no file dialog.
pub fn ask_for_replay() -> Option<&'static str> {
    Some("Drop a replay of this game on the window, or start the arcade with GAME --replay FILE.")
}

/// Saves a replay in the current folder, and returns the file's name.
pub fn save_replay(title: Title, text: &str) -> Result<String> {
    let folder = std::env::current_dir()?;
    save_in(&folder, title, text).with_context(|| format!("cannot save in {}", folder.display()))
}

/// Writes the file whole or not at all, under the first name that is free.
fn save_in(folder: &Path, title: Title, text: &str) -> io::Result<String> {
    // Not a `NamedTempFile` as it comes, which only its owner could read.
    let mut file = tempfile::Builder::new().make_in(folder, |path| File::create_new(path))?;
    file.write_all(text.as_bytes())?;
    let mut number = 0;
    loop {
        number += 1;
        let name = format!("{title}-{number}.{EXTENSION}");
        match file.persist_noclobber(folder.join(&name)) {
            Ok(_) => return Ok(name),
            Err(taken) if taken.error.kind() == io::ErrorKind::AlreadyExists => file = taken.file,
            Err(refused) => return Err(refused.error),
        }
    }
}

#[test]
fn a_second_replay_does_not_replace_the_first() {
    let folder = tempfile::tempdir().unwrap();
    let names = ["first", "second"].map(|text| save_in(folder.path(), Title::Maze, text).unwrap());
    assert_eq!(names, ["maze-1.replay", "maze-2.replay"]);
    let texts = names.map(|name| fs::read_to_string(folder.path().join(name)).unwrap());
    assert_eq!(texts, ["first", "second"]);
    assert_eq!(fs::read_dir(folder.path()).unwrap().count(), 2);
}
