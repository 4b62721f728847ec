//! Arguments of rustc and rustdoc, of which `@file` stands for that file's lines.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::io::Write;
use std::process::{Command, ExitCode};

use anyhow::{Context, Result};

use super::finish;

/// Windows allows 32,767 characters, but only 8,191 if a batch file wraps the compiler.
const LINE_BYTES_MAX: usize = if cfg!(windows) { 30_000 } else { usize::MAX };
const BATCH_LINE_BYTES_MAX: usize = 7_000;

pub struct Arguments {
    pub words: Vec<OsString>,
    came_in_a_file: bool,
}

impl Arguments {
    /// A file that cannot be read stays as it is, for the compiler to complain of.
    pub fn read(given: &[OsString]) -> Arguments {
        let mut arguments = Arguments { words: Vec::new(), came_in_a_file: false };
        for word in given {
            let file = word.to_str().and_then(|word| word.strip_prefix('@'));
            match file.and_then(|file| fs::read_to_string(file).ok()) {
                Some(text) => {
                    arguments.words.extend(text.lines().map(OsString::from));
                    arguments.came_in_a_file = true;
                }
                None => arguments.words.push(word.clone()),
            }
        }
        arguments
    }

    /// Runs the command with these arguments after its own.
    pub fn pass_to(self, mut command: Command) -> Result<ExitCode> {
        let Some(lines) = self.lines().filter(|_| self.needs_a_file(command.get_program())) else {
            command.args(self.words);
            return finish(command);
        };
        let write = || {
            let mut file = tempfile::NamedTempFile::with_prefix("playproof-arguments")?;
            file.write_all(lines.as_bytes()).map(|()| file.into_temp_path())
        };
        let file = write().context("cannot write the compiler's arguments to a temporary file")?;
        command.arg(OsString::from_iter([OsStr::new("@"), file.as_os_str()]));
        finish(command)
    }

    /// Our extra arguments can push a command line over the length limit.
    fn needs_a_file(&self, program: &OsStr) -> bool {
        let program = program.to_string_lossy().to_lowercase();
        let is_batch = program.ends_with(".bat") || program.ends_with(".cmd");
        // Each word may need two quotes and a space.
        let bytes: usize = self.words.iter().map(|word| word.len() + 3).sum();
        self.came_in_a_file || bytes > if is_batch { BATCH_LINE_BYTES_MAX } else { LINE_BYTES_MAX }
    }

    /// `None` if a file cannot hold them.
    fn lines(&self) -> Option<String> {
        let line =
            |word: &OsString| Some(format!("{}\n", word.to_str().filter(|it| !it.contains('\n'))?));
        self.words.iter().map(line).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_line_that_is_too_long_for_its_program_needs_a_file() {
        let of = |count| Arguments::read(&vec![OsString::from("-Ldependency=some/folder"); count]);
        assert!(!of(100).needs_a_file("wrap.CMD".as_ref()));
        assert!(of(400).needs_a_file("wrap.CMD".as_ref()));
        assert!(!of(400).needs_a_file("rustc".as_ref()));
        assert_eq!(of(2000).needs_a_file("rustc".as_ref()), cfg!(windows));
    }
}
