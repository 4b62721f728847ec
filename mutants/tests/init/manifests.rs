//! What is added to manifests as people write them.

use super::*;

const HARNESS: &str = "playproof = { git = \"https://example.invalid/playproof\" }\n";
const SERDE: &str = "serde = { version = \"1\", features = [\"derive\"] }\n";
const TEST: &str = "\n[[test]]\nname = \"playproof\"\nharness = false\n";

/// The manifest after `init`. The second run has cargo read it.
fn edited(manifest: &str) -> String {
    let project = project(manifest);
    init(&project, &["--git", URL]).exits(0);
    let text = read(&project, "Cargo.toml");
    init(&project, &[]).exits(0);
    assert_eq!(read(&project, "Cargo.toml"), text);
    text
}

#[test]
fn comments_spacing_line_ends_and_a_byte_order_mark_are_kept() {
    let typed = "# Mine\n[package]\nname    = 'game' # short\n  edition = \"2024\"\n\n[dependencies]\n# rand = \"0.9\"";
    let whole = format!("{typed}\n\n[dev-dependencies]\n{HARNESS}{SERDE}{TEST}");
    assert_eq!(edited(typed), whole);
    let on_windows = |text: &str| format!("\u{feff}{}", text.replace('\n', "\r\n"));
    assert_eq!(edited(&on_windows(typed)), on_windows(&whole));
    let mixed = PACKAGE.replacen('\n', "\r\n", 1);
    assert!(edited(&mixed).starts_with(&mixed));
}

#[test]
fn a_section_that_is_there_is_added_to() {
    for section in ["dev-dependencies", "dev_dependencies"] {
        let start = format!("{}[{section}]\nrand = \"0.9\"\n", PACKAGE.replace("2024", "2021"));
        let end = "\n# Faster\n[profile.dev]\nopt-level = 1\n";
        assert_eq!(edited(&format!("{start}{end}")), format!("{start}{HARNESS}{SERDE}{end}{TEST}"));
    }
}

#[test]
fn inline_and_dotted_sections_stay_valid() {
    for start in [
        "dev-dependencies = { rand = \"0.9\" }\ntest = []\n",
        "dev-dependencies.rand = \"0.9\"\n",
        "[dev-dependencies.rand]\nversion = \"0.9\"\n",
    ] {
        let text = edited(&format!("{start}{PACKAGE}"));
        let manifest: toml::Table = text.parse().unwrap();
        let names = Vec::from_iter(manifest["dev-dependencies"].as_table().unwrap().keys());
        assert_eq!(names, ["playproof", "rand", "serde"], "{text}");
        assert_eq!(manifest["test"][0]["harness"].as_bool(), Some(false), "{text}");
    }
}

#[test]
fn serde_is_added_only_as_far_as_it_is_missing() {
    let has_derive = format!("{PACKAGE}[dependencies]\n{SERDE}");
    assert_eq!(edited(&has_derive), format!("{has_derive}\n[dev-dependencies]\n{HARNESS}{TEST}"));

    let optional = has_derive.replace(" }", ", optional = true }");
    assert!(edited(&optional).contains(&format!("{HARNESS}{SERDE}")));

    let plain = edited(&format!("{PACKAGE}[dev-dependencies]\nserde = \"1\" # saves\n"));
    assert!(plain.contains(&format!("{} # saves\n", SERDE.trim_end())), "{plain}");
}

#[test]
fn a_workspace_that_shares_its_dependencies_shares_this_one() {
    let root =
        "[workspace]\nmembers = [\"rules\", \"app\"]\n\n[workspace.dependencies]\nserde = \"1\"\n";
    let project = project(root);
    add_member(&project, "rules", "edition = \"2024\"\n");
    add_member(&project, "app", "edition = \"2024\"\n");
    refuses(&project, &[], "say with `-p` which package holds the game's rules: rules, app");

    init(&project, &["-p", "rules", "--git", URL]).exits(0).says("cargo test -p rules --test");
    init(&project, &["-d", "app"]).exits(0).says("Wrote app/tests/playproof.rs");
    assert_eq!(read(&project, "Cargo.toml"), format!("{root}{HARNESS}"));
    let inherited =
        "playproof = { workspace = true }\nserde = { workspace = true, features = [\"derive\"] }\n";
    for member in ["rules", "app"] {
        assert!(
            read(&project, &format!("{member}/Cargo.toml"))
                .ends_with(&format!("{inherited}{TEST}"))
        );
    }
}

#[test]
fn a_root_package_gets_both_edits_in_its_one_manifest() {
    let start = format!("{PACKAGE}[workspace.dependencies]\n");
    let inherited = "playproof = { workspace = true }\n";
    assert_eq!(
        edited(&start),
        format!("{start}{HARNESS}\n[dev-dependencies]\n{inherited}{SERDE}{TEST}")
    );
}
