//! Filters hold for every kind of mutant, and shards share out just what they let through.

mod support;

use support::Project;

const LIBRARY: &str = "\
#[derive(Default)] pub struct Hero { pub x: i32, pub y: i32 }
pub fn at(x: i32) -> Hero { Hero { x, ..Default::default() } }
pub fn add(a: i32, b: i32) -> i32 { a + b }
pub fn limit(a: i32) -> i32 { clip(a.min(9)) }
pub const LEVEL: &str = include_str!(\"../levels/one.txt\");
";

const CATALOG: &str = "\
[[mutant]]\nid = 'swapped'\nfile = 'src/lib.rs'\nfind = 'a + b'\nreplace = 'b - a'
[[mutant]]\nid = 'no-wall'\nfile = 'levels/one.txt'\nfind = '#'\nreplace = '.'
";

const FIELD: &str = "src/lib.rs:2:36: delete field x from struct Hero expression in at";
const MINUS: &str = "src/lib.rs:3:39: replace + with - in add";

fn project() -> Project {
    let project = Project::with_library(LIBRARY);
    project.write("levels/one.txt", "#@\n");
    project.write("playproof.toml", "catalogs = ['bugs.toml']");
    project.write("bugs.toml", CATALOG);
    project
}

fn listed(project: &Project, job: &str, arguments: &[&str]) -> Vec<String> {
    let ran = project.run(&[&[job, "--list"], arguments].concat()).exits(0);
    ran.stdout.lines().map(str::to_owned).collect()
}

fn diff_of_line(number: usize, text: &str) -> String {
    format!("--- a/src/lib.rs\n+++ b/src/lib.rs\n@@ -{number} +{number} @@\n-old\n+{text}\n")
}

#[test]
fn regexes_hold_for_deleted_fields_from_the_command_line_and_the_configuration() {
    let project = project();
    let has_field =
        |arguments: &[&str]| listed(&project, "mutants", arguments).contains(&FIELD.into());
    assert!(has_field(&[]) && has_field(&["-F", "field"]) && !has_field(&["-E", "field"]));
    for job in ["mutants", "report", "audit"] {
        assert_eq!(listed(&project, job, &["-F", r"\+ with -"]), [MINUS]);
    }
    for line in ["exclude_re = ['field']", "examine_re = ['add']"] {
        project.write(".cargo/mutants.toml", line);
        assert!(!has_field(&[]) && has_field(&["--no-config"]), "{line}");
    }
}

#[test]
fn the_command_for_one_survivor_selects_it_alone_whatever_the_configuration_examines() {
    let project = project();
    project.write("src/lib.rs", LIBRARY.replace("clip", "") + "#[test] fn runs() {}");
    project.write(".cargo/mutants.toml", "examine_re = ['with - in', 'field']");
    project.run(&["audit", "-E", "swapped|wall"]).exits(2).says("--operators game --re-alone -F");
    assert_eq!(listed(&project, "mutants", &["-F", "with - in"]), [FIELD, MINUS]);
    assert_eq!(listed(&project, "mutants", &["--re-alone", "-F", "with - in"]), [MINUS]);
}

#[test]
fn shards_are_even_parts_of_the_filtered_list() {
    let project = project();
    let filter = ["-F", "add", "--shard"];
    let shard = |more: &[&str]| listed(&project, "mutants", &[&filter, more].concat());
    let whole = listed(&project, "mutants", &filter[..2]);
    assert_eq!([shard(&["0/2"]), shard(&["1/2"])], [&whole[..3], &whole[3..]]);
    assert_eq!(shard(&["1/3", "--sharding=round-robin"]), [&*whole[1], &whole[4]]);
}

#[test]
fn named_mutants_are_filtered_by_their_own_ids_files_and_lines() {
    let project = project();
    let named = |arguments: &[&str]| {
        let all = listed(&project, "report", arguments).into_iter();
        Vec::from_iter(all.filter(|name| !name.contains(':'))).join(" ")
    };
    assert_eq!(listed(&project, "report", &["-F", "^no-wall$"]), ["no-wall"]);
    assert_eq!(named(&["-F", "^src/"]), "swapped");
    assert_eq!(named(&["-E", "swapped"]), "no-wall");
    assert_eq!(named(&["-E", "replace"]), "swapped no-wall");
    assert_eq!(named(&["-f", "levels"]), "no-wall");
    assert_eq!(named(&["-e", "levels/*.txt"]), "swapped");
    for (line, expected) in [(2, ""), (3, "swapped")] {
        project.write("a.diff", diff_of_line(line, LIBRARY.lines().nth(line - 1).unwrap()));
        assert_eq!(named(&["--in-diff=a.diff"]), expected);
    }
    project.write(
        ".cargo/mutants.toml",
        "examine_globs = ['src/**']\nexamine_re = ['add']\nexclude_re = ['swap']",
    );
    assert_eq!(named(&[]), "no-wall");
}

#[test]
fn game_operators_obey_skipped_calls_and_refuse_a_diff_of_other_source() {
    let project = project();
    let game = ["--operators=game", "-F", "with max"];
    assert_eq!(listed(&project, "mutants", &game).len(), 1);
    assert_eq!(listed(&project, "mutants", &[&game[..], &["--skip-calls=clip"]].concat()), [""; 0]);
    project.write("src/lib.rs", "pub fn limit(a: i32) -> i32 { a.min(9) }\n");
    project.write("a.diff", diff_of_line(1, "other"));
    let ran = project.run(&[&["mutants", "--list", "--in-diff=a.diff"], &game[..]].concat());
    ran.exits(5).says("the diff has \"other\" at src/lib.rs:1, and the file does not");
}

#[test]
#[cfg(unix)]
fn a_diff_from_a_pipe_holds_for_every_kind() {
    let project = project();
    let (reader, mut writer) = std::io::pipe().unwrap();
    let diff = diff_of_line(4, LIBRARY.lines().nth(3).unwrap());
    std::io::Write::write_all(&mut writer, diff.as_bytes()).unwrap();
    drop(writer);
    let mut command = project.command(&["report", "--list", "--in-diff=/dev/stdin"]);
    let ran = support::Ran::of(command.stdin(reader)).exits(0).says("replace limit -> i32 with 0");
    assert!(!ran.says("replace min with max").stdout.contains("src/lib.rs:2:"));
}
