//! The programs that are timed, each with its best settings.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use anyhow::{Context, Result, ensure};
use tempfile::TempDir;

use crate::cases::{Case, Gamma};

pub const REPOSITORY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../..");

const PEERS: [(&str, &str); 2] = [("mutants", "27.1.0"), ("gamma", "0.4.0")];

const TIMEOUT_FLOOR: &str = "--minimum-test-timeout=0.1";

/// The mutators of cargo-gamma that come closest to cargo-mutants' list.
const GAMMA_MUTATORS: &str = "fn_value,arith,!arith.rem_to_mul,bitwise,shift,assign,relational,!relational.le_to_lt,\
    !relational.le_to_ge,!relational.ge_to_gt,!relational.ge_to_le,logical.and_to_or,logical.or_to_and,unary,match_arm,\
    match_guard.always_true,match_guard.always_false,struct_field";

pub struct Tools {
    playproof: PathBuf,
    path: OsString,
}

#[derive(Default)]
pub struct Run {
    pub seconds: f64,
    /// The part that does not grow with the number of mutants, if only a shard was run.
    setup_seconds: f64,
    /// Of the tool's own process, where the system tells it.
    pub peak_kibibytes: Option<u64>,
    /// How many suspected hangs Playproof played out, and in what time.
    pub played_out: Option<String>,
    /// For each mutant, the list that it is in.
    pub verdicts: BTreeMap<String, &'static str>,
}

impl Run {
    pub fn scaled_to(&self, mutants: usize) -> f64 {
        self.setup_seconds
            + (self.seconds - self.setup_seconds) * mutants as f64 / self.verdicts.len() as f64
    }
}

impl Tools {
    /// Builds ours, and installs the peers that are not on PATH.
    pub fn get() -> Result<Tools> {
        let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("target/peers");
        let path = env::join_paths(
            [root.join("bin")]
                .into_iter()
                .chain(env::split_paths(&env::var_os("PATH").unwrap_or_default())),
        )?;
        for (peer, version) in PEERS {
            let said = output(
                Command::new(format!("cargo-{peer}")).args([peer, "--version"]).env("PATH", &path),
            );
            if !said.is_ok_and(|said| said.contains(version)) {
                eprintln!("Installing cargo-{peer} {version}");
                output(
                    Command::new("cargo")
                        .args(["install", "--locked", &format!("cargo-{peer}@{version}"), "--root"])
                        .arg(&root),
                )?;
            }
        }
        let build = ["build", "--release", "--package=cargo-playproof", "--target-dir=target"];
        output(Command::new("cargo").args(build).current_dir(REPOSITORY))?;
        Ok(Tools { playproof: Path::new(REPOSITORY).join("target/release/cargo-playproof"), path })
    }

    fn command(&self, program: impl Into<PathBuf>, words: &[&str], project: &Path) -> Command {
        let mut command = Command::new(program.into());
        command
            .args(words)
            .current_dir(project)
            .env("PATH", &self.path)
            .env_remove("CARGO_TARGET_DIR");
        command.envs([("CARGO_PROFILE_DEV_DEBUG", "0"), ("RUST_BACKTRACE", "0")]);
        command
    }

    /// With its defaults, or else with cargo-gamma's floor on the time limit.
    pub fn playproof(&self, case: &Case, project: &Path, has_defaults: bool) -> Result<Run> {
        let work = TempDir::with_prefix("bench")?;
        let mut command = self.command(&self.playproof, &["mutants", "--work-dir"], project);
        command.arg(work.path()).args((!has_defaults).then_some(TIMEOUT_FLOOR));
        let mut run = judge(command, case, &[0, 2], &work)?;
        let report: serde_json::Value =
            serde_json::from_slice(&fs::read(work.path().join("mutants.out/report.json"))?)?;
        let mut notices = report["notices"].as_array().into_iter().flatten();
        run.played_out = notices.find_map(|notice| {
            let (count, rest) = notice.as_str()?.strip_prefix("Playing out ")?.split_once(' ')?;
            Some(format!("{count} in {}", rest.split_once("took ")?.1.split_once('.')?.0))
        });
        Ok(run)
    }

    /// The `report.json` of this repository.
    pub fn report(&self, arguments: &[&str]) -> Result<serde_json::Value> {
        let out = TempDir::with_prefix("bench")?;
        let mut command =
            self.command(&self.playproof, &["report", "--output"], REPOSITORY.as_ref());
        output(command.arg(out.path()).args(arguments))?;
        Ok(serde_json::from_slice(&fs::read(out.path().join("report.json"))?)?)
    }

