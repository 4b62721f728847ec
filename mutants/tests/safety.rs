//! A run harms nothing, whatever its mutants do and however it ends.
#![cfg(target_os = "linux")]

mod support;

use std::os::unix::fs::PermissionsExt;
use std::process::Stdio;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};
use support::{Project, Ran, files};

#[track_caller]
fn wait_until(mut is_so: impl FnMut() -> bool) {
    let started = Instant::now();
    while !is_so() {
        assert!(started.elapsed() < Duration::from_secs(600), "it never happened");
        thread::sleep(Duration::from_millis(20));
    }
}

/// Whether a process still runs in one of this project's scratch copies.
fn has_processes(project: &Project) -> bool {
    let folders = fs::read_dir("/proc")
        .unwrap()
        .flatten()
        .filter_map(|process| fs::read_link(process.path().join("cwd")).ok());
    folders.into_iter().any(|folder| folder.starts_with(project.beside("work")))
}

#[test]
fn an_interrupted_run_leaves_no_process_and_the_next_goes_on() {
    // Ctrl-C ends the program just as TERM does, but a background job inherits ignoring it.
    for signal in [Signal::TERM, Signal::KILL] {
        let project = Project::with_library(
            r#"pub fn a(x: u8) -> u8 { x + 3 }
            pub fn lock(is_locked: &mut bool) { *is_locked = true; }
            #[test] fn adds() { assert_eq!(a(2), 5); }
            #[test] fn locks() {
                let mut is_locked = false;
                lock(&mut is_locked);
                if !is_locked && std::fs::create_dir(std::env::var("STUCK").unwrap()).is_ok() {
                    std::process::Command::new("sleep").arg("1000").status().unwrap();
                }
                assert!(is_locked);
            }"#,
        );
        let (before, stuck) = (files(&project.root), project.beside("stuck"));
        let mut command = project.command(&["mutants", "-j2", "--timeout=1000"]);
        let mut run = command.env("STUCK", &stuck).stdout(Stdio::null()).spawn().unwrap();
        let journal = || {
            fs::read_to_string(
                fs::read_dir(project.beside("work")).ok()?.next()?.ok()?.path().join("journal"),
            )
            .ok()
        };
        wait_until(|| {
            stuck.exists() && journal().is_some_and(|journal| journal.lines().count() == 5)
        });
        assert!(has_processes(&project));
        kill_process(Pid::from_child(&run), signal).unwrap();
        run.wait().unwrap();
        wait_until(|| !has_processes(&project));
        assert!(files(&project.root) == before);

        Ran::of(command.stdout(Stdio::piped()))
            .exits(0)
            .says("4 verdicts are from an interrupted run");
        assert_eq!(project.list("caught").len(), 5);
    }
}

#[test]
fn mutants_that_eat_memory_flood_or_spawn_harm_nothing() {
    let project = Project::with_library(
        r#"pub fn feed(is_done: &mut bool) { *is_done = true; }
        pub fn hush(is_done: &mut bool) { *is_done = true; }
        pub fn reap(is_done: &mut bool) { *is_done = true; }
        #[cfg(test)] fn is_undone(work: fn(&mut bool)) -> bool { let mut is_done = false; work(&mut is_done); !is_done }
        #[test] fn eats() {
            let mut heap = vec![1u8];
            if is_undone(feed) { loop { heap.extend_from_within(..) } }
        }
        #[test] fn floods() {
            use std::io::Write;
            if is_undone(hush) { loop { std::io::stdout().write_all(&[b'x'; 1 << 20]).unwrap() } }
        }
        #[test] fn spawns() {
            if is_undone(reap) { std::process::Command::new("sleep").arg("1000").spawn().unwrap(); }
        }"#,
    );
    project.run(&["mutants", "--memory-limit=256", "--timeout=5"]).exits(2);
    assert_eq!(project.list("caught"), ["src/lib.rs:1:35: replace feed with ()"]);
    assert_eq!(project.list("timeout"), ["src/lib.rs:2:43: replace hush with ()"]);
    assert_eq!(project.list("missed"), ["src/lib.rs:3:43: replace reap with ()"]);
    wait_until(|| !has_processes(&project));
}

