//! Judges a session's woven mutants: first all that are quickly settled, then the suspected hangs.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use anyhow::Result;
use playproof_reports::mutant::Verdict;

use super::Judgement;
use super::decide::{Decision, Status};
use super::evidence::SPEED_UP_MAX;
use super::order::KillRates;
use super::pace::{Pace, SAMPLE};
use super::prepare::Ready;
use super::rebuild::Rebuilder;
use super::repeat::{self, Kill};
use super::round::Round;
use super::session::Session;
use crate::build::process;
use crate::build::switch::On;
use crate::files;
use crate::weave::Placement;

/// With fewer mutants it is faster to run the whole program, which stops at its first failure, than
/// to run its tests one by one.
const DIVIDED_MUTANTS_MIN: usize = 12;

/// In a test slower than this, a hang takes a long time to use up its step budget.
const SLOW_TEST_TIME: Duration = Duration::from_millis(20);

/// The time allowed for unmutated runs that look for flaky tests: this share of the run so far, but
/// at least `SPARE_TIME_MIN`.
const SPARE_SHARE: f64 = 0.1;
const SPARE_TIME_MIN: Duration = Duration::from_millis(800);

/// The mutants that may hang, each with the crate name of the program in which it was busy.
pub type Suspects = BTreeMap<usize, Option<String>>;

