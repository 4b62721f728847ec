//! Which edits an accepted survivor outlives, and which make it lapse.

mod support;

use std::fs;

use support::Project;

/// What rustfmt makes of `testdata/accepted` on narrow lines, with comments added.
const REFORMATTED: &str = "\
// Moved down.
pub fn damage(
    power: i32,
    scale: i32,
) -> i32 {
    power /* times */
        * scale
}

pub fn twice(mut health: i32, hit: i32) -> i32 {
    health -= hit; // Once.
    health -=
        hit;
    health
}

pub fn label(kind: Option<i32>) -> String {
    match kind {
        Some(level)
            if level > 3
                && level != 9 =>
        {
            format!(
                \"boss, level {}\",
                level % 7
            )
        }
        _ => String::new(),
    }
}

pub fn total(scores: &[i32]) -> i32 {
    let bonus = scores
        .iter()
        .map(|score| {
            score / 10
        })
        .sum::<i32>();
    bonus
}
";

impl Project {
    fn text(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    /// The names in the entries that mean no mutant once the library is this.
    fn lapsed_with(&self, library: &str) -> Vec<String> {
        let [source, entries] = ["src/lib.rs", "playproof.toml"].map(|path| self.text(path));
        self.write("src/lib.rs", library);
        self.run(&["accept", "--prune"]).exits(0);
        let names = |text: &str| {
            let lines = text.lines().filter_map(|line| line.strip_prefix("mutant = "));
            Vec::from_iter(lines.map(|name| name.trim_matches('"').to_owned()))
        };
        let mut lapsed = names(&entries);
        for kept in names(&self.text("playproof.toml")) {
            lapsed.remove(lapsed.iter().position(|name| *name == kept).unwrap());
        }
        self.write("src/lib.rs", source);
        self.write("playproof.toml", entries);
        lapsed
    }

    fn lapsed_by(&self, was: &str, now: &str) -> Vec<String> {
        self.lapsed_with(&self.text("src/lib.rs").replacen(was, now, 1))
    }
}

const TIMES: &str = "replace * with / in damage";

#[test]
fn entries_without_a_seal_match_unchanged_code_and_lapse_with_a_token_of_theirs() {
    let project = Project::copied("accepted");
    assert_eq!(project.lapsed_by("", ""), [""; 0]);
    assert_eq!(project.lapsed_with(REFORMATTED), [""; 0]);
    assert_eq!(project.lapsed_by("* scale", "* scale_by_level"), [TIMES]);
    assert_eq!(
        project.lapsed_by("boss, level", "boss level"),
        ["replace match guard level > 3 && level != 9 with true in label"]
    );
    assert_eq!(project.lapsed_by("health -= hit;", ""), ["replace -= with += in twice"; 2]);
}

#[test]
fn sealed_entries_lapse_with_any_token_of_their_statement_and_outlive_formatting() {
    let project = Project::copied("accepted");
    project.run(&["accept", "--seal"]).exits(0).says("playproof.toml: 8 sealed.");
    project.run(&["accept", "--seal"]).exits(0).says("playproof.toml: 0 sealed.");
    assert!(project.text("playproof.toml").contains("# By hand"));
    assert_eq!(project.lapsed_with(REFORMATTED), [""; 0]);
    assert_eq!(project.lapsed_by("* scale", "* scale + 1"), [TIMES, "replace * with + in damage"]);
    assert_eq!(project.lapsed_by("    bonus\n", "    -bonus\n"), ["replace total -> i32 with 0"]);
}

#[test]
fn a_lapsed_survivor_fails_the_run_again() {
    let project = Project::copied("accepted");
    let run = ["mutants", "-F", "with / in damage"];
    project.run(&run).exits(0);
    project.write("src/lib.rs", project.text("src/lib.rs").replace("scale", "scale_by_level"));
    project.run(&run).exits(2);
}
