//! Reads test names and outcomes from what libtest, its mimics and nextest print.

use std::collections::{BTreeMap, BTreeSet};

/// The tests seen so far.
#[derive(Debug, Default)]
pub struct Transcript {
    /// Each test that ran, and whether it passed.
    pub tests: BTreeMap<String, bool>,
    /// How many `running N tests` lines there were.
    pub runs: usize,
    has_announced_tests: bool,
}

impl Transcript {
    /// Returns the name of the test whose failure this line reports.
    pub fn read<'a>(&mut self, line: &'a str) -> Option<&'a str> {
        self.runs += usize::from(
            line.starts_with("running ") && line.trim_end_matches('s').ends_with(" test"),
        );
        self.has_announced_tests |=
            line.starts_with("test result: ") && !line.contains(". 0 passed; 0 failed;");
        let (name, has_passed) = libtest_result(line).or_else(|| nextest_result(line))?;
        *self.tests.entry(name.to_owned()).or_insert(true) &= has_passed;
        (!has_passed).then_some(name)
    }

    /// Whether any test ran. With `--quiet` there are counts, but no names.
    pub fn shows_tests(&self) -> bool {
        self.has_announced_tests || !self.tests.is_empty()
    }

    pub fn failed(&self) -> BTreeSet<String> {
        self.tests
            .iter()
            .filter(|(_, has_passed)| !**has_passed)
            .map(|(name, _)| name.clone())
            .collect()
    }
}

fn libtest_result(line: &str) -> Option<(&str, bool)> {
    let (name, outcome) = line.strip_prefix("test ")?.rsplit_once(" ... ")?;
    let name = name.trim_end().trim_end_matches(" - should panic");
    match outcome {
        "ok" => Some((name, true)),
        "FAILED" => Some((name, false)),
        _ => None,
    }
}

/// Reads `PASS [ 0.004s] (1/9) crate::binary name`.
fn nextest_result(line: &str) -> Option<(&str, bool)> {
    let (outcome, rest) = line.trim_start().split_once(" [")?;
    let rest = rest.split_once("s] ")?.1;
    let rest = rest
        .strip_prefix('(')
        .and_then(|rest| rest.split_once(") "))
        .map_or(rest, |(_, rest)| rest);
    let name = rest.split_once(' ')?.1;
    match outcome {
        "PASS" => Some((name, true)),
        "FAIL" | "TIMEOUT" => Some((name, false)),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn every_runners_lines_are_read_and_others_are_not() {
        let mut transcript = Transcript::default();
        let lines = [
            "running 3 tests",
            "test a::plain ... ok",
            "test a::panics - should panic ... FAILED",
            "test game::padded   ... ok",
            "test a::slow ... ignored",
            "test result: FAILED. 2 passed",
            "        FAIL [   0.004s] (2/9) game::suite level one",
        ];
        let failures: Vec<_> = lines.iter().filter_map(|line| transcript.read(line)).collect();
        assert_eq!(failures, ["a::panics", "level one"]);
        assert_eq!(
            Vec::from_iter(transcript.tests.keys()),
            ["a::panics", "a::plain", "game::padded", "level one"]
        );
        assert_eq!(transcript.runs, 1);
    }

    fn of(lines: &str) -> Transcript {
        let mut transcript = Transcript::default();
        lines.lines().for_each(|line| _ = transcript.read(line));
        transcript
    }

    #[test]
    fn a_run_shows_tests_only_if_it_names_or_counts_some() {
        let empty = "running 0 tests\ntest result: ok. 0 passed; 0 failed;\nrunning late";
        assert_eq!((of(empty).shows_tests(), of(empty).runs), (false, 1));
        assert!(of("test result: ok. 10 passed; 0 failed;\ndone").shows_tests());
        assert!(of("PASS [ 0.1s] game::suite a").shows_tests());
    }

    proptest! {
        #![proptest_config(crate::seeded())]

        #[test]
        fn any_name_comes_back_whole(name in "[a-zé:. ]{0,20}[a-z]", padding in " {0,5}") {
            let line = format!("test {name}{padding} ... FAILED");
            prop_assert_eq!(Transcript::default().read(&line), Some(name.as_str()));
        }
    }
}
