//! A tiny game, and git around it.

use std::fs;
use std::process::Command;

use serde_json::Value;

use crate::support::{Project, Ran};

pub const LIBRARY: &str = "\
pub fn heal(health: u8, gain: u8) -> u8 {
    health + gain
}

pub fn is_alive(health: u8) -> bool {
    health != 0
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn heals() {
        assert_eq!(heal(3, 4), 7);
    }

    #[test]
    fn lives() {
        assert!(is_alive(1) && !is_alive(0));
    }
}
";

/// Commits all that the project has, on the branch `main`. `None` on a machine without git.
pub fn committed(project: Project) -> Option<Project> {
    if Command::new("git").arg("--version").output().is_err() {
        eprintln!("skipped: git is not installed");
        return None;
    }
    project.git(&["init", "--quiet", "--initial-branch=main"]);
    project.commit();
    Some(project)
}

impl Project {
    pub fn git(&self, arguments: &[&str]) {
        let mut git = Command::new("git");
        git.current_dir(&self.root).args(["-c", "user.name=Test", "-c", "user.email=test@test"]);
        // Under a git hook, these would lead to the real repository.
        git.env_remove("GIT_DIR").env_remove("GIT_INDEX_FILE").env_remove("GIT_WORK_TREE");
        Ran::of(git.args(["-c", "commit.gpgsign=false"]).args(arguments)).exits(0);
    }

    pub fn commit(&self) {
        self.git(&["add", "--all"]);
        self.git(&["commit", "--quiet", "--allow-empty", "--message=Change"]);
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    #[track_caller]
    pub fn edit(&self, path: &str, was: &str, now: &str) {
        let text = self.read(path);
        assert!(text.contains(was), "no {was} in {path}");
        self.write(path, text.replacen(was, now, 1));
    }

    /// Each generated mutant's name and verdict, in the last report.
    pub fn verdicts(&self) -> Vec<String> {
        verdicts_in(&self.json("report.json"))
    }

    pub fn remembered(&self) -> u64 {
        self.json("report.json")["scope"]["remembered"].as_u64().unwrap()
    }
}

pub fn verdicts_in(report: &Value) -> Vec<String> {
    let text = |mutant: &Value, key: &str| mutant[key].as_str().unwrap().to_owned();
    let mutants = report["mutants"].as_array().unwrap().iter();
    mutants.map(|it| format!("{}: {}", text(it, "name"), text(it, "verdict"))).collect()
}
