//! Settings that hold no path.

use std::fs;

use crate::support::{Project, Ran};
use crate::{CONFIG, OPEN, PACKAGE, catches_woven, game, host, verified};

#[test]
fn neither_quiet_nor_colour_hides_a_tests_name() {
    let project = game("");
    project.write(CONFIG, "term = { quiet = true, color = 'always' }\nenv.STRICT = '1'");
    catches_woven(&project, &mut verified(&project, &["-C-q", "-C--color=always"]));
    assert!(project.output("mutants.out/report.json").contains("\"opens\""));
}

#[test]
fn warnings_are_seen_and_fail_nothing_whatever_cargo_is_told_of_them() {
    let project = Project::with_library(&format!(
        "{OPEN}#[cfg(any())] pub fn never(it: &mut bool) {{ *it = true; }}\n#[test] fn passes() {{}}"
    ));
    for level in ["allow", "deny"] {
        project.write(CONFIG, format!("build.warnings = '{level}'"));
        Ran::of(&mut verified(&project, &[])).exits(2);
        assert_eq!(project.list("missed"), ["src/lib.rs:1:35: replace open with ()"]);
        assert_eq!(project.list("not_built").len(), 1);
    }
}

#[test]
fn cargos_own_lints_kill_nothing() {
    let project =
        Project::with_library("pub fn start() { engine::start() }\n#[test] fn passes() {}");
    project.write("../engine/Cargo.toml", PACKAGE.replace("game", "engine"));
    project.write("../engine/src/lib.rs", "pub fn start() {}");
    let lints = [
        "[lints.cargo]\nunused_dependencies = 'deny'",
        "[lints]\nworkspace = true\n[workspace.lints.cargo]\nunused_dependencies.level = 'forbid'",
    ];
    for lints in lints {
        project.write(
            "Cargo.toml",
            format!("{PACKAGE}[dependencies]\nengine.path = '../engine'\n{lints}"),
        );
        Ran::of(&mut verified(&project, &[])).exits(2);
        assert_eq!(project.list("missed").len(), 1);
    }
}

#[test]
fn a_configured_profile_and_the_host_as_target_are_woven() {
    let project = game("assert!(!cfg!(debug_assertions));");
    let profile = "profile.lean = { inherits = 'test', debug-assertions = false }";
    project.write(CONFIG, format!("build.target = 'host-tuple'\nenv.STRICT = '1'\n{profile}"));
    catches_woven(&project, &mut verified(&project, &["--profile=lean"]));
    let target = format!("-C--target={}", host());
    catches_woven(&project, &mut verified(&project, &["--profile=lean", &target]));
}

#[test]
fn arguments_in_files_reach_rustc_and_rustdoc() {
    let doctest = "/// ```\n/// let mut it = false; game::open(&mut it); assert!(it);\n/// ```\n";
    let project = Project::with_library(&format!("{doctest}#[cfg(flagged)]\n{OPEN}"));
    project.write("Cargo.toml", PACKAGE);
    let flags = project.beside("flags");
    fs::write(&flags, "--cfg\nflagged\n--cap-lints\nwarn\n").unwrap();
    let flags = format!("['@{}']", flags.display());
    project.write(CONFIG, format!("build = {{ rustflags = {flags}, rustdocflags = {flags} }}"));
    catches_woven(&project, &mut verified(&project, &[]));

    project.write(CONFIG, "");
    project.write("src/lib.rs", format!("{doctest}{OPEN}"));
    // Cargo does so by itself when a line is too long for the system.
    catches_woven(&project, verified(&project, &[]).env("__CARGO_TEST_FORCE_ARGFILE", "1"));
}

#[test]
fn proptest_is_seeded_unless_the_user_has_a_seed() {
    // The test fails unless it sees what `EXPECTED` says.
    let check = r#"let seen = std::env::var("PROPTEST_RNG_SEED").unwrap_or("none".into());
        assert_eq!(seen, std::env::var("EXPECTED").unwrap()); // rng_seed: RngSeed::Fixed(1)"#;
    let project = game(check);
    let run = |expected: &str, variable: Option<&str>| {
        let mut command = verified(&project, &[]);
        command.env_remove("PROPTEST_RNG_SEED").envs(variable.map(|it| ("PROPTEST_RNG_SEED", it)));
        catches_woven(&project, command.env("STRICT", "1").env("EXPECTED", expected));
    };
    run("0", None);
    run("7", Some("7"));
    project.write(CONFIG, "env.PROPTEST_RNG_SEED = '8'");
    run("8", None);
    project.write(CONFIG, "");
    project
        .write("tests/support/mod.rs", "const C: Config = Config { rng_seed: RngSeed::Fixed(9) };");
    run("none", None);
}
