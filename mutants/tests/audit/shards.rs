//! A run in parts, and `merge`.

use std::fs;

use crate::repository::LIBRARY;
use crate::support::Project;

#[test]
fn shards_merge_into_the_whole_and_a_missing_repeated_or_foreign_one_is_refused() {
    let project = Project::with_library(&LIBRARY.replace("heal(3, 4), 7", "heal(2, 2), 4"));
    project.write("playproof.toml", "catalogs = ['bugs.toml']");
    project.write(
        "bugs.toml",
        "[[mutant]]\nid = 'a'\nfile = 'src/lib.rs'\nfind = ' + gain'\nreplace = ''",
    );
    // Into the project, where one shard's files must not count as a change for the next.
    let shard = |shard, folder| {
        project.run(&["audit", "--shard", shard, "--sharding=round-robin", "-o", folder])
    };
    shard("0/2", "zero").exits(0);
    shard("1/2", "one").exits(2);
    project.run(&["audit"]).exits(2);
    let whole = project.json("report.json");
    assert_eq!(project.remembered(), 9);

    project.run(&["merge", "one/report.json", "zero"]).exits(2).says("replace + with * in heal");
    for key in ["mutants", "named_mutants", "checks", "sources", "shard"] {
        assert_eq!(project.json("report.json")[key], whole[key], "{key}");
    }

    let refusal = |shards: &[&str]| project.run(&[&["merge"], shards].concat()).exits(1).stderr;
    fs::write(project.beside("whole.json"), whole.to_string()).unwrap();
    assert!(refusal(&["zero", "../whole.json"]).contains("../whole.json is not a shard"));
    assert_eq!(
        refusal(&["zero"]),
        "error: shards are missing: 1/2. Run them, and merge again. They are counted from 0\n"
    );
    assert!(project.output("index.html").contains("this run proves nothing"));
    assert_eq!(
        refusal(&["zero", "one", "./one"]),
        "error: shard 1/2 is given twice, as one and as ./one. Give each once\n"
    );
    assert!(refusal(&["zero", "one", "-o", "one"]).contains("one is one of the shards"));
    project.edit("src/lib.rs", "heal(2, 2), 4", "heal(2, 3), 5");
    shard("1/2", "one").exits(0);
    assert!(
        refusal(&["zero", "one"])
            .contains("one (shard 1/2) and zero (shard 0/2) are from different runs")
    );
    project.write("one/report.json", &project.read("one/report.json")[..200]);
    assert!(refusal(&["zero", "one"]).contains("report.json is not a whole report"));
    shard("2/2", "two").exits(1).says("K counted from 0 and below N");
}
