//! Every way to write a board gives the same level.

use playproof_core::puzzle::Direction::{Down, Left, Right, Up};
use playproof_core::puzzle::sokoban::Level;
use playproof_suites::collection::{self, Entry};
use playproof_suites::lurd;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

const ROWS: [&str; 5] = ["  ####", "###  #", "#+$* #", "#    #", "######"];

fn board() -> String {
    ROWS.join("\n")
}

fn read(bytes: impl AsRef<[u8]>) -> Vec<Entry<Level>> {
    collection::sokoban(&collection::decode(bytes.as_ref())).unwrap()
}

/// The titles in a file in which each `BOARD` stands for the board.
#[track_caller]
fn titles(file: &str) -> Vec<String> {
    titles_of(read(file.replace("BOARD", &board())))
}

#[track_caller]
fn titles_of(entries: Vec<Entry<Level>>) -> Vec<String> {
    let expected = Ok(Level::from_rows(&ROWS).unwrap());
    entries.iter().for_each(|entry| assert_eq!(entry.level, expected));
    entries.into_iter().map(|entry| entry.title).collect()
}

#[test]
fn the_comment_before_a_board_names_it() {
    let file = "; Set\n;\n; 1 'One'\n\nBOARD\n\n\n;2\nBOARD\n; 3\nBOARD\n\nBOARD\n \n";
    assert_eq!(titles(file), ["1 'One'", "2", "3", ""]);
    assert_eq!(titles("Level #1\nBOARD\n\n#2\n\nBOARD\nbob\nBOARD"), ["Level #1", "#2", "bob"]);
}

#[test]
fn notes_follow_their_board_in_any_case() {
    let file = "Title: Set\n:: ####\n\n1\nBOARD\nTITLE: One\nauthor: A\ncomment:\nBOARD\nTitle: No\n\
                COMMENT-END:\n\nTwo\nBOARD\nComment: short\n\nTitle: Three\nBOARD\n\nBOARD\nAuthor: B";
    assert_eq!(titles(&file.replace("Title: Set", "Title: Set\n")), ["One", "Two", "Three", ""]);
}

#[test]
fn rulers_and_banners_are_no_levels() {
    let file =
        "##########\n# My set #\n##########\n\n-----\n\n; A\nBOARD\n\n########\n\n; B\nBOARD";
    assert_eq!(titles(file), ["A", "B"]);
}

#[test]
fn other_floors_letters_and_run_lengths_draw_the_same_board() {
    for file in [
        "--####\n###__#\n#PbB-#\n#----#\n######",
        "   ####\n ###  #\n #+$* #\n #    #\n ######",
        "2-4#|3#2-#|#+$*-#|#4-#|6#|",
        "2 2(2#)|\n3#2 #|#+$* #\n(#2(2(-))#|)6#",
        "  ####  \n###  #\t\n#+$* # ; start\n#    #\n######",
    ] {
        assert_eq!(titles(file), [""], "{file}");
    }
}

#[test]
fn line_ends_and_encodings_never_stop_a_file() {
    let file = format!("; Käse\n{}\n", board());
    let utf16 = format!("\u{feff}{file}").encode_utf16().flat_map(u16::to_le_bytes).collect();
    let forms = [format!("\u{feff}{file}"), file.replace('\n', "\r\n"), file.replace('\n', "\r")];
    for bytes in forms.map(String::into_bytes).into_iter().chain([utf16]) {
        assert_eq!(titles_of(read(bytes)), ["Käse"]);
    }
    let latin1: Vec<u8> = file.chars().map(|letter| letter as u8).collect();
    assert_eq!(titles_of(read(latin1)), ["K\u{fffd}se"]);
}

#[test]
fn xml_gives_a_level_for_each_element() {
    let rows = ROWS.map(|row| format!("<L>{}</L>\n", row.replace('$', "&#36;"))).concat();
    let file = format!(
        "<?xml version='1.0' encoding='ISO-8859-1'?>\n<!DOCTYPE SokobanLevels SYSTEM 'a.dtd'>\n\
         <SokobanLevels><Title>A & B</Title><LevelCollection><!-- <Level/> -->\n\
         <Level Id='Tom &amp; Jo'>{rows}</Level><level>{rows}</level></LevelCollection></SokobanLevels>"
    );
    assert_eq!(titles(&file), ["Tom & Jo", ""]);
    let cut = collection::sokoban(file.strip_suffix("</SokobanLevels>").unwrap()).unwrap_err();
    assert_eq!(cut.to_string(), "14: the XML is broken: the file ends inside an element");
}

