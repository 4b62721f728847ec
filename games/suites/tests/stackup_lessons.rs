//! Two ways in which a suite can fail its game. Both play by wrong rules, so like the other tests
//! of controls they sit in a module that mutation runs skip.

#[path = "stackup/suite.rs"]
mod suite;

mod controls {
    use playproof::{CheckResult, Outcome};
    use playproof_core::stackup::controls::{KeepsClock, PlaysOn};

    use crate::suite::{checks, sweep};

    fn failed(results: &[CheckResult]) -> Vec<&str> {
        let failed = results.iter().filter(|result| result.outcome == Outcome::Failed);
        failed.map(|result| result.name.as_str()).collect()
    }

    #[test]
    fn a_sweep_that_never_advances_the_clock_misses_a_kept_clock() {
        assert_eq!(failed(&sweep(KeepsClock).turn_based().results()), [""; 0]);
        assert_eq!(failed(&sweep(KeepsClock).results()), ["stackup::enters_from_the_far_edge"]);
    }

    #[test]
    fn a_run_that_never_ends_fails_checks_and_the_rest_still_report() {
        let results = checks(PlaysOn).results();
        let expected = [
            "a_miss_ends_the_run",
            "misses",
            "touching_edges_end_the_run",
            "the_first_drop_is_not_free",
        ];
        assert_eq!(failed(&results), expected.map(|check| format!("stackup::{check}")));
        assert_eq!(results.last().map(|result| result.outcome), Some(Outcome::Passed));
    }
}
