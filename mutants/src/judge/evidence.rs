//! What one trial of a woven mutant proves about the real edit, built with the user's profile.
//!
//! A woven build differs from the real one in speed and stack frame size, and runs beside other
//! tests. A result that these differences could explain is not accepted as a verdict.

use std::collections::BTreeSet;
use std::time::Duration;

use anyhow::Result;
use playproof_reports::mutant::Verdict;

use super::baseline::Baseline;
use super::decide::Decision;
use super::flaky::FlakyTests;
use super::nextest::NextestRules;
use super::order::KillRates;
use super::pace::Pace;
use super::trial::{Outcome, Purpose, ROOMY_STACK, Trial, TrialResult, Worker};
use super::{Judgement, Killer};
use crate::build::process::Stack;
use crate::build::runtime::STACK_BYTES_UNLOGGED;
use crate::build::switch::{On, Switch};
use crate::source::Mutant;

/// We assume that our optimisation speeds code up by at most this factor.
pub const SPEED_UP_MAX: u32 = 20;

/// A test that takes this many times as long as it did unmutated has been slowed by the mutant.
const SLOWED_FACTOR: u32 = 5;

/// A test that takes no steps is suspected of hanging after this many times its unmutated time.
const SUSPICIOUS_FACTOR: u32 = 30;
const SUSPICIOUS_TIME_MIN: Duration = Duration::from_secs(1);

/// A suspected hang first gets this many times its unmutated time. Most slow mutants end within
/// that.
const BRIEF_FACTOR: u32 = 10;
const BRIEF_TIME_MIN: Duration = Duration::from_millis(150);

/// One mutant, with everything needed to run trials of it.
pub struct MutantJudge<'a> {
    pub worker: &'a Worker<'a>,
    pub baseline: &'a Baseline,
    pub rates: &'a KillRates,
    pub pace: &'a Pace,
    pub flaky: &'a FlakyTests,
    pub nextest: NextestRules,
    pub mutant: &'a Mutant,
    pub on: On,
    /// The test that killed it in an earlier run.
    pub last_killer: Option<&'a str>,
    /// Whether whole programs may be left to a batch.
    pub may_wait: bool,
    /// Whether nothing else runs.
    pub is_alone: bool,
    /// Whether a suspected hang gets the full time limit.
    pub plays_out: bool,
}

/// How long a trial may last.
#[derive(Clone, Copy)]
pub enum TimeLimit {
    /// Until it has spent its step budget.
    Budget,
    /// A short time, ignoring the step budget.
    Brief,
    /// The full time limit, counted from when the hang was first suspected.
    Full { suspected_after: Duration },
}

pub enum Evidence {
    Pass,
    Kill(Decision),
    Suspicion { was_busy: bool, after: Duration },
    NeedsIsolation,
    NeedsRebuild,
}

