//! Times the audit of a one-function change in `core`, beside `cargo test` of the game suites and
//! `cargo mutants --in-diff`, on a clone of this repository's last commit.
//!
//! Arguments: `prepare` only warms the builds, `full` times a whole audit, `no-peer` leaves out
//! cargo-mutants, and a function's name picks that case. With none, everything is timed.
//! `PLAYPROOF_PROGRAM` names a `cargo-playproof` to time in place of a fresh release build.
//!
//! cargo-mutants gets its best settings: a warm build, in place, with no baseline and a short clock.
//! It judges only the changed function's mutants. The audit beside it has the same clock
//! and no game operators, but judges every mutant.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::time::{Instant, SystemTime};
use std::{env, fs};

use anyhow::{Context, Result, ensure};

/// A function at the heart of each game.
const CASES: [(&str, &str); 4] = [
    ("core/src/stackup/tower.rs", "drop_at"),
    ("core/src/maze/travel.rs", "reach_next_middle"),
    ("core/src/puzzle/room.rs", "push"),
    ("core/src/blocks/game.rs", "lock"),
];

const TIMES_CARGO_TEST_MAX: f64 = 2.0;
const SPEED_UP_MIN: f64 = 5.0;

struct Bench {
    program: PathBuf,
    folder: PathBuf,
    tree: PathBuf,
}

/// Runs a command that must end with one of these codes, and returns its seconds.
fn timed(command: &mut Command, codes: &[i32]) -> Result<f64> {
    let started = Instant::now();
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let said = [output.stdout, output.stderr].map(String::from_utf8_lossy_owned);
    ensure!(
        output.status.code().is_some_and(|it| codes.contains(&it)),
        "{command:?}:\n{}",
        said.concat()
    );
    Ok(started.elapsed().as_secs_f64())
}

fn command(folder: &Path, line: &str) -> Command {
    let mut words = line.split(' ');
    let mut command = Command::new(words.next().unwrap_or_default());
    command.current_dir(folder).args(words).env_remove("CARGO_TARGET_DIR");
    command
}

impl Bench {
    fn prepare() -> Result<Bench> {
        let here = Path::new(env!("CARGO_MANIFEST_DIR"));
        let (repository, folder) = (here.join("../.."), here.join("target/bench"));
        let tree = folder.join("playproof");
        fs::create_dir_all(&tree)?;
        let given = env::var_os("PLAYPROOF_PROGRAM").map(PathBuf::from);
        if given.is_none() {
            timed(&mut command(&repository, "cargo build --release -p cargo-playproof"), &[0])?;
        }
        timed(&mut command(&tree, "git init"), &[0])?;
        timed(command(&tree, "git fetch").arg(&repository).arg("HEAD"), &[0])?;
        timed(&mut command(&tree, "git reset --hard FETCH_HEAD"), &[0])?;
        let program = given.unwrap_or_else(|| repository.join("target/release/cargo-playproof"));
        let bench = Bench { program, folder, tree };
        bench.cargo_test()?;
        timed(
            &mut command(&bench.tree, "cargo test -p playproof-core -p playproof-suites --no-run"),
            &[0],
        )?;
        bench.audit(&["--since", "HEAD"])?;
        Ok(bench)
    }

    fn cargo_test(&self) -> Result<f64> {
        timed(&mut command(&self.tree, "cargo test -p playproof-suites"), &[0])
    }

    /// The seconds, and whether each mutant was detected.
    fn audit(&self, arguments: &[&str]) -> Result<(f64, BTreeMap<String, bool>)> {
        let mut audit = Command::new(&self.program);
        audit.current_dir(&self.tree).args(["audit", "-o", "../out", "--work-dir", "../work"]);
        let seconds = timed(audit.arg("--timeout=4").args(arguments), &[0, 2])?;
        let report: serde_json::Value =
            serde_json::from_slice(&fs::read(self.folder.join("out/report.json"))?)?;
        let lists = [("mutants", "name"), ("named_mutants", "id")];
        let verdicts = lists.iter().flat_map(|(list, key)| {
            report[list].as_array().into_iter().flatten().map(move |it| {
                let is_detected =
                    ["caught", "crashed", "hung"].iter().any(|verdict| it["verdict"] == *verdict);
                (it[key].as_str().unwrap_or_default().to_owned(), is_detected)
            })
        });
        Ok((seconds, verdicts.collect()))
    }

