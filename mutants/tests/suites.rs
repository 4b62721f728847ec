//! A suite that never ran, and a replay that is never played, stop the run.

mod support;

use std::fs;
use std::path::Path;

use support::{Project, Ran};

const LIBRARY: &str =
    "pub fn stay(x: i32) -> i32 { x } #[test] fn stays() { assert_eq!(stay(5), 5); }";

/// One line, so that a test's own code begins on the second.
const GAME: &str = "use playproof::*; use std::process::ExitCode; struct G(i32); \
    impl Game for G { type Input = i32; type View = i32; fn input(&mut self, by: &i32) { self.0 += by } \
    fn tick(&mut self, _: f64) {} fn view(&mut self) -> i32 { self.0 } }\n";

const HERO: &str =
    "Suite::new(\"hero\", |_| G(0)).inputs([1]).runs(2).always(\"big\", |it| *it >= 0)";
const TARGET: &str = "[[test]]\nname = 's'\nharness = false\n";
const REPLAY: &str = "playproof replay 1\ninput 1\nend\n";

impl Project {
    /// Gives the package the harness, and `tests/s.rs` with this code, in which HERO is a suite.
    fn set(&self, manifest: &str, code: &str) -> &Self {
        let harness = Path::new(env!("CARGO_MANIFEST_DIR")).with_file_name("harness");
        let start = "[package]\nname = 'game'\nedition = '2024'\n";
        let rest =
            format!("[lib]\ndoctest = false\n[dev-dependencies]\nplayproof.path = {harness:?}\n");
        self.write("Cargo.toml", format!("{start}{manifest}{rest}"));
        self.write("tests/s.rs", GAME.to_owned() + &code.replace("HERO", HERO));
        self
    }

    fn judge(&self, more: &[&str]) -> Ran {
        self.run(&[&["mutants", "-F", "with 0"], more].concat())
    }

    fn remove(&self, folder: &str) {
        fs::remove_dir_all(self.root.join(folder)).unwrap();
    }
}

#[test]
fn a_suite_that_cargo_never_starts_is_refused_with_its_file_and_the_fix() {
    let (project, main) = (Project::with_library(LIBRARY), "fn main() -> ExitCode { HERO.run() }");
    project.set("", main);
    for job in ["report", "audit", "mutants"] {
        project.run(&[job]).exits(1).says(
            "error: tests/s.rs:2: this suite never runs, since cargo puts libtest's `main` in place \
             of this one. Give the target `harness = false` in Cargo.toml:\n  \
             [[test]]\n  name = \"s\"\n  harness = false\n",
        );
    }
    let beside_a_test =
        format!("#[cfg(all(test, feature = \"on\"))] {main} #[test] fn other() {{}}");
    project.set("[features]\ndefault = ['on']\non = []\n", &beside_a_test);
    project
        .judge(&[])
        .exits(1)
        .says("tests/s.rs:2: this suite never runs")
        .says("`harness = false`");
    project.set(&format!("{TARGET}test = false\n"), main).judge(&[]).exits(1).says(
        "tests/s.rs:2: this suite never runs, since Cargo.toml gives the target s `test = false`",
    );
    let stray = "this suite never runs, since no target includes its file";
    project.set("autotests = false\n", main).judge(&[]).exits(1).says("tests/s.rs:2").says(stray);
    project
        .set(TARGET, main)
        .write("tests/more/boss.rs", format!("fn boss() -> Boss {{ {HERO} }}"));
    project.judge(&[]).exits(1).says("tests/more/boss.rs:1").says(stray);
}

#[test]
fn a_dropped_suite_or_exit_code_is_refused() {
    let project = Project::with_library(LIBRARY);
    let (no_code, no_run) = ("this suite can never fail", "this suite is built and never run");
    for (code, fault) in [
        ("fn main() { HERO.run(); }", no_code),
        ("fn main() { let suite = HERO; let _ = suite.run(); }", no_code),
        ("fn main() -> ExitCode { let _code = HERO.run(); ExitCode::SUCCESS }", no_code),
        (
            "fn a() -> Suite<i32, i32> { HERO } fn main() -> ExitCode { a().run(); a().run() }",
            no_code,
        ),
        (
            "fn go() -> ExitCode { Suites::new().with(HERO).run() } fn main() { drop(go()) }",
            no_code,
        ),
        ("fn main() { HERO; }", no_run),
        ("fn main() -> ExitCode { let a = HERO; let a = HERO; a.run() }", no_run),
    ] {
        project.set(TARGET, code).judge(&[]).exits(1).says(&format!("tests/s.rs:2: {fault}"));
    }
    project.set("", "#[test] fn plays() { let _suite = HERO; }").judge(&[]).exits(1).says(no_run);
    project.write("src/lib.rs", format!("{LIBRARY}\n#[test] fn plays() {{ {HERO}.run(); }}"));
    project.set("", "").judge(&[]).exits(1).says(&format!("src/lib.rs:2: {no_code}"));
}

