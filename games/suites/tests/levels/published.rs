//! The public collections in `../shared/levels`. Run with `--release -- --ignored`.

use std::fs;
use std::path::{Path, PathBuf};

use playproof_core::puzzle::sokoban::Level;
use playproof_suites::collection;

use crate::program::run_in;

fn folder() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/levels")
}

fn levels(file: &str) -> Vec<Level> {
    let text = collection::decode(&fs::read(folder().join(file)).unwrap());
    let entries = collection::sokoban(&text).unwrap().into_iter();
    entries.map(|entry| entry.level.unwrap_or_else(|problem| panic!("{file}:{problem}"))).collect()
}

/// Proves each level for which `columns` are known, and returns how many that were.
fn assert_matches_table(columns: &[&str], options: &str) -> usize {
    let table = fs::read_to_string(folder().join("microban.tsv")).unwrap();
    let mut rows = table.lines().map(|line| Vec::from_iter(line.split('\t')));
    let heads = rows.next().unwrap();
    let place = |column| heads.iter().position(|head| head == column).unwrap();
    let known = rows.filter(|row| columns.iter().all(|column| row[place(column)] != "-"));
    let check = |row: &Vec<&str>| {
        let arguments = format!("microban.txt --rules sokoban --json --level {}{options}", row[0]);
        let found = &run_in(&folder(), &arguments).lines()[0];
        for column in columns {
            assert_eq!(found[column].to_string(), row[place(column)], "{column} of {found}");
        }
    };
    known.inspect(check).count()
}

#[test]
#[ignore = "reads ../shared"]
fn every_collection_loads_whole() {
    for (file, count) in [("boxoban.txt", 1000), ("SokEvo.sok", 107), ("YASGen.sok", 28)] {
        assert_eq!(levels(file).len(), count, "{file}");
    }
}

#[test]
#[ignore = "reads ../shared"]
fn all_three_formats_give_the_same_boards() {
    for (set, count) in [("microban", 155), ("microban2", 135)] {
        let [txt, sok, slc] = ["txt", "sok", "slc"].map(|end| levels(&format!("{set}.{end}")));
        assert_eq!([txt.len(), sok.len(), slc.len()], [count; 3]);
        for index in 0..count {
            assert!(txt[index] == sok[index] && txt[index] == slc[index], "{set} {}", index + 1);
        }
    }
}

#[test]
#[ignore = "reads ../shared"]
fn every_count_of_microban_is_the_known_one() {
    let columns = ["moves", "shortest_solutions", "states", "dead_states"];
    assert_eq!(assert_matches_table(&columns, " --exhaust"), 125);
}

#[test]
#[ignore = "reads ../shared"]
fn pruning_finds_every_known_optimum_of_microban() {
    assert_eq!(assert_matches_table(&["moves"], ""), 149);
}
