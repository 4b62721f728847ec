//! Chooses the steps of one run, as a player would: with habits.
//!
//! Evenly random steps undo each other and never do one thing for long. So each run draws a style:
//! a few favourite inputs, how long it holds one, how often it taps between two frames, how long
//! it idles, and how its frames come.
//!
//! This is the hot path of a dev build, which inlines nothing that it is not told to: hence plain
//! arithmetic on one roll a step, in place of iterators and closures.

use playproof_reports::script::Step;

use super::inputs::{Chooser, Draws, Source};
use super::settings::Settings;
use crate::dice::{Dice, scramble};

/// A chance, in 256ths.
type Odds = u64;

/// The odds of a frame after an input, and after a frame.
const RHYTHMS: [(Odds, Odds); 8] = [
    (256, 0),   // one input in every frame, as from a key that is held
    (256, 128), // quick presses
    (224, 208), // unhurried presses
    (192, 248), // long idling
    (128, 128), // anything
    (128, 32),  // taps shorter than a frame
    (64, 224),  // a flurry, then a pause
    (16, 0),    // hardly any time
];

struct Style {
    /// That a frame follows an input. Otherwise two inputs fall between two frames, as a tap does.
    frame_after_input: Odds,
    /// That a frame follows a frame. High odds idle, or keep a pressed key down.
    frame_after_frame: Odds,
    /// That an input is the last one again.
    hold: Odds,
    /// That a new input is any at all, and not a favourite.
    stray: Odds,
    favourites: u64,
    /// Decides which inputs the favourites are.
    taste: u64,
    /// The shortest frame, and how much longer one may be.
    frame_seconds: (f64, f64),
}

impl Style {
    fn roll<I, V>(settings: &Settings<I, V>, dice: &mut Dice) -> Self {
        // Each of these takes three bits of one roll.
        let mut bits = dice.bits();
        let mut one_of = |options: [u64; 8]| {
            bits >>= 3;
            options[bits as usize & 7]
        };
        let ((frame_after_input, frame_after_frame), frame_seconds) = match &settings.frame_seconds
        {
            None => ((0, 0), (0.0, 0.0)),
            Some(range) => {
                let frame_seconds = match dice.below(8) {
                    0 => (range.start, 0.0),
                    1 => (range.end, 0.0),
                    2 => ((1.0_f64 / 60.0).clamp(range.start, range.end), 0.0),
                    3 => (dice.between(range.clone()), 0.0),
                    _ => (range.start, range.end - range.start),
                };
                (RHYTHMS[dice.below(RHYTHMS.len())], frame_seconds)
            }
        };
        Style {
            frame_after_input,
            frame_after_frame,
            hold: one_of([0, 0, 0, 64, 128, 192, 230, 248]),
            stray: one_of([0, 0, 8, 32, 128, 256, 256, 256]),
            favourites: one_of([1, 2, 2, 3, 4, 6, 8, 16]),
            taste: dice.bits(),
            frame_seconds,
        }
    }
}

/// One source of inputs, as one run uses it.
enum Hand<'a, I, V> {
    List(&'a [I]),
    View(&'a Chooser<I, V>),
    /// A strategy's draws, and the last of them.
    Strategy(Box<dyn Draws<I>>, Option<I>),
}

pub(super) struct Player<'a, I, V> {
    settings: &'a Settings<I, V>,
    hands: Vec<Hand<'a, I, V>>,
    dice: Dice,
    style: Style,
    /// That the style changes before a step, in 4096ths.
    restyle: u64,
    was_frame: bool,
    /// The bits that chose the last input, and those that a chooser rolls with.
    held: Option<(u64, u64)>,
}

impl<'a, I: Clone, V> Player<'a, I, V> {
    pub fn new(settings: &'a Settings<I, V>, seed: u64, run: usize, mut dice: Dice) -> Self {
        let hands = settings.sources.iter().enumerate().map(|(index, source)| match source {
            Source::List(all) => Hand::List(all),
            Source::View(choose) => Hand::View(choose),
            Source::Strategy(strategy) => Hand::Strategy(strategy.draws(seed, run, index), None),
        });
        Player {
            settings,
            hands: hands.collect(),
            style: Style::roll(settings, &mut dice),
            restyle: [0, 0, 48, 192][dice.below(4)],
            was_frame: dice.chance(0.5),
            held: None,
            dice,
        }
    }

    /// The next step, or `None` if a turn-based game has no move left.
    pub fn next(&mut self, view: &V) -> Option<Step<I>> {
        let roll = self.dice.bits();
        if roll >> 52 < self.restyle {
            self.style = Style::roll(self.settings, &mut self.dice);
        }
        let style = &self.style;
        let frame = if self.was_frame { style.frame_after_frame } else { style.frame_after_input };
        if roll & 255 >= frame
            && let Some(input) = self.input(roll >> 8, view)
        {
            self.was_frame = false;
            return Some(Step::Input(input));
        }
        let Some(range) = &self.settings.frame_seconds else { return None };
        self.was_frame = true;
        let (shortest, spread) = self.style.frame_seconds;
        let seconds = shortest + spread * ((scramble(roll) >> 11) as f64 / (1u64 << 53) as f64);
        Some(Step::Frame(if seconds < range.end { seconds } else { range.end }))
    }

    #[inline(always)]
    fn input(&mut self, roll: u64, view: &V) -> Option<I> {
        let style = &self.style;
        let (is_held, (choice, luck)) = match self.held {
            Some(held) if roll & 255 < style.hold => (true, held),
            _ if (roll >> 8) & 255 < style.stray => (false, (scramble(roll), roll)),
            _ => {
                let favourite = ((roll >> 16) & 0xffff) * style.favourites / 0x1_0000;
                (false, (scramble(style.taste ^ favourite), roll))
            }
        };
        self.held = Some((choice, luck));
        let hands = &mut *self.hands;
        // The high half of the choice picks the source, and the low half the item in a list.
        let first = (((choice >> 32) * hands.len() as u64) >> 32) as usize;
        let mut tried = 0;
        while tried < hands.len() {
            match &mut hands[(first + tried) % hands.len()] {
                Hand::List(all) => {
                    let item = ((choice & 0xffff_ffff) * all.len() as u64) >> 32;
                    return Some(all[item as usize].clone());
                }
                // A held choice is made again with the same dice, since it must still be legal.
                Hand::View(choose) => match choose(view, &mut Dice::new(luck)) {
                    None => {}
                    input => return input,
                },
                Hand::Strategy(_, last @ Some(_)) if is_held => return last.clone(),
                Hand::Strategy(draws, last) => {
                    *last = Some(draws.value());
                    return last.clone();
                }
            }
            tried += 1;
        }
        // Holding on to dice that gave nothing would keep the player idle for no reason.
        self.held = None;
        None
    }
}
