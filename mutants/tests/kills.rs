//! A mutant with which `cargo test` passes is never called detected.

mod support;

use support::{Project, Ran};

const BONUS: &str = "pub fn bonus(a: i64, b: i64) -> i64 { a * 3 + b * 5 - a }\n";

fn detected(project: &Project) -> Vec<String> {
    [project.list("caught"), project.list("timeout")].concat()
}

#[test]
fn a_mutant_that_takes_a_million_times_the_steps_and_is_right_survives() {
    let project = Project::with_library(
        "pub fn skip(is_skipped: &mut bool) { *is_skipped = true; }
        pub fn count(to: u64, sum: &mut u64) { for n in 0..to { *sum = sum.wrapping_add(n); } }
        #[test] fn intro() {
            let mut is_skipped = false;
            skip(&mut is_skipped);
            count(if is_skipped { 1 } else { 300_000_000 }, &mut 0);
        }",
    );
    project.run(&["mutants", "--timeout=200"]).exits(2);
    assert_eq!(detected(&project), [""; 0]);
}

#[test]
#[cfg(all(target_os = "linux", target_env = "gnu"))]
fn a_loop_whose_state_repeats_has_hung_without_waiting_for_the_clock() {
    let project = Project::with_library(
        "pub fn bits(mut word: u32, all: &mut Vec<u32>) {
            while word.ne(&0) { all[0] = word.trailing_zeros(); word ^= 1u32.wrapping_shl(all[0]); }
        }
        #[test] fn last() { let mut all = vec![0]; bits(6, &mut all); assert_eq!(all, [2]); }",
    );
    project.run(&["mutants", "--timeout=100000"]).exits(0);
    assert_eq!(project.list("timeout").len(), 2);
}

/// Each loop's registers and stack repeat, and each ends.
#[test]
fn a_loop_that_waits_for_a_thread_the_clock_or_a_far_counter_has_not_hung() {
    let project = Project::with_library(
        "use std::sync::atomic::{AtomicBool, AtomicU64, Ordering::SeqCst};
        use std::time::{Duration, Instant};
        pub fn skip_thread(is_skipped: &mut bool) { *is_skipped = true; }
        pub fn skip_clock(is_skipped: &mut bool) { *is_skipped = true; }
        pub fn skip_file(is_skipped: &mut bool) { *is_skipped = true; }
        pub fn skip_counter(is_skipped: &mut bool) { *is_skipped = true; }
        #[cfg(test)]
        fn wait(skip: fn(&mut bool), is_over: impl Fn() -> bool) {
            let mut is_skipped = false;
            skip(&mut is_skipped);
            while !is_skipped { for _ in 0..1000 {} is_skipped = is_over(); }
        }
        const WHILE: Duration = Duration::from_millis(400);
        #[test] fn thread() {
            static IS_OVER: AtomicBool = AtomicBool::new(false);
            std::thread::spawn(|| { std::thread::sleep(WHILE); IS_OVER.store(true, SeqCst) });
            wait(skip_thread, || IS_OVER.load(SeqCst));
        }
        #[test] fn clock() {
            let start = Instant::now();
            wait(skip_clock, || start.elapsed() > WHILE);
        }
        #[test] fn file() {
            let (output, input) = std::io::pipe().unwrap();
            std::io::Write::write_all(&mut &input, &[0; 4000]).unwrap();
            drop(input);
            wait(skip_file, || std::io::Read::read(&mut &output, &mut [0]).unwrap() == 0);
        }
        #[test] fn counter() {
            static LAPS: AtomicU64 = AtomicU64::new(0);
            wait(skip_counter, || LAPS.fetch_add(1, SeqCst) > 20_000);
        }",
    );
    project.run(&["mutants", "--timeout=200"]).exits(2);
    assert_eq!(project.list("missed").len(), 4);
}

