//! Proves the levels in a file: which can be won, in how few moves, and how a player gets stuck.

mod output;
mod prove;

use std::fs::File;
use std::io::{self, Read};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use anyhow::{Context, anyhow, ensure};
use clap::{Parser, ValueEnum};
use output::Output;
use playproof_suites::collection::{self, Entry};
use playproof_suites::puzzles::Puzzle;

/// The largest file that is read. A million levels of 10 by 10 cells take half of this.
const FILE_MIB_MAX: u64 = 256;

/// Proves the levels in a file: which can be won, in how few moves, and how a player gets stuck.
///
/// Exits with 0 if every level is solved; with 2 if one is unsolvable, invalid or given up on, or
/// a replayed solution does not win; and with 1 if the file or the options cannot be used.
#[derive(Parser)]
#[command(name = "playproof-levels", version)]
struct Options {
    /// A Sokoban collection (.xsb, .txt, .sok, .slc) or a file of the switch puzzle
    file: PathBuf,
    /// The game whose rules and legend apply
    #[arg(long, ignore_case = true)]
    rules: Game,
    /// Prove only this level, counted from 1
    #[arg(long, value_name = "N")]
    level: Option<NonZero<usize>>,
    /// Give up on a level rather than hold more states than this
    #[arg(long, value_name = "N")]
    max_states: Option<NonZero<usize>>,
    /// Give up on a level rather than hold more memory than this
    #[arg(long, value_name = "MIB", default_value = "2048")]
    max_memory: NonZero<u32>,
    /// Visit every state, and count states, dead states and shortest solutions
    #[arg(long)]
    exhaust: bool,
    /// Also play the LURD solution in this file, and say whether it wins the level
    #[arg(long, value_name = "FILE")]
    replay: Option<PathBuf>,
    /// Print a JSON object a line instead of a table
    #[arg(long)]
    json: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Game {
    Sokoban,
    Switches,
}

#[derive(Clone, Copy)]
enum Exit {
    Success = 0,
    Unusable = 1,
    NotProved = 2,
}

fn main() -> ExitCode {
    let exit = match Options::try_parse() {
        Ok(options) => run(&options).unwrap_or_else(|error| {
            // A reader such as `head` has all that it wants.
            if error
                .downcast_ref::<io::Error>()
                .is_none_or(|it| it.kind() != io::ErrorKind::BrokenPipe)
            {
                eprintln!("error: {error:#}");
            }
            Exit::Unusable
        }),
        Err(usage) => {
            let _ = usage.print();
            if usage.use_stderr() { Exit::Unusable } else { Exit::Success }
        }
    };
    ExitCode::from(exit as u8)
}

fn run(options: &Options) -> anyhow::Result<Exit> {
    let text = read(&options.file)?;
    match options.rules {
        Game::Switches => prove_all(collection::switches(&text), options),
        Game::Sokoban => match collection::sokoban(&text) {
            Ok(entries) => prove_all(entries, options),
            Err(problem) => Err(anyhow!("{}:{problem}", options.file.display())),
        },
    }
}

fn read(path: &Path) -> anyhow::Result<String> {
    let (mut bytes, bytes_max) = (Vec::new(), FILE_MIB_MAX << 20);
    File::open(path)
        .and_then(|file| file.take(bytes_max + 1).read_to_end(&mut bytes))
        .with_context(|| format!("cannot read {}", path.display()))?;
    ensure!(bytes.len() as u64 <= bytes_max, "{} is over {FILE_MIB_MAX} MiB", path.display());
    Ok(collection::decode(&bytes))
}

fn prove_all<L: Puzzle + Clone>(entries: Vec<Entry<L>>, options: &Options) -> anyhow::Result<Exit> {
    let (file, count) = (options.file.display(), entries.len());
    ensure!(count > 0, "{file} holds no level: no line of it is a row of a board");
    let mut chosen: Vec<_> = (1..).zip(entries).collect();
    if let Some(level) = options.level {
        chosen.retain(|&(number, _)| number == level.get());
        ensure!(!chosen.is_empty(), "{file} has no level {level}: its last is {count}");
    }
    if let Some(path) = &options.replay {
        ensure!(chosen.len() == 1, "{file} has {count} levels: choose one to replay with --level");
        chosen[0].1.solution = Some(read(path)?);
    }
    let mut output = Output::new(options, chosen.len());
    let mut exit = Exit::Success;
    for (number, entry) in chosen {
        let result = prove::level(number, entry, options, &output.watcher(number));
        if !result.is_proved() {
            exit = Exit::NotProved;
        }
        output.add(result)?;
    }
    output.finish()?;
    Ok(exit)
}
