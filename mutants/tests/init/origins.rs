//! Where the dependency points. `.ci/install` tries the same with real installations.

use super::*;

const VERSION: &str = env!("CARGO_PKG_VERSION");

fn dependency(project: &Project, manifest: &str) -> String {
    let text = read(project, manifest);
    text.lines().find_map(|line| line.strip_prefix("playproof = ")).unwrap().to_owned()
}

/// The dependency that a copy writes if `cargo install` has recorded this source for it.
fn installed_from(source: &str) -> String {
    let root = tempfile::tempdir_in(env!("CARGO_TARGET_TMPDIR")).unwrap();
    let program = root.path().join("bin").join(Path::new(PROGRAM).file_name().unwrap());
    fs::create_dir(root.path().join("bin")).unwrap();
    fs::hard_link(PROGRAM, &program).unwrap();
    let receipt =
        format!("[v1]\n\"cargo-playproof {VERSION} ({source})\" = [\"cargo-playproof\"]\n");
    fs::write(root.path().join(".crates.toml"), receipt).unwrap();
    let project = project(PACKAGE);
    init_with(&program, &project, &[]).exits(0);
    dependency(&project, "Cargo.toml")
}

#[test]
fn an_installed_copy_points_where_cargo_took_it_from() {
    let pinned = |url| format!("{{ git = \"{url}\", rev = \"0123abc\" }}");
    assert_eq!(installed_from(&format!("git+{URL}?branch=next#0123abc")), pinned(URL));
    assert_eq!(
        installed_from("git+https://me:word@example.invalid/playproof#0123abc"),
        pinned(URL)
    );
    assert_eq!(installed_from("git+ssh://git@host/p.git#0123abc"), pinned("ssh://git@host/p.git"));
    assert_eq!(
        installed_from("registry+https://github.com/rust-lang/crates.io-index"),
        format!("\"{VERSION}\"")
    );
    assert!(installed_from("path+file:///anywhere").contains("harness"));
}

#[test]
fn a_checkout_inside_the_workspace_is_no_member_of_it() {
    let project = project("[workspace]\nmembers = [\"rules\"]\n");
    add_member(&project, "rules", "edition = \"2024\"\n");
    project.write("tools/playproof/Cargo.toml", "[workspace]\nmembers = [\"harness\"]\n");
    project.write("tools/playproof/harness/Cargo.toml", PACKAGE.replace("game", "playproof"));
    project.write("tools/playproof/harness/src/lib.rs", "");
    init(&project, &["--path", "tools/playproof"]).exits(0);
    assert_eq!(
        dependency(&project, "rules/Cargo.toml"),
        "{ path = \"../tools/playproof/harness\" }"
    );
    // Were it a member, this run would have to ask which package is meant.
    init(&project, &[]).exits(0).says("Kept rules/tests/playproof.rs");
}

#[test]
fn unpacked_packages_are_patched_in() {
    let project = project(PACKAGE);
    for name in ["playproof", "playproof-reports"] {
        project.write(
            format!("../packages/{name}-{VERSION}/Cargo.toml"),
            PACKAGE.replace("game", name),
        );
    }
    init(&project, &["--path", "../packages"]).exits(0);
    assert_eq!(
        dependency(&project, "Cargo.toml"),
        format!("{{ path = \"../packages/playproof-{VERSION}\" }}")
    );
    let patch = format!(
        "[patch.crates-io]\nplayproof-reports = {{ path = \"../packages/playproof-reports-{VERSION}\" }}\n"
    );
    assert!(read(&project, "Cargo.toml").contains(&patch));
}
