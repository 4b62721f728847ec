use super::*;

#[test]
fn the_output_is_ignored_once_and_the_rest_of_the_file_is_kept() {
    for (before, after) in [
        ("", "playproof.out\n"),
        ("/target\n", "/target\nplayproof.out\n"),
        ("# mine\r\n/target", "# mine\r\n/target\r\nplayproof.out\r\n"),
        ("# playproof.out\n", "# playproof.out\nplayproof.out\n"),
        ("/playproof.out/\r\n", "/playproof.out/\r\n"),
        ("*.out", "*.out"),
        ("!playproof.out\n", "!playproof.out\n"),
    ] {
        let project = project(PACKAGE);
        project.write(".gitignore", before);
        for _ in 0..2 {
            init(&project, &[]).exits(0);
            assert_eq!(read(&project, ".gitignore"), after);
        }
    }
}

#[test]
fn a_line_further_up_counts_only_within_the_repository() {
    for is_within in [true, false] {
        let project = project(PACKAGE);
        fs::write(project.beside(".gitignore"), "playproof.out\n").unwrap();
        let git = if is_within { "../.git" } else { ".git" };
        fs::create_dir(project.root.join(git)).unwrap();
        init(&project, &[]).exits(0);
        assert_eq!(project.root.join(".gitignore").exists(), !is_within);
    }
}

#[test]
fn a_file_that_is_not_utf_8_is_left_to_the_user() {
    let project = project(PACKAGE);
    project.write(".gitignore", b"caf\xe9\n");
    init(&project, &[]).exits(0).says("note: add playproof.out to .gitignore yourself");
    assert_eq!(fs::read(project.root.join(".gitignore")).unwrap(), b"caf\xe9\n");
}
