//! Finds out which doctest a program is. Rustdoc tells a runner nothing but a temporary path.

use std::collections::BTreeSet;
use std::fs;
use std::path::Path;

use regex::bytes::Regex;
use serde::{Deserialize, Serialize};

use super::Launch;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Doctest {
    pub name: String,
    /// Such as `src_lib_rs_3`, from the function that rustdoc wraps a doctest without `main` in.
    place: Option<String>,
}

impl Doctest {
    pub fn identify(crate_name: &str, program: &Path) -> Doctest {
        let symbol = Regex::new(r"(?-u)_doctest_main_(\w+_\d+)_\d").expect("the pattern is valid");
        // On Windows the symbols are in a file of their own.
        let place = [program.with_extension("pdb"), program.to_owned()].iter().find_map(|file| {
            String::from_utf8(symbol.captures(&fs::read(file).ok()?)?[1].to_vec()).ok()
        });
        Doctest { name: format!("doctests of {crate_name}"), place }
    }
}

/// Gives doctests the names that rustdoc printed, such as `src/lib.rs - add (line 3)`.
pub fn name_doctests(launches: &mut [Launch], lines: &[String]) {
    let mut unclaimed = BTreeSet::from_iter(lines.iter().filter_map(|line| read_result(line)));
    let mut unnamed = Vec::new();
    for doctest in launches.iter_mut().filter_map(|launch| launch.doctest.as_mut()) {
        let is_it = |(place, _): &(String, &str)| doctest.place.as_ref() == Some(place);
        let claimed = unclaimed.extract_if(.., is_it).next();
        match claimed {
            Some((_, name)) => doctest.name = name.to_owned(),
            None => unnamed.push(doctest),
        }
    }
    if let ([doctest], [(_, name)]) = (&mut unnamed[..], &Vec::from_iter(unclaimed)[..]) {
        doctest.name = (*name).to_owned();
    }
}

/// The place and name of a doctest that was run.
fn read_result(line: &str) -> Option<(String, &str)> {
    let (name, outcome) = line.strip_prefix("test ")?.rsplit_once(" ... ")?;
    let name = name.trim_end_matches(" - should panic");
    let (file, rest) = name.split_once(" - ").filter(|_| !outcome.starts_with("ignored"))?;
    let number = rest.rsplit_once("(line ")?.1.strip_suffix(')')?;
    let file = file.replace(|it: char| !it.is_ascii_alphanumeric(), "_");
    Some((format!("{file}_{number}"), name))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn names(symbols: &[&str], lines: &str) -> Vec<String> {
        let launch = |symbol: &&str| {
            let program = tempfile::NamedTempFile::new().unwrap();
            fs::write(&program, format!("\0main\0{symbol}\0")).unwrap();
            Launch { doctest: Some(Doctest::identify("game", program.path())), ..Launch::default() }
        };
        let mut launches = Vec::from_iter(symbols.iter().map(launch));
        name_doctests(&mut launches, &Vec::from_iter(lines.lines().map(str::to_owned)));
        launches.iter().map(Launch::name).collect()
    }

    #[test]
    fn a_doctest_is_named_by_its_symbol_or_as_the_only_one_left_and_never_by_a_guess() {
        let lines = "test src/lib.rs - a (line 1) ... ok\n\
                     test src/level-2.rs - B::b (line 12) ... ok\n\
                     test src/lib.rs - c (line 20) - compile ... ok\n\
                     test src/lib.rs - d (line 30) ... ignored";
        let symbol = "_RNvNvCsdn2QnI8i8SC_8rust_out4main33__doctest_main_src_level_2_rs_12_0";
        assert_eq!(
            names(&["", symbol], lines),
            ["src/lib.rs - a (line 1)", "src/level-2.rs - B::b (line 12)"]
        );
        assert_eq!(names(&["", ""], lines), ["doctests of game"; 2]);
    }
}
