//! The copy follows the user's files, and nothing in it leads back to them.

use std::fs::{self, File};

use crate::{CONFIG, game};

#[test]
fn an_edit_that_keeps_the_size_is_seen_and_a_tests_edit_is_undone() {
    let project = game(
        r#"let level = std::fs::read("level").unwrap();
        if std::env::var_os("SPOIL").is_some() { std::fs::write("level", vec![0; level.len()]).unwrap() }
        else { assert_eq!(level.last(), Some(&1), "spoilt") }"#,
    );
    let mut level = vec![1; 2 << 20];
    project.write("level", &level);
    project.run(&["mutants"]).exits(2);
    project.write(CONFIG, "env.SPOIL = '1'");
    project.run(&["mutants"]).exits(2);
    project.write(CONFIG, "");
    project.run(&["mutants"]).exits(2);

    let path = project.root.join("level");
    let time = fs::metadata(&path).unwrap().modified().unwrap();
    *level.last_mut().unwrap() = 2;
    project.write("level", &level);
    if cfg!(unix) {
        File::open(&path).unwrap().set_modified(time).unwrap();
    }
    project.run(&["mutants"]).exits(4).says("spoilt");
}

/// The test reports on the run that started it, from `/proc`.
#[cfg(target_os = "linux")]
#[test]
fn an_asset_is_never_in_memory_and_a_warm_run_does_not_read_it() {
    const ASSET_BYTES: u64 = 200 << 20;
    let project = game(
        r#"let (mut id, us) = (std::process::id().to_string(), std::env::var("REPORT").unwrap());
        let read = |id: &str, file: &str| std::fs::read_to_string(format!("/proc/{id}/{file}")).unwrap();
        while read(&id, "comm") != "cargo-playproof\n" {
            id = read(&id, "status").lines().find_map(|it| it.strip_prefix("PPid:\t")).unwrap().to_owned();
        }
        std::fs::write(us, read(&id, "status") + &read(&id, &format!("task/{id}/io"))).unwrap();"#,
    );
    File::create(project.root.join("intro.mp4")).unwrap().set_len(ASSET_BYTES).unwrap();
    // A stamp is trusted only once the clock has moved on.
    std::thread::sleep(std::time::Duration::from_millis(50));
    let report = project.beside("report");
    project.write(CONFIG, format!("env.REPORT = '{}'", report.display()));
    let run = || {
        project.run(&["mutants"]).exits(2);
        let report = fs::read_to_string(&report).unwrap();
        ["VmHWM:", "rchar:"].map(|key| {
            let rest = report.split_once(key).unwrap().1;
            rest.split_whitespace().next().unwrap().parse::<u64>().unwrap()
        })
    };
    let ([cold_kibibytes, cold_read], [_, warm_read]) = (run(), run());
    assert!(cold_kibibytes << 10 < ASSET_BYTES / 2, "{cold_kibibytes}");
    assert!(cold_read >= ASSET_BYTES && warm_read < ASSET_BYTES / 2, "{cold_read} {warm_read}");
}

#[cfg(unix)]
mod links {
    use std::os::unix::fs::symlink;
    use std::path::Path;

    use super::*;
    use crate::support::{Project, Ran, files};
    use crate::{OPEN, catches_woven, verified};

    fn link(project: &Project, link: &str, target: impl AsRef<Path>) {
        let link = project.root.join(link);
        _ = fs::remove_file(&link).or_else(|_| fs::remove_dir_all(&link));
        symlink(target, link).unwrap();
    }