#[test]
fn a_child_that_never_ends_is_no_hang_if_its_test_passes() {
    let project = Project::with_library(
        "pub fn quit(is_done: &mut bool) { *is_done = true; }
        #[cfg(test)] #[test] fn serves() {
            let mut is_done = false;
            quit(&mut is_done);
            if std::env::var_os(\"IS_SERVER\").is_some() { while !std::hint::black_box(is_done) {} return; }
            let mut server = std::process::Command::new(std::env::current_exe().unwrap());
            let server = server.env(\"IS_SERVER\", \"1\").env(\"RUST_TEST_THREADS\", \"1\");
            let mut server = server.stdout(std::process::Stdio::null()).spawn().unwrap();
            std::thread::sleep(std::time::Duration::from_millis(300));
            server.kill().unwrap();
        }",
    );
    project.run(&["mutants"]).exits(2);
}

#[test]
fn a_hang_that_never_repeats_is_played_out_unless_another_test_fails() {
    let project = Project::with_library(
        "pub fn left(is_done: &mut bool) { *is_done = true; }
        pub fn right(is_done: &mut bool) { *is_done = true; }
        #[cfg(test)] fn walk(turn: fn(&mut bool)) {
            let (mut is_done, mut steps) = (false, 0u64);
            while !is_done { turn(&mut is_done); steps = std::hint::black_box(steps + 1); }
        }
        #[test] fn a_walks() { walk(left); walk(right); }
        #[test] fn b_turns() { let mut is_done = false; right(&mut is_done); assert!(is_done); }",
    );
    project.run(&["mutants", "--timeout=2"]).exits(0).says("Playing out 1 suspected hang took");
    assert_eq!(project.list("timeout"), ["src/lib.rs:1:35: replace left with ()"]);
    assert_eq!(project.list("caught"), ["src/lib.rs:2:44: replace right with ()"]);
}

#[test]
fn a_wall_clock_timeout_counts_only_if_it_repeats() {
    let project = Project::with_library(
        r#"pub fn wake(is_awake: &mut bool) { *is_awake = true; }
        #[test] fn wakes() {
            let mut is_awake = false;
            wake(&mut is_awake);
            let stalls = std::env::var("STALLS").unwrap();
            let left = std::fs::read_dir(&stalls).unwrap().next();
            if let (false, Some(left)) = (is_awake, left) {
                std::fs::remove_file(left.unwrap().path()).unwrap();
                std::thread::sleep(std::time::Duration::from_secs(1000));
            }
        }"#,
    );
    for (stalls, code) in [(1, 2), (9, 0)] {
        (0..stalls).for_each(|stall| project.write(format!("../stalls/{stall}"), ""));
        let mut command = project.command(&["mutants", "--timeout=1"]);
        Ran::of(command.env("STALLS", project.beside("stalls"))).exits(code);
    }
}

#[test]
fn workers_that_share_a_save_file_kill_nothing_and_a_real_kill_stands() {
    let project = Project::with_library(&format!(
        r#"{BONUS}pub fn lives(lives: &mut u8) {{ *lives = 3; }}
        #[test] fn saves() {{
            let (path, text) = (std::env::var("SAVE").unwrap(), bonus(9, 4).to_string());
            std::fs::write(&path, &text).unwrap();
            std::thread::sleep(std::time::Duration::from_millis(30));
            let mut left = 0;
            lives(&mut left);
            assert_eq!((std::fs::read_to_string(&path).unwrap(), left), (text, 3));
        }}"#
    ));
    let mut command = project.command(&["mutants", "-j4"]);
    Ran::of(command.env("SAVE", project.beside("save"))).exits(2);
    assert_eq!(detected(&project), ["src/lib.rs:2:32: replace lives with ()"]);
}

#[test]
fn a_test_that_fails_now_and_then_kills_only_what_it_asserts() {
    let project = Project::with_library(&format!(
        r#"{BONUS}pub fn lives(lives: &mut u8) {{ *lives = 3; }}
        #[test] fn loot() {{
            use std::io::{{Seek, Write}};
            let runs = std::fs::File::options().append(true).create(true).open(env!("RUNS"));
            let (mut runs, mut left) = (runs.unwrap(), 0);
            runs.write_all(b".").unwrap();
            (bonus(9, 4), lives(&mut left));
            assert!(runs.stream_position().unwrap() % 7 != 0 && left == 3);
        }}"#
    ));
    Ran::of(project.command(&["mutants"]).env("RUNS", project.beside("runs")))
        .exits(2)
        .says("loot is flaky: it both passed and failed with no mutant on");
    assert_eq!(detected(&project), ["src/lib.rs:2:32: replace lives with ()"]);
}

