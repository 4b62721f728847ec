//! The GitHub workflow that audits a project.

use cargo_metadata::camino::Utf8Path;

use super::source::{Source, way_to};

pub const PATH: &str = ".github/workflows/playproof.yml";

pub fn text(source: &Source, repository: &Utf8Path, root: &Utf8Path) -> String {
    let folder = Some(way_to(root, repository)).filter(|way| !way.is_empty());
    let folder = quoted(folder.as_deref().unwrap_or("."));
    let audit = match action(source) {
        Some(action) => format!("- uses: {}\n  with:\n    directory: {folder}", quoted(&action)),
        None => {
            // The user's text goes through the environment, so that none is read as shell code.
            let (flags, variables) = installing(source, repository);
            format!(
                r#"- run: cargo install --locked {flags}
  env:
    {}
- run: cargo playproof audit --dir "$FOLDER" --output playproof.out ${{BASE:+--since "$BASE"}}
  env:
    FOLDER: {folder}
    BASE: ${{{{ github.event.pull_request.base.sha }}}}"#,
                variables.join("\n    ")
            )
        }
    };
    format!(
        "\
# Fails when a change leaves the tests weaker. A pull request is judged for what it changes, and
# the main branch as a whole.
name: Playproof
on:
  pull_request:
  push:
    branches: [main, master]
permissions:
  contents: read
jobs:
  audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      {}
      - if: ${{{{ !cancelled() }}}}
        uses: actions/upload-artifact@v7
        with:
          name: playproof-report
          path: playproof.out
",
        audit.replace('\n', "\n      ")
    )
}

/// A copy on GitHub is also an action, which keeps builds and verdicts between runs.
fn action(source: &Source) -> Option<String> {
    let Source::Git { url, pin: Some((_, pin)) } = source else { return None };
    let name = url.strip_prefix("https://github.com/")?;
    Some(format!("{}@{pin}", name.trim_end_matches('/').trim_end_matches(".git")))
}

/// The arguments of `cargo install`, and the variables that they read.
fn installing(source: &Source, repository: &Utf8Path) -> (String, Vec<String>) {
    let from = |text: &str| format!("FROM: {}", quoted(text));
    match source {
        Source::Folder(_) => {
            let way = way_to(&source.subcommand().unwrap_or_default(), repository);
            (r#"--path "$FROM""#.into(), vec![from(&way)])
        }
        Source::Git { url, pin: None } => {
            (r#"--git "$FROM" cargo-playproof"#.into(), vec![from(url)])
        }
        Source::Git { url, pin: Some((key, name)) } => (
            format!(r#"--git "$FROM" --{key} "$AT" cargo-playproof"#),
            vec![from(url), format!("AT: {}", quoted(name))],
        ),
        Source::Registry(version) => {
            (r#"--version "$FROM" cargo-playproof"#.into(), vec![from(version)])
        }
    }
}

/// JSON's strings are YAML's too.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}
