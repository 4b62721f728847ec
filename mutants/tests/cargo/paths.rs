//! What leads into the workspace leads into the copy.

use std::fs;

use crate::support::{Project, Ran, files};
use crate::{CONFIG, OPEN, PACKAGE, catches_woven, game, verified};

#[test]
fn a_test_that_writes_where_a_variable_says_leaves_the_users_files_alone() {
    check_variables("cargo");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_gets_the_moved_variables_too() {
    check_variables("nextest");
}

fn check_variables(tool: &str) {
    let project = game(
        r#"for name in ["RELATIVE", "FORCED", "ABSOLUTE", "ABOVE", "INCLUDED", "GIVEN", "INHERITED"] {
            let save = std::env::var(name).unwrap() + "/save.txt";
            assert!(std::path::Path::new(&save).exists(), "{name}");
            std::fs::write(save, name).unwrap();
        }
        assert_eq!(std::env::var("UNFORCED").unwrap(), "the shell's");
        assert!(env!("SLASHED").ends_with(std::path::is_separator));
        assert!(std::fs::exists(concat!(env!("OUTSIDE"), "/marker")).unwrap());"#,
    );
    let root = project.root.display();
    project.write("save.txt", "my real save");
    project.write("../art/marker", "");
    project.write("../.cargo/config.toml", "env.ABOVE = { value = 'project', relative = true }");
    project.write(".cargo/more.toml", "env.INCLUDED = { value = '.', relative = true }");
    project.write(
        CONFIG,
        format!(
            "include = ['more.toml']
            [env]
            STRICT = '1'
            RELATIVE = {{ value = '.', relative = true }}
            SLASHED = {{ value = '', relative = true }}
            FORCED = {{ value = '.', relative = true, force = true }}
            UNFORCED = {{ value = '.', relative = true }}
            OUTSIDE = {{ value = '../art', relative = true }}
            ABSOLUTE = '{root}'"
        ),
    );
    let before = files(&project.root);
    let given = format!("--cargo-arg=--config=env.GIVEN='{root}'");
    let mut command = verified(&project, &[&given, "--test-tool", tool]);
    command.env("FORCED", "nowhere").env("UNFORCED", "the shell's");
    catches_woven(&project, command.env("INHERITED", &project.root));
    assert!(files(&project.root) == before);
}

/// `game` depends on `zz-rules` of crates.io, for which a vendored package stands in. A member has
/// the same name, and the one mutant.
fn shadowed(config: &str) -> Project {
    let project = Project::with_library(
        "#[test] fn opens() { let mut it = false; zz_rules::open(&mut it); assert!(it); }",
    );
    let rest =
        "[workspace]\nmembers = ['rules']\nexclude = ['vendor']\n[dependencies]\nzz-rules = '1'";
    project.write("Cargo.toml", format!("{PACKAGE}{rest}"));
    for folder in ["rules", "vendor/zz-rules"] {
        let manifest = "[package]\nname = 'zz-rules'\nversion = '1.0.0'\nedition = '2024'";
        project.write(format!("{folder}/Cargo.toml"), manifest);
        project.write(format!("{folder}/src/lib.rs"), OPEN);
    }
    project.write("vendor/zz-rules/.cargo-checksum.json", r#"{"files":{}}"#);
    let sources = "source = { crates-io.replace-with = 'near', near.directory = 'vendor' }";
    project.write(CONFIG, format!("{config}\n{sources}"));
    project
}

#[test]
fn a_member_that_is_patched_in_is_tested_with_its_mutants() {
    let project = shadowed("patch.crates-io.zz-rules.path = 'rules'");
    let before = files(&project.root);
    catches_woven(&project, &mut verified(&project, &["--workspace", "--test-package=game"]));
    assert!(files(&project.root) == before);
}

#[test]
fn a_member_that_overrides_by_path_is_tested_with_its_mutants() {
    let project = shadowed("paths = ['rules']");
    let mut command = verified(&project, &["--workspace", "--test-package=game"]);
    catches_woven(&project, command.env_remove("RUSTUP_TOOLCHAIN"));
}

#[test]
fn an_override_that_cannot_be_moved_is_refused_and_judges_nothing() {
    let project = shadowed("");
    project.write("../.cargo/config.toml", "paths = ['project/rules']");
    project
        .run(&["mutants", "--workspace", "--test-package=game"])
        .exits(1)
        .says("rather than from the copy that holds its mutants");
}

#[test]
fn a_vendored_build_script_writes_into_the_copy() {
    let project = shadowed("");
    project
        .write("vendor/zz-rules/build.rs", r#"fn main() { std::fs::write("made", "").unwrap() }"#);
    project.write("src/lib.rs", format!("{OPEN}#[test] fn passes() {{}}"));
    let before = files(&project.root);
    project.run(&["mutants"]).exits(2);
    assert!(files(&project.root) == before);
}

#[test]
fn cargo_writes_neither_the_users_lock_file_nor_their_build_folders() {
    check_outputs("cargo");
}

#[test]
#[ignore = "needs cargo-nextest"]
fn nextest_writes_neither_of_them() {
    check_outputs("nextest");
}

fn check_outputs(tool: &str) {
    let project = game("");
    let config = "resolver.lockfile-path = 'locks/Cargo.lock'
        build = { target-dir = 'built', build-dir = 'building' }
        env.STRICT = '1'";
    project.write(CONFIG, config);
    project.write("locks/Cargo.lock", "version = 4\n");
    let before = files(&project.root);
    let arguments = ["-C--target-dir", "-Cmine", "--test-tool", tool];
    catches_woven(&project, &mut verified(&project, &arguments));
    assert!(files(&project.root) == before);
    // Only the user's lock file can be found wanting.
    project.write("locks/Cargo.lock", "version = 99\n");
    project.run(&["mutants"]).exits(4).says("lock file version");
}

#[test]
fn a_compiler_flag_writes_into_the_copy() {
    let project = game("");
    let flag = format!("--emit=llvm-ir={}", project.root.join("game.ll").display());
    project.write(CONFIG, format!("env.STRICT = '1'\nbuild.rustflags = ['{flag}']"));
    let before = files(&project.root);
    catches_woven(&project, &mut verified(&project, &["-C--lib"]));
    assert!(files(&project.root) == before);
}

#[test]
fn a_members_own_configuration_holds_in_its_folder() {
    let project = game("");
    fs::create_dir(project.root.join("game")).unwrap();
    for name in ["src", "Cargo.toml"] {
        fs::rename(project.root.join(name), project.root.join("game").join(name)).unwrap();
    }
    project.write("Cargo.toml", "workspace = { members = ['game'], resolver = '3' }");
    project.write("game/.cargo/config.toml", "env.STRICT = '1'");
    Ran::of(&mut project.command(&["mutants"])).exits(2);
    catches_woven(&project, verified(&project, &[]).current_dir(project.root.join("game")));
}
