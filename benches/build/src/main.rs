//! Cold `cargo test --no-run` of an empty library, with each set of dev-dependencies in turn.
//! The argument is the number of rounds, of which the fastest counts. Default: 3.

use std::path::Path;
use std::process::Command;
use std::time::Instant;
use std::{env, fs};

const OTHER_PEERS: &str = "libtest-mimic = '0.8'\nrayon = '1'\nserde_json = '1'";

fn cargo(project: &Path, arguments: &[&str]) {
    let mut command = Command::new(env!("CARGO"));
    command.current_dir(project).args(arguments).arg("--quiet");
    command.env("CARGO_TARGET_DIR", project.join("target")).env("RUSTC_WRAPPER", "");
    assert!(command.status().unwrap().success(), "cargo {arguments:?} failed");
}

fn cold_build_seconds(dependencies: &str) -> f64 {
    let project = tempfile::tempdir().unwrap();
    let manifest = format!(
        "[package]\nname = 'game'\nedition = '2024'\n[lib]\npath = 'lib.rs'\n\
         [workspace]\n[dev-dependencies]\n{dependencies}"
    );
    fs::write(project.path().join("Cargo.toml"), manifest).unwrap();
    fs::write(project.path().join("lib.rs"), "").unwrap();
    cargo(project.path(), &["fetch"]);
    let began = Instant::now();
    cargo(project.path(), &["test", "--no-run", "--frozen"]);
    began.elapsed().as_secs_f64()
}

fn main() {
    let rounds = env::args().nth(1).map_or(3, |text| text.parse().expect("a number of rounds"));
    let harness = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../harness");
    let lean = "proptest = { version = '1', default-features = false, features = ['std'] }";
    let sets = [
        ("Playproof", format!("playproof = {{ path = {harness:?} }}")),
        ("proptest, libtest-mimic, rayon and serde_json", format!("proptest = '1'\n{OTHER_PEERS}")),
        ("The same, without proptest's default features", format!("{lean}\n{OTHER_PEERS}")),
    ];
    let mut best = [f64::INFINITY; 3];
    for _ in 0..rounds {
        for (best, (_, dependencies)) in best.iter_mut().zip(&sets) {
            *best = best.min(cold_build_seconds(dependencies));
        }
    }
    println!("| Dev-dependencies | Cold build | Playproof takes |\n|---|---|---|");
    for ((name, _), seconds) in sets.iter().zip(best) {
        println!("| {name} | {seconds:.1} s | {:.2} times this |", best[0] / seconds);
    }
}
