//! Chooses the steps of one run: its habits, applied to the suite's sources of inputs.

use playproof_reports::script::Step;

use super::habits::{BEATS_PER_BAR, Beat, Habits};
use super::inputs::{Chooser, Draws, Source};
use super::settings::Settings;
use crate::dice::Dice;

/// One source of inputs, as one run uses it.
enum Hand<'a, I, V> {
    List(&'a [I]),
    /// A chooser, and the seed of the dice that last gave an input.
    View(&'a Chooser<I, V>, Option<u64>),
    /// A strategy's draws, and the last of them.
    Strategy(Box<dyn Draws<I>>, Option<I>),
}

pub(super) struct Player<'a, I, V> {
    hands: Box<[Hand<'a, I, V>]>,
    habits: Habits,
    bar: [Beat; BEATS_PER_BAR],
    played: usize,
}

impl<'a, I: Clone, V> Player<'a, I, V> {
    pub fn new(settings: &'a Settings<I, V>, seed: u64, run: usize, dice: Dice) -> Self {
        let hands = settings.sources.iter().enumerate().map(|(index, source)| match source {
            Source::List(all) => Hand::List(all),
            Source::View(choose) => Hand::View(choose, None),
            Source::Strategy(strategy) => Hand::Strategy(strategy.draws(seed, run, index), None),
        });
        let habits = Habits::new(settings.frame_seconds.clone(), dice);
        Player { hands: hands.collect(), habits, bar: [Beat::default(); _], played: 0 }
    }

    /// The next step, or `None` if a turn-based game has no move left.
    #[inline(always)]
    pub fn next(&mut self, view: &V) -> Option<Step<I>> {
        let at = self.played % BEATS_PER_BAR;
        if at == 0 {
            self.habits.fill(&mut self.bar);
        }
        self.played += 1;
        let Beat { is_frame, is_held, choice } = self.bar[at];
        let count = self.hands.len();
        if !is_frame && count > 0 {
            // The whole part of this share picks the source, and what is left the item in a list.
            let share = choice as u64 * count as u64;
            let (first, rest) = ((share >> 32) as usize, share & 0xffff_ffff);
            if let Hand::List(all) = self.hands[first] {
                return Some(Step::Input(item(all, rest)));
            }
            if let Some(input) = self.ask(first, rest, is_held, view) {
                return Some(Step::Input(input));
            }
        }
        if self.habits.has_frames() { Some(Step::Frame(self.habits.frame_seconds())) } else { None }
    }

    /// Whether it can choose steps before the game has played those before them.
    pub fn is_blind(&self) -> bool {
        !self.hands.iter().any(|hand| matches!(hand, Hand::View(..)))
    }

    /// Adds up to `count` steps, the same that [`Self::next`] would give if `view` never changed.
    pub fn extend(&mut self, steps: &mut Vec<Step<I>>, count: usize, view: &V) {
        let end = self.played + count;
        while self.played < end {
            // The commonest suite has one list, and needs no questions asked at each step.
            if let [Hand::List(all)] = *self.hands
                && self.played.is_multiple_of(BEATS_PER_BAR)
            {
                self.habits.fill(&mut self.bar);
                let beats = &self.bar[..BEATS_PER_BAR.min(end - self.played)];
                self.played += beats.len();
                steps.extend(beats.iter().map(|beat| match beat.is_frame {
                    true => Step::Frame(self.habits.frame_seconds()),
                    false => Step::Input(item(all, beat.choice as u64)),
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
            match &mut self.hands[index] {
                Hand::List(all) => return Some(item(all, share)),
                // A held choice is made again with the same dice, since it must still be legal.
                Hand::View(choose, luck) => {
                    let seed = match luck.take() {
                        Some(seed) if is_held => seed,
                        _ => self.habits.dice.bits(),
                    };
                    if let Some(input) = choose(view, &mut Dice::new(seed)) {
                        *luck = Some(seed);
                        return Some(input);
                    }
                }
                Hand::Strategy(_, Some(last)) if is_held => return Some(last.clone()),
                Hand::Strategy(draws, last) => return Some(last.insert(draws.value()).clone()),
            }
            index = (index + 1) % self.hands.len();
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