impl<'a> Session<'a, '_> {
    /// Judges what needs no playing out. Returns the build, unless weaving was given up.
    pub fn judge_woven(&mut self) -> Result<Option<Ready<'a>>> {
        let Some(mut ready) = self.prepare()? else { return Ok(None) };
        loop {
            let is_new = |index: &usize| !self.suspects.contains_key(index);
            let left = Vec::from_iter(self.unjudged().into_iter().filter(is_new));
            let mut queue = self.queue(&mut ready, &left, DIVIDED_MUTANTS_MIN)?;
            self.judge.progress.say("Judging");
            // Shuffled, so that the first mutants are a fair sample of the cost of the rest.
            queue.sort_by_cached_key(|on| files::digest(&self.judge.mutants[on.mutant].name));
            // Mutants reached only by slow tests go first, so that their hangs leave no worker idle
            // at the end.
            let is_slow = |on: &On| ready.baseline.least_time_reaching(on.site) > SLOW_TEST_TIME;
            queue
                .get_mut(SAMPLE..)
                .unwrap_or_default()
                .sort_by_cached_key(|on| Reverse(is_slow(on)));
            let slow = self.judge_all(&mut ready, queue, false)?;
            if slow.is_empty() {
                break;
            }
            let Some(faster) = self.optimise(ready, slow)? else { return Ok(None) };
            ready = faster;
        }
        // Retry the suspects with single tests: another test may fail, or the loop may be proven
        // infinite.
        let sets = ready.baseline.sets.len();
        let queue = self.queue(&mut ready, &Vec::from_iter(self.suspects.keys().copied()), 1)?;
        if ready.baseline.sets.len() > sets {
            self.judge_all(&mut ready, queue, false)?;
        }
        Ok(Some(ready))
    }

    /// Gives each suspected hang the full time limit, except those that only a real build can
    /// judge.
    pub fn play_out(&mut self, mut ready: Ready<'a>) -> Result<()> {
        let busy = BTreeSet::from_iter(self.suspects.values().flatten());
        let plain = ready.baseline.launches.iter().filter(|it| it.plain_build_time.is_some());
        let slow = plain.map(|launch| launch.crate_name()).filter(|name| busy.contains(name));
        let slow = BTreeSet::from_iter(slow);
        if !slow.is_empty() {
            let Some(faster) = self.optimise(ready, slow)? else { return Ok(()) };
            ready = faster;
        }
        let baseline = &ready.baseline;
        let fast = (0..baseline.launches.len()).filter(|&it| baseline.outruns_real_build(it));
        let fast = BTreeSet::from_iter(fast.map(|launch| baseline.launches[launch].crate_name()));
        let can_tell = |busy_in: &Option<_>| busy_in.as_ref().is_none_or(|it| fast.contains(it));
        let suspects = self.suspects.iter().filter(|(_, busy_in)| can_tell(busy_in));
        let queue = self.queue(&mut ready, &Vec::from_iter(suspects.map(|(&it, _)| it)), 1)?;
        if queue.is_empty() {
            return Ok(());
        }

        let (project, time) = (self.judge.project, ready.baseline.time());
        let mut limits = project.mutant_limits(time);
        if ready.baseline.is_sped_up
            && project.mutant_limits(time * SPEED_UP_MAX).time != limits.time
        {
            self.judge.progress.say("Timing the real tests");
            limits = Rebuilder::new(self.judge, self.packages, 0).real_limits()?;
        }
        // An infinite loop often allocates up to the memory limit, so run only as many as fit in
        // RAM.
        let room = limits.memory_bytes.map(process::room_for).transpose()?;
        ready.workers.truncate(room.unwrap_or(usize::MAX).max(1));
        ready.workers.iter_mut().for_each(|worker| worker.limits = limits);
        self.judge.progress.say("Playing out hangs");
        self.judge_all(&mut ready, queue, true).map(drop)
    }

    fn optimise(&mut self, ready: Ready<'a>, slow: BTreeSet<String>) -> Result<Option<Ready<'a>>> {
        self.judge.progress.trace(|| format!("Optimising {slow:?}"));
        // Cargo cannot see the flags that our shim gives rustc, so delete the programs to force a
        // rebuild.
        let launches = ready.baseline.launches.iter().filter(|it| slow.contains(&it.crate_name()));
        launches.for_each(|launch| _ = std::fs::remove_file(&launch.program));
        self.optimised.packages = self.packages_to_optimise();
        self.optimised.tests.extend(slow);
        self.prepare()
    }

    /// Returns those of `mutants` that are woven. A program that reaches at least `divided_min` of
    /// them is split into single tests.
    fn queue(
        &mut self,
        ready: &mut Ready,
        mutants: &[usize],
        divided_min: usize,
    ) -> Result<Vec<On>> {
        let mut queue = Vec::new();
        for &index in mutants {
            match (self.weaver.placement(index), ready.sites[index]) {
                (Placement::Unviable, _) => self.settle(index, Judgement::woven(Verdict::Unviable)),
                (Placement::Near | Placement::Body, Some(site))
                    if !self.inconclusive.contains(&index) =>
                {
                    queue.push(On { site, mutant: index })
                }
                _ => {}
            }
        }
        let sites = Vec::from_iter(queue.iter().map(|on| on.site));
        let flaky = &mut self.findings.flaky;
        ready.baseline.run_singly(&mut ready.workers, &sites, divided_min, flaky)?;
        Ok(queue)
    }

    /// Judges the queue, and again any mutant whose kill came from a flaky test. If it stops early
    /// because optimising would be faster, returns the test programs to optimise.
    fn judge_all(
        &mut self,
        ready: &mut Ready,
        mut queue: Vec<On>,
        plays_out: bool,
    ) -> Result<BTreeSet<String>> {
        let (rates, is_paced) = (KillRates::default(), self.has_no_suspects(&queue));
        while !queue.is_empty() {
            let Ready { baseline, workers, .. } = &mut *ready;
            let paced = if is_paced { &baseline.launches[..] } else { &[] };
            let pace = Pace::new(queue.len(), paced, &self.optimised);
            let round = Round { session: self, baseline, rates: &rates, pace: &pace, plays_out };
            let statuses = round.decide_all(workers, &queue)?;

            self.judge.progress.trace(|| "Repeating the kills".to_owned());
            let kills = statuses.iter().filter_map(|(on, status)| {
                let Status::Decided(Decision { judgement, to_repeat, .. }) = status else {
                    return None;
                };
                Some(Kill { on: *on, set: (*to_repeat)?, tests: &judgement.killer.as_ref()?.tests })
            });
            let spare_time = match is_paced {
                true => self.started.elapsed().mul_f64(SPARE_SHARE).max(SPARE_TIME_MIN),
                false => Duration::ZERO,
            };
            let (kills, known) = (Vec::from_iter(kills), self.findings.flaky.names());
            let found = repeat::find_flaky(baseline, workers, &kills, known, spare_time)?;
            self.findings.flaky.extend(found);

            for (On { mutant, .. }, status) in statuses {
                self.suspects.remove(&mutant);
                match status {
                    Status::Decided(decision) => {
                        self.findings.judgements[mutant] = Some(decision.judgement)
                    }
                    Status::Suspect { busy_in } => {
                        let program = busy_in.map(|launch| baseline.launches[launch].crate_name());
                        self.suspects.insert(mutant, program);
                    }
                    Status::NeedsIsolation | Status::NeedsRebuild => {
                        _ = self.inconclusive.insert(mutant)
                    }
                }
            }
            let withdrawn = self.withdraw_flaky_kills();
            queue = self.queue(ready, &withdrawn, DIVIDED_MUTANTS_MIN)?;
            let slow = pace.slow_programs();
            if !slow.is_empty() {
                return Ok(slow);
            }
        }
        Ok(BTreeSet::new())
    }

    fn has_no_suspects(&self, queue: &[On]) -> bool {
        queue.iter().all(|on| !self.suspects.contains_key(&on.mutant))
    }

    fn withdraw_flaky_kills(&mut self) -> Vec<usize> {
        let (judgements, flaky) = (&mut self.findings.judgements, &self.findings.flaky);
        let mut is_withdrawn =
            |index: usize| judgements[index].take_if(|it| it.depends_on_flaky(flaky)).is_some();
        let withdrawn = Vec::from_iter(self.mutants.iter().copied().filter(|&it| is_withdrawn(it)));
        self.judge.progress.extend(withdrawn.len());
        withdrawn
    }
}