    /// Adds a statement that no run has seen. Returns a diff that has the whole function.
    fn change(&self, file: &str, function: &str) -> Result<String> {
        timed(&mut command(&self.tree, "git reset --hard"), &[0])?;
        let text = fs::read_to_string(self.tree.join(file))?;
        let mut lines = Vec::from_iter(text.lines().map(str::to_owned));
        let opens = |line: &String| {
            ["(", "<"].iter().any(|it| line.contains(&format!("fn {function}{it}")))
        };
        let first =
            lines.iter().position(opens).with_context(|| format!("no {function} in {file}"))?;
        let closing = " ".repeat(lines[first].len() - lines[first].trim_start().len()) + "}";
        let after =
            |is_it: &dyn Fn(&str) -> bool| (first..lines.len()).find(|&at| is_it(&lines[at]));
        let (body, last) = after(&|it| it.ends_with('{'))
            .zip(after(&|it| it == closing))
            .context("it has no body")?;
        let stamp = SystemTime::UNIX_EPOCH.elapsed()?.as_nanos();
        lines.insert(body + 1, format!("        let _stamp = \"{stamp}\";"));
        fs::write(self.tree.join(file), lines.join("\n") + "\n")?;
        let added =
            String::from_iter(lines[first..last + 2].iter().map(|line| format!("+{line}\n")));
        Ok(format!(
            "--- a/{file}\n+++ b/{file}\n@@ -{first},0 +{},{} @@\n{added}",
            first + 1,
            last + 2 - first
        ))
    }

    /// The seconds, and how many mutants it judged. Each must have the audit's verdict.
    fn peer(&self, diff: &str, ours: &BTreeMap<String, bool>) -> Result<(f64, usize)> {
        fs::write(self.folder.join("change.diff"), diff)?;
        let line =
            "cargo mutants --in-diff ../change.diff --in-place --baseline skip --timeout 4 -o ..";
        let mut peer = command(&self.tree, line);
        let seconds = timed(&mut peer, &[0, 2, 3])?;
        let mut count = 0;
        for (list, is_detected) in
            [("caught", true), ("timeout", true), ("missed", false), ("unviable", false)]
        {
            for name in
                fs::read_to_string(self.folder.join(format!("mutants.out/{list}.txt")))?.lines()
            {
                ensure!(ours.get(name) == Some(&is_detected), "the audit disagrees on {name}");
                count += 1;
            }
        }
        ensure!(count > 0, "cargo-mutants judged nothing");
        Ok((seconds, count))
    }
}

fn main() -> Result<()> {
    let arguments = Vec::from_iter(env::args().skip(1));
    let has = |word: &str| arguments.iter().any(|argument| argument == word);
    let wants = |word: &str| has(word) || arguments.iter().all(|argument| argument == "no-peer");
    let bench = Bench::prepare()?;
    for (file, function) in CASES.into_iter().filter(|(_, function)| wants(function)) {
        bench.change(file, function)?;
        let (test, (audit, ours)) = (bench.cargo_test()?, bench.audit(&["--since", "HEAD"])?);
        let times = audit / test;
        println!("{function} in {file}");
        println!("  cargo test     {test:6.1} s");
        println!(
            "  audit          {audit:6.1} s  {:3} mutants  {times:.2} times cargo test (at most {TIMES_CARGO_TEST_MAX})",
            ours.len()
        );
        if !has("no-peer") {
            let diff = bench.change(file, function)?;
            let (audit, ours) = bench.audit(&["--since", "HEAD", "--operators", "standard"])?;
            println!("  standard audit {audit:6.1} s  {:3} mutants", ours.len());
            let (peer, count) = bench.peer(&diff, &ours)?;
            let times = peer / audit;
            println!(
                "  cargo mutants  {peer:6.1} s  {count:3} mutants  {times:.1} times that (at least {SPEED_UP_MIN})"
            );
        }
    }
    timed(&mut command(&bench.tree, "git reset --hard"), &[0])?;
    if wants("full") {
        fs::remove_dir_all(bench.folder.join("cache")).ok();
        for state in ["no verdict", "every verdict"] {
            let (seconds, verdicts) = bench.audit(&["--cache-dir", "../cache"])?;
            println!("full audit, {state} remembered: {seconds:.1} s, {} mutants", verdicts.len());
        }
    }
    Ok(())
}
