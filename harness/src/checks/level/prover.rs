//! Searches a level and compares its claims with what was found.

use std::borrow::Cow;

use playproof_reports::level::{LevelProof, counted};

use super::recording::{HOW_TO_RECORD, Recording};
use super::{Level, Plan};
use crate::checks::{Check, Finding, Kind, Status, Subject};
use crate::game::{Input, Script, Step, View};
use crate::options::Options;
use crate::play::{Cause, Factory, Rule, Stop, budgeted, guarded, raise};
use crate::solver::{Answer, End, Graph, Job, Replay, Rules, Search, State, Visited};

impl<I: Input, V: View, S: State + 'static> Check<I, V> for Level<I, V, S> {
    fn kind(&self) -> Kind {
        Kind::Level
    }

    fn example(&self, name: &str, _: &Factory<I, V>, options: &Options) -> Option<Script<I>> {
        Recording::new(self.plan.recordings.as_ref()?, name, options).read().ok()
    }

    fn run(&self, name: &str, subject: &Subject<I, V>) -> Finding {
        let mut factory = subject.player.factory.clone();
        factory.cloner = self.cloner.clone().or(factory.cloner);
        if let Some(fault) = self.fault() {
            return Finding::undecided(format!("{name} {fault}"));
        } else if let Err(error) = factory.check_cloner() {
            return Finding::undecided(format!("{name} cannot clone its game: {error}"));
        }
        let (start, driver) = (Cow::Borrowed(&self.plan.start), self.driver.clone());
        let replay = Replay { factory, start, driver };
        let start = budgeted(|| replay.start());
        match self.by_rules.as_ref().filter(|_| subject.control.is_none()) {
            Some(prove) => prove(self, name, subject, start.state),
            None => Prover::prove(self, name, subject, &replay, start, |it| &it.state),
        }
    }
}

impl<I, V, S> Level<I, V, S> {
    /// Why a search with these settings would not show what it claims.
    fn fault(&self) -> Option<&'static str> {
        let plan = &self.plan;
        let needs_every_state = !self.needs.is_empty()
            || !self.rules.is_empty()
            || plan.states.or(plan.dead_states).is_some()
            || plan.shortest_solutions.is_some();
        if self.driver.inputs.is_empty() {
            Some("has no inputs to try")
        } else if self.driver.frame_seconds.is_some_and(|time| !(0.0..=f64::MAX).contains(&time)) {
            Some("has frames whose length is negative or not finite")
        } else if plan.stops_at_first_win && needs_every_state {
            Some("stops at the first win, but makes a claim about every state")
        } else if plan.is_unsolvable
            && (!self.needs.is_empty() || plan.par.is_some() || plan.recordings.is_some())
        {
            Some("is meant to be unsolvable, but makes a claim about its solutions")
        } else {
            None
        }
    }
}

pub(super) struct Prover<'a, I, V, S, R: Rules> {
    pub level: &'a Level<I, V, S>,
    name: &'a str,
    pub subject: &'a Subject<I, V>,
    /// The level's state within the search's.
    pub state_in: fn(&R::State) -> &S,
    plan: &'a Plan,
    failures: Vec<Finding>,
    solution: Option<Script<I>>,
}

impl<'a, I: Input, V: View, S: State, R: Rules<Input = I>> Prover<'a, I, V, S, R> {
    pub fn prove(
        level: &'a Level<I, V, S>,
        name: &'a str,
        subject: &'a Subject<I, V>,
        rules: &R,
        start: R::State,
        state_in: fn(&R::State) -> &S,
    ) -> Finding {
        let (plan, failures) = (&level.plan, Vec::new());
        let mut prover = Prover { level, name, subject, state_in, plan, failures, solution: None };
        let proof = prover.search(rules, start);
        // A broken claim decides the status, even if something else is undecided.
        prover.failures.sort_by_key(|failure| failure.status != Status::Broke);
        let failed = prover.failures.into_iter().reduce(|mut all, next| {
            all.message += &format!("\n{}", next.message);
            all.evidence.script = all.evidence.script.or(next.evidence.script);
            all
        });
        let summary = proof.as_ref().map_or_default(ToString::to_string);
        let mut found = failed.unwrap_or_else(|| Finding::new(Status::Held, summary));
        found.evidence.level = proof;
        found.solution = prover.solution.and_then(|solution| solution.to_json().ok());
        found
    }

