//! Which mutants a change puts in scope. `--list` shows that without a build.

use std::collections::BTreeSet;
use std::fs;

use crate::repository::{LIBRARY, committed};
use crate::support::Project;

const SCORE: &str = "\
pub const PAR: u8 = 3;
pub fn score(moves: u8) -> u8 { bonus(moves) * PAR }
fn bonus(moves: u8) -> u8 { debug_assert_ne!(moves, PAR); moves / 2 }
/// ```
/// assert_eq!(game::tally::lives(1), 2);
/// ```
pub fn lives(level: u8) -> u8 { level << 1 }
";

/// Two packages that know nothing of each other.
fn workspace() -> Option<Project> {
    let project = Project::with_library("");
    fs::remove_dir_all(project.root.join("src")).unwrap();
    let package = |name| format!("[package]\nname = \"{name}\"\nedition = \"2024\"\n");
    for (path, text) in [
        ("Cargo.toml", "[workspace]\nresolver = \"3\"\nmembers = [\"game\", \"editor\"]\n"),
        ("game/Cargo.toml", &package("game")),
        ("game/src/lib.rs", &format!("pub mod tally;\n{LIBRARY}")),
        ("game/src/tally.rs", SCORE),
        (
            "game/tests/score.rs",
            "const RULES: &str = include_str!(\"../rules.md\");\nfn moves() -> u8 { 4 }\n#[test]\nfn scores() { assert_eq!(game::tally::score(moves()), 6); }\n",
        ),
        ("game/rules.md", "Par is 3."),
        ("game/level.txt", "@.E"),
        ("editor/Cargo.toml", &package("editor")),
        ("editor/src/lib.rs", "pub fn zoom(by: u8) -> u8 { by % 2 }\n"),
        ("README.md", "A game."),
        (
            "bugs.toml",
            "[[mutant]]\nid = 'in named'\nfile = 'game/src/lib.rs'\nfind = 'health + gain'\nreplace = 'gain'\n",
        ),
        (
            "playproof.toml",
            "catalogs = ['bugs.toml']\nunread = ['/art']\n[[accept]]\nfile = 'editor/src/lib.rs'\nmutant = 'replace % with / in zoom'\nreason = 'Unused'\n",
        ),
    ] {
        project.write(path, text);
    }
    committed(project)
}

/// The functions that have mutants in scope. The change is then undone.
fn functions(project: &Project) -> String {
    let listed = project.run(&["audit", "--since", "main", "--list"]).exits(0).stdout;
    let functions = listed.lines().map(|name| match name.rsplit_once("in ") {
        Some((_, function)) => function,
        None if name.contains(" -> ") => name.split(' ').nth(2).unwrap(),
        None => "a constant",
    });
    let functions = Vec::from_iter(BTreeSet::from_iter(functions)).join(" ");
    project.git(&["reset", "--quiet", "--hard"]);
    project.git(&["clean", "--quiet", "-d", "--force"]);
    functions.replace("a constant ", "").replace("PAR ", "")
}

const GAME: &str = "bonus heal is_alive lives named score";
const ALL: &str = "bonus heal is_alive lives named score zoom";

#[test]
fn an_edit_puts_in_scope_what_it_may_have_let_loose() {
    let Some(project) = workspace() else { return };
    for (path, was, now, expected) in [
        ("game/src/lib.rs", "health + gain\n", "(health + gain)\n", "heal named"),
        (
            "game/src/lib.rs",
            "pub fn heal(health: u8, gain: u8)",
            "/// Heals.\npub fn heal(\r\n    health: u8, // now\n    gain: u8,\n)",
            "",
        ),
        (
            "game/src/lib.rs",
            "pub fn heal",
            "use std::fmt;\nstruct New;\nfn hurt(a: u8) -> u8 { a - 1 }\npub fn heal",
            "hurt",
        ),
        ("game/src/lib.rs", "assert_eq!(heal(3, 4), 7);", "", "heal named"),
        ("game/src/lib.rs", "fn lives()", "#[ignore]\nfn lives()", "is_alive lives"),
        ("game/src/lib.rs", "#[test]", "#[test]\nfn more() { heal(1, 1); }\n#[test]", ""),
        ("game/src/lib.rs", "#[cfg(test)]", "#[cfg(all(test, windows))]", GAME),
        ("game/src/tally.rs", "bonus(moves) * PAR", "moves / 2 * PAR", "bonus score"),
        ("game/src/tally.rs", "moves / 2", "moves >> 1", "bonus"),
        ("game/src/tally.rs", "debug_assert_ne!(moves, PAR);", "", "bonus score"),
        ("game/src/tally.rs", "PAR: u8 = 3", "PAR: u8 = 1 + 2", "bonus score"),
        ("game/src/tally.rs", "/// ```\n", "/// ```ignore\n", "lives"),
        ("game/tests/score.rs", "{ 4 }", "{ 5 }", "bonus score"),
        ("game/tests/score.rs", "const", "#![cfg(windows)]\nconst", GAME),
        ("game/tests/score.rs", "{ 4 }", "{ 4 ", GAME),
        ("game/level.txt", "@", "@.", GAME),
        ("game/rules.md", "3", "4", GAME),
        ("editor/Cargo.toml", "[package]", "[lib]\ntest = false\n[package]", "zoom"),
        ("Cargo.toml", "3", "2", ALL),
        ("README.md", "game", "good game", ""),
        ("bugs.toml", "'gain'", "'health'", "named"),
        ("playproof.toml", "% with /", "% with nothing", "zoom"),
    ] {
        project.edit(path, was, now);
        assert_eq!(functions(&project), expected, "{now} in {path}");
    }
}

#[test]
fn untracked_and_deleted_files_count() {
    let Some(project) = workspace() else { return };
    for (path, expected) in [("levels/new.txt", ALL), ("game/tést 1.txt", GAME), ("art/a.png", "")]
    {
        project.write(path, "@");
        assert_eq!(functions(&project), expected, "{path}");
    }
    project.write("editor/src/grid.rs", "pub fn snap(at: u8) -> u8 { at & 8 }");
    project.edit("editor/src/lib.rs", "pub", "mod grid;\npub");
    assert_eq!(functions(&project), "snap");
    fs::remove_file(project.root.join("game/tests/score.rs")).unwrap();
    assert_eq!(functions(&project), "bonus score");
}

#[test]
fn changes_count_from_where_the_branch_began_in_a_workspace_below_the_repositorys_root() {
    let Some(project) = workspace() else { return };
    fs::rename(project.root.join(".git"), project.beside(".git")).unwrap();
    fs::write(project.beside(".gitignore"), "/work").unwrap();
    project.commit();
    project.git(&["branch", "feature"]);
    project.edit("game/src/tally.rs", "moves / 2", "moves >> 1");
    project.commit();
    project.git(&["checkout", "--quiet", "feature"]);
    project.edit("editor/src/lib.rs", "% 2", "% 3");
    fs::write(project.beside("website.html"), "").unwrap();
    project.commit();
    assert_eq!(functions(&project), "zoom");
}
