//! Times `cargo playproof mutants` beside its peers, every run cold, and compares the verdicts.
//!
//! The arguments are groups (`public`, `more`, `games`, `scale`) or names of single cases. The
//! default is `public`. It fails if a verdict differs from cargo-mutants'. With `defaults`,
//! Playproof has its default time limit. `alone` leaves out the peers. `operators`, by itself,
//! measures the game operators.

mod cases;
mod operators;
mod tools;

use std::collections::BTreeMap;

use anyhow::{Result, ensure};
use cases::Case;
use tools::{Run, Tools};

fn main() -> Result<()> {
    let mut wanted: Vec<String> = std::env::args().skip(1).collect();
    let [has_defaults, is_alone] =
        ["defaults", "alone"].map(|word| wanted.extract_if(.., |it| it == word).count() > 0);
    wanted.extend(wanted.is_empty().then(|| "public".to_owned()));
    if wanted == ["operators"] {
        return operators::measure(&Tools::get()?);
    }
    let is_wanted =
        |case: &&Case| wanted.iter().any(|word| word == case.group || word == case.name);
    let cases: Vec<_> = cases::ALL.iter().filter(is_wanted).collect();
    ensure!(!cases.is_empty(), "there is no group or case named {wanted:?}");
    let tools = Tools::get()?;

    println!(
        "| case | mutants | Playproof | played out | peak memory | `cargo test` | cargo-gamma | cargo-mutants | compared | differ |"
    );
    println!("|---|---|---|---|---|---|---|---|---|---|");
    let (mut speed_ups, mut differences) = (Vec::new(), Vec::new());
    for case in cases {
        let project = case.fetch()?;
        let ours = tools.playproof(case, project.path(), has_defaults)?;
        let seconds = ours.seconds;
        let plain = tools.cargo_test(case, project.path())?;
        let gamma = case
            .gamma
            .filter(|_| !is_alone)
            .map(|setting| tools.gamma(case, setting, project.path()))
            .transpose()?;
        let theirs = case
            .shards
            .filter(|_| !is_alone)
            .map(|shards| tools.cargo_mutants(case, shards, project.path()))
            .transpose()?;
        let their_seconds = theirs.as_ref().map(|theirs| theirs.scaled_to(ours.verdicts.len()));
        let differing = theirs.as_ref().map_or_default(|theirs| differing(&ours, &theirs.verdicts));
        let beside = |peer: Option<f64>| {
            peer.map_or("-".into(), |peer| format!("{peer:.1} s ({:.1}x)", peer / seconds))
        };
        println!(
            "| {} | {} | {seconds:.1} s | {} | {} | {plain:.1} s (we take {:.1}x) | {} | {} | {} | {} |",
            case.name,
            ours.verdicts.len(),
            ours.played_out.as_deref().unwrap_or("0"),
            ours.peak_kibibytes.map_or("-".into(), |peak| format!("{} MiB", peak / 1024)),
            seconds / plain,
            beside(gamma),
            beside(their_seconds),
            theirs.map_or(0, |theirs| theirs.verdicts.len()),
            differing.len(),
        );
        speed_ups.extend(their_seconds.map(|theirs| theirs / seconds));
        differences.extend(differing);
    }
    if speed_ups.len() > 1 {
        let mean = speed_ups.iter().product::<f64>().powf(1.0 / speed_ups.len() as f64);
        println!("\nGeometric mean beside cargo-mutants: {mean:.1}x");
    }
    ensure!(differences.is_empty(), "verdicts differ:\n{}", differences.join("\n"));
    Ok(())
}

/// Caught and timed out both mean detected, and cargo-mutants calls what is not built missed.
fn differing(ours: &Run, theirs: &BTreeMap<String, &str>) -> Vec<String> {
    let class = |list: &str| list.replace("timeout", "caught").replace("not_built", "missed");
    let compare = |(name, theirs): (&String, &&str)| {
        let ours = ours.verdicts.get(name).copied().unwrap_or("unlisted");
        (class(ours) != class(theirs)).then(|| format!("{name}: {ours} here, {theirs} there"))
    };
    theirs.iter().filter_map(compare).collect()
}