/// Runs with a compiler that fails, saying `complaint`, from its first real mutant on.
fn run_with_failing_machine(complaint: &str) -> (Project, Ran) {
    let project = Project::with_library(
        "pub static LIVES: u8 = 4 >> 1;\n#[test] fn two() { assert_eq!(LIVES, 2); }",
    );
    let (wrapper, broken) = (project.beside("wrapper"), project.beside("broken"));
    let script = format!(
        "#!/bin/sh\ngrep -qs '4 << 1' src/lib.rs && touch '{0}'\n[ -e '{0}' ] && echo '{complaint}' >&2 && exit 1\nexec \"$@\"\n",
        broken.display()
    );
    fs::write(&wrapper, script).unwrap();
    fs::set_permissions(&wrapper, fs::Permissions::from_mode(0o755)).unwrap();
    let ran = Ran::of(project.command(&["mutants"]).env("RUSTC_WRAPPER", wrapper));
    (project, ran)
}

#[test]
fn a_full_disk_or_a_broken_compiler_is_an_error_and_no_verdict() {
    let complaints = [
        ("No space left on device (os error 28)", "the disk is full"),
        ("cannot allocate memory", "the build failed for a reason other than the mutant"),
    ];
    for (complaint, message) in complaints {
        let (project, ran) = run_with_failing_machine(complaint);
        ran.exits(70).says(message);
        assert_eq!([project.list("unviable"), project.list("caught")].concat(), [""; 0]);
    }
}

#[test]
fn two_runs_at_once_under_load_keep_their_own_verdicts() {
    let project = Project::with_library(
        "pub fn double(x: u8) -> u8 { x * 2 }
        pub fn next(x: u8) -> u8 { x + 1 }
        #[test] fn works() { assert_eq!((double(2), next(2)), (4, 3)); }",
    );
    let is_done = AtomicBool::new(false);
    let ran = thread::scope(|scope| {
        for _ in 0..2 * thread::available_parallelism().unwrap().get() {
            scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    std::hint::spin_loop()
                }
            });
        }
        let project = &project;
        let runs = ["double", "next"].map(|name| {
            scope.spawn(move || {
                project.run(&["mutants", "-F", name, "-o", &format!("../out/{name}")])
            })
        });
        let ran = runs.map(|run| run.join());
        is_done.store(true, Ordering::Relaxed);
        ran.map(Result::unwrap)
    });
    assert_eq!(ran.map(|ran| ran.code), [Some(2), Some(0)]);
    assert_eq!(
        project.output("double/mutants.out/missed.txt"),
        "src/lib.rs:1:32: replace * with + in double\n"
    );
    assert_eq!(project.output("next/mutants.out/caught.txt").lines().count(), 4);
}

#[test]
fn tests_that_share_a_file_are_not_run_side_by_side() {
    let project = Project::with_library(
        r#"pub fn noise(x: u8) -> u8 { x ^ x ^ x }
        #[test] fn saves() {
            std::fs::File::create_new("save").unwrap();
            assert_ne!(noise(1), 0);
            std::thread::sleep(std::time::Duration::from_millis(50));
            std::fs::remove_file("save").unwrap();
        }"#,
    );
    project.run(&["mutants", "-j4"]).exits(2).says("judged one at a time");
    assert_eq!(project.list("caught").len(), 3);
}

#[test]
fn a_source_behind_a_link_is_not_written_through_it() {
    let project = Project::with_library(
        "pub mod shared;\n#[test] fn works() { assert_eq!(shared::two(), 2); }",
    );
    let (original, code) = (project.beside("shared.rs"), "pub fn two() -> u8 { 2 }");
    fs::write(&original, code).unwrap();
    std::os::unix::fs::symlink(&original, project.root.join("src/shared.rs")).unwrap();
    project.run(&["mutants", "--verify=2"]).exits(0);
    assert_eq!(fs::read_to_string(original).unwrap(), code);
}