    /// What is known about the level, unless the search itself cannot be trusted.
    fn search(&mut self, rules: &R, start: R::State) -> Option<LevelProof> {
        let (name, plan) = (self.name, self.plan);
        let search =
            Search::new(rules, start).states_max(plan.states_max).bytes_max(plan.bytes_max);
        let (visited, end) =
            search.run(if plan.stops_at_first_win { Job::Solve } else { Job::Explore });
        if let End::Panicked(id, panic) = end {
            let script = guarded(|| self.with_fatal_move(visited.script_to(id))).ok();
            self.fail(Status::Undecided, format!("the game panicked in {name}: {panic}"), script);
            return None;
        }
        let win = visited.store.wins.first().filter(|_| !matches!(end, End::GaveUp(_)));
        if let Some(script) = self.audit(&visited, win.copied()) {
            let cause = match self.level.by_rules {
                Some(_) => "its state leaves something out, or its rules are not the game's",
                None => "its state leaves out something that matters",
            };
            let headline = format!("the search of {name} and the game disagree, so {cause}");
            self.fail(Status::Undecided, headline, Some(script));
            return None;
        }
        self.check_states(&visited);
        if let End::GaveUp(limit) = end {
            let gave_up = visited.gave_up(limit);
            let headline = format!(
                "the search of {name} {gave_up}, so nothing is proved: raise the limit, or take \
                 counters and history out of the state"
            );
            self.fail(Status::Undecided, headline, None);
            return Some(Answer::<I>::GaveUp(gave_up).proof());
        }
        let answer = visited.answer();
        self.check_answer(&answer);
        if plan.stops_at_first_win {
            return Some(answer.proof());
        }
        let graph = Graph::new(visited);
        let proof = graph.proof();
        self.check_moves(&graph);
        // If the level has become unsolvable, wrong counts would only distract from that.
        if plan.is_unsolvable == proof.moves.is_none() {
            self.check_counts(&graph, &proof);
        }
        Some(proof)
    }

    /// Adds the input on which the game panics after `script`, if it does on any.
    fn with_fatal_move(&self, mut script: Vec<I>) -> Vec<I> {
        let panics = |last: Option<&I>| {
            let script = self.script(script.iter().chain(last).cloned().collect());
            self.subject.player.play(&script, |_, _| true).is_some()
        };
        let fatal = self.level.driver.inputs.iter().find(|&it| panics(Some(it)) && !panics(None));
        script.extend(fatal.cloned());
        script
    }

    fn check_states(&mut self, visited: &Visited<'_, R>) {
        let (name, state_in) = (self.name, self.state_in);
        for rule in self.level.rules.iter().filter(|rule| !rule.is_on_steps()) {
            let breaks = |state: &_| budgeted(|| rule.is_decided_by(None, state_in(state)));
            if let Some(way) = visited.way_to(breaks) {
                let headline = format!("{} broke in {name} after {}", rule.name, moves(way.len()));
                self.broke(headline, Some(way));
            }
        }
    }

    fn check_moves(&mut self, graph: &Graph<'_, R>) {
        let (name, state_in) = (self.name, self.state_in);
        let breaks = |rule: &Rule<S>, was: &R::State, now: &R::State| {
            budgeted(|| rule.is_decided_by(Some(state_in(was)), state_in(now)))
        };
        for rule in self.level.rules.iter().filter(|rule| rule.is_on_steps()) {
            if let Some(way) = graph.way_to_move(|was, now| breaks(rule, was, now)) {
                self.broke(
                    format!("{} broke in {name} on move {}", rule.name, way.len()),
                    Some(way),
                );
            }
        }
        let mut needs = self.level.needs.clone();
        needs.sort_by_key(|rule| rule.is_on_steps());
        for never in &needs {
            let need = &never.name;
            if never.is_decided_by(None, state_in(graph.store.states.get(0))) {
                let headline = format!(
                    "{need} holds at the start of {name}, so every solution would pass `needs`"
                );
                self.fail(Status::Undecided, headline, None);
            } else if let Some(way) = graph.solution_avoiding(|was, now| breaks(never, was, now)) {
                let headline = format!("{name} can be won without {need}, in {}", moves(way.len()));
                self.broke(headline, Some(way));
            }
        }
    }

