//! The real program on small files.

use std::fs;
use std::path::Path;
use std::process::Command;

use serde_json::{Value, json};

pub struct Ran {
    code: Option<i32>,
    out: String,
    err: String,
}

impl Ran {
    pub fn lines(&self) -> Vec<Value> {
        self.out.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
    }
}

pub fn run_in(folder: &Path, arguments: &str) -> Ran {
    let mut command = Command::new(env!("CARGO_BIN_EXE_playproof-levels"));
    let output = command.current_dir(folder).args(arguments.split(' ')).output().unwrap();
    let text = |bytes| String::from_utf8(bytes).unwrap();
    Ran { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
}

fn run(levels: &str, options: &str) -> Ran {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("set.txt"), levels).unwrap();
    fs::write(folder.path().join("steps.txt"), "2r\n").unwrap();
    run_in(folder.path(), &format!("set.txt {options}"))
}

const MIXED: &str = "; Easy\n7#|#-@-$.#|7#\n\n; Corner\n5#|#$@.#|5#\n\n; Open\n5#|#@$.\n5#\n\n\
                     ; Roomy\n7#|#@4-#|#-$3-#|#4-.#|7#";

#[test]
fn the_table_has_all_four_verdicts() {
    let ran = run(MIXED, "--rules sokoban --exhaust --max-states 9");
    assert_eq!(
        ran.out,
        " level | title  | verdict    | moves | shortest solutions | states | dead states | solution
-------+--------+------------+-------+--------------------+--------+-------------+----------
 1     | Easy   | solved     |     2 |                  1 |      4 |           0 | rR
 2     | Corner | unsolvable |     - |                  0 |      2 |           2 |
 3     | Open   | invalid    |     - |                  - |      - |           - |
 4     | Roomy  | gave-up    |     - |                  - |      - |           - |

level 3: set.txt:8: the wall is open, so the player can walk out (row 2, column 4)
level 4: gave up at the limit of 9 states, 3 moves deep
1 solved, 1 unsolvable, 1 gave-up, 1 invalid
"
    );
    assert_eq!(ran.code, Some(2));
}

#[test]
fn json_is_an_object_a_line() {
    let ran = run(MIXED, "--rules sokoban --level 1 --json");
    let solved =
        json!({"level": 1, "title": "Easy", "verdict": "solved", "moves": 2, "solution": "rR"});
    assert_eq!((ran.lines(), ran.code), (vec![solved], Some(0)));

    let ran = run("; A\n########\n#.a$@AE#\n########\n\n#@E", "--rules switches --exhaust --json");
    assert_eq!(
        ran.lines()[0],
        json!({
            "level": 1, "title": "A", "verdict": "solved", "moves": 4, "solution": "Lrrr",
            "states": 8, "dead_states": 3, "shortest_solutions": 1, "way_to_dead_state": "LL",
        })
    );
    assert_eq!(ran.lines()[1]["verdict"], "invalid");
    assert_eq!(
        ran.err,
        "set.txt:6: the wall is open, so the player can walk out (row 1, column 2)\n"
    );
}

#[test]
fn a_given_solution_is_replayed() {
    let replayed = |options: &str| {
        let ran = run(MIXED, &format!("--rules sokoban --json --replay steps.txt {options}"));
        (ran.lines()[0]["replayed"].clone(), ran.code)
    };
    assert_eq!(replayed("--level 1"), (json!({"wins_in_moves": 2}), Some(0)));
    assert_eq!(replayed("--level 2"), (json!({"fails": "is blocked at move 2"}), Some(2)));
    assert_eq!(replayed("--level 4"), (json!({"fails": "ends without winning"}), Some(2)));
}

#[test]
fn what_cannot_be_used_exits_with_one() {
    for (levels, options, cause) in [
        (MIXED, "--rules sokoban --level 5", "set.txt has no level 5: its last is 4"),
        (MIXED, "--rules sokoban --level 0", "invalid value '0'"),
        (MIXED, "--rules sokoban --replay steps.txt", "choose one to replay with --level"),
        (MIXED, "--rules sokoban --level 1 --replay none", "cannot read none"),
        ("Dear diary", "--rules sokoban", "set.txt holds no level"),
    ] {
        let ran = run(levels, options);
        assert!(ran.err.contains(cause), "{}", ran.err);
        assert_eq!((ran.code, ran.out.as_str()), (Some(1), ""));
    }
}

#[test]
fn a_hundred_by_a_hundred_cells_with_64_boxes_are_solved() {
    let level = "100#|#@-$.94-#|#98-#|#63*35-#|95(#98-#|)100#";
    let lines = run(level, "--rules sokoban --json --max-states 1000").lines();
    assert_eq!(lines[0]["solution"], "rR");
}
