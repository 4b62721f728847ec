//! Only `cfg` makes a mutant not-built.

mod support;

use support::Project;

fn functions(project: &Project, list: &str) -> String {
    let names = project.list(list);
    let mut names = Vec::from_iter(names.iter().map(|name| name.split(' ').nth(2).unwrap()));
    names.sort_unstable();
    names.dedup();
    names.join(" ")
}

#[test]
fn a_program_that_no_test_is_built_from_is_untested_and_what_cfg_leaves_out_is_not() {
    let project = Project::with_library(
        "#[cfg(any())] mod off;
        #[cfg(any())] mod shared;
        #[cfg_attr(all(), path = \"chosen.rs\")] mod platform;
        #[cfg(any())] pub fn gated(x: &mut u8) { *x = 1; }
        #[cfg(all())] pub fn kept(x: &mut u8) { *x = 1; }
        #[test] fn nothing() {}",
    );
    let programs = "[[bin]]\nname = 'play'\npath = 'src/main.rs'\ntest = false\n\
        [[bin]]\nname = 'edit'\npath = 'src/edit.rs'\nrequired-features = ['edit']\n[features]\nedit = []\n";
    project.write("Cargo.toml", format!("[package]\nname = 'game'\nedition = '2024'\n{programs}"));
    let function = |name| format!("pub fn {name}(x: &mut u8) {{ *x = 1; }}\n");
    for file in ["off", "shared", "platform", "chosen"] {
        project.write(format!("src/{file}.rs"), function(file));
    }
    project.write(
        "src/main.rs",
        format!("mod shared; fn main() {{}} #[cfg(all())] {}", function("play")),
    );
    project.write("src/edit.rs", format!("fn main() {{}} {}", function("edit")));

    project.run(&["mutants"]).exits(2);
    assert_eq!(functions(&project, "not_built"), "gated off platform");
    assert_eq!(functions(&project, "missed"), "edit kept play shared");

    // Alone, too.
    project.run(&["mutants", "-F", "gated"]).exits(0);
    assert_eq!(functions(&project, "not_built"), "gated");
}