    fn check_answer(&mut self, answer: &Answer<I>) {
        let (name, plan) = (self.name, self.plan);
        let Answer::Solved { shortest, .. } = answer else {
            if !plan.is_unsolvable {
                let states = counted(answer.proof().states as u64, "state");
                self.broke(format!("{name} is unsolvable: no win among its {states}"), None);
            }
            return;
        };
        self.solution = self.subject.draw().map(|_| self.script(shortest.clone()));
        let takes = moves(shortest.len());
        let headline = match plan.par {
            _ if plan.is_unsolvable => {
                Some(format!("{name} must be unsolvable, but is won in {takes}"))
            }
            Some(par) if shortest.len() < par => {
                Some(format!("{name} has a shortcut: {takes}, where its par is {par}"))
            }
            Some(par) if shortest.len() > par => {
                Some(format!("{name} cannot be won in its par of {par}: it takes {takes}"))
            }
            _ => None,
        };
        if let Some(headline) = headline {
            self.broke(headline, Some(shortest.clone()));
        }
        if let Some(folder) = &plan.recordings
            && let Err(cause) =
                self.check_recording(&Recording::new(folder, name, &self.subject.options), shortest)
        {
            self.fail(Status::Undecided, cause, None);
        }
    }

    fn check_recording(&mut self, recording: &Recording, shortest: &[I]) -> Result<(), String> {
        let (name, file, takes) = (self.name, &recording.shown, moves(shortest.len()));
        if recording.is_asked_for {
            let note = format!("a shortest solution of {name}: {takes}");
            recording.write(&self.script(shortest.to_vec()), &note)?;
        }
        let script = recording.read::<I>()?;
        if script.start != self.plan.start {
            return Err(format!("{file} has another start than {name}: {HOW_TO_RECORD}"));
        }
        let mut wins = false;
        let stop = self.subject.player.play(&script, |step, view| {
            wins = step == script.steps.len() && (self.level.driver.is_won)(&view);
            true
        });
        if let Some(Stop { cause: Cause::Panic(panic, _), .. }) = stop {
            raise(panic);
        }
        let recorded = script.steps.iter().filter(|step| matches!(step, Step::Input(_))).count();
        let change = match wins {
            true if recorded == shortest.len() => return Ok(()),
            true if recorded < shortest.len() => {
                return Err(format!(
                    "{file} wins in {}, with steps that the search does not try",
                    moves(recorded)
                ));
            }
            _ if shortest.len() < recorded => {
                format!("has a shortcut: {takes}, where {file} has {recorded}")
            }
            _ => format!("is no longer won by {file}, and now takes {takes}"),
        };
        // A broken par has shown the same script already.
        let is_shown = self.plan.par.is_some_and(|par| par != shortest.len());
        let headline = format!("{name} {change}; if that is meant, {HOW_TO_RECORD}");
        self.broke(headline, (!is_shown).then(|| shortest.to_vec()));
        Ok(())
    }

    fn check_counts(&mut self, graph: &Graph<'_, R>, proof: &LevelProof) {
        let (name, plan) = (self.name, self.plan);
        let wide = |count: Option<usize>| count.map(|count| count as u64);
        for (noun, claimed, found) in [
            ("shortest solution", plan.shortest_solutions, proof.shortest_solutions),
            ("state", wide(plan.states), wide(Some(proof.states))),
            (
                "dead state",
                wide(plan.dead_states).filter(|&dead| dead > 0),
                wide(proof.dead_states),
            ),
        ] {
            if let Some((claimed, found)) = claimed.zip(found).filter(|(a, b)| a != b) {
                self.broke(format!("{name} has {}, not {claimed}", counted(found, noun)), None);
            }
        }
        if plan.dead_states == Some(0)
            && let Some(way) = graph.way_to_dead_state()
        {
            let (after, dead, states) = (moves(way.len()), graph.dead_states(), proof.states);
            let headline = format!(
                "{name} can no longer be won after {after} ({dead} of {states} states are dead)"
            );
            self.broke(headline, Some(way));
        }
    }

    fn broke(&mut self, headline: String, inputs: Option<Vec<I>>) {
        self.fail(Status::Broke, headline, inputs);
    }

    fn fail(&mut self, status: Status, headline: String, inputs: Option<Vec<I>>) {
        self.failures.push(match inputs {
            Some(inputs) => self.subject.failure(status, &headline, &self.script(inputs)),
            None => Finding::new(status, headline),
        });
    }

    fn script(&self, inputs: Vec<I>) -> Script<I> {
        let steps = inputs.into_iter().flat_map(|input| self.level.driver.steps(input)).collect();
        Script { start: self.plan.start.clone(), steps }
    }
}

fn moves(count: usize) -> String {
    counted(count as u64, "move")
}