    pub fn cargo_mutants(&self, case: &Case, shards: usize, project: &Path) -> Result<Run> {
        let work = TempDir::with_prefix("bench")?;
        let words = [
            "mutants",
            "-j2",
            "--minimum-test-timeout=2",
            "--cap-lints=true",
            // Or it would wait for ever on a constant that loops.
            "--build-timeout=150",
            "--sharding=round-robin",
        ];
        let mut command = self.command("cargo", &words, project);
        command.arg(format!("--shard=0/{shards}"));
        let mut run = judge(command, case, &[0, 2, 3], &work)?;
        let outcomes: serde_json::Value =
            serde_json::from_slice(&fs::read(work.path().join("mutants.out/outcomes.json"))?)?;
        let phases = outcomes["outcomes"][0]["phase_results"]
            .as_array()
            .context("cargo-mutants ran no baseline")?;
        // Its second worker builds everything afresh too.
        run.setup_seconds = (2.0
            * phases.iter().filter_map(|phase| phase["duration"].as_f64()).sum::<f64>())
        .min(run.seconds);
        Ok(run)
    }

    pub fn gamma(&self, case: &Case, setting: Gamma, project: &Path) -> Result<f64> {
        let work = TempDir::with_prefix("bench")?;
        let words = ["gamma", "run", "--no-relaunch", TIMEOUT_FLOOR, "--mutators", GAMMA_MUTATORS];
        let mut command = self.command("cargo", &words, project);
        command
            .args(setting.arguments)
            .args(case.files.iter().map(|file| format!("--file={file}")));
        command
            .arg("--cache-dir")
            .arg(work.path().join("cache"))
            .env("CARGO_PROFILE_DEV_OPT_LEVEL", setting.opt_level);
        Ok(time(command, &[0])?.seconds)
    }

    pub fn cargo_test(&self, case: &Case, project: &Path) -> Result<f64> {
        let work = TempDir::with_prefix("bench")?;
        let mut command = self.command("cargo", &["test"], project);
        let testers = case
            .gamma
            .iter()
            .flat_map(|gamma| gamma.arguments)
            .filter_map(|argument| argument.strip_prefix("--test-package="));
        command.args(testers.map(|package| format!("--package={package}")));
        command.args(case.cargo_arguments).env("CARGO_TARGET_DIR", work.path());
        Ok(time(command, &[0])?.seconds)
    }
}

fn judge(mut command: Command, case: &Case, good_codes: &[i32], work: &TempDir) -> Result<Run> {
    command
        .arg("--output")
        .arg(work.path())
        .args(case.files.iter().map(|file| format!("--file={file}")));
    command.args(case.cargo_arguments.iter().map(|argument| format!("--cargo-arg={argument}")));
    let mut run = time(command, good_codes)?;
    for list in ["caught", "missed", "timeout", "unviable", "not_built"] {
        let names = fs::read_to_string(work.path().join(format!("mutants.out/{list}.txt")))
            .unwrap_or_default();
        run.verdicts.extend(names.lines().map(|name| (name.to_owned(), list)));
    }
    ensure!(!run.verdicts.is_empty(), "no mutant of {} was judged", case.name);
    Ok(run)
}

fn time(mut command: Command, good_codes: &[i32]) -> Result<Run> {
    let said = tempfile::NamedTempFile::new()?;
    let started = Instant::now();
    let mut child = command.stdout(Stdio::null()).stderr(said.reopen()?).spawn()?;
    let mut run = Run::default();
    let status = loop {
        let status = fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:")?.split_whitespace().next()?.parse().ok());
        run.peak_kibibytes = peak.or(run.peak_kibibytes);
        match child.try_wait()? {
            Some(status) => break status,
            None => thread::sleep(Duration::from_millis(20)),
        }
    };
    run.seconds = started.elapsed().as_secs_f64();
    ensure!(
        status.code().is_some_and(|code| good_codes.contains(&code)),
        "{command:?}: {status}\n{}",
        fs::read_to_string(&said)?
    );
    Ok(run)
}

pub fn output(command: &mut Command) -> Result<String> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    ensure!(
        output.status.success(),
        "{command:?} failed:\n{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}
