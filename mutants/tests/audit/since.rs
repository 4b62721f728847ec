//! What `--since` holds against a change, and what it lets pass.

use std::fs;

use crate::repository::{LIBRARY, committed};
use crate::support::{Project, Ran};

const UNTESTED: &str = "pub fn reset(lives: &mut u8) { *lives = u8::MAX; }\n";

fn audit(project: &Project, more: &[&str]) -> Ran {
    project.run(&[&["audit", "--since=main", "--operators=standard"], more].concat())
}

#[cfg(unix)]
fn undo(project: &Project) {
    project.git(&["reset", "--quiet", "--hard"]);
    project.git(&["clean", "--quiet", "-d", "--force"]);
}

#[test]
fn an_old_survivor_passes_until_its_function_changes_or_its_entry_goes() {
    let project = Project::with_library(&format!("{UNTESTED}{LIBRARY}"));
    let Some(project) = committed(project) else { return };
    project.edit(
        "src/lib.rs",
        "pub fn reset(lives: &mut u8) {",
        "\n/// Resets.\npub fn reset(\nlives: &mut u8,\n) {",
    );
    audit(&project, &[])
        .exits(0)
        .says("Survivors from before the change")
        .says("1 of them from before");
    assert!(!project.output("junit.xml").contains("<failure"));

    project.edit("src/lib.rs", "MAX", "MIN");
    audit(&project, &[]).exits(2).says("survivors in new or changed code");

    project.run(&["accept", "--all", "--reason=Unused"]).exits(0);
    project.commit();
    fs::remove_file(project.root.join("playproof.toml")).unwrap();
    audit(&project, &[]).exits(2).says("survivors that were accepted at main");
}

#[test]
fn every_survivor_counts_if_the_revision_does_not_pass() {
    let broken = format!("{UNTESTED}{}", LIBRARY.replace("4), 7", "4), 8"));
    let Some(project) = committed(Project::with_library(&broken)) else { return };
    project.edit("src/lib.rs", "4), 8", "4), 7");
    audit(&project, &[]).exits(2).says("main does not build or pass, so every survivor");
}

#[test]
fn code_that_was_tested_may_leave_the_build_only_if_that_is_accepted() {
    let never = format!("#[cfg(any())] {UNTESTED}{LIBRARY}");
    let Some(project) = committed(Project::with_library(&never)) else { return };
    project.write("notes.txt", "");
    audit(&project, &[]).exits(0);

    project.edit("src/lib.rs", "pub fn is_alive", "#[cfg(any())] pub fn is_alive");
    project.edit("src/lib.rs", "fn lives", "#[cfg(any())] fn lives");
    audit(&project, &[])
        .exits(2)
        .says("detected at main, and now left out by cfg")
        .says("3 no longer built");
    assert!(project.output("playproof.sarif").contains("No longer built"));
    project
        .run(&["accept", "--all", "--reason=Gone for now"])
        .exits(0)
        .says("3 survivors accepted");
    audit(&project, &[]).exits(0);
}

#[test]
#[cfg(unix)]
fn a_source_behind_a_link_and_a_package_beside_the_workspace_are_seen_as_they_were() {
    let project = Project::with_library("pub mod rules;");
    let package = |name| format!("[package]\nname = '{name}'\nedition = '2024'\n");
    project.write("Cargo.toml", package("game") + "[dependencies]\nengine.path = '../engine'\n");
    project.write("../engine/Cargo.toml", package("engine"));
    project.write("../engine/src/lib.rs", "pub const IS_STRICT: bool = true;");
    project.write(
        "shared/rules.rs",
        format!("{UNTESTED}pub fn die(lives: &mut u8) {{ *lives = 0; }}\n"),
    );
    std::os::unix::fs::symlink("../shared/rules.rs", project.root.join("src/rules.rs")).unwrap();
    project.write(
        "tests/dying.rs",
        "#[test] fn dies() {
            let mut lives = 1;
            game::rules::die(&mut lives);
            assert!(lives == 0 || !engine::IS_STRICT);
        }",
    );
    project.write("../.gitignore", "/work\n/out");
    let Some(project) = committed(project) else { return };
    fs::rename(project.root.join(".git"), project.beside(".git")).unwrap();
    project.commit();

    project.edit("shared/rules.rs", "pub fn die", "\n\npub fn die");
    audit(&project, &[]).exits(0);
    project.edit(
        "shared/rules.rs",
        "pub fn die",
        "pub fn win(has: &mut bool) { *has = true; }\npub fn die",
    );
    audit(&project, &[]).exits(2).says("survivors in new or changed code");
    undo(&project);
    project.edit("../engine/src/lib.rs", "true", "false");
    audit(&project, &[])
        .exits(2)
        .says("survivors that were detected at main")
        .says("1 of them from before");
}

#[test]
fn a_submodule_is_seen_as_it_was() {
    let project = Project::with_library(&format!(
        r#"{UNTESTED}pub fn die(lives: &mut u8) {{ *lives = 0; }}
        #[test] fn dies() {{
            let mut lives = include_str!("../levels/lives").parse().unwrap();
            die(&mut lives);
            assert_eq!(lives, 0);
        }}"#
    ));
    project.write("levels/lives", "3");
    let levels = |arguments: &[&str]| project.git(&[&["-C", "levels"], arguments].concat());
    for arguments in
        [&["init", "--quiet"][..], &["add", "."], &["commit", "--quiet", "-m", "Levels"]]
    {
        levels(arguments);
    }
    let Some(project) = committed(project) else { return };
    project.write("levels/lives", "0");
    audit(&project, &[])
        .exits(2)
        .says("survivors that were detected at main")
        .says("1 of them from before");
}
