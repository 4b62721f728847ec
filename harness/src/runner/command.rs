//! The command line of a test target: reading it, and writing one for the user to run next.

use std::env;
use std::ffi::{OsStr, OsString};
use std::panic::Location;
use std::path::{Path, PathBuf};

use libtest_mimic::{Arguments, Trial};

const REPLAY: &str = "--replay";

/// libtest's options whose value may be the next word.
const WITH_VALUE: [&str; 6] =
    ["--color", "--format", "--logfile", "--skip", "--test-threads", "-Z"];

/// What a test target was asked to do. `cargo test` gives every target the same arguments, so this
/// adds what libtest accepts and libtest-mimic lacks: several filters, and `--no-capture`.
pub(super) struct Request {
    /// libtest-mimic's arguments, with the first filter.
    pub arguments: Arguments,
    /// The same arguments with each further filter.
    others: Vec<Arguments>,
    /// The file after `--replay`.
    pub replay: Option<PathBuf>,
}

impl Request {
    pub fn parse(mut words: impl Iterator<Item = OsString>) -> Result<Self, String> {
        let (mut rest, mut filters, mut replay) = (Vec::from_iter(words.next()), Vec::new(), None);
        while let Some(word) = words.next() {
            match word.to_str() {
                Some(REPLAY) => replay = Some(words.next().ok_or("--replay needs a file")?.into()),
                Some(text) if let Some((REPLAY, file)) = text.split_once('=') => {
                    replay = Some(file.into());
                }
                Some("--no-capture") => {}
                Some(text) if WITH_VALUE.contains(&text) => {
                    rest.extend([word].into_iter().chain(words.next()));
                }
                Some(text) if !text.starts_with('-') => filters.push(text.to_owned()),
                _ => rest.push(word),
            }
        }
        let plain = Arguments::from_iter(rest);
        let mut filtered =
            filters.into_iter().map(|filter| Arguments { filter: Some(filter), ..plain.clone() });
        let arguments = filtered.next().unwrap_or_else(|| plain.clone());
        Ok(Request { arguments, others: filtered.collect(), replay })
    }

    pub fn selects(&self, name: &str) -> bool {
        let trial = Trial::test(name, || Ok(()));
        self.others.iter().chain([&self.arguments]).any(|it| !it.is_filtered_out(&trial))
    }

    /// The arguments with which libtest-mimic runs those of `trials` that are selected.
    pub fn for_running(&self, trials: &[Trial]) -> Arguments {
        if self.others.is_empty() {
            return self.arguments.clone();
        }
        let names = trials.iter().map(|trial| trial.name().to_owned());
        let skip = names.filter(|name| !self.selects(name)).collect();
        Arguments { filter: None, exact: true, skip, ..self.arguments.clone() }
    }
}

/// The cargo command that runs this target.
pub(super) struct Command(String);

impl Command {
    pub fn for_target(main: &Location<'_>) -> Self {
        let package = env::var("CARGO_PKG_NAME").map(|name| format!(" -p {name}"));
        let program = env::current_exe().unwrap_or_default();
        Self::new(&package.unwrap_or_default(), &program, main.file())
    }

    fn new(package: &str, program: &Path, source: &str) -> Self {
        let name = program.file_stem().and_then(OsStr::to_str).unwrap_or_default();
        if program.parent().is_some_and(|folder| folder.ends_with("examples")) {
            return Command(format!("cargo run{package} --example {name}"));
        }
        let crate_name = name.rsplit_once('-').map_or(name, |(name, _hash)| name);
        // The program's name has lost the target's hyphens; the path of its source still has them.
        let mut path = source.split(['/', '\\', '.']);
        let target = path.rfind(|part| part.replace('-', "_") == crate_name).unwrap_or(crate_name);
        let kind = if path.next_back() == Some("examples") { "example" } else { "test" };
        Command(format!("cargo test{package} --{kind} {target}"))
    }

    pub fn rerun(&self, test: &str) -> String {
        format!("{} -- --exact {}", self.0, shell_word(test))
    }

    pub fn replay(&self, test: &str, file: &Path) -> String {
        format!("{} {REPLAY} {}", self.rerun(test), shell_word(&file.to_string_lossy()))
    }
}

/// Text as one word of a command, for sh, PowerShell and, where it can be done, cmd.
fn shell_word(text: &str) -> String {
    let is_plain = |letter: char| letter.is_alphanumeric() || "_:-./".contains(letter);
    if text.chars().all(is_plain) {
        text.to_owned()
    } else if !text.contains(['"', '$', '`', '\\', '!', '%']) {
        format!("\"{text}\"")
    } else if cfg!(windows) {
        format!("'{}'", text.replace('\'', "''"))
    } else {
        format!("'{}'", text.replace('\'', r"'\''"))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_command_names_the_target_as_cargo_knows_it() {
        let built = "target/debug/build/game/1f/out/my_suite-1f";
        for (program, source, command) in [
            (built, "tests/my-suite.rs", "cargo test --test my-suite"),
            (built, "examples/game/tests/my_suite/main.rs", "cargo test --test my_suite"),
            (built, "examples/my-suite/main.rs", "cargo test --example my-suite"),
            ("debug/examples/my-suite", "examples/my-suite.rs", "cargo run --example my-suite"),
        ] {
            assert_eq!(Command::new("", Path::new(program), source).0, command);
        }
    }

    #[test]
    fn a_name_stays_one_word_that_a_shell_does_not_expand() {
        assert_eq!(shell_word("maze::level-1"), "maze::level-1");
        assert_eq!(shell_word("it's over; rm x"), "\"it's over; rm x\"");
        assert_eq!(shell_word("costs $5"), "'costs $5'");
    }
}
