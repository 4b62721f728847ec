//! Measures the game operators: for how many of Stackup's named mutants does a generated mutant
//! change the same code, and fail a check that the named one fails?

use std::fs;
use std::path::Path;

use anyhow::{Context, Result, ensure};
use serde_json::Value;

use crate::tools::{REPOSITORY, Tools};

const COVERED_MIN: usize = 8;

pub fn measure(tools: &Tools) -> Result<()> {
    let report = tools.report(&["--file=core/src/stackup/**", "--check-matrix"])?;
    let catalog: Value = toml::from_str(&fs::read_to_string(
        Path::new(REPOSITORY).join("mutants/catalog/stackup.toml"),
    )?)?;
    let mut covered = 0;
    println!("| named mutant | generated mutant |\n|---|---|");
    for entry in items(&catalog["mutant"]).filter(|entry| entry["expect"] != "survives") {
        let named = items(&report["named_mutants"])
            .find(|named| named["id"] == entry["id"])
            .context("a named mutant was not judged")?;
        let (source, find) = (text(&report["sources"][text(&entry["file"])]), text(&entry["find"]));
        let start = source.find(find).context("a named mutant is stale")?;
        let edited = place(&source[..start])..place(&source[..start + find.len()]);
        let stands_in = |mutant: &&Value| {
            let start =
                ["line", "column"].map(|key| mutant["start"][key].as_u64().unwrap_or(0) as usize);
            // A replaced body begins where its first statement does, but is not that statement.
            let is_whole_body = text(&mutant["name"]).contains(" -> ")
                || text(&mutant["name"]).ends_with(" with ()");
            let shares_a_check = items(&mutant["failed_checks"])
                .any(|check| items(&named["failed_checks"]).any(|other| other == check));
            mutant["file"] == entry["file"]
                && edited.contains(&start)
                && !is_whole_body
                && shares_a_check
        };
        let found = items(&report["mutants"]).find(stands_in);
        covered += usize::from(found.is_some());
        println!(
            "| {} | {} |",
            text(&entry["id"]),
            found.map_or("none", |mutant| text(&mutant["name"]))
        );
    }
    ensure!(
        covered >= COVERED_MIN,
        "only {covered} named mutants have a generated one that stands in for them"
    );
    Ok(())
}

/// The line and column at the end of `before`.
fn place(before: &str) -> [usize; 2] {
    [
        before.matches('\n').count() + 1,
        before.chars().rev().take_while(|&letter| letter != '\n').count() + 1,
    ]
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().into_iter().flatten()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default()
}