    #[test]
    fn no_test_writes_through_a_link() {
        let project = game(
            r#"for path in ["absolute", "round/save", "out/save", "out/back/save", "out/circle/save", "lone"] {
                assert!(std::fs::exists(path).unwrap(), "{path}");
                std::fs::write(path, path).unwrap();
            }
            assert_eq!(std::fs::read_to_string("saves/save").unwrap(), "out/back/save");
            assert_eq!(std::fs::read_to_string("out/save").unwrap(), "lone");
            std::fs::write("dangling", "").unwrap();"#,
        );
        project.write(CONFIG, "env.STRICT = '1'");
        project.write("saves/save", "mine");
        project.write("../far/away/save", "mine");
        link(&project, "absolute", project.root.join("saves/save"));
        link(&project, "round", "../project/saves");
        link(&project, "out", "../far/away");
        link(&project, "lone", "../far/away/save");
        link(&project, "dangling", "../far/new");
        link(&project, "../far/away/back", "../../project/saves");
        link(&project, "../far/away/circle", ".");
        link(&project, "itself", "itself");
        link(&project, "everything", "/");
        let users = || [&project.root, &project.beside("far")].map(|folder| files(folder));
        let before = users();
        catches_woven(&project, &mut verified(&project, &[]));
        assert!(users() == before);
    }

    #[test]
    fn a_link_that_is_turned_or_swapped_with_a_folder_is_built_again() {
        let project = Project::with_library(&format!(
            "{OPEN}mod side;\n#[test] fn tells() {{ panic!(\"the {{}} side\", side::NAME) }}"
        ));
        let side = |name: &str| format!("pub const NAME: &str = \"{name}\";");
        project.write("left/mod.rs", side("left"));
        project.write("right/mod.rs", side("right"));
        let shows =
            |name: &str| project.run(&["mutants"]).exits(4).says(&format!("the {name} side"));
        link(&project, "src/side", "../left");
        shows("left");
        link(&project, "src/side", "../right");
        shows("right");
        fs::remove_file(project.root.join("src/side")).unwrap();
        project.write("src/side/mod.rs", side("own"));
        shows("own");
        link(&project, "src/side", "../left");
        shows("left");
    }

    #[test]
    fn a_mutant_behind_a_link_shows_by_every_name_and_a_second_run_compiles_nothing() {
        let project = Project::with_library(
            "pub mod client;
            #[cfg(test)] mod server;
            #[test] fn opens() { let mut it = false; server::open(&mut it); assert!(it); }",
        );
        project.write("common/mod.rs", OPEN);
        link(&project, "src/client", "../common");
        link(&project, "src/server", "../common");
        catches_woven(&project, &mut verified(&project, &[]));

        let times = || {
            let programs = files(&project.beside("work")).into_keys();
            let programs = programs.filter(|path| path.extension().is_some_and(|it| it == "d"));
            let time = |path| fs::metadata(project.beside("work").join(path)).unwrap().modified();
            Vec::from_iter(programs.map(|path| time(path).unwrap()))
        };
        let before = times();
        project.run(&["mutants"]).exits(0);
        assert!(!before.is_empty() && times() == before);
    }

    #[test]
    fn a_file_that_is_mutated_by_two_names_is_judged_by_each() {
        let project = Project::with_library(
            "pub mod client; pub mod server;
            #[test] fn opens() {
                for open in [client::open, server::open] { let mut it = false; open(&mut it); assert!(it) }
            }",
        );
        project.write("common/mod.rs", OPEN);
        link(&project, "src/client", "../common");
        link(&project, "src/server", "../common");
        project.run(&["mutants", "--verify=2"]).exits(0);
        assert_eq!(project.list("caught").len(), 2);
    }

    #[test]
    fn a_constant_is_switched_where_code_behind_a_link_reads_it() {
        let project = Project::with_library("");
        project.write("Cargo.toml", "workspace = { members = ['game'], resolver = '3' }");
        project.write("game/Cargo.toml", crate::PACKAGE);
        project.write("game/src/lib.rs", "pub const LIVES: u8 = 4 >> 1;\nmod checks;");
        project.write("checks/mod.rs", "#[test] fn two() { assert_eq!(crate::LIVES, 2) }");
        link(&project, "game/src/checks", "../../checks");
        Ran::of(&mut verified(&project, &[])).exits(0);
        assert_eq!(project.list("caught").len(), 1);
    }
}
