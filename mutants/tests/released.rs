//! Files that released versions wrote still work. The files in `testdata/format-1` never change.

mod support;

use support::Project;

#[test]
fn settings_named_mutants_and_a_shards_report_of_format_1_give_the_same_result() {
    let project = Project::copied("format-1");
    let clean =
        "Clean: 1 test passed, 1 named mutant as declared, 3 of 4 generated mutants detected";
    project.run(&["merge", "shard"]).exits(0).says(clean).says("Two and two");
    project.run(&["audit"]).exits(0).says(clean).says("Two and two");
}