#[test]
fn a_rebuilt_mutant_is_not_killed_by_one_failure() {
    let project = Project::with_library(
        r#"pub static LIVES: u8 = 4 >> 1;
        #[test] fn once() { assert!(LIVES == 2 || std::fs::create_dir(env!("SEEN")).is_err()); }"#,
    );
    Ran::of(project.command(&["mutants"]).env("SEEN", project.beside("seen")))
        .exits(2)
        .says("1 mutant had to be built one by one, because no switch can go there");
}

#[test]
fn a_rebuilt_mutant_is_not_killed_by_one_stall_and_one_failure() {
    let project = Project::with_library(
        r#"pub static LIVES: u8 = 4 >> 1;
        #[test] fn twice() {
            let is_first = |what| LIVES != 2 && std::fs::create_dir(what).is_ok();
            if is_first(env!("STALLED")) { std::thread::sleep(std::time::Duration::from_secs(999)); }
            assert!(!is_first(env!("FAILED")));
        }"#,
    );
    let mut command = project.command(&["mutants", "--timeout=5"]);
    command.envs(["STALLED", "FAILED"].map(|name| (name, project.beside(name))));
    Ran::of(&mut command).exits(2);
    assert!(project.beside("FAILED").exists());
}

#[test]
#[cfg(target_pointer_width = "64")]
fn memory_that_is_only_reserved_does_not_count() {
    let project = Project::with_library(
        "pub fn shrink(bytes: &mut usize) { *bytes = 1; }
        #[test] fn reserves() {
            let mut bytes = 600 << 20;
            shrink(&mut bytes);
            let _tiles = std::hint::black_box(Vec::<u8>::with_capacity(bytes));
            std::thread::sleep(std::time::Duration::from_millis(100));
        }",
    );
    project.run(&["mutants", "--memory-limit=256"]).exits(2);
}

#[test]
fn a_stack_that_only_an_optimised_build_has_room_for_overflows_in_a_run_of_any_size() {
    let project = Project::with_library(
        "pub fn stop_walk(end: &mut u64) { *end = 5; }
        pub fn stop_fill(end: &mut u64) { *end = 5; }
        pub fn walk(at: u64, end: u64) { if at < end { walk(at.wrapping_add(1), end) } }
        pub fn pad(a: i64) -> i64 { a+1+2+3+4+5+6+7+8+9+10+11+12+13+14+15+16+17+18+19+20 }",
    );
    // The optimiser would make a loop of one, and the other has no switch near it.
    project.write(
        "tests/deep.rs",
        "fn fill(at: u64, end: u64) -> u64 {
            if at == end { return 0; }
            [at + 1].into_iter().map(|next| fill(next, end)).sum::<u64>().min(1)
        }
        #[test] fn walks() { let mut end = 900_000; game::stop_walk(&mut end); game::walk(0, end); }
        #[test] fn fills() {
            let mut end = 12_000;
            game::stop_fill(&mut end);
            std::hint::black_box(fill(0, end));
        }",
    );
    for filter in ["stop", "stop|pad"] {
        project.run(&["mutants", "-F", filter]);
        assert_eq!(detected(&project).len(), 2, "{filter}");
    }
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextests_own_time_limit_catches_a_mutant() {
    let project = Project::with_library(
        "pub fn cache(is_cached: &mut bool) { *is_cached = true; }
        #[test] fn quick() {
            let mut is_cached = false;
            cache(&mut is_cached);
            if !is_cached { std::thread::sleep(std::time::Duration::from_secs(4)); }
        }",
    );
    let limit = "[profile.default]\nslow-timeout = { period = '1s', terminate-after = 2 }";
    project.write(".config/nextest.toml", limit);
    project.run(&["mutants", "--test-tool=nextest"]).exits(0);
}
