//! Runs the real program on a tiny project in a temporary folder.
#![allow(dead_code, reason = "each test program uses a part")]

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use tempfile::TempDir;

pub struct Project {
    folder: TempDir,
    pub root: PathBuf,
}

pub struct Ran {
    pub code: Option<i32>,
    pub stdout: String,
    pub stderr: String,
}

impl Project {
    /// A package `game` with this library.
    pub fn with_library(code: &str) -> Project {
        let project = Project::empty();
        project.write(
            "Cargo.toml",
            "[package]\nname = \"game\"\nedition = \"2024\"\n[lib]\ndoctest = false\n",
        );
        project.write("src/lib.rs", code);
        project
    }

    /// A copy of a folder of `testdata`.
    pub fn copied(name: &str) -> Project {
        let project = Project::empty();
        for (path, bytes) in
            files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("testdata").join(name))
        {
            project.write(path, bytes);
        }
        project
    }

    fn empty() -> Project {
        let folder = TempDir::with_prefix("playproof test ").unwrap();
        Project { root: folder.path().join("project"), folder }
    }

    pub fn write(&self, path: impl AsRef<Path>, contents: impl AsRef<[u8]>) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    /// A path that is outside the project, and is removed with it.
    pub fn beside(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-playproof"));
        command.current_dir(&self.root).arg("playproof").args(arguments);
        command.env("PLAYPROOF_WORK_DIR", self.beside("work")).env_remove("PLAYPROOF_TRACE");
        if !arguments.contains(&"-o") {
            command.arg("-o").arg(self.beside("out"));
        }
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        Ran::of(&mut self.command(arguments))
    }

    pub fn output(&self, path: &str) -> String {
        fs::read_to_string(self.beside("out").join(path)).unwrap()
    }

    /// The names in one of the lists that `mutants` writes.
    pub fn list(&self, name: &str) -> Vec<String> {
        self.output(&format!("mutants.out/{name}.txt")).lines().map(str::to_owned).collect()
    }

    pub fn json(&self, path: &str) -> serde_json::Value {
        serde_json::from_str(&self.output(path)).unwrap()
    }
}

impl Ran {
    pub fn of(command: &mut Command) -> Ran {
        let output = command.output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Ran { code: output.status.code(), stdout: text(output.stdout), stderr: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Ran {
        assert_eq!(self.code, Some(code), "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn says(self, text: &str) -> Ran {
        assert!(
            self.stdout.contains(text) || self.stderr.contains(text),
            "{}\n{}",
            self.stdout,
            self.stderr
        );
        self
    }
}

/// Every file under a folder, with its contents.
pub fn files(folder: &Path) -> BTreeMap<PathBuf, Vec<u8>> {
    let entries =
        ignore::WalkBuilder::new(folder).standard_filters(false).build().map(Result::unwrap);
    let paths = entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file());
    paths
        .map(|path| (path.strip_prefix(folder).unwrap().to_owned(), fs::read(&path).unwrap()))
        .collect()
}