impl MutantJudge<'_> {
    pub fn assess(&self, set: usize, limit: TimeLimit) -> Result<Evidence> {
        let tight = self.baseline.tight_stack(set, self.worker);
        let mut tried = self.try_on(tight, set, limit, self.verdict_only())?;
        if tight.is_some() && matches!(tried.outcome, Outcome::Crashed | Outcome::Failed) {
            tried = self.try_with(set, limit, self.verdict_only())?;
            if tried.has_passed() {
                return Ok(Evidence::NeedsRebuild);
            }
        }
        let is_played_out = matches!(limit, TimeLimit::Full { .. });
        let settled = |verdict| {
            let failed = self.baseline.blamed(set, &tried);
            Evidence::Kill(Decision::settled(Judgement { failed, ..Judgement::woven(verdict) }))
        };
        Ok(match tried.outcome {
            _ if tried.log.is_in_doubt => Evidence::NeedsRebuild,
            Outcome::Passed if self.may_fail_for_real(set, &tried) => Evidence::NeedsRebuild,
            Outcome::Passed => Evidence::Pass,
            Outcome::OverBudget | Outcome::TimedOut | Outcome::Stalled if !is_played_out => {
                Evidence::Suspicion {
                    was_busy: tried.outcome != Outcome::Stalled,
                    after: tried.time,
                }
            }
            Outcome::OverBudget => Evidence::NeedsRebuild,
            Outcome::Endless | Outcome::TimedOut | Outcome::Stalled
                if self.nextest.passes_timeouts =>
            {
                Evidence::NeedsRebuild
            }
            Outcome::TimedOut if self.is_no_slower(set, &tried) => settled(Verdict::Hung),
            Outcome::TimedOut => Evidence::NeedsRebuild,
            Outcome::Stalled if self.is_alone => settled(Verdict::Hung),
            Outcome::Stalled => Evidence::NeedsIsolation,
            // It has already been suspected twice, so this is no chance failure.
            Outcome::OutOfMemory if is_played_out => settled(Verdict::Crashed),
            Outcome::Crashed if self.may_want_stack(set, &tried)? => Evidence::NeedsRebuild,
            Outcome::Failed | Outcome::Crashed | Outcome::OutOfMemory | Outcome::Endless => {
                self.rule_out_chance(set, &tried)?
            }
        })
    }

    fn verdict_only(&self) -> Purpose<'_> {
        Purpose::Verdict { flaky: self.flaky.names() }
    }

    /// A reliable test's kill is repeated later. A flaky test must fail many times in a row, alone.
    fn rule_out_chance(&self, set: usize, tried: &TrialResult) -> Result<Evidence> {
        let mut blamed = self.baseline.blamed(set, tried);
        let verdict = tried.kill().unwrap_or(Verdict::Caught);
        let reliable = &blamed - self.flaky.names();
        if !reliable.is_empty() {
            return Ok(self.kill(set, verdict, reliable, true));
        }
        if !self.is_alone {
            return Ok(Evidence::NeedsIsolation);
        }
        let runs = self.flaky.runs_to_confirm(&blamed, || {
            let tried = self.worker.run(self.baseline.trial(set, Switch::Off, Purpose::Names))?;
            let has_passed = tried.outcome == Outcome::Passed;
            Ok(if has_passed { BTreeSet::new() } else { self.baseline.blamed(set, &tried) })
        })?;
        let Some(runs) = runs else { return Ok(Evidence::Pass) };
        for _ in 1..runs {
            let limit = TimeLimit::Full { suspected_after: Duration::ZERO };
            let again = self.try_with(set, limit, self.verdict_only())?;
            if again.outcome == Outcome::Passed {
                return Ok(Evidence::Pass);
            }
            let failed = self.baseline.blamed(set, &again);
            blamed.retain(|test| failed.contains(test));
            if again.kill().is_none() || blamed.is_empty() {
                return Ok(Evidence::NeedsRebuild);
            }
        }
        Ok(self.kill(set, verdict, blamed, false))
    }

    fn kill(
        &self,
        set: usize,
        verdict: Verdict,
        failed: BTreeSet<String>,
        repeats: bool,
    ) -> Evidence {
        let killer = Killer { set: self.baseline.name(set), tests: failed.clone() };
        let judgement =
            Judgement { failed, killer: repeats.then_some(killer), ..Judgement::woven(verdict) };
        Evidence::Kill(Decision {
            to_repeat: repeats.then_some(set),
            ..Decision::settled(judgement)
        })
    }

    /// Whether a trial that passed might fail in the real build, which needs more stack and time
    /// than optimised code, or under nextest's own timeouts.
    fn may_fail_for_real(&self, set: usize, tried: &TrialResult) -> bool {
        let (unmutated, is_sped_up) = (self.baseline.sets[set].time, self.baseline.is_sped_up);
        let real_time_max = tried.time * if is_sped_up { SPEED_UP_MAX } else { 1 };
        let is_slow = tried.time > unmutated * SLOWED_FACTOR
            && self.worker.limits.time.is_some_and(|clock| real_time_max > clock);
        (is_sped_up && (is_slow || self.is_deeper(set, tried)))
            || self.nextest.may_fail(unmutated, tried.time, real_time_max)
    }

    fn is_deeper(&self, set: usize, tried: &TrialResult) -> bool {
        let unmutated = self.baseline.sets[set].stack_bytes;
        tried.log.stack_bytes > 2 * (unmutated + STACK_BYTES_UNLOGGED as u64)
    }

    /// Whether the real build would have timed out too. With a mutant on, the harness does its runs
    /// on one thread instead of several, so a timeout counts only if it happened within a single
    /// run.
    fn is_no_slower(&self, set: usize, tried: &TrialResult) -> bool {
        let unmutated = &self.baseline.sets[set];
        let is_in_one_run = tried.log.has_overspent && !tried.log.has_recovered;
        self.baseline.outruns_real_build(unmutated.launch)
            && (unmutated.steps.longest_unit == 0 || is_in_one_run)
    }

    /// Woven stack frames are larger than real ones. So a crash proves nothing if a larger stack
    /// cures it, or if it happened deep in a thread that sets its own stack size.
    fn may_want_stack(&self, set: usize, tried: &TrialResult) -> Result<bool> {
        let limit = TimeLimit::Full { suspected_after: Duration::ZERO };
        let roomy = self.try_on(Some(ROOMY_STACK), set, limit, self.verdict_only())?;
        let got_no_more = roomy.outcome == Outcome::Crashed
            && self.is_deeper(set, tried)
            && roomy.log.stack_bytes < 2 * tried.log.stack_bytes;
        Ok(roomy.kill().is_none() || got_no_more)
    }

    pub fn try_with(
        &self,
        set: usize,
        limit: TimeLimit,
        purpose: Purpose<'_>,
    ) -> Result<TrialResult> {
        self.try_on(None, set, limit, purpose)
    }

    fn try_on(
        &self,
        stack: Option<Stack>,
        set: usize,
        limit: TimeLimit,
        purpose: Purpose<'_>,
    ) -> Result<TrialResult> {
        let unmutated = &self.baseline.sets[set];
        let clock = self.worker.limits.time.unwrap_or(Duration::MAX);
        let time = match limit {
            TimeLimit::Budget => {
                (unmutated.time * SUSPICIOUS_FACTOR).max(SUSPICIOUS_TIME_MIN).min(clock)
            }
            TimeLimit::Brief => (unmutated.time * BRIEF_FACTOR).max(BRIEF_TIME_MIN).min(clock),
            TimeLimit::Full { suspected_after } if unmutated.steps.longest_unit > 0 => {
                clock.saturating_add(suspected_after)
            }
            TimeLimit::Full { .. } => clock,
        };
        let ignores_budget = !matches!(limit, TimeLimit::Budget);
        let switch = Switch::On { mutants: &[self.on], unmutated: unmutated.steps, ignores_budget };
        let trial = Trial { time: Some(time), stack, ..self.baseline.trial(set, switch, purpose) };
        let tried = self.worker.run(trial)?;
        // Optimising would not shorten a trial that ran until its time limit.
        if !matches!(tried.outcome, Outcome::TimedOut | Outcome::Stalled) {
            self.pace.charge(trial.launch, tried.time);
        }
        Ok(tried)
    }
}