/// One project serves for all of these, since each would have to build the harness.
#[test]
fn only_what_was_left_out_by_mistake_fails_a_run() {
    let project = Project::with_library(LIBRARY);
    a_suite_that_main_forgets_is_refused_unless_the_user_filters(&project);
    what_is_left_out_on_purpose_passes(&project);
    replays_must_be_played(&project);
}

fn a_suite_that_main_forgets_is_refused_unless_the_user_filters(project: &Project) {
    let boss = HERO.replace("hero", "boss");
    let code = format!(
        "fn main() -> ExitCode {{ HERO.run() }}\nfn boss() -> Suite<i32, i32> {{ {boss} }}"
    );
    project.set(TARGET, &code).judge(&[]).exits(1).says("tests/s.rs:3: the suite boss never ran.");
    project.judge(&["-C", "--lib"]).exits(0);
    let code = code.replace("HERO.run()", "Suites::new().with(HERO).with(boss()).run()");
    project
        .set(TARGET, &code)
        .judge(&["--cargo-test-arg=--", "--cargo-test-arg=--skip=boss"])
        .exits(0);
}

fn what_is_left_out_on_purpose_passes(project: &Project) {
    let main = "fn main() -> ExitCode { HERO.run() }";
    let features = "[[test]]\nname = 'slow'\nharness = false\nrequired-features = ['slow']\n[features]\nslow = []\n";
    let boss = HERO.replace("hero", "boss");
    let slow = format!("{GAME}{}", main.replace("HERO", &boss));
    project.write("tests/slow.rs", &slow);
    project.write("tests/replays/boss/big.1.replay", REPLAY);
    project.write("tests/off.rs", format!("#![cfg(feature = \"slow\")]\n{slow}"));
    project.write("tests/ui/misuse.rs", &slow);
    let inspects = format!("#[test] fn holds() {{ assert_eq!({boss}.results().len(), 1); }}");
    project.write(
        "tests/inspects.rs",
        format!("{GAME}{inspects} fn main() {{ _ = \"tests/ui/*.rs\"; }}"),
    );
    let on_request = format!(
        "fn main() -> ExitCode {{ let (all, boss) = (Suites::new().with(HERO), {boss}); \
         if std::env::var(\"BOSS\").is_ok() {{ all.with(boss).run() }} else {{ all.run() }} }}"
    );
    project.set(&format!("{TARGET}{features}"), &on_request).judge(&[]).exits(0);
    project.judge(&["--features", "slow"]).exits(1).says("tests/off.rs:3: this suite never runs");
    project.remove("tests");
}

fn replays_must_be_played(project: &Project) {
    let main = "fn main() -> ExitCode { HERO.run() }";
    project.write("tests/replays/hero/big.1.replay", REPLAY);
    project.write("tests/replays/match.replay", "A format of the game's own");
    project.set(TARGET, main).judge(&[]).exits(0);
    project.judge(&["-C", "--lib"]).exits(0);

    let renamed = main.replace("HERO", &HERO.replace("hero", "the player"));
    project.set(TARGET, &renamed).judge(&[]).exits(1).says(
        "error: tests/replays/hero: these replays are never played, since this package runs no suite \
         of that name. Rename the folder after its suite (the_player), or delete it\n",
    );
    project
        .judge(&["-C", "--lib"])
        .exits(1)
        .says("tests/replays/hero: these replays are never played");
    project.remove("tests/replays");
    project.write("tests/replays/the_player/big.1.replay", REPLAY);
    project.write("tests/replays/the_player/old/big.2.replay", REPLAY);
    let said = project
        .judge(&[])
        .exits(1)
        .says("the_player/old/big.2.replay: this replay is never played");
    assert!(!said.stderr.contains("these replays"), "{}", said.stderr);

    project.remove("tests/replays");
    project.write("tests/replays/hero/big.1.replay", REPLAY);
    let no_sweep =
        "Suite::new(\"hero\", |_| G(0)).scenario(\"starts\", |game| assert_eq!(game.view(), 0))";
    project.set(TARGET, &main.replace("HERO", no_sweep));
    project.judge(&[]).exits(1).says("their suite has no sweep check to play them");
}
