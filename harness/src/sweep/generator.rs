//! Chooses the steps of one run: its habits, applied to the suite's sources of inputs.

use super::Example;
use super::habits::{BLOCK_STEPS, Decision, Habits};
use super::inputs::{Chooser, Source};
use super::settings::Settings;
use crate::dice::Dice;
use crate::game::Step;
use crate::shrink::Draws;

/// In a run that splices, a piece of an example begins at one step in this many.
const STEPS_PER_SPLICE: usize = 12;

/// The longest piece of an example.
const PIECE_STEPS_MAX: usize = 64;

/// One source of inputs, as one run uses it.
enum OpenSource<'a, I, V> {
    List(&'a [I]),
    /// A chooser, and the seed of the dice that last gave an input.
    View(&'a Chooser<I, V>, Option<u64>),
    /// A strategy's draws, and the last of them.
    Strategy(Box<dyn Draws<I>>, Option<I>),
}

pub(super) struct Generator<'a, I, V> {
    sources: Box<[OpenSource<'a, I, V>]>,
    pub habits: Habits,
    block: [Decision; BLOCK_STEPS],
    played: usize,
    /// Steps of an example, which come before any other.
    quoted: &'a [Step<I>],
    /// The examples from which pieces are mixed in.
    spliced: &'a [Example<I>],
}

impl<'a, I: Clone, V> Generator<'a, I, V> {
    pub fn new(settings: &'a Settings<I, V>, seed: u64, run: usize, dice: Dice) -> Self {
        let sources = settings.sources.iter().enumerate().map(|(index, source)| match source {
            Source::List(all) => OpenSource::List(all),
            Source::View(choose) => OpenSource::View(choose, None),
            Source::Strategy(strategy) => {
                OpenSource::Strategy(strategy.draws(seed, run, index), None)
            }
        });
        let habits = Habits::new(settings.frame_seconds.clone(), dice);
        let (sources, block) = (sources.collect(), [Decision::default(); _]);
        Generator { sources, habits, block, played: 0, quoted: &[], spliced: &[] }
    }

    /// Begins with the `opening` steps, and later mixes in pieces of the `spliced` examples.
    pub fn quoting(self, opening: &'a [Step<I>], spliced: &'a [Example<I>]) -> Self {
        Generator { quoted: opening, spliced, ..self }
    }

    /// Chooses a piece of an example: its beginning or any other part, and half the time all of it.
    fn splice(&mut self) {
        let dice = &mut self.habits.dice;
        if dice.below(STEPS_PER_SPLICE) == 0
            && let Some(example) = dice.pick(self.spliced).filter(|it| it.listed_steps > 0)
        {
            let first = if dice.chance(0.5) { 0 } else { dice.below(example.listed_steps) };
            let most = (example.listed_steps - first).min(PIECE_STEPS_MAX);
            self.quoted = &example.steps[first..][..most.min(1 + dice.below(2 * most))];
        }
    }

    /// The next step, or `None` if a turn-based game has no move left.
    #[inline(always)]
    pub fn next(&mut self, view: &V) -> Option<Step<I>> {
        if let ([], [_, ..]) = (self.quoted, self.spliced) {
            self.splice();
        }
        if let [step, rest @ ..] = self.quoted {
            self.quoted = rest;
            return Some(step.clone());
        }
        let at = self.played % BLOCK_STEPS;
        if at == 0 {
            self.habits.fill(&mut self.block);
        }
        self.played += 1;
        let Decision { is_frame, is_held, choice } = self.block[at];
        let count = self.sources.len();
        if !is_frame && count > 0 {
            // In 32.32 fixed point, the whole part picks the source and the fraction the item.
            let share = choice as u64 * count as u64;
            let (first, rest) = ((share >> 32) as usize, share & 0xffff_ffff);
            if let OpenSource::List(all) = self.sources[first] {
                return Some(Step::Input(item(all, rest)));
            }
            if let Some(input) = self.ask(first, rest, is_held, view) {
                return Some(Step::Input(input));
            }
        }
        if self.habits.has_frames() { Some(Step::Frame(self.habits.frame_seconds())) } else { None }
    }

    /// Whether it can choose steps before the game has played those before them.
    pub fn ignores_view(&self) -> bool {
        !self.sources.iter().any(|source| matches!(source, OpenSource::View(..)))
    }

    /// Adds up to `count` steps, the same that [`Self::next`] would give if `view` never changed.
    pub fn extend(&mut self, steps: &mut Vec<Step<I>>, count: usize, view: &V) {
        let end = steps.len() + count;
        while steps.len() < end {
            // The commonest suite has one list, and needs no choice of source at each step.
            if let ([OpenSource::List(all)], [], []) = (&*self.sources, self.quoted, self.spliced)
                && self.played.is_multiple_of(BLOCK_STEPS)
            {
                self.habits.fill(&mut self.block);
                let decisions = &self.block[..BLOCK_STEPS.min(end - steps.len())];
                self.played += decisions.len();
                steps.extend(decisions.iter().map(|decision| match decision.is_frame {
                    true => Step::Frame(self.habits.frame_seconds()),
                    false => Step::Input(item(all, decision.choice as u64)),
                }));
            } else if let Some(step) = self.next(view) {
                steps.push(step);
            } else {
                return;
            }
        }
    }

    /// Asks each source in turn, from the `first`, until one has an input.
    fn ask(&mut self, first: usize, share: u64, is_held: bool, view: &V) -> Option<I> {
        let mut index = first;
        loop {
            match &mut self.sources[index] {
                OpenSource::List(all) => return Some(item(all, share)),
                // A held choice is made again with the same dice, since it must still be legal.
                OpenSource::View(choose, last_seed) => {
                    let seed = match last_seed.take() {
                        Some(seed) if is_held => seed,
                        _ => self.habits.dice.bits(),
                    };
                    if let Some(input) = choose(view, &mut Dice::new(seed)) {
                        *last_seed = Some(seed);
                        return Some(input);
                    }
                }
                OpenSource::Strategy(_, Some(last)) if is_held => return Some(last.clone()),
                OpenSource::Strategy(draws, last) => {
                    return Some(last.insert(draws.value()).clone());
                }
            }
            index = (index + 1) % self.sources.len();
            if index == first {
                return None;
            }
        }
    }
}

/// The item at a `share` of 2^32 of the way through a list.
#[inline(always)]
fn item<I: Clone>(all: &[I], share: u64) -> I {
    all[((share * all.len() as u64) >> 32) as usize].clone()
}
