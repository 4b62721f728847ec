//! The user's runners, wrappers and compilers.

use std::fs;
use std::os::unix::fs::PermissionsExt;

use crate::support::{Project, files};
use crate::{CONFIG, OPEN, PACKAGE, catches_woven, game, host, verified};

fn write_script(project: &Project, path: &str, body: &str) {
    project.write(path, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(project.root.join(path), fs::Permissions::from_mode(0o755)).unwrap();
}

/// The runner sets the variable that its first argument names, and leaves a file beside itself.
fn add_runner(project: &Project) {
    write_script(project, "tools/run", r#"touch "$0.log"; export "$1=1"; shift; exec "$@""#);
}

#[test]
fn tests_go_through_the_runner_however_it_is_set() {
    check_runners("cargo");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_goes_through_the_runner_too() {
    check_runners("nextest");
}

fn check_runners(tool: &str) {
    let (project, host) = (game(""), host());
    add_runner(&project);
    let variable = format!("CARGO_TARGET_{}_RUNNER", host.to_uppercase().replace('-', "_"));
    let given = format!("-C--config=target.{host}.runner='tools/run STRICT'");
    let ways = [
        (format!("target.{host}.runner = ['tools/run', 'STRICT']"), None, None),
        (format!("target.{host}.runner = 'tools/run STRICT'"), None, None),
        ("target.'cfg(unix)'.runner = 'tools/run STRICT'\ntarget.'cfg(windows)'.runner = 'false'".into(), None, None),
        ("target.'cfg(windows)'.runner = 'false'\nenv.STRICT = '1'".into(), None, None),
        (format!("target.{host}.runner = 'false'"), Some("tools/run STRICT"), None),
        (String::new(), Some("false"), Some(given.as_str())),
    ];
    for (config, value, argument) in ways {
        project.write(CONFIG, &config);
        let before = files(&project.root);
        println!("{tool}: {config}");
        let arguments = Vec::from_iter(["--test-tool", tool].into_iter().chain(argument));
        catches_woven(
            &project,
            verified(&project, &arguments).envs(value.map(|it| (&variable, it))),
        );
        assert!(files(&project.root) == before);
    }
}

#[test]
fn doctests_go_through_the_runner() {
    let project = Project::with_library(&format!(
        "/// ```
        /// let mut it = false; game::open(&mut it);
        /// assert!(it || std::env::var_os(\"STRICT\").is_none());
        /// ```\n{OPEN}"
    ));
    add_runner(&project);
    project.write(CONFIG, "target.'cfg(unix)'.runner = 'tools/run STRICT'");
    for edition in ["2021", "2024"] {
        project.write("Cargo.toml", PACKAGE.replace("2024", edition));
        catches_woven(&project, &mut verified(&project, &[]));
    }
}

#[test]
fn configured_wrappers_and_compilers_are_used_by_path_or_by_name() {
    let project = Project::with_library(&format!(
        "/// ```
        /// let mut it = false; game::open(&mut it);
        /// assert!(it || option_env!(\"BY_RUSTDOC\").is_none());
        /// ```\n{OPEN}const _: &str = concat!(env!(\"BY_WRAPPER\"), env!(\"BY_INNER\"), env!(\"BY_RUSTC\"));"
    ));
    project.write("Cargo.toml", PACKAGE);
    // Like sccache, it refuses that variable.
    let wrapper = r#"[ "$CARGO_INCREMENTAL" != 1 ] && touch "$0.log" && BY_WRAPPER=1 exec "$@""#;
    write_script(&project, "tools/wrap", wrapper);
    write_script(&project, "../bin/inner", r#"BY_INNER=1 exec "$@""#);
    write_script(&project, "../bin/my-rustc", r#"BY_RUSTC=1 exec rustc "$@""#);
    write_script(
        &project,
        "tools/doc",
        r#"BY_RUSTDOC=1 BY_WRAPPER= BY_INNER= BY_RUSTC= exec rustdoc "$@""#,
    );
    let config = "[build]\nrustc-wrapper = 'tools/wrap'\nrustc = 'my-rustc'\nrustdoc = 'tools/doc'";
    let path = format!("{}:{}", project.beside("bin").display(), std::env::var("PATH").unwrap());
    let inner = "\nrustc-workspace-wrapper = 'inner'";
    for (more, variable) in [(inner, None), ("", Some(("BY_INNER", "")))] {
        project.write(CONFIG, format!("{config}{more}"));
        let before = files(&project.root);
        let mut command = verified(&project, &[]);
        for name in ["RUSTC", "RUSTDOC", "RUSTC_WRAPPER", "CARGO_INCREMENTAL"] {
            command.env_remove(name);
        }
        catches_woven(&project, command.env("PATH", &path).envs(variable));
        assert!(files(&project.root) == before);
    }
}

#[test]
fn a_compiler_that_is_missing_is_named() {
    let project = game("");
    project.write(CONFIG, "build.rustc = 'tools/gone'");
    project.run(&["mutants"]).exits(1).says("tools/gone");
}