#[test]
fn a_bad_level_has_its_line_and_leaves_the_others_their_numbers() {
    let file = " #####\n #@$@#\n #####\n\n#####\n#@$.\n#####\n\n#####\n#oops#\n#@$.#\n#####\n\n\
                5#|#@2(9999(9999#))\n\n3(#|#@$.#\n\n####\n#  #\n####\n\n5#|#@$.#|5#";
    let causes = read(file).into_iter().map(|entry| entry.level.err().map(|it| it.to_string()));
    assert_eq!(
        Vec::from_iter(causes.map(Option::unwrap_or_default)),
        [
            "2: the level has a second player (row 2, column 5)",
            "6: the wall is open, so the player can walk out (row 2, column 4)",
            "10: 'o' is not in the legend (row 2, column 2)",
            "14: too large: it expands to more than 65280 characters",
            "16: a bracket has no partner",
            "18: the level has no player",
            "",
        ]
    );
}

#[test]
fn lurd_may_be_counted_grouped_and_wrapped_inside_a_count() {
    assert_eq!(lurd::read("lU2(r2D)").unwrap(), [Left, Up, Right, Down, Down, Right, Down, Down]);
    assert_eq!(lurd::read("1\r\n2r\n").unwrap(), [Right; 12]);
    let cause = |text: &str| lurd::read(text).unwrap_err().to_string();
    assert_eq!(cause("rx"), "cannot be read: 'x' is none of l, u, r and d");
    assert_eq!(cause("r3"), "cannot be read: a count has nothing to repeat");
    assert_eq!(cause(&"(".repeat(65)), "cannot be read: brackets nest more than 64 deep");
    let file = format!("{}\nSolution/Moves\n1\n2r\nd\n\n{0}\nSolution: 2l", board());
    assert!(read(file).into_iter().filter_map(|it| it.solution).eq(["12rd", "2l"]));
}

fn run_length(row: &str) -> String {
    let runs = row.as_bytes().chunk_by(u8::eq);
    runs.map(|run| format!("{}{}", run.len(), char::from(run[0]))).collect()
}

proptest! {
    #![proptest_config(Config {
        cases: 48,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..Config::default()
    })]

    #[test]
    fn a_random_room_reads_alike_in_every_format(inner in prop::collection::vec("[ #.*]{11}", 1..4)) {
        let walled = inner.iter().map(|row| format!("#{row}#"));
        let mut rows = vec!["#".repeat(13), format!("#@$.{:8}#", "")];
        rows.extend(walled.chain(["#".repeat(13)]));
        let xml = format!("<SokobanLevels><Level><L>{}</L></Level></SokobanLevels>", rows.join("</L><L>"));
        let counted = Vec::from_iter(rows.iter().map(|row| run_length(row))).join("|");
        for file in [rows.join("\n"), xml, counted] {
            let levels = Vec::from_iter(read(file).into_iter().map(|it| it.level));
            prop_assert_eq!(levels, [Ok(Level::from_rows(&rows).unwrap())]);
        }
    }

    #[test]
    fn any_text_gives_levels_or_problems_on_its_own_lines(
        text in "(<SokobanLevels>)?(<Level>|</Level>|</?L>|Comment(-End)?:|Solution|[#@$.()|;29é \n]){0,60}",
    ) {
        let problems = match collection::sokoban(&text) {
            Ok(entries) => entries.into_iter().filter_map(|it| it.level.err()).collect(),
            Err(problem) => vec![problem],
        };
        let more = collection::switches(&text).into_iter().filter_map(|it| it.level.err());
        for problem in problems.into_iter().chain(more) {
            prop_assert!((1..=text.split('\n').count()).contains(&problem.line));
        }
    }
}
